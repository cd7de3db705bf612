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
//
// Generated from bitvox.wgsl, whose comments explain each function and field.

struct bitvox_vertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    uint id;
    float occlusion;
    uint light;
    vec3 outwards;
};
struct bitvox_block_vertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    uint layer;
    float occlusion;
    float sky_light;
    float block_light;
    vec3 outwards;
};
struct bitvox_corner {
    uvec3 position;
    uvec2 side;
    uint face;
    uint ao;
    uint id;
};

vec3 bitvox_to_xyz(uint face, vec3 plane) {
    return ((face < 2u) ? plane.zyx : ((face < 4u) ? plane.xzy : plane));
}

vec3 bitvox_face_normal(uint face_1) {
    vec3 _e11 = bitvox_to_xyz(face_1, vec3(0.0, 0.0, (1.0 - (2.0 * float((face_1 & 1u))))));
    return _e11;
}

uint bitvox_uv_corner(uint face_2, uint nth) {
    return (((((37u >> face_2) & 1u) == 1u) ? (0u - nth) : nth) & 3u);
}

uvec2 bitvox_corner_side(uint corner) {
    return (uvec2((corner ^ (corner >> 1u)), (corner >> 1u)) & uvec2(1u));
}

vec3 bitvox_outwards(uint face_3, uvec2 side) {
    vec3 _e10 = bitvox_to_xyz(face_3, vec3(((vec2(side) * 2.0) - vec2(1.0)), 0.0));
    return _e10;
}

vec2 bitvox_fixed_point(uint word) {
    return (vec2((ivec2(int((word << 16u)), int(word)) >> uvec2(16u))) / vec2(4096.0));
}

bitvox_corner bitvox_corner_attributes(uint word_1, uint nth_1) {
    uint face_4 = ((word_1 >> 16u) & 7u);
    uint _e6 = bitvox_uv_corner(face_4, nth_1);
    uint id = ((word_1 & 255u) | ((word_1 >> 24u) << 8u));
    uvec2 _e16 = bitvox_corner_side(_e6);
    return bitvox_corner(uvec3(0u), _e16, face_4, ((word_1 >> (8u + (2u * _e6))) & 3u), id);
}

bitvox_corner bitvox_quad_corner(uvec2 quad, uint vertex) {
    uvec4 ao = ((uvec4(quad.y) >> uvec4(8u, 10u, 12u, 14u)) & uvec4(3u));
    uint first = uint(((ao.x + ao.z) < (ao.y + ao.w)));
    bitvox_corner _e23 = bitvox_corner_attributes(quad.y, (vertex + first));
    uvec3 cell = ((uvec3(quad.x) >> uvec3(0u, 12u, 6u)) & uvec3(63u));
    uvec2 size = (((uvec2(quad.x) >> uvec2(18u, 24u)) & uvec2(63u)) + uvec2(1u));
    vec3 _e56 = bitvox_to_xyz(_e23.face, vec3(uvec3((size * _e23.side), (1u - (_e23.face & 1u)))));
    uvec3 offset = uvec3(_e56);
    return bitvox_corner((cell + offset), _e23.side, _e23.face, _e23.ao, _e23.id);
}

bitvox_vertex bitvox_vertex_at(vec3 position, bitvox_corner corner_1, uint light) {
    vec3 _e4 = bitvox_face_normal(corner_1.face);
    vec3 down = vec3(0.0, (abs(_e4.y) - 1.0), _e4.y);
    vec2 uv = vec2(dot(position, cross(_e4, down)), dot(position, down));
    vec3 _e23 = bitvox_outwards(corner_1.face, corner_1.side);
    return bitvox_vertex(position, _e4, uv, corner_1.id, (float(corner_1.ao) / 3.0), light, _e23);
}

bitvox_vertex bitvox_unpack(uvec2 quad_1, uint vertex_1) {
    bitvox_corner _e2 = bitvox_quad_corner(quad_1, vertex_1);
    bitvox_vertex _e6 = bitvox_vertex_at(vec3(_e2.position), _e2, 0u);
    return _e6;
}

bitvox_vertex bitvox_unpack_vertex(uvec2 words) {
    vec3 position_2 = vec3(((uvec3(words.x) >> uvec3(0u, 8u, 16u)) & uvec3(255u)));
    bitvox_corner _e16 = bitvox_corner_attributes(words.y, (words.y >> 20u));
    bitvox_vertex _e20 = bitvox_vertex_at(position_2, _e16, (words.x >> 24u));
    return _e20;
}

uint bitvox_block_row(uvec2 words_1) {
    return (words_1.y & 1048575u);
}

bitvox_block_vertex bitvox_unpack_block(uvec2 words_2, uvec4 row) {
    vec3 cell_1 = vec3(((uvec3(words_2.x) >> uvec3(0u, 7u, 14u)) & uvec3(127u)));
    vec2 _e14 = bitvox_fixed_point(row.x);
    vec2 _e16 = bitvox_fixed_point(row.y);
    vec3 within = vec3(_e14, _e16.x);
    vec3 fluid_drop = vec3(0.0, (float(((words_2.x >> 21u) & 7u)) / 9.0), 0.0);
    vec3 normal = vec3((ivec3((uvec3(row.w) << uvec3(26u, 20u, 14u))) >> uvec3(26u)));
    vec4 steps = vec4((ivec4((uvec4(row.w) << uvec4(6u, 4u, 2u, 0u))) >> uvec4(30u)));
    uint face_5 = ((row.w >> 18u) & 7u);
    vec3 _e60 = bitvox_to_xyz(face_5, cell_1);
    uvec2 side_1 = ((uvec2(row.w) >> uvec2(21u, 22u)) & uvec2(1u));
    bool is_slanted = (((row.w >> 23u) & 1u) == 1u);
    vec2 _e81 = bitvox_fixed_point(row.z);
    vec3 _e113 = bitvox_outwards(face_5, side_1);
    return bitvox_block_vertex(((cell_1 + within) - fluid_drop), normalize(normal), ((_e81 + (steps.xy * _e60.x)) + (steps.zw * _e60.y)), (row.y >> 16u), (float(((words_2.y >> 20u) & 15u)) / 15.0), (float((words_2.x >> 24u)) / 255.0), (float((words_2.y >> 24u)) / 255.0), (is_slanted ? vec3(0.0) : _e113));
}

vec3 bitvox_expansion(vec3 outwards, vec3 sight, float angle) {
    float above = max(abs(dot(sight, (vec3(1.0) - abs(outwards)))), 0.0001);
    vec3 slant = min(sqrt((vec3(1.0) + ((sight * sight) / vec3((above * above))))), vec3(48.0));
    return ((outwards * slant) * (angle * length(sight)));
}

vec3 bitvox_expand(vec3 position_1, vec3 outwards_1, vec4 eye, float pixel) {
    vec3 _e10 = bitvox_expansion(outwards_1, ((position_1 * eye.w) - eye.xyz), (pixel / 16.0));
    return (position_1 + _e10);
}
