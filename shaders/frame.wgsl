// The uniforms, overrides and helpers that all passes share. `src/render/pipeline/uniforms.rs` has
// the same structs, and a test compares their layouts. Positions are in voxels relative to the
// camera, so they are precise wherever the camera is.

struct ShadowMap {
    // The matrix from a position to the shadow map's u, v and depth.
    lookup: mat4x4f,
    // The unit vector towards the shadow map's light.
    light: vec3f,
    // The width of a texel, in voxels.
    texel: f32,
}

// The camera and daylight values that nearly every pixel reads.
struct FrameView {
    // The camera's world position is `frame.eye_voxel + eye_fraction`.
    eye_fraction: vec3f,
    // The angle that a pixel covers, in radians.
    pixel: f32,
    forward: vec3f,
    // In an orthographic projection, the distance at which perspective would give the same scale.
    // Otherwise 0.
    parallel: f32,
    // The ray through the pixel (x, y) is `forward + top_left + x * right + y * down`. It has a
    // view depth of 1.
    top_left: vec3f,
    // The horizontal distance at which fog hides everything, in voxels.
    reach: f32,
    right: vec3f,
    seconds: f32,
    down: vec3f,
    // The camera's height above sea level, in voxels.
    eye_height: f32,
    // The unit vector towards the sun, or towards the moon at night.
    light: vec3f,
    night: f32,
    light_colour: vec3f,
    exposure: f32,
    zenith: vec3f,
    // The strength of distance haze, from 0 to 1.
    haze: f32,
    horizon: vec3f,
    // 1 if the camera is under water, and otherwise 0.
    underwater: f32,
    glow: vec3f,
    // The density of height fog at sea level, per voxel.
    mist: f32,
    // The light that water scatters towards the camera.
    water: vec3f,
    headlamp: f32,
    // The entry of `Frame.face_light` for faces that point up.
    top_light: vec4f,
    // Sizes in pixels. `size` is that of the rendered frame, and `output_size` is that of the
    // render targets. The frame fills the top left of each target.
    size: vec2f,
    output_size: vec2f,
    // The TAA jitter: the offset of this frame's rays from the pixel centres, in pixels.
    jitter: vec2f,
    // The weight of this frame when TAA blends it with the history, from 0 to 1.
    blend: f32,
    // The smallest share of sky light that any surface gets.
    min_sky_light: f32,
}

struct Frame {
    // The camera and daylight. Fragment shaders read the copy in `view`.
    shot: FrameView,
    view_projection: mat4x4f,
    // The matrix from a position to the previous frame's clip space, without jitter.
    last_projection: mat4x4f,
    maps: array<ShadowMap, 6>,
    // For each face direction, xyz is the ambient light from sky and ground, and w is the sun's
    // N·L.
    face_light: array<vec4f, 6>,
    // For each brick (a cubic part of the light volume), xyz is its first texel in the 3D texture,
    // and w is its state (see BRICK_STORED).
    bricks: array<vec4u, 64>,
    eye_voxel: vec3i,
    cascades: u32,
    // xyz is the centre of the ground plane under a model. w is half the plane's width, or 0 if
    // there is no plane.
    ground: vec4f,
    // The colour of a plain background. w is 1 if the background is transparent instead.
    background: vec4f,
    // The lowest corner of the light volume.
    volume: vec3f,
    shafts: f32,
    // xyz is the centre of the usable part of the light volume, and w is half that part's width.
    lit: vec4f,
    // The rectangle of voxel columns that may have plants. `.xy` is the offset of its first column
    // from the camera's column, along the world's x and z axes. `.z` is the number of columns along
    // the world's x axis.
    plant_area: vec3i,
    // 1 if anything has changed since the previous frame.
    has_changed: u32,
    // Each of these is 1 if the matching render target holds data for this frame.
    has_soft_light: u32,
    has_translucency: u32,
    has_bloom: u32,
    has_history: u32,
}

struct Appearance {
    colour: vec3f,
    opacity: f32,
    emission: f32,
    pattern: u32,
    // Only the path tracer reads these two.
    metal: f32,
    roughness: f32,
}

fn plain_appearance(colour: vec3f, opacity: f32, emission: f32) -> Appearance {
    return Appearance(colour, opacity, emission, PATTERN_PLAIN, 0.0, 1.0);
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> palette: array<Appearance, 256>;

// Each combination of overrides is a pipeline of its own, so an effect that is off costs nothing.
override SHADOWS: bool = false;
override DETAIL: bool = false;
override CLOUDS: bool = false;
override LIGHT: bool = false;
override REFLECTIONS: bool = false;
override MIST: bool = false;
override CLOUD_SHADOWS: bool = false;
override WIREFRAME: bool = false;
// The scene is a model that stands on a ground plane.
override MODEL: bool = false;
// Studio lighting: white light, and no tone curve.
override STUDIO: bool = false;
// A plain colour or transparency replaces the sky.
override PLAIN_BACKGROUND: bool = false;
// The frame is a map, seen from straight above with north up.
override MAP: bool = false;
// The full-detail chunks hold textured Minecraft blocks.
override BLOCKS: bool = false;
// The scene has more than 256 materials. Their colours are in `block_table`.
override WIDE_PALETTE: bool = false;
override VIEW: u32 = 0;
// Whether the depth buffer's values are evenly spaced, as on OpenGL. Such a buffer cannot tell
// apart distant surfaces that are close to one another. DEPTH_ERROR is the most by which a stored
// depth may be off.
override COARSE_DEPTH: bool = false;
const DEPTH_ERROR = 1.0 / 2097152.0;

const VIEW_SHADED = 0u;
const VIEW_QUADS = 1u;
const VIEW_CHUNKS = 2u;
const VIEW_COVERAGE = 3u;

const PATTERN_PLAIN = 0u;
const PATTERN_GRAIN = 1u;
const PATTERN_ROCK = 2u;
const PATTERN_FOLIAGE = 3u;
const PATTERN_BARK = 4u;
const PATTERN_WATER = 5u;
const PATTERN_PANE = 6u;
const PATTERN_TURF = 7u;

const UP = 2u;

// The depth given to the sky, in voxels: farther than anything that is drawn.
const SKY_DEPTH = 1e9;
// The thickness of water that lets no light through, in voxels.
const DEEP_WATER = 512.0;
const WATER_OPACITY = 0.4;

// The render targets that passes sample. `src/render/pipeline/targets.rs` says what each holds.
@group(2) @binding(1) var gbuffer: texture_2d<u32>;
@group(2) @binding(2) var soft_light_sums: texture_2d<f32>;
@group(2) @binding(3) var remainder: texture_2d<f32>;
@group(2) @binding(4) var oit_colour: texture_2d<f32>;
@group(2) @binding(5) var oit_absorption: texture_2d<f32>;
@group(2) @binding(6) var bloom: texture_2d<f32>;
@group(2) @binding(7) var scene_colour: texture_2d<f32>;
@group(2) @binding(8) var history: texture_2d<f32>;
@group(2) @binding(9) var grass_map: texture_2d<f32>;

// The copy of `frame.shot` that fragment shaders read. Each entry point must set it first.
// `fullscreen.wgsl` says why it exists.
var<private> view: FrameView;

fn pixel_ray(pixel: vec2f) -> vec3f {
    return view.forward + view.top_left + pixel.x * view.right + pixel.y * view.down;
}

// The position on a pixel's ray at the view depth `depth`, which is in voxels.
fn pixel_position(pixel: vec2f, depth: f32) -> vec3f {
    let aside = view.top_left + pixel.x * view.right + pixel.y * view.down;
    return view.forward * depth + aside * select(depth, view.parallel, view.parallel > 0.0);
}

// The vector along which the camera sees a position. In an orthographic projection it is the same
// everywhere.
fn line_of_sight(position: vec3f, forward: vec3f, parallel: f32) -> vec3f {
    return select(position, forward * parallel, parallel > 0.0);
}

fn hash(point: vec3i) -> u32 {
    let spread = bitcast<vec3u>(point) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let sum = spread.x + spread.y + spread.z;
    let mixed = (sum ^ (sum >> 15u)) * 0x2c1b3c6du;
    return (mixed ^ (mixed >> 13u)) * 0x297a2d39u;
}

// A pseudo-random number from −1 to 1 for a grid point.
fn random(point: vec3i) -> f32 {
    return f32(hash(point) >> 16u) / 32768.0 - 1.0;
}

// 2D value noise at `whole + part`, from −1 to 1, followed by its derivatives along both axes.
fn value_noise(whole: vec2i, part: vec2f) -> vec3f {
    let corner = vec3i(whole + vec2i(floor(part)), 0);
    let t = fract(part);
    let a = random(corner);
    let b = random(corner + vec3i(1, 0, 0)) - a;
    let c = random(corner + vec3i(0, 1, 0)) - a;
    let d = random(corner + vec3i(1, 1, 0)) - a - b - c;
    let s = t * t * (3.0 - 2.0 * t);
    return vec3f(a + b * s.x + c * s.y + d * s.x * s.y, 6.0 * t * (1.0 - t) * (vec2f(b, c) + d * s.yx));
}

// Value noise that is fixed to the world's xz plane, with features 2^shift voxels wide.
fn ground_noise(position: vec2f, shift: u32) -> vec3f {
    let within = vec2f(frame.eye_voxel.xz & vec2i((1 << shift) - 1)) + view.eye_fraction.xz;
    return value_noise(frame.eye_voxel.xz >> vec2u(shift), (position + within) / f32(1 << shift));
}
