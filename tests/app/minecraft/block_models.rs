//! Checks that block models are baked into the right faces, and that meshing culls the right ones.

use std::collections::BTreeMap;
use std::path::Path;

use bitvox::Face;
use bitvox::internal::*;
use glam::{IVec3, Vec2, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::packs::{Pack, SIDES, element};
use super::{Glb, entry, registry, write_schematic};
use crate::command::{bitvox, statistics};

pub fn facets(registry: &Registry, state: &str) -> Vec<Facet> {
    let entry = entry(registry, state);
    let catalogue = registry.catalogue().snapshot();
    entry.facets(IVec3::ZERO).map(|number| catalogue.facets[number as usize].clone()).collect()
}

/// The texture coordinates, in sixteenths, of a point on one side of a full cube.
fn cube_uv(side: &str, Vec3 { x, y, z }: Vec3) -> Vec2 {
    Vec2::from(match side {
        "up" => [x, z],
        "down" => [x, 16.0 - z],
        "north" => [16.0 - x, 16.0 - y],
        "south" => [x, 16.0 - y],
        "west" => [z, 16.0 - y],
        _ => [16.0 - z, 16.0 - y],
    })
}

/// A corner's x, y, z, u and v, in units of 1/16,000 of a block.
type Corner = [i32; 5];

fn corner(at: Vec3, uv: Vec2) -> Corner {
    [at.x, at.y, at.z, uv.x, uv.y].map(|it| (it * 1000.0).round() as i32)
}

/// A simple reference baker: computes the corners of side `SIDES[place]` of a model element, by
/// applying the model format's rules one at a time. `turns` counts quarter turns about x, y and z.
fn reference(element: &Value, place: usize, turns: [u32; 3]) -> Vec<Corner> {
    let numbers = |value: &Value| serde_json::from_value::<Vec<f32>>(value.clone()).unwrap();
    let [from, to] = ["from", "to"].map(|end| Vec3::from_slice(&numbers(&element[end])));
    let name = SIDES[place];
    let side = &element["faces"][name];
    let ends = (0..8).map(|n| Vec3::select([n & 1 == 0, n & 2 == 0, n & 4 == 0].into(), from, to));
    let ends = ends
        .filter(|end| end[place / 2] == if place.is_multiple_of(2) { to } else { from }[place / 2]);
    let bake_corner = |mut at: Vec3| {
        let [a, b] = [from, to].map(|end| cube_uv(name, end));
        let mut share = (cube_uv(name, at) - a.min(b)) / (a - b).abs();
        for _ in 0..side["rotation"].as_u64().unwrap() / 90 {
            share = Vec2::new(share.y, 1.0 - share.x);
        }
        let uv = side
            .get("uv")
            .map_or_else(|| [a.min(b).to_array(), a.max(b).to_array()].concat(), numbers);
        let uv = Vec2::from_slice(&uv) * (1.0 - share) + Vec2::from_slice(&uv[2..]) * share;
        if let Some(tilt) = element.get("rotation") {
            let axis = "xyz".find(tilt["axis"].as_str().unwrap()).unwrap();
            let origin = Vec3::from_slice(&numbers(&tilt["origin"]));
            let (sin, cos) = (tilt["angle"].as_f64().unwrap() as f32).to_radians().sin_cos();
            let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
            let offset = at - origin;
            let scale = if tilt["rescale"] == true { 1.0 / cos } else { 1.0 };
            at[u] = origin[u] + scale * (offset[u] * cos - offset[v] * sin);
            at[v] = origin[v] + scale * (offset[u] * sin + offset[v] * cos);
        }
        for _ in 0..turns[0] {
            at = Vec3::new(at.x, at.z, 16.0 - at.y);
        }
        for _ in 0..turns[1] {
            at = Vec3::new(16.0 - at.z, at.y, at.x);
        }
        for _ in 0..turns[2] {
            at = Vec3::new(at.y, 16.0 - at.x, at.z);
        }
        corner(at, uv)
    };
    ends.map(bake_corner).collect()
}

#[test]
fn random_models_bake_as_a_simple_reference_has_them() {
    let mut random = fastrand::Rng::with_seed(21);
    let mut pack = Pack::default();
    let mut cases = Vec::new();
    for number in 0..200 {
        let from = [(); 3].map(|()| random.i32(-16..14) as f32);
        let mut element = element(from, from.map(|at| at + random.i32(1..18) as f32), "#a");
        for side in SIDES {
            element["faces"][side]["rotation"] = json!(90 * random.u32(0..4));
            if random.bool() {
                element["faces"][side]["uv"] = json!([(); 4].map(|()| random.u32(0..=16)));
            }
        }
        if random.bool() {
            let axis = random.choice(["x", "y", "z"]);
            let angle = random.choice([-45.0, -22.5, 10.0, 22.5, 45.0]);
            let origin = [(); 3].map(|()| random.u32(0..=16));
            element["rotation"] =
                json!({ "axis": axis, "angle": angle, "origin": origin, "rescale": random.bool() });
        }
        let turns @ [x, y, z] = [(); 3].map(|()| random.u32(0..4));
        let variant =
            json!({ "model": format!("block/m{number}"), "x": 90 * x, "y": 90 * y, "z": 90 * z });
        pack.model(&format!("m{number}"), &["a"], std::slice::from_ref(&element));
        pack.states(&format!("mod:b{number}"), json!({ "variants": { "": variant } }));
        cases.push((element, turns));
    }
    let registry = registry(pack.plain("a", [9, 9, 9, 255]));
    for (number, (element, turns)) in cases.iter().enumerate() {
        let facets = facets(&registry, &format!("mod:b{number}"));
        let middle = facets.iter().flat_map(|facet| facet.corners).sum::<Vec3>() / 24.0;
        assert!(
            facets.len() == 6
                && facets.iter().all(|it| it.normal().dot(it.corners[0] - middle) > 0.0)
        );
        for expected in (0..6).map(|place| reference(element, place, *turns)) {
            let is_it = |facet: &Facet| {
                let own =
                    [0, 1, 2, 3].map(|it| corner(16.0 * facet.corners[it], 16.0 * facet.uvs[it]));
                expected
                    .iter()
                    .all(|a| own.iter().any(|b| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 5)))
            };
            assert!(facets.iter().any(is_it), "{element} {turns:?}");
        }
    }
}

#[test]
fn a_locked_stair_shows_its_texture_as_a_cube_does_and_its_cull_faces_turn() {
    let mut pack = Pack::default();
    let parts = [
        element([0.0; 3], [16.0, 8.0, 16.0], "#a"),
        element([8.0, 8.0, 0.0], [16.0, 16.0, 8.0], "#a"),
    ];
    let variant = |n: u32| {
        let [x, y, z] = [n % 4, n / 4 % 4, n / 16].map(|turns| 90 * turns);
        (
            format!("turn={n}"),
            json!({ "model": "block/stair", "x": x, "y": y, "z": z, "uvlock": true }),
        )
    };
    pack.states("mod:stair", json!({ "variants": Value::from_iter((0..64).map(variant)) }));
    let registry = registry(pack.model("stair", &["a"], &parts).plain("a", [9, 9, 9, 255]));
    for facet in (0..64).flat_map(|turn| facets(&registry, &format!("mod:stair[turn={turn}]"))) {
        let expected =
            facet.corners.map(|at| cube_uv(SIDES[facet.face as usize], 16.0 * at) / 16.0);
        assert_eq!(facet.uvs, expected);
        assert_eq!(facet.hidden_by.map(|by| by.0), facet.is_flush.then_some(facet.face));
    }
}

#[test]
fn what_a_state_leaves_out_is_the_default_and_old_names_and_values_are_todays() {
    let registry = Registry::built_in();
    for (state, same) in [
        ("oak_stairs", "oak_stairs[facing=north,half=bottom,shape=straight,waterlogged=false]"),
        ("oak_slab", "minecraft:oak_slab[type=bottom]"),
        ("oak_log", "oak_log[axis=y]"),
        ("tube_coral", "tube_coral[waterlogged=true]"),
        ("oak_leaves[distance=1]", "oak_leaves[distance=5,persistent=true]"),
        ("water[level=9]", "water"),
        ("grass", "short_grass"),
        ("grass_path", "dirt_path"),
        ("chain[axis=x]", "iron_chain[axis=x]"),
        ("cauldron[level=2]", "water_cauldron[level=2]"),
        ("brick_wall[east=true,west=false]", "brick_wall[east=low]"),
    ] {
        let Resolved { id, problem } = registry.resolve(state);
        assert_eq!((id, problem), (registry.id(same), None), "{state}");
    }
    let guessed = registry.resolve("mod:maple_stairs[half=top]");
    assert_eq!(guessed.id, registry.id("oak_stairs[half=top]"));
    assert_eq!(guessed.problem.unwrap().kind, ProblemKind::Unknown);
}

#[test]
fn a_block_gives_the_light_of_its_state() {
    let registry = Registry::built_in();
    for (state, level) in [
        ("torch", 14),
        ("candle[candles=3,lit=true]", 9),
        ("candle[candles=3]", 0),
        ("furnace[lit=true]", 13),
        ("furnace", 0),
        ("light[level=6]", 6),
        ("redstone_lamp", 0),
        ("redstone_lamp[lit=true]", 15),
        ("campfire[lit=false]", 0),
        ("lava[level=3]", 15),
    ] {
        assert_eq!(entry(&registry, state).lamp.0, level, "{state}");
    }
}

/// Exports space-separated block states as a row along x, with the built-in pack.
fn row(states: &str) -> Glb {
    let folder = TempDir::new().unwrap();
    let states = Vec::from_iter(states.split(' '));
    write_schematic(&folder.path().join("a.schem"), [states.len() as i32, 1, 1], |[x, ..]| {
        states[x as usize]
    });
    statistics(&mut bitvox(folder.path(), "mesh a.schem -o a.glb"));
    Glb::open(&folder.path().join("a.glb"))
}

#[test]
fn neighbours_hide_what_they_cover_and_glass_but_not_leaves_hides_its_own_kind() {
    for (states, area) in [
        ("stone stone", 10.0),
        ("glass glass", 10.0),
        ("glass red_stained_glass", 12.0),
        ("oak_leaves oak_leaves[distance=2]", 12.0),
        ("stone_slab stone_slab", 7.0),
        ("stone_slab stone_slab[type=top]", 8.0),
        ("stone stone_slab", 9.5),
        ("stone oak_stairs[facing=west]", 9.5),
        ("stone barrier light", 6.0),
    ] {
        assert!(
            (row(states).area(|_| true) - area).abs() < 1e-3,
            "{states}: {}",
            row(states).area(|_| true)
        );
    }
    assert_eq!(
        row("stone_slab stone_slab stone_slab").triangles.len(),
        12,
        "a row of slabs is one box"
    );
}

#[test]
fn fluids_have_their_levels_and_wet_blocks_stand_in_the_same_water() {
    let top = |glb: &Glb, x: f32| {
        let corners = glb
            .triangles
            .iter()
            .filter(|it| it.0.starts_with("water") || it.0.starts_with("lava"))
            .flat_map(|it| it.1);
        (9.0 * corners.filter(|at| (at.x - x).abs() < 0.01).fold(0.0, |top, at| at.y.max(top)))
            .round()
    };
    for fluid in ["water", "lava"] {
        let glb = row(&format!("{fluid} {fluid}[level=2] {fluid}[level=4] {fluid}[level=6]"));
        assert_eq!([0.0, 1.0, 2.0, 3.0, 4.0].map(|x| top(&glb, x)), [8.0, 8.0, 5.0, 3.0, 2.0]);
    }
    let pool = row("water kelp oak_fence[waterlogged=true] tube_coral water");
    let expected = 2.0 * 5.0 + 12.0 * 8.0 / 9.0;
    assert!((pool.area(|name| name.starts_with("water")) - expected).abs() < 1e-3);
    assert!(pool.area(|name| name == "oak_planks") > 1.0 && pool.area(|name| name == "kelp") > 1.0);
}

/// A simple reference for the visible surface area, summed over every face of every block.
fn naive_area(registry: &Registry, size: IVec3, state: impl Fn(IVec3) -> &'static str) -> f64 {
    let whole = Aabb { low: IVec3::ZERO, high: size };
    let ids = BTreeMap::from_iter(whole.cells().map(|at| (at.to_array(), registry.id(state(at)))));
    let catalogue = &*registry.catalogue().snapshot();
    let entry = |at: IVec3| &catalogue[ids.get(&at.to_array()).copied().unwrap_or(0)];
    let shown = |at: IVec3| {
        let facets = entry(at).facets(at).map(|number| &catalogue.facets[number as usize]);
        facets.filter(move |facet| {
            let Some((side, cover)) = facet.hidden_by else { return true };
            let other = entry(at + IVec3::from(side.normal()));
            !other.covers[side as usize ^ 1].contains(&cover)
                && (other.cull_group.is_none() || other.cull_group != entry(at).cull_group)
        })
    };
    whole.cells().flat_map(shown).map(|facet| f64::from(facet.area())).sum()
}

#[test]
fn every_mesher_gives_a_jumble_of_blocks_the_area_that_it_has_block_by_block() {
    const STATES: [&str; 14] = [
        "air",
        "air",
        "stone",
        "oak_planks",
        "glass",
        "oak_leaves",
        "stone_slab",
        "stone_slab[type=top]",
        "oak_stairs[facing=east]",
        "oak_stairs[half=top,shape=inner_left]",
        "snow[layers=2]",
        "poppy",
        "glass_pane[east=true,west=true]",
        "oak_trapdoor",
    ];
    // Blocks repeat in short runs so that faces merge, and the box crosses chunk borders.
    let state = |at: IVec3| {
        let seed = (at / IVec3::new(3, 1, 2)).dot(IVec3::new(1, 1000, 1_000_000));
        if at == IVec3::ZERO {
            "stone"
        } else {
            STATES[fastrand::Rng::with_seed(seed as u64).usize(..14)]
        }
    };
    let folder = TempDir::new().unwrap();
    let size = IVec3::new(70, 5, 66);
    write_schematic(&folder.path().join("a.schem"), size.into(), |at| state(at.into()));
    let expected = naive_area(&Registry::built_in(), size, state);
    for flags in ["", "--no-ao", "--mesher naive-culled", "--mesher plane-greedy"] {
        let found =
            statistics(&mut bitvox(folder.path(), &format!("mesh a.schem -o a.glb {flags}")));
        let area = Glb::open(&folder.path().join("a.glb")).area(|_| true);
        assert!((area / expected - 1.0).abs() < 1e-5, "{flags}: {area} {expected}");
        let blocks = Aabb { low: IVec3::ZERO, high: size }.cells().filter(|&at| state(at) != "air");
        assert_eq!(found["voxels"], blocks.count());
    }
}

/// Reads a folder of `minecraft-data`. Returns each block's name, its states in the order of their
/// ids, and the index of its default state.
fn listed_states(folder: &Path) -> Vec<(String, Vec<String>, usize)> {
    let list: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("blocks.json")).unwrap()).unwrap();
    let block_states = |block: &Value| {
        let name = block["name"].as_str().unwrap();
        let mut states = vec![String::new()];
        for property in block["states"].as_array().unwrap() {
            let values = property.get("values").cloned().unwrap_or(json!(["true", "false"]));
            let key = property["name"].as_str().unwrap();
            let values = values.as_array().unwrap();
            let with = |state: &String| {
                Vec::from_iter(
                    values.iter().map(|it| format!("{state}{key}={},", it.as_str().unwrap())),
                )
            };
            states = states.iter().flat_map(with).collect();
        }
        let default =
            block["defaultState"].as_u64().unwrap() - block["minStateId"].as_u64().unwrap();
        (
            name.to_owned(),
            states.iter().map(|state| format!("{name}[{state}]")).collect(),
            default as usize,
        )
    };
    list.iter().map(block_states).collect()
}

/// For each of a block's 16³ cells, whether the cell's centre is inside one of `boxes`.
fn occupancy(boxes: &[[Vec3; 2]]) -> Vec<bool> {
    let cells = Aabb { low: IVec3::ZERO, high: IVec3::splat(16) }.cells();
    let middles = cells.map(|cell| (cell.as_vec3() + 0.5) / 16.0);
    middles
        .map(|at| boxes.iter().any(|[low, high]| at.cmpgt(*low).all() && at.cmplt(*high).all()))
        .collect()
}

/// `scripts/check-blocks` fetches `minecraft-data`, builds a jar from `minecraft-assets`, and runs
/// this test.
#[test]
#[ignore = "needs BITVOX_BLOCK_LIST"]
fn listed_blocks_are_known_with_their_defaults_and_their_collision_boxes() {
    const EXACT: [&str; 11] = [
        "_stairs",
        "_slab",
        "_trapdoor",
        "_pane",
        "_bars",
        "chest",
        "_bed",
        "anvil",
        "hopper",
        "cauldron",
        "_shelf",
    ];
    let folder = Path::new(&std::env::var("BITVOX_BLOCK_LIST").unwrap()).to_owned();
    let shapes: Value =
        serde_json::from_slice(&std::fs::read(folder.join("blockCollisionShapes.json")).unwrap())
            .unwrap();
    let game = Registry::open(&super::disk(), &[folder.join("game.jar")]).unwrap();
    let ours = Registry::built_in();
    assert_eq!(game.notes(), [""; 0]);
    let blocks = listed_states(&folder);
    let mut counts = [0; 2];
    let mut wrong = Vec::new();
    for (name, states, default) in &blocks {
        for (registry, place) in [&game, &ours]
            .into_iter()
            .flat_map(|it| (0..states.len()).map(move |place| (it, place)))
        {
            let state = &states[place];
            let Resolved { id, problem } = registry.resolve(state);
            assert_eq!(problem, None, "{state}");
            assert!(place != *default || registry.id(name) == id, "{name} has another default");
            let entry = entry(registry, state);
            let is_unseen = ["air", "barrier", "light", "structure_void", "moving_piston"]
                .iter()
                .any(|it| name == it || name.ends_with("_air"));
            let has_faces = entry.facets(IVec3::ZERO).next().is_some() || entry.fluid.is_some();
            assert!(
                place != *default
                    || has_faces
                    || is_unseen
                    || name == "resin_clump"
                    || name.contains("lichen")
                    || name.contains("vein")
                    || name == "vine",
                "{state} has no face"
            );

            let number = &shapes["blocks"][name];
            let boxes = &shapes["shapes"][number.get(place).unwrap_or(number).to_string()];
            let boxes: Vec<[f32; 6]> = serde_json::from_value(boxes.clone()).unwrap();
            let boxes = Vec::from_iter(
                boxes.iter().map(|it| [Vec3::from_slice(it), Vec3::from_slice(&it[3..])]),
            );
            let is_exact = EXACT.iter().any(|it| name.ends_with(it));
            if std::ptr::eq(registry, &ours)
                && !boxes.is_empty()
                && !entry.boxes.is_empty()
                && !entry.is_passable
            {
                let own = occupancy(&entry.boxes);
                let theirs = occupancy(&boxes);
                counts[usize::from(own == theirs)] += 1;
                let outside =
                    own.iter().zip(&theirs).filter(|(own, theirs)| **own && !**theirs).count();
                if is_exact && own != theirs || outside > 2048 {
                    wrong.push(name);
                }
            }
        }
    }
    println!(
        "{} blocks; of the states that stop a walker, {} have exactly the game's boxes, and {} do not",
        blocks.len(),
        counts[1],
        counts[0]
    );
    wrong.dedup();
    assert!(blocks.len() > 1000 && wrong.is_empty(), "{wrong:?}");
    assert!(facets(&game, "stone").iter().map(|it| it.face).eq(Face::ALL));
}
