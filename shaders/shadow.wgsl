// Draws the shadow maps, and reads them.

// Bound to the matrix of the map being drawn.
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
    return shadow_projection * vec4f(from_camera(chunk, quad_corner(quad, vertex)), 1.0);
}

@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;

const OVERHEAD_MAP = 0u;
const SKY_MAP = 1u;
const FIRST_CASCADE = 2u;

fn in_map(map: u32, position: vec3f) -> vec3f {
    return (frame.maps[map].lookup * vec4f(position, 1.0)).xyz;
}

// 1 in the light and 0 in shadow, filtered between four texels.
fn lit_share(map: u32, point: vec3f) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, point.xy, map, point.z);
}

// 0 well inside a map, and 1 at its border and beyond.
fn outside_map(point: vec3f) -> f32 {
    let off_centre = abs(point - 0.5);
    return smoothstep(0.42, 0.495, max(max(off_centre.x, off_centre.y), off_centre.z));
}

// From 0 to 1: different for neighbouring pixels, and for each frame that is blended.
fn dither(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))) + shot.jitter.x + 0.5);
}

// How much of the sun a point sees. Where a cascade fades into the next, a pixel picks one.
fn sunlight(position: vec3f, normal: vec3f, pixel: vec2f) -> f32 {
    if !SHADOWS {
        return 1.0;
    }
    var point = vec3f(0.0);
    var map = FIRST_CASCADE;
    var outside = 1.0;
    let last = FIRST_CASCADE + frame.cascades - 1u;
    loop {
        // Lifting the point by more than the filter's reach keeps a face from shading itself.
        point = in_map(map, position + normal * (2.2 * frame.maps[map].texel));
        outside = outside_map(point);
        if outside <= dither(pixel) || map == last {
            break;
        }
        map++;
    }
    let step = vec3f(0.45, 0.3, 0.0) / f32(textureDimensions(shadow_maps).x);
    let lit = 0.5 * (lit_share(map, point + step) + lit_share(map, point - step));
    return mix(lit, 1.0, select(0.0, outside, map == last));
}

// The same as `in_map` for the map that looks straight down, most of whose matrix is zeros.
fn in_overhead_map(position: vec3f) -> vec3f {
    let lookup = &frame.maps[OVERHEAD_MAP].lookup;
    return vec3f(lookup[0].x, lookup[2].y, lookup[1].z) * position.xzy + lookup[3].xyz;
}

// How much of the sky a point sees, judged by what is straight above the space in front of it. This
// darkens the caves and forests that are beyond the light volume.
fn open_overhead(position: vec3f, normal: vec3f) -> f32 {
    if !SHADOWS && !LIGHT {
        return 1.0;
    }
    let near = in_overhead_map(position + 2.0 * normal + vec3f(0.0, 3.0, 0.0));
    let deep = in_overhead_map(position + 4.0 * normal + vec3f(0.0, 22.0, 0.0));
    return mix(0.4 * lit_share(OVERHEAD_MAP, near) + 0.6 * lit_share(OVERHEAD_MAP, deep), 1.0, outside_map(near));
}

// While the camera rests, each frame has the sun somewhere else in its disc, and a map from another
// part of the sky. The target adds up what each lets through, beside what it would if nothing stood
// in the way.
@fragment
fn gather(in: Screen) -> @location(0) vec4f {
    let pixel = arrive(in);
    let at = seen(pixel);
    let is_still = at.kind == KIND_SOLID || at.kind == KIND_GROUND;
    let sun = f32(is_still && dot(at.normal, shot.light) > 0.05);
    // On the ground the shade fades out round the model, and single samples would show as streaks.
    let away = f32(at.kind == KIND_GROUND) * distance(at.position, frame.ground.xyz) / max(frame.ground.w, 1.0);
    let blur = unpack4x8snorm(hash(vec3i(vec2i(pixel), i32(shot.jitter.x * 1e3)))).wyz * vec3f(1.0, 0.0, 1.0) * away * away * frame.ground.w;
    let point = in_map(SKY_MAP, at.position + blur + at.normal * (2.2 * frame.maps[SKY_MAP].texel));
    let sky = f32(is_still) * max(dot(at.normal, frame.maps[SKY_MAP].light), 0.0);
    let open = mix(lit_share(SKY_MAP, point), 1.0, max(outside_map(point), smoothstep(0.05, 0.14, away)));
    return vec4f(sun * sun_on(at, slope_of(at, pixel), pixel), sun, sky * open, sky);
}

fn sun_on(at: Spot, slope: vec4f, pixel: vec2f) -> f32 {
    // From afar, the shadows of single steps would draw contour lines, so they are skipped.
    let step = f32(1u << at.shift.y);
    let afar = 1.0 - legible(0.25 * step, at.distance * shot.pixel);
    let lift = select(0.0, 1.1 * step * afar, is_soft(look_of(at).pattern));
    // A plant is lit as if it were level, so no step along its normal takes it off itself.
    let clear = shot.light * (0.2 * f32(at.block == BLOCK_PAINTED && look_of(at).pattern == PATTERN_FOLIAGE));
    return sunlight(at.position + clear + vec3f(0.0, lift, 0.0) + slope.xyz * (2.2 * slope.w * f32(1u << at.shift.x)), mix(at.normal, slope.xyz, slope.w), pixel);
}
