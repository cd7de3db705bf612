// What every pass knows. `src/render/uniforms.rs` has the same layouts, and a test compares them.
// Positions are relative to the camera, so they are precise wherever it is.

struct Frame {
    view_projection: mat4x4f,
    // From a position to a shadow map's u, v and depth. The last map looks straight down.
    shadow_maps: array<mat4x4f, 5>,
    // For each face direction, the light of sky and ground, and in w how squarely the sun meets it.
    face_light: array<vec4f, 6>,
    // The width of a texel of each cascade, in voxels.
    shadow_texels: vec4f,
    // The camera is at eye_voxel + eye_fraction.
    eye_voxel: vec3i,
    cascades: u32,
    eye_fraction: vec3f,
    // The angle that a pixel covers.
    pixel: f32,
    // The ray through the pixel (x, y) is top_left + x * right + y * down. It is 1 deep.
    top_left: vec3f,
    reach: f32,
    right: vec3f,
    seconds: f32,
    down: vec3f,
    eye_height: f32,
    // Towards the sun, or by night the moon.
    light: vec3f,
    night: f32,
    light_colour: vec3f,
    exposure: f32,
    zenith: vec3f,
    // How much the air hides what is far away, from 0 to 1.
    haze: f32,
    horizon: vec3f,
    // 1 if the camera is in water.
    underwater: u32,
    glow: vec3f,
    // The light that water scatters towards the camera.
    water: vec3f,
}

struct Look {
    colour: vec3f,
    opacity: f32,
    emission: f32,
    pattern: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> palette: array<Look, 256>;

// Each combination of these is a pipeline of its own, so an effect that is off costs nothing.
override SHADOWS: bool = false;
override DETAIL: bool = false;
override CLOUDS: bool = false;
override WIREFRAME: bool = false;
// Haze and sky wait for the last pass, which visits each pixel once. That needs one distance a
// pixel, so it is off with multisampling.
override LATE_AIR: bool = false;
override VIEW: u32 = 0;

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

// The alpha of the scene holds each pixel's depth, divided by this to fit a half float.
const DEPTH_UNIT = 128.0;
const SKY_DEPTH = 60000.0;
// No light gets through more water than this.
const DEEP_WATER = 512.0;

fn pixel_ray(pixel: vec2f) -> vec3f {
    return frame.top_left + pixel.x * frame.right + pixel.y * frame.down;
}

fn hash(point: vec3i) -> u32 {
    let spread = bitcast<vec3u>(point) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let sum = spread.x + spread.y + spread.z;
    let mixed = (sum ^ (sum >> 15u)) * 0x2c1b3c6du;
    return (mixed ^ (mixed >> 13u)) * 0x297a2d39u;
}

// From −1 to 1.
fn random(point: vec3i) -> f32 {
    return f32(hash(point) >> 16u) / 32768.0 - 1.0;
}

// Smooth noise at `whole + part`, from −1 to 1, followed by its slope along both axes.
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

// The same, fixed to the ground, with features 2^shift voxels wide.
fn ground_noise(position: vec2f, shift: u32) -> vec3f {
    let within = vec2f(frame.eye_voxel.xz & vec2i((1 << shift) - 1)) + frame.eye_fraction.xz;
    return value_noise(frame.eye_voxel.xz >> vec2u(shift), (position + within) / f32(1 << shift));
}
