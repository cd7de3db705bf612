//! Halved chunks follow the rule for one voxel at a time, and skirts close their seams.

use bitvox_mesh::{
    Algorithm, Block, BlockMesh, BlockMesher, BlockVertex, ChunkError, ChunkView, Face, Halver,
    Mesh, Mesher, Pass, Quad,
};
use fastrand::Rng;

use crate::grid::*;

/// The number of filled voxels in a coarse one, the id that is seen most from above, and how often.
fn votes(fine: &Grid<u16>, coarse: [i32; 3]) -> (usize, u16, usize) {
    let stored = |cell| fine.get(add(coarse.map(|at| 2 * at), cell));
    let is_opaque = |id| !matches!(id, AIR | WATER | TORCH | WET_TORCH | GLASS | LEAVES);
    let opaque = cells([2; 3]).filter(|&cell| is_opaque(stored(cell))).count();
    let id = |cell| match stored(cell) {
        GLASS | LEAVES if opaque >= 4 => AIR,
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
            ((_, top, _), (..4, above, 2..))
                if top != WATER && !matches!(above, WATER | GLASS | LEAVES) =>
            {
                above
            }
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
fn glass_and_leaves_do_not_replace_stone() {
    let mut halver = Halver::new(&table());
    let mut ids = Vec::new();
    for cover in [GLASS, LEAVES] {
        // The cover shares a coarse voxel with the stone, lies thinly above it, or fills its own.
        for (stone, width, expected) in [(1, 2, AIR), (2, 1, AIR), (2, 2, cover)] {
            let fine = Grid::from_fn([2, 4, 2], |[x, y, _]| match y - stone {
                ..0 => STONE,
                0 if x < width => cover,
                _ => AIR,
            });
            halver.halve(Chunk::new(&mut Rng::with_seed(0), &fine).view(), &mut ids).unwrap();
            assert_eq!(ids, [STONE, expected]);
        }
    }
}

#[test]
fn wrong_input_is_named() {
    let mut halver = Halver::new(&table());
    let mut ids = vec![1];
    let mut error = |id, size| halver.halve(ChunkView::uniform(id, size), &mut ids).unwrap_err();
    assert_eq!(error(AIR, [4, 3, 4]), ChunkError::OddSize { size: [4, 3, 4] });
    assert_eq!(error(AIR, [66; 3]), ChunkError::Size { size: [66; 3] });
    assert_eq!(
        error(999, [4; 3]),
        ChunkError::UnknownId { offset: Some([0; 3]), id: 999, blocks: 301 }
    );
    for wrong in cells([2; 3]) {
        let chunk_at =
            |at| Some(ChunkView::uniform(if at == wrong { 999 } else { AIR }, [3, 5, 2]));
        let message = halver.halve_eight(chunk_at, &mut ids).unwrap_err().to_string();
        assert!(message.contains(&format!("offset {wrong:?} has the id 999")), "{message}");
    }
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

const SIZE: [usize; 3] = [8; 3];

/// The faces of a chunk and those of its skirt on one side, given the chunk's origin and scale.
type MeshSide<'a> = &'a mut dyn FnMut(ChunkAt, Face, [i32; 3], i32) -> [Vec<Rectangle>; 2];
type ChunkAt<'a, 'b> = &'a dyn Fn([i32; 3]) -> Option<ChunkView<'b>>;

#[test]
fn skirts_close_the_seam_between_two_levels() {
    let mut random = Rng::with_seed(6);
    let fine = Grid::from_fn([32, 16, 16], |[_, y, _]| u16::from(y < random.i32(3..13)));
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy);
    let [mut mesh, mut skirts] = [Mesh::default(), Mesh::default()];
    check_seam(&fine, &mut |chunk_at, side, origin, scale| {
        mesher.mesh_chunk(chunk_at, &mut mesh).unwrap();
        mesher.mesh_skirts(chunk_at, &mut skirts).unwrap();
        let place = |quad: &Quad| Rectangle::new(*quad, origin, scale);
        [mesh.quads(), skirts.opaque(side)].map(|quads| quads.iter().map(place).collect())
    });
}

#[test]
fn skirts_close_a_seam_that_runs_through_slabs_and_stairs() {
    let table = table();
    let mut random = Rng::with_seed(6);
    let floor = Grid::from_fn([32, 16, 16], |[_, y, _]| match y {
        ..4 => STONE,
        4 => SLAB,
        _ => AIR,
    });
    let jumble = Grid::from_fn([32, 16, 16], |[_, y, _]| {
        let block = [STONE, SLAB, TOP_SLAB, STAIR][random.usize(..4)];
        if y < random.i32(3..13) { block } else { AIR }
    });
    let mut mesher = BlockMesher::new().with_skirts(true);
    let mut mesh = BlockMesh::default();
    for fine in [floor, jumble] {
        check_seam(&fine, &mut |chunk_at, side, origin, scale| {
            mesher.mesh_chunk(&table, chunk_at, None, &mut mesh).unwrap();
            let place = |quad: &[BlockVertex]| {
                let [a, c] = [0, 2].map(|corner| quad[corner].unpack(&table));
                let normal = a.normal.map(|along| along.round() as i32);
                let face = Face::ALL.into_iter().find(|face| face.normal() == normal).unwrap();
                let corner = |pick: fn(f32, f32) -> f32| {
                    [0, 1, 2].map(|axis| {
                        let within = f64::from(pick(a.position[axis], c.position[axis]));
                        (f64::from(origin[axis]) + within) * f64::from(scale)
                    })
                };
                Rectangle(face, [corner(f32::min), corner(f32::max)])
            };
            [mesh.vertices(Pass::Opaque), mesh.skirt(side)]
                .map(|vertices| vertices.chunks(4).map(place).collect())
        });
    }
}

/// Checks that rays find gaps between fine and coarse chunks without their skirts, and none with.
fn check_seam(fine: &Grid<u16>, mesh_side: MeshSide) {
    let mut random = Rng::with_seed(6);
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
    let [mut surface, mut skirts] = mesh_side(&coarse_at, Face::NegX, [8, 0, 0], 2);
    for index in cells([2; 3]) {
        let [faces, skirt] = mesh_side(&fine.around(index), Face::PosX, origin(index, SIZE), 1);
        surface.extend(faces);
        skirts.extend(skirt.into_iter().filter(|_| index[0] == 1));
    }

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
