// Draws opaque quads. A pixel only notes what it sees, in two words, and `shade.wgsl` lights it
// once, however many quads were drawn there.
//
// | Bits of the first word | 0–7      | 8–10 | 11–21             | 22–23 | 24–31     |
// |                        | material | face | the chunk's scale | kind  | occlusion |
//
// The second is the depth in voxels.

const KIND_SOLID = 0u;
const KIND_BLADE = 1u;
const KIND_PETAL = 2u;
const KIND_GROUND = 3u;
const FRESH = 0x200000u;

// As little as possible goes from vertex to pixel: a software adapter pays for each value on each
// triangle.
struct Surface {
    @builtin(position) clip: vec4f,
    // 0 to 1 across the quad, with the triangles' shared edge where both are equal; then occlusion;
    // then the depth in voxels. `clip.w` cannot give that: Direct3D 12 has its reciprocal there.
    @location(0) across: vec4f,
    @location(1) @interpolate(flat, either) facts: u32,
}

fn surface_at(position: vec3f, across: vec3f, facts: u32) -> Surface {
    return Surface(frame.view_projection * vec4f(position, 1.0), vec4f(across, dot(position, frame.forward)), facts);
}

// What a pixel works out from those two words.
struct Spot {
    position: vec3f,
    depth: f32,
    // The unit vector along which it is seen, and from how far.
    ray: vec3f,
    distance: f32,
    normal: vec3f,
    // The width of a pixel on the surface, in voxels.
    footprint: f32,
    // Log2 of the size of its cell.
    shift: vec3u,
    material: u32,
    face: u32,
    kind: u32,
    occlusion: f32,
}

fn spot(pixel: vec2f, facts: u32, depth: f32) -> Spot {
    let position = pixel_position(pixel, depth);
    let distance = length(sight(position));
    let ray = sight(position) / distance;
    let face = (facts >> 8u) & 7u;
    let normal = face_normal(face);
    let footprint = frame.pixel * distance / max(abs(dot(ray, normal)), 0.002);
    let shift = cell_shift(facts >> 11u);
    return Spot(position, depth, ray, distance, normal, footprint, shift, facts & 255u, face, (facts >> 22u) & 3u, f32(facts >> 24u) / 255.0);
}

fn seen(pixel: vec2f) -> Spot {
    let words = textureLoad(surfaces, vec2i(pixel), 0);
    return spot(pixel, words.x, bitcast<f32>(words.y));
}

// Where the corner of one quad lies on the edge of another, rounding leaves pinholes. So each edge
// moves outwards by this many pixels, which takes a longer step the more it is seen edge on.
const GROWTH = 0.015;

fn grown(position: vec3f, corner: Corner) -> vec3f {
    let line = sight(position);
    let outwards = to_xyz(corner.face, vec3f(vec2f(corner.side) * 2.0 - 1.0, 0.0));
    let above = max(abs(dot(line, face_normal(corner.face))), 1e-4);
    let slant = min(sqrt(1.0 + line * line / (above * above)), vec3f(48.0));
    return position + outwards * slant * (GROWTH * frame.pixel * length(line));
}

// Translucent quads that overlapped would blend twice, so they do not grow.
override TRANSLUCENT: bool = false;

fn surface(chunk: Chunk, corner: Corner, vertex: u32) -> Surface {
    var position = from_camera(chunk, corner);
    if !TRANSLUCENT {
        position = grown(position, corner);
    }
    // These views have no use for the material, and put a random number in its place.
    var material = corner.material;
    if VIEW == VIEW_QUADS {
        material = hash(chunk.origin + vec3i(i32((vertex - chunk.first_vertex) >> 2u), 7, 0)) >> 24u;
    } else if VIEW == VIEW_CHUNKS {
        material = hash(chunk.origin + 1) >> 24u;
    }
    let across = vec3f(vec2f(corner_side(vertex & 3u)), 0.4 + 0.2 * f32(corner.ao));
    return surface_at(position, across, material | (corner.face << 8u) | (chunk.scale << 11u));
}

@vertex
fn surface_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> Surface {
    return surface(chunk, unpack_quad(vertex), vertex);
}

@vertex
fn surface_from_vertices(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) bits: u32) -> Surface {
    return surface(chunk, unpack_vertex(vertex, bits), vertex);
}

// The square under a model. It looks like the background, but for the light that it is denied.
@vertex
fn ground(@builtin(vertex_index) vertex: u32) -> Surface {
    let side = vec2f(corner_side((0x120230u >> (4u * vertex)) & 3u)) * 2.0 - 1.0;
    let position = frame.ground.xyz + frame.ground.w * vec3f(side.x, 0.0, side.y);
    return surface_at(position, vec3f(0.0, 0.0, 1.0), (UP << 8u) | (KIND_GROUND << 22u));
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
fn opaque(in: Surface) -> @location(0) vec2u {
    let occlusion = saturate(in.across.z * (1.0 - 0.88 * wire(in.across.xy)));
    return vec2u(in.facts | (u32(occlusion * 255.0 + 0.5) << 24u), bitcast<u32>(in.across.w));
}
