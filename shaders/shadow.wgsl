// Reads the shadow maps.

@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;

const OVERHEAD_MAP = 4u;

// Four filtered taps around a point of a map, `spread` apart: 1 in the light and 0 in shadow.
fn lit_share(map: u32, point: vec3f, spread: f32) -> f32 {
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = (vec2f(f32(tap & 1u), f32(tap >> 1u)) - 0.5) * spread;
        lit += textureSampleCompareLevel(shadow_maps, shadow_sampler, point.xy + offset, map, point.z);
    }
    return 0.25 * lit;
}

// 0 well inside a map, and 1 at its border and beyond.
fn outside_map(point: vec3f) -> f32 {
    let off_centre = abs(point - 0.5);
    return smoothstep(0.42, 0.495, max(max(off_centre.x, off_centre.y), off_centre.z));
}

// How much of the sun a point sees. Each cascade fades into the next.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    var lit = 0.0;
    var rest = 1.0;
    for (var map = 0u; SHADOWS && map < frame.cascades && rest > 0.0; map++) {
        // Lifting the point by more than the filter's reach keeps a face from shading itself.
        let lifted = position + normal * (2.2 * frame.shadow_texels[map]);
        let point = (frame.shadow_maps[map] * vec4f(lifted, 1.0)).xyz;
        let outside = outside_map(point);
        if outside < 1.0 {
            let texel = 1.0 / f32(textureDimensions(shadow_maps).x);
            lit += rest * (1.0 - outside) * lit_share(map, point, texel);
            rest *= outside;
        }
    }
    return lit + rest;
}

// How much of the sky a point sees, judged by what is straight above the space in front of it.
// This is what makes caves and the floor of a forest dark.
fn skylight(position: vec3f, normal: vec3f) -> f32 {
    if !SHADOWS {
        return 1.0;
    }
    let map = frame.shadow_maps[OVERHEAD_MAP];
    let texel = 1.0 / f32(textureDimensions(shadow_maps).x);
    let near = (map * vec4f(position + 2.0 * normal + vec3f(0.0, 3.0, 0.0), 1.0)).xyz;
    let far = (map * vec4f(position + 4.0 * normal + vec3f(0.0, 9.0, 0.0), 1.0)).xyz;
    let open = 0.5 * (lit_share(OVERHEAD_MAP, near, 2.0 * texel) + lit_share(OVERHEAD_MAP, far, 7.0 * texel));
    return mix(open, 1.0, outside_map(near));
}
