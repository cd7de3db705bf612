//! Tests of saving scenes as `.schem` and `.litematic`. The files are also read back with `fastnbt`.

use std::fs::{self, File};
use std::path::Path;

use bitvox::internal::*;
use fastnbt::{Value as Nbt, nbt};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use super::schematic_formats::{mcedit, state_at, with};
use super::{info, write_schematic};
use crate::command::{assert_fails, bitvox, statistics};

fn export(folder: &Path, arguments: &str) -> Value {
    statistics(&mut bitvox(folder, &format!("mesh --pack none {arguments}")))
}

fn open(path: &Path) -> Schematic {
    Schematic::open(&Disk, path).unwrap()
}

/// A written file's NBT, as JSON.
fn read_nbt(path: &Path) -> Value {
    let file: Nbt =
        fastnbt::from_reader(flate2::read::GzDecoder::new(File::open(path).unwrap())).unwrap();
    serde_json::to_value(file).unwrap()
}

fn assert_same_blocks(first: &Schematic, second: &Schematic) {
    let (bounds, states) = first.count(Aabb::EVERYWHERE);
    assert_eq!(second.count(Aabb::EVERYWHERE), (bounds, states));
    let bounds = bounds.unwrap();
    for at in bounds.cells().step_by(1 + bounds.volume() / 3001) {
        assert_eq!(state_at(first, at.into()), state_at(second, at.into()), "{at}");
    }
}

#[test]
fn a_schematic_with_hundreds_of_states_comes_back_from_both_formats() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    let state = |[x, y, z]: [i32; 3]| match (7 * x + 31 * y + 101 * z) % 340 {
        300.. => "minecraft:air".to_owned(),
        number => format!("mod:é{}[age={}]", number / 10, number % 10),
    };
    write_schematic(&path("a.schem"), [19, 5, 18], state);
    export(folder.path(), "a.schem -o b.litematic");
    export(folder.path(), "b.litematic -o c.schem");
    assert_same_blocks(&open(&path("a.schem")), &open(&path("b.litematic")));
    assert_same_blocks(&open(&path("a.schem")), &open(&path("c.schem")));

    let report = export(folder.path(), "a.schem --box 3,1,4,9,2,17 -o part.schem");
    assert_eq!(report["size"], json!([7, 2, 14]));
    assert_eq!(state_at(&open(&path("part.schem")), [1, 0, 3]), state([4, 1, 7]));
    let empty = "mesh a.schem --box 50,0,0,60,9,9 -o none.schem";
    assert_fails(&mut bitvox(folder.path(), empty), 1, "nothing in that --box");
}

#[test]
fn the_order_of_a_states_properties_does_not_matter() {
    let folder = TempDir::new().unwrap();
    let states = ["mod:pipe[b=1,a=2]", "mod:pipe[a=2,b=1]"];
    write_schematic(&folder.path().join("a.schem"), [2, 1, 1], |[x, ..]| states[x as usize]);
    export(folder.path(), "a.schem -o b.schem");
    let palette = &read_nbt(&folder.path().join("b.schem"))["Palette"];
    assert_eq!(*palette, json!({ "minecraft:air": 0, "mod:pipe[a=2,b=1]": 1 }));
}

#[test]
fn a_worlds_box_keeps_its_states_its_version_and_its_block_entities_to_the_byte() {
    let folder = TempDir::new().unwrap();
    let block = |at: [i32; 3]| match at {
        [-3, 5, 7] | [-12, 5, 7] => "minecraft:chest".to_owned(),
        [_, 4, _] => "minecraft:grass_path".to_owned(),
        _ => "minecraft:cave_air".to_owned(),
    };
    let items =
        nbt!([{ "Slot": 3i8, "id": "minecraft:bow", "tag": { "weight": 1.5f32, "Name": "家😀" } }]);
    let chest =
        |x: i32| nbt!({ "id": "minecraft:chest", "x": x, "y": 5, "z": 7, "Items": items.clone() });
    let chunk = anvil::chunk(ChunkFormat::Flat, [-1, 0], 0..1, ("plains", 1), block);
    let chunk = with(chunk, "block_entities", Nbt::List(vec![chest(-3), chest(-12)]));
    anvil::write(
        &folder.path().join("w"),
        [([-1, 0], anvil::zlib(&with(chunk, "DataVersion", nbt!(2586))))],
    );

    let report = export(folder.path(), "w --box -5,0,6,-1,99,8 -o a.schem");
    assert_eq!(
        [&report["voxels"], &report["block_entities"], &report["data_version"]],
        [16, 1, 2586]
    );
    export(folder.path(), "a.schem -o b.litematic");
    export(folder.path(), "b.litematic -o c.schem");
    let [first, last] =
        ["a.schem", "c.schem"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(first == last);

    let file = read_nbt(&folder.path().join("b.litematic"));
    let region = &file["Regions"]["b"];
    let expected = json!([{ "id": "minecraft:chest", "x": 2, "y": 1, "z": 1, "Items": items }]);
    assert_eq!(region["TileEntities"], expected);
    assert_eq!(region["BlockStatePalette"][2]["Name"], "minecraft:grass_path");
    assert_eq!([&file["Version"], &file["MinecraftDataVersion"]], [5, 2586]);
}

#[test]
fn blocks_from_before_1_13_are_written_as_1_13_has_them() {
    let folder = TempDir::new().unwrap();
    let blocks = [([0, 0, 0], 63, 4), ([1, 0, 0], 54, 2), ([2, 0, 0], 44, 0), ([3, 0, 0], 31, 1)];
    let entities = nbt!([
        { "id": "Sign", "x": 0, "y": 0, "z": 0, "Text1": "To the \"mine\"" },
        { "id": "Chest", "x": 1, "y": 0, "z": 0, "Items": [
            { "id": "minecraft:wool", "Damage": 14i16 },
            { "id": "minecraft:dye", "Damage": 4i16 },
            { "id": 50i16, "Damage": 0i16 },
            { "id": "minecraft:bow" },
        ] },
    ]);
    let old = with(mcedit([4, 1, 1], &blocks), "TileEntities", entities);
    fs::write(folder.path().join("a.schematic"), fastnbt::to_bytes(&old).unwrap()).unwrap();
    export(folder.path(), "a.schematic -o b.litematic");

    let file = read_nbt(&folder.path().join("b.litematic"));
    let region = &file["Regions"]["b"];
    let names = |list: &Value, key: &str| {
        let items = list.as_array().unwrap().iter();
        Vec::from_iter(items.map(|it| it[key].as_str().unwrap().replace("minecraft:", "")))
    };
    assert_eq!(file["MinecraftDataVersion"], 1631);
    assert_eq!(
        names(&region["BlockStatePalette"], "Name"),
        ["air", "chest", "grass", "sign", "stone_slab"]
    );
    assert_eq!(names(&region["TileEntities"], "id"), ["sign", "chest"]);
    assert_eq!(region["TileEntities"][0]["Text1"], r#"{"text":"To the \"mine\""}"#);
    let items = names(&region["TileEntities"][1]["Items"], "id");
    assert_eq!(items, ["red_wool", "lapis_lazuli", "torch", "bow"]);
}

#[test]
fn colours_become_blocks_that_stay_put_and_only_lamps_glow() {
    let folder = TempDir::new().unwrap();
    fs::copy("examples/lighthouse.vox", folder.path().join("a.vox")).unwrap();
    let report = statistics(&mut bitvox(folder.path(), "mesh a.vox -o a.schem"));
    let model = info(folder.path(), "a.vox");
    assert_eq!([&report["voxels"], &report["size"]], [&model["voxels"], &model["size"]]);
    let count = |counts: &Value, words: &[&str]| -> u64 {
        let counts = counts.as_object().unwrap().iter();
        let matching = counts.filter(|(name, _)| words.iter().any(|word| name.ends_with(word)));
        matching.map(|(_, count)| count.as_u64().unwrap()).sum()
    };
    let blocks = &info(folder.path(), "a.schem --pack none")["blocks"];
    let lamps = count(blocks, &["glowstone", "sea_lantern", "shroomlight"]);
    assert!(lamps > 0 && lamps == count(&model["materials"], &["emissive"]), "{blocks}");
    assert_eq!(count(blocks, &["glass"]), count(&model["materials"], &["glass"]));
    assert_eq!(count(blocks, &[":sand", "gravel", "powder"]), 0);
    assert!(blocks.as_object().unwrap().len() > 10, "{blocks}");
}

#[test]
fn a_box_that_no_schematic_can_hold_is_refused() {
    let folder = TempDir::new().unwrap();
    let blocks = nbt!([{ "pos": [0, 0, 0], "state": 0 }, { "pos": [70_000, 0, 0], "state": 0 }]);
    let structure = nbt!({ "size": [1, 1, 1], "palette": [{ "Name": "stone" }], "blocks": blocks });
    fs::write(folder.path().join("a.nbt"), fastnbt::to_bytes(&structure).unwrap()).unwrap();
    assert_fails(&mut bitvox(folder.path(), "mesh a.nbt -o a.schem"), 1, "span 70001 by 1 by 1");
    assert!(!folder.path().join("a.schem").exists());
}

#[test]
#[ignore = "needs BITVOX_PUBLIC_BUILDS"]
fn public_builds_schematics_make_the_round_trip() {
    let builds = std::env::var_os("BITVOX_PUBLIC_BUILDS").unwrap();
    let files = fs::read_dir(Path::new(&builds).join("schematics")).unwrap();
    let paths =
        files.map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("expected.json"));
    let paths = Vec::from_iter(paths);
    assert!(!paths.is_empty());
    for path in paths {
        let folder = TempDir::new().unwrap();
        let report = statistics(bitvox(folder.path(), "mesh --pack none -o a.schem").arg(&path));
        export(folder.path(), "a.schem -o b.litematic");
        export(folder.path(), "b.litematic -o c.schem");
        let [first, last] = ["a.schem", "c.schem"].map(|name| folder.path().join(name));
        assert!(fs::read(&first).unwrap() == fs::read(last).unwrap(), "{path:?}");
        let original = open(&path);
        if original.data_version.is_some_and(|version| report["data_version"] == version) {
            assert_same_blocks(&original, &open(&first));
        } else {
            assert_eq!(report["voxels"], original.count(Aabb::EVERYWHERE).1.values().sum::<u64>());
        }
    }
}
