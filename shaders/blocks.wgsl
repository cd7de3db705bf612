// Texturing of Minecraft blocks. Textures are looked up by block id and world position rather than
// by vertex UVs, so greedy meshing can merge faces freely. `src/render/blocks/tables.rs` describes
// the layout of `block_table`. A "paint" is an entry of that table that says how a face is
// textured.

@group(0) @binding(6) var block_table: texture_2d<u32>;
@group(0) @binding(7) var atlas: texture_2d_array<f32>;
@group(0) @binding(8) var atlas_sampler: sampler;
// The biome colours of grass, leaves and water, one layer each. The texture repeats across the
// world.
@group(0) @binding(9) var tints: texture_2d_array<f32>;
@group(0) @binding(10) var tint_sampler: sampler;

const FIRST_FACET = 65536u;
const NO_OVERLAY = 65535u;
// The width of the land that `tints` covers before it repeats, in voxels.
const TINT_PERIOD = 8192u;

const SURFACE_LEAF = 1u;
const SURFACE_WATER = 2u;

fn table_entry(place: u32) -> vec4u {
    return textureLoad(block_table, vec2u(place & 2047u, place >> 11u), 0);
}

// How a paint's texture coordinates change over one cell. The first column is the change along the
// face's u axis, and the second is the change along its v axis.
fn uv_steps(paint: vec4u) -> mat2x2f {
    let steps = vec4f((vec4u(paint.w) >> vec4u(0u, 2u, 4u, 6u)) & vec4u(3u)) - 1.0;
    return mat2x2f(steps.xy, steps.zw);
}

// Samples an atlas tile. `footprint` is the width of a pixel as a share of the tile, and selects
// the mip level. Texels stay sharp: there is filtering between mip levels, but not within one.
fn sample_tile(tile: u32, uv: vec2f, footprint: f32) -> vec4f {
    let levels = f32((tile >> 22u) & 15u);
    let level = clamp(log2(footprint) + levels, 0.0, levels);
    let side = exp2(levels);
    // A sampler rounds coordinates to a 256th of a texel. The margin stops that rounding from
    // moving a sample into the next tile.
    let margin = exp2(level - 5.0);
    // The middle of a texel is an exact number, so the sample does not depend on where the tile is.
    let middle = floor(clamp(fract(uv) * side, vec2f(margin), vec2f(side - margin))) + 0.5;
    let texel = vec2f((vec2u(tile) >> vec2u(0u, 11u)) & vec2u(2047u)) + middle;
    return textureSampleLevel(atlas, atlas_sampler, texel / f32(textureDimensions(atlas).x), tile >> 26u, level);
}

// A fast cubic approximation of the conversion from sRGB to linear colour.
fn srgb_to_linear(colour: vec3f) -> vec3f {
    return colour * (colour * (colour * 0.305306 + 0.682171) + 0.012523);
}

// The biome colour at a position. The top byte of `tint` is 1 plus the index of a layer of `tints`.
// That byte is 0 if the other three bytes hold a fixed colour.
fn climate_at(position: vec3f, tint: u32) -> vec3f {
    let wrapped = vec2f(frame.eye_voxel.xz & vec2i(i32(TINT_PERIOD) - 1)) + frame.shot.eye_fraction.xz + position.xz;
    return textureSampleLevel(tints, tint_sampler, wrapped / f32(TINT_PERIOD), max(tint >> 24u, 1u) - 1u, 0.0).rgb;
}

fn tinted(tint: u32, climate: vec3f) -> vec3f {
    return select(climate, srgb_to_linear(unpack4x8unorm(tint).rgb), tint >> 24u == 0u);
}

// The emission of a texel. Only the bright texels of a lamp glow: the flame of a torch, and not its
// stick.
fn glow_of(colour: vec3f, paint: u32) -> f32 {
    return 2.4 * sqrt(f32((paint >> 11u) & 15u) / 15.0) * smoothstep(0.3, 0.8, max(colour.r, max(colour.g, colour.b)));
}

// The tinted colour and the alpha of a paint, with its overlay.
fn paint_texel(paint: vec4u, uv: vec2f, footprint: f32, position: vec3f) -> vec4f {
    let climate = climate_at(position, max(paint.y, paint.z));
    let texel = sample_tile(table_entry(paint.x & 65535u).w, uv, footprint);
    var colour = texel.rgb * tinted(paint.y, climate);
    if paint.x >> 16u != NO_OVERLAY {
        let overlay = sample_tile(table_entry(paint.x >> 16u).w, uv, footprint);
        colour = mix(colour, overlay.rgb * tinted(paint.z, climate), overlay.a);
    }
    return vec4f(colour, texel.a);
}

// A point just behind a cube's face, relative to the camera's voxel.
fn inside_cube(surface: SurfacePoint) -> vec3f {
    return surface.position + view.eye_fraction - 0.5 * surface.normal;
}

// The index in the block table of the paint of a cube's face. Each block picks a random variant.
fn cube_paint(surface: SurfacePoint) -> u32 {
    let variant = ((hash(frame.eye_voxel + vec3i(floor(inside_cube(surface)))) >> 16u) * surface.variants.y) >> 16u;
    return surface.variants.x + 6u * variant + surface.face;
}

fn cube_uv(surface: SurfacePoint, paint: vec4u) -> vec2f {
    return uv_steps(paint) * bitvox_to_xyz(surface.face, fract(inside_cube(surface))).xy;
}

// The texture colour of a point on a full cube, with the point's emission in alpha. Both are
// computed from the position, so a quad of any size needs no UVs.
fn cube_colour(surface: SurfacePoint) -> vec4f {
    let paint = table_entry(cube_paint(surface));
    let footprint = sqrt(surface.footprint * view.pixel * surface.distance) * 0.4 + 0.4 * surface.footprint;
    let colour = paint_texel(paint, cube_uv(surface, paint), footprint, surface.position).rgb;
    return vec4f(colour, glow_of(colour, paint.w));
}
