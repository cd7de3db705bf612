// The vertex shader that shaders.c runs. scripts/test-c appends it to bitvox.glsl.

layout(location = 0) in uvec2 words;
layout(location = 1) in uvec4 row;
// 0 for a packed quad, 1 for a packed vertex, 2 for a block vertex.
layout(location = 2) in uint form;
out vec3 position;
out vec3 normal;
out vec4 look;
out vec2 light;

void main() {
    bitvox_vertex vertex = bitvox_unpack(words, uint(gl_VertexID));
    if (form == 1u) vertex = bitvox_unpack_vertex(words);
    position = vertex.position;
    normal = vertex.normal;
    look = vec4(vertex.uv, vertex.id, vertex.occlusion);
    light = vec2(vertex.light, 0.0);
    if (form == 2u) {
        bitvox_block_vertex block = bitvox_unpack_block(words, row);
        position = block.position;
        normal = block.normal;
        look = vec4(block.uv, block.layer, block.occlusion);
        light = vec2(block.sky_light, block.block_light);
    }
    gl_Position = vec4(position, 1.0);
}
