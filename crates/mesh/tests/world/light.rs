//! Chunks that are lit apart agree with one flood fill of the whole world.

use std::collections::{HashSet, VecDeque};

use bitvox_mesh::{BlockTable, ChunkError, ChunkLight, ChunkView, Face, Light, Lighter};
use fastrand::Rng;

use crate::grid::*;

fn stops_light(id: u16) -> bool {
    matches!(id, STONE | GRASS | ORE | GLOWSTONE | SLAB | TOP_SLAB | STAIR)
}

fn hides_sky(id: u16) -> bool {
    stops_light(id) || id == LEAVES
}

/// The air that is kept around a world, so that light can pass around and under it.
const BORDER: i32 = 17;

/// A bit for each quarter of one side of a block that stops light.
fn closed_quarters(id: u16, face: Face) -> u8 {
    if !stops_light(id) {
        return 0;
    }
    let is_closed = |quarter: &u8| {
        let [u, v] = [quarter % 2, quarter / 2].map(|half| 0.25 + 0.5 * f32::from(half));
        let at = face.to_xyz(u, v, f32::from(face.is_positive()));
        boxes(id).iter().any(|[low, high]| (0..3).all(|a| (low[a]..=high[a]).contains(&at[a])))
    };
    (0..4).filter(is_closed).map(|quarter| 1 << quarter).sum()
}

/// Spreads the levels in `light` by a breadth-first search.
fn flood(ids: &Grid<u16>, mut light: Grid<u8>) -> Grid<u8> {
    let mut queue = VecDeque::from_iter(cells(light.size).filter(|&at| light.get(at) > 0));
    while let Some(at) = queue.pop_front() {
        let level = light.get(at).saturating_sub(17);
        for (face, next) in Face::ALL.map(|face| (face, add(at, face.normal()))) {
            let own =
                || if ids.get(at) == GLOWSTONE { 0 } else { closed_quarters(ids.get(at), face) };
            if light.get(next) < level
                && own() | closed_quarters(ids.get(next), face.opposite()) != 15
            {
                light.set(next, level);
                queue.extend((light.get(next) == level).then_some(next));
            }
        }
    }
    light
}

/// The light at each position of a world.
fn reference(world: &Grid<u16>) -> impl Fn([i32; 3]) -> Light + use<> {
    let size = world.size.map(|side| side + 2 * BORDER as usize);
    let ids = Grid::from_fn(size, |at| world.get(add(at, [-BORDER; 3])));
    let mut sky = Grid::from_fn(size, |_| 0);
    for [x, _, z] in cells([size[0], 1, size[2]]) {
        for y in (0..size[1] as i32).rev().take_while(|&y| !hides_sky(ids.get([x, y, z]))) {
            sky.set([x, y, z], 255);
            if matches!(ids.get([x, y - 1, z]), SLAB | STAIR) {
                sky.set([x, y - 1, z], 255);
            }
        }
    }
    let lamps = Grid::from_fn(size, |at| match ids.get(at) {
        TORCH => 17 * 12,
        WET_TORCH => 17 * 3,
        GLOWSTONE => 255,
        _ => 0,
    });
    let channels = [flood(&ids, sky), flood(&ids, lamps)];
    move |at| {
        let at = add(at, [BORDER; 3]);
        let [sky, block] = channels.each_ref().map(|light| light.get(at));
        Light { sky, block }
    }
}

fn light_of(lighter: &mut Lighter, table: &BlockTable, world: &Chunks, at: [i32; 3]) -> ChunkLight {
    let mut light = ChunkLight::default();
    let above = world.counts[1] - 1 - at[1] as usize;
    lighter.light_chunk(table, above, world.around(at), &mut light).unwrap();
    light
}

/// The light of a world that is a single chunk.
fn light_alone(ids: &Grid<u16>) -> ChunkLight {
    let world = ids.cut(&mut Rng::with_seed(0), ids.size);
    light_of(&mut Lighter::default(), &table(), &world, [0; 3])
}

#[test]
fn light_does_not_depend_on_how_the_world_is_cut() {
    let table = table();
    let mut lighter = Lighter::default();
    for seed in 0..3 {
        let mut random = Rng::with_seed(seed);
        let grid = Grid::random(&mut random, [70, 90, 66]);
        let expected = reference(&grid);
        for size in SIZES {
            let world = grid.cut(&mut random, size);
            let mut indices = Vec::from_iter(cells(world.counts));
            random.shuffle(&mut indices);
            for &index in indices.iter().take(40) {
                let light = light_of(&mut lighter, &table, &world, index);
                assert_eq!(light.size(), size);
                for cell in cells(size.map(|side| side + 2)).map(|cell| add(cell, [-1; 3])) {
                    let at = add(origin(index, size), cell);
                    if (0..3).all(|axis| at[axis] <= grid.size[axis] as i32) {
                        assert_eq!(light.get(cell), expected(at), "{seed} {size:?} {at:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn chunks_of_one_voxel_are_lit_too() {
    let mut random = Rng::with_seed(4);
    let grid = Grid::random(&mut random, [20, 24, 20]);
    let expected = reference(&grid);
    let world = grid.cut(&mut random, [1; 3]);
    let table = table();
    for at in cells(grid.size).step_by(241) {
        assert_eq!(light_of(&mut Lighter::default(), &table, &world, at).get([0; 3]), expected(at));
    }
}

#[test]
fn the_farthest_lamp_that_matters_reaches_a_slab_in_the_padding() {
    for face in Face::ALL {
        let step = |count: i32| face.normal().map(|along| 24 + along * count);
        let first = if face.is_positive() { 8 } else { 9 };
        let mut grid = Grid::from_fn([48; 3], |_| AIR);
        grid.set(step(first), if face == Face::NegY { TOP_SLAB } else { SLAB });
        grid.set(step(first + 14), GLOWSTONE);
        let world = grid.cut(&mut Rng::with_seed(0), [16; 3]);
        let light = light_of(&mut Lighter::default(), &table(), &world, [1; 3]);
        assert_eq!(light.get(add(step(first), [-16; 3])).block, 17, "{face:?}");
        assert!(Lighter::dirty_chunks(step(first + 14), [16; 3], i32::MAX).any(|at| at == [1; 3]));
    }
}

#[test]
fn an_edit_changes_only_the_chunks_that_are_listed() {
    let table = table();
    let mut lighter = Lighter::default();
    let mut random = Rng::with_seed(7);
    for size in [[16; 3], [32; 3], [12, 20, 24]] {
        let mut grid = Grid::random(&mut random, [48, 96, 48]);
        let mut light_all = |grid: &Grid<u16>, random: &mut Rng| {
            let world = grid.cut(random, size);
            let light = |index| (index, light_of(&mut lighter, &table, &world, index));
            Vec::from_iter(cells(world.counts).map(light))
        };
        let mut before = light_all(&grid, &mut random);
        let mut changes = 0;
        for _ in 0..25 {
            let voxel @ [x, y, z] = grid.size.map(|side| random.i32(0..side as i32));
            grid.set(voxel, [AIR, STONE, GLOWSTONE, TORCH, LEAVES, SLAB][random.usize(..6)]);
            let bottom = (-1..y).rfind(|&y| hides_sky(grid.get([x, y, z]))).unwrap_or(-1);
            let listed = Vec::from_iter(Lighter::dirty_chunks(voxel, size, bottom));
            assert_eq!(HashSet::<_>::from_iter(&listed).len(), listed.len());
            assert!(bitvox_mesh::dirty_chunks(voxel, size, 1).all(|at| listed.contains(&at)));
            let after = light_all(&grid, &mut random);
            for ((index, old), (_, new)) in before.iter().zip(&after) {
                assert!(old == new || listed.contains(index), "{size:?} {voxel:?} {index:?}");
                changes += usize::from(old != new);
            }
            before = after;
        }
        assert!(changes > 25);
    }
    assert_eq!(Lighter::dirty_chunks([16; 3], [32; 3], 15).count(), 5);
    assert!(Lighter::dirty_chunks([i32::MAX; 3], [1; 3], i32::MIN).nth(9999).is_some());
}

#[test]
fn uniform_light_is_equal_however_the_chunks_are_stored() {
    let table = table();
    let lava = Light { sky: 0, block: 255 };
    for (id, expected) in [(AIR, Light::SKY), (STONE, Light::default()), (GLOWSTONE, lava)] {
        let ids = [id; 512];
        let views =
            [ChunkView::uniform(id, [8; 3]), ChunkView::dense(&ids, [8; 3], [1, 64, 8]).unwrap()];
        let [uniform, dense] = views.map(|view| {
            let mut light = ChunkLight::default();
            Lighter::default().light_chunk(&table, 3, |_| Some(view), &mut light).unwrap();
            light
        });
        assert_eq!((uniform.uniform(), &uniform), (Some(expected), &dense));
        assert_eq!(uniform.corners([i32::MIN; 3], Face::PosX), [expected; 4]);
    }
}

#[test]
fn a_corner_has_the_mean_of_the_open_cells_that_touch_it() {
    let mut random = Rng::with_seed(2);
    let mut grid = Grid::random(&mut random, [40; 3]);
    for id in &mut grid.values {
        if matches!(*id, SLAB | TOP_SLAB | STAIR) {
            *id = if random.bool() { STONE } else { AIR };
        }
    }
    let light = light_alone(&grid);
    let is_open = |at| !stops_light(grid.get(at));
    for (cell, face) in cells(grid.size).zip(Face::ALL.into_iter().cycle()) {
        let front = add(cell, face.normal());
        let expected = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(|[u, v]| {
            let around = [[0, 0], [u, 0], [0, v], [u, v]];
            let mut around = Vec::from(around.map(|[u, v]| add(front, face.to_xyz(u, v, 0))));
            if !is_open(around[1]) && !is_open(around[2]) {
                around.pop();
            }
            around.retain(|&at| is_open(at));
            let mean = |level: fn(Light) -> u8| {
                let sum: f32 = around.iter().map(|&at| f32::from(level(light.get(at)))).sum();
                (sum / around.len() as f32).round() as u8
            };
            if around.is_empty() {
                light.get(front)
            } else {
                Light { sky: mean(|light| light.sky), block: mean(|light| light.block) }
            }
        });
        assert_eq!(light.corners(front, face), expected, "{front:?} {face:?}");
    }
    light.corners([i32::MAX, i32::MIN, 0], Face::NegY);
}

#[test]
fn no_light_leaks_into_a_hut_with_no_corner_posts_and_a_roof_of_slabs() {
    let grid = Grid::from_fn([9; 3], |[x, y, z]| match [(x - 4).abs(), y, (z - 4).abs()] {
        [_, 0, _] | [2, 1..4, ..2] | [..2, 1..4, 2] => STONE,
        [..2, 4, ..2] => SLAB,
        [2, 1, 2] => TORCH,
        _ => AIR,
    });
    let light = light_alone(&grid);
    assert_eq!(light.corners([4, 4, 4], Face::PosY).map(|corner| corner.sky), [255; 4]);
    for inside in cells([3; 3]).map(|cell| add(cell, [3, 1, 3])) {
        for face in Face::ALL {
            assert_eq!(light.corners(inside, face), [Light::default(); 4], "{inside:?} {face:?}");
        }
    }
}

#[test]
fn light_fades_along_a_floor_of_slabs_under_stone() {
    let grid = Grid::from_fn([9; 3], |at| match at {
        [_, 0, _] => SLAB,
        [2..7, 1, 2..7] => STONE,
        _ => AIR,
    });
    let light = light_alone(&grid);
    assert_eq!([1, 2, 3, 4].map(|x| light.get([x, 0, 4]).sky), [255, 238, 221, 204]);
}

#[test]
fn a_roof_that_steps_from_bottom_slabs_to_top_slabs_keeps_the_sky_out() {
    let grid = Grid::from_fn([9; 3], |at| match at {
        [4, 4, 1..8] => TOP_SLAB,
        [1..8, 4, 1..8] => SLAB,
        [1..8, 1..4, 1..8] => AIR,
        [_, ..5, _] => STONE,
        _ => AIR,
    });
    let light = light_alone(&grid);
    assert_eq!(light.get([4, 3, 4]), Light::default());
    assert_eq!(light.corners([4, 4, 4], Face::NegY), [Light::default(); 4]);
    assert_eq!(light.corners([3, 4, 4], Face::PosY), [Light::SKY; 4]);
}

#[test]
fn light_in_a_jumble_of_slabs_does_not_depend_on_how_the_world_is_cut() {
    let table = table();
    let mut random = Rng::with_seed(3);
    let mut lighter = Lighter::default();
    let jumble = Grid::from_fn([36, 24, 36], |_| match random.u16(..800) {
        0 => GLOWSTONE,
        1 => TORCH,
        n => [AIR, STONE, SLAB, SLAB, TOP_SLAB, STAIR][usize::from(n) % 6],
    });
    // In the first chunks, only slabs are in shade.
    let covered_floor = Grid::from_fn([36, 24, 36], |at| match at {
        [_, 10, ..14] => SLAB,
        [_, ..12, ..14] | [_, ..10, _] | [_, 11, ..17] => STONE,
        _ => AIR,
    });
    for grid in [jumble, covered_floor] {
        let expected = reference(&grid);
        for size in [[12; 3], [36, 8, 9]] {
            let world = grid.cut(&mut random, size);
            for index in cells(world.counts) {
                let light = light_of(&mut lighter, &table, &world, index);
                for cell in cells(size) {
                    let at = add(origin(index, size), cell);
                    assert_eq!(light.get(cell), expected(at), "{size:?} {at:?}");
                }
            }
        }
    }
}

#[test]
fn wrong_input_is_named_and_leaves_the_default_light() {
    let table = table();
    let air = ChunkView::uniform(AIR, [16; 3]);
    let error = |chunks_above, offset: [i32; 3], wrong| {
        let mut light = light_alone(&Grid::from_fn([2; 3], |_| STONE));
        let chunk_at = |at| Some(if at == offset { wrong } else { air });
        let result = Lighter::default().light_chunk(&table, chunks_above, chunk_at, &mut light);
        assert_eq!(light, ChunkLight::default());
        result.unwrap_err()
    };
    assert_eq!(
        error(9, [1, 9, 0], ChunkView::uniform(ORE + 1, [16; 3])),
        ChunkError::UnknownId { offset: Some([1, 9, 0]), id: ORE + 1, blocks: table.len() }
    );
    assert_eq!(
        error(9, [0, 5, -1], ChunkView::uniform(AIR, [8; 3])),
        ChunkError::NeighbourSize { offset: [0, 5, -1], size: [8; 3], expected: [16; 3] }
    );
    assert_eq!(
        error(0, [0; 3], ChunkView::uniform(AIR, [65; 3])),
        ChunkError::Size { size: [65; 3] }
    );
    assert_eq!(error(5000, [0; 3], air), ChunkError::ChunksAbove { chunks_above: 5000 });
    let paletted = ChunkView::paletted(&[AIR, STONE], &[2; 256], 4, [16; 3]).unwrap();
    assert!(matches!(
        error(0, [-1, 0, 0], paletted),
        ChunkError::PaletteIndex { offset: [-1, 0, 0], index: 2, .. }
    ));
}
