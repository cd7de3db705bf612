// Turns the pixels' sums into a picture. The denoiser is an edge-avoiding à-trous wavelet filter (Dammertz
// and others) that is guided by variance, as in SVGF. It filters only the light that falls on surfaces:
// their colours are divided out first, so textures stay sharp. The same passes blur the lamps into a bloom.

// The light on each pixel's surface, or after `resolve_trace` the pixel's radiance and opacity.
@group(1) @binding(0) var lighting_in: texture_2d<f32>;
// The bloom, with the variance of the lighting's brightness in `a`.
@group(1) @binding(1) var bloom_in: texture_2d<f32>;
@group(1) @binding(2) var lighting_out: texture_storage_2d<rgba32float, write>;
@group(1) @binding(3) var bloom_out: texture_storage_2d<rgba32float, write>;

// The output holds linear radiance, as the RGBE bytes of a `.hdr` file.
override RADIANCE: bool = false;
override TRACED_BLOOM: bool = false;

// Two pixels are blended if they differ by no more than about this many standard deviations.
const NOISE_TOLERANCE = 2.2;
// The share of a lamp's light that is added round it as bloom.
const BLOOM_STRENGTH = 0.12;
// On a plain background, a shadow that takes less of the light is left out, so that noise leaves no veil.
const FAINTEST_SHADOW = 0.03;

fn lighting_brightness(lighting: vec4f) -> f32 {
    return max(mean(lighting.rgb), lighting.a);
}

@compute @workgroup_size(8, 8)
fn begin_denoising(@builtin(global_invocation_id) id: vec3u) {
    read_uniforms();
    let at = vec2i(id.xy);
    if any(at >= trace.tile_size) {
        return;
    }
    let sums = accumulator.pixels[pixel_index(at)];
    let hits = max(f32(trace.end_sample) - sums.haze.a, 1.0);
    let lighting = sums.light / max(sums.albedo, vec4f(1e-12));
    let brightness = lighting_brightness(lighting);
    // One sample says nothing of its variance.
    let variance = select(max(sums.emitted.a / hits - brightness * brightness, 0.0) / (hits - 1.0), brightness * brightness, hits < 1.5);
    textureStore(lighting_out, at, lighting);
    textureStore(bloom_out, at, vec4f(sums.emitted.rgb / f32(trace.end_sample), variance));
}

// The mean surface that a pixel sees.
struct Guide {
    // The unit normal, or zero for the sky.
    normal: vec3f,
    position: vec3f,
}

fn guide_at(at: vec2i) -> Guide {
    let guide = accumulator.pixels[pixel_index(at)].guide;
    let hits = max(f32(trace.end_sample) - accumulator.pixels[pixel_index(at)].haze.a, 1.0);
    let position = pixel_position(vec2f(trace.tile_low + at) + 0.5, guide.w / hits);
    return Guide(guide.xyz * inverseSqrt(max(dot(guide.xyz, guide.xyz), 1e-12)), position);
}

@compute @workgroup_size(8, 8)
fn denoise(@builtin(global_invocation_id) id: vec3u) {
    read_uniforms();
    let at = vec2i(id.xy);
    if any(at >= trace.tile_size) {
        return;
    }
    let guide = guide_at(at);
    let own = textureLoad(lighting_in, at, 0);
    let own_bloom = textureLoad(bloom_in, at, 0);
    let footprint = view.pixel * length(line_of_sight(guide.position, view.forward, view.parallel));
    let thickness = 0.02 + footprint * (0.5 + 0.15 * f32(trace.filter_step));

    var lighting = own;
    var weights = 1.0;
    var variance = own_bloom.a;
    var bloom = own_bloom.rgb;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        let other = at + offset * trace.filter_step;
        if tap == 4 || any(other < vec2i(0)) || any(other >= trace.tile_size) {
            continue;
        }
        let kernel = select(0.25, 0.5, offset.x == 0 || offset.y == 0);
        let other_guide = guide_at(other);
        let other_lighting = textureLoad(lighting_in, other, 0);
        let other_bloom = textureLoad(bloom_in, other, 0);
        let alike = max(dot(guide.normal, other_guide.normal), 0.0);
        let off_plane = abs(dot(guide.normal, other_guide.position - guide.position)) / thickness;
        let noise = NOISE_TOLERANCE * sqrt(own_bloom.a + other_bloom.a) + 1e-6;
        let difference = abs(lighting_brightness(other_lighting) - lighting_brightness(own)) / noise;
        let weight = kernel * pow(alike + 1e-9, 8.0) * exp(-off_plane - 0.5 * difference * difference);
        lighting += weight * other_lighting;
        weights += weight;
        variance += weight * weight * other_bloom.a;
        bloom += kernel * other_bloom.rgb;
    }
    textureStore(lighting_out, at, lighting / weights);
    textureStore(bloom_out, at, vec4f(bloom / 4.0, variance / (weights * weights)));
}

@compute @workgroup_size(8, 8)
fn resolve_trace(@builtin(global_invocation_id) id: vec3u) {
    read_uniforms();
    let at = vec2i(id.xy);
    if any(at >= trace.tile_size) {
        return;
    }
    let pixel = vec2f(trace.tile_low + at) + 0.5;
    let sums = accumulator.pixels[pixel_index(at)];
    let samples = f32(trace.end_sample);
    let light = select(sums.light, textureLoad(lighting_in, at, 0) * sums.albedo, trace.is_denoised == 1u);
    var colour = light.rgb + sums.haze.rgb + sums.emitted.rgb;
    var background = 0.0;
    if PLAIN_BACKGROUND {
        background = sums.haze.a + mix(min(light.a / (1.0 - FAINTEST_SHADOW), sums.albedo.a), sums.albedo.a, picture_border(pixel));
    } else {
        colour += sums.haze.a * select(sky_light(normalize(pixel_ray(pixel))), trace.even_sky, EVEN_SKY);
    }
    textureStore(lighting_out, at, vec4f(colour, samples - background) / samples);
    textureStore(bloom_out, at, textureLoad(bloom_in, at, 0) * f32(TRACED_BLOOM) * BLOOM_STRENGTH);
}

// Three mantissas and their shared exponent, as in Ward's Radiance format.
fn to_rgbe(radiance: vec3f) -> vec4f {
    // The factor keeps the greatest mantissa from rounding up to 256.
    let exponent = floor(log2(greatest(radiance) * 1.003 + 1e-30)) + 1.0;
    return select(vec4f(round(radiance * exp2(8.0 - exponent)), exponent + 128.0) / 255.0, vec4f(0.0), exponent < -60.0);
}

@fragment
fn present_trace(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = begin_fullscreen(in);
    let at = vec2i(pixel * (view.size / view.output_size)) - trace_uniforms.tile_low;
    let radiance = textureLoad(lighting_in, at, 0);
    if RADIANCE {
        return to_rgbe(radiance.rgb + frame.background.rgb * (1.0 - radiance.a));
    }
    let glow = textureLoad(bloom_in, at, 0).rgb;
    let background = (1.0 - radiance.a) * saturate(1.0 - greatest(glow));
    return encode_output(vec4f(tone_map((radiance.rgb + glow) * view.exposure), 1.0 - background), vec2i(pixel));
}
