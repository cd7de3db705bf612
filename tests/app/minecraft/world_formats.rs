//! Checks that every version of Minecraft's chunk format, and every folder layout, is read
//! correctly.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use bitvox::internal::*;
use fastnbt::{LongArray, Value as NbtValue, nbt};
use glam::IVec3;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::anvil::{self, CHUNK_FORMATS, ChunkFormat};
use super::lod::coarse;
use super::{baked_text, disk, import, imported, info, meadow, meadows, no_cache, text_of, texts};
use crate::command::{assert_fails, bitvox, statistics};

/// Block names, each with its numeric id before Minecraft 1.13.
const BLOCKS: [(&str, u16); 5] =
    [("air", 0), ("stone", 1), ("grass_block", 2), ("water", 9), ("gold_block", 41)];

/// The colour of the block at position `at` when it is simplified to a plain cube, at LOD level 0.
fn cube(source: &WorldSource, at: IVec3) -> [u8; 3] {
    let key = ChunkKey::containing(at, 0, CellShape::Flattened);
    let mut chunk = read_chunk(source, key).unwrap();
    chunk.simplify_blocks(key, source);
    source.palette()[chunk.cell(key, at).material(source)].colour
}

/// A pseudo-random block index for a position. Sections have palettes of 1 to 700 entries. Their
/// packed indices take 4 to 10 bits, or no bits if the palette has one entry.
fn block(at: [i32; 3]) -> usize {
    let kinds = [1, 5, 17, 40, 700][(at[0] / 16 + at[1] / 16).rem_euclid(5) as usize];
    let mixed = IVec3::from(at).wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791));
    (1 + (mixed.x ^ mixed.y ^ mixed.z).unsigned_abs() as usize / 7 % kinds) % 700
}

fn name(layout: ChunkFormat, block: usize) -> String {
    match (BLOCKS.get(block), layout) {
        (Some(known), ChunkFormat::Numbers) => known.1.to_string(),
        (Some(known), _) => format!("minecraft:{}", known.0),
        (None, ChunkFormat::Numbers) => (300 + block).to_string(),
        (None, _) => format!("mod:thing{block}"),
    }
}

#[test]
fn a_world_of_every_layout_and_compression_is_read_block_for_block() {
    let folder = TempDir::new().unwrap();
    let mut chunks = Vec::new();
    let mut counts = BTreeMap::<_, u64>::new();
    let layout = |x: i32| CHUNK_FORMATS[x.rem_euclid(5) as usize];
    let heights = |x: i32| {
        if matches!(layout(x), ChunkFormat::Flat | ChunkFormat::Terse) { -3..2 } else { 0..5 }
    };
    fs::create_dir(folder.path().join("region")).unwrap();
    for (x, (z, method)) in
        (-2..3).flat_map(|x| (-2..).zip([1, 2, 3, 4, 130]).map(move |row| (x, row)))
    {
        let chunk = anvil::chunk(layout(x), [x, z], heights(x), ("minecraft:swamp", 6), |at| {
            name(layout(x), block(at))
        });
        let mut packed = anvil::packed(method % 128, &fastnbt::to_bytes(&chunk).unwrap());
        if method > 128 {
            fs::write(folder.path().join(format!("region/c.{x}.{z}.mcc")), &packed[1..]).unwrap();
            packed = vec![method];
        }
        chunks.push(([x, z], packed));
    }
    anvil::write(&folder.path().join("region"), chunks);

    let source = imported(folder.path(), no_cache());
    let mut sampler = VoxelSampler::new(&*source);
    let registry = Registry::built_in();
    let expected = BLOCKS.map(|known| baked_text(&registry, known.0));
    for at in (Aabb { low: IVec3::new(-32, -50, -32), high: IVec3::new(48, 82, 48) }).cells() {
        let block = if heights(at.x >> 4).contains(&(at.y >> 4)) { block(at.into()) } else { 0 };
        let known = BLOCKS.get(block);
        let found = text_of(&*source, sampler.cell(at));
        assert_eq!(found, expected[known.map_or(1, |_| block)], "{at}");
        if block != 0 {
            *counts
                .entry(name(known.map_or(layout(at.x >> 4), |_| ChunkFormat::Flat), block))
                .or_default() += 1;
        }
    }
    let found = info(folder.path(), ".");
    assert!(found["blocks"] == json!(counts));
    assert_eq!(
        [&found["chunks"], &found["damaged"], &found["bounds"]],
        [&json!(25), &json!(0), &json!([[-32, -48, -32], [47, 79, 47]])]
    );
    assert!(matches!(&source.notes()[..], [note] if note.text.contains("unknown blocks")));
}

#[test]
fn whole_land_shows_whatever_upgrades_and_painters_call_it_and_the_rest_is_counted() {
    let folder = TempDir::new().unwrap();
    let masks = nbt!({ "AIR": LongArray::new(vec![1]) });
    let whole = [
        nbt!({ "Status": "full" }),
        nbt!({ "status": "minecraft:full" }),
        nbt!({ "Level": { "Status": "fullchunk" } }),
        nbt!({ "Level": { "Status": "mobs_spawned" } }),
        nbt!({ "Level": { "Status": "finalized" } }),
        nbt!({ "Level": { "Status": "spawn" } }),
        nbt!({ "Level": { "Status": "heightmaps" } }),
        nbt!({ "Level": { "Status": "decorated", "hasLegacyStructureData": 1i8 } }),
        nbt!({ "Status": "minecraft:features", "hasLegacyStructureData": 1i8 }),
        nbt!({ "Status": "empty", "below_zero_retrogen": { "target_status": "minecraft:heightmaps" } }),
        nbt!({ "Status": "empty", "below_zero_retrogen": { "target_status": "features" }, "hasLegacyStructureData": 1i8 }),
        nbt!({ "status": "minecraft:noise_biomes", "retrogen": { "target_status": "minecraft:full" } }),
        nbt!({ "Status": "liquid_carvers" }),
        nbt!({ "Status": "minecraft:carvers", "CarvingMasks": {} }),
        nbt!({ "Status": "features", "CarvingMasks": {} }),
    ];
    let begun = [
        nbt!({ "Status": "minecraft:features" }),
        nbt!({ "status": "minecraft:terrain" }),
        nbt!({ "Status": "structure_starts", "CarvingMasks": {} }),
        nbt!({ "Status": "liquid_carvers", "CarvingMasks": masks.clone() }),
        nbt!({ "Level": { "Status": "decorated", "CarvingMasks": masks } }),
        nbt!({ "Status": "minecraft:carvers", "carving_mask": LongArray::new(vec![1]) }),
        nbt!({ "Status": "empty", "below_zero_retrogen": { "target_status": "noise" } }),
    ];
    let chunks = (0..).zip(whole.iter().chain(&begun)).map(|(x, chunk)| {
        let NbtValue::Compound(mut fields) = chunk.clone() else { unreachable!() };
        let sections = nbt!([{ "Y": 0i8, "block_states": { "palette": ["stone"] } }]);
        fields.insert("sections".to_owned(), sections);
        ([x, 0], anvil::zlib(&NbtValue::Compound(fields)))
    });
    anvil::write(folder.path(), chunks);
    fs::write(folder.path().join("r.5.5.mca"), "").unwrap();
    let found = info(folder.path(), ".");
    assert_eq!(
        ["chunks", "unfinished", "damaged"].map(|key| &found[key]),
        [whole.len(), begun.len(), 0].map(|count| json!(count)).each_ref()
    );
    assert_eq!(found["bounds"][1][0], 16 * whole.len() - 1);
    // Chunks that are read again at full detail must not be counted twice in the note.
    let source = imported(folder.path(), no_cache());
    let note = "unfinished chunks are left out: 7";
    assert_eq!(source.ceiling([16 * whole.len() as i32, 0].into()), 16);
    assert_eq!(texts(&source), [note]);
    for command in ["info .", "mesh ."] {
        let output = bitvox(folder.path(), command).output().unwrap();
        assert_eq!(String::from_utf8(output.stderr).unwrap(), format!("note: .: {note}\n"));
    }
}

/// Writes and imports a world of one chunk, whose only section is `section`.
fn with_section(section: NbtValue) -> (TempDir, Arc<WorldSource>) {
    let folder = TempDir::new().unwrap();
    let chunk = nbt!({ "Status": "full", "sections": [section] });
    anvil::write(folder.path(), [([0, 0], anvil::zlib(&chunk))]);
    let source = imported(folder.path(), no_cache());
    (folder, source)
}

#[test]
fn entries_that_no_block_uses_do_no_harm_and_get_no_note() {
    for (entries, longs) in [(3, 256), (40, 256), (40, 410), (5000, 1024), (3, 0), (1, 7)] {
        let entry = |place| match place {
            0 => nbt!({ "Name": "stone" }),
            1 => nbt!({}),
            2 => nbt!({ "Name": "poppy" }),
            _ => nbt!({ "Name": format!("mod:gone{place}") }),
        };
        let palette = Vec::from_iter((0..entries).map(entry));
        let data = LongArray::new(vec![i64::from(entries == 1); longs]);
        let (folder, source) =
            with_section(nbt!({ "Y": 0, "block_states": { "palette": palette, "data": data } }));
        assert_eq!(info(folder.path(), ".")["blocks"], json!({ "stone": 4096 }), "{entries}");
        assert!(
            source.notes().is_empty() && VoxelSampler::new(&*source).voxel(IVec3::ZERO) > Some(0)
        );
    }
}

#[test]
fn corals_pickles_and_conduits_are_wet_unless_they_say_otherwise() {
    for (entry, is_wet) in [
        (nbt!("minecraft:tube_coral"), true),
        (nbt!("minecraft:dead_fire_coral_wall_fan"), true),
        (nbt!({ "id": "minecraft:sea_pickle", "properties": { "pickles": "2" } }), true),
        (nbt!({ "": "minecraft:conduit" }), true),
        (nbt!({ "id": "minecraft:conduit", "properties": { "waterlogged": "false" } }), false),
        (nbt!("minecraft:rail"), false),
    ] {
        let (_folder, source) =
            with_section(nbt!({ "Y": 0, "block_states": { "palette": [entry] } }));
        let Some(Cell::Block(id)) = VoxelSampler::new(&*source).cell(IVec3::ZERO) else { panic!() };
        assert_eq!(source.catalogue().unwrap().snapshot()[id].fluid.is_some(), is_wet);
    }
}

#[test]
fn biomes_are_known_by_their_shape() {
    // The upper half of the section is swamp, and the lower half is plains.
    let biomes = |data| nbt!({ "palette": ["plains", "swamp"], "data": LongArray::new(data) });
    let cells = biomes(vec![-1 << 32]);
    let blocks = biomes([[0; 32], [-1; 32]].concat());
    let states = nbt!({ "palette": ["grass_block"] });
    for section in [
        nbt!({ "Y": 0, "block_states": states.clone(), "biomes": cells.clone() }),
        nbt!({ "Y": 0, "block_states": states.clone(), "biomes": blocks.clone() }),
        nbt!({ "Y": 0, "block_states": states.clone(), "noise_biomes": cells.clone() }),
        nbt!({ "Y": 0, "block_states": states, "noise_biomes": cells, "biomes": blocks }),
    ] {
        let (folder, source) = with_section(section);
        // A column takes the biome of its top block, so cutting off the upper half changes its
        // tint.
        let lower =
            Dimension::open(disk(), folder.path(), None, Some(Aabb::EVERYWHERE.with_y_range(0, 8)));
        let colours =
            [&*import(lower.unwrap(), no_cache()), &source].map(|it| cube(it, IVec3::splat(5)));
        assert!(colours[0][1] > colours[1][1] + 30, "{colours:?}");
        let far = [3, 4].map(|y| source.palette()[coarse(&source, 1).get(1, y + 1, 1)].colour);
        assert!(far[1] == colours[1] || far[0] == colours[0], "{far:?}");
    }
}

#[test]
fn from_afar_plants_are_left_out_wet_ones_are_water_and_snow_whitens_what_is_under_it() {
    let folder = TempDir::new().unwrap();
    let row = [
        "water",
        "kelp",
        "rail[waterlogged=true]",
        "poppy",
        "oak_stairs[waterlogged=true]",
        "oak_planks",
        "snow",
        "lava",
    ];
    let name = |[x, y, _]: [i32; 3]| match y {
        ..16 => "stone".to_owned(),
        16 | 17 if y == 16 || x / 2 != 6 => row[x as usize / 2].to_owned(),
        _ => "air".to_owned(),
    };
    anvil::write(
        folder.path(),
        [ChunkFormat::Flat, ChunkFormat::Terse].into_iter().zip(0..).map(|(layout, z)| {
            ([0, z], anvil::zlib(&anvil::chunk(layout, [0, z], 0..2, ("plains", 1), name)))
        }),
    );
    let source = imported(folder.path(), no_cache());
    let level = coarse(&source, 1);
    for z in [0, 8] {
        let look = |x: usize, y: usize| source.palette()[level.get(x + 1, y + 1, z + 1)];
        assert!(look(0, 8).is_water() && [look(1, 8), look(2, 8)] == [look(0, 8); 2]);
        assert!([look(3, 8), look(6, 8)] == [look(0, 9); 2] && look(4, 8) == look(5, 8));
        assert!(
            look(6, 7).colour[0] > 230 && look(3, 7).colour[0] < 140 && look(7, 8).emission > 0.0
        );
        let near =
            (0..8).map(|x| VoxelSampler::new(&*source).cell(IVec3::new(2 * x, 16, 2 * z as i32)));
        let registry = Registry::built_in();
        let expected = row.map(|state| baked_text(&registry, state));
        assert!(near.map(|cell| text_of(&*source, cell)).eq(expected));
    }
    assert_eq!(texts(&source), [""; 0]);
}

#[test]
fn every_way_to_name_a_world_and_its_dimensions_works() {
    let folder = TempDir::new().unwrap();
    let places = [
        "old/region",
        "old/DIM-1/region",
        "old/DIM1/region",
        "new/dimensions/minecraft/overworld/region",
        "new/dimensions/minecraft/the_nether/region",
        "new/dimensions/pack/moon/region",
        "new/dimensions/pack/caves/deep/region",
    ];
    for (side, place) in (1..).zip(places) {
        anvil::write(&folder.path().join(place), meadows(side, "minecraft:sand"));
    }
    fs::write(folder.path().join("old/level.dat"), "damaged").unwrap();
    fs::copy(folder.path().join("old/DIM1/region/r.0.0.mca"), folder.path().join("copy.MCA"))
        .unwrap();
    for (arguments, side) in [
        ("old", 1),
        ("old/level.dat", 1),
        ("old/region/", 1),
        ("old/region/r.0.0.mca", 1),
        ("old --dimension nether", 2),
        ("old/DIM-1", 2),
        ("old --dimension minecraft:the_end", 3),
        ("copy.MCA", 3),
        ("new", 4),
        ("new --dimension the_nether", 5),
        ("new --dimension pack:moon", 6),
        ("new --dimension moon", 6),
        ("new --dimension pack:caves/deep", 7),
    ] {
        assert_eq!(info(folder.path(), arguments)["chunks"], side * side, "{arguments}");
    }
    assert_fails(
        &mut bitvox(folder.path(), "info new --dimension end"),
        1,
        "overworld, nether, pack:moon, pack:caves/deep",
    );
}

#[test]
fn a_servers_live_folders_are_found_with_no_flag() {
    let folder = TempDir::new().unwrap();
    let places = [
        "server/world/region",
        "server/world/DIM-1/region",
        "server/world_nether/DIM-1/region",
        "server/world_the_end/DIM1/region",
        "named/lobby/region",
        "named/main/region",
        "named/main_nether/region",
        "named/main_nether/DIM-1/region",
    ];
    for (side, place) in (1..).zip(places) {
        anvil::write(&folder.path().join(place), meadows(side, "minecraft:sand"));
        fs::write(
            folder
                .path()
                .join(place)
                .ancestors()
                .find(|world| world.parent().unwrap().parent() == Some(folder.path()))
                .unwrap()
                .join("level.dat"),
            "",
        )
        .unwrap();
    }
    fs::write(folder.path().join("named/server.properties"), "pvp=true\r\nlevel-name=main\r\n")
        .unwrap();
    let side = |arguments: &str| info(folder.path(), arguments)["chunks"].as_u64().unwrap().isqrt();
    for (arguments, expected) in [
        ("server", 1),
        ("server --dimension nether", 3),
        ("server/world --dimension nether", 3),
        ("server/world --dimension end", 4),
        ("server/world_nether", 3),
        ("server/world_the_end/level.dat", 4),
        ("named", 6),
        ("named/main_nether", 7),
    ] {
        assert_eq!(side(arguments), expected, "{arguments}");
    }
    assert_fails(&mut bitvox(folder.path(), "info named --dimension nether"), 1, "no dimension");

    // Simulate a server that has gone back to the vanilla folder layout and saved a newer chunk
    // there.
    let path = folder.path().join("server/world/DIM-1/region/r.0.0.mca");
    let mut bytes = fs::read(&path).unwrap();
    bytes[4096] = 100;
    fs::write(path, bytes).unwrap();
    assert_eq!(side("server --dimension nether"), 2);
}

#[test]
fn a_box_picks_what_is_counted_and_exported() {
    let folder = TempDir::new().unwrap();
    anvil::write(
        &folder.path().join("w"),
        [[-1, -1], [0, -1], [1_875_000, 9]].map(|at| meadow(at, "minecraft:sand")),
    );
    assert_eq!(
        info(folder.path(), "w --box 4,40,-1,-5,30,-3")["blocks"],
        json!({ "minecraft:sand": 30, "minecraft:stone": 30 })
    );
    let mesh = statistics(&mut bitvox(folder.path(), "mesh w --box 4,40,-1,-5,30,-3 -o part.glb"));
    assert_eq!(
        [&mesh["voxels"], &mesh["size"], &mesh["faces"]],
        [&json!(60), &json!([10, 2, 3]), &json!(2 * (20 + 30 + 6))]
    );
    let file = gltf::Gltf::open(folder.path().join("part.glb")).unwrap();
    let boxes = file.meshes().next().unwrap().primitives().map(|it| it.bounding_box());
    let boxes = Vec::from_iter(boxes.map(|it| [it.min, it.max]));
    assert_eq!(boxes, [[[0.0; 3], [10.0, 1.0, 3.0]], [[0.0, 1.0, 0.0], [10.0, 2.0, 3.0]]]);
    assert_eq!(
        statistics(&mut bitvox(folder.path(), "mesh w"))["voxels"],
        3 * (16 * 16 * 32 - 8 * 8 * 6)
    );
    assert_fails(&mut bitvox(folder.path(), "mesh w -o all.obj"), 1, "--box takes a part");
}

/// Converts block counts to the keys that `expected` uses: names, or pre-1.13 numeric ids. The
/// separate ids of flowing and still fluids are merged, because they are one block today.
fn as_expected(found: &Value, expected: &Value) -> Value {
    static NUMBERS: LazyLock<BTreeMap<String, u16>> = LazyLock::new(|| {
        // Find each id's block names by reading a test world. The layer at height y holds the block
        // whose id is y, once with each of the 16 data values.
        let folder = TempDir::new().unwrap();
        let mut numbers = BTreeMap::new();
        let name = |[x, y, z]: [i32; 3]| if z == 0 { format!("{y}:{x}") } else { "0".to_owned() };
        let chunk = anvil::chunk(ChunkFormat::Numbers, [0, 0], 0..16, ("", 1), name);
        anvil::write(folder.path(), [([0, 0], anvil::zlib(&chunk))]);
        for number in (1..253).rev() {
            let cut = Aabb::EVERYWHERE.with_y_range(number.into(), i32::from(number) + 1);
            let dimension = Dimension::open(disk(), folder.path(), None, Some(cut)).unwrap();
            numbers.extend(
                count_by_name(&BlockCensus::from_region(&dimension, [0, 0].into()).states)
                    .into_keys()
                    .map(|name| (name, number)),
            );
        }
        numbers
    });
    if expected.as_object().unwrap().keys().any(|name| name.parse::<u16>().is_err()) {
        return found.clone();
    }
    let mut counts = BTreeMap::<_, u64>::new();
    for (name, count) in found.as_object().unwrap() {
        let number = name.parse().unwrap_or_else(|_| NUMBERS[name]);
        *counts.entry(if [9, 11].contains(&number) { number - 1 } else { number }).or_default() +=
            count.as_u64().unwrap();
    }
    json!(counts)
}

/// `BITVOX_PUBLIC_REGIONS` names a folder of region files described by its `expected.json`.
#[test]
#[ignore = "needs BITVOX_PUBLIC_REGIONS"]
fn public_regions_have_their_expected_blocks() {
    let folder = std::env::var("BITVOX_PUBLIC_REGIONS").unwrap();
    let folder = Path::new(&folder);
    let expected: BTreeMap<String, Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!expected.is_empty());
    for (file, expected) in expected {
        let mut found = info(folder, &file);
        found["blocks"] = as_expected(&found["blocks"], &expected["blocks"]);
        assert_eq!(
            [&found["chunks"], &found["blocks"], &found["damaged"]],
            [
                &expected["chunks"],
                &as_expected(&expected["blocks"], &expected["blocks"]),
                &json!(0)
            ],
            "{file}"
        );
        for (x, y, z, name) in
            serde_json::from_value::<Vec<(i32, i32, i32, String)>>(expected["probes"].clone())
                .unwrap()
        {
            let blocks = &info(folder, &format!("{file} --box {x},{y},{z},{x},{y},{z}"))["blocks"];
            assert_eq!(
                as_expected(blocks, &expected["blocks"]),
                if name.ends_with("air") || name == "0" {
                    json!({})
                } else {
                    as_expected(&json!({ name: 1 }), &expected["blocks"])
                },
                "{file}"
            );
        }
    }
}
