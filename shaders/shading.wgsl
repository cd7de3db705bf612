// Deferred shading: lights each pixel of the G-buffer once, with the sun and its shadows, the sky,
// lamps and ambient occlusion, and then applies the atmosphere.

fn material_appearance(material: u32) -> Appearance {
    if WIDE_PALETTE {
        let entry = bitcast<vec4f>(table_entry(material));
        return plain_appearance(entry.rgb, entry.a, 0.0);
    }
    return palette[material];
}

fn appearance_of(surface: SurfacePoint) -> Appearance {
    let random = unpack4x8unorm(hash(vec3i(i32(surface.material), 3, 5))).yzw * 0.8 + 0.15;
    if VIEW == VIEW_QUADS {
        return plain_appearance(random * random, 0.6, 0.0);
    } else if VIEW == VIEW_CHUNKS {
        // The hue indicates the LOD level, and a random colour is added to distinguish neighbouring
        // chunks.
        let hue = 0.5 + 0.5 * cos(f32(surface.shift.x) * 2.3 + vec3f(0.0, 2.1, 4.2));
        return plain_appearance(0.55 * hue * hue + 0.3 * random * random, 0.6, 0.0);
    } else if surface.block == BLOCK_PATCH {
        let root = vec3f((vec3u(surface.attributes) >> vec3u(0u, 11u, 24u)) & vec3u(255u)) / 255.0;
        let pattern = select(PATTERN_PLAIN, PATTERN_FOLIAGE, ((surface.attributes >> 23u) & 1u) == 1u);
        return Appearance(root * root, 1.0, GLOW_STEP * f32((surface.attributes >> 19u) & 3u), pattern, 0.0, 1.0);
    }
    return material_appearance(surface.material);
}

fn is_soft_ground(pattern: u32) -> bool {
    return pattern == PATTERN_GRAIN || pattern == PATTERN_TURF;
}

// Returns the ambient light on a surface in xyz, and the sun's N·L in w. The side faces of soft
// ground, and of LOD cells that are wider than they are high, approximate a smooth slope. Their
// light is blended towards that of a top face, or hills would be striped. On soft ground, the blend
// is stronger for faces that are smaller on screen.
fn face_light(surface: SurfacePoint, pattern: u32) -> vec4f {
    let afar = 1.0 - detail_fade(0.3 * f32(1u << surface.shift.y), surface.distance * view.pixel);
    let flattened = select(0.0, select(0.55, 0.2, pattern == PATTERN_ROCK), surface.shift.x > surface.shift.y);
    let lean = select(flattened, max(flattened, 0.35 + 0.3 * afar), is_soft_ground(pattern));
    let face = mix(frame.face_light[surface.face], view.top_light, lean);
    // Fake bounce light: foliage gets more ambient light, and by day so do surfaces near the
    // camera.
    let bounce = 1.0 + 0.35 * f32(pattern == PATTERN_FOLIAGE) + 0.5 * view.haze * (1.0 - view.night) / (1.0 + surface.distance / 80.0);
    return vec4f(face.rgb * bounce, face.w);
}

// The normal of the terrain's slope, estimated from the G-buffer a few cells to each side. w is the
// weight with which it replaces the face's own normal. Far away, a cliff is a staircase of cells a
// few pixels wide, and lighting each step by itself would draw rings on the cliff.
fn slope_of(surface: SurfacePoint, pixel: vec2f) -> vec4f {
    if !DETAIL || VIEW != VIEW_SHADED {
        return vec4f(surface.normal, 0.0);
    }
    let cell = f32(1u << surface.shift.x);
    let pixels = cell / (view.pixel * surface.distance);
    // Cells look wider towards the edge of the picture.
    let step = clamp(round(3.0 * pixels / pow(dot(surface.ray, view.forward), 2.0)), 3.0, 40.0);
    let across = offset_to_neighbour(surface, pixel + vec2f(step, 0.0)) - offset_to_neighbour(surface, pixel - vec2f(step, 0.0));
    let down = offset_to_neighbour(surface, pixel + vec2f(0.0, step)) - offset_to_neighbour(surface, pixel - vec2f(0.0, step));
    let pattern = appearance_of(surface).pattern;
    let is_ground = surface.shift.x > 0u && (pattern == PATTERN_ROCK || is_soft_ground(pattern));
    return vec4f(normalize(cross(down, across) + 0.01 * cell * cell * surface.normal), 0.92 * f32(is_ground) * (1.0 - smoothstep(7.0, 16.0, pixels)));
}

// The offset from `surface` to the point that another pixel sees. It is zero if that point is too
// far away to be on the same slope.
fn offset_to_neighbour(surface: SurfacePoint, pixel: vec2f) -> vec3f {
    let inside = clamp(pixel, vec2f(0.5), view.size - 0.5);
    let offset = pixel_position(inside, bitcast<f32>(textureLoad(gbuffer, vec2i(inside), 0).y)) - surface.position;
    return offset * f32(length(offset) < 0.12 * surface.distance);
}

// Hill shading for maps, as a factor of brightness. A map shows only top faces, which all have the
// same light. So ground that is higher than its neighbours to the north and west is brightened, and
// lower ground is darkened. When the map is zoomed in, this appears as a rim round each step.
fn hill_shading(surface: SurfacePoint, pixel: vec2f) -> f32 {
    if !MAP {
        return 1.0;
    }
    let step = clamp(round(0.2 / surface.footprint), 1.0, 8.0);
    let north = textureLoad(gbuffer, vec2i(pixel - vec2f(0.0, min(step, pixel.y - 0.5))), 0).y;
    let west = textureLoad(gbuffer, vec2i(pixel - vec2f(min(step, pixel.x - 0.5), 0.0)), 0).y;
    let rises = select(vec2f(0.0), bitcast<vec2f>(vec2u(north, west)) - surface.depth, vec2u(north, west) != vec2u(0u));
    let slope = (rises.x + 0.7 * rises.y) / f32(1u << surface.shift.x);
    return 1.0 + 0.6 * slope / (1.0 + abs(slope));
}

// Like `frame.face_light`, but interpolated for any normal.
fn light_towards(normal: vec3f) -> vec4f {
    let faces = vec3u(0u, 2u, 4u) + vec3u(normal <= vec3f(0.0));
    let x = frame.face_light[faces.x];
    let y = frame.face_light[faces.y];
    let z = frame.face_light[faces.z];
    return vec4f(mat3x3f(x.rgb, y.rgb, z.rgb) * (normal * normal), max(dot(normal, view.light), 0.0));
}

// The light that reaches a surface: the fractions of full sunlight and full sky light, and the
// light from lamps.
struct Lighting {
    sun: f32,
    sky: f32,
    lamps: vec3f,
}

// Collects the light that reaches a surface. `sun` is the share of sunlight that the shadow maps
// let through.
fn lighting(surface: SurfacePoint, sun: f32) -> Lighting {
    let local = sample_light_volume(surface);
    let sky = mix(open_overhead(surface.position, surface.normal), local.sky, local.confidence);
    // With no shadow maps, the sun shines wherever the sky is open. A face that points away from
    // the sun gets only the sunlight that `face_light` blends in from a top face. Indoors, such a
    // face must get no sunlight at all.
    let mapped = sun * select(saturate(4.0 * sky), 1.0, dot(surface.normal, view.light) > 0.05);
    let sunny = select(smoothstep(0.55, 1.0, sky), mapped, SHADOWS) * cloud_shadow(surface);
    let beam = smoothstep(0.72, 0.95, dot(surface.ray, view.forward)) + 0.12;
    let facing = 0.35 + 0.65 * abs(dot(surface.ray, surface.normal));
    let headlamp = view.headlamp * beam * facing / (1.0 + surface.distance * surface.distance / 150.0);
    // Lamps are dimmed in daylight, to imitate the eye's adaptation.
    let lamps = (local.lamps + headlamp * vec3f(1.5, 1.42, 1.25)) * (1.0 - 0.7 * sky * (1.0 - view.night));
    return Lighting(sunny, max(sky, view.min_sky_light), lamps);
}

fn light_on(face: vec4f, light: Lighting) -> vec3f {
    return face.rgb * light.sky + view.light_colour * (face.w * light.sun) + light.lamps;
}

// Replaces hard shadows and sky light with the soft light that has accumulated, if there is any.
fn with_soft_light(direct: Lighting, surface: SurfacePoint, pixel: vec2f) -> Lighting {
    if !GENERAL || frame.has_soft_light == 0u {
        return direct;
    }
    let sums = textureLoad(soft_light_sums, vec2i(pixel), 0);
    let sun = select(direct.sun, sums.x / sums.y * cloud_shadow(surface), sums.y > 0.0 && surface.kind != KIND_BLADE);
    // Surfaces that hide the sky also reflect some sky light, so the result never falls to zero.
    let sky = 0.3 + 0.7 * (sums.z + 0.25) / (sums.w + 0.25);
    return Lighting(sun, min(direct.sky, sky), direct.lamps);
}

// 1 at the border of a picture with a plain background, falling to 0 inside it. The ground's shadow fades out
// there, or it would end in a hard edge when the picture is placed on a page.
fn picture_border(pixel: vec2f) -> f32 {
    let inside = min(pixel, view.size - pixel) / view.size;
    return f32(PLAIN_BACKGROUND) * (1.0 - smoothstep(0.01, 0.12, min(inside.x, inside.y)));
}

@fragment
fn shade(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = begin_fullscreen(in);
    if VIEW == VIEW_COVERAGE {
        return vec4f(1.0);
    }
    let surface = read_gbuffer(pixel);
    var appearance = appearance_of(surface);
    if surface.block == BLOCK_CUBE {
        let texel = cube_colour(surface);
        appearance.colour = texel.rgb;
        appearance.emission = texel.a;
    }
    let slope = slope_of(surface, pixel);
    let face = mix(face_light(surface, appearance.pattern), light_towards(slope.xyz), slope.w);
    let light = with_soft_light(lighting(surface, sun_on(surface, slope, pixel)), surface, pixel);
    let received = light_on(face, light);
    var colour: vec3f;
    var background = 0.0;
    if MODEL && surface.kind == KIND_GROUND {
        let unshaded = light_on(face, Lighting(1.0, 1.0, vec3f(0.0)));
        let rim = smoothstep(0.5, 1.0, distance(surface.position, frame.ground.xyz) / frame.ground.w);
        let share = mix(received / unshaded, vec3f(1.0), max(rim, picture_border(pixel)));
        colour = select(backdrop(normalize(pixel_ray(pixel))) * share, vec3f(0.0), PLAIN_BACKGROUND);
        background = f32(PLAIN_BACKGROUND) * saturate(share.g);
    } else {
        let albedo = surface_colour(surface, appearance) * hill_shading(surface, pixel);
        // By moonlight the eye sees little colour.
        let dimmed = mix(albedo, dot(albedo, vec3f(0.2, 0.45, 0.25)) * vec3f(0.55, 0.65, 0.9), 0.7 * view.night);
        let emitted = appearance.emission * f32(surface.kind == KIND_SOLID) * mix(surface.ambient_occlusion, 1.0, 0.5);
        let fog = aerial_perspective(surface, light.sky);
        colour = mix((dimmed * (received - light.lamps) + albedo * light.lamps) * surface.ambient_occlusion + albedo * emitted, fog.rgb, fog.a);
    }
    return compose(max(colour, vec3f(0.0)), background, surface.depth, pixel);
}

// Outlines the edges of cave walls, when the camera is inside a solid. The G-buffer then holds the
// backs of the nearest walls.
@fragment
fn outline(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = begin_fullscreen(in);
    let surface = read_gbuffer(pixel);
    let last = view.size - 0.5;
    let right = read_gbuffer(min(pixel + vec2f(1.0, 0.0), last));
    let below = read_gbuffer(min(pixel + vec2f(0.0, 1.0), last));
    let steps = abs(vec2f(dot(right.position - surface.position, surface.normal), dot(below.position - surface.position, surface.normal)));
    let is_edge = right.face != surface.face || below.face != surface.face || max(steps.x, steps.y) > 0.5;
    let strength = 0.012 + 0.012 * abs(dot(surface.ray, surface.normal)) + 0.2 * f32(is_edge);
    let colour = vec3f(0.45, 0.75, 1.0) * strength * exp2(-surface.distance / 20.0) / view.exposure;
    return compose(select(vec3f(0.0), colour, surface.depth > 0.0), 0.0, 0.0, pixel);
}
