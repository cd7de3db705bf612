//! Tests of a Minecraft world's coarse levels of detail (LOD), their disk cache, and where the
//! camera starts.

use std::fs;
use std::path::{Path, PathBuf};

use bitvox::internal::*;
use bitvox::{Face, PaddedChunk};
use fastnbt::{IntArray, nbt};
use glam::{DVec3, IVec2, IVec3};
use serde_json::json;
use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use super::{dimension, import, imported, meadow, meadows, no_cache, texts};
use crate::command::{bitvox, statistics};
use crate::desktop::Desktop;
use crate::stream_harness::{StreamHarness, quads, read_materials, workers};

/// The materials of the chunk at the origin, at one LOD level.
pub fn coarse(source: &WorldSource, level: u8) -> PaddedChunk {
    read_materials(source, ChunkKey { index: IVec3::ZERO, level, cell_shape: CellShape::Flattened })
}

pub fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).unwrap())));
    files.sort();
    files
}

#[test]
fn coarse_levels_keep_the_grass_and_fill_caves_but_not_the_air_under_a_roof() {
    let folder = TempDir::new().unwrap();
    // The grass is the only block in its cell at LOD level 1, and a roof covers the whole of one
    // chunk.
    let name = |[x, y, z]: [i32; 3]| match y {
        8..14 if (x & 15).min(z & 15) > 3 && (x & 15).max(z & 15) < 12 => "cave_air",
        ..32 => "stone",
        32 => "grass_block",
        44 | 45 if [x >> 4, z >> 4] == [2, 2] => "bricks",
        _ => "air",
    };
    let chunk = |at| {
        (
            at,
            anvil::zlib(&anvil::chunk(ChunkFormat::Flat, at, 0..3, ("plains", 1), |at| {
                name(at).to_owned()
            })),
        )
    };
    anvil::write(folder.path(), (0..36).map(|place| chunk([place % 6, place / 6])));
    let source = imported(folder.path(), no_cache());
    let [stone, grass, bricks] = [[1, 1, 1], [1, 32, 1], [40, 44, 40]]
        .map(|[x, y, z]| coarse(&source, 0).get(x + 1, y + 1, z + 1));
    let first = coarse(&source, 1);
    assert_eq!([5, 16, 19, 22].map(|y| first.get(21, y + 1, 21)), [stone, grass, 0, bricks]);
    for level in 1..=6 {
        let chunk = coarse(&source, level);
        assert_eq!(
            (1..63).rev().map(|y| chunk.get(1, y, 1)).find(|&cell| cell != 0),
            Some(grass),
            "{level}"
        );
    }
}

#[test]
fn daylight_goes_forty_blocks_into_a_hill_from_any_side_but_not_from_another_region() {
    for (dx, dz) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        let folder = TempDir::new().unwrap();
        let way = IVec2::new(dx, dz);
        // A hill of 5×5 chunks at the region's corner, with a tunnel from its middle out through
        // one side.
        let name = |[x, y, z]: [i32; 3]| {
            let at = IVec2::new(x, z) - 40;
            let is_tunnel = (4..10).contains(&y) && at.dot(way) > -20 && at.perp_dot(way).abs() < 4;
            if is_tunnel { "air" } else { "stone" }.to_owned()
        };
        let chunk =
            |at| (at, anvil::zlib(&anvil::chunk(ChunkFormat::Flat, at, 0..1, ("plains", 1), name)));
        anvil::write(folder.path(), (0..25).map(|place| chunk([place % 5, place / 5])));
        let level = coarse(&imported(folder.path(), no_cache()), 1);
        let cells = (0..40).map(|along| if dx == 0 { [20, along] } else { [along, 20] });
        let open = cells.filter(|&[x, z]| level.get(x + 1, 4, z + 1) == 0).count();
        assert_eq!(open, if dx + dz > 0 { 20 } else { 0 }, "{way}");
    }
}

#[test]
fn a_sparse_region_takes_room_for_its_chunks_alone() {
    let [world, cache] = [(); 2].map(|()| TempDir::new().unwrap());
    let corners = [[0, 0], [31, 0], [0, 31], [31, 31]];
    anvil::write(world.path(), corners.map(|at| meadow(at, "minecraft:sand")));
    let source = imported(world.path(), LodCache::new(Some(cache.path().to_owned()), 1 << 30));
    assert!(files(cache.path())[0].1.len() < 4000);
    let level = coarse(&source, 4);
    let is_land = |at: &[usize; 2]| level.get(at[0] + 1, 1, at[1] + 1) != 0;
    let land = Vec::from_iter((0..1024).map(|place| [place % 32, place / 32]).filter(is_land));
    assert_eq!(land, corners.map(|at| at.map(|at| at as usize)));
}

#[test]
fn with_no_land_at_the_spawn_the_start_is_at_the_build_past_empty_regions_and_sea() {
    let folder = TempDir::new().unwrap();
    for region in 0..81 {
        fs::write(folder.path().join(format!("r.{}.{}.mca", region % 9 - 4, region / 9 - 4)), "")
            .unwrap();
    }
    let chunk = |name: &dyn Fn([i32; 3]) -> String| {
        anvil::zlib(&anvil::chunk(ChunkFormat::Flat, [0, 0], 0..1, ("plains", 1), name))
    };
    let parts = "bricks glass oak_log red_wool stone sand tnt clay";
    let sea = chunk(&|_| "water".to_owned());
    let build = chunk(&|[x, _, _]| parts.split(' ').cycle().nth(x as usize).unwrap().to_owned());
    let is_built = |at: IVec2| (at - IVec2::new(644, 667)).abs().max_element() <= 3;
    let places = (0..1024).map(|place| IVec2::new(640 + place % 32, 640 + place / 32));
    anvil::write(
        folder.path(),
        places.map(|at| (at.into(), if is_built(at) { &build } else { &sea }.clone())),
    );
    let landing = dimension(folder.path()).start_position();
    assert!(is_built(landing / 16), "{landing}");
}

#[test]
fn a_roof_that_is_cut_off_is_noted() {
    let folder = TempDir::new().unwrap();
    for (place, notes) in [("region", 0), ("DIM-1/region", 1)] {
        anvil::write(&folder.path().join(place), meadows(1, "minecraft:sand"));
        let texts =
            texts(&import(dimension(&folder.path().join(place)).without_nether_roof(), no_cache()));
        assert!(texts.len() == notes && texts.iter().all(|text| text.contains("roof")));
    }
}

#[test]
fn a_sea_of_two_colours_has_no_wall_and_far_regions_cost_nothing() {
    let folder = TempDir::new().unwrap();
    let sea = |at: [i32; 2]| {
        let name = |[_, y, _]: [i32; 3]| if y < 8 { "sand" } else { "water" }.to_owned();
        (
            at,
            anvil::zlib(&anvil::chunk(
                ChunkFormat::Flat,
                at,
                0..1,
                (["ocean", "warm_ocean"][at[0] as usize % 2], 0),
                name,
            )),
        )
    };
    anvil::write(folder.path(), [[0, 0], [1, 0], [1_875_000, -1_875_000]].map(sea));
    let mut harness = StreamHarness::new(
        World::new(imported(folder.path(), no_cache()), workers(2)).unwrap(),
        DVec3::splat(20.0),
        1e6,
        256.0,
    );
    for (eye, area) in [([20.0; 3], 32 * 16), ([3e7, 20.0, -3e7], 16 * 16)] {
        harness.viewer.eye = eye.into();
        harness.settle();
        let water = |face| {
            let groups =
                harness.shown().flat_map(|mesh| mesh.groups.iter().map(move |group| (mesh, group)));
            let groups =
                groups.filter(|(_, group)| group.part == MeshPart::Blended && group.face == face);
            // A block patch (the packed form of a block model's faces) stores its size in the same
            // bits as a quad does, unless bit 30 marks it as a single sloping face.
            let area = |mesh: &ChunkMesh, place: u32| match mesh.words[2 * place as usize] >> 30 {
                0 => quads(mesh)[place as usize].area(),
                _ => 1,
            };
            groups
                .flat_map(|(mesh, group)| group.quads.clone().map(|it| area(mesh, it)))
                .sum::<u32>()
        };
        assert_eq!([water(Face::PosY), water(Face::PosX)], [area, 16 * 8]);
    }
}

#[test]
fn the_cache_is_used_notices_changes_and_may_be_damaged_deleted_or_unwritable() {
    let [world, cache] = [(); 2].map(|()| TempDir::new().unwrap());
    let open = || imported(world.path(), LodCache::new(Some(cache.path().to_owned()), 1 << 30));
    anvil::write(world.path(), meadows(4, "minecraft:sand"));
    let before = files(world.path());
    let [expected, other] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| coarse(&open(), 1))).map(|reader| reader.join().unwrap())
    });
    let [(path, whole)] = &files(cache.path())[..] else { panic!("one region has one file") };
    assert!(
        expected == other && expected != PaddedChunk::default() && files(world.path()) == before
    );

    // With the region file moved away, the coarse chunk can only come from the cache.
    let source = open();
    fs::rename(&before[0].0, world.path().join("away")).unwrap();
    assert!(coarse(&source, 1) == expected);
    fs::rename(world.path().join("away"), &before[0].0).unwrap();

    for place in (0..whole.len()).step_by(whole.len() / 12) {
        let flipped = [&whole[..place], &[!whole[place]], &whole[place + 1..]].concat();
        for bytes in [&whole[..place], &flipped] {
            fs::write(path, bytes).unwrap();
            assert!(coarse(&open(), 1) == expected, "at {place}");
        }
    }
    let source = open();
    fs::remove_dir_all(&cache).unwrap();
    assert!(coarse(&source, 1) == expected);
    assert!(
        coarse(
            &imported(world.path(), LodCache::new(Some(before[0].0.join("under a file")), 1 << 30)),
            1
        ) == expected
    );

    anvil::write(world.path(), meadows(4, "minecraft:clay"));
    assert!(coarse(&open(), 1) != expected && files(cache.path()).len() == 1);
}

#[test]
fn the_cache_stays_under_its_limit_and_clears_what_a_kill_left() {
    let [world, cache] = [(); 2].map(|()| TempDir::new().unwrap());
    let (_, chunk) = meadow([0, 0], "minecraft:sand");
    anvil::write(world.path(), (0..40).map(|region| ([32 * region, 0], chunk.clone())));
    fs::write(cache.path().join(".bitvox-left"), [0; 15_000]).unwrap();
    imported(world.path(), LodCache::new(Some(cache.path().to_owned()), 20_000));
    let left = files(cache.path());
    let bytes: usize = left.iter().map(|file| file.1.len()).sum();
    assert!(
        bytes <= 20_000
            && (3..40).contains(&left.len())
            && !cache.path().join(".bitvox-left").exists()
    );
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_camera_starts_above_the_spawn_or_the_land_and_under_the_nethers_roof() {
    let folder = TempDir::new().unwrap();
    let world = folder.path().join("w");
    anvil::write(
        &world.join("region"),
        meadows(3, "minecraft:sand").map(|([x, z], chunk)| ([x - 900, z], chunk)),
    );
    let name =
        |[_, y, _]: [i32; 3]| if (32..110).contains(&y) { "air" } else { "netherrack" }.to_owned();
    anvil::write(
        &world.join("DIM-1/region"),
        [(
            [0, 0],
            anvil::zlib(&anvil::chunk(ChunkFormat::Flat, [0, 0], 0..8, ("nether_wastes", 8), name)),
        )],
    );
    let shoot = |flags: &str| {
        statistics(
            bitvox(folder.path(), &format!("screenshot out.png w --size 64x48 {flags}"))
                .env("XDG_CACHE_HOME", folder.path()),
        )
    };
    for (data, expected) in [
        (nbt!({ "SpawnX": -14_399, "SpawnZ": 40 }), [-14_398.5, 72.0, 40.5]),
        (nbt!({ "spawn": { "pos": IntArray::new(vec![-14_390, 9, 2]) } }), [-14_389.5, 72.0, 2.5]),
        (nbt!({ "SpawnX": 0, "SpawnZ": 0 }), [-14_375.5, 72.0, 24.5]),
    ] {
        fs::write(
            world.join("level.dat"),
            anvil::gzip(&fastnbt::to_bytes(&nbt!({ "Data": data })).unwrap()),
        )
        .unwrap();
        assert_eq!(shoot("")["position"], json!(expected));
    }
    let nether = shoot("--dimension nether");
    assert_eq!(
        [&nether["position"][1], &nether["faces"]],
        [&json!(72.0), &json!(2 * 256 + 4 * 16 * 32)]
    );
    assert_eq!(shoot("--box -14400,30,0,-14391,99,9")["faces"], 2 * 100 + 4 * 20);
    let above_a_tall_cut = shoot("--box -14400,0,0,-14397,29,3")["position"][1].as_f64();
    assert!(above_a_tall_cut > Some(30.0), "{above_a_tall_cut:?}");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_world_can_be_dropped_on_the_window() {
    let mut desktop = Desktop::new();
    let world = desktop.folder.path().join("dropped.vox");
    anvil::write(&world.join("region"), meadows(3, "mod:frob"));
    let mut command = desktop.command("");
    command.env("XDG_CACHE_HOME", desktop.folder.path());
    desktop.start(command);
    desktop.xdotool("key F6");
    assert_eq!(desktop.wait_for("is a guess: "), "mod:frob");
    desktop.wait_for("view complete");
    desktop.xdotool("key m");
    desktop.wait_for("BinaryCulled");
    desktop.xdotool("key i");
    assert!(desktop.sync().iter().any(|widget| widget.1.contains("read-only Minecraft world")));
    desktop.xdotool("key Escape");
    desktop.quit();
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_world_of_one_chunk_is_in_its_first_picture() {
    let folder = TempDir::new().unwrap();
    anvil::write(&folder.path().join("region"), meadows(1, "minecraft:sand"));
    let mut command = bitvox(folder.path(), "screenshot out.png . --size 64x64 --quality low");
    assert!(
        statistics(command.env("XDG_CACHE_HOME", folder.path()))["quads_drawn"].as_u64() > Some(0)
    );
}

#[test]
fn a_flag_that_selects_nothing_is_refused_and_the_old_export_stays() {
    let folder = crate::models::sample_folder();
    anvil::write(&folder.path().join("w/DIM-1/region"), meadows(1, "minecraft:netherrack"));
    std::fs::write(folder.path().join("old.glb"), "old").unwrap();
    for path in ["w", "w/DIM-1", "w/DIM-1/region"] {
        assert_eq!(super::info(folder.path(), &format!("{path} --dimension nether"))["chunks"], 1);
    }
    for (arguments, cause) in [
        ("mesh w/DIM-1 --box 900,0,0,940,90,40 -o old.glb", "nothing in that --box"),
        ("info w/DIM-1/region --dimension end", "one dimension"),
        ("info w/DIM-1 --frame 1", "only a model"),
        ("info lighthouse.vox --dimension end", "only a Minecraft world"),
        ("mesh --seed 7 --box 0,0,0,9,9,9 --dimension end", "only a Minecraft world"),
        ("screenshot a.png --frame 1", "only a model"),
        ("info .", "a folder of models"),
    ] {
        crate::command::assert_fails(&mut bitvox(folder.path(), arguments), 1, cause);
    }
    assert_eq!(std::fs::read(folder.path().join("old.glb")).unwrap(), b"old");
}
