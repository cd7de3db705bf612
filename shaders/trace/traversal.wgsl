// Casts rays through the chunk tree and the chunks' bricks, whose layouts `chunk_tree.rs`, `bricks.rs`
// and `faces.rs` in `src/render/trace` describe.
//
// A ray steps from one empty box to the next, and each box is as large as its distance to the nearest
// solid allows. The grid is mirrored so that the ray runs towards + along every axis: cell c becomes ~c,
// which keeps boxes aligned to powers of two.

const CHUNK_CELLS = 62;

const ENTRY_EMPTY = 0u;
const ENTRY_NODE = 1u;
const ENTRY_CHUNK = 2u;

const CELL_HAS_FACES = 0x80000000u;
const FACE_TEXELS = 4u;

// The flags of a surface. Its low 20 bits are a material, a block id or a facet.
const IS_BLOCK = 0x100000u;
const IS_FACET = 0x200000u;
const IS_TRIANGLE = 0x400000u;
const IS_TWO_SIDED = 0x800000u;
const IS_CUTOUT = 0x1000000u;
const IS_TRANSLUCENT = 0x2000000u;
const IS_WATER = 0x4000000u;

const FAR = 1e30;

struct Hit {
    // The distance along the ray, or FAR if it hit nothing.
    distance: f32,
    // The point that was hit, moved just off the surface to the ray's side.
    position: vec3f,
    // The unit vector out of the surface's front. For water and glass, a ray may come from behind.
    normal: vec3f,
    surface: u32,
    uv: vec2f,
    // The size of the chunk's cells, as `cell_shift` reads it.
    scale: u32,
    // For a shadow ray, the share of light that the water and glass on its way let through.
    transmittance: vec3f,
}

// How far a point must be moved to be clear of the rounding errors in its position, in voxels.
fn clearance(position: vec3f) -> f32 {
    return 4e-4 + 5e-7 * greatest(abs(position));
}

// The cell that a mirrored ray enters when it leaves a box at `exit`, and the box's far corner is `high`.
// `exits` are the distances to the box's far sides, and `point` is where the ray leaves. Rounding can
// never move the ray back from `cell`.
fn next_cell(cell: vec3i, high: vec3i, point: vec3i, exits: vec3f, exit: f32) -> vec3i {
    return select(clamp(point, cell, high - 1), high, exits == vec3f(exit));
}

// Whether a cut-out texture is solid at `uv`. `cutout` is its facet's texel of `cutouts`.
fn is_solid_texel(cutout: vec4u, uv: vec2f) -> bool {
    let texel = min(vec2u(vec2i(fract(uv) * vec2f(vec2i(cutout.yz)))), cutout.yz - 1u);
    let bit = texel.x + cutout.y * texel.y;
    let word = cutout.x + (bit >> 5u);
    return ((word_of(textureLoad(cutouts, texel_position(word >> 2u)), word) >> (bit & 31u)) & 1u) == 1u;
}

// Tests a list of faces against a ray that is in the coordinates of their cell, and updates `hit`. It
// returns whether the ray has stopped. A shadow ray passes through water and glass.
fn test_faces(list: u32, count: u32, origin: vec3f, direction: vec3f, end: f32, is_shadow: bool, hit: ptr<function, Hit>) -> bool {
    var nearest = end;
    for (var face = list; face < list + count * FACE_TEXELS; face += FACE_TEXELS) {
        let plane = scene_floats(face);
        let words = scene_texel(face + 3u);
        let facing = dot(plane.xyz, direction);
        let distance = (plane.w - dot(plane.xyz, origin)) / facing;
        let point = vec4f(origin + distance * direction, 1.0);
        let across = vec2f(dot(scene_floats(face + 1u), point), dot(scene_floats(face + 2u), point));
        let far_edge = select(max(across.x, across.y), across.x + across.y, (words.x & IS_TRIANGLE) != 0u);
        // A face that overhangs its cell is listed in each cell that it reaches.
        let is_inside = min(across.x, across.y) >= 0.0 && far_edge <= 1.0 && greatest(abs(point.xyz - 0.5)) < 0.51;
        if !(is_inside && distance > 0.0 && distance < nearest && (facing < 0.0 || (words.x & IS_TWO_SIDED) != 0u)) {
            continue;
        }
        let uv = bitvox_fixed_point(words.y) + across.x * bitvox_fixed_point(words.z) + across.y * bitvox_fixed_point(words.w);
        var glass = words.y;
        if BLOCKS && (words.x & IS_FACET) != 0u {
            let cutout = textureLoad(cutouts, texel_position(words.x & 0xfffffu));
            glass = cutout.w;
            if (words.x & IS_CUTOUT) != 0u && !is_solid_texel(cutout, uv) {
                continue;
            }
        }
        if is_shadow && (words.x & IS_TRANSLUCENT) != 0u {
            (*hit).transmittance *= shadow_tint(words.x, unpack4x8unorm(glass), select(0.0, distance, facing > 0.0));
            continue;
        }
        nearest = distance;
        (*hit).normal = plane.xyz;
        (*hit).surface = words.x;
        (*hit).uv = uv;
    }
    (*hit).distance = select(FAR, nearest, nearest < end);
    return nearest < end;
}

// Finds the nearest surface along a unit `ray` from `start`, within the distance `limit`. Positions are
// relative to the camera. For a shadow ray, only `distance` and `transmittance` are meaningful.
fn cast_ray(start: vec3f, ray: vec3f, limit: f32, is_shadow: bool) -> Hit {
    var hit = Hit(FAR, start, vec3f(0.0), 0u, vec2f(0.0), 0u, vec3f(1.0));
    let is_mirrored = ray < vec3f(0.0);
    let mirror = select(vec3i(0), vec3i(-1), is_mirrored);
    let signs = select(vec3f(1.0), vec3f(-1.0), is_mirrored);
    let speeds = max(abs(ray), vec3f(1e-9));
    let per_voxel = 1.0 / speeds;
    var t = max(greatest((select(trace.low, trace.high, is_mirrored) - start) * signs * per_voxel), 0.0);
    let end = min(least((select(trace.high, trace.low, is_mirrored) - start) * signs * per_voxel), limit);

    // The mirrored ray, in voxels from the mirrored corner of the camera's unit.
    let origin = (start + trace.eye_in_unit) * signs;
    let corner_unit = trace.eye_unit * (2 * mirror + 1);
    var unit = corner_unit + vec3i(floor((origin + t * speeds) / f32(CHUNK_CELLS)));

    while t < end {
        // Step through the tree, to a chunk whose bricks the ray passes through.
        var entry: vec4u;
        var cell_origin: vec3f;
        var per_cell: vec3f;
        var brick_low: vec3i;
        var brick_size: vec3i;
        var low: vec3i;
        var high: vec3i;
        var inner_t = 0.0;
        var inner_end = 0.0;
        while t < end {
            let true_unit = unit ^ mirror;
            var shift = select(0u, trace.root_shift, LEVELS);
            let in_root = (true_unit >> vec3u(shift)) - trace.root_low;
            // Rounding can put a ray just outside the root.
            let is_in_root = all(vec3u(in_root) < vec3u(trace.root_size));
            entry = scene_texel(u32(select(0, in_root.x + trace.root_size.x * (in_root.z + trace.root_size.z * in_root.y), is_in_root)));
            entry = select(vec4u(ENTRY_EMPTY), entry, is_in_root);
            var node_high = vec3i(0x7fffffff);
            while LEVELS && (entry.y & 3u) == ENTRY_NODE {
                node_high = ((unit >> vec3u(shift)) + 1) << vec3u(shift);
                shift -= 3u;
                let in_node = vec3u(true_unit >> vec3u(shift)) & vec3u(7u);
                entry = scene_texel(entry.x + in_node.x + 8u * in_node.z + 64u * in_node.y);
            }
            let is_chunk = (entry.y & 3u) == ENTRY_CHUNK;
            let shifts = select(vec3u(shift), cell_shift(entry.y >> 2u), LEVELS && is_chunk);
            let unit_high = min(((unit >> shifts) + i32(max(entry.w, 1u))) << shifts, node_high);

            let cell_size = vec3f(vec3u(1u) << shifts);
            let chunk_corner = ((unit >> shifts) - mirror) << shifts;
            cell_origin = (origin - vec3f((chunk_corner - corner_unit) * CHUNK_CELLS)) / cell_size;
            per_cell = per_voxel * cell_size;
            brick_low = vec3i((vec3u(entry.z) >> vec3u(0u, 5u, 10u)) & vec3u(31u));
            brick_size = vec3i((vec3u(entry.z) >> vec3u(15u, 20u, 25u)) & vec3u(31u));
            let cell_high = min(4 * (brick_low + brick_size), vec3i(CHUNK_CELLS));
            low = select(4 * brick_low, -cell_high, is_mirrored);
            high = select(cell_high, -4 * brick_low, is_mirrored);
            inner_t = max(greatest((vec3f(low) - cell_origin) * per_cell), 0.0);
            inner_end = select(0.0, min(least((vec3f(high) - cell_origin) * per_cell), end), is_chunk);

            let exits = (vec3f((unit_high - corner_unit) * CHUNK_CELLS) - origin) * per_voxel;
            t = least(exits);
            unit = next_cell(unit, unit_high, corner_unit + vec3i(floor((origin + t * speeds) / f32(CHUNK_CELLS))), exits, t);
            if inner_t < inner_end {
                break;
            }
        }

        let cell_speeds = 1.0 / per_cell;
        let strides = vec3i(1, brick_size.x * brick_size.z, brick_size.x);
        let first_brick = i32(entry.x) - dot(brick_low, strides);
        var cell = clamp(vec3i(floor(cell_origin + inner_t * cell_speeds)), low, high - 1);
        while inner_t < inner_end {
            // Step through the bricks, to a cell that is not empty.
            var brick: vec4u;
            var bit: u32;
            var found = cell;
            var is_found = false;
            loop {
                let true_cell = cell ^ mirror;
                brick = scene_texel(u32(first_brick + dot(true_cell >> vec3u(2u), strides)));
                bit = u32((true_cell.x & 3) | ((true_cell.z & 3) << 2u) | ((true_cell.y & 3) << 4u));
                let half = select(brick.x, brick.y, bit >= 32u);
                is_found = ((half >> (bit & 31u)) & 1u) == 1u;
                found = cell;
                // The empty box is some whole bricks, half a brick or one cell.
                let width = select(0u, 2u, half == 0u);
                let box_shift = vec3u(width, select(width >> 1u, 2u, brick.w != 0u), width);
                let box_high = min(((cell >> box_shift) + i32(max(brick.w, 1u))) << box_shift, high);
                let exits = (vec3f(box_high) - cell_origin) * per_cell;
                inner_t = least(exits);
                cell = next_cell(cell, box_high, vec3i(floor(cell_origin + inner_t * cell_speeds)), exits, inner_t);
                if is_found || inner_t >= inner_end {
                    break;
                }
            }
            if !is_found {
                break;
            }

            var contents = 0u;
            if FACES || !is_shadow {
                let below = (1u << (bit & 31u)) - 1u;
                let rank = select(countOneBits(brick.x & below), countOneBits(brick.x) + countOneBits(brick.y & below), bit >= 32u);
                let word = brick.z + rank;
                contents = word_of(scene_texel(entry.x + (word >> 2u)), word);
            }
            hit.scale = entry.y >> 2u;
            let cell_size = per_cell * speeds;
            if !FACES || (contents & CELL_HAS_FACES) == 0u {
                let entries = (vec3f(found) - cell_origin) * per_cell;
                hit.distance = max(greatest(entries), 0.0);
                hit.surface = contents;
                let side = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), entries.y >= entries.z), vec3f(1.0, 0.0, 0.0), entries.x >= max(entries.y, entries.z));
                hit.normal = -side * signs;
                // The point is kept away from the face's edges too, so that it is in no other cube.
                let position = start + hit.distance * ray;
                let margin = clearance(position) / cell_size;
                let in_cell = cell_origin - vec3f(found) + hit.distance * cell_speeds;
                let clear = mix(clamp(in_cell, margin, 1.0 - margin), -margin, side);
                hit.position = position + (clear - in_cell) * cell_size * signs;
                return hit;
            }
            let list = entry.x + (contents & 0x3fffffu);
            let in_cell = cell_origin * signs - vec3f(found ^ mirror);
            if test_faces(list, (contents >> 22u) & 511u, in_cell, cell_speeds * signs, end, is_shadow, &hit) {
                hit.normal = normalize(hit.normal / cell_size);
                let position = start + hit.distance * ray;
                hit.position = position - sign(dot(hit.normal, ray)) * clearance(position) * hit.normal;
                return hit;
            }
        }
    }
    return hit;
}
