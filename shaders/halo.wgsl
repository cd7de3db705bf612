// Light that seems to come from the air: the glow round lamps, and shafts of sunlight. Both are
// drawn at a quarter of the picture's width, and then blurred.

@group(0) @binding(5) var smooth_sampler: sampler;

// Between its texels.
fn halo_at(place: vec2f) -> vec3f {
    return textureSampleLevel(halo, smooth_sampler, min(place, ceil(shot.size / 4.0) - 0.5) / ceil(shot.output_size / 4.0), 0.0).rgb;
}

@fragment
fn glow(in: Screen) -> @location(0) vec4f {
    let at = arrive(in);
    let last = vec2i(shot.size) - 1;
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 8; tap++) {
        let pixel = 4 * vec2i(at) + vec2i(2 * (tap & 1) + ((tap >> 1u) & 1), tap >> 1u);
        let there = seen(vec2f(min(pixel, last)));
        let look = look_of(there);
        sum += look.colour * min(look.emission, 4.0) * f32(there.depth != 0.0 && there.kind == KIND_SOLID);
    }
    return vec4f(sum * (select(0.22, 0.09, STUDIO) / 8.0), 0.0);
}

const SHAFT_STEPS = 12;
const SHAFT_LENGTH = 260.0;

@fragment
fn shafts(in: Screen) -> @location(0) vec4f {
    let at = arrive(in);
    let end = seen(min(4.0 * at, shot.size - 0.5));
    let ray = normalize(pixel_ray(4.0 * at));
    let length = select(SHAFT_LENGTH, min(end.distance, SHAFT_LENGTH), end.depth > 0.0);
    let map = FIRST_CASCADE + min(frame.cascades - 1u, 1u);
    // The steps are shortest near the camera, and the near air counts most.
    var lit = 0.0;
    for (var step = 0; step < SHAFT_STEPS; step++) {
        let t = (f32(step) + dither(at)) / f32(SHAFT_STEPS);
        lit += lit_share(map, in_map(map, ray * length * t * t));
    }
    let forward = 1.0 / (1.0 + 9.0 * (1.0 - dot(ray, shot.light)));
    let scattered = lit / f32(SHAFT_STEPS) * (1.0 - exp2(-length / 50.0)) * (0.015 + forward * forward);
    return vec4f(shot.light_colour * frame.shafts * scattered, 0.0);
}

override VERTICAL: bool = false;

// A narrow bell on a wide one. Each tap lies between two texels.
@fragment
fn blur(in: Screen) -> @location(0) vec4f {
    let at = arrive(in);
    let along = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), VERTICAL) * shot.size / shot.output_size;
    var sum = vec4f(0.0);
    for (var tap = -3.5; tap < 4.0; tap += 1.0) {
        let weight = 1.0 / (1.0 + tap * tap);
        sum += weight * vec4f(halo_at(at + along * (2.0 * tap - 0.5 * sign(tap))), 1.0);
    }
    return sum / sum.a;
}
