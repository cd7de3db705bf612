// Places the corners of a chunk's quads in the world, from packed quads or from 4-byte vertices. The
// functions that start with `bitvox_` are in `crates/mesh/shaders/bitvox.wgsl`.

struct Chunk {
    @location(0) origin: vec3i,
    // Bits 0–4: log2 of a cell's width. Bits 5–9: log2 of its height. Bit 10: the chunk has just
    // appeared.
    @location(1) scale: u32,
    // The index of the chunk's first vertex in the buffer that holds it.
    @location(2) first_vertex: u32,
}

@group(1) @binding(0) var<storage, read> quads: array<vec2u>;

fn unpack_quad(vertex: u32) -> bitvox_corner {
    return bitvox_quad_corner(quads[vertex >> 2u], vertex);
}

// Unpacks a `Vertex`, whose bits `crates/mesh/src/quad.rs` describes.
fn unpack_vertex(vertex: u32, bits: u32) -> bitvox_corner {
    let face = (bits >> 18u) & 7u;
    let side = bitvox_corner_side(bitvox_uv_corner(face, vertex + (bits >> 31u)));
    let position = (vec3u(bits) >> vec3u(0u, 6u, 12u)) & vec3u(63u);
    return bitvox_corner(position, side, face, (bits >> 21u) & 3u, (bits >> 23u) & 255u);
}

fn cell_shift(scale: u32) -> vec3u {
    return (vec3u(scale) >> vec3u(0u, 5u, 0u)) & vec3u(31u);
}

// A corner's position relative to the camera. The arithmetic stays in integers until the camera is
// subtracted, so chunks that share a corner agree on it exactly.
fn from_camera(chunk: Chunk, corner: bitvox_corner) -> vec3f {
    let voxel = chunk.origin + vec3i(corner.position << cell_shift(chunk.scale));
    return vec3f(voxel - frame.eye_voxel) - frame.shot.eye_fraction;
}
