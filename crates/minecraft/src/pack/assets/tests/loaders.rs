//! Tests of models that name a loader, and of models that have no elements.

use serde_json::{Value, json};

use super::*;

/// Loads `model`, from a pack in which `other` is the model `block/b`.
fn load(model: Value, other: Value) -> Result<Arc<Model>, AssetError> {
    let other_file = MODEL.replace("a.json", "b.json");
    let entries =
        [(STATES, PLAIN.into()), (MODEL, model.to_string()), (&other_file, other.to_string())];
    with(&entries, |assets| load_model(assets, "block/a"))
}

fn cube(texture: &str) -> Value {
    json!({"parent": "block/cube_all", "textures": {"all": texture}})
}

/// The texture on the east side of each element.
fn textures(model: &Model) -> Vec<&str> {
    model.elements.iter().map(|element| &*element.sides[0].as_ref().unwrap().texture).collect()
}

#[test]
fn a_composite_has_the_elements_of_its_children() {
    let both = json!({"a": cube("m:a"), "b": {"parent": "block/b"}});
    let inner = json!({"loader": "forge:composite", "children": both});
    for model in [
        json!({"loader": "neoforge:composite", "children": both}),
        json!({"loader": {"id": "neoforge:composite", "optional": true}, "children": both}),
        json!({"loader": "forge:composite", "porting_lib:loader": "porting_lib:composite", "children": both}),
        json!({"porting_lib:loader": "porting_lib:composite", "children": both}),
        json!({"fabric:type": "m:composite", "models": [cube("m:a"), "block/b"]}),
        json!({"loader": "forge:composite", "parts": both, "parent": "forge:absent"}),
        json!({"loader": "forge:multi-layer", "layers": both}),
        json!({"loader": "forge:separate_transforms", "base": inner}),
    ] {
        assert_eq!(textures(&load(model.clone(), cube("m:b")).unwrap()), ["m:a", "m:b"], "{model}");
    }
}

#[test]
fn a_composite_may_be_a_parent_and_hide_children() {
    let children = json!({"a": cube("#given"), "b": cube("m:b")});
    let parent =
        json!({"loader": "forge:composite", "children": children, "visibility": {"b": false}});
    let model = load(json!({"parent": "block/b", "textures": {"given": "m:a"}}), parent).unwrap();
    assert_eq!(textures(&model), ["m:a"]);
}

#[test]
fn composites_have_limits() {
    let composite = |children: Vec<&str>| json!({"loader": "composite", "children": children});
    assert_says(load(composite(vec!["block/a"]), json!({})).err(), "more than 8 levels");
    let wide = composite(vec!["block/block"; 99]);
    assert_says(load(composite(vec!["block/b"; 99]), wide).err(), "more than 1024 children");
    let stairs = json!({"parent": "block/stairs", "textures": {"side": "a"}});
    assert_says(load(composite(vec!["block/b"; 600]), stairs).err(), "more than 1024 elements");
}

#[test]
fn another_loader_has_its_plain_elements_or_is_an_error() {
    let with_parent = json!({"loader": "m:connected", "parent": "block/b"});
    assert_eq!(textures(&load(with_parent, cube("m:b")).unwrap()), ["m:b"]);
    for model in [
        json!({"loader": "forge:obj", "model": "m:models/a.obj"}),
        json!({"loader": "forge:obj", "elements": []}),
        json!({"loader": "forge:obj", "parent": "block/cube_all"}),
        json!({"loader": "forge:obj", "parent": "m:absent"}),
        json!({"parent": "block/b"}),
        json!({"loader": "forge:composite", "children": [cube("m:a"), "block/b"]}),
    ] {
        assert_says(load(model, json!({"loader": "forge:obj"})).err(), "loader `forge:obj`");
    }
}

#[test]
fn a_model_that_is_meant_to_be_empty_differs_from_one_that_code_draws() {
    let particle = json!({"textures": {"particle": "a"}});
    for (model, is_meant) in [
        (json!({"elements": []}), true),
        (json!({"parent": "block/air"}), true),
        (json!({"loader": "neoforge:empty"}), true),
        (json!({"parent": "builtin/entity"}), false),
        (json!({"parent": "builtin/generated"}), false),
        (particle.clone(), false),
    ] {
        let loaded = load(model.clone(), json!({})).unwrap();
        assert_eq!((loaded.elements.len(), loaded.has_element_list), (0, is_meant), "{model}");
    }
    let air = [(STATES, PLAIN), (&MODEL.replace("a.json", "air.json"), &particle.to_string())];
    assert!(with(&air, |assets| load_model(assets, "block/air")).unwrap().has_element_list);
}
