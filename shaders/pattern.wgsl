// Surface detail. It depends only on the position in the world, never on the quad, so it is the
// same under every mesher. Each layer fades out before its features shrink to a pixel.

// 1 while features of a size cover several pixels, where a pixel is `footprint` voxels wide.
fn legible(size: f32, footprint: f32) -> f32 {
    return 1.0 - smoothstep(0.2 * size, 0.7 * size, footprint);
}

// 1 on a line of some width in voxels round the face of each voxel, and 0 elsewhere.
fn voxel_border(position: vec3f, normal: vec3f, width: f32, footprint: f32) -> f32 {
    let gaps = 0.5 - abs(fract(position + frame.eye_fraction) - 0.5) + abs(normal);
    let gap = min(gaps.x, min(gaps.y, gaps.z));
    return 1.0 - smoothstep(width - 0.5 * footprint, width + 0.5 * footprint, gap);
}

// A factor for a material's colour.
fn pattern_tint(pattern: u32, position: vec3f, normal: vec3f, shift: vec3u, footprint: f32) -> vec3f {
    if !DETAIL || pattern == PATTERN_PLAIN {
        return vec3f(1.0);
    }
    let cell_size = vec3f(vec3u(1u) << shift);
    let inside = position + frame.eye_fraction - 0.5 * normal * cell_size;
    let voxel = frame.eye_voxel + vec3i(floor(inside));
    let cell = voxel >> shift;

    // Each voxel is 8 by 8 grains. Coarser ones are several grains merged.
    var merged = vec3u(0u);
    var strength = vec2f(0.07, 0.1);
    switch pattern {
        case PATTERN_ROCK: { merged = vec3u(1u, 0u, 1u); strength = vec2f(0.06, 0.07); }
        case PATTERN_FOLIAGE: { merged = vec3u(1u); strength = vec2f(0.13, 0.16); }
        case PATTERN_BARK: { merged = vec3u(0u, 2u, 0u); strength = vec2f(0.05, 0.18); }
        default: {}
    }
    let grain = vec3i(fract(inside) * 8.0) >> merged;
    let fine = strength.y * random(grain + vec3i(vec3u(hash(voxel) >> 30u) * 8u));
    var shade = 1.0 + strength.x * random(cell) * legible(cell_size.y, footprint);
    shade += (fine - 0.05 * voxel_border(position, normal, 0.04, footprint)) * legible(0.125, footprint);

    let broad = ground_noise(position.xz, 5u).x * legible(32.0, footprint)
        + ground_noise(position.xz, 8u).x * legible(256.0, footprint);
    if pattern == PATTERN_ROCK {
        let bed = voxel.y + i32(3.0 * broad);
        shade += 0.13 * random(vec3i(0, bed >> 1u, 0)) * legible(2.0, footprint);
        shade += 0.12 * random(vec3i(1, bed >> 4u, 0)) * legible(16.0, footprint);
    }
    return shade * (1.0 + broad * vec3f(0.085, 0.05, 0.02));
}

// The normal of water, with ripples where it is level.
fn rippled(position: vec3f, normal: vec3f, footprint: f32) -> vec3f {
    if !DETAIL || normal.y == 0.0 {
        return normal;
    }
    let drift = frame.seconds * vec2f(0.7, 0.4);
    let slope = 0.05 * ground_noise(position.xz - drift + 0.37, 0u).yz * legible(1.5, footprint)
        + 0.045 * ground_noise(position.xz + drift, 2u).yz * legible(6.0, footprint)
        + 0.022 * ground_noise(position.xz - 1.5 * drift + 5.3, 4u).yz * legible(24.0, footprint);
    return normalize(normal + vec3f(slope.x, 0.0, slope.y));
}
