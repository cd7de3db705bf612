// The last pass of a frame that is drawn smaller than its output, or is blended with those before.
// Colours are stored in sRGB, and blended as the squares of that, which is near enough to light.

// Whether the camera has moved since the frame before.
override MOVING: bool = false;
// Whether the frame has fewer pixels than the output.
override SCALED: bool = false;

fn to_light(stored: vec4f) -> vec4f {
    return vec4f(stored.rgb * stored.rgb * select(1.0, stored.a, PAPER), select(1.0, stored.a, PAPER));
}

fn from_light(light: vec4f) -> vec4f {
    return vec4f(sqrt(saturate(light.rgb / select(1.0, max(light.a, 1e-5), PAPER))), select(1.0, light.a, PAPER));
}

// What a texture in the output's format gives or takes, and what it stores.
fn as_stored(colour: vec4f) -> vec4f {
    return select(vec4f(to_srgb(colour.rgb), colour.a), colour, ENCODE_SRGB);
}

fn for_output(stored: vec4f) -> vec4f {
    let linear = select(pow((stored.rgb + 0.055) / 1.055, vec3f(2.4)), stored.rgb / 12.92, stored.rgb <= vec3f(0.04045));
    return select(vec4f(linear, stored.a), stored, ENCODE_SRGB);
}

// The frame between its pixels.
fn composed_at(place: vec2f) -> vec4f {
    return textureSampleLevel(composed, smooth_sampler, min(place, shot.size - 0.5) / shot.output_size, 0.0);
}

fn composed_pixel(pixel: vec2i) -> vec4f {
    return as_stored(textureLoad(composed, clamp(pixel, vec2i(0), vec2i(shot.size) - 1), 0));
}

@fragment
fn stretch(in: Screen) -> @location(0) vec4f {
    let at = arrive(in);
    return composed_at(at * shot.size / shot.output_size);
}

// Where a position was in the last frame's output, from 0 to 1, or outside that if it was behind.
fn last_place(position: vec3f) -> vec2f {
    let clip = frame.last_projection * vec4f(position, 1.0);
    return vec2f(clip.x, -clip.y) / max(clip.w, 1e-9) * 0.5 + 0.5;
}

fn remembered(pixel: vec2i) -> vec4f {
    return textureLoad(history, clamp(pixel, vec2i(0), vec2i(shot.output_size) - 1), 0);
}

fn catmull_rom(t: f32) -> vec4f {
    return ((vec4f(-0.5, 1.5, -1.5, 0.5) * t + vec4f(1.0, -2.5, 2.0, -0.5)) * t + vec4f(-0.5, 0.0, 0.5, 0.0)) * t + vec4f(0.0, 1.0, 0.0, 0.0);
}

// The history between its pixels, with a filter that stays sharp however often it is applied. The
// corners of its 4×4 pixels count for little, and are left out.
fn recalled(place: vec2f) -> vec4f {
    let first = vec2i(floor(place - 0.5));
    let x = catmull_rom(fract(place.x - 0.5));
    let y = catmull_rom(fract(place.y - 0.5));
    let middle = mat4x4f(remembered(first), remembered(first + vec2i(1, 0)), remembered(first + vec2i(0, 1)), remembered(first + 1));
    let near = vec2i(round(fract(place - 0.5)));
    let rim = mat4x4f(remembered(first + vec2i(-1, near.y)), remembered(first + vec2i(2, near.y)), remembered(first + vec2i(near.x, -1)), remembered(first + vec2i(near.x, 2)));
    let inner = x.yzyz * y.yyzz;
    let outer = vec4f(x.xw * (y.y + y.z), y.xw * (x.y + x.z));
    return (middle * inner + rim * outer) / dot(inner + outer, vec4f(1.0));
}

// The mean of this frame and those before. Each passes through another point of each pixel, so the
// mean has smooth edges, and more detail than a small frame has by itself.
fn blended(at: vec2f) -> vec4f {
    var place = at;
    var blend = shot.blend;
    var now = composed_pixel(vec2i(at));
    if SCALED {
        // A sample counts for more in the pixels that it passes near.
        place = max(at * shot.size / shot.output_size - shot.jitter, vec2f(0.0));
        let miss = (fract(place) - 0.5) * shot.output_size / shot.size;
        blend = select(min(blend * 1.6 / (1.0 + 2.0 * dot(miss, miss)), 0.9), 1.0, blend == 1.0);
        now = as_stored(composed_at(place));
    }
    let pixel = vec2i(min(place, shot.size - 0.5));
    let words = textureLoad(surfaces, pixel, 0);

    var before = textureLoad(history, vec2i(at), 0) + (textureLoad(remainder, vec2i(at), 0) * 255.0 - 128.0) / 65025.0;
    if MOVING {
        let there = last_place(pixel_position(place, depth_of(words.y))) - select(shot.jitter / shot.size, vec2f(0.0), SCALED);
        let is_known = all(there > vec2f(0.0)) && all(there < vec2f(1.0));
        before = recalled(saturate(there) * shot.output_size);
        blend = select(1.0, blend, is_known);
    }
    if MOVING || frame.has_changed > 0u {
        // History that is unlike everything near the pixel belongs to something that has gone.
        let four = mat4x4f(composed_pixel(pixel - 1), composed_pixel(pixel + vec2i(1, -1)), composed_pixel(pixel + vec2i(-1, 1)), composed_pixel(pixel + 1));
        let low = min(now, min(min(four[0], four[1]), min(four[2], four[3])));
        let high = max(now, max(max(four[0], four[1]), max(four[2], four[3])));
        // A chunk that has just changed level is let off lightly, so the old one fades into it.
        let slack = select(0.15 * (high - low), 0.2 * high + 0.03, (words.x & FRESH) != 0u);
        before = clamp(before, low - slack, high + slack);
        let kind = (words.x >> 22u) & 3u;
        blend = max(blend, select(0.0, 0.3, !BLOCKS && (kind == KIND_BLADE || kind == KIND_PETAL)));
    }
    return from_light(mix(to_light(saturate(before)), to_light(now), blend));
}

struct Resolved {
    @location(0) output: vec4f,
    @location(1) history: vec4f,
}

// In motion the history has a byte for each colour. Rounding by chance keeps small shares, on average.
@fragment
fn resolve_moving(in: Screen) -> Resolved {
    let at = arrive(in);
    let mean = blended(at);
    return Resolved(for_output(mean), mean + (dither(at) - 0.5) * (0.95 / 255.0));
}

struct Refined {
    @location(0) output: vec4f,
    @location(1) history: vec4f,
    @location(2) remainder: vec4f,
}

// At rest the shares get smaller and smaller, and a second byte keeps what the first rounds away.
@fragment
fn resolve_resting(in: Screen) -> Refined {
    let at = arrive(in);
    let mean = blended(at);
    let rounded = round(mean * 255.0) / 255.0;
    return Refined(for_output(mean), rounded, (mean - rounded) * 255.0 + 128.0 / 255.0);
}
