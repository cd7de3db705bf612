// Draws quads: the opaque pass and the translucent pass, from either packed form.

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) ao: f32,
    // 0 to 1 across the quad. The triangles' shared edge is where both are equal.
    @location(2) across: vec2f,
    @location(3) @interpolate(flat, either) colour: vec3f,
    // Bits 0–15 the chunk's scale, 16–23 the material, 24–26 the face.
    @location(4) @interpolate(flat, either) facts: u32,
}

// Where the corner of one quad lies on the edge of another, rounding leaves pinholes. So each edge
// moves outwards by this many pixels, which takes a longer step the more it is seen edge on.
const GROWTH = 0.015;

fn grown(position: vec3f, corner: Corner) -> vec3f {
    let outwards = to_xyz(corner.face, vec3f(vec2f(corner.side) * 2.0 - 1.0, 0.0));
    let above = max(abs(dot(position, face_normal(corner.face))), 1e-4);
    let slant = min(sqrt(1.0 + position * position / (above * above)), vec3f(48.0));
    return position + outwards * slant * (GROWTH * frame.pixel * length(position));
}

fn random_colour(seed: u32) -> vec3f {
    let colour = unpack4x8unorm(seed).yzw * 0.8 + 0.15;
    return colour * colour;
}

fn surface(chunk: Chunk, corner: Corner, vertex: u32) -> Surface {
    let look = palette[corner.material];
    var position = from_camera(chunk, corner);
    // Translucent quads that overlapped would blend twice.
    if look.opacity >= 1.0 {
        position = grown(position, corner);
    }
    var colour = look.colour;
    if VIEW == VIEW_QUADS {
        colour = random_colour(hash(chunk.origin + vec3i(i32((vertex - chunk.first_vertex) >> 2u), 7, 0)));
    } else if VIEW == VIEW_CHUNKS {
        // The hue tells the level, and the rest tells one chunk from the next.
        let hue = 0.5 + 0.5 * cos(f32(chunk.scale & 255u) * 2.3 + vec3f(0.0, 2.1, 4.2));
        colour = 0.55 * hue * hue + 0.3 * random_colour(hash(chunk.origin + 1));
    }
    // A step in a flattened cell stands for a gentle slope, and shades as little.
    let shift = cell_shift(chunk.scale);
    let darkness = f32(3u - corner.ao) / f32(1u << (shift.x - shift.y));
    let facts = chunk.scale | (corner.material << 16u) | (corner.face << 24u);
    let clip = frame.view_projection * vec4f(position, 1.0);
    return Surface(clip, position, 1.0 - 0.22 * darkness, vec2f(corner_side(vertex & 3u)), colour, facts);
}

@vertex
fn surface_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> Surface {
    return surface(chunk, unpack_quad(vertex), vertex);
}

@vertex
fn surface_from_vertices(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) bits: u32) -> Surface {
    return surface(chunk, unpack_vertex(vertex, bits), vertex);
}

// How much of a pixel the edges of its triangle cover. Lines fade as quads near pixel size.
fn wire(across: vec2f) -> f32 {
    if !WIREFRAME {
        return 0.0;
    }
    let lines = vec3f(across, across.x - across.y);
    let per_pixel = max(fwidth(lines), vec3f(1e-7));
    let gaps = vec3f(0.5 - abs(across - 0.5), abs(lines.z)) / per_pixel;
    let cover = (1.0 - smoothstep(vec3f(0.2), vec3f(1.0), gaps)) * vec3f(1.0, 1.0, 0.6);
    let clear = 1.0 - smoothstep(vec3f(0.15), vec3f(0.7), per_pixel);
    let shown = mix(vec3f(0.3), cover, clear);
    return max(shown.x, max(shown.y, shown.z));
}

// The width of a pixel on the surface, in voxels.
fn pixel_footprint(position: vec3f) -> f32 {
    return max(length(dpdx(position)), length(dpdy(position)));
}

fn lit(colour: vec3f, look: Look, normal: vec3f, in: Surface, sun: f32) -> vec3f {
    let sky = mix(0.2, 1.0, skylight(in.position, normal));
    let direct = frame.light_colour * (max(dot(normal, frame.light), 0.0) * sun);
    return colour * (direct * (0.5 + 0.5 * in.ao) + ambient_light(normal) * (sky * in.ao) + look.emission);
}

@fragment
fn opaque(in: Surface) -> @location(0) vec4f {
    if VIEW == VIEW_COVERAGE {
        return vec4f(1.0);
    }
    let look = palette[(in.facts >> 16u) & 255u];
    let normal = face_normal(in.facts >> 24u);
    let footprint = pixel_footprint(in.position);
    var colour = in.colour * (1.0 - 0.88 * wire(in.across));
    if VIEW == VIEW_SHADED {
        colour *= pattern_tint(look.pattern, in.position, normal, cell_shift(in.facts), footprint);
    }
    var sun = 0.0;
    if dot(normal, frame.light) > 0.0 {
        sun = sunlight(in.position, normal);
    }
    let distance = length(in.position);
    let veil = air(in.position, distance);
    return vec4f(mix(lit(colour, look, normal, in, sun), veil.rgb, veil.a), distance / DISTANCE_UNIT);
}

// Both targets add up what every face gives, so the order of the faces does not matter. This is
// weighted blended transparency, after McGuire and Bavoil.
struct Layers {
    // Colour times opacity, and opacity, both weighted by nearness.
    @location(0) weighted: vec4f,
    // The optical depth for each colour, and the thickness of water.
    @location(1) depth: vec4f,
}

@group(2) @binding(0) var opaque_scene: texture_2d<f32>;

@fragment
fn translucent(in: Surface, @builtin(front_facing) entering: bool) -> Layers {
    if VIEW == VIEW_COVERAGE {
        return Layers(vec4f(1.0), vec4f(0.0));
    }
    let look = palette[(in.facts >> 16u) & 255u];
    let flat = face_normal(in.facts >> 24u) * select(-1.0, 1.0, entering);
    let footprint = pixel_footprint(in.position);
    let lines = wire(in.across);
    let distance = length(in.position);
    let ray = in.position / distance;

    var normal = flat;
    var opacity = select(0.6, look.opacity, VIEW == VIEW_SHADED);
    var passes = mix(vec3f(1.0), in.colour / max(max(in.colour.r, in.colour.g), max(in.colour.b, 1e-3)), 0.5);
    var water = 0.0;
    if look.pattern == PATTERN_WATER {
        normal = rippled(in.position, flat, footprint);
        passes = vec3f(1.0);
        // Water lasts from each face that enters it to the solid behind, less the same for each
        // face that leaves it.
        let solid = textureLoad(opaque_scene, vec2i(in.clip.xy), 0).a * DISTANCE_UNIT;
        let to_solid = min(solid, max(DEEP_WATER, 2.0 * distance)) - distance;
        water = clamp(to_solid, 0.0, 4.0 * DEEP_WATER) * select(-1.0, 1.0, entering);
    } else if DETAIL && look.pattern == PATTERN_PANE {
        opacity += 0.3 * voxel_border(in.position, flat, 0.04, footprint) * legible(0.3, footprint);
    }

    let sun = sunlight(in.position, flat);
    let glancing = 1.0 - abs(dot(ray, normal));
    let mirror = 0.02 + 0.85 * glancing * glancing * glancing * glancing * glancing;
    var mirrored = reflect(ray, normal);
    mirrored.y = abs(mirrored.y);
    // Ripples too small to draw widen the glint instead.
    let sharpness = mix(90.0, 900.0, legible(6.0, footprint));
    let glint = pow(max(dot(mirrored, frame.light), 0.0), sharpness) * sharpness * 0.03 * sun;
    var reflection = sky_colour(mirrored) * mix(0.15, 1.0, skylight(in.position, flat));
    reflection += frame.light_colour * glint;
    if look.pattern == PATTERN_WATER && !entering {
        reflection = 2.0 * water_colour();
    }

    var face = mix(vec4f(lit(in.colour, look, flat, in, sun), 1.0) * opacity, vec4f(reflection, 1.0), mirror);
    face = mix(face, vec4f(0.0, 0.0, 0.0, 1.0), 0.8 * lines);
    let veil = air(in.position, distance);
    face = mix(face, vec4f(veil.rgb, 1.0), veil.a);
    let weight = clamp(16.0 / (distance + 2.0), 0.05, 8.0);
    return Layers(face * weight, vec4f(-log(max((1.0 - face.a) * passes, vec3f(1e-3))), water));
}

// Shadow maps need depth alone. This is bound to the matrix of the map being drawn.
@group(2) @binding(1) var<uniform> shadow_projection: mat4x4f;

@vertex
fn caster_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return shadow_projection * vec4f(from_camera(chunk, unpack_quad(vertex)), 1.0);
}

@vertex
fn caster_from_vertices(chunk: Chunk, @location(3) bits: u32) -> @builtin(position) vec4f {
    return shadow_projection * vec4f(from_camera(chunk, unpack_vertex(0u, bits)), 1.0);
}
