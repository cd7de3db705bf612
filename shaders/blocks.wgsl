// The textures of blocks. `src/render/tables.rs` lays out what is read here.

@group(0) @binding(6) var block_table: texture_2d<u32>;
@group(0) @binding(7) var atlas: texture_2d_array<f32>;
@group(0) @binding(8) var atlas_sampler: sampler;
// The colours of grass, leaves and water, a layer each, wrapped round the world.
@group(0) @binding(9) var tints: texture_2d_array<f32>;
@group(0) @binding(10) var tint_sampler: sampler;

const FIRST_FACET = 65536u;
const NO_OVERLAY = 65535u;
// The width in voxels of all the tints.
const TINTED_WIDTH = 8192u;

const STUFF_LEAF = 1u;
const STUFF_WATER = 2u;

fn table_entry(place: u32) -> vec4u {
    return textureLoad(block_table, vec2u(place & 2047u, place >> 11u), 0);
}

// How far a paint's texture moves for a cell along u, and along v.
fn repeats(paint: vec4u) -> mat2x2f {
    let steps = vec4f((vec4u(paint.w) >> vec4u(0u, 2u, 4u, 6u)) & vec4u(3u)) - 1.0;
    return mat2x2f(steps.xy, steps.zw);
}

// A tile's colour where a pixel is `footprint` of it wide. Texels stay square, and blend only from one
// mipmap to the next.
fn sample_tile(tile: u32, uv: vec2f, footprint: f32) -> vec4f {
    let levels = f32((tile >> 22u) & 15u);
    let level = clamp(log2(footprint) + levels, 0.0, levels);
    let side = exp2(levels);
    // A sampler rounds to a 256th of a texel, which must not reach the next tile.
    let margin = exp2(level - 5.0);
    let texel = vec2f((vec2u(tile) >> vec2u(0u, 11u)) & vec2u(2047u)) + clamp(fract(uv) * side, vec2f(margin), vec2f(side - margin));
    return textureSampleLevel(atlas, atlas_sampler, texel / f32(textureDimensions(atlas).x), tile >> 26u, level);
}

// Near enough to sRGB, and quicker.
fn from_gamma(colour: vec3f) -> vec3f {
    return colour * (colour * (colour * 0.305306 + 0.682171) + 0.012523);
}

// The top byte of a tint is 0 for the colour in the others, or else 1 more than a layer of `tints`.
fn climate_at(position: vec3f, tint: u32) -> vec3f {
    let wrapped = vec2f(frame.eye_voxel.xz & vec2i(i32(TINTED_WIDTH) - 1)) + frame.shot.eye_fraction.xz + position.xz;
    return textureSampleLevel(tints, tint_sampler, wrapped / f32(TINTED_WIDTH), max(tint >> 24u, 1u) - 1u, 0.0).rgb;
}

fn tinted(tint: u32, climate: vec3f) -> vec3f {
    return select(climate, from_gamma(unpack4x8unorm(tint).rgb), tint >> 24u == 0u);
}

// Only the bright texels of a lamp glow: the flame of a torch, and not its stick.
fn glow_of(colour: vec3f, paint: u32) -> f32 {
    return 2.4 * sqrt(f32((paint >> 11u) & 15u) / 15.0) * smoothstep(0.3, 0.8, max(colour.r, max(colour.g, colour.b)));
}

// The colour of a spot on a whole cube, and its emission. Both come from the position, so a quad of
// any size needs no UVs, and each block of it can be another variant.
fn cube_colour(at: Spot) -> vec4f {
    let inside = at.position + shot.eye_fraction - 0.5 * at.normal;
    let variant = ((hash(frame.eye_voxel + vec3i(floor(inside))) >> 16u) * at.variants.y) >> 16u;
    let paint = table_entry(at.variants.x + 6u * variant + at.face);
    let uv = repeats(paint) * to_xyz(at.face, fract(inside)).xy;
    let climate = climate_at(at.position, max(paint.y, paint.z));
    let footprint = sqrt(at.footprint * shot.pixel * at.distance) * 0.4 + 0.4 * at.footprint;
    var colour = sample_tile(table_entry(paint.x & 65535u).w, uv, footprint).rgb * tinted(paint.y, climate);
    if paint.x >> 16u != NO_OVERLAY {
        let overlay = sample_tile(table_entry(paint.x >> 16u).w, uv, footprint);
        colour = mix(colour, overlay.rgb * tinted(paint.z, climate), overlay.a);
    }
    return vec4f(colour, glow_of(colour, paint.w));
}
