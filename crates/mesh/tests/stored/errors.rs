//! A wrong chunk gives an error that names the cause.

use bitvox_mesh::{Algorithm, Block, ChunkError, ChunkView, Mesh, Mesher};

use crate::world::pack;

fn mesh<'a>(chunk_at: impl FnMut([i32; 3]) -> Option<ChunkView<'a>>) -> Result<(), ChunkError> {
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_ao(true);
    let mut mesh = Mesh::default();
    let cube = |offset| (offset == [0; 3]).then(|| ChunkView::uniform(1, [2; 3]));
    mesher.mesh_chunk(cube, &mut mesh).unwrap();
    mesher.mesh_chunk(chunk_at, &mut mesh).inspect_err(|_| assert!(mesh.quads().is_empty()))
}

#[test]
fn wrong_arrays_are_refused() {
    let ids = [0u16; 64];
    let valid = ChunkView::dense(&ids, [4; 3], [1, 4, 16]).unwrap();
    for (result, message) in [
        (ChunkView::dense(&ids, [65, 1, 1], [1, 65, 65]), "size is [65, 1, 1]"),
        (ChunkView::dense(&ids, [4, 0, 4], [1, 4, 16]), "each side must be 1 to 64"),
        (ChunkView::dense(&ids, [4; 3], [1, 2, 16]), "the stride of y must be at least 4"),
        (ChunkView::dense(&ids, [4; 3], [1, 4, usize::MAX]), "overflow"),
        (ChunkView::dense(&ids[1..], [4; 3], [1, 4, 16]), "need 64, and there are 63"),
        (ChunkView::paletted(&[], &[0; 4], 4, [4; 3]), "the palette is empty"),
        (ChunkView::paletted(&[1], &[0; 64], 17, [4; 3]), "at most 16 bits, not 17"),
        (ChunkView::paletted(&[1], &[0; 5], 5, [4; 3]), "need 6 words of 64 bits, and there are 5"),
        (valid.with_light(&[0; 63]), "the light is too short"),
        (ChunkView::uniform(1, [usize::MAX; 3]).with_light(&[]), "each side must be"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn wrong_sizes_are_refused_when_meshing() {
    let size = [32, 0, 32];
    assert_eq!(mesh(|_| Some(ChunkView::uniform(1, size))), Err(ChunkError::Size { size }));
    let offset = [1, -1, 0];
    let one_small = |at| Some(ChunkView::uniform(1, if at == offset { [16; 3] } else { [32; 3] }));
    let error = ChunkError::NeighbourSize { offset, size: [16; 3], expected: [32; 3] };
    assert_eq!(mesh(one_small), Err(error));
}

#[test]
fn an_index_past_the_palette_is_named_wherever_it_is() {
    for (bits, side) in [(4, 32), (4, 16), (4, 5), (2, 32), (5, 32), (8, 16), (16, 64)] {
        let last = side - 1;
        for (offset, voxel) in [
            ([0; 3], [0; 3]),
            ([0; 3], [last; 3]),
            ([0; 3], [1, 2, 3]),
            ([1, 0, 0], [0, 2, 3]),
            ([0, -1, 0], [1, last, 3]),
            ([0, 0, -1], [1, 2, last]),
        ] {
            for background in [0, 1] {
                let mut indices = vec![background; side * side * side];
                indices[voxel[0] + side * (voxel[2] + side * voxel[1])] = 3;
                let words = pack(&indices, bits);
                let bad = ChunkView::paletted(&[0, 1, 2], &words, bits, [side; 3]).unwrap();
                let good = ChunkView::uniform(1, [side; 3]);
                let result = mesh(|at| Some(if at == offset { bad } else { good }));
                let error = ChunkError::PaletteIndex { offset, voxel, index: 3, entries: 3 };
                assert_eq!(result, Err(error), "{bits} bits");
                assert_eq!(bad.get(voxel), None);
            }
        }
    }
}

#[test]
fn a_missing_neighbour_needs_an_id_that_is_air() {
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_blocks(|_| Block::Opaque);
    let alone = |offset| (offset == [0; 3]).then(|| ChunkView::uniform(1, [2; 3]));
    assert_eq!(mesher.mesh_chunk(alone, &mut Mesh::default()), Err(ChunkError::NoAir));
}
