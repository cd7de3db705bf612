// Lights each pixel of the opaque surfaces.

fn look_of(at: Spot) -> Look {
    let random = unpack4x8unorm(hash(vec3i(i32(at.material), 3, 5))).yzw * 0.8 + 0.15;
    if VIEW == VIEW_QUADS {
        return Look(random * random, 0.6, 0.0, PATTERN_PLAIN);
    } else if VIEW == VIEW_CHUNKS {
        // The hue tells the level, and the rest tells one chunk from the next.
        let hue = 0.5 + 0.5 * cos(f32(at.shift.x) * 2.3 + vec3f(0.0, 2.1, 4.2));
        return Look(0.55 * hue * hue + 0.3 * random * random, 0.6, 0.0, PATTERN_PLAIN);
    } else if at.block == BLOCK_PAINTED {
        let root = vec3f((vec3u(at.facts) >> vec3u(0u, 11u, 24u)) & vec3u(255u)) / 255.0;
        let pattern = select(PATTERN_PLAIN, PATTERN_FOLIAGE, ((at.facts >> 23u) & 1u) == 1u);
        return Look(root * root, 1.0, GLOW_STEP * f32((at.facts >> 19u) & 3u), pattern);
    }
    return palette[at.material];
}

fn is_soft(pattern: u32) -> bool {
    return pattern == PATTERN_GRAIN || pattern == PATTERN_TURF;
}

// The sides of a flattened cell, and those of soft ground, are steps in a slope. They take some of
// the light of its top, or hills would be striped: the more, the smaller they look.
fn face_light(at: Spot, pattern: u32) -> vec4f {
    let afar = 1.0 - legible(0.3 * f32(1u << at.shift.y), at.distance * shot.pixel);
    let flattened = select(0.0, select(0.55, 0.2, pattern == PATTERN_ROCK), at.shift.x > at.shift.y);
    let lean = select(flattened, max(flattened, 0.35 + 0.3 * afar), is_soft(pattern));
    let face = mix(frame.face_light[at.face], shot.top_light, lean);
    // Leaves pass some light on, and so does whatever stands round the camera.
    let bounce = 1.0 + 0.35 * f32(pattern == PATTERN_FOLIAGE) + 0.5 * shot.haze * (1.0 - shot.night) / (1.0 + at.distance / 80.0);
    return vec4f(face.rgb * bounce, face.w);
}

// Far away, a cliff is a staircase of cells a few pixels wide, and lighting each step by itself would
// draw rings on it. This is the normal of the slope, from the surface a few cells to each side, and
// in w how far that takes the place of the face's own.
fn slope_of(at: Spot, pixel: vec2f) -> vec4f {
    if !DETAIL || VIEW != VIEW_SHADED {
        return vec4f(at.normal, 0.0);
    }
    let cell = f32(1u << at.shift.x);
    let pixels = cell / (shot.pixel * at.distance);
    // Cells look wider towards the edge of the picture.
    let step = clamp(round(3.0 * pixels / pow(dot(at.ray, shot.forward), 2.0)), 3.0, 40.0);
    let across = beside(at, pixel + vec2f(step, 0.0)) - beside(at, pixel - vec2f(step, 0.0));
    let down = beside(at, pixel + vec2f(0.0, step)) - beside(at, pixel - vec2f(0.0, step));
    let pattern = look_of(at).pattern;
    let is_ground = at.shift.x > 0u && (pattern == PATTERN_ROCK || is_soft(pattern));
    return vec4f(normalize(cross(down, across) + 0.01 * cell * cell * at.normal), 0.92 * f32(is_ground) * (1.0 - smoothstep(7.0, 16.0, pixels)));
}

// From a spot to what another pixel sees, unless that is too far to be the same slope.
fn beside(at: Spot, pixel: vec2f) -> vec3f {
    let inside = clamp(pixel, vec2f(0.5), shot.size - 0.5);
    let offset = pixel_position(inside, bitcast<f32>(textureLoad(surfaces, vec2i(inside), 0).y)) - at.position;
    return offset * f32(length(offset) < 0.12 * at.distance);
}

// A map shows only tops, which all have the same light. So what is higher than the ground to its north
// and west is brighter, and what is lower darker. Seen from near by, that is a rim round each step.
fn relief(at: Spot, pixel: vec2f) -> f32 {
    if !MAP {
        return 1.0;
    }
    let step = clamp(round(0.2 / at.footprint), 1.0, 8.0);
    let north = textureLoad(surfaces, vec2i(pixel - vec2f(0.0, min(step, pixel.y - 0.5))), 0).y;
    let west = textureLoad(surfaces, vec2i(pixel - vec2f(min(step, pixel.x - 0.5), 0.0)), 0).y;
    let rises = select(vec2f(0.0), bitcast<vec2f>(vec2u(north, west)) - at.depth, vec2u(north, west) != vec2u(0u));
    let slope = (rises.x + 0.7 * rises.y) / f32(1u << at.shift.x);
    return 1.0 + 0.6 * slope / (1.0 + abs(slope));
}

// As `frame.face_light`, for any direction.
fn light_towards(normal: vec3f) -> vec4f {
    let faces = vec3u(0u, 2u, 4u) + vec3u(normal <= vec3f(0.0));
    let x = frame.face_light[faces.x];
    let y = frame.face_light[faces.y];
    let z = frame.face_light[faces.z];
    return vec4f(mat3x3f(x.rgb, y.rgb, z.rgb) * (normal * normal), max(dot(normal, shot.light), 0.0));
}

// The shares of the sun and of the sky that reach a spot, and the light of lamps.
struct Lighting {
    sun: f32,
    sky: f32,
    lamps: vec3f,
}

// `sun` is the share that the shadow maps give.
fn lighting(at: Spot, sun: f32) -> Lighting {
    let local = local_light(at);
    let sky = mix(open_overhead(at.position, at.normal), local.sky, local.trust);
    // With no shadow maps, the sun shines where the sky is open.
    // A face that looks away from it has only what it borrows from its top, and none of that indoors.
    let mapped = sun * select(saturate(4.0 * sky), 1.0, dot(at.normal, shot.light) > 0.05);
    let sunny = select(smoothstep(0.55, 1.0, sky), mapped, SHADOWS) * cloud_shadow(at);
    let beam = smoothstep(0.72, 0.95, dot(at.ray, shot.forward)) + 0.12;
    let facing = 0.35 + 0.65 * abs(dot(at.ray, at.normal));
    let headlamp = shot.headlamp * beam * facing / (1.0 + at.distance * at.distance / 150.0);
    // The eye adapts to daylight, in which a lamp counts for less.
    let lamps = (local.lamps + headlamp * vec3f(1.5, 1.42, 1.25)) * (1.0 - 0.7 * sky * (1.0 - shot.night));
    return Lighting(sunny, max(sky, shot.least_sky), lamps);
}

fn light_on(face: vec4f, light: Lighting) -> vec3f {
    return face.rgb * light.sky + shot.light_colour * (face.w * light.sun) + light.lamps;
}

fn with_gathered(direct: Lighting, at: Spot, pixel: vec2f) -> Lighting {
    if !SELDOM || frame.has_gathered == 0u {
        return direct;
    }
    let sums = textureLoad(gathered, vec2i(pixel), 0);
    let sun = select(direct.sun, sums.x / sums.y * cloud_shadow(at), sums.y > 0.0 && at.kind != KIND_BLADE);
    // What stands in the way of the sky gives some of its light back.
    let sky = 0.3 + 0.7 * (sums.z + 0.25) / (sums.w + 0.25);
    return Lighting(sun, min(direct.sky, sky), direct.lamps);
}

@fragment
fn shade(in: Screen) -> @location(0) vec4f {
    let pixel = arrive(in);
    if VIEW == VIEW_COVERAGE {
        return vec4f(1.0);
    }
    let at = seen(pixel);
    var look = look_of(at);
    if at.block == BLOCK_CUBE {
        let texel = cube_colour(at);
        look.colour = texel.rgb;
        look.emission = texel.a;
    }
    let slope = slope_of(at, pixel);
    let face = mix(face_light(at, look.pattern), light_towards(slope.xyz), slope.w);
    let light = with_gathered(lighting(at, sun_on(at, slope, pixel)), at, pixel);
    let received = light_on(face, light);
    var colour: vec3f;
    var paper = 0.0;
    if MODEL && at.kind == KIND_GROUND {
        let unshaded = light_on(face, Lighting(1.0, 1.0, vec3f(0.0)));
        let rim = smoothstep(0.5, 1.0, distance(at.position, frame.ground.xyz) / frame.ground.w);
        // A cut-out's shadow ends before its border does, or it would show as a hard edge on a page.
        let inside = min(pixel, shot.size - pixel) / shot.size;
        let border = f32(PAPER) * (1.0 - smoothstep(0.01, 0.12, min(inside.x, inside.y)));
        let share = mix(received / unshaded, vec3f(1.0), max(rim, border));
        colour = select(backdrop(normalize(pixel_ray(pixel))) * share, vec3f(0.0), PAPER);
        paper = f32(PAPER) * saturate(share.g);
    } else {
        let own = surface_colour(at, look) * relief(at, pixel);
        // By moonlight the eye sees little colour.
        let dimmed = mix(own, dot(own, vec3f(0.2, 0.45, 0.25)) * vec3f(0.55, 0.65, 0.9), 0.7 * shot.night);
        let given_off = look.emission * f32(at.kind == KIND_SOLID) * mix(at.occlusion, 1.0, 0.5);
        let veil = air(at, light.sky);
        colour = mix((dimmed * (received - light.lamps) + own * light.lamps) * at.occlusion + own * given_off, veil.rgb, veil.a);
    }
    return compose(max(colour, vec3f(0.0)), paper, at.depth, pixel);
}

// From inside a solid, the surfaces are the backs of the nearest walls. This draws their creases.
@fragment
fn outline(in: Screen) -> @location(0) vec4f {
    let pixel = arrive(in);
    let at = seen(pixel);
    let last = shot.size - 0.5;
    let right = seen(min(pixel + vec2f(1.0, 0.0), last));
    let below = seen(min(pixel + vec2f(0.0, 1.0), last));
    let steps = abs(vec2f(dot(right.position - at.position, at.normal), dot(below.position - at.position, at.normal)));
    let is_edge = right.face != at.face || below.face != at.face || max(steps.x, steps.y) > 0.5;
    let strength = 0.012 + 0.012 * abs(dot(at.ray, at.normal)) + 0.2 * f32(is_edge);
    let colour = vec3f(0.45, 0.75, 1.0) * strength * exp2(-at.distance / 20.0) / shot.exposure;
    return compose(select(vec3f(0.0), colour, at.depth > 0.0), 0.0, 0.0, pixel);
}
