//! Compares the meshes of stored chunks with those of padded arrays.

use std::collections::BTreeSet;

use bitvox_mesh::{
    Algorithm, Block, ChunkView, Face, InstructionSet, Mesh, Mesher, Voxels, dirty_chunks,
};
use fastrand::Rng;

use crate::world::{Format, ORDERS, World, cells, index, kind, strides};

fn mesh_stored(mesher: &mut Mesher, world: &World, is_lit: bool, mesh: &mut Mesh) {
    mesher.mesh_chunk(|offset| Some(world.chunk(offset)?.view(is_lit)), mesh).unwrap();
    assert_eq!(mesh.size(), world.size);
}

fn sorted<T: Ord + Copy>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort();
    items
}

#[test]
fn a_stored_chunk_has_the_quads_of_a_padded_array() {
    let mut random = Rng::with_seed(30);
    let sizes = [[1; 3], [5, 9, 3], [16; 3], [32; 3], [48, 7, 33], [16, 62, 32], [62, 5, 62]];
    let (mut actual, mut expected) = (Mesh::default(), Mesh::default());
    let mut quads = 0;
    for (set, ao) in InstructionSet::available().flat_map(|set| [(set, false), (set, true)]) {
        let mesher = Mesher::new(Algorithm::BinaryGreedy).with_instruction_set(set);
        let mut mesher = mesher.with_ao(ao).with_blocks(kind);
        for size in sizes.into_iter().cycle().take(8 * sizes.len()) {
            let format = Format::random(&mut random);
            let [is_mixed, is_lit] = [random.bool(), random.bool()];
            let world = World::random(&mut random, size, format, is_mixed);
            mesh_stored(&mut mesher, &world, is_lit, &mut actual);

            let order = match format {
                Format::Bytes(order) | Format::Words(order) if size != [1; 3] => order,
                _ => ORDERS[0],
            };
            let padded = size.map(|side| side + 2);
            let strides = strides(padded, order, 0);
            let mut ids = vec![0; padded.iter().product()];
            let mut light = vec![0; ids.len()];
            for cell in cells(padded) {
                let at = index(cell, strides);
                (ids[at], light[at]) = world.voxel(cell.map(|at| at as i32 - 1));
            }
            let voxels = Voxels::new(&ids, padded, strides).unwrap();
            let voxels = if is_lit { voxels.with_light(&light).unwrap() } else { voxels };
            mesher.mesh_voxels(voxels, &mut expected);

            let case = format!("{set:?} {size:?} {format:?}");
            assert!(actual.quads() == expected.quads(), "{case}");
            assert_eq!(actual.group_offsets(), expected.group_offsets(), "{case}");
            assert!(actual.light() == expected.light(), "{case}");
            assert!(sorted(actual.custom()) == sorted(expected.custom()), "{case}");
            quads += actual.quads().len();
        }
    }
    assert!(quads > 100_000);
}

#[test]
fn sides_of_63_and_64_give_every_face_once() {
    let mut random = Rng::with_seed(64);
    let mut mesh = Mesh::default();
    let sizes = [[64; 3], [63, 4, 64], [3, 64, 62], [64, 16, 16], [2, 63, 63]];
    for (&algorithm, size) in Algorithm::ALL.iter().rev().cycle().zip(sizes.repeat(3)) {
        let format = Format::random(&mut random);
        let world = World::random(&mut random, size, format, true);
        mesh_stored(&mut Mesher::new(algorithm).with_blocks(kind), &world, true, &mut mesh);

        let (mut expected, mut custom) = (Vec::new(), Vec::new());
        for cell in cells(size) {
            let at = cell.map(|at| at as i32);
            let (id, _) = world.voxel(at);
            if kind(id) == Block::Custom {
                custom.push((cell.map(|at| at as u8), id));
            }
            for face in Face::ALL {
                let (front, light) =
                    world.voxel([0, 1, 2].map(|axis| at[axis] + face.normal()[axis]));
                let has_faces = matches!(kind(id), Block::Opaque | Block::Translucent);
                if has_faces && front != id && kind(front) != Block::Opaque {
                    expected.push((cell, face, id, light));
                }
            }
        }
        let mut actual = Vec::new();
        for (quad, &light) in mesh.quads().iter().zip(mesh.light()) {
            let [width, height] = quad.size().map(usize::from);
            for step in cells(quad.face().to_xyz(width, height, 1)) {
                let cell = [0, 1, 2].map(|axis| usize::from(quad.voxel()[axis]) + step[axis]);
                actual.push((cell, quad.face(), quad.id(), light));
            }
        }
        assert!(sorted(&actual) == sorted(&expected), "{algorithm:?} {size:?} {format:?}");
        assert!(sorted(mesh.custom()) == sorted(&custom));
        for face in Face::ALL {
            let is = |block| {
                move |quad: &bitvox_mesh::Quad| quad.face() == face && kind(quad.id()) == block
            };
            assert!(mesh.opaque(face).iter().all(is(Block::Opaque)));
            assert!(mesh.translucent(face).iter().all(is(Block::Translucent)));
        }
    }
}

#[test]
fn missing_chunks_are_air_whichever_id_that_is() {
    let kinds = |id| if id == 1000 { Block::Air } else { Block::Opaque };
    let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_blocks(kinds);
    let mut mesh = Mesh::default();
    let zeros = [0u8; 64];
    let alone =
        |offset| ChunkView::dense(&zeros, [4; 3], [1, 4, 16]).ok().filter(|_| offset == [0; 3]);
    mesher.mesh_chunk(alone, &mut mesh).unwrap();
    assert_eq!(mesh.quads().len(), 6);
    mesher.mesh_chunk(|_| None, &mut mesh).unwrap();
    assert!(mesh.quads().is_empty());
}

#[test]
fn an_edit_dirties_exactly_the_chunks_that_read_the_voxel() {
    let mut random = Rng::with_seed(1);
    for _ in 0..200 {
        let size = [(); 3].map(|()| random.usize(1..6));
        let voxel = [(); 3].map(|()| random.i32(-12..12));
        let reach = random.usize(..4);
        let near = cells([2 * reach + 1; 3]).map(|step| {
            [0, 1, 2].map(|a| (voxel[a] + step[a] as i32 - reach as i32).div_euclid(size[a] as i32))
        });
        let dirty = Vec::from_iter(dirty_chunks(voxel, size, reach));
        assert_eq!(sorted(&dirty), Vec::from_iter(BTreeSet::from_iter(near)));
    }
    assert_eq!(dirty_chunks([i32::MAX, i32::MIN, 5], [32; 3], 1).count(), 1);
}
