//! Tests of the stand-ins for the game's parent models.

use serde_json::json;

use super::*;
use crate::pack::builtin;

/// Loads a model that gives its parent the texture `m:t` for each of `variables`.
fn child_of(parent: &str, variables: &str) -> Arc<Model> {
    let textures =
        serde_json::Map::from_iter(variables.split(' ').map(|name| (name.into(), "m:t".into())));
    let model = json!({"parent": format!("block/{parent}"), "textures": textures}).to_string();
    with(&[(STATES, PLAIN), (MODEL, &model)], |assets| load_model(assets, "block/a")).unwrap()
}

#[test]
fn each_family_of_parents_needs_only_its_usual_variables() {
    for (parent, variables, side_count) in [
        ("cube_mirrored_all", "all", 6),
        ("cube_column_mirrored", "side end", 6),
        ("orientable_vertical", "side front", 6),
        ("template_command_block", "side front back", 6),
        ("template_wall_side_tall", "wall", 5),
        ("fence_side", "texture", 10),
        ("template_fence_gate_wall_open", "texture", 40),
        ("template_glass_pane_side", "pane edge", 5),
        ("door_top_right_open", "top", 5),
        ("template_orientable_trapdoor_open", "texture", 6),
        ("button_pressed", "texture", 6),
        ("pressure_plate_down", "texture", 6),
        ("flower_pot_cross", "plant", 26),
        ("template_torch_wall", "torch", 6),
        ("template_hanging_lantern", "lantern", 15),
        ("template_rail_raised_sw", "rail", 2),
        ("bee_nest", "", 6),
    ] {
        let model = child_of(parent, variables);
        let sides = Vec::from_iter(model.elements.iter().flat_map(|it| it.sides.iter().flatten()));
        assert_eq!(sides.len(), side_count, "{parent}");
        for side in sides {
            assert!(&*side.texture == "m:t" || builtin::image(&side.texture).is_some(), "{parent}");
        }
    }
}

#[test]
fn a_mirrored_cube_reads_its_texture_from_the_right() {
    for side in child_of("cube_mirrored_all", "all").elements[0].sides.iter().flatten() {
        assert_eq!(side.uv, Some([16.0, 0.0, 0.0, 16.0]));
    }
}
