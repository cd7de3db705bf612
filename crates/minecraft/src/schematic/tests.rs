//! Schematics that are sparse, or that have the names of an older game.

use bitvox_core::{Cell, CellShape, Chunk, ChunkKey, Source, read_chunk};
use fastnbt::{ByteArray, LongArray, Value, nbt};
use glam::DVec3;

use super::*;
use crate::pack::{Registry, StateText};

fn try_parse(file: &Value) -> Result<Schematic, SchematicError> {
    Schematic::parse(&fastnbt::to_bytes(file).unwrap())
}

fn parse(file: &Value) -> Schematic {
    try_parse(file).unwrap()
}

fn with(mut file: Value, name: &str, value: Value) -> Value {
    let Value::Compound(fields) = &mut file else { panic!("it has no fields") };
    fields.insert(name.to_owned(), value);
    file
}

/// A state such as `stone[variant=granite]` as an entry of an NBT palette.
fn entry(state: &str) -> Value {
    let (name, properties) = state.trim_end_matches(']').split_once('[').unwrap_or((state, ""));
    let pairs = properties.split(',').filter_map(|pair| pair.split_once('='));
    let properties = BTreeMap::from_iter(pairs);
    nbt!({ "Name": name, "Properties": properties })
}

/// A structure whose `size` is one block, and that has no `DataVersion`.
fn structure(blocks: &[([i32; 3], &str)]) -> Value {
    let palette = Vec::from_iter(blocks.iter().map(|(_, state)| entry(state)));
    let list = blocks.iter().zip(0..).map(|(&([x, y, z], _), index): (_, i32)| {
        nbt!({ "pos": [x, y, z], "state": index, "nbt": { "color": 11 } })
    });
    let list = Vec::from_iter(list);
    nbt!({ "size": [1, 1, 1], "palette": palette, "blocks": list })
}

/// A Litematica file with a region for each block, and no `MinecraftDataVersion`.
fn litematic(blocks: &[([i32; 3], &str)]) -> Value {
    let region = |&([x, y, z], state): &([i32; 3], &str)| {
        let palette = vec![entry("air"), entry(state)];
        let longs = LongArray::new(vec![1]);
        let region = nbt!({
            "Position": { "x": x, "y": y, "z": z }, "Size": { "x": 1, "y": 1, "z": 1 },
            "BlockStatePalette": palette, "BlockStates": longs,
            "TileEntities": [{ "x": 0, "y": 0, "z": 0, "color": 11 }],
        });
        (format!("{x} {y} {z}"), region)
    };
    let regions = BTreeMap::from_iter(blocks.iter().map(region));
    nbt!({ "Regions": regions })
}

fn varints(indices: impl IntoIterator<Item = usize>) -> ByteArray {
    let mut bytes = Vec::new();
    for mut index in indices {
        while index > 127 {
            bytes.push((index | 128) as i8);
            index >>= 7;
        }
        bytes.push(index as i8);
    }
    ByteArray::new(bytes)
}

/// A Sponge schematic of one row, with no `Version` and no `DataVersion`.
fn sponge(states: &[&str]) -> Value {
    let palette = BTreeMap::from_iter(states.iter().zip(0i32..));
    let width = states.len() as i16;
    let data = varints(0..states.len());
    nbt!({ "Width": width, "Height": 1, "Length": 1, "Palette": palette, "BlockData": data })
}

fn state_at(schematic: &Schematic, at: [i32; 3]) -> &str {
    let state = &schematic.states[usize::from(schematic.grid.get(at.into()))];
    state.strip_prefix("minecraft:").unwrap_or(state)
}

fn names(schematic: &Schematic) -> Vec<&str> {
    let width = schematic.grid.bounds().unwrap().high.x;
    (0..width).map(|x| StateText::parse(state_at(schematic, [x, 0, 0])).name).collect()
}

fn in_a_row<'a>(states: &[&'a str]) -> Vec<([i32; 3], &'a str)> {
    states.iter().zip(0..).map(|(&state, x)| ([x, 0, 0], state)).collect()
}

fn source(schematic: Schematic, cut: Aabb) -> SchematicSource {
    SchematicSource::new(schematic, cut, Registry::built_in(), Vec::new())
}

#[test]
fn blocks_far_apart_have_a_chunk_each() {
    let far = (1 << 24) - 1;
    let blocks = [([-5; 3], "stone"), ([far - 5; 3], "dirt")];
    for file in [structure(&blocks), litematic(&blocks)] {
        let source = source(parse(&file), Aabb::EVERYWHERE);
        assert_eq!(source.bounds, Some(Aabb::from_corners(IVec3::ZERO, IVec3::splat(far))));
        assert_eq!(source.states().values().sum::<u64>(), 2);
        for level in [0, 1, 18] {
            let key = |at| ChunkKey::containing(IVec3::splat(at), level, CellShape::Cubic);
            let is_empty = |key| matches!(read_chunk(&source, key).unwrap(), Chunk::Uniform { .. });
            assert!(!is_empty(key(0)) && !is_empty(key(far)));
            assert!(is_empty(key(0).offset(IVec3::X)) && is_empty(key(0).offset(IVec3::NEG_Y)));
            if level == 0 {
                assert_eq!(source.roots(DVec3::ZERO, 1e9), [key(0), key(far)]);
                assert_eq!(source.roots(DVec3::ZERO, 100.0), [key(0)]);
            }
        }
        assert_eq!([0, 500, far].map(|at| source.ceiling(IVec2::splat(at))), [1, 0, far + 1]);
        let near = Aabb::from_corners(IVec3::splat(-99), IVec3::splat(999));
        assert_eq!(Vec::from_iter(source.columns(near)), [IVec2::ZERO]);
    }
}

#[test]
fn blocks_too_far_apart_are_refused() {
    for [low, high] in [[0, 1 << 24], [i32::MIN, i32::MAX]] {
        let blocks = [([0, low, 0], "stone"), ([0, high, 0], "stone")];
        for file in [structure(&blocks), litematic(&blocks)] {
            assert!(matches!(try_parse(&file), Err(SchematicError::TooLarge(_))));
        }
    }
}

#[test]
fn a_structure_has_the_blocks_that_it_lists_whatever_its_size() {
    let file = structure(&[([0, -1, 0], "dirt"), ([0, 0, 0], "dirt"), ([0, 1, 0], "dirt")]);
    for side in [0, 1, i32::MAX] {
        let schematic = parse(&with(file.clone(), "size", nbt!([side, side, side])));
        let (bounds, states) = schematic.count(Aabb::EVERYWHERE);
        assert_eq!(bounds, Some(Aabb::from_corners(IVec3::ZERO, IVec3::new(0, 2, 0))));
        assert_eq!(states, BTreeMap::from([("dirt".to_owned(), 3)]));
    }
}

#[test]
fn a_chunk_has_its_blocks_and_its_padding_inside_the_crop_box() {
    // The second and third blocks share a section, whose box reaches into four chunks.
    let blocks =
        [([0; 3], "dirt"), ([61, 0, 62], "stone"), ([62, 0, 61], "sand"), ([63, 0, 62], "mod:a")];
    let cut = Aabb::from_corners(IVec3::X, IVec3::splat(62));
    let source = source(parse(&structure(&blocks)), cut);
    let keys = source.roots(DVec3::ZERO, 1e9);
    assert_eq!(Vec::from_iter(keys.iter().map(|key| key.index)), [IVec3::X, IVec3::Z]);
    assert!(source.notes().is_empty());
    let expected = ["minecraft:stone", "minecraft:sand"]
        .map(|state| source.catalogue().unwrap().find(state).unwrap());
    for key in keys {
        let Ok(Chunk::Blocks(chunk)) = read_chunk(&source, key) else { panic!("it is empty") };
        let padded = Aabb::of_padded_chunk(key);
        assert_eq!([1, 2].map(|it| chunk.ids[padded.index_of(blocks[it].0.into())]), expected);
        assert_eq!(chunk.ids.iter().filter(|&&id| id != 0).count(), 2);
    }
}

#[test]
fn sponges_indices_and_top_biomes_are_read_in_any_width() {
    let numbers = [0, 1, 127, 128, 300, 16_384];
    let index = |place: usize| numbers[[0, 1, place % 3, place % 6][place / 40 % 4]];
    let name = |number| if number == 0 { "air".to_owned() } else { format!("m:{number}") };
    let palette = BTreeMap::from_iter(numbers.map(|number| (name(number), number as i32)));
    let data = varints((0..400).map(index));
    let biomes = varints((0..400).map(|place| if place == 399 { 1 } else { 200 }));
    let file = nbt!({ "Schematic": {
        "Width": 20, "Height": 10, "Length": 2, "Blocks": { "Palette": palette, "Data": data },
        "Biomes": { "Palette": { "desert": 1, "swamp": 200 }, "Data": biomes },
    } });
    let schematic = parse(&file);
    // The lowest layer is air, so everything moves down by one.
    let cells = Aabb { low: IVec3::NEG_Y, high: IVec3::new(20, 9, 2) }.cells();
    for (place, at) in cells.enumerate() {
        assert_eq!(state_at(&schematic, at.into()), name(index(place)), "{at}");
    }
    let biomes = schematic.biomes.unwrap();
    let found = [[18, 1], [19, 1], [99, 99]].map(|column| biomes.at(column.into()));
    assert_eq!(found, ["swamp", "desert", "desert"].map(Climate::from_biome_name));
}

#[test]
fn names_of_1_12_are_converted_with_their_neighbours_and_tile_entities() {
    let blocks = in_a_row(&[
        "minecraft:grass[snowy=false]",
        "minecraft:fence[east=false,north=false,south=false,west=false]",
        "minecraft:stone[variant=granite]",
        "minecraft:snow",
        "minecraft:bed[facing=east,occupied=false,part=foot]",
        "mod:wool[color=red]",
    ]);
    let versions =
        [(structure(&blocks), "DataVersion"), (litematic(&blocks), "MinecraftDataVersion")];
    for (file, version) in versions {
        for schematic in [parse(&file), parse(&with(file, version, nbt!(1343)))] {
            let expected =
                ["grass_block", "oak_fence", "granite", "snow_block", "blue_bed", "mod:wool"];
            assert_eq!(names(&schematic), expected);
            let fence = "oak_fence[east=true,north=false,south=false,west=true]";
            assert_eq!([1, 5].map(|x| state_at(&schematic, [x, 0, 0])), [fence, blocks[5].1]);
        }
    }
}

#[test]
fn the_palette_decides_when_the_version_is_missing_or_too_old() {
    for (states, version, first) in [
        (&["snow"][..], Some(1343), "snow_block"),
        (&["snow"], Some(1519), "snow"),
        (&["snow"], None, "snow"),
        (&["snow", "planks"], None, "snow_block"),
        (&["snow", "oak_planks"], Some(1343), "snow"),
        (&["snow", "oak_stairs[waterlogged=false]"], Some(1343), "snow"),
    ] {
        let mut file = structure(&in_a_row(states));
        if let Some(version) = version {
            file = with(file, "DataVersion", nbt!(version));
        }
        assert_eq!(names(&parse(&file))[0], first, "{states:?} in {version:?}");
    }
}

#[test]
fn a_later_name_is_kept_unless_another_block_has_it_today() {
    let row = ["stone_slab[type=top]", "grass", "cauldron[level=1]"];
    for (file, slab) in [
        (with(sponge(&row), "DataVersion", nbt!(1631)), "smooth_stone_slab"),
        (with(sponge(&row), "Version", nbt!(1)), "smooth_stone_slab"),
        (with(structure(&in_a_row(&row)), "DataVersion", nbt!(1631)), "smooth_stone_slab"),
        (with(sponge(&row), "DataVersion", nbt!(1952)), "stone_slab"),
        (with(sponge(&row), "DataVersion", nbt!(1343)), "stone_slab"),
    ] {
        let schematic = parse(&file);
        assert_eq!(names(&schematic), [slab, "grass", "cauldron"]);
        let shown = [&format!("{slab}[type=top]"), "short_grass", "water_cauldron[level=1]"];
        let registry = Registry::built_in();
        let ids = shown.map(|state| registry.id(state));
        let source = SchematicSource::new(schematic, Aabb::EVERYWHERE, registry, Vec::new());
        let key = ChunkKey::containing(IVec3::ZERO, 0, CellShape::Cubic);
        let chunk = read_chunk(&source, key).unwrap();
        assert_eq!([0, 1, 2].map(|x| chunk.cell(key, IVec3::X * x)), ids.map(Cell::Block));
    }
    let both = with(sponge(&["stone_slab", "smooth_stone_slab"]), "Version", nbt!(1));
    assert_eq!(names(&parse(&both)), ["stone_slab", "smooth_stone_slab"]);
}
