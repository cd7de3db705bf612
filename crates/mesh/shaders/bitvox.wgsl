// bitvox: functions for a vertex shader that draws voxel meshes. MIT or Apache 2.0.
//
// They have no bindings and every name has a prefix, so paste them into any engine's shader.
//
//   bitvox_unpack(quad, vertex)       a vertex of a packed Quad, as a bitvox_vertex
//   bitvox_unpack_vertex(words)       a PackedVertex, as a bitvox_vertex
//   bitvox_block_row(words)           the row of the corner table that a BlockVertex needs
//   bitvox_unpack_block(words, row)   a BlockVertex with that row, as a bitvox_block_vertex
//   bitvox_expand(position, outwards, eye, pixel)   the position, moved to close cracks
//
// A quad's triangles are 0 1 2 and 0 2 3. Positions are in voxels from the chunk's lowest corner.

// A vertex of a quad from a `Mesh`. It equals the vertex in `Triangles`, except that `uv` is offset
// by whole tiles.
struct bitvox_vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    id: u32,
    // Ambient occlusion, from 0 (dark) to 1 (open).
    occlusion: f32,
    // The quad's byte of light. It is 0 for a packed quad, whose light is in `Mesh::light`.
    light: u32,
    // The diagonal that points away from the quad at this corner, for `bitvox_expand`.
    outwards: vec3f,
}

// A vertex from a `BlockMesh`.
struct bitvox_block_vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    // The layer of the texture array.
    layer: u32,
    // Ambient occlusion, from 0 (dark) to 1 (open).
    occlusion: f32,
    // The light from the sky and from lamps, each from 0 to 1.
    sky_light: f32,
    block_light: f32,
    // As in `bitvox_vertex`. It is zero on a slanted quad, which is not expanded.
    outwards: vec3f,
}

// A corner of a quad in whole numbers, for shaders that do their own arithmetic.
struct bitvox_corner {
    position: vec3u,
    // Which end of the quad the corner is at, along u and along v: 0 or 1.
    side: vec2u,
    // From 0 to 5: +x, -x, +y, -y, +z, -z.
    face: u32,
    // Ambient occlusion, from 0 (dark) to 3 (open).
    ao: u32,
    id: u32,
}

// Turns (u, v, slice) on a face into (x, y, z). It also turns them back.
fn bitvox_to_xyz(face: u32, plane: vec3f) -> vec3f {
    return select(select(plane, plane.xzy, face < 4u), plane.zyx, face < 2u);
}

fn bitvox_face_normal(face: u32) -> vec3f {
    return bitvox_to_xyz(face, vec3f(0.0, 0.0, 1.0 - 2.0 * f32(face & 1u)));
}

// Converts a corner's number in counter-clockwise order to its number in u, v order. The two orders
// run opposite ways on the +x, +y and -z faces.
fn bitvox_uv_corner(face: u32, nth: u32) -> u32 {
    return select(nth, 0u - nth, ((0x25u >> face) & 1u) == 1u) & 3u;
}

// Which end of the quad a corner is at, from its number in u, v order.
fn bitvox_corner_side(corner: u32) -> vec2u {
    return vec2u(corner ^ (corner >> 1u), corner >> 1u) & vec2u(1u);
}

// The diagonal that points away from a quad at a corner, in the quad's plane.
fn bitvox_outwards(face: u32, side: vec2u) -> vec3f {
    return bitvox_to_xyz(face, vec3f(vec2f(side) * 2.0 - 1.0, 0.0));
}

// Unpacks two signed 16-bit fixed-point numbers, in units of 1/4096.
fn bitvox_fixed_point(word: u32) -> vec2f {
    return vec2f(vec2i(bitcast<i32>(word << 16u), bitcast<i32>(word)) >> vec2u(16u)) / 4096.0;
}

// Unpacks the second word of a Quad or a PackedVertex, for the `nth` corner counter-clockwise. The
// position is left at zero.
fn bitvox_corner_attributes(word: u32, nth: u32) -> bitvox_corner {
    let face = (word >> 16u) & 7u;
    let corner = bitvox_uv_corner(face, nth);
    let id = (word & 255u) | ((word >> 24u) << 8u);
    return bitvox_corner(vec3u(0u), bitvox_corner_side(corner), face, (word >> (8u + 2u * corner)) & 3u, id);
}

// Unpacks one corner of a packed quad. Only the low two bits of `vertex` are used.
fn bitvox_quad_corner(quad: vec2u, vertex: u32) -> bitvox_corner {
    let ao = (vec4u(quad.y) >> vec4u(8u, 10u, 12u, 14u)) & vec4u(3u);
    // Starting one corner later puts the triangles' shared edge on the other diagonal.
    let first = u32(ao.x + ao.z < ao.y + ao.w);
    let corner = bitvox_corner_attributes(quad.y, vertex + first);
    let cell = (vec3u(quad.x) >> vec3u(0u, 12u, 6u)) & vec3u(63u);
    let size = ((vec2u(quad.x) >> vec2u(18u, 24u)) & vec2u(63u)) + 1u;
    let offset = vec3u(bitvox_to_xyz(corner.face, vec3f(vec3u(size * corner.side, 1u - (corner.face & 1u)))));
    return bitvox_corner(cell + offset, corner.side, corner.face, corner.ao, corner.id);
}

fn bitvox_vertex_at(position: vec3f, corner: bitvox_corner, light: u32) -> bitvox_vertex {
    let normal = bitvox_face_normal(corner.face);
    let down = vec3f(0.0, abs(normal.y) - 1.0, normal.y);
    let uv = vec2f(dot(position, cross(normal, down)), dot(position, down));
    return bitvox_vertex(position, normal, uv, corner.id, f32(corner.ao) / 3.0, light, bitvox_outwards(corner.face, corner.side));
}

// Unpacks a vertex of a packed quad, from the quad's two words. Only the low two bits of `vertex`
// are used, so pass the vertex index as it is.
fn bitvox_unpack(quad: vec2u, vertex: u32) -> bitvox_vertex {
    let corner = bitvox_quad_corner(quad, vertex);
    return bitvox_vertex_at(vec3f(corner.position), corner, 0u);
}

// Unpacks the two words of a PackedVertex.
fn bitvox_unpack_vertex(words: vec2u) -> bitvox_vertex {
    let position = vec3f((vec3u(words.x) >> vec3u(0u, 8u, 16u)) & vec3u(255u));
    return bitvox_vertex_at(position, bitvox_corner_attributes(words.y, words.y >> 20u), words.x >> 24u);
}

// The index of the row of `BlockTable::corners` that `bitvox_unpack_block` needs for a vertex.
fn bitvox_block_row(words: vec2u) -> u32 {
    return words.y & 0xfffffu;
}

// Unpacks the two words of a BlockVertex, with its row of `BlockTable::corners`.
fn bitvox_unpack_block(words: vec2u, row: vec4u) -> bitvox_block_vertex {
    let cell = vec3f((vec3u(words.x) >> vec3u(0u, 7u, 14u)) & vec3u(127u));
    let within = vec3f(bitvox_fixed_point(row.x), bitvox_fixed_point(row.y).x);
    let fluid_drop = vec3f(0.0, f32((words.x >> 21u) & 7u) / 9.0, 0.0);
    // Shifting a field to the top of the word and back extends its sign.
    let normal = vec3f(bitcast<vec3i>(vec3u(row.w) << vec3u(26u, 20u, 14u)) >> vec3u(26u));
    let steps = vec4f(bitcast<vec4i>(vec4u(row.w) << vec4u(6u, 4u, 2u, 0u)) >> vec4u(30u));
    let face = (row.w >> 18u) & 7u;
    let on_face = bitvox_to_xyz(face, cell);
    let side = (vec2u(row.w) >> vec2u(21u, 22u)) & vec2u(1u);
    let is_slanted = ((row.w >> 23u) & 1u) == 1u;
    return bitvox_block_vertex(
        cell + within - fluid_drop,
        normalize(normal),
        bitvox_fixed_point(row.z) + steps.xy * on_face.x + steps.zw * on_face.y,
        row.y >> 16u,
        f32((words.y >> 20u) & 15u) / 15.0,
        f32(words.x >> 24u) / 255.0,
        f32(words.y >> 24u) / 255.0,
        select(bitvox_outwards(face, side), vec3f(0.0), is_slanted),
    );
}

// The offset of a corner that moves both of its edges outwards by `angle` radians on the screen.
// `sight` runs from the eye to the corner. The more nearly edge-on a quad is seen, the farther its
// edges must move in its own plane.
fn bitvox_expansion(outwards: vec3f, sight: vec3f, angle: f32) -> vec3f {
    let above = max(abs(dot(sight, 1.0 - abs(outwards))), 1e-4);
    let slant = min(sqrt(1.0 + sight * sight / (above * above)), vec3f(48.0));
    return outwards * slant * (angle * length(sight));
}

// At a T-junction, where the corner of one quad lies on the edge of another, rounding leaves
// pinholes. This closes them by moving each edge outwards by a sixteenth of a pixel, which is the
// coarsest step to which a rasteriser may round a vertex. The quads then overlap by a sliver, so
// expand translucent ones only if a stencil test keeps them from blending twice.
//
// `position` and `eye` are in one space, whose axes are parallel to the chunk's.
// `eye` is (the camera's position, 1), or for an orthographic camera (its unit forward vector, 0).
// `pixel` is 2 / (projection[1][1] * the viewport's height in pixels), for both kinds of camera.
fn bitvox_expand(position: vec3f, outwards: vec3f, eye: vec4f, pixel: f32) -> vec3f {
    return position + bitvox_expansion(outwards, position * eye.w - eye.xyz, pixel / 16.0);
}
