//! Tests of resource packs, the installed game's assets, Sponge schematics and textured exports.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bitvox::internal::*;
use fastnbt::nbt;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use super::block_models::facets;
use super::packs::{Pack, element, sponge};
use super::schematic_formats::state_at;
use super::{Glb, entry, info, meadows, registry, write_schematic};
use crate::command::{assert_fails, bitvox, statistics};

const RED: [u8; 4] = [200, 10, 10, 255];
const BLUE: [u8; 4] = [10, 10, 200, 255];

fn stone(colour: [u8; 4]) -> Pack {
    Pack::default().cube("stone", "stone").plain("stone", colour).clone()
}

/// Exports a `.glb`, and returns the parsed file and the command's notes as JSON text.
pub fn export(folder: &Path, arguments: &str) -> (Glb, String) {
    let found = statistics(&mut bitvox(folder, &format!("mesh {arguments} -o out.glb")));
    (Glb::open(&folder.join("out.glb")), found["notes"].to_string())
}

#[test]
fn the_nearest_installed_game_lies_under_the_packs_and_an_export_says_that_it_has_its_textures() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    for (version, number, colour) in [("1.17.1", 2730, RED), ("1.21.1", 3955, BLUE)] {
        let mut jar = stone(colour);
        jar.0.insert(
            "version.json".into(),
            json!({ "id": version, "name": version, "world_version": number }).to_string().into(),
        );
        jar.0.insert("assets/.mcassetsroot".into(), Vec::new());
        jar.write(&folder.join(format!("home/.minecraft/versions/{version}/{version}.jar")));
    }
    stone([10, 200, 10, 255]).write(&folder.join("green.zip"));
    stone([200, 200, 10, 255]).write(&folder.join("yellow.zip"));
    anvil::write(&folder.join("w/region"), meadows(1, "minecraft:sand"));
    let level = |number: i32| {
        anvil::gzip(&fastnbt::to_bytes(&nbt!({ "Data": { "DataVersion": number } })).unwrap())
    };
    for (number, flags, texel, version, is_theirs) in [
        (2586, "", Some(RED), "1.17.1", true),
        (3700, "", Some(BLUE), "1.21.1", true),
        (3700, "--pack none", None, "", false),
        (3700, "--pack yellow.zip --pack green.zip", Some([10, 200, 10, 255]), "1.21.1", false),
        (
            3700,
            "--pack green.zip --pack none --pack yellow.zip",
            Some([200, 200, 10, 255]),
            "",
            false,
        ),
    ] {
        fs::write(folder.join("w/level.dat"), level(number)).unwrap();
        let (glb, notes) = export(folder, &format!("w {flags}"));
        let found = glb.textures["stone"][0];
        assert!(texel.map_or(found[0] == found[2], |texel| texel == found), "{flags}: {found:?}");
        assert_eq!(notes.contains("as in Minecraft"), !version.is_empty(), "{notes}");
        assert!(notes.contains(version) && notes.contains("Mojang") == is_theirs, "{notes}");
        assert_eq!(glb.json["asset"].get("copyright").is_some(), is_theirs);
    }
    assert_fails(&mut bitvox(folder, "info w --pack missing.zip"), 1, "missing.zip");
    assert_fails(
        &mut bitvox(folder, "info --seed 1 --box 0,0,0,1,1,1 --pack green.zip"),
        1,
        "only a Minecraft",
    );
}

#[test]
fn an_export_has_a_material_for_each_texture_with_its_alpha_tint_and_glow() {
    let folder = TempDir::new().unwrap();
    let mut pack = stone(RED);
    let mut leaves = element([0.0; 3], [16.0; 3], "#oak_leaves");
    for side in leaves["faces"].as_object_mut().unwrap().values_mut() {
        side["tintindex"] = json!(0);
    }
    pack.cube("oak_leaves", "oak_leaves").model("oak_leaves", &["oak_leaves"], &[leaves]);
    pack.texture("oak_leaves", [16, 16], |x, _| [255, 255, 255, 255 * (1 - x as u8 % 2)]);
    pack.picture("textures/colormap", "foliage", [256, 256], |_, _| [20, 180, 60, 255]);
    pack.cube("mod:jelly", "jelly").texture("jelly", [17, 17], |_, _| [1, 2, 3, 100]);
    pack.cube("glowstone", "glowstone")
        .plain("glowstone", [255, 230, 150, 255])
        .write(&folder.path().join("p.zip"));
    let row = ["stone", "stone", "stone", "air", "oak_leaves", "mod:jelly", "air", "glowstone"];
    write_schematic(&folder.path().join("a.schem"), [8, 1, 1], |[x, ..]| row[x as usize]);
    let (glb, notes) = export(folder.path(), "a.schem --pack p.zip");
    let materials = glb.json["materials"].as_array().unwrap();
    let material = |name: &str| materials.iter().find(|it| it["name"] == name).unwrap();
    assert_eq!((materials.len(), &*notes), (4, "[]"));
    assert_eq!(
        ["stone", "oak_leaves", "jelly"].map(|it| &material(it)["alphaMode"]),
        [&json!("OPAQUE"), &json!("MASK"), &json!("BLEND")]
    );
    assert!(
        material("glowstone").get("emissiveTexture").is_some()
            && material("stone").get("emissiveTexture").is_none()
    );
    assert_eq!(
        [glb.textures["oak_leaves"][0], glb.textures["jelly"][288]],
        [[20, 180, 60, 255], [1, 2, 3, 100]]
    );
    // The row of stone merges into one box, along which its texture repeats.
    let stone = Vec::from_iter(glb.triangles.iter().filter(|it| it.0 == "stone"));
    assert!(
        stone.len() == 12
            && stone
                .iter()
                .all(|(_, [a, b, _], [u, v, _])| (a.distance(*b) - u.distance(*v)).abs() < 1e-4)
    );
    assert_eq!(glb.json["samplers"][0]["wrapS"], 10497);
}

#[test]
fn a_bad_file_costs_its_block_its_look_with_one_note() {
    let folder = TempDir::new().unwrap();
    let row = ["stone", "oak_stairs", "clay", "mod:thing", "sand"];
    write_schematic(&folder.path().join("a.schem"), [5, 1, 1], |[x, ..]| row[x as usize]);
    let mut pack = stone(RED);
    pack.file("blockstates", "oak_stairs.json", "{ \"variants\": ")
        .cube("clay", "clay")
        .cube("sand", "gone");
    pack.file("textures/block", "clay.png", "no picture")
        .states("mod:thing", json!({ "variants": { "": { "model": "block/a" } } }));
    pack.file("models/block", "a.json", r#"{ "parent": "block/a" }"#)
        .write(&folder.path().join("p.zip"));
    let (glb, notes) = export(folder.path(), "a.schem --pack p.zip");
    let (plain, _) = export(folder.path(), "a.schem");
    assert!(
        notes.matches("a bad file").count() == 1
            && ["clay.png", "its parents loop", "oak_stairs.json", "), sand"]
                .iter()
                .all(|it| notes.contains(it)),
        "{notes}"
    );
    assert_eq!((glb.textures["stone"][0], glb.area(|_| true)), (RED, plain.area(|_| true)));
    assert!(
        ["clay", "sand", "oak_planks"]
            .iter()
            .all(|&name| glb.textures[name] == plain.textures[name])
    );
}

#[test]
fn a_texture_alone_dresses_a_built_in_shape_and_a_chest_takes_its_textures_colour() {
    let mut pack = Pack::default();
    pack.plain("oak_planks", RED).picture("textures/entity/chest", "normal", [64, 64], |_, _| BLUE);
    pack.states("chest", json!({ "variants": { "": { "model": "block/chest" } } })).model(
        "chest",
        &[],
        &[],
    );
    let registry = registry(&pack);
    let mean = |state| {
        let sprite = facets(&registry, state)[0].paint.sprite;
        registry.catalogue().snapshot().sprites[usize::from(sprite)].image.mean().0
    };
    assert!(mean("oak_stairs").x > 0.5 && mean("oak_stairs").z < 0.01);
    assert!(mean("chest").z > 10.0 * mean("chest").x);
    assert_eq!(facets(&registry, "chest").len(), facets(&Registry::built_in(), "chest").len());
}

#[test]
fn variants_follow_their_weights_and_the_position() {
    let mut pack = Pack::default();
    for (name, height) in [("low", 2.0), ("high", 9.0)] {
        pack.model(name, &["a"], &[element([0.0; 3], [16.0, height, 16.0], "#a")]);
    }
    pack.states("mod:b", json!({ "variants": { "": [{ "model": "block/low", "weight": 3 }, { "model": "block/high" }] } }));
    let registry = registry(pack.plain("a", RED));
    let entry = entry(&registry, "mod:b");
    let cells = Aabb::from_corners([-20, -1, -20].into(), [19, 1, 19].into()).cells();
    let low = cells.filter(|&at| entry.facets(at).eq(entry.parts[0][0].1.clone())).count();
    assert!((3450..3750).contains(&low), "{low} of 4800");
}

#[test]
fn only_the_states_that_are_named_count_towards_the_limit_of_looks() {
    let mut pack = Pack::default();
    // Each pair of blocks has 8,192 distinct appearances when dry, and as many when waterlogged.
    for block in 0..5 {
        let part = |bit: u32| {
            let name = format!("m{block}_{bit}");
            pack.model(
                &name,
                &["a"],
                &[element([1.0, bit as f32, 1.0], [2.0, bit as f32 + 1.0, 2.0], "#a")],
            );
            json!({ "when": { format!("p{}", bit / 4): (0..16).filter(|n| n >> (bit % 4) & 1 == 1).map(|n| n.to_string()).collect::<Vec<_>>().join("|") }, "apply": { "model": format!("block/{name}") } })
        };
        let parts = Vec::from_iter((0..12).map(part));
        for copy in 0..2 {
            let turned = parts.iter().cloned().map(|mut part| {
                part["apply"]["y"] = json!(90 * copy);
                part
            });
            pack.states(
                &format!("mod:b{block}{copy}"),
                json!({ "multipart": Vec::from_iter(turned) }),
            );
        }
    }
    let registry = registry(pack.plain("a", RED));
    assert_eq!(registry.resolve("mod:b41[p0=15,p1=15,p2=15]").problem, None);
    assert_eq!(registry.catalogue().snapshot().ids().len(), 3, "air, stone and that state");

    let states = (0..2 * 4096).flat_map(|n| {
        let [p0, p1, p2, wet] = [n % 16, n / 16 % 16, n / 256 % 16, n / 4096];
        let properties = format!("p0={p0},p1={p1},p2={p2},waterlogged={}", wet == 1);
        (0..10).map(move |block| format!("mod:b{}{}[{properties}]", block / 2, block % 2))
    });
    let is_left_out =
        |it: &Resolved| it.problem.as_ref().is_some_and(|it| it.kind == ProblemKind::NoRoom);
    let first_left_out = states.map(|state| registry.resolve(&state)).find(is_left_out);
    assert_eq!(first_left_out.unwrap().id, registry.id("stone"));
}

#[test]
fn sponge_schematics_of_each_version_are_counted_from_their_lowest_block() {
    let folder = TempDir::new().unwrap();
    let state = |[x, y, z]: [i32; 3]| match (x, y) {
        (0, _) | (_, 0) => "minecraft:air".to_owned(),
        (1, _) => format!("minecraft:note_block[note={z},n={y}]"),
        _ => "minecraft:stone".to_owned(),
    };
    for version in 1..=3 {
        let bytes = fastnbt::to_bytes(&sponge(version, [4, 9, 20], state)).unwrap();
        for (name, bytes) in [("a.schem", bytes.clone()), ("a.download", anvil::gzip(&bytes))] {
            fs::write(folder.path().join(name), bytes).unwrap();
            let found = info(folder.path(), name);
            assert_eq!(
                found["blocks"],
                json!({ "minecraft:note_block": 160, "minecraft:stone": 320 })
            );
            assert_eq!(found["bounds"], json!([[0, 0, 0], [2, 7, 19]]));
        }
    }
    assert_eq!(
        info(folder.path(), "a.schem --box 1,0,0,5,0,1")["blocks"],
        json!({ "minecraft:stone": 4 })
    );
}

#[test]
fn a_bad_schematic_gets_one_message() {
    let folder = TempDir::new().unwrap();
    let with = |side: i16, data: Vec<i8>| {
        let data = fastnbt::ByteArray::new(data);
        let file = nbt!({ "Width": side, "Height": side, "Length": side, "Palette": { "stone": 0 }, "BlockData": data });
        anvil::gzip(&fastnbt::to_bytes(&file).unwrap())
    };
    for (bytes, cause) in [
        (with(-1, vec![0]), "65535 by 65535 by 65535"),
        (with(2, vec![0; 7]), "fewer blocks"),
        (with(1, vec![5]), "not in its palette"),
        (with(2, vec![0; 8])[..30].to_vec(), "cut short"),
        (b"hello".to_vec(), "not a schematic"),
    ] {
        fs::write(folder.path().join("a.schem"), bytes).unwrap();
        assert_fails(&mut bitvox(folder.path(), "info a.schem"), 1, cause);
    }
}

#[test]
fn numbered_blocks_join_their_neighbours_across_chunks_as_todays_states_do() {
    // Each block's position, pre-1.13 `id:data` and modern state. The chunk border is at x = 16.
    let blocks = [
        ([15, 1, 1], "85", "oak_fence[east=true]"),
        ([16, 1, 1], "85", "oak_fence[west=true,east=true]"),
        ([17, 1, 1], "1", "stone"),
        ([15, 1, 4], "53", "oak_stairs[facing=east,shape=outer_left]"),
        ([16, 1, 4], "53:3", "oak_stairs[facing=north]"),
        ([15, 1, 7], "102", "glass_pane[east=true]"),
        ([16, 1, 7], "101", "iron_bars[west=true]"),
        ([15, 1, 10], "139", "cobblestone_wall[east=low]"),
        ([16, 1, 10], "139", "cobblestone_wall[west=low]"),
        ([3, 15, 3], "64:1", "oak_door[facing=south,hinge=right]"),
        ([3, 16, 3], "64:9", "oak_door[facing=south,hinge=right,half=upper]"),
        ([5, 15, 3], "175:4", "rose_bush"),
        ([5, 16, 3], "175:10", "rose_bush[half=upper]"),
    ];
    let folder = TempDir::new().unwrap();
    for (world, layout) in [("old", ChunkFormat::Numbers), ("new", ChunkFormat::Flat)] {
        let name = |at: [i32; 3]| match (blocks.iter().find(|block| block.0 == at), layout) {
            (found, ChunkFormat::Numbers) => found.map_or("0", |block| block.1).to_owned(),
            (found, _) => format!("minecraft:{}", found.map_or("air", |block| block.2)),
        };
        let chunk = |at| (at, anvil::zlib(&anvil::chunk(layout, at, 0..2, ("plains", 1), name)));
        anvil::write(&folder.path().join(world), [[0, 0], [1, 0]].map(chunk));
    }
    for flags in ["", "--box 0,0,0,15,30,15"] {
        let [old, new] =
            ["old", "new"].map(|world| export(folder.path(), &format!("{world} {flags}")).0);
        let sorted =
            |glb: &Glb| BTreeSet::from_iter(glb.triangles.iter().map(|it| format!("{it:?}")));
        let differing = Vec::from_iter(sorted(&old).symmetric_difference(&sorted(&new)).cloned());
        assert!(differing.is_empty() && old.triangles.len() > 90, "{flags}: {differing:?}");
    }
    assert_eq!(info(folder.path(), "old")["blocks"], info(folder.path(), "new")["blocks"]);
}

/// `BITVOX_PUBLIC_BUILDS` names a folder that holds one street, saved both before and after
/// Minecraft upgraded its format, and schematics described by `schematics/expected.json`.
#[test]
#[ignore = "needs BITVOX_PUBLIC_BUILDS"]
fn public_builds_have_their_blocks_and_the_old_street_its_area() {
    let builds = std::env::var("BITVOX_PUBLIC_BUILDS").unwrap();
    let folder = TempDir::new().unwrap();
    let [old, new] = ["street-1.12", "street-upgraded"]
        .map(|name| export(folder.path(), &format!("{builds}/{name}")).0.area(|_| true));
    println!("the old street's area is {old:.1}, and the upgraded one's {new:.1}");
    assert!((old / new - 1.0).abs() < 0.005);
    let schematics = Path::new(&builds).join("schematics");
    let expected: Value =
        serde_json::from_slice(&fs::read(schematics.join("expected.json")).unwrap()).unwrap();
    for (file, expected) in expected.as_object().unwrap() {
        let found = info(&schematics, file);
        assert_eq!(
            [&found["size"], &found["blocks"]],
            [&expected["size"], &expected["blocks"]],
            "{file}"
        );
        let schematic = Schematic::open(&Disk, &schematics.join(file)).unwrap();
        let probes: Vec<(i32, i32, i32, String)> =
            serde_json::from_value(expected["probes"].clone()).unwrap();
        for (x, y, z, state) in probes {
            // The order of a state's properties means nothing.
            let parts =
                |state: &str| BTreeSet::from_iter(state.split(['[', ',', ']']).map(str::to_owned));
            let found = state_at(&schematic, [x, y, z]);
            assert_eq!(parts(&found), parts(&state), "{file} at {x}, {y}, {z}");
        }
    }
    let house = info(&schematics, "viking-house1.schematic");
    let counts = house["blocks"].as_object().unwrap().values();
    assert_eq!(counts.filter_map(Value::as_u64).sum::<u64>(), 2492);
}
