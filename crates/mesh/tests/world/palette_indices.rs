//! Every job checks all the palette indices of the chunk that it is asked for.

use bitvox_mesh::{
    Algorithm, ChunkError, ChunkLight, ChunkView, CollisionBoxes, Halver, Lighter, Mesh, Mesher,
};
use fastrand::Rng;

use crate::grid::*;

#[test]
fn a_bad_index_is_named_even_if_the_palette_alone_gives_the_result() {
    const SIZE: [usize; 3] = [5, 7, 3];
    let table = table();
    let mesher = Mesher::new(Algorithm::BinaryGreedy);
    let (mut lighter, mut halver) = (Lighter::default(), Halver::new(&table));
    let mut random = Rng::with_seed(0);
    for bits in (1..=16).flat_map(|bits| [bits; 12]) {
        let entries = random.usize(1..1 << bits);
        let palette = vec![if random.bool() { AIR } else { STONE }; entries];
        let mut indices = Grid::from_fn(SIZE, |_| random.usize(..entries));
        let mut check = |indices: &Grid<usize>, expected: Result<(), ChunkError>| {
            // The bits that hold no index are all set.
            let pack = |word: u64, &index: &usize| word << bits | index as u64;
            let word = |indices: &[usize]| indices.iter().rev().fold(u64::MAX, pack);
            let words = Vec::from_iter(indices.values.chunks(64 / bits as usize).map(word));
            let chunk = ChunkView::paletted(&palette, &words, bits, SIZE).unwrap();
            let alone = |offset| (offset == [0; 3]).then_some(chunk);
            let results = [
                lighter.light_chunk(&table, 0, alone, &mut ChunkLight::default()),
                table.collision_boxes(chunk, &mut CollisionBoxes::default()),
                mesher.mesh_skirts(alone, &mut Mesh::default()),
                halver.halve_eight(alone, &mut Vec::new()).map(|_| ()),
            ];
            assert_eq!(results, [expected; 4], "{bits} bits");
        };
        check(&indices, Ok(()));
        let voxel = SIZE.map(|side| if random.bool() { side - 1 } else { random.usize(..side) });
        let index = if random.bool() { entries } else { random.usize(entries..1 << bits) };
        indices.set(voxel.map(|at| at as i32), index);
        check(&indices, Err(ChunkError::PaletteIndex { offset: [0; 3], voxel, index, entries }));
    }
}
