// Picks one of any number of lamps, at any distance, in rough proportion to the light that it gives a
// point. `src/render/trace/lamps.rs` describes the tree.

const POINT_LAMP = 6u;
// Within this many voxels, a lamp's light comes from the rays that happen to hit it, and beyond that from
// `sample_lamps`. Either alone would be noisy at the other distance.
const NEAR_LAMP = 1.5;

// One point on a light.
struct LightSample {
    direction: vec3f,
    // How far a shadow ray must get.
    distance: f32,
    // The irradiance on a surface that faces the light, divided by the chance of picking it.
    light: vec3f,
}

// A guess at how much light the lamps of a node give a surface.
fn lamp_importance(node: u32, position: vec3f, normal: vec3f) -> f32 {
    let centre = scene_floats(trace.lamp_tree + 2u * node);
    let extent = scene_floats(trace.lamp_tree + 2u * node + 1u).xyz;
    let offset = centre.xyz - position;
    let gap = max(abs(offset) - extent, vec3f(0.0));
    let is_in_front = dot(offset, normal) + dot(extent, abs(normal)) > 0.0;
    return select(0.0, centre.w * inverseSqrt((dot(gap, gap) + 1.0) * (dot(offset, offset) + dot(extent, extent) + 1.0)), is_in_front);
}

fn sample_lamps(from_eye: vec3f, normal: vec3f, pick: f32, dice: vec2f) -> LightSample {
    let position = from_eye + trace.eye_among_lamps;
    var node = 1u;
    var chance = 1.0;
    var rest = pick;
    for (var level = 0u; level < trace.lamp_levels; level++) {
        let first = lamp_importance(2u * node, position, normal);
        let share = first / max(first + lamp_importance(2u * node + 1u, position, normal), 1e-30);
        let is_first = rest < share;
        let taken = max(select(1.0 - share, share, is_first), 1e-9);
        rest = min(select(rest - share, rest, is_first) / taken, 0.9999999);
        chance *= taken;
        node = 2u * node + u32(!is_first);
    }
    // The lamps follow the tree, in the order of its leaves.
    let lamp = trace.lamp_tree + 2u * (node + (1u << trace.lamp_levels));
    let place = scene_texel(lamp);
    let radiance = scene_floats(lamp + 1u).rgb;
    let centre = scene_floats(trace.lamp_tree + 2u * node).xyz;
    let size = bitcast<vec2f>(place.xy);
    let face = place.z;

    let offset = centre + bitvox_to_xyz(face, vec3f((dice - 0.5) * size, 0.0)) - position;
    let squared = dot(offset, offset) + 1e-9;
    let distance = sqrt(squared);
    let direction = offset / distance;
    var solid_angle = size.x * size.y * max(-dot(direction, bitvox_face_normal(face)), 0.0);
    var reach = distance - 0.01 - 4.0 * clearance(from_eye + offset);
    if face == POINT_LAMP {
        // The light of a torch comes from inside its own shape.
        solid_angle = 1.0;
        reach = distance - 0.6;
    }
    // A block lights more than its texture shows, so no ray that hits it can stand in for this sample.
    let falloff = select(f32(distance >= NEAR_LAMP) / squared, 1.0 / (squared + 1.0), BLOCKS);
    return LightSample(direction, reach, radiance * (solid_angle * falloff / max(chance, 1e-12)));
}
