//! Tests of MCEdit, Litematica and structure block schematics. Sponge schematics are tested in
//! `resource_packs.rs`.

use std::collections::BTreeMap;
use std::fs;

use bitvox::internal::*;
use fastnbt::{ByteArray, LongArray, Value as Nbt, nbt};
use serde_json::json;
use tempfile::TempDir;

use super::publishing::PublishFixture;
use super::{anvil, info};
use crate::command::{assert_fails, bitvox, statistics};

fn parse(file: &Nbt) -> Schematic {
    Schematic::parse(&fastnbt::to_bytes(file).unwrap()).unwrap()
}

pub fn state_at(schematic: &Schematic, at: [i32; 3]) -> String {
    let (_, states) = schematic.count(Aabb::from_corners(at.into(), at.into()));
    states.into_keys().next().unwrap_or_else(|| "air".to_owned())
}

pub fn with(mut file: Nbt, name: &str, value: Nbt) -> Nbt {
    let Nbt::Compound(fields) = &mut file else { panic!("it has no fields") };
    fields.insert(name.to_owned(), value);
    file
}

fn bytes(bytes: &[u8]) -> Nbt {
    Nbt::ByteArray(ByteArray::new(bytes.iter().map(|&byte| byte as i8).collect()))
}

/// Builds an MCEdit schematic from the position, numeric id and data value of each block.
pub fn mcedit([x, y, z]: [i16; 3], blocks: &[([i16; 3], u8, u8)]) -> Nbt {
    let mut arrays = [(); 2].map(|()| vec![0; (x * y * z) as usize]);
    for &(at, number, variant) in blocks {
        let place = (at[0] + x * (at[2] + z * at[1])) as usize;
        arrays[0][place] = number;
        arrays[1][place] = variant;
    }
    let [numbers, variants] = arrays.map(|array| bytes(&array));
    nbt!({ "Width": x, "Height": y, "Length": z, "Materials": "Alpha", "Blocks": numbers, "Data": variants })
}

fn palette(names: &[&str]) -> Nbt {
    Nbt::List(names.iter().map(|&name| nbt!({ "Name": name })).collect())
}

/// Builds one region of a Litematica schematic, packing its palette indices a bit at a time.
fn region(corner: [i32; 3], size: [i32; 3], names: &[&str], indices: &[usize]) -> Nbt {
    let bits = (2..).find(|&bits| names.len() <= 1 << bits).unwrap();
    let mut longs = vec![0i64; (indices.len() * bits).div_ceil(64)];
    for bit in 0..indices.len() * bits {
        longs[bit / 64] |= (indices[bit / bits] as i64 >> (bit % bits) & 1) << (bit % 64);
    }
    let [corner, size] = [corner, size].map(|[x, y, z]| nbt!({ "x": x, "y": y, "z": z }));
    let palette = palette(names);
    let longs = LongArray::new(longs);
    nbt!({ "Position": corner, "Size": size, "BlockStatePalette": palette, "BlockStates": longs })
}

fn litematic(regions: &[Nbt]) -> Nbt {
    let named = regions.iter().enumerate().map(|(name, it)| (name.to_string(), it.clone()));
    let regions = Nbt::Compound(named.collect());
    nbt!({ "Version": 6, "MinecraftDataVersion": 3465, "Regions": regions })
}

/// Builds a structure block file from positions and palette indices. The caller adds the palette.
fn structure([x, y, z]: [i32; 3], blocks: &[([i32; 3], i32)]) -> Nbt {
    let block = |&([x, y, z], state): &([i32; 3], i32)| nbt!({ "pos": [x, y, z], "state": state });
    let blocks = Nbt::List(blocks.iter().map(block).collect());
    nbt!({ "DataVersion": 3955, "size": [x, y, z], "blocks": blocks })
}

#[test]
fn mcedits_numbers_take_their_states_from_neighbours_and_tile_entities() {
    let blocks = [
        ([0, 0, 0], 85, 0, "oak_fence east=true"),
        ([1, 0, 0], 1, 3, "diorite"),
        ([0, 0, 2], 53, 0, "oak_stairs facing=east shape=outer_left"),
        ([1, 0, 2], 53, 3, "oak_stairs facing=north"),
        ([3, 0, 4], 64, 1, "oak_door facing=south hinge=right"),
        ([3, 1, 4], 64, 9, "oak_door facing=south hinge=right half=upper"),
        ([3, 0, 1], 26, 0, "blue_bed"),
        ([3, 1, 1], 26, 0, "red_bed"),
    ];
    let entities =
        nbt!([{ "x": 3, "y": 0, "z": 1, "color": 11 }, { "x": 9, "y": (-1), "z": 1, "color": 2 }]);
    let file = mcedit([4, 2, 5], &blocks.map(|it| (it.0, it.1, it.2)));
    let schematic = parse(&with(file, "TileEntities", entities));
    for (at, _, _, parts) in blocks {
        let state = state_at(&schematic, at.map(i32::from));
        assert!(parts.split(' ').all(|part| state.contains(part)), "{state} is not {parts}");
    }
    assert_eq!(schematic.data_version, Some(1343));
}

#[test]
fn a_mods_number_has_its_high_bits_in_the_order_of_the_tool_that_wrote_it() {
    let plain = mcedit([3, 1, 1], &[([0, 0, 0], 1, 0), ([1, 0, 0], 1, 0), ([2, 0, 0], 200, 0)]);
    let packed = with(plain.clone(), "AddBlocks", bytes(&[0x20]));
    let mapping = nbt!({ "minecraft:stone": 1i16, "mod:ore": 513i16, "mod:pipe": 200i16 });
    for (file, expected) in [
        (packed.clone(), ["minecraft:stone", "513", "minecraft:chorus_flower"]),
        (with(packed, "SchematicaMapping", mapping), ["mod:ore", "minecraft:stone", "mod:pipe"]),
        (with(plain, "Add", bytes(&[1, 0, 15])), ["257", "minecraft:stone", "4040"]),
    ] {
        let states = [0, 1, 2].map(|x| state_at(&parse(&file), [x, 0, 0]));
        assert_eq!(states.each_ref().map(|state| state.split('[').next().unwrap()), expected);
    }
}

#[test]
fn litematicas_regions_may_run_backwards_overlap_and_have_indices_that_span_longs() {
    let names = ["a", "b", "c", "d", "e"];
    let indices = Vec::from_iter((0..72).map(|it| it % 5));
    let schematic = parse(&litematic(&[
        region([-7, 10, 5], [-4, 3, -6], &names, &indices),
        region([-10, 10, 0], [6, 1, 1], &["air", "cave_air", "f"], &[0, 1, 0, 0, 0, 2]),
        region([9999, 9999, 9999], [0, 1, 1], &[], &[]),
    ]));
    for (place, at) in Aabb::from_corners([0; 3].into(), [3, 2, 5].into()).cells().enumerate() {
        assert_eq!(state_at(&schematic, at.into()), names[place % 5], "{at}");
    }
    assert_eq!([4, 5].map(|x| state_at(&schematic, [x, 0, 0])), ["air", "f"]);
    assert_eq!(schematic.data_version, Some(3465));
}

#[test]
fn a_structure_has_any_form_of_palette_and_air_where_it_is_void_or_says_nothing() {
    let file = structure([4, 3, 2], &[([0, 0, 0], 1), ([1, 1, 0], 0), ([3, 2, 1], 0)]);
    let old = nbt!([{ "Name": "log", "Properties": { "b": "1", "a": "x" } }, { "Name": "minecraft:structure_void" }]);
    let new = nbt!([{ "id": "log", "properties": { "b": 1, "a": "x" } }, { "": "structure_void" }]);
    for (field, entries, state) in [
        ("palette", old.clone(), "log[a=x,b=1]"),
        ("palette", new, "log[a=x,b=1]"),
        ("palette", nbt!(["stone", "structure_void"]), "stone"),
        ("palettes", Nbt::List(vec![old, palette(&["sand", "sand"])]), "log[a=x,b=1]"),
    ] {
        let schematic = parse(&with(file.clone(), field, entries));
        assert_eq!(schematic.count(Aabb::EVERYWHERE).1, BTreeMap::from([(state.to_owned(), 2)]));
        assert_eq!([[0, 0, 0], [2, 1, 1]].map(|at| state_at(&schematic, at)), [state; 2]);
        assert_eq!(schematic.data_version, Some(3955));
    }
}

#[test]
fn each_format_is_known_by_its_content_packed_or_not() {
    let folder = TempDir::new().unwrap();
    let stone = ["minecraft:stone"];
    for file in [
        mcedit([2, 2, 2], &[([1, 1, 1], 1, 0)]),
        litematic(&[region([5; 3], [1; 3], &stone, &[0])]),
        with(structure([2; 3], &[([1; 3], 0)]), "palette", palette(&stone)),
    ] {
        let raw = fastnbt::to_bytes(&file).unwrap();
        for (name, bytes) in [("a.schem", anvil::gzip(&raw)), ("a", anvil::gzip(&raw)), ("b", raw)]
        {
            fs::write(folder.path().join(name), bytes).unwrap();
            let found = info(folder.path(), name);
            assert_eq!(found["blocks"], json!({ "minecraft:stone": 1 }));
            assert_eq!(found["bounds"], json!([[0, 0, 0], [0, 0, 0]]));
        }
    }
}

#[test]
fn regions_far_apart_are_counted_exported_and_published() {
    let folder = TempDir::new().unwrap();
    let block = |at| region(at, [1; 3], &["minecraft:stone"], &[0]);
    let file = litematic(&[block([0; 3]), block([1_000_000, 2000, 1_000_000])]);
    fs::write(folder.path().join("a.litematic"), fastnbt::to_bytes(&file).unwrap()).unwrap();
    let found = info(folder.path(), "a.litematic");
    assert_eq!(found["blocks"], json!({ "minecraft:stone": 2 }));
    assert_eq!(found["size"], json!([1_000_001, 2001, 1_000_001]));
    let exported = statistics(&mut bitvox(folder.path(), "mesh a.litematic -o a.glb"));
    assert_eq!(exported["triangles"], 24);

    let fixture = PublishFixture::new();
    fs::copy(folder.path().join("a.litematic"), fixture.path("a.litematic")).unwrap();
    fixture.publish("a.litematic");
    assert!(fixture.pieces().len() < 60, "{}", fixture.pieces().len());
    assert_eq!(info(&fixture.path(""), "site")["blocks"], found["blocks"]);
}

#[test]
fn what_is_no_schematic_or_too_large_a_one_gets_one_message() {
    let folder = TempDir::new().unwrap();
    let block = |at| region(at, [1; 3], &["a"], &[0]);
    let stone = |file| with(file, "palette", palette(&["stone"]));
    let files = [
        (with(mcedit([1; 3], &[]), "Materials", nbt!("Pocket")), "Pocket Edition"),
        (with(mcedit([2; 3], &[]), "Data", bytes(&[0; 7])), "fewer blocks"),
        (litematic(&[block([i32::MIN; 3]), block([i32::MAX; 3])]), "4294967296 by"),
        (litematic(&[block([0; 3]), block([0, 1 << 24, 0])]), "16777216 along a side"),
        (litematic(&[region([0; 3], [33, 1, 1], &["a"], &[0])]), "fewer blocks"),
        (litematic(&[region([0; 3], [1; 3], &["a"], &[1])]), "not in its palette"),
        (stone(structure([1; 3], &[([1; 3], 0), ([i32::MAX; 3], 0)])), "2147483647 by"),
        (stone(structure([1, -1, 1], &[])), "negative"),
        (stone(structure([1; 3], &[([0; 3], -1)])), "not in its palette"),
        (
            with(structure([1; 3], &[]), "palette", palette(&vec!["a"; 65_537])),
            "65536 block states",
        ),
        (nbt!({ "Data": { "LevelName": "Home" } }), "a world's level.dat"),
        (nbt!({ "Inventory": [1] }), "not a schematic"),
    ];
    let files = files.map(|(file, cause)| (anvil::gzip(&fastnbt::to_bytes(&file).unwrap()), cause));
    let others = [
        (&b"\x0a\0\0\x03\x0e\0format_version\x01\0\0\0\x09\x0d\0block_indices"[..], "Bedrock"),
        (b"\x0a\0\0\x09\0\x06blocks", "cut short"),
        (b"", "not a schematic"),
    ];
    let all = files.into_iter().chain(others.map(|(bytes, cause)| (bytes.to_vec(), cause)));
    let names = ["a.schematic", "a.litematic", "a.nbt"].into_iter().cycle();
    for ((bytes, cause), name) in all.zip(names) {
        fs::write(folder.path().join(name), bytes).unwrap();
        assert_fails(&mut bitvox(folder.path(), &format!("info {name}")), 1, cause);
    }
}
