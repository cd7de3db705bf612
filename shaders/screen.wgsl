// The last passes: one makes a frame from its layers, and one blends it with the frames before.

// Whether the target stores what it is given, and so must be given sRGB.
override ENCODE_SRGB: bool = false;
override HALO: bool = false;
override UNDERWATER: bool = false;
// Whether `compose` is the last pass.
override LAST: bool = false;

// Water takes red first. Green and blue last about four and five times as far.
fn through_water(colour: vec3f, thickness: f32) -> vec3f {
    let fifth = exp2(-0.009 * max(thickness, 0.0));
    let blue = fifth * fifth * fifth * fifth;
    let green = blue * fifth;
    return mix(frame.water, colour, vec3f(green * green * green * green, green, blue));
}

// A voxel of real water takes just enough red from sand to leave it grey, where the eye expects
// blue. So from the air, the first voxel trades most of the bed's hue for that of shallows. The bed
// keeps its brightness, so its pattern shows, and water in the dark stays dark. Deep water needs
// no help.
fn under_shallows(bed: vec3f, thickness: f32) -> vec3f {
    let shallows = dot(bed, vec3f(0.3, 0.5, 0.2)) * vec3f(0.04, 0.68, 1.15);
    return mix(bed, shallows, 0.7 * saturate(1.5 * thickness) * saturate(1.0 - thickness / 48.0));
}

// Close to linear in the middle, with a slight toe and a long shoulder. Bright colours whiten.
fn tone_map(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    let x = light + 0.08 * max(peak - 1.0, 0.0);
    if STUDIO {
        return x / max(1.08 * peak - 0.08, 1.0);
    }
    return saturate(x * (x + 0.045) / (x * (0.96 * x + 0.46) + 0.095));
}

fn to_srgb(linear: vec3f) -> vec3f {
    // Within half a level of the exact curve, and much cheaper than `pow` on a software adapter.
    let root = sqrt(linear);
    let fourth = sqrt(root);
    var curve = 0.6619 * root + 0.6842 * fourth - 0.3236 * sqrt(fourth) - 0.0225 * linear;
    if STUDIO || PAPER {
        curve = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
    }
    return select(curve, 12.92 * linear, linear <= vec3f(0.0031308));
}

// From a colour that is multiplied by its alpha to what the output stores.
fn finish(picture: vec4f, pixel: vec2i) -> vec4f {
    var colour = vec4f(picture.rgb, 1.0);
    if PAPER {
        let on_paper = vec4f(picture.rgb + frame.paper.rgb * (1.0 - picture.a), 1.0);
        colour = saturate(select(on_paper, vec4f(picture.rgb / max(picture.a, 1e-4), picture.a), frame.paper.w > 0.0));
    }
    if ENCODE_SRGB {
        // Half a level of noise hides the steps in the sky.
        return vec4f(to_srgb(colour.rgb) + select(0.0, random(vec3i(pixel, 0)) / 600.0, DETAIL && !PAPER), colour.a);
    }
    return colour;
}

@fragment
fn compose(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy);
    let solid = textureLoad(scene, pixel, 0);
    var colour = max(solid.rgb, vec3f(0.0));
    var paper = max(-solid.r, 0.0);
    var weighted = vec4f(0.0);
    var depth = vec4f(0.0);
    if TRANSLUCENT {
        weighted = textureLoad(layers_weighted, pixel, 0);
        depth = textureLoad(layers_depth, pixel, 0);
    }
    if VIEW == VIEW_COVERAGE {
        return vec4f(saturate(colour + weighted.a), 1.0);
    }
    // Seen from the air, water is behind the faces. Seen from within, it is in front.
    if TRANSLUCENT && weighted.a > 0.0 {
        let passed = exp2(-depth.rgb);
        let clearest = max(passed.r, max(passed.g, passed.b));
        let thickness = depth.a * (1.0 - frame.underwater);
        colour = through_water(under_shallows(colour, thickness), thickness) * passed + weighted.rgb / weighted.a * (1.0 - clearest);
        paper *= clearest * f32(depth.a < 1.0);
    }
    if UNDERWATER {
        colour = through_water(colour, 4.0 + depth.a + min(length(pixel_ray(at.xy)) * solid.a * DEPTH_UNIT, DEEP_WATER));
    }
    if HALO {
        let light = textureSampleLevel(halo, smooth_sampler, at.xy / vec2f(4u * textureDimensions(halo)), 0.0).rgb;
        colour += light;
        paper *= saturate(1.0 - max(light.r, max(light.g, light.b)));
    }
    let picture = vec4f(tone_map(colour * frame.exposure), 1.0 - paper);
    return select(picture, finish(picture, pixel), LAST);
}

struct Resolved {
    // Half floats would round small shares away, so this has 16 bits of fixed point.
    @location(0) history: vec4u,
    @location(1) output: vec4f,
}

fn catmull_rom(t: f32) -> vec4f {
    return ((vec4f(-0.5, 1.5, -1.5, 0.5) * t + vec4f(1.0, -2.5, 2.0, -0.5)) * t + vec4f(-0.5, 0.0, 0.5, 0.0)) * t + vec4f(0.0, 1.0, 0.0, 0.0);
}

fn remembered(pixel: vec2i) -> vec4f {
    return vec4f(textureLoad(history, clamp(pixel, vec2i(0), vec2i(textureDimensions(history)) - 1), 0));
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
    return (middle * inner + rim * outer) / (65535.0 * dot(inner + outer, vec4f(1.0)));
}

// Each frame passes through another point of each pixel, so their mean has smooth edges.
@fragment
fn resolve(@builtin(position) at: vec4f) -> Resolved {
    let pixel = vec2i(at.xy);
    let size = vec2i(textureDimensions(composed));
    let words = textureLoad(surfaces, pixel, 0);
    let now = textureLoad(composed, pixel, 0);

    // The sky is as far as a float can comfortably be.
    let position = pixel_position(at.xy, select(1e9, bitcast<f32>(words.y), words.y != 0u));
    let clip = frame.last_projection * vec4f(position, 1.0);
    let place = select(at.xy, (vec2f(clip.x, -clip.y) / clip.w * 0.5 + 0.5) * vec2f(size) - frame.jitter, frame.change == 2u);
    let is_known = all(place > vec2f(0.0)) && all(place < vec2f(size)) && clip.w > 0.0;
    var before = recalled(select(at.xy, place, is_known));
    var blend = select(1.0, frame.blend, is_known || frame.change < 2u);

    if frame.change > 0u {
        // History that is unlike everything near the pixel belongs to something that has gone.
        var low = now;
        var high = now;
        for (var tap = 0; tap < 4; tap++) {
            let beside = textureLoad(composed, clamp(pixel + vec2i(tap & 1, tap >> 1u) * 2 - 1, vec2i(0), size - 1), 0);
            low = min(low, beside);
            high = max(high, beside);
        }
        // A chunk that has just changed level is let off lightly, so the old one fades into it.
        let slack = select(0.15 * (high - low), 0.4 * high + 0.01, (words.x & FRESH) != 0u);
        before = clamp(before, low - slack, high + slack);
        let kind = seen(at.xy).kind;
        blend = max(blend, select(0.0, 0.3, kind == KIND_BLADE || kind == KIND_PETAL));
    }
    let mean = saturate(mix(before, now, blend));
    return Resolved(vec4u(mean * 65535.0 + 0.5), finish(mean, pixel));
}
