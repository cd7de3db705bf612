// Surface detail. It depends only on the position in the world, never on the quad, so it is the
// same under every mesher. Each layer fades out before its features shrink to a pixel.

// 1 while features of a size cover several pixels, where a pixel is `footprint` voxels wide.
fn legible(size: f32, footprint: f32) -> f32 {
    return 1.0 - smoothstep(0.2 * size, 0.7 * size, footprint);
}

// 1 on a line of some width in voxels round the face of each voxel, and 0 elsewhere.
fn voxel_border(position: vec3f, normal: vec3f, width: f32, footprint: f32) -> f32 {
    let gaps = 0.5 - abs(fract(position + shot.eye_fraction) - 0.5) + abs(normal);
    let gap = min(gaps.x, min(gaps.y, gaps.z));
    return 1.0 - smoothstep(width - 0.5 * footprint, width + 0.5 * footprint, gap);
}

const EARTH = vec3f(0.2, 0.125, 0.055);

// The colour of a spot in white light.
fn surface_colour(at: Spot, look: Look) -> vec3f {
    if at.kind == KIND_PETAL {
        return petal_colour(at.material);
    }
    let pattern = look.pattern;
    // Far blocks are as even as the last mipmap of near ones.
    if !DETAIL || BLOCKS || pattern == PATTERN_PLAIN {
        return look.colour;
    }
    let footprint = at.footprint;
    let cell_size = vec3f(vec3u(1u) << at.shift);
    let inside = at.position + shot.eye_fraction - 0.5 * at.normal * cell_size;
    let voxel = frame.eye_voxel + vec3i(floor(inside));

    // Each voxel is 8 by 8 grains. Coarser ones are several grains merged. The strengths are those
    // of a voxel's shade, a grain's, and the drift of hue.
    var merged = vec3u(0u);
    var strength = vec3f(0.07, 0.1, 0.3);
    switch pattern {
        case PATTERN_ROCK: { merged = vec3u(1u, 0u, 1u); strength = vec3f(0.06, 0.07, 0.3); }
        case PATTERN_FOLIAGE: { merged = vec3u(1u); strength = vec3f(0.13, 0.16, 0.8); }
        case PATTERN_BARK: { merged = vec3u(0u, 2u, 0u); strength = vec3f(0.05, 0.18, 0.3); }
        case PATTERN_TURF: { strength = vec3f(0.06, 0.13, 1.0); }
        default: {}
    }
    let dice = unpack4x8snorm(hash(voxel >> at.shift)) * legible(cell_size.y, footprint);
    let grain = vec3i(fract(inside) * 8.0) >> merged;
    let fine = strength.y * random(grain + vec3i(vec3u(hash(voxel) >> 30u) * 8u));
    let near = legible(0.125, footprint) * f32(at.kind == KIND_SOLID);
    var shade = 1.0 + strength.x * dice.w + (fine - 0.05 * voxel_border(at.position, at.normal, 0.04, footprint)) * near;

    let broad = ground_noise(at.position.xz, 5u).x * legible(32.0, footprint)
        + ground_noise(at.position.xz, 8u).x * legible(256.0, footprint);
    if pattern == PATTERN_ROCK {
        let bed = voxel.y + i32(3.0 * broad);
        shade += 0.13 * random(vec3i(0, bed >> 1u, 0)) * legible(2.0, at.distance * shot.pixel);
        shade += 0.12 * random(vec3i(1, bed >> 4u, 0)) * legible(16.0, at.distance * shot.pixel);
    }
    var colour = look.colour * (1.0 + strength.z * (broad + 0.4 * dice.z) * vec3f(0.22, 0.08, -0.02));
    if pattern == PATTERN_TURF && at.face != UP && at.shift.x == 0u {
        // Grass hangs two to four grains over the edge. From afar the stripes would shimmer.
        let fringe = 4 + i32(hash(vec3i(voxel.xz * 8 + grain.xz, 0)) >> 16u) % 3;
        colour = mix(colour, EARTH, f32(grain.y < fringe) * legible(0.16, at.distance * shot.pixel));
    }
    // Blades pale towards their tips.
    return colour * shade * mix(vec3f(1.0), vec3f(1.75, 1.45, 1.1), f32(at.kind == KIND_BLADE) * (2.0 * at.occlusion - 1.0));
}

// The normal of water, with ripples where it is level.
fn rippled(position: vec3f, normal: vec3f, footprint: f32) -> vec3f {
    if !DETAIL || normal.y == 0.0 {
        return normal;
    }
    let drift = shot.seconds * vec2f(0.7, 0.4);
    let slope = 0.05 * ground_noise(position.xz - drift + 0.37, 0u).yz * legible(1.5, footprint)
        + 0.045 * ground_noise(position.xz + drift, 2u).yz * legible(6.0, footprint)
        + 0.022 * ground_noise(position.xz - 1.5 * drift + 5.3, 4u).yz * legible(24.0, footprint);
    return normalize(normal + vec3f(slope.x, 0.0, slope.y));
}
