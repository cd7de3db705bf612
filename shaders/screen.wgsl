// The two passes that cover the screen: the sky, and the one that makes the final picture.

// One triangle over the whole screen, at infinite distance.
@vertex
fn screen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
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
fn sky(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = normalize(pixel_ray(pixel.xy));
    var colour = sky_colour(ray) + disc(ray);
    if CLOUDS && ray.y > 0.0 {
        let star = hash(vec3i(floor(ray * 420.0)));
        colour += frame.night * ray.y * select(0.0, f32(star & 255u) / 400.0, star < 0x00600000u);
        colour = clouds(ray, colour);
    }
    return vec4f(colour, SKY_DEPTH);
}

@group(1) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(2) var layers_weighted: texture_2d<f32>;
@group(1) @binding(3) var layers_depth: texture_2d<f32>;

// Whether the target stores what it is given, and so must be given sRGB.
override ENCODE_SRGB: bool = true;
override TRANSLUCENT: bool = false;
override UNDERWATER: bool = false;

// Water takes red first. Green and blue last about four and five times as far.
fn through_water(colour: vec3f, thickness: f32) -> vec3f {
    let fifth = exp2(-0.009 * max(thickness, 0.0));
    let blue = fifth * fifth * fifth * fifth;
    let green = blue * fifth;
    return mix(frame.water, colour, vec3f(green * green * green * green, green, blue));
}

// Close to linear in the middle, with a slight toe and a long shoulder. Bright colours whiten.
fn tone_map(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    let x = light + 0.08 * max(peak - 1.0, 0.0);
    return saturate(x * (x + 0.045) / (x * (0.96 * x + 0.46) + 0.095));
}

// Within half a level of the exact curve, and much cheaper than `pow` on a software adapter.
fn to_srgb(linear: vec3f) -> vec3f {
    let root = sqrt(linear);
    let fourth = sqrt(root);
    let curve = 0.6619 * root + 0.6842 * fourth - 0.3236 * sqrt(fourth) - 0.0225 * linear;
    return select(curve, 12.92 * linear, linear <= vec3f(0.0031308));
}

@fragment
fn compose(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy);
    let solid = textureLoad(scene, pixel, 0);
    var colour = solid.rgb;
    var weighted = vec4f(0.0);
    var depth = vec4f(0.0);
    if TRANSLUCENT {
        weighted = textureLoad(layers_weighted, pixel, 0);
        depth = textureLoad(layers_depth, pixel, 0);
    }
    if VIEW == VIEW_COVERAGE {
        return vec4f(saturate(colour + weighted.a), 1.0);
    }
    let through = pixel_ray(at.xy);
    let distance = length(through) * solid.a * DEPTH_UNIT;
    if LATE_AIR {
        let ray = normalize(through);
        let sky = sky_colour(ray);
        let veil = air(ray * distance, distance, sky);
        let behind = select(sky + disc(ray), colour, CLOUDS);
        colour = select(mix(colour, veil.rgb, veil.a), behind, solid.a == SKY_DEPTH);
    }
    if weighted.a > 0.0 {
        // Seen from the air, water is behind the faces. Seen from within, it is in front.
        if !UNDERWATER {
            colour = through_water(colour, depth.a);
        }
        let passed = exp2(-depth.rgb);
        colour = colour * passed + weighted.rgb / weighted.a * (1.0 - max(passed.r, max(passed.g, passed.b)));
    }
    if UNDERWATER {
        colour = through_water(colour, 4.0 + depth.a + min(distance, DEEP_WATER));
    }
    colour = tone_map(colour * frame.exposure);
    if ENCODE_SRGB {
        // Half a level of noise hides the steps in the sky.
        colour = to_srgb(colour) + select(0.0, random(vec3i(pixel, 0)) / 600.0, DETAIL);
    }
    return vec4f(colour, 1.0);
}
