// Procedural grass and flowers near the camera, with no stored geometry. The top faces of grassy
// voxels are drawn from above into a small height map, the grass map. A vertex shader then grows
// one plant on each column of that map, shaped by a hash of its position.

// The side of the grass map, and the greatest distance from the camera at which plants grow, both
// in voxels.
const GRASS_MAP_SIDE = 128;
const PLANT_DISTANCE = 44.0;
const TRIANGLES_PER_PLANT = 7u;

// Projects a corner into the grass map. The depth encodes `256 * height + material`, where the
// height is measured from 64 voxels below the camera. Faces without grass are clipped.
fn grass_map_corner(chunk: Chunk, corner: bitvox_corner) -> vec4f {
    let voxel = vec3f(chunk.origin + vec3i(corner.position) - frame.eye_voxel);
    let material = corner.id & 255u;
    let depth = ((voxel.y + 64.0) * 256.0 + f32(material) + 0.5) / 32768.0;
    let is_turf = palette[material].pattern == PATTERN_TURF;
    return vec4f(vec2f(voxel.x, -voxel.z) * 2.0 / f32(GRASS_MAP_SIDE), select(-1.0, depth, is_turf), 1.0);
}

@vertex
fn grass_map_from_quads(chunk: Chunk, @builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return grass_map_corner(chunk, unpack_quad(vertex));
}

@vertex
fn grass_map_from_vertices(chunk: Chunk, @location(3) bits: u32) -> @builtin(position) vec4f {
    return grass_map_corner(chunk, unpack_vertex(0u, bits));
}

fn petal_colour(kind: u32) -> vec3f {
    let warm = select(vec3f(0.85, 0.6, 0.04), vec3f(0.75, 0.05, 0.04), (kind & 1u) == 1u);
    let cool = select(vec3f(0.85, 0.85, 0.8), vec3f(0.25, 0.2, 0.8), (kind & 1u) == 1u);
    return select(warm, cool, (kind & 2u) == 2u);
}

@vertex
fn plant(@builtin(vertex_index) vertex: u32) -> QuadVaryings {
    let number = i32(vertex / (3u * TRIANGLES_PER_PLANT));
    let triangle = vertex / 3u % TRIANGLES_PER_PLANT;
    let corner = vertex % 3u;
    let column = frame.plant_area.xy + vec2i(number % frame.plant_area.z, number / frame.plant_area.z);
    let ground_texel = u32(textureLoad(grass_map, column + GRASS_MAP_SIDE / 2, 0).r * 32768.0);
    let place = frame.eye_voxel.xz + column;
    let plant_random = unpack4x8unorm(hash(vec3i(place, 11)));
    let blade_random = unpack4x8unorm(hash(vec3i(place, i32(triangle))));
    let root = vec3f(f32(column.x) + 0.25 + 0.5 * plant_random.y, f32(ground_texel >> 8u) - 64.0, f32(column.y) + 0.25 + 0.5 * plant_random.z) - frame.shot.eye_fraction;

    // Plants grow in clumps, and shrink to nothing in the distance.
    let lush = value_noise(place >> vec2u(3u), vec2f(place & vec2i(7)) / 8.0).x;
    let grows = ground_texel > 0u && plant_random.w < 0.62 + 0.5 * lush;
    let size = f32(grows) * saturate((PLANT_DISTANCE - length(root)) / 16.0) * (0.62 + 0.22 * lush);
    let is_flower = plant_random.w < 0.1 * lush - 0.005 && triangle < 3u;
    // The remainder is written out, since GLSL leaves `%` undefined for negative numbers.
    let downwind = place.x + place.y / 2;
    let wrapped = downwind - downwind / 1795 * 1795;
    let gust = sin(1.9 * frame.shot.seconds - 0.35 * f32(wrapped)) + 0.4 * sin(4.3 * frame.shot.seconds + 40.0 * plant_random.y);
    let sway = vec3f(0.11, 0.0, 0.06) * gust;
    // Each triangle is a billboard that turns to face the camera.
    let across = normalize(vec3f(-root.z, 0.0, root.x) + vec3f(1e-4, 0.0, 0.0)) * select(-1.0, 1.0, corner == 1u);
    let out = vec3f(blade_random.y - 0.5, 0.0, blade_random.z - 0.5);

    var offset = select(0.5 * out + 0.075 * across, 1.1 * out + vec3f(0.0, 0.45 + 0.65 * blade_random.w, 0.0) + sway, corner == 2u);
    var attributes = (ground_texel & 255u) | (KIND_BLADE << 22u);
    var ambient_occlusion = select(0.5, 1.0, corner == 2u && !is_flower);
    if is_flower {
        let head = vec3f(0.0, 0.7, 0.0) + 0.7 * sway;
        offset = select(0.05 * across, head + vec3f(0.0, 0.1, 0.0), corner == 2u);
        if triangle > 0u {
            offset = head + select(0.13 * across, vec3f(0.0, select(-0.1, 0.11, triangle == 1u), 0.0), corner == 2u);
            attributes = (hash(vec3i((place + vec2i(plant_random.yz * 6.0)) >> vec2u(4u), 5)) >> 30u) | (KIND_PETAL << 22u);
            ambient_occlusion = select(1.0, select(0.6, 1.0, triangle == 1u), corner == 2u);
        }
    }
    return varyings_at(root + size * offset, vec3f(0.0, 0.0, ambient_occlusion), attributes | (UP << 8u));
}
