// From the light of a surface or the sky to the pixel that is stored. It ends the pass that lights
// them, so that light never goes through memory.

// Whether the output stores what it is given, and so must be given sRGB.
override ENCODE_SRGB: bool = false;
// What the rows that a pipeline draws may have: translucent faces, a halo, and spots within the light
// volume. A seldom pipeline may also be under water or have soft light, and asks `frame` what it has.
override LAYERS: bool = false;
override HALO: bool = false;
override NEAR: bool = false;
override SELDOM: bool = false;

// Water takes red first. Green and blue last about four and five times as far.
fn through_water(colour: vec3f, thickness: f32) -> vec3f {
    let fifth = exp2(-0.009 * max(thickness, 0.0));
    let blue = fifth * fifth * fifth * fifth;
    let green = blue * fifth;
    return mix(shot.water, colour, vec3f(green * green * green * green, green, blue));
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

// The light that the curve has turned into a colour.
fn before_tone_map(colour: vec3f) -> vec3f {
    let a = 1.0 - 0.96 * colour;
    let b = 0.46 * colour - 0.045;
    return (b + sqrt(b * b + 0.38 * a * colour)) / (2.0 * a);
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

// `paper` is how much of a plain background shows, and `depth` is in voxels.
fn compose(light: vec3f, paper: f32, depth: f32, at: vec2f) -> vec4f {
    let pixel = vec2i(at);
    var colour = light;
    var shown = paper;
    var weighted = vec4f(0.0);
    var sums = vec4f(0.0);
    if LAYERS && (!SELDOM || frame.has_layers > 0u) {
        weighted = textureLoad(layers_weighted, pixel, 0);
        sums = textureLoad(layers_depth, pixel, 0);
    }
    if VIEW == VIEW_COVERAGE {
        return vec4f(saturate(colour + weighted.a), 1.0);
    }
    // Seen from the air, water is behind the faces. Seen from within, it is in front.
    if LAYERS && weighted.a > 0.0 {
        let passed = exp2(-sums.rgb);
        let clearest = max(passed.r, max(passed.g, passed.b));
        let thickness = sums.a * (1.0 - shot.underwater);
        colour = through_water(under_shallows(colour, thickness), thickness) * passed + weighted.rgb * ((1.0 - clearest) / weighted.a);
        shown *= clearest * f32(sums.a < 1.0);
    }
    if SELDOM && shot.underwater > 0.0 {
        colour = through_water(colour, 4.0 + sums.a + min(length(pixel_ray(at)) * depth, DEEP_WATER));
    }
    if HALO && (!SELDOM || frame.has_halo > 0u) {
        let glow = halo_at(at / 4.0);
        colour += glow;
        shown *= saturate(1.0 - max(glow.r, max(glow.g, glow.b)));
    }
    return finish(vec4f(tone_map(colour * shot.exposure), 1.0 - shown), pixel);
}
