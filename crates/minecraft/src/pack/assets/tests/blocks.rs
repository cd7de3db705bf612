//! Tests of reading block states and models.

use bitvox_mesh::Face;
use glam::Vec3;
use serde_json::{Value, json};

use super::*;
use crate::pack::definition::{BlockDefinition, Element};

fn states(states: Value) -> Result<BlockDefinition, AssetError> {
    with(&[(STATES, &*states.to_string()), (MODEL, "{}")], |assets| {
        definition(assets, "a").unwrap()
    })
}

/// Loads the elements of `model`, from a pack in which `parent` is the model `block/b`.
fn child(model: impl ToString, parent: Value) -> Result<Vec<Element>, AssetError> {
    let (model, parent) = (model.to_string(), parent.to_string());
    let entries = [(STATES, PLAIN), (MODEL, &model), (&MODEL.replace("a.json", "b.json"), &parent)];
    let definition = with(&entries, |assets| definition(assets, "a").unwrap())?;
    Ok(definition.parts[0].variants[0].model.elements.clone())
}

/// Loads a box that has only a top face, with `keys` replacing parts of its JSON.
fn element(keys: Value) -> Result<Element, AssetError> {
    let mut element =
        json!({"from": [0, 0, 0], "to": [1, 1, 1], "faces": {"up": {"texture": "#t"}}});
    element.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    Ok(child(json!({"textures": {"t": "t"}, "elements": [element]}), json!({}))?.remove(0))
}

fn textures(element: &Element) -> [&str; 6] {
    element.sides.each_ref().map(|side| side.as_ref().map_or("", |side| &side.texture))
}

#[test]
fn variants_have_turns_and_weights_and_share_models() {
    let turned = json!({"model": "block/a", "x": -90, "y": 450.0, "z": 180, "uvlock": "true"});
    let weighed = json!({"model": "minecraft:block/a", "weight": 3});
    let variants = json!({"a=1,b=2": [turned, weighed], "inventory": {"model": "absent"}});
    let BlockDefinition { parts, is_exclusive } = states(json!({"variants": variants})).unwrap();
    let [first, second] = &parts[0].variants[..] else { panic!() };
    assert!(is_exclusive && parts.len() == 1 && Arc::ptr_eq(&first.model, &second.model));
    assert_eq!((first.turns, first.locks_uv, first.weight), ([3, 1, 2], true, 1));
    assert_eq!((second.turns, second.locks_uv, second.weight), ([0; 3], false, 3));
}

#[test]
fn conditions_nest() {
    let when = json!({"OR": [{"AND": [{"a": true}, {"b": 2}]}, {"c": "x|y", "d": "!z"}]});
    let apply = json!({"model": "block/a"});
    let loaded = states(json!({"multipart": [{"when": when, "apply": apply}, {"apply": apply}]}));
    let BlockDefinition { parts, is_exclusive } = loaded.unwrap();
    assert!(!is_exclusive && parts[1].when.holds(&|_, _| false));
    for (state, holds) in [("a=true b=2", true), ("b=2", false), ("c=y", true), ("c=x d=z", false)]
    {
        let has = |name: &str, value: &str| state.contains(&format!("{name}={value}"));
        assert_eq!(parts[0].when.holds(&has), holds, "{state}");
    }
}

#[test]
fn bad_states_are_errors() {
    let good = json!({"model": "block/a"});
    for (variant, words) in [
        (json!({"model": "block/absent"}), "`minecraft:block/absent` is in no pack"),
        (json!({"model": "block/a", "y": 45}), "multiple of 90"),
        (json!({"model": "block/a", "y": 1e300}), "multiple of 90"),
        (json!({"model": "block/a", "weight": 0}), "weight"),
        (json!({}), "missing field `model`"),
        (json!([]), "empty list"),
        (json!(vec![&good; 8193]), "more than 8192 choices"),
    ] {
        assert_says(states(json!({"variants": {"": variant}})).err(), words);
    }
    assert_says(states(json!({"multipart": vec![json!({"apply": good}); 4097]})).err(), "4096");
    assert_says(states(json!({})).err(), "no `variants`");
    let deep = format!(r#"{{"multipart": [{{"when": {}"#, r#"{"OR": ["#.repeat(9999));
    assert_says(with(&[(STATES, deep)], |assets| definition(assets, "a")?.err()), "recursion");
}

#[test]
fn a_child_gives_its_parent_textures() {
    let faces = json!({
        "east": {"texture": "#a"}, "west": {"texture": "b"}, "up": {"texture": "#loop"},
        "down": {"texture": "#missing"}, "south": {"texture": "#c"},
    });
    let parent = json!({
        "textures": {"a": "#b", "b": "old", "loop": "#loop"},
        "elements": [{"from": [32, 0, 0], "to": [-16, 1, 1], "faces": faces}],
    });
    let own = json!({"b": "mod:new", "c": {"sprite": "glass", "force_translucent": true}});
    let loaded = &child(json!({"parent": "block/b", "textures": own}), parent).unwrap()[0];
    assert_eq!(textures(loaded), ["mod:new", "mod:new", "", "", "minecraft:glass", ""]);
    let forced = Vec::from_iter(loaded.sides.iter().flatten().map(|side| side.is_translucent));
    assert_eq!((forced, loaded.from.x, loaded.to.x), (vec![false, false, true], 32.0, -16.0));
}

#[test]
fn bad_chains_are_errors() {
    let error = |parent| child(json!({"parent": "block/b"}), parent).err();
    assert_says(error(json!({"parent": "block/a"})), "a.json in p.zip: its parents loop");
    assert_says(error(json!({"parent": "absent"})), "parent `minecraft:absent` is in no pack");
    assert_says(error(json!({"parent": "block/cube_all"})), "`#down` leads to no texture");
    let many = vec![json!({"from": [0, 0, 0], "to": [1, 1, 1]}); 1025];
    assert_says(error(json!({"elements": many})), "b.json in p.zip: it has more than 1024");
}

#[test]
fn a_built_in_parent_has_no_elements() {
    assert!(child(json!({"parent": "builtin/entity"}), json!({})).unwrap().is_empty());
}

#[test]
fn sides_have_no_defaults() {
    let faces = json!({
        "east": {"texture": "t", "cullface": "up", "tintindex": 0, "rotation": 270, "uv": [4, 3, 2, 1]},
        "west": {"texture": "t", "cullface": "bottom", "tintindex": -1},
        "up": {"texture": "t"},
    });
    let loaded = element(json!({"faces": faces, "light_emission": 7})).unwrap();
    let sides =
        loaded.sides.iter().flatten().map(|side| (side.cull, side.is_tinted, side.turns, side.uv));
    let (full, bare) =
        ((Some(Face::PosY), true, 3, Some([4., 3., 2., 1.])), (None, false, 0, None));
    assert_eq!((Vec::from_iter(sides), loaded.emission), (vec![full, bare, bare], 7));
}

#[test]
fn elements_tilt_in_every_form() {
    for (mut rotation, to) in [
        (json!({"axis": "y", "angle": 90}), [8.0, 8.0, 0.0]),
        (json!({"axis": "y", "angle": 45, "rescale": true}), [16.0, 8.0, 0.0]),
        (json!({"axis": "z", "angle": 30}), [14.928, 12.0, 8.0]),
        (json!({"axis": "x", "angle": 45, "rescale": true}), [16.0, 8.0, 8.0]),
        (json!({"x": 90, "z": 90}), [8.0, 16.0, 8.0]),
        (json!({"y": 90, "z": 90}), [8.0, 8.0, 0.0]),
    ] {
        rotation["origin"] = json!([8, 8, 8]);
        let transform = element(json!({"rotation": rotation})).unwrap().transform.unwrap();
        let moved = transform.transform_point3(Vec3::new(16.0, 8.0, 8.0));
        assert!(moved.abs_diff_eq(to.into(), 1e-3), "{rotation} gives {moved}");
    }
    assert!(element(json!({"rotation": {"axis": "y", "angle": 0}})).unwrap().transform.is_none());
}

#[test]
fn absurd_numbers_are_errors() {
    assert_says(element(json!({"to": [33, 0, 0]})).err(), "not within -16 to 32");
    assert_says(element(json!({"rotation": {"x": 1e300}})).err(), "beyond");
    assert_says(element(json!({"rotation": {"x": 1, "origin": [1e9, 0, 0]}})).err(), "beyond");
    let faces = json!({"up": {"texture": "t", "uv": [0, 0, 1e39, 0]}});
    assert_says(element(json!({"faces": faces})).err(), "beyond");
}

#[test]
fn untidy_json_reads_as_tidy_json() {
    let tidy = r#"{"parent": "block/cube_all", "textures": {"all": "t"}}"#;
    let untidy = "\u{feff}{\r\n\"parent\": 1, \"parent\": \"block/cube_all\",\r\n\
        \"textures\": {\"all\": \"s\", \"all\": \"t\"}}\r\n}";
    let read = |text| format!("{:?}", child(text, json!({})).unwrap());
    assert_eq!(read(untidy), read(tidy));
}

#[test]
fn common_parents_need_no_game() {
    let own = json!({"top": "a:t", "side": "a:s", "front": "a:f", "cross": "a:c"});
    let of = |parent| child(json!({"parent": parent, "textures": own}), json!({})).unwrap();
    assert_eq!(textures(&of("block/orientable")[0]), ["a:s", "a:s", "a:t", "a:t", "a:s", "a:f"]);
    assert_eq!(of("block/inner_stairs").len(), 3);
    assert!(of("block/tinted_cross")[1].sides[4].as_ref().unwrap().is_tinted);
    let slab = of("block/slab")[0].sides.clone().map(|side| side?.cull);
    assert_eq!((slab[0], slab[2]), (Some(Face::PosX), None));
}
