// The vertex shader that shaders.c runs. scripts/test-c appends it to bitvox.hlsl.

// `form` is 0 for a packed quad, 1 for a packed vertex, and 2 for a block vertex.
float4 main(uint2 words : WORDS, uint4 row : ROW, uint form : FORM, uint number : SV_VertexID,
            out float3 position : PLACE, out float3 normal : NORMAL, out float4 look : LOOK,
            out float2 light : LIGHT) : SV_Position {
    bitvox_vertex vertex = bitvox_unpack(words, number);
    if (form == 1) vertex = bitvox_unpack_vertex(words);
    position = vertex.position;
    normal = vertex.normal;
    look = float4(vertex.uv, vertex.id, vertex.occlusion);
    light = float2(vertex.light, 0.0);
    if (form == 2) {
        bitvox_block_vertex block = bitvox_unpack_block(words, row);
        position = block.position;
        normal = block.normal;
        look = float4(block.uv, block.layer, block.occlusion);
        light = float2(block.sky_light, block.block_light);
    }
    return float4(position, 1.0);
}
