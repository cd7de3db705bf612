// Draws the blocks. material.rs appends the `bitvox_` functions.
#import bevy_pbr::{mesh_functions::get_world_from_local, mesh_view_bindings::view}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage> corners: array<vec4u>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var layers: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var<uniform> expansion: f32;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) layer: u32,
    // The colour of the light, and then the amount of fog.
    @location(2) light: vec4f,
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) words: vec2u) -> Fragment {
    let block = bitvox_unpack_block(words, corners[bitvox_block_row(words)]);
    let from_eye = get_world_from_local(instance)[3].xyz + block.position - view.world_position;
    let pixel = expansion * 2.0 / (view.clip_from_view[1][1] * view.viewport.w);
    let position = bitvox_expand(from_eye, block.outwards, vec4f(0.0, 0.0, 0.0, 1.0), pixel);
    let clip = view.clip_from_view * vec4f((view.view_from_world * vec4f(position, 0.0)).xyz, 1.0);
    let sun = pow(block.sky_light, 3.0) * (0.7 + dot(block.normal, vec3f(0.1, 0.3, 0.16)));
    let lamps = pow(block.block_light, 3.0) * vec3f(3.0, 1.8, 0.7) * (1.0 - 0.85 * sun);
    let light = (0.02 + sun + lamps) * mix(0.35, 1.0, block.occlusion);
    return Fragment(clip, block.uv, block.layer, vec4f(light, length(from_eye.xz) / 128.0));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let texel = textureLoad(layers, vec2i(floor(16.0 * in.uv)) & vec2i(15), in.layer, 0);
#ifdef MAY_DISCARD
    if texel.a < 0.5 { discard; }
#endif
    let sky = vec3f(0.35, 0.55, 0.85);
    return vec4f(mix(texel.rgb * in.light.rgb, sky, smoothstep(0.5, 1.0, in.light.a)), texel.a);
}
