// Cascaded shadow maps: the vertex shaders that draw them, and the functions that sample them.
// Besides the sun's cascades, one map looks straight down to find caves, and one is drawn from
// varying directions of the sky, for soft light.

// The projection of the shadow map that is being drawn.
@group(2) @binding(0) var<uniform> shadow_projection: mat4x4f;

@vertex
fn caster_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return shadow_projection * vec4f(from_camera(chunk, unpack_quad(vertex)), 1.0);
}

@vertex
fn caster_from_vertices(chunk: Chunk, @location(3) bits: u32) -> @builtin(position) vec4f {
    return shadow_projection * vec4f(from_camera(chunk, unpack_vertex(0u, bits)), 1.0);
}

@vertex
fn caster_from_repeated(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) quad: vec2u) -> @builtin(position) vec4f {
    return shadow_projection * vec4f(from_camera(chunk, bitvox_quad_corner(quad, vertex)), 1.0);
}

@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;

const OVERHEAD_MAP = 0u;
const SKY_MAP = 1u;
const FIRST_CASCADE = 2u;

fn shadow_coords(map: u32, position: vec3f) -> vec3f {
    return (frame.maps[map].lookup * vec4f(position, 1.0)).xyz;
}

// Samples a shadow map with 2×2 percentage-closer filtering (PCF): 1 in the light, and 0 in shadow.
fn sample_shadow(map: u32, point: vec3f) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, point.xy, map, point.z);
}

// 0 well inside a shadow map, rising to 1 at its border and beyond.
fn outside_map(point: vec3f) -> f32 {
    let off_centre = abs(point - 0.5);
    return smoothstep(0.42, 0.495, max(max(off_centre.x, off_centre.y), off_centre.z));
}

// Interleaved gradient noise from 0 to 1. It differs between neighbouring pixels, and between the
// frames that TAA blends.
fn dither(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))) + view.jitter.x + 0.5);
}

// The share of the sun that a point sees. Where one cascade fades into the next, each pixel picks
// one by dithering.
fn sunlight(position: vec3f, normal: vec3f, pixel: vec2f) -> f32 {
    if !SHADOWS {
        return 1.0;
    }
    var point = vec3f(0.0);
    var map = FIRST_CASCADE;
    var outside = 1.0;
    let last = FIRST_CASCADE + frame.cascades - 1u;
    loop {
        // Normal offset bias: lifting the point by more than the filter's reach prevents shadow
        // acne.
        point = shadow_coords(map, position + normal * (2.2 * frame.maps[map].texel));
        outside = outside_map(point);
        if outside <= dither(pixel) || map == last {
            break;
        }
        map++;
    }
    let step = vec3f(0.45, 0.3, 0.0) / f32(textureDimensions(shadow_maps).x);
    let lit = 0.5 * (sample_shadow(map, point + step) + sample_shadow(map, point - step));
    return mix(lit, 1.0, select(0.0, outside, map == last));
}

// A cheaper `shadow_coords` for the map that looks straight down. Most of that map's matrix is
// zeros.
fn overhead_shadow_coords(position: vec3f) -> vec3f {
    let lookup = &frame.maps[OVERHEAD_MAP].lookup;
    return vec3f(lookup[0].x, lookup[2].y, lookup[1].z) * position.xzy + lookup[3].xyz;
}

// The share of the sky that a point sees. It is estimated from what lies straight overhead, a
// little way out along the normal. This darkens the caves and forests that are beyond the light
// volume.
fn open_overhead(position: vec3f, normal: vec3f) -> f32 {
    if !SHADOWS && !LIGHT {
        return 1.0;
    }
    let near = overhead_shadow_coords(position + 2.0 * normal + vec3f(0.0, 3.0, 0.0));
    let deep = overhead_shadow_coords(position + 4.0 * normal + vec3f(0.0, 22.0, 0.0));
    return mix(0.4 * sample_shadow(OVERHEAD_MAP, near) + 0.6 * sample_shadow(OVERHEAD_MAP, deep), 1.0, outside_map(near));
}

// Adds one sample of soft light. While the camera is still, each frame takes its sunlight from a
// different point of the sun's disc, and draws a shadow map from a different direction of the sky.
// The target sums the visible sunlight in x and the visible sky light in z. y and w sum what those
// would be with nothing in the way.
@fragment
fn accumulate_soft_light(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = begin_fullscreen(in);
    let surface = read_gbuffer(pixel);
    let is_still = surface.kind == KIND_SOLID || surface.kind == KIND_GROUND;
    let sun = f32(is_still && dot(surface.normal, view.light) > 0.05);
    // On a model's ground plane the shadow fades with distance from the plane's centre. Jitter the
    // lookup on the plane, or single samples would appear as streaks.
    let away = f32(surface.kind == KIND_GROUND) * distance(surface.position, frame.ground.xyz) / max(frame.ground.w, 1.0);
    let blur = unpack4x8snorm(hash(vec3i(vec2i(pixel), i32(view.jitter.x * 1e3)))).wyz * vec3f(1.0, 0.0, 1.0) * away * away * frame.ground.w;
    let point = shadow_coords(SKY_MAP, surface.position + blur + surface.normal * (2.2 * frame.maps[SKY_MAP].texel));
    let sky = f32(is_still) * max(dot(surface.normal, frame.maps[SKY_MAP].light), 0.0);
    let open = mix(sample_shadow(SKY_MAP, point), 1.0, max(outside_map(point), smoothstep(0.05, 0.14, away)));
    return vec4f(sun * sun_on(surface, slope_of(surface, pixel), pixel), sun, sky * open, sky);
}

// The share of the sun that a G-buffer surface sees. `slope` is the result of `slope_of`.
fn sun_on(surface: SurfacePoint, slope: vec4f, pixel: vec2f) -> f32 {
    // From afar, the shadows of single terrain steps would draw contour lines, so lift the point
    // above them.
    let step = f32(1u << surface.shift.y);
    let afar = 1.0 - detail_fade(0.25 * step, surface.distance * view.pixel);
    let lift = select(0.0, 1.1 * step * afar, is_soft_ground(appearance_of(surface).pattern));
    // A plant is lit as if it were a horizontal surface, so an offset along its normal cannot stop
    // it shadowing itself. Move towards the light instead.
    let clear = view.light * (0.2 * f32(surface.block == BLOCK_PATCH && appearance_of(surface).pattern == PATTERN_FOLIAGE));
    return sunlight(surface.position + clear + vec3f(0.0, lift, 0.0) + slope.xyz * (2.2 * slope.w * f32(1u << surface.shift.x)), mix(surface.normal, slope.xyz, slope.w), pixel);
}
