//! Halved chunks follow the rule for one voxel at a time, and skirts close their seams.

use bitvox_mesh::{Algorithm, Block, ChunkError, ChunkView, Face, Halver, Mesh, Mesher, Quad};
use fastrand::Rng;

use crate::grid::*;

/// The number of filled voxels in a coarse one, the id that is seen most from above, and how often.
fn votes(fine: &Grid<u16>, coarse: [i32; 3]) -> (usize, u16, usize) {
    let id = |cell| match fine.get(add(coarse.map(|at| 2 * at), cell)) {
        TORCH => AIR,
        WET_TORCH => WATER,
        id => id,
    };
    let tops =
        Vec::from_iter(cells([2, 1, 2]).filter_map(|[x, _, z]| {
            [id([x, 1, z]), id([x, 0, z])].into_iter().find(|&id| id != AIR)
        }));
    let count = |id: u16| tops.iter().filter(|&&top| top == id).count();
    let top = tops.iter().copied().max_by_key(|&id| (count(id), id == WATER)).unwrap_or(AIR);
    (cells([2; 3]).filter(|&cell| id(cell) != AIR).count(), top, count(top))
}

fn reference(fine: &Grid<u16>) -> Grid<u16> {
    Grid::from_fn(fine.size.map(|side| side / 2), |cell| {
        match (votes(fine, cell), votes(fine, add(cell, [0, 1, 0]))) {
            ((..4, ..), _) => AIR,
            ((_, top, _), (..4, above, 2..)) if top != WATER && above != WATER => above,
            ((_, top, _), _) => top,
        }
    })
}

#[test]
fn halving_follows_the_rule() {
    let mut halver = Halver::new(&table());
    let mut random = Rng::with_seed(8);
    let mut ids = Vec::new();
    for size in SIZES.into_iter().chain([[1; 3], [2; 3]]) {
        let fine = Grid::random(&mut random, size.map(|side| 2 * side));
        let world = fine.cut(&mut random, size);
        let coarse = halver.halve_eight(world.around([0; 3]), &mut ids).unwrap().unwrap();
        assert_eq!(coarse.size(), size);
        assert!(ids == reference(&fine).values, "{size:?}");

        let fine = Grid::random(&mut random, size.map(|side| side.next_multiple_of(2)));
        let expected = reference(&fine);
        let coarse = halver.halve(Chunk::new(&mut random, &fine).view(), &mut ids).unwrap();
        assert_eq!(coarse.size(), expected.size);
        assert!(ids == expected.values, "{size:?}");
    }
}

#[test]
fn grass_stays_on_top_and_air_need_not_be_id_0() {
    let kinds = [Block::Opaque, Block::Opaque, Block::Custom, Block::Air];
    let mut halver = Halver::from_kinds(|id| kinds[usize::from(id).min(3)]);
    // Dirt, under grass that fills too little of the next coarse voxel, under plants.
    let fine = Grid::from_fn([2, 6, 2], |[x, y, _]| match y {
        ..2 => 0,
        2 if x == 0 => 1,
        _ => 2,
    });
    let mut ids = Vec::new();
    halver.halve(Chunk::new(&mut Rng::with_seed(0), &fine).view(), &mut ids).unwrap();
    assert_eq!(ids, [1, 3, 3]);
    let one_child = |at| (at == [1, 0, 0]).then(|| ChunkView::uniform(0, [2; 3]));
    halver.halve_eight(one_child, &mut ids).unwrap();
    assert_eq!(ids, [3, 0, 3, 3, 3, 3, 3, 3]);
    assert!(halver.halve_eight(|_| None, &mut ids).unwrap().is_none() && ids.is_empty());
}

#[test]
fn wrong_input_is_named() {
    let mut halver = Halver::new(&table());
    let mut ids = vec![1];
    let mut error = |id, size| halver.halve(ChunkView::uniform(id, size), &mut ids).unwrap_err();
    assert_eq!(error(AIR, [4, 3, 4]), ChunkError::OddSize { size: [4, 3, 4] });
    assert_eq!(error(AIR, [66; 3]), ChunkError::Size { size: [66; 3] });
    assert_eq!(error(999, [4; 3]), ChunkError::UnknownId { id: 999, blocks: 301 });
    let sizes = |[x, ..]: [i32; 3]| Some(ChunkView::uniform(AIR, [4 + x as usize; 3]));
    assert_eq!(
        halver.halve_eight(sizes, &mut ids).unwrap_err(),
        ChunkError::NeighbourSize { offset: [1, 0, 0], size: [5; 3], expected: [4; 3] }
    );
    assert!(ids.is_empty());
}

/// A quad in the world: its direction, and its lowest and highest corners.
struct Rectangle(Face, [[f64; 3]; 2]);

impl Rectangle {
    fn new(quad: Quad, origin: [i32; 3], scale: i32) -> Self {
        let [low, _, high, _] = quad.corners().map(|at| add(origin, at.map(i32::from)));
        Self(quad.face(), [low, high].map(|at| at.map(|at| f64::from(at * scale))))
    }

    /// The distance at which a ray meets the rectangle from either side.
    fn hit(&self, origin: [f64; 3], direction: [f64; 3]) -> Option<f64> {
        let Self(face, [low, high]) = self;
        let distance = (low[face.axis()] - origin[face.axis()]) / direction[face.axis()];
        let is_inside = |axis: usize| {
            let at = origin[axis] + distance * direction[axis];
            axis == face.axis() || (low[axis]..=high[axis]).contains(&at)
        };
        (distance > 0.0 && (0..3).all(is_inside)).then_some(distance)
    }
}

#[test]
fn skirts_close_the_seam_between_two_levels() {
    const SIZE: [usize; 3] = [8; 3];
    let mut random = Rng::with_seed(6);
    let fine = Grid::from_fn([32, 16, 16], |[_, y, _]| u16::from(y < random.i32(3..13)));
    let fine = fine.cut(&mut random, SIZE);
    let mut halver = Halver::new(&table());
    let coarse = [0, 2].map(|x| {
        let mut ids = Vec::new();
        halver.halve_eight(fine.around([x, 0, 0]), &mut ids).unwrap();
        ids
    });
    let coarse_at = |[x, y, z]: [i32; 3]| {
        let ids = coarse.get((x + 1) as usize).filter(|_| y == 0 && z == 0)?;
        ChunkView::dense(ids, SIZE, [1, 64, 8]).ok()
    };

    // Fine chunks are drawn up to x = 16, and one coarse chunk from there on.
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy);
    let mut mesh = Mesh::default();
    let mut surface = Vec::new();
    let mut skirts = Vec::new();
    for index in cells([2; 3]) {
        let place = |quad: &Quad| Rectangle::new(*quad, origin(index, SIZE), 1);
        mesher.mesh_chunk(fine.around(index), &mut mesh).unwrap();
        surface.extend(mesh.quads().iter().map(place));
        if index[0] == 1 {
            mesher.mesh_skirts(fine.around(index), &mut mesh).unwrap();
            skirts.extend(mesh.opaque(Face::PosX).iter().map(place));
        }
    }
    let place = |quad: &Quad| Rectangle::new(*quad, [8, 0, 0], 2);
    mesher.mesh_chunk(coarse_at, &mut mesh).unwrap();
    surface.extend(mesh.quads().iter().map(place));
    mesher.mesh_skirts(coarse_at, &mut mesh).unwrap();
    skirts.extend(mesh.opaque(Face::NegX).iter().map(place));

    // A ray from the air that first meets the back of a quad has come through a gap.
    let mut gaps = [0, 0];
    for _ in 0..1500 {
        let eye = [32.0 * random.f64(), 17.0, 16.0 * random.f64()];
        let target = [16.0, 3.0 + 10.0 * random.f64(), 16.0 * random.f64()];
        let direction = [0, 1, 2].map(|axis| target[axis] - eye[axis]);
        for (gaps, skirts) in gaps.iter_mut().zip([&[][..], &skirts]) {
            let hits = surface.iter().chain(skirts).filter_map(|rectangle| {
                let Rectangle(face, _) = rectangle;
                let is_back = face.is_positive() == (direction[face.axis()] > 0.0);
                Some((rectangle.hit(eye, direction)?, is_back))
            });
            let nearest = hits.min_by(|a, b| a.partial_cmp(b).unwrap());
            *gaps += usize::from(nearest.is_some_and(|(_, is_back)| is_back));
        }
    }
    assert!(gaps[0] > 0 && gaps[1] == 0, "gaps without skirts and with them: {gaps:?}");
}
