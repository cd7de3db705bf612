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
    float3 position;
    int _pad1_0;
    float3 normal;
    int _pad2_0;
    float2 uv;
    uint id;
    float occlusion;
    uint light;
    int _pad6_0;
    int _pad6_1;
    int _pad6_2;
    float3 outwards;
    int _end_pad_0;
};

struct bitvox_block_vertex {
    float3 position;
    int _pad1_0;
    float3 normal;
    int _pad2_0;
    float2 uv;
    uint layer;
    float occlusion;
    float sky_light;
    float block_light;
    int _pad7_0;
    int _pad7_1;
    float3 outwards;
    int _end_pad_0;
};

struct bitvox_corner {
    uint3 position;
    int _pad1_0;
    uint2 side;
    uint face;
    uint ao;
    uint id;
    int _end_pad_0;
    int _end_pad_1;
    int _end_pad_2;
};

float3 bitvox_to_xyz(uint face, float3 plane)
{
    return ((face < 2u) ? plane.zyx : ((face < 4u) ? plane.xzy : plane));
}

float3 bitvox_face_normal(uint face_1)
{
    const float3 _e11 = bitvox_to_xyz(face_1, float3(0.0, 0.0, (1.0 - (2.0 * float((face_1 & 1u))))));
    return _e11;
}

uint bitvox_uv_corner(uint face_2, uint nth)
{
    return (((((37u >> face_2) & 1u) == 1u) ? (0u - nth) : nth) & 3u);
}

uint2 bitvox_corner_side(uint corner)
{
    return (uint2((corner ^ (corner >> 1u)), (corner >> 1u)) & (1u).xx);
}

float3 bitvox_outwards(uint face_3, uint2 side)
{
    const float3 _e10 = bitvox_to_xyz(face_3, float3(((float2(side) * 2.0) - (1.0).xx), 0.0));
    return _e10;
}

float2 bitvox_fixed_point(uint word)
{
    return (float2((int2(asint((word << 16u)), asint(word)) >> (16u).xx)) / (4096.0).xx);
}

bitvox_corner Constructbitvox_corner(uint3 arg0, uint2 arg1, uint arg2, uint arg3, uint arg4) {
    bitvox_corner ret = (bitvox_corner)0;
    ret.position = arg0;
    ret.side = arg1;
    ret.face = arg2;
    ret.ao = arg3;
    ret.id = arg4;
    return ret;
}

bitvox_corner bitvox_corner_attributes(uint word_1, uint nth_1)
{
    uint face_4 = ((word_1 >> 16u) & 7u);
    const uint _e6 = bitvox_uv_corner(face_4, nth_1);
    uint id = ((word_1 & 255u) | ((word_1 >> 24u) << 8u));
    const uint2 _e16 = bitvox_corner_side(_e6);
    const bitvox_corner bitvox_corner_1 = Constructbitvox_corner((0u).xxx, _e16, face_4, ((word_1 >> (8u + (2u * _e6))) & 3u), id);
    return bitvox_corner_1;
}

uint3 naga_f2u32(float3 value) {
    return uint3(clamp(value, 0.0, 4294967000.0));
}

bitvox_corner bitvox_quad_corner(uint2 quad, uint vertex)
{
    uint4 ao = (((quad.y).xxxx >> uint4(8u, 10u, 12u, 14u)) & (3u).xxxx);
    uint first = uint(((ao.x + ao.z) < (ao.y + ao.w)));
    const bitvox_corner _e23 = bitvox_corner_attributes(quad.y, (vertex + first));
    uint3 cell = (((quad.x).xxx >> uint3(0u, 12u, 6u)) & (63u).xxx);
    uint2 size = ((((quad.x).xx >> uint2(18u, 24u)) & (63u).xx) + (1u).xx);
    const float3 _e56 = bitvox_to_xyz(_e23.face, float3(uint3((size * _e23.side), (1u - (_e23.face & 1u)))));
    uint3 offset = naga_f2u32(_e56);
    const bitvox_corner bitvox_corner_2 = Constructbitvox_corner((cell + offset), _e23.side, _e23.face, _e23.ao, _e23.id);
    return bitvox_corner_2;
}

bitvox_vertex Constructbitvox_vertex(float3 arg0, float3 arg1, float2 arg2, uint arg3, float arg4, uint arg5, float3 arg6) {
    bitvox_vertex ret = (bitvox_vertex)0;
    ret.position = arg0;
    ret.normal = arg1;
    ret.uv = arg2;
    ret.id = arg3;
    ret.occlusion = arg4;
    ret.light = arg5;
    ret.outwards = arg6;
    return ret;
}

bitvox_vertex bitvox_vertex_at(float3 position, bitvox_corner corner_1, uint light)
{
    const float3 _e4 = bitvox_face_normal(corner_1.face);
    float3 down = float3(0.0, (abs(_e4.y) - 1.0), _e4.y);
    float2 uv = float2(dot(position, cross(_e4, down)), dot(position, down));
    const float3 _e23 = bitvox_outwards(corner_1.face, corner_1.side);
    const bitvox_vertex bitvox_vertex_1 = Constructbitvox_vertex(position, _e4, uv, corner_1.id, (float(corner_1.ao) / 3.0), light, _e23);
    return bitvox_vertex_1;
}

bitvox_vertex bitvox_unpack(uint2 quad_1, uint vertex_1)
{
    const bitvox_corner _e2 = bitvox_quad_corner(quad_1, vertex_1);
    const bitvox_vertex _e6 = bitvox_vertex_at(float3(_e2.position), _e2, 0u);
    const bitvox_vertex bitvox_vertex_2 = _e6;
    return bitvox_vertex_2;
}

bitvox_vertex bitvox_unpack_vertex(uint2 words)
{
    float3 position_2 = float3((((words.x).xxx >> uint3(0u, 8u, 16u)) & (255u).xxx));
    const bitvox_corner _e16 = bitvox_corner_attributes(words.y, (words.y >> 20u));
    const bitvox_vertex _e20 = bitvox_vertex_at(position_2, _e16, (words.x >> 24u));
    const bitvox_vertex bitvox_vertex_3 = _e20;
    return bitvox_vertex_3;
}

uint bitvox_block_row(uint2 words_1)
{
    return (words_1.y & 1048575u);
}

bitvox_block_vertex Constructbitvox_block_vertex(float3 arg0, float3 arg1, float2 arg2, uint arg3, float arg4, float arg5, float arg6, float3 arg7) {
    bitvox_block_vertex ret = (bitvox_block_vertex)0;
    ret.position = arg0;
    ret.normal = arg1;
    ret.uv = arg2;
    ret.layer = arg3;
    ret.occlusion = arg4;
    ret.sky_light = arg5;
    ret.block_light = arg6;
    ret.outwards = arg7;
    return ret;
}

bitvox_block_vertex bitvox_unpack_block(uint2 words_2, uint4 row)
{
    float3 cell_1 = float3((((words_2.x).xxx >> uint3(0u, 7u, 14u)) & (127u).xxx));
    const float2 _e14 = bitvox_fixed_point(row.x);
    const float2 _e16 = bitvox_fixed_point(row.y);
    float3 within = float3(_e14, _e16.x);
    float3 fluid_drop = float3(0.0, (float(((words_2.x >> 21u) & 7u)) / 9.0), 0.0);
    float3 normal = float3((asint(((row.w).xxx << uint3(26u, 20u, 14u))) >> (26u).xxx));
    float4 steps = float4((asint(((row.w).xxxx << uint4(6u, 4u, 2u, 0u))) >> (30u).xxxx));
    uint face_5 = ((row.w >> 18u) & 7u);
    const float3 _e60 = bitvox_to_xyz(face_5, cell_1);
    uint2 side_1 = (((row.w).xx >> uint2(21u, 22u)) & (1u).xx);
    bool is_slanted = (((row.w >> 23u) & 1u) == 1u);
    const float2 _e81 = bitvox_fixed_point(row.z);
    const float3 _e113 = bitvox_outwards(face_5, side_1);
    const bitvox_block_vertex bitvox_block_vertex_1 = Constructbitvox_block_vertex(((cell_1 + within) - fluid_drop), normalize(normal), ((_e81 + (steps.xy * _e60.x)) + (steps.zw * _e60.y)), (row.y >> 16u), (float(((words_2.y >> 20u) & 15u)) / 15.0), (float((words_2.x >> 24u)) / 255.0), (float((words_2.y >> 24u)) / 255.0), (is_slanted ? (0.0).xxx : _e113));
    return bitvox_block_vertex_1;
}

float3 bitvox_expansion(float3 outwards, float3 sight, float angle)
{
    float above = max(abs(dot(sight, ((1.0).xxx - abs(outwards)))), 0.0001);
    float3 slant = min(sqrt(((1.0).xxx + ((sight * sight) / ((above * above)).xxx))), (48.0).xxx);
    return ((outwards * slant) * (angle * length(sight)));
}

float3 bitvox_expand(float3 position_1, float3 outwards_1, float4 eye, float pixel)
{
    const float3 _e10 = bitvox_expansion(outwards_1, ((position_1 * eye.w) - eye.xyz), (pixel / 16.0));
    return (position_1 + _e10);
}
