// What the path tracer's passes share: its uniforms, the scene's memory, and the sums of each pixel.
// `src/render/trace/mod.rs` gives an overview.

struct Trace {
    // The camera's unit, which is the cube of one full-detail chunk that it is in.
    eye_unit: vec3i,
    // Log2 of the side of an entry of the chunk tree's root, in units.
    root_shift: u32,
    // The camera's position in its unit, in voxels.
    eye_in_unit: vec3f,
    // The diameter of the lens, in voxels.
    aperture: f32,
    // The root's first entry, counted in entries from the world's origin, and its size in entries.
    root_low: vec3i,
    // The view depth that is in focus, or 0 to focus on the middle of the picture.
    focus: f32,
    root_size: vec3i,
    bounces: u32,
    // The box round all geometry, relative to the camera.
    low: vec3f,
    // The first texel of the lamp tree, and that tree's number of levels below its root.
    lamp_tree: u32,
    high: vec3f,
    lamp_levels: u32,
    // The camera's position in the lamps' coordinates.
    eye_among_lamps: vec3f,
    first_sample: u32,
    // The radiance of an even sky.
    even_sky: vec3f,
    end_sample: u32,
    // The rectangle of the picture that is being traced, in pixels.
    tile_low: vec2i,
    tile_size: vec2i,
    // The first square of 8×8 pixels that a dispatch traces.
    first_square: u32,
    // 1 if the dispatch only measures the depth in the middle of the picture.
    is_focusing: u32,
    // The distance between the pixels that a pass of the denoiser compares.
    filter_step: i32,
    // 1 if the picture is denoised.
    is_denoised: u32,
}

// The sums of one pixel's samples. Only `light` is noisy, so only that is denoised.
struct PixelSums {
    // The light that the first surface reflects. For the ground under a model on a plain background,
    // `a` is the share of its full light that it gets.
    light: vec4f,
    // The first surface's colour, which `light` is divided by while it is filtered. `a` counts such
    // samples of the ground.
    albedo: vec4f,
    // The first surface's normal, with its view depth in `a`.
    guide: vec4f,
    // The light of the haze. `a` counts the samples that hit nothing.
    haze: vec4f,
    // The light that the surface emits. `a` is the square of the brightness of `light / albedo`.
    emitted: vec4f,
}

struct Accumulator {
    // The view depth in the middle of the picture.
    middle_depth: f32,
    pixels: array<PixelSums>,
}

@group(1) @binding(4) var<uniform> trace_uniforms: Trace;
// The chunk tree, the chunks' bricks and the lamps. It is a texture, because that may be far larger
// than a storage buffer.
@group(1) @binding(5) var scene_memory: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(6) var<storage, read_write> accumulator: Accumulator;
// The holes in the facets' textures, as `cutouts.rs` lays them out.
@group(1) @binding(7) var cutouts: texture_storage_2d<rgba32uint, read>;

// Copies of the uniforms. A software adapter reads these faster inside a loop.
var<private> trace: Trace;

// Every entry point must call this first.
fn read_uniforms() {
    trace = trace_uniforms;
    view = frame.shot;
}

// The chunk tree has more than its root, or a chunk that is not at full detail.
override LEVELS: bool = false;
// The scene has faces that are not sides of opaque cubes.
override FACES: bool = false;
override LAMPS: bool = false;
// The scene has metal, or a material that is not fully rough.
override GLOSS: bool = false;
// The only light from outside is `trace.even_sky`. There is no sun, ground or haze.
override EVEN_SKY: bool = false;

const MEMORY_WIDTH_LOG2 = 12u;
const PI = 3.14159265;

fn texel_position(index: u32) -> vec2u {
    return vec2u(index & ((1u << MEMORY_WIDTH_LOG2) - 1u), index >> MEMORY_WIDTH_LOG2);
}

fn scene_texel(index: u32) -> vec4u {
    return textureLoad(scene_memory, texel_position(index));
}

// The one of a texel's words that has this index in the whole texture.
fn word_of(texel: vec4u, index: u32) -> u32 {
    let pair = select(texel.xy, texel.zw, (index & 2u) != 0u);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}

fn scene_floats(index: u32) -> vec4f {
    return bitcast<vec4f>(scene_texel(index));
}

fn least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn greatest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn mean(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) / 3.0;
}

// The index in `accumulator.pixels` of a pixel of the tile.
fn pixel_index(in_tile: vec2i) -> i32 {
    return in_tile.x + trace.tile_size.x * in_tile.y;
}
