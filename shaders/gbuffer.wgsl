// The G-buffer pass of deferred shading. Opaque quads write only what each pixel sees, in two
// words, and `shading.wgsl` lights the pixel once, however many quads were drawn there.
//
// The first word holds the surface's attributes. AO is ambient occlusion.
//
// | Bits | 0–7      | 8–10 | 11–21             | 22–23 | 24–31 |
// |      | material | face | the chunk's scale | kind  | AO    |
//
// With a wide palette, bits 11–18 hold the material's high byte in place of the size of the chunk's
// cells.
//
// The second word is the view depth in voxels, as a float. In a scene of Minecraft blocks, its
// lowest bit says that the first word has one of the layouts below instead. A patch is a face of a
// block that is not an opaque cube.
//
// |         | 0–7          | 8–10 | 11–18         | 19–20 | 21        | 22 | 23   | 24–31 |
// | A cube  | id, low byte | face | id, high byte |       | fading in | 0  |      | AO    |
// | A patch | red          | face | green         | glow  | fading in | 1  | leaf | blue  |

const KIND_SOLID = 0u;
const KIND_BLADE = 1u;
const KIND_PETAL = 2u;
const KIND_GROUND = 3u;
const FADING_IN = 0x200000u;
const PATCH_BIT = 0x400000u;
// The emission of one step of a patch's 2-bit glow value.
const GLOW_STEP = 0.8;

const BLOCK_NONE = 0u;
const BLOCK_CUBE = 1u;
const BLOCK_PATCH = 2u;

// The varyings of a quad. They are as few as possible: a software adapter pays for each value on
// each triangle.
//
// A flat value must be the same at all three vertices of a triangle, in every shader. OpenGL takes
// it from the last vertex, or from the first if WEBGL_provoking_vertex asks for that.
struct QuadVaryings {
    @builtin(position) clip: vec4f,
    // xy run from 0 to 1 across the quad, and x equals y on the edge that the quad's two triangles
    // share. z is ambient occlusion. w is the view depth in voxels, which `clip.w` cannot give:
    // Direct3D 12 has its reciprocal there.
    @location(0) across: vec4f,
    @location(1) @interpolate(flat, either) attributes: u32,
}

// Projects a position to clip space. With coarse depth, a translucent face is biased to pass the
// depth test whenever it might be in front, and `shade_translucent` makes the exact test.
fn to_clip(position: vec3f) -> vec4f {
    var clip = frame.view_projection * vec4f(position, 1.0);
    if COARSE_DEPTH && TRANSLUCENT {
        clip.z += DEPTH_ERROR * clip.w;
    }
    return clip;
}

fn varyings_at(position: vec3f, across: vec3f, attributes: u32) -> QuadVaryings {
    return QuadVaryings(to_clip(position), vec4f(across, dot(position, frame.shot.forward)), attributes);
}

// The surface that a pixel sees, decoded from the two words of the G-buffer.
struct SurfacePoint {
    position: vec3f,
    depth: f32,
    // The unit vector along which the camera sees the surface, and the distance in voxels.
    ray: vec3f,
    distance: f32,
    normal: vec3f,
    // The width of a pixel on the surface, in voxels.
    footprint: f32,
    // Log2 of the size of the surface's LOD cell, along each axis.
    shift: vec3u,
    material: u32,
    face: u32,
    kind: u32,
    ambient_occlusion: f32,
    block: u32,
    // For a textured cube: x is the index in the block table of its first paint (an entry that says
    // how a face is textured), and y is the cube's number of variants.
    variants: vec2u,
    attributes: u32,
}

fn decode_surface(pixel: vec2f, attributes: u32, depth: f32, is_block: bool) -> SurfacePoint {
    let position = pixel_position(pixel, depth);
    let line = line_of_sight(position, view.forward, view.parallel);
    let distance = length(line);
    let ray = line / distance;
    let face = (attributes >> 8u) & 7u;
    let normal = bitvox_face_normal(face);
    let footprint = view.pixel * distance / max(abs(dot(ray, normal)), 0.002);
    var surface = SurfacePoint(position, depth, ray, distance, normal, footprint, cell_shift(attributes >> 11u), attributes & 255u, face, (attributes >> 22u) & 3u, f32(attributes >> 24u) / 255.0, BLOCK_NONE, vec2u(0u), attributes);
    if WIDE_PALETTE && VIEW == VIEW_SHADED {
        surface.material |= (attributes >> 3u) & 0xff00u;
        surface.shift = vec3u(0u);
    }
    if BLOCKS && is_block {
        let is_patch = (attributes & PATCH_BIT) != 0u;
        let entry = table_entry((attributes & 255u) | ((attributes >> 3u) & 0xff00u));
        surface.block = select(BLOCK_CUBE, BLOCK_PATCH, is_patch);
        surface.shift = vec3u(0u);
        surface.kind = KIND_SOLID;
        surface.ambient_occlusion = select(surface.ambient_occlusion, 1.0, is_patch);
        surface.material = entry.z;
        surface.variants = entry.xy;
    }
    return surface;
}

// The view depth in the G-buffer's second word, or SKY_DEPTH if nothing was drawn there.
fn depth_of(word: u32) -> f32 {
    return select(SKY_DEPTH, bitcast<f32>(word), word != 0u);
}

fn read_gbuffer(pixel: vec2f) -> SurfacePoint {
    let words = textureLoad(gbuffer, vec2i(pixel), 0);
    return decode_surface(pixel, words.x, bitcast<f32>(words.y), (words.y & 1u) == 1u);
}

// Each edge of a quad moves outwards by this many pixels, to close the pinholes at T-junctions.
const EXPANSION_PIXELS = 0.015;

fn expand_quad(position: vec3f, face: u32, side: vec2u) -> vec3f {
    let line = line_of_sight(position, frame.shot.forward, frame.shot.parallel);
    return position + bitvox_expansion(bitvox_outwards(face, side), line, EXPANSION_PIXELS * frame.shot.pixel);
}

// Whether this pipeline draws translucent quads. They are not expanded, because overlaps would
// blend twice.
override TRANSLUCENT: bool = false;

// The material to store in the G-buffer. The quads and chunks debug views store a random number
// instead.
fn gbuffer_material(chunk: Chunk, material: u32, vertex: u32) -> u32 {
    if VIEW == VIEW_QUADS {
        return hash(chunk.origin + vec3i(i32((vertex - chunk.first_vertex) >> 2u), 7, 0)) >> 24u;
    } else if VIEW == VIEW_CHUNKS {
        return hash(chunk.origin + 1) >> 24u;
    }
    return material;
}

fn quad_varyings(chunk: Chunk, corner: bitvox_corner, vertex: u32) -> QuadVaryings {
    var position = from_camera(chunk, corner);
    if !TRANSLUCENT {
        position = expand_quad(position, corner.face, corner.side);
    }
    let across = vec3f(vec2f(bitvox_corner_side(vertex & 3u)), 0.4 + 0.2 * f32(corner.ao));
    var scale_bits = chunk.scale << 11u;
    if WIDE_PALETTE && VIEW == VIEW_SHADED {
        scale_bits = (scale_bits & FADING_IN) | ((corner.id >> 8u) << 11u);
    }
    return varyings_at(position, across, gbuffer_material(chunk, corner.id & 255u, vertex) | (corner.face << 8u) | scale_bits);
}

// Bit 19 of a quad's second word is set if the quad's id is that of a Minecraft block. Bit 24 of
// the attributes passes that flag to the fragment shader.
fn packed_quad_varyings(chunk: Chunk, quad: vec2u, vertex: u32) -> QuadVaryings {
    var out = quad_varyings(chunk, bitvox_quad_corner(quad, vertex), vertex);
    if BLOCKS && VIEW == VIEW_SHADED && ((quad.y >> 19u) & 1u) == 1u {
        out.attributes |= ((quad.y >> 24u) << 11u) | (1u << 24u);
    }
    return out;
}

@vertex
fn surface_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> QuadVaryings {
    return packed_quad_varyings(chunk, quads[vertex >> 2u], vertex);
}

@vertex
fn surface_from_repeated(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) quad: vec2u) -> QuadVaryings {
    return packed_quad_varyings(chunk, quad, vertex);
}

@vertex
fn surface_from_vertices(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) bits: u32) -> QuadVaryings {
    return quad_varyings(chunk, unpack_vertex(vertex, bits), vertex);
}

// The ground plane under a model. It looks like the background, except where it is in shadow.
@vertex
fn ground(@builtin(vertex_index) vertex: u32) -> QuadVaryings {
    let side = vec2f(bitvox_corner_side((0x120230u >> (4u * vertex)) & 3u)) * 2.0 - 1.0;
    let position = frame.ground.xyz + frame.ground.w * vec3f(side.x, 0.0, side.y);
    var out = varyings_at(position, vec3f(0.0, 0.0, 1.0), (UP << 8u) | (KIND_GROUND << 22u));
    // The whole model is above the plane, so the plane is pushed back to fail the depth test
    // wherever the two depths are too close to tell apart.
    if COARSE_DEPTH {
        out.clip.z -= DEPTH_ERROR * out.clip.w;
    }
    return out;
}

// The share of a pixel that the wireframe's lines cover. The lines fade as a quad shrinks towards
// the size of a pixel.
fn wireframe_coverage(across: vec2f) -> f32 {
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

fn depth_word(depth: f32, is_block: u32) -> u32 {
    return select(bitcast<u32>(depth), (bitcast<u32>(depth) & ~1u) | is_block, BLOCKS);
}

@fragment
fn opaque(in: QuadVaryings) -> @location(0) vec2u {
    let ambient_occlusion = saturate(in.across.z * (1.0 - 0.88 * wireframe_coverage(in.across.xy)));
    return vec2u((in.attributes & 0xffffffu) | (u32(ambient_occlusion * 255.0 + 0.5) << 24u), depth_word(in.across.w, in.attributes >> 24u));
}
