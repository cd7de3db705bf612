//! The block mesher against the reference, and its errors.

use bitvox_mesh::{
    BlockMesh, BlockMesher, BlockTable, BlockType, ChunkError, ChunkLight, ChunkView, Face,
    Lighter, Pass,
};
use fastrand::Rng;

use crate::reference::Reference;
use crate::sample_blocks::{Blocks, World};
use crate::unit_faces::{assert_same, cut};

/// Checks a world against the reference. Then checks that its storage does not change the mesh.
fn check(mesher: &mut BlockMesher, reference: &Reference, case: &str) {
    let &Reference { blocks: Blocks { table, .. }, world, light, .. } = reference;
    let mut mesh = BlockMesh::default();
    mesher.mesh_chunk(table, |offset| world.view(offset, 0), light, &mut mesh).unwrap();
    let found = Pass::ALL.into_iter().flat_map(|pass| cut(table, pass, mesh.vertices(pass)));
    assert_same(found.collect(), reference.faces(), case);
    for face in Face::ALL {
        let found = cut(table, Pass::Opaque, mesh.skirt(face));
        assert_same(found, reference.skirt(face), &format!("{case}, skirt {face:?}"));
    }
    let formats: [fn([i32; 3]) -> usize; 3] = [|_| 1, |_| 2, |[x, y, z]| (3 + x + y + z) as usize];
    let mut other = BlockMesh::default();
    for format in formats {
        let chunk_at = |offset| world.view(offset, format(offset));
        mesher.mesh_chunk(table, chunk_at, light, &mut other).unwrap();
        assert!(other == mesh, "{case}: the storage changes the mesh");
    }
}

/// One mesher serves all sizes and tables, so that anything left from an earlier chunk would show.
fn check_random_worlds(is_lit: bool, has_ao: bool, cases: &[([usize; 3], u64)]) {
    let mut mesher = BlockMesher::new().with_ao(has_ao).with_skirts(true);
    let (mut lighter, mut light) = (Lighter::default(), ChunkLight::default());
    for &(size, seeds) in cases {
        for seed in 0..seeds {
            let random = &mut Rng::with_seed(seed + 1000 * u64::from(is_lit));
            let blocks = &Blocks::shuffled(random);
            let world = &World::random(random, blocks, size);
            if is_lit {
                lighter.light_chunk(&blocks.table, 1, |at| world.view(at, 0), &mut light).unwrap();
            }
            let reference = Reference { blocks, world, light: is_lit.then_some(&light), has_ao };
            check(&mut mesher, &reference, &format!("size {size:?}, seed {seed}"));
        }
    }
}

#[test]
fn random_worlds_have_the_faces_of_the_reference() {
    let cases = [([32; 3], 2), ([1; 3], 200), ([5, 9, 3], 60), ([16; 3], 8), ([31, 2, 30], 4)];
    check_random_worlds(false, true, &cases);
    check_random_worlds(false, false, &[([12; 3], 6)]);
}

#[test]
fn smooth_light_looks_as_it_does_on_unmerged_faces() {
    check_random_worlds(true, true, &[([16; 3], 12), ([1; 3], 40), ([5, 9, 3], 40), ([32; 3], 2)]);
}

#[test]
fn the_largest_chunks_have_no_seams() {
    check_random_worlds(true, true, &[([64; 3], 1), ([62, 4, 62], 2), ([63, 64, 3], 2)]);
}

#[test]
fn uniform_chunks_have_the_faces_of_the_reference() {
    let random = &mut Rng::with_seed(0);
    let blocks = &Blocks::shuffled(random);
    let ids = 0..blocks.samples.len() as u16;
    let mut mesher = BlockMesher::new().with_skirts(true);
    for (middle, other) in ids.clone().flat_map(|middle| ids.clone().map(move |id| (middle, id))) {
        let odd_side = Face::ALL[random.usize(..6)].normal();
        let world =
            &World::uniform([2; 3], |offset| if offset == odd_side { other } else { middle });
        let reference = Reference { blocks, world, light: None, has_ao: true };
        check(&mut mesher, &reference, &format!("{middle} beside {other}"));
    }
}

/// A table of stone, a slab and a lamp that has no shape. It has no air.
fn small_table() -> BlockTable {
    let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]);
    BlockTable::new([BlockType::cube([0; 6]), slab, BlockType::air().with_light(3)]).unwrap()
}

#[test]
fn missing_neighbours_are_air_in_a_table_without_air() {
    let mut mesher = BlockMesher::new();
    let mut mesh = BlockMesh::default();
    let alone = |offset| (offset == [0; 3]).then(|| ChunkView::uniform(0, [20; 3]));
    let other_table = Blocks::shuffled(&mut Rng::with_seed(0)).table;
    mesher.mesh_chunk(&other_table, alone, None, &mut mesh).unwrap();
    mesher.mesh_chunk(&small_table(), alone, None, &mut mesh).unwrap();
    assert_eq!(mesh.vertices(Pass::Opaque).len(), 6 * 4);

    mesher.mesh_chunk(&small_table(), |_| None, None, &mut mesh).unwrap();
    assert_eq!(mesh, BlockMesh::default());
}

#[test]
fn a_floor_of_slabs_is_one_quad_and_a_lamp_cuts_it_only_nearby() {
    let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]);
    let table = BlockTable::new([BlockType::air(), slab, BlockType::air().with_light(3)]).unwrap();
    let top_quads = |has_lamp: bool| {
        let mut ids = [0u8; 32 * 32 * 32];
        ids[..32 * 32].fill(1);
        let floor = ids;
        ids[16 + 32 * 16 + 32 * 32] = 2 * u8::from(has_lamp);
        let chunk_at = |offset: [i32; 3]| {
            let ids = if offset == [0; 3] { &ids } else { &floor };
            (offset[1] == 0).then(|| ChunkView::dense(ids, [32; 3], [1, 32 * 32, 32]).unwrap())
        };
        let (mut light, mut mesh) = (ChunkLight::default(), BlockMesh::default());
        Lighter::default().light_chunk(&table, 0, chunk_at, &mut light).unwrap();
        BlockMesher::new().mesh_chunk(&table, chunk_at, Some(&light), &mut mesh).unwrap();
        let vertices = mesh.vertices(Pass::Opaque).iter();
        vertices.filter(|vertex| vertex.unpack(&table).normal[1] == 1.0).count() / 4
    };
    assert_eq!(top_quads(false), 1);
    assert!((10..64).contains(&top_quads(true)), "{}", top_quads(true));
}

#[test]
fn wrong_chunks_are_errors_and_leave_the_mesh_empty() {
    let table = small_table();
    let size = [64, 2, 2];
    let stone = ChunkView::uniform(0, size);
    let mesh = |middle: ChunkView, above: ChunkView, light: Option<&ChunkLight>| {
        let mut mesh = BlockMesh::default();
        let chunk_at = |offset: [i32; 3]| match offset {
            [0, 0, 0] => Some(middle),
            [0, 1, 0] => Some(above),
            _ => None,
        };
        let result = BlockMesher::new().mesh_chunk(&table, chunk_at, light, &mut mesh);
        assert_eq!(mesh == BlockMesh::default(), result.is_err());
        result
    };
    let mut ids = [0u16; 256];
    ids[60] = 3;
    let mut words = [0; 4];
    words[0] = 1 << 60;
    for wrong in [
        ChunkView::uniform(3, size),
        ChunkView::dense(&ids, size, [1, 128, 64]).unwrap(),
        ChunkView::paletted(&[0, 3], &words, 1, size).unwrap(),
    ] {
        let error = |offset| Err(ChunkError::UnknownId { offset: Some(offset), id: 3, blocks: 3 });
        assert_eq!(mesh(wrong, stone, None), error([0; 3]));
        assert_eq!(mesh(stone, wrong, None), error([0, 1, 0]));
    }
    let unused_entry = ChunkView::paletted(&[0, 3], &[0; 4], 1, size).unwrap();
    assert_eq!(mesh(unused_entry, stone, None), Ok(()));

    let short_palette = ChunkView::paletted(&[0], &words, 1, size).unwrap();
    let error = mesh(stone, short_palette, None);
    assert!(matches!(error, Err(ChunkError::PaletteIndex { offset: [0, 1, 0], index: 1, .. })));
    let error = mesh(stone, ChunkView::uniform(0, [2; 3]), None);
    assert!(matches!(error, Err(ChunkError::NeighbourSize { .. })));
    let error = mesh(stone, stone, Some(&ChunkLight::default()));
    assert_eq!(error, Err(ChunkError::LightSize { size: [0; 3], expected: size }));
}
