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

// The light that the sky and the ground shed on a face.
fn ambient_light(normal: vec3f) -> vec3f {
    let sky = 0.62 * mix(frame.zenith, frame.horizon, 0.62) + 0.12 * frame.glow;
    let bounce = frame.light_colour * vec3f(0.13, 0.12, 0.08) * max(frame.light.y, 0.15) + 0.3 * sky;
    // A little brighter towards the sun, so that no two sides of a voxel match.
    let lean = 1.0 + 0.16 * dot(normal.xz, frame.light.xz) + 0.07 * abs(normal.x);
    return mix(bounce, sky, 0.5 + 0.5 * normal.y) * lean;
}

// The light that water scatters towards the camera.
fn water_colour() -> vec3f {
    let light = ambient_light(vec3f(0.0, 1.0, 0.0)) + frame.light_colour * max(frame.light.y, 0.0) * 0.5;
    return light * vec3f(0.008, 0.085, 0.15);
}

// The share of each colour that gets through some voxels of water.
fn water_clarity(thickness: f32) -> vec3f {
    return exp(-thickness * vec3f(0.11, 0.03, 0.024));
}

// The colour of the air in front of a position, and how much of the surface it hides.
fn air(position: vec3f, distance: f32) -> vec4f {
    let ray = position / distance;
    // Air thins with height. Haze never quite reaches 1, so the farthest range still shows.
    let middle = max(f32(frame.eye_voxel.y) + 0.5 * position.y, 0.0);
    let depth = distance / (1.0 + middle / 900.0);
    let haze = frame.haze * depth / (depth + 7500.0);
    let edge = smoothstep(0.7 * frame.reach, frame.reach, length(position.xz));
    // A little air is bluer than a lot.
    let sky = sky_colour(ray);
    let hidden = haze + edge - haze * edge;
    return vec4f(mix(mix(sky, frame.zenith, 0.5), sky, hidden), hidden);
}
