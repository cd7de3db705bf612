// The sky, and what the air between the camera and a surface does to its colour.

// The sky without sun or clouds. Below the horizon it is the horizon's colour.
fn sky_colour(ray: vec3f) -> vec3f {
    let low = 1.0 - max(ray.y, 0.0);
    let band = low * low * low * low;
    let towards = 0.5 + 0.5 * dot(ray, frame.light);
    let near = towards * towards * towards;
    let close = near * near * near * near;
    let glow = near * band * band + 0.55 * close * close * close * (0.35 + band);
    return mix(frame.zenith, frame.horizon, band) + frame.glow * glow;
}

// The sun, or by night the moon.
fn disc(ray: vec3f) -> vec3f {
    let radius = distance(ray, frame.light);
    return frame.light_colour * (12.0 * saturate((0.017 - radius) / frame.pixel) * saturate(100.0 * ray.y));
}

// The colour of the air in front of a position, and how much of the surface it hides.
fn air(position: vec3f, distance: f32, sky: vec3f) -> vec4f {
    // Air thins with height. Haze never quite reaches 1, so the farthest range still shows.
    let middle = max(frame.eye_height + 0.5 * position.y, 0.0);
    let haze = frame.haze * distance / (distance + 7500.0 + 16.0 * middle);
    let edge = smoothstep(0.8 * frame.reach, frame.reach, length(position.xz));
    // A little air is bluer than a lot.
    let hidden = haze + edge - haze * edge;
    return vec4f(mix(mix(sky, frame.zenith, 0.5), sky, hidden), hidden);
}
