// Draws quads: the opaque pass and the translucent pass, from either packed form.

// As little as possible goes from vertex to pixel: a software adapter pays for each value on each
// triangle.
struct Surface {
    @builtin(position) clip: vec4f,
    // 0 to 1 across the quad, with the triangles' shared edge where both are equal; then occlusion;
    // then the depth in voxels. `clip.w` cannot give that: Direct3D 12 has its reciprocal there.
    // With multisampling, the middle of a pixel can lie outside the quad, and at a grazing angle
    // the depth there is wild. The centroid lies inside.
    @location(0) @interpolate(perspective, centroid) across: vec4f,
    // The bits of a colour; then 16 bits of the chunk's scale, 8 of material and 3 of face.
    @location(1) @interpolate(flat, either) facts: vec4u,
}

// What a pixel works out from that.
struct Spot {
    position: vec3f,
    distance: f32,
    // The width of a pixel on the surface, in voxels.
    footprint: f32,
    colour: vec3f,
    look: Look,
    face: u32,
    scale: u32,
}

fn spot(in: Surface) -> Spot {
    let position = pixel_ray(in.clip.xy) * in.across.w;
    let footprint = max(length(dpdx(position)), length(dpdy(position)));
    let look = palette[(in.facts.w >> 16u) & 255u];
    let colour = bitcast<vec3f>(in.facts.xyz);
    return Spot(position, length(position), footprint, colour, look, in.facts.w >> 24u, in.facts.w);
}

// The sides of a flattened cell, and those of soft ground, are steps in a slope. They take some of
// the light of its top, or hills would be striped.
fn face_light(face: u32, scale: u32, look: Look) -> vec4f {
    let is_flattened = cell_shift(scale).x > cell_shift(scale).y;
    let soft = select(0.0, 0.35, look.pattern == PATTERN_GRAIN);
    let lean = select(soft, select(0.55, 0.2, look.pattern == PATTERN_ROCK), is_flattened);
    return mix(frame.face_light[face], frame.face_light[2], lean);
}

// `sun` and `sky` are the shares of each that a face sees.
fn light_on(light: vec4f, look: Look, sun: f32, sky: f32) -> vec3f {
    return light.rgb * mix(0.5, 1.0, sky) + frame.light_colour * (light.w * sun) + look.emission;
}

// The colour of a spot in the light. Without shadows the vertex shader has lit it already.
fn lit(at: Spot, sun: f32, sky: f32) -> vec3f {
    let light = light_on(face_light(at.face, at.scale, at.look), at.look, sun, sky);
    return select(at.colour, at.colour * light, SHADOWS);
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
    if !SHADOWS {
        colour *= light_on(face_light(corner.face, chunk.scale, look), look, 1.0, 1.0);
    }
    let clip = frame.view_projection * vec4f(position, 1.0);
    let across = vec4f(vec2f(corner_side(vertex & 3u)), 0.4 + 0.2 * f32(corner.ao), clip.w);
    let facts = vec4u(bitcast<vec3u>(colour), chunk.scale | (corner.material << 16u) | (corner.face << 24u));
    return Surface(clip, across, facts);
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

@fragment
fn opaque(in: Surface) -> @location(0) vec4f {
    if VIEW == VIEW_COVERAGE {
        return vec4f(1.0);
    }
    let at = spot(in);
    let normal = face_normal(at.face);
    var tint = vec3f(in.across.z * (1.0 - 0.88 * wire(in.across.xy)));
    if VIEW == VIEW_SHADED {
        tint *= pattern_tint(at.look.pattern, at.position, normal, cell_shift(at.scale), at.footprint);
    }
    var sun = 0.0;
    if face_light(at.face, at.scale, at.look).w > 0.0 {
        // From afar, the shadows of single steps would draw contour lines, so they are skipped.
        let step = f32(1u << cell_shift(at.scale).y);
        let afar = 1.0 - legible(0.25 * step, at.distance * frame.pixel);
        let lift = select(0.0, 1.1 * step * afar, at.look.pattern == PATTERN_GRAIN);
        sun = sunlight(at.position + vec3f(0.0, lift, 0.0), normal);
    }
    let colour = tint * lit(at, sun, skylight(at.position, normal));
    let depth = min(in.across.w / DEPTH_UNIT, 0.9 * SKY_DEPTH);
    if LATE_AIR {
        return vec4f(colour, depth);
    }
    let veil = air(at.position, at.distance, sky_colour(at.position / at.distance));
    return vec4f(mix(colour, veil.rgb, veil.a), depth);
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
    let at = spot(in);
    let side = select(-1.0, 1.0, entering);
    let flat = face_normal(at.face) * side;
    let lines = wire(in.across.xy);
    let ray = at.position / at.distance;
    let is_water = at.look.pattern == PATTERN_WATER;

    var normal = flat;
    var opacity = select(0.6, at.look.opacity, VIEW == VIEW_SHADED);
    var passes = vec3f(1.0);
    var water = 0.0;
    if is_water {
        normal = rippled(at.position, flat, at.footprint);
        // Water lasts from each face that enters it to the solid behind, less the same for each
        // face that leaves it.
        let solid = textureLoad(opaque_scene, vec2i(in.clip.xy), 0).a * DEPTH_UNIT / in.across.w * at.distance;
        // From within, `compose` counts water no farther than DEEP_WATER, and this must agree.
        let farthest = select(max(DEEP_WATER, 2.0 * at.distance), DEEP_WATER, frame.underwater == 1u);
        let to_solid = clamp(min(solid, farthest) - at.distance, 0.0, 4.0 * DEEP_WATER);
        // A half float gives the solid's distance to one part in a thousand, so far water is all deep.
        let too_far = smoothstep(3000.0, 16000.0, at.distance) * f32(1u - frame.underwater);
        water = mix(to_solid, 0.5 * DEEP_WATER, too_far) * side;
    } else {
        let hue = at.look.colour + 1e-3;
        passes = 0.5 + 0.5 * hue / max(hue.r, max(hue.g, hue.b));
        if DETAIL && at.look.pattern == PATTERN_PANE {
            opacity += 0.3 * voxel_border(at.position, flat, 0.04, at.footprint) * legible(0.3, at.footprint);
        }
    }

    let sun = sunlight(at.position, flat);
    let sky = skylight(at.position, flat);
    let glancing = 1.0 - abs(dot(ray, normal));
    var mirror = 0.02 + 0.85 * glancing * glancing * glancing * glancing * glancing;
    var mirrored = reflect(ray, normal);
    mirrored.y = abs(mirrored.y);
    // Ripples too small to draw widen the glint instead.
    let sharpness = select(120.0, mix(120.0, 1200.0, legible(6.0, at.footprint)), DETAIL);
    let miss = 1.0 + 0.5 * sharpness * (1.0 - dot(mirrored, frame.light));
    let glint = 0.04 * sharpness * sun / (miss * miss * miss);
    var reflection = sky_colour(mirrored) * mix(0.15, 1.0, sky) + frame.light_colour * glint;
    if is_water && !entering {
        // From below, the surface is a mirror but for a window overhead, and its ripples gleam.
        mirror = 0.12 + 0.8 * smoothstep(0.25, 0.7, glancing);
        reflection = frame.water * (3.2 + 26.0 * dot(normal - flat, vec3f(0.7, 0.0, 0.7)));
        reflection = max(reflection, frame.water);
    }

    var face = mix(vec4f(lit(at, sun, sky), 1.0) * opacity, vec4f(reflection, 1.0), mirror);
    face = mix(face, vec4f(0.0, 0.0, 0.0, 1.0), 0.8 * lines);
    let veil = air(at.position, at.distance, sky_colour(ray));
    face = mix(face, vec4f(veil.rgb, 1.0), veil.a);
    let weight = clamp(16.0 / (at.distance + 2.0), 0.05, 8.0);
    return Layers(face * weight, vec4f(-log2(max((1.0 - face.a) * passes, vec3f(1e-3))), water));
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
