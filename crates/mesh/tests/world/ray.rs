//! Rays stop where a test of every box says that they do.

use bitvox_mesh::{ChunkError, Face, RayHit, cast_ray};
use fastrand::Rng;

use crate::grid::*;

/// The nearest side of any of a grid's boxes that faces the ray. `direction` has a length of 1.
fn reference(
    grid: &Grid<u16>,
    boxes: impl Fn(u16) -> &'static [[[f32; 3]; 2]],
    origin: [f64; 3],
    direction: [f64; 3],
) -> Option<RayHit> {
    let mut hits = Vec::new();
    for voxel in cells(grid.size) {
        for (bounds, face) in boxes(grid.get(voxel)).iter().flat_map(|b| Face::ALL.map(|f| (b, f)))
        {
            let at =
                |end: usize, axis: usize| f64::from(voxel[axis]) + f64::from(bounds[end][axis]);
            let axis = face.axis();
            let distance = (at(face.is_positive().into(), axis) - origin[axis]) / direction[axis];
            let is_inside = |other: usize| {
                (at(0, other)..=at(1, other))
                    .contains(&(origin[other] + distance * direction[other]))
            };
            let faces_ray = face.is_positive() == (direction[axis] < 0.0);
            if faces_ray
                && distance >= 0.0
                && is_inside((axis + 1) % 3)
                && is_inside((axis + 2) % 3)
            {
                hits.push(RayHit { voxel, face, distance });
            }
        }
    }
    hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
}

#[test]
fn rays_hit_the_nearest_box() {
    let table = table();
    let mut random = Rng::with_seed(5);
    let grid = Grid::from_fn([8; 3], |_| random.u16(..=WET_TORCH) * u16::from(random.u8(..4) == 0));
    let mut torches = 0;
    for turn in 0..3000 {
        let origin = [(); 3].map(|()| 10.0 * random.f64() - 1.0);
        let mut direction = [(); 3].map(|()| random.f64() - 0.5);
        if turn % 4 == 0 {
            direction[turn % 3] = 0.0;
        }
        let length = direction.iter().map(|along| along * along).sum::<f64>().sqrt();
        let unit = direction.map(|along| along / length);
        let reach = 9.0 * random.f64();
        let shaped = table.cast_ray(origin, direction, reach, |voxel| grid.get(voxel)).unwrap();
        let plain = cast_ray(origin, direction, reach, |voxel| grid.get(voxel) != AIR);
        let cubes = |id| if id == AIR { &[][..] } else { &[WHOLE] };
        for (found, expected) in [
            (shaped, reference(&grid, boxes, origin, unit)),
            (plain, reference(&grid, cubes, origin, unit)),
        ] {
            let expected = expected.filter(|hit| hit.distance <= reach);
            let key = |hit: RayHit| (hit.voxel, hit.face, (hit.distance * 1e6).round());
            assert_eq!(found.map(key), expected.map(key), "{origin:?} {direction:?}");
        }
        torches += usize::from(shaped.is_some_and(|hit| grid.get(hit.voxel) == TORCH));
    }
    assert!(torches > 0);
}

#[test]
fn a_ray_through_edges_and_corners_does_not_slip_between_blocks() {
    let table = table();
    for direction in cells([7, 3, 7]).map(|cell| add(cell, [-3; 3]).map(f64::from)) {
        for (id, top) in [(STONE, 1.0), (SLAB, 0.5)] {
            let floor = |[_, y, _]: [i32; 3]| if y == 0 { id } else { AIR };
            let hit =
                table.cast_ray([0.0, 6.0 + top, 0.0], direction, 99.0, floor).unwrap().unwrap();
            assert_eq!((hit.face, hit.adjacent()[1]), (Face::PosY, 1), "{direction:?}");
        }
    }
}

#[test]
fn strange_numbers_end_the_ray() {
    let table = table();
    let numbers = [0.0, -0.0, 1.0, 1e-320, 1e300, 2_147_483_647.5, f64::INFINITY, f64::NAN];
    let mut random = Rng::with_seed(1);
    let mut number = || numbers[random.usize(..8)] * [1.0, -1.0][random.usize(..2)];
    for _ in 0..2000 {
        let [origin, direction] = [(); 2].map(|()| [number(), number(), 1.0 - number()]);
        let reach = number();
        assert_eq!(cast_ray(origin, direction, reach, |_| false), None);
        let hit = table.cast_ray(origin, direction, reach, |_| STONE).unwrap();
        assert!(hit.is_none_or(|hit| (0.0..=reach).contains(&hit.distance)));
    }
    assert_eq!(cast_ray([0.5; 3], [0.0; 3], 9.0, |_| true), None);
    for length in [1e-320, 1e300] {
        assert_eq!(cast_ray([0.5; 3], [length, 0.0, 0.0], 1.0, |_| true).unwrap().distance, 0.5);
    }
    let unknown = table.cast_ray([0.5; 3], [1.0; 3], 9.0, |_| 999);
    assert_eq!(unknown, Err(ChunkError::UnknownId { offset: None, id: 999, blocks: 301 }));
}
