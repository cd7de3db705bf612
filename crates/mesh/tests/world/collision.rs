//! Merged boxes cover exactly what collides, and nothing twice.

use bitvox_mesh::{BlockTable, BlockType, ChunkError, ChunkView, CollisionBoxes};
use fastrand::Rng;

use crate::grid::*;

/// Adds 1 to each half-block cell that a box covers.
fn paint(halves: &mut Grid<u8>, cell: [i32; 3], [min, max]: [[f32; 3]; 2]) {
    let low = [0, 1, 2].map(|axis| 2 * cell[axis] + (2.0 * min[axis]) as i32);
    for half in cells([0, 1, 2].map(|axis| (2.0 * (max[axis] - min[axis])) as usize)) {
        halves.set(add(low, half), halves.get(add(low, half)) + 1);
    }
}

#[test]
fn boxes_cover_each_solid_part_once() {
    let table = table();
    let mut random = Rng::with_seed(3);
    let mut merged = CollisionBoxes::default();
    for size in SIZES.into_iter().chain([[1; 3]]).cycle().take(24) {
        let grid = Grid::random(&mut random, size);
        table.collision_boxes(Chunk::new(&mut random, &grid).view(), &mut merged).unwrap();
        let mut expected = Grid::from_fn(size.map(|side| 2 * side), |_| 0);
        let mut found = expected.clone();
        for cell in cells(size).filter(|&cell| !matches!(grid.get(cell), TORCH | WET_TORCH)) {
            for &bounds in boxes(grid.get(cell)) {
                paint(&mut expected, cell, bounds);
            }
        }
        for &bounds @ [min, max] in merged.boxes() {
            assert!((0..3).all(|a| 0.0 <= min[a] && min[a] < max[a] && max[a] <= size[a] as f32));
            paint(&mut found, [0; 3], bounds);
        }
        assert!(found.values == expected.values, "{size:?}");
    }
}

#[test]
fn boxes_merge_along_the_axes_that_they_span() {
    let mut merged = CollisionBoxes::default();
    let grid = Grid::from_fn([64; 3], |[x, y, _]| match y {
        ..10 => [STONE, ORE, GLASS][x as usize % 3],
        10 => [SLAB, STAIR][usize::from(x == 63)],
        _ => WATER,
    });
    table().collision_boxes(Chunk::new(&mut Rng::with_seed(0), &grid).view(), &mut merged).unwrap();
    let expected = [
        [[0.0; 3], [64.0, 10.0, 64.0]],
        [[0.0, 10.0, 0.0], [64.0, 10.5, 64.0]],
        [[63.5, 10.5, 0.0], [64.0, 11.0, 64.0]],
    ];
    assert_eq!(merged.boxes(), expected);

    let post = BlockType::shape().with_box([0.25, 0.0, 0.25], [0.75, 1.0, 0.75], [0; 6]);
    let table = BlockTable::new([post, BlockType::cube([0; 6]), BlockType::air()]).unwrap();
    let poles = [[[0.25, 0.0, 0.25], [0.75, 9.0, 0.75]], [[1.25, 0.0, 0.25], [1.75, 9.0, 0.75]]];
    for (id, expected) in [(0, &poles[..]), (1, &[[[0.0; 3], [2.0, 9.0, 1.0]]]), (2, &[])] {
        table.collision_boxes(ChunkView::uniform(id, [2, 9, 1]), &mut merged).unwrap();
        assert_eq!(merged.boxes(), expected);
    }
}

#[test]
fn wrong_input_is_named() {
    let error = |chunk| table().collision_boxes(chunk, &mut CollisionBoxes::default()).unwrap_err();
    assert_eq!(
        error(ChunkView::uniform(999, [4; 3])),
        ChunkError::UnknownId { offset: Some([0; 3]), id: 999, blocks: 301 }
    );
    assert_eq!(error(ChunkView::uniform(AIR, [0; 3])), ChunkError::Size { size: [0; 3] });
}
