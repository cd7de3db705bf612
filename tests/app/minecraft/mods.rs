//! Checks how mods and packs that are incomplete, unusual or very large look in an export.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::packs::{Pack, element};
use super::publishing::{PublishFixture, write};
use super::resource_packs::export;
use super::{Glb, write_schematic};
use crate::command::{SMALL, bitvox, statistics};

const RED: [u8; 4] = [200, 10, 10, 255];
const BLUE: [u8; 4] = [10, 10, 200, 255];

/// Exports a row of blocks with air between them. Later packs lie over earlier ones.
fn export_row(states: &[&str], packs: &[&Pack]) -> (Glb, String) {
    let folder = TempDir::new().unwrap();
    let state = |[x, ..]: [i32; 3]| if x % 2 == 0 { states[x as usize / 2] } else { "air" };
    write_schematic(&folder.path().join("a.schem"), [2 * states.len() as i32, 1, 1], state);
    let mut arguments = "a.schem --pack none".to_owned();
    for (number, pack) in packs.iter().enumerate() {
        pack.write(&folder.path().join(format!("{number}.jar")));
        arguments += &format!(" --pack {number}.jar");
    }
    export(folder.path(), &arguments)
}

fn area(glb: &Glb, material: &str) -> f64 {
    glb.area(|name| name == material).round()
}

fn variants(models: &[(&str, &str)]) -> Value {
    let variant = |&(when, model)| (when, json!({ "model": format!("block/{model}") }));
    json!({ "variants": Value::from_iter(models.iter().map(variant)) })
}

fn blue_block(name: &str) -> Pack {
    Pack::default().cube(name, "blue").plain("blue", BLUE).clone()
}

#[test]
fn the_blocks_that_a_scene_lacks_cost_no_room_and_get_no_note() {
    let mut pack = blue_block("mod:crate");
    pack.file("blockstates", "mod:broken.json", "{").cube("mod:faceless", "gone");
    pack.model("post", &["blue"], &[element([4.0; 3], [12.0; 3], "#blue")]);
    // Each wall has 4,096 different looks.
    let part = |n: u32| json!({ "when": { format!("p{n}"): "true" }, "apply": { "model": "block/post", "y": n % 4 * 90 } });
    for wall in 0..50 {
        pack.states(
            &format!("mod:wall{wall}"),
            json!({ "multipart": Vec::from_iter((0..12).map(part)) }),
        );
    }
    let (glb, notes) = export_row(&["mod:crate"], &[&pack]);
    assert_eq!((area(&glb, "blue"), &*notes), (6.0, "[]"));
}

#[test]
fn light_is_guessed_only_from_whole_words_that_name_a_lamp() {
    for (name, glows) in [
        ("light_blue_seat", false),
        ("light_gray_table", false),
        ("delighted_statue", false),
        ("clamp", false),
        ("paper_lantern", true),
    ] {
        let name = format!("mod:{name}");
        let (glb, _) = export_row(&[&name], &[&blue_block(&name)]);
        assert_eq!(glb.json["materials"][0].get("emissiveTexture").is_some(), glows, "{name}");
    }
}

#[test]
fn only_a_grey_texture_is_guessed_to_take_a_tint() {
    for (colour, is_tinted) in [([170, 130, 220, 255], false), ([150, 150, 150, 255], true)] {
        let mut leaves = element([0.0; 3], [16.0; 3], "#leaves");
        for side in leaves["faces"].as_object_mut().unwrap().values_mut() {
            side["tintindex"] = json!(0);
        }
        let mut pack = Pack::default();
        pack.cube("mod:plum_leaves", "leaves").model("leaves", &["leaves"], &[leaves]);
        let (glb, _) = export_row(&["mod:plum_leaves"], &[pack.plain("leaves", colour)]);
        assert_eq!(glb.textures["leaves"][0] != colour, is_tinted, "{colour:?}");
    }
}

#[test]
fn an_empty_model_wins_over_a_guess_from_the_name_and_gets_a_note() {
    for name in ["mod:water_wheel", "mod:stone_marker", "mod:lava_pump"] {
        let mut pack = Pack::default();
        pack.states(name, variants(&[("", "empty")])).file("models/block", "empty.json", "{}");
        let (glb, notes) = export_row(&["bricks", name], &[&pack]);
        assert_eq!([area(&glb, "bricks"), glb.area(|_| true)], [6.0; 2], "{name}");
        assert!(notes.contains("not drawn") && notes.contains(name), "{notes}");
    }
}

#[test]
fn a_state_that_needs_a_mods_own_loader_looks_like_another_state_and_gets_a_note() {
    let mut pack = blue_block("mod:track");
    pack.states("mod:track", variants(&[("shape=flat", "blue"), ("shape=ramp", "ramp")]));
    pack.file("models/block", "ramp.json", r#"{ "loader": "forge:obj", "model": "ramp.obj" }"#);
    let (glb, notes) = export_row(&["mod:track[shape=flat]", "mod:track[shape=ramp]"], &[&pack]);
    assert!(area(&glb, "blue") == 12.0 && notes.contains("mod:track"), "{notes}");
    assert_eq!(export_row(&["mod:track[shape=flat]"], &[&pack]).1, "[]");
}

#[test]
fn each_state_falls_back_by_itself_to_the_layer_below() {
    let mut lower = blue_block("mod:box");
    lower.states("mod:box", variants(&[("open=true", "blue"), ("open=false", "blue")]));
    let mut upper = Pack::default();
    upper.cube("mod:box", "red").plain("red", RED);
    upper.states("mod:box", variants(&[("open=true", "red")]));
    upper.states("oak_log", variants(&[("axis=x", "red")]));
    let states =
        ["mod:box[open=true]", "mod:box[open=false]", "oak_log[axis=x]", "oak_log[axis=y]"];
    let (glb, notes) = export_row(&states, &[&lower, &upper]);
    assert_eq!([area(&glb, "red"), area(&glb, "blue"), glb.area(|_| true)], [12.0, 6.0, 24.0]);
    assert_eq!(notes, "[]");
}

#[test]
fn a_folder_of_mods_is_a_pack_and_an_instances_mods_are_found() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    blue_block("mod:crate").write(&folder.join("mods/crates.jar"));
    Pack([("fabric.mod.json".to_owned(), b"{}".to_vec())].into())
        .write(&folder.join("mods/library.jar"));
    fs::create_dir(folder.join("schematics")).unwrap();
    write_schematic(&folder.join("schematics/a.schem"), [1; 3], |_| "mod:crate");
    for (flags, blue_area, note) in
        [("--pack none --pack mods", 6.0, "[]"), ("", 6.0, "mods"), ("--pack none", 0.0, "guess")]
    {
        let (glb, notes) = export(folder, &format!("schematics/a.schem {flags}"));
        assert!(area(&glb, "blue") == blue_area && notes.contains(note), "{flags}: {notes}");
    }
}

/// The contents of the files in a folder, by their names.
fn contents(folder: &Path) -> std::collections::BTreeMap<std::ffi::OsString, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect()
}

#[test]
fn results_do_not_depend_on_the_number_of_threads_or_on_which_block_is_named_first() {
    const BLOCKS: [&str; 9] = [
        "glass",
        "oak_stairs",
        "water",
        "mod:unknown_wall",
        "oak_leaves",
        "bricks",
        "oak_fence[waterlogged=true]",
        "torch",
        "red_stained_glass",
    ];
    let fixture = PublishFixture::new();
    // Each chunk names a few of the blocks, so the order of the chunks decides their ids.
    let state = |[x, y, z]: [i32; 3]| match y {
        ..2 => "dirt",
        2 => BLOCKS[(x / 16 + 3 * (z / 16) + x % 3) as usize % BLOCKS.len()],
        _ => "air",
    };
    let chunks = (0..36).map(|n| [n % 6 * 7, n / 6 * 7]);
    write(&fixture.path("w/region"), chunks, 1, state);
    let [one, many] = [1, 5].map(|threads| {
        let out = fixture.path(&format!("out{threads}"));
        fs::create_dir(&out).unwrap();
        let run = |command: &str| {
            let command = format!("{command} ../w --pack none --threads {threads}");
            statistics(&mut bitvox(&out, &command))["notes"].take()
        };
        let notes = [
            run("mesh -o a.glb"),
            run("mesh -o b.glb --colours baked"),
            run("mesh -o a.obj"),
            run(&format!("screenshot a.png {SMALL} --position 8,12,40 --look 0,-20")),
        ];
        let _ = fs::remove_dir_all(fixture.path("site"));
        fixture.publish(&format!("w --threads {threads}"));
        (notes, contents(&out), contents(&fixture.path("site/data")))
    });
    assert_eq!(one.0, many.0);
    for (files, other_files) in [(one.1, many.1), (one.2, many.2)] {
        assert!(files.keys().eq(other_files.keys()));
        for (name, bytes) in files {
            assert!(bytes == other_files[&name], "{name:?}");
        }
    }
}
