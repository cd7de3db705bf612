//! Tests of opening and stacking packs.

use serde_json::json;

use super::*;

#[test]
fn no_packs_have_nothing() {
    let assets = open(&[]).unwrap();
    assert!(definition(&assets, "stone").is_none());
}

#[test]
fn later_packs_win_file_by_file() {
    let sandbox = Sandbox::new();
    let other = "assets/mod/blockstates/deep/b.json";
    let low = sandbox.zip("low", &[(STATES, PLAIN), (MODEL, "bad"), (other, PLAIN)]);
    let high = sandbox.folder("high", &[(MODEL, "{}"), (other, PLAIN)]);
    let assets = open(&[&low, &high]).unwrap();
    assert!(["a", "mod:deep/b"].iter().all(|block| !assets.definitions(block).is_empty()));
    assert!(definition(&assets, "mod:deep/b").unwrap().is_ok());
    let error = definition(&open(&[&high, &low]).unwrap(), "a").unwrap().err();
    assert_says(error, "assets/minecraft/models/block/a.json in low: ");
}

#[test]
fn a_folder_on_top_makes_no_difference() {
    let entries = [
        ("My Pack/assets/minecraft/blockstates/a.json", PLAIN),
        ("My Pack/assets/minecraft/blockstates/._a.json", ""),
        ("My Pack/assets/minecraft/models/block/a.json", "{}"),
        ("__MACOSX/My Pack/assets/minecraft/blockstates/._a.json", ""),
        ("pictures/a.png", ""),
        ("README.txt", ""),
    ];
    let sandbox = Sandbox::new();
    for path in [sandbox.zip("zip", &entries), sandbox.folder("folder", &entries)] {
        let assets = open(&[&path]).unwrap();
        assert_eq!(assets.definitions("a").len(), 1);
        assert!(definition(&assets, "a").unwrap().is_ok());
    }
}

#[test]
fn what_is_no_pack_is_named() {
    let sandbox = Sandbox::new();
    assert_says(open(&[&sandbox.path("absent")]).err(), "absent\" does not exist");
    assert_says(open(&[&sandbox.file("text", "hello")]).err(), "text\" is not a zip");
    for (files, words) in [
        (&["a.txt"][..], "no `assets` folder"),
        (&["top/level.dat", "top/data/a"], "a world"),
        (&["manifest.json", "textures/blocks/a.png"], "Bedrock"),
        (&["pack.mcmeta", "data/a/b.json"], "a data pack"),
        (&["a/assets/x", "b/assets/x"], "such as \"a\""),
        (&["a.zip"], "such as \"a.zip\""),
        (&["assets/minecraft/textures/blocks/a.png"], "before 1.13"),
    ] {
        let entries = Vec::from_iter(files.iter().map(|file| (*file, "")));
        assert_says(open(&[&sandbox.zip("zip", &entries)]).err(), words);
    }
}

#[test]
fn a_folder_of_blocks_is_old_only_in_an_old_format() {
    for (format, is_old) in [(3, true), (4, false)] {
        let meta = json!({"pack": {"pack_format": format}}).to_string();
        let entries = [("pack.mcmeta", &*meta), ("assets/mod/textures/blocks/a.png", "")];
        assert_eq!(open(&[&Sandbox::new().zip("zip", &entries)]).is_err(), is_old);
    }
}

#[test]
fn overlays_follow_the_games_format() {
    let new = json!({"resource_major": 69, "resource_minor": 1});
    for (game, mut overlay, applies) in [
        (json!(18), json!({"formats": 18}), true),
        (json!({"resource": 22}), json!({"formats": [18.0, "22"]}), true),
        (json!({"resource": 32}), json!({"formats": [18, 22]}), false),
        (json!(32), json!({"formats": {"min_inclusive": 18, "max_inclusive": 40}}), true),
        (new.clone(), json!({"min_format": 69, "max_format": 69.0, "formats": 1}), true),
        (new.clone(), json!({"min_format": [69, 2], "max_format": [99]}), false),
        (new, json!({"min_format": "65", "max_format": [69, 0]}), false),
        (json!(null), json!({"min_format": 80, "max_format": 999}), true),
        (json!(null), json!({"formats": [18, 22]}), false),
    ] {
        overlay["directory"] = json!("over");
        let meta = json!({"overlays": {"entries": [&overlay]}}).to_string();
        let version = json!({"world_version": 1, "pack_version": game}).to_string();
        let sandbox = Sandbox::new();
        let jar = sandbox.zip("jar", &[("version.json", &*version), (MODEL, "{}")]);
        let over = format!("over/{STATES}");
        let pack = sandbox.zip("pack", &[("pack.mcmeta", &*meta), (STATES, "bad"), (&over, PLAIN)]);
        let definition = definition(&open(&[&jar, &pack]).unwrap(), "a").unwrap();
        assert_eq!(definition.is_ok(), applies, "{overlay}");
    }
}

#[test]
fn names_stay_inside_a_pack() {
    let sandbox = Sandbox::new();
    let outside = sandbox.file("out.json", PLAIN).with_extension("");
    sandbox.file(&format!("beside/{STATES}"), PLAIN);
    let meta = r#"{"overlays": {"entries": [{"directory": "../beside", "formats": [0, 999]}]}}"#;
    let states = r#"{"variants": {"": {"model": "../../../../out\u001b"}}}"#;
    let entries = [("pack.mcmeta", meta), ("assets/minecraft/blockstates/b.json", states)];
    let assets = open(&[&sandbox.folder("pack", &entries)]).unwrap();
    let absolute = outside.to_str().unwrap();
    for name in ["a", "B", "../../../../out", "..\\b", "..:b", "c:/out", "./b", "", absolute] {
        assert!(definition(&assets, name).is_none() && assets.image(name).is_none(), "{name}");
    }
    assert_says(definition(&assets, "b").unwrap().err(), r"out\u{1b}` is not a valid name");
}

#[cfg(unix)]
#[test]
fn links_stay_inside_a_pack() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::new();
    let pack = sandbox.folder("pack", &[(STATES, PLAIN), (MODEL, "{}")]);
    let states = pack.join("assets/minecraft/blockstates");
    symlink(sandbox.file("out.json", PLAIN), states.join("out.json")).unwrap();
    symlink("a.json", states.join("in.json")).unwrap();
    symlink(".", states.join("circle")).unwrap();
    symlink(&pack, sandbox.path("link")).unwrap();
    let assets = open(&[&sandbox.path("link")]).unwrap();
    assert_eq!(assets.fingerprint(), open(&[&pack]).unwrap().fingerprint());
    assert!(definition(&assets, "in").unwrap().is_ok());
    assert_says(definition(&assets, "out").unwrap().err(), "leads out of the pack");
}
