// The atmosphere: an analytic sky gradient with sun, stars and clouds, and the aerial perspective
// (haze and height fog) that fades distant surfaces into that sky. Nothing here is ray marched.

// The sky's colour along a unit ray, without sun or clouds. Below the horizon it is the horizon's
// colour.
fn sky_colour(ray: vec3f) -> vec3f {
    let low = 1.0 - max(ray.y, 0.0);
    let band = low * low * low * low;
    let towards = 0.5 + 0.5 * dot(ray, view.light);
    let near = towards * towards * towards;
    let closer = near * near * near * near;
    let glow = near * band * band + 0.55 * closer * closer * closer * (0.35 + band);
    return mix(view.zenith, view.horizon, band) + view.glow * glow;
}

// The light of the sun's disc along a unit ray, or by night that of the moon's disc.
fn sun_disc(ray: vec3f) -> vec3f {
    let radius = distance(ray, view.light);
    return view.light_colour * (12.0 * saturate((0.017 - radius) / view.pixel) * saturate(100.0 * ray.y));
}

// The colour behind the scene: the sky and, if the scene is a model, a ground plane that fades
// towards the horizon.
fn backdrop(ray: vec3f) -> vec3f {
    if !MODEL {
        return sky_colour(ray);
    }
    let up = view.top_light;
    let ground = vec3f(0.66, 0.65, 0.62) * (up.rgb + view.light_colour * up.w) * select(0.5, 1.0, STUDIO);
    return mix(sky_colour(ray), ground, smoothstep(0.0, 0.55, -ray.y));
}

// The share of a surface that height fog hides. The fog's density halves every 24 voxels above sea
// level.
fn mist(surface: SurfacePoint) -> f32 {
    if !MIST {
        return 0.0;
    }
    let to = max(view.eye_height + surface.position.y, 0.0) / 24.0;
    let rise = max(view.eye_height + surface.position.y - surface.ray.y * surface.distance, 0.0) / 24.0 - to;
    let mean = select((exp2(-to) - exp2(-to - rise)) / (0.693 * rise), exp2(-to), abs(rise) < 0.01);
    let banks = 1.0 + 0.8 * ground_noise(surface.position.xz + 2.0 * view.seconds, 8u).x * detail_fade(256.0, surface.footprint);
    return 0.7 * (1.0 - exp2(-view.mist * banks * mean * surface.distance * surface.distance / (surface.distance + 150.0)));
}

// The colour of the air in front of a surface. Alpha is the share of the surface that the air
// hides. `sky` is the fraction of sky light that reaches the surface. Where that is low, as in a
// cave, the air near the surface is dark too.
fn aerial_perspective(surface: SurfacePoint, sky: f32) -> vec4f {
    // Air thins with height. Haze never quite reaches 1, so the farthest mountains stay visible.
    let middle = max(view.eye_height + 0.5 * surface.position.y, 0.0);
    let haze = view.haze * surface.distance / (surface.distance + 7500.0 + 16.0 * middle);
    let edge = smoothstep(0.8 * view.reach, view.reach, length(surface.position.xz));
    let hidden = 1.0 - (1.0 - haze) * (1.0 - edge) * (1.0 - mist(surface));
    let far = sky_colour(surface.ray);
    // Thin haze is bluer than thick haze, and height fog is white.
    let blue = 0.5 * (1.0 - hidden) * haze / max(hidden, 1e-6);
    return vec4f(mix(far, view.zenith, blue) * max(saturate(2.0 * sky + surface.distance / 400.0 - 0.2), edge), hidden);
}

// The share of sunlight that the clouds let through to a surface.
fn cloud_shadow(surface: SurfacePoint) -> f32 {
    if !CLOUD_SHADOWS {
        return 1.0;
    }
    let height = view.eye_height + surface.position.y;
    let under = surface.position.xz - view.light.xz / max(view.light.y, 0.3) * height + view.seconds * vec2f(5.0, 2.0);
    let thickness = ground_noise(under, 9u).x + 0.4 * ground_noise(under + 37.0, 7u).x;
    return 1.0 - 0.7 * view.haze * smoothstep(0.25, 0.6, thickness) * detail_fade(400.0, surface.distance * view.pixel);
}

// Five octaves of value noise (fBm).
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

// Blends a cloud layer over the sky colour `behind`. The layer is treated as so high that it has no
// parallax.
fn clouds(ray: vec3f, behind: vec3f) -> vec3f {
    let at = ray.xz / (ray.y + 0.12) * 1.5 + vec2f(3.0 + 0.004 * view.seconds, 5.0);
    let thickness = cloud_thickness(at);
    let cover = smoothstep(0.1, 0.42, thickness) * smoothstep(0.02, 0.2, ray.y);
    // A cloud is bright where it thins towards the sun.
    let sunny = saturate(0.55 + 2.2 * (thickness - cloud_thickness(at + 0.12 * view.light.xz)) - 0.5 * thickness);
    let colour = 0.8 * view.horizon + 0.25 * view.glow + 0.36 * view.light_colour * sunny;
    return mix(behind, colour, 0.92 * cover);
}

// All that the camera sees along a unit ray that hits nothing.
fn sky_light(ray: vec3f) -> vec3f {
    var colour = backdrop(ray) + sun_disc(ray) * f32(!STUDIO);
    if CLOUDS && !STUDIO && ray.y > 0.0 {
        let star = hash(vec3i(floor(ray * 420.0)));
        colour += view.night * ray.y * select(0.0, f32(star & 255u) / 400.0, star < 0x00600000u);
        colour = clouds(ray, colour);
    }
    return colour;
}

@fragment
fn sky(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = begin_fullscreen(in);
    if PLAIN_BACKGROUND || VIEW == VIEW_COVERAGE {
        return compose(vec3f(0.0), f32(PLAIN_BACKGROUND), SKY_DEPTH, pixel);
    }
    return compose(sky_light(normalize(pixel_ray(pixel))), 0.0, SKY_DEPTH, pixel);
}
