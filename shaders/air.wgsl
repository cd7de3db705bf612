// The sky, and what the air between the camera and a surface does to its colour.

// The sky without sun or clouds. Below the horizon it is the horizon's colour.
fn sky_colour(ray: vec3f) -> vec3f {
    let low = 1.0 - max(ray.y, 0.0);
    let band = low * low * low * low;
    let towards = 0.5 + 0.5 * dot(ray, shot.light);
    let near = towards * towards * towards;
    let close = near * near * near * near;
    let glow = near * band * band + 0.55 * close * close * close * (0.35 + band);
    return mix(shot.zenith, shot.horizon, band) + shot.glow * glow;
}

// The sun, or by night the moon.
fn disc(ray: vec3f) -> vec3f {
    let radius = distance(ray, shot.light);
    return shot.light_colour * (12.0 * saturate((0.017 - radius) / shot.pixel) * saturate(100.0 * ray.y));
}

// What is behind everything. Under a model, it is ground that fades towards the horizon.
fn backdrop(ray: vec3f) -> vec3f {
    if !MODEL {
        return sky_colour(ray);
    }
    let up = shot.top_light;
    let ground = vec3f(0.66, 0.65, 0.62) * (up.rgb + shot.light_colour * up.w) * select(0.5, 1.0, STUDIO);
    return mix(sky_colour(ray), ground, smoothstep(0.0, 0.55, -ray.y));
}

// How much of a spot the mist hides. It lies on the lowland, and thins by half every 24 voxels up.
fn mist(at: Spot) -> f32 {
    if !MIST {
        return 0.0;
    }
    let to = max(shot.eye_height + at.position.y, 0.0) / 24.0;
    let rise = max(shot.eye_height + at.position.y - at.ray.y * at.distance, 0.0) / 24.0 - to;
    let mean = select((exp2(-to) - exp2(-to - rise)) / (0.693 * rise), exp2(-to), abs(rise) < 0.01);
    let banks = 1.0 + 0.8 * ground_noise(at.position.xz + 2.0 * shot.seconds, 8u).x * legible(256.0, at.footprint);
    return 0.7 * (1.0 - exp2(-shot.mist * banks * mean * at.distance * at.distance / (at.distance + 150.0)));
}

// The colour of the air in front of a spot, and how much of it that hides. Where the spot sees
// little of the `sky`, the air near it is dark too.
fn air(at: Spot, sky: f32) -> vec4f {
    // Air thins with height. Haze never quite reaches 1, so the farthest range still shows.
    let middle = max(shot.eye_height + 0.5 * at.position.y, 0.0);
    let haze = shot.haze * at.distance / (at.distance + 7500.0 + 16.0 * middle);
    let edge = smoothstep(0.8 * shot.reach, shot.reach, length(at.position.xz));
    let hidden = 1.0 - (1.0 - haze) * (1.0 - edge) * (1.0 - mist(at));
    let far = sky_colour(at.ray);
    // A little air is bluer than a lot, and mist is white.
    let blue = 0.5 * (1.0 - hidden) * haze / max(hidden, 1e-6);
    return vec4f(mix(far, shot.zenith, blue) * max(saturate(2.0 * sky + at.distance / 400.0 - 0.2), edge), hidden);
}

// The share of the sun that the clouds let through.
fn cloud_shadow(at: Spot) -> f32 {
    if !CLOUD_SHADOWS {
        return 1.0;
    }
    let height = shot.eye_height + at.position.y;
    let under = at.position.xz - shot.light.xz / max(shot.light.y, 0.3) * height + shot.seconds * vec2f(5.0, 2.0);
    let thickness = ground_noise(under, 9u).x + 0.4 * ground_noise(under + 37.0, 7u).x;
    return 1.0 - 0.7 * shot.haze * smoothstep(0.25, 0.6, thickness) * legible(400.0, at.distance * shot.pixel);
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
    let at = ray.xz / (ray.y + 0.12) * 1.5 + vec2f(3.0 + 0.004 * shot.seconds, 5.0);
    let thickness = cloud_thickness(at);
    let cover = smoothstep(0.1, 0.42, thickness) * smoothstep(0.02, 0.2, ray.y);
    // A cloud is bright where it thins towards the sun.
    let sunny = saturate(0.55 + 2.2 * (thickness - cloud_thickness(at + 0.12 * shot.light.xz)) - 0.5 * thickness);
    let colour = 0.8 * shot.horizon + 0.25 * shot.glow + 0.36 * shot.light_colour * sunny;
    return mix(behind, colour, 0.92 * cover);
}

@fragment
fn sky(in: Screen) -> @location(0) vec4f {
    let pixel = arrive(in);
    if PAPER || VIEW == VIEW_COVERAGE {
        return compose(vec3f(0.0), f32(PAPER), SKY_DEPTH, pixel);
    }
    let ray = normalize(pixel_ray(pixel));
    var colour = backdrop(ray) + disc(ray) * f32(!STUDIO);
    if CLOUDS && !STUDIO && ray.y > 0.0 {
        let star = hash(vec3i(floor(ray * 420.0)));
        colour += shot.night * ray.y * select(0.0, f32(star & 255u) / 400.0, star < 0x00600000u);
        colour = clouds(ray, colour);
    }
    return compose(colour, 0.0, SKY_DEPTH, pixel);
}
