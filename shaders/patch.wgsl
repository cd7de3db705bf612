// Draws patches: the faces of Minecraft blocks that are not opaque cubes, such as stairs, plants
// and water. A patch stores only its cell, extent, ambient occlusion and the index of its facet (a
// face of the block's model), as `crates/mesh/src/blocks/patch.rs` describes. Its corners and texture are
// pulled from the block table.

struct PatchCorner {
    // The corner's position, and the centre of the patch's first cell, both relative to the camera.
    position: vec3f,
    cell: vec3f,
    uv: vec2f,
    ambient_occlusion: f32,
    // Which end of the facet the corner is at, along u and along v: 0 or 1.
    side: vec2u,
    paint: vec4u,
}

fn patch_corner(chunk: Chunk, words: vec2u, vertex: u32) -> PatchCorner {
    let first = FIRST_FACET + 5u * (words.y >> 8u);
    let ao = vec4f((vec4u(words.y) >> vec4u(0u, 2u, 4u, 6u)) & vec4u(3u));
    let corner = table_entry(first + ((vertex + u32(ao.x + ao.z < ao.y + ao.w)) & 3u));
    let paint = table_entry(first + 4u);
    let face = (paint.w >> 20u) & 7u;
    var local = vec3f(bitvox_fixed_point(corner.x), bitvox_fixed_point(corner.y).x);
    let side = (vec2u(corner.y) >> vec2u(16u, 17u)) & vec2u(1u);
    let across = saturate(bitvox_to_xyz(face, local).xy);
    let shade = mix(mix(ao.x, ao.y, across.x), mix(ao.w, ao.z, across.x), across.y);

    let is_sloped = (words.x >> 30u) == 1u;
    let drop = (words.x >> (18u + 3u * (u32(local.x > 0.5) + 2u * u32(local.z > 0.5)))) & 7u;
    local.y -= f32(is_sloped && local.y > 0.5) * f32(drop) / 9.0;
    let extra_cells = vec2f(((vec2u(words.x) >> vec2u(18u, 24u)) & vec2u(63u)) * side) * f32(!is_sloped);
    let voxel = chunk.origin + vec3i((vec3u(words.x) >> vec3u(0u, 12u, 6u)) & vec3u(63u));
    let cell = vec3f(voxel - frame.eye_voxel);
    let position = cell + bitvox_to_xyz(face, vec3f(extra_cells, 0.0)) + local - frame.shot.eye_fraction;
    return PatchCorner(position, cell + 0.5 - frame.shot.eye_fraction, bitvox_fixed_point(corner.z) + uv_steps(paint) * extra_cells, 0.4 + 0.2 * shade, side, paint);
}

fn expand_patch(corner: PatchCorner) -> vec3f {
    let is_slanted = ((corner.paint.w >> 17u) & 1u) == 1u;
    return select(expand_quad(corner.position, (corner.paint.w >> 20u) & 7u, corner.side), corner.position, is_slanted);
}

struct PatchVaryings {
    @builtin(position) clip: vec4f,
    // The texture coordinates in xy, ambient occlusion in z, and the view depth in voxels in w.
    @location(0) along: vec4f,
    // x is the atlas tile and y is the tint. z has attribute bits from the chunk and from the
    // facet's paint (the entry of the block table that says how the facet is textured).
    @location(1) @interpolate(flat, either) paint: vec3u,
    // The position across the quad from 0 to 1, as in `QuadVaryings`. Only the wireframe reads it.
    @location(2) across: vec2f,
}

fn patch_varyings(chunk: Chunk, words: vec2u, vertex: u32) -> PatchVaryings {
    let corner = patch_corner(chunk, words, vertex);
    var position = corner.position;
    var tint = corner.paint.y;
    // Water's quads are too large for one tint, so translucent patches look up their tint at each
    // pixel.
    if !TRANSLUCENT {
        position = expand_patch(corner);
        // WebGL2 has no `pack4x8unorm`, so pack the bytes by hand.
        let bytes = vec3u(sqrt(saturate(tinted(tint, climate_at(corner.cell, tint)))) * 255.0 + 0.5);
        tint = bytes.r | (bytes.g << 8u) | (bytes.b << 16u);
    }
    let attributes = (corner.paint.w & 0x1ff00u) | ((chunk.scale << 11u) & FADING_IN) | gbuffer_material(chunk, 0u, vertex);
    let along = vec4f(corner.uv, corner.ambient_occlusion, dot(position, frame.shot.forward));
    let tile = table_entry(corner.paint.x & 65535u).w;
    return PatchVaryings(to_clip(position), along, vec3u(tile, tint, attributes), vec2f(bitvox_corner_side(vertex & 3u)));
}

@vertex
fn patch_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> PatchVaryings {
    return patch_varyings(chunk, quads[vertex >> 2u], vertex);
}

@vertex
fn patch_from_repeated(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) words: vec2u) -> PatchVaryings {
    return patch_varyings(chunk, words, vertex);
}

// Samples a patch's tile. As for a cube, the mip level comes from a blend of the pixel's width and
// height in texture space.
fn patch_texel(tile: u32, uv: vec2f) -> vec4f {
    let widths = vec2f(length(dpdx(uv)), length(dpdy(uv)));
    return sample_tile(tile, uv, 0.4 * sqrt(widths.x * widths.y) + 0.4 * max(widths.x, widths.y) + 1e-6);
}

// Writes a patch to the G-buffer. The alpha test has to sample the texture anyway, so the G-buffer
// stores the resulting colour.
@fragment
fn opaque_patch(in: PatchVaryings) -> @location(0) vec2u {
    let texel = patch_texel(in.paint.x, in.along.xy);
    let lines = wireframe_coverage(in.across);
    if texel.a < 0.5 && lines < 0.5 {
        discard;
    }
    let ambient_occlusion = saturate(in.along.z * (1.0 - 0.88 * lines));
    let shared_attributes = in.paint.z & (FADING_IN | 0x700u);
    if VIEW != VIEW_SHADED {
        return vec2u(shared_attributes | (in.paint.z & 255u) | (u32(ambient_occlusion * 255.0 + 0.5) << 24u), depth_word(in.along.w, 0u));
    }
    let tint = unpack4x8unorm(in.paint.y).rgb;
    let colour = texel.rgb * tint * tint;
    let bytes = vec3u(sqrt(colour * ambient_occlusion) * 255.0 + 0.5);
    let glow = u32(glow_of(colour, in.paint.z) / GLOW_STEP + 0.5);
    let is_leaf = ((in.paint.z >> 15u) & 3u) == SURFACE_LEAF;
    let attributes = shared_attributes | bytes.r | (bytes.g << 11u) | (glow << 19u) | PATCH_BIT | (u32(is_leaf) << 23u) | (bytes.b << 24u);
    return vec2u(attributes, depth_word(in.along.w, 1u));
}

@fragment
fn translucent_patch(in: PatchVaryings, @builtin(front_facing) entering: bool) -> OitOutput {
    let texel = patch_texel(in.paint.x, in.along.xy);
    let lines = wireframe_coverage(in.across);
    let is_water = ((in.paint.z >> 15u) & 3u) == SURFACE_WATER;
    // Discard back faces, because the far side of a pane has a facet of its own. Discard
    // transparent texels too, because they neither tint nor reflect.
    if !is_water && (!entering || texel.a + lines < 0.01) {
        discard;
    }
    view = frame.shot;
    var surface = decode_surface(in.clip.xy, in.paint.z & 0x7ffu, in.along.w, false);
    surface.block = BLOCK_PATCH;
    let colour = texel.rgb * tinted(in.paint.y, climate_at(surface.position, in.paint.y));
    var appearance = Appearance(colour, select(texel.a, WATER_OPACITY, is_water), glow_of(colour, in.paint.z), select(PATTERN_PLAIN, PATTERN_WATER, is_water), 0.0, 1.0);
    if VIEW != VIEW_SHADED {
        appearance = appearance_of(surface);
    }
    return shade_translucent(surface, appearance, in.clip.xy, entering, lines);
}

struct CasterVaryings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) tile: u32,
}

fn patch_caster(corner: PatchCorner) -> CasterVaryings {
    return CasterVaryings(shadow_projection * vec4f(corner.position, 1.0), corner.uv, table_entry(corner.paint.x & 65535u).w);
}

@vertex
fn patch_caster_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> CasterVaryings {
    return patch_caster(patch_corner(chunk, quads[vertex >> 2u], vertex));
}

@vertex
fn patch_caster_from_repeated(chunk: Chunk, @builtin(vertex_index) vertex: u32, @location(3) words: vec2u) -> CasterVaryings {
    return patch_caster(patch_corner(chunk, words, vertex));
}

@fragment
fn alpha_test(in: CasterVaryings) {
    if patch_texel(in.tile, in.uv).a < 0.5 {
        discard;
    }
}
