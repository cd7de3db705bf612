//! Skirts are exactly the border faces that neighbours hide.

use std::collections::HashSet;

use bitvox_mesh::{Algorithm, Block, ChunkError, ChunkView, Face, Mesh, Mesher};
use fastrand::Rng;

use crate::grid::*;

#[test]
fn skirts_cover_each_hidden_border_face_once() {
    let table = table();
    let mesher = Mesher::new(Algorithm::BinaryGreedy).with_blocks(|id| table.kind(id));
    let mut random = Rng::with_seed(1);
    let mut mesh = Mesh::default();
    let grid = Grid::random(&mut random, [130, 80, 130]);
    let small = Grid::random(&mut random, [6, 30, 6]);
    for (grid, size) in SIZES.map(|size| (&grid, size)).into_iter().chain([(&small, [1; 3])]) {
        let world = grid.cut(&mut random, size);
        let mut indices = Vec::from_iter(cells(world.counts));
        random.shuffle(&mut indices);
        for &index in indices.iter().take(30) {
            mesher.mesh_skirts(world.around(index), &mut mesh).unwrap();
            assert_eq!((mesh.size(), mesh.group_offsets()[6]), (size, mesh.quads().len()));
            let id = |cell| grid.get(add(origin(index, size), cell));
            let is_opaque = |cell| table.kind(id(cell)) == Block::Opaque;
            for face in Face::ALL {
                let [width, height, depth] = face.to_plane(size);
                let slice = if face.is_positive() { depth as i32 - 1 } else { 0 };
                let mut left: HashSet<_> = cells([width, height, 1])
                    .map(|[u, v, _]| face.to_xyz(u, v, slice))
                    .filter(|&cell| is_opaque(cell) && is_opaque(add(cell, face.normal())))
                    .collect();
                for quad in mesh.opaque(face) {
                    let [width, height] = quad.size().map(usize::from);
                    for cell in cells(face.to_xyz(width, height, 1)) {
                        let cell = add(quad.voxel().map(i32::from), cell);
                        assert!(left.remove(&cell), "{size:?} {quad:?}");
                        assert_eq!((quad.id(), quad.face()), (id(cell), face));
                    }
                }
                assert!(left.is_empty(), "{size:?} {face:?}");
            }
        }
    }
}

#[test]
fn a_wrong_palette_index_is_named_and_leaves_no_skirts() {
    let wrong = ChunkView::paletted(&[STONE], &[u64::MAX; 4], 4, [4; 3]).unwrap();
    let chunk_at =
        |at| Some(if at == [0, 0, -1] { wrong } else { ChunkView::uniform(STONE, [4; 3]) });
    let mut mesh = Mesh::default();
    let result = Mesher::new(Algorithm::BinaryGreedy).mesh_skirts(chunk_at, &mut mesh);
    assert!(matches!(result, Err(ChunkError::PaletteIndex { offset: [0, 0, -1], .. })));
    assert!(mesh.quads().is_empty() && mesh.opaque(Face::PosX).is_empty());
}
