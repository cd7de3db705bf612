// The two passes that cover the screen: the sky, and the one that makes the final picture.

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

// One triangle over the whole screen, at infinite distance.
@vertex
fn screen(@builtin(vertex_index) vertex: u32) -> Pixel {
    let at = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
    return Pixel(vec4f(at, 0.0, 1.0), frame.forward + at.x * frame.right + at.y * frame.up);
}

fn cloud_thickness(at: vec2f) -> f32 {
    var point = at;
    var sum = 0.0;
    var strength = 0.55;
    for (var octave = 0; octave < 5; octave++) {
        sum += strength * value_noise(vec2i(17 * octave), point).x;
        point = mat2x2f(1.7, 1.2, -1.2, 1.7) * point;
        strength *= 0.52;
    }
    return sum;
}

// A layer too high for flying to move it.
fn clouds(ray: vec3f, behind: vec3f) -> vec3f {
    let at = ray.xz / (ray.y + 0.12) * 1.5 + vec2f(3.0 + 0.004 * frame.seconds, 5.0);
    let thickness = cloud_thickness(at);
    let cover = smoothstep(0.1, 0.42, thickness) * smoothstep(0.02, 0.2, ray.y);
    // A cloud is bright where it thins towards the sun.
    let sunny = saturate(0.55 + 2.2 * (thickness - cloud_thickness(at + 0.12 * frame.light.xz)) - 0.5 * thickness);
    let colour = 0.8 * frame.horizon + 0.25 * frame.glow + 0.36 * frame.light_colour * sunny;
    return mix(behind, colour, 0.92 * cover);
}

@fragment
fn sky(in: Pixel) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let above = smoothstep(0.0, 0.01, ray.y);
    let disc = 1.0 - smoothstep(0.016, 0.018 + frame.pixel, distance(ray, frame.light));
    var colour = sky_colour(ray) + frame.light_colour * (12.0 * disc * above);
    if CLOUDS && ray.y > 0.0 {
        let star = hash(vec3i(floor(ray * 420.0)));
        colour += frame.night * ray.y * select(0.0, f32(star & 255u) / 400.0, star < 0x00600000u);
        colour = clouds(ray, colour);
    }
    return vec4f(colour, SKY_DISTANCE);
}

@group(1) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(2) var layers_weighted: texture_2d<f32>;
@group(1) @binding(3) var layers_depth: texture_2d<f32>;

// Whether the target stores what it is given, and so must be given sRGB.
override ENCODE_SRGB: bool = true;

fn through_water(colour: vec3f, thickness: f32) -> vec3f {
    return mix(water_colour(), colour, water_clarity(max(thickness, 0.0)));
}

// Close to linear in the middle, with a slight toe and a long shoulder. Bright colours whiten.
fn tone_map(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    let x = light + 0.08 * max(peak - 1.0, 0.0);
    return saturate(x * (x + 0.045) / (x * (0.96 * x + 0.46) + 0.095));
}

fn to_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
}

@fragment
fn compose(in: Pixel) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let solid = textureLoad(scene, pixel, 0);
    var colour = solid.rgb;
    var weighted = vec4f(0.0);
    var depth = vec4f(0.0);
    if frame.has_translucent == 1u {
        weighted = textureLoad(layers_weighted, pixel, 0);
        depth = textureLoad(layers_depth, pixel, 0);
    }
    if VIEW == VIEW_COVERAGE {
        return vec4f(saturate(colour + weighted.a), 1.0);
    }
    if weighted.a > 0.0 {
        // Seen from the air, water is behind the faces. Seen from within, it is in front.
        colour = through_water(colour, select(depth.a, 0.0, frame.underwater == 1u));
        let passed = exp(-depth.rgb);
        colour = colour * passed + weighted.rgb / weighted.a * (1.0 - max(passed.r, max(passed.g, passed.b)));
    }
    if frame.underwater == 1u {
        colour = through_water(colour, 4.0 + depth.a + min(solid.a * DISTANCE_UNIT, DEEP_WATER));
    }
    colour = tone_map(colour * frame.exposure);
    if ENCODE_SRGB {
        // Half a level of noise hides the steps in the sky.
        colour = to_srgb(colour) + select(0.0, random(vec3i(pixel, 0)) / 600.0, DETAIL);
    }
    return vec4f(colour, 1.0);
}
