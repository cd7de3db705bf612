//! Tests of `Volume`, which meshes arrays of any size, strides and integer type.

use std::fmt::Debug;

use bitvox::{Algorithm, Block, Integer, Mesh, Mesher, Volume, VolumeBuffers, VolumeError, Voxels};
use fastrand::Rng;
use glam::{IVec3, Vec3};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::layouts::cells;

/// One voxel face.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct UnitFace {
    /// The position of the face's centre, doubled so that its coordinates are integers.
    doubled_centre: [i32; 3],
    normal: [i32; 3],
    /// The index of the face's id among the ids that the test uses.
    id: usize,
    ao: [u8; 4],
}

/// Cuts a quad into unit faces. Any of its corners may be first in `corners`.
fn cut(mut corners: [IVec3; 4], mut ao: [u8; 4], id: usize, units: &mut Vec<UnitFace>) {
    let lowest = (0..4).min_by_key(|&corner| corners[corner].element_sum()).unwrap();
    corners.rotate_left(lowest);
    ao.rotate_left(lowest);
    let [a, b, c, d] = corners;
    assert_eq!(a + c, b + d);
    let (u, v) = ((b - a).signum(), (d - a).signum());
    for [i, j, _] in cells([b - a, d - a, IVec3::X].map(|side| side.element_sum() as usize)) {
        let middle = 2 * (a + u * i as i32 + v * j as i32) + u + v;
        units.push(UnitFace { doubled_centre: middle.into(), normal: u.cross(v).into(), id, ao });
    }
}

/// The faces that `naive-culled` finds. It meshes pieces of 50³, so that their seams differ from
/// those of a `Volume`.
fn expected(
    size: [usize; 3],
    get: impl Fn([usize; 3]) -> u8,
    ao: bool,
    glass: &[u8],
) -> Vec<UnitFace> {
    let padded = size.map(|side| side + 2);
    let strides = [1, padded[0], padded[0] * padded[1]];
    let index = |at: [usize; 3]| at[0] + at[1] * strides[1] + at[2] * strides[2];
    let mut ids = vec![0; padded.iter().product()];
    for cell in cells(size) {
        ids[index(cell.map(|at| at + 1))] = get(cell);
    }
    let mut mesher = Mesher::new(Algorithm::NaiveCulled).with_ao(ao).with_blocks(|id| match id {
        0 => Block::Air,
        _ if glass.contains(&(id as u8)) => Block::Translucent,
        _ => Block::Opaque,
    });
    let mut mesh = Mesh::default();
    let mut units = Vec::new();
    for corner in cells(size.map(|side| side.div_ceil(50))).map(|piece| piece.map(|at| 50 * at)) {
        let piece = [0, 1, 2].map(|axis| (padded[axis] - corner[axis]).min(52));
        mesher.mesh_voxels(Voxels::new(&ids[index(corner)..], piece, strides).unwrap(), &mut mesh);
        let origin = IVec3::from(corner.map(|at| at as i32));
        for quad in mesh.quads() {
            let corners = quad.corners().map(|corner| origin + IVec3::from(corner.map(i32::from)));
            cut(corners, quad.ao(), quad.id().into(), &mut units);
        }
    }
    units.sort_unstable();
    units
}

/// The faces in `buffers`. Also checks the normals, the UVs, the indices and that the opaque
/// triangles come first.
fn found<T: Eq>(
    buffers: &VolumeBuffers<T>,
    spacing: Vec3,
    ids: &[T],
    glass: &[u8],
) -> Vec<UnitFace> {
    let mut units = Vec::new();
    assert_eq!(2 * buffers.indices.len(), 3 * buffers.positions.len());
    for (quad, six) in buffers.indices.chunks(6).enumerate() {
        assert_eq!(six, [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad as u32 + corner));
        let four = [0, 1, 2, 3].map(|corner| 4 * quad + corner);
        let corners = four.map(|at| (Vec3::from(buffers.positions[at]) / spacing).round());
        let id = ids.iter().position(|id| *id == buffers.ids[four[0]]).unwrap();
        let across = (corners[1] - corners[0]).cross(corners[3] - corners[0]);
        for (at, corner) in four.into_iter().zip(corners) {
            assert_eq!(buffers.positions[at], (corner * spacing).to_array());
            assert_eq!(Vec3::from(buffers.normals[at]) * across.length(), across);
            assert!(buffers.ids[at] == ids[id]);
        }
        assert!(four.iter().any(|&at| buffers.uvs[at][0] * buffers.uvs[at][1] == across.length()));
        assert_eq!(6 * quad >= buffers.opaque_indices, glass.contains(&(id as u8)));
        let ao = four.map(|at| (3.0 * buffers.occlusion[at]).round() as u8);
        cut(corners.map(|corner| corner.as_ivec3()), ao, id, &mut units);
    }
    units.sort_unstable();
    units
}

/// Meshes a random volume of `ids` in a random memory layout, and compares the faces with those
/// from `naive-culled`. The first of `ids` is air.
fn assert_agrees<T: Integer + Eq + Debug>(size: [usize; 3], ids: [T; 5], random: &mut Rng) {
    let (mut axes, mut strides, mut length) = ([0, 1, 2], [0; 3], size_of::<T>());
    random.shuffle(&mut axes);
    for axis in axes {
        let stride = length + [0, 0, 0, 3][random.usize(..4)];
        strides[axis] = stride as isize * [1, 1, 1, 1, -1, -1, 0][random.usize(..7)];
        length = stride * size[axis];
    }
    let byte_offset = |cell: [usize; 3]| {
        let steps =
            |axis: usize| if strides[axis] < 0 { size[axis] - 1 - cell[axis] } else { cell[axis] };
        (0..3).map(|axis| steps(axis) * strides[axis].unsigned_abs()).sum::<usize>()
    };
    let (mut bytes, mut plain) = (vec![0xaa; 1 + length], vec![0; length]);
    let mut set = |cell, id: u8| {
        plain[byte_offset(cell)] = id;
        bytes[1 + byte_offset(cell)..][..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&ids[usize::from(id)]));
    };
    let (split, fills) = (size.map(|side| random.usize(..=side)), [0; 8].map(|_| random.u8(..5)));
    for cell in cells(size) {
        let part = (0..3).fold(0, |part, axis| 2 * part + usize::from(cell[axis] < split[axis]));
        set(cell, if random.u8(..40) == 0 { random.u8(..5) } else { fills[part] });
    }

    let ao = random.bool();
    let glass = [&[][..], &[2], &[1, 4]][random.usize(..3)];
    let spacing = Vec3::new(0.1, 1.0, 7.0);
    let has_one_id = random.u8(..6) == 0;
    let volume = Volume::<T>::from_bytes(&bytes[1..], size, strides).unwrap();
    let volume = volume.with_translucent(glass.iter().map(|&id| ids[usize::from(id)]));
    let mesh = volume.with_ao(ao).with_one_id(has_one_id).with_spacing(spacing.into()).unwrap();
    let get =
        |cell| if has_one_id { plain[byte_offset(cell)].min(1) } else { plain[byte_offset(cell)] };
    let found = found(&mesh.mesh().unwrap().buffers().unwrap(), spacing, &ids, glass);
    assert!(found == expected(size, get, ao, glass), "{size:?} {strides:?} {ids:?}");
}

#[test]
fn a_volume_has_the_surface_that_the_naive_mesher_finds() {
    let random = &mut Rng::with_seed(62);
    for _ in 0..12 {
        let mut size = || {
            let long = [1, 61, 62, 63, 64, 124, 125, 190][random.usize(..8)];
            let mut size = [long, [2, 9, 63, 70][random.usize(..4)], random.usize(1..6)];
            random.shuffle(&mut size);
            size
        };
        let sizes = [(); 7].map(|()| size());
        assert_agrees(sizes[0], [0u8, 1, 2, 128, 255], random);
        assert_agrees(sizes[1], [0i8, 1, -1, 127, -128], random);
        assert_agrees(sizes[2], [0i16, 1, 256, 257, -1], random);
        assert_agrees(sizes[3], [0u32, 1, 2, 300, 65_535], random);
        assert_agrees(sizes[4], [0i32, 1, 65_536, 65_537, -1], random);
        assert_agrees(sizes[5], [0i64, 1, i64::MIN, 1 << 32, -1], random);
        assert_agrees(sizes[6], [0u64, 1, 2, 3, 4], random);
    }
    // These volumes are large enough to be meshed on several threads.
    assert_agrees([130, 70, 126], [0u8, 1, 2, 3, 4], random);
    assert_agrees([70, 126, 130], [0u64, 1, u64::MAX, 1 << 16, 4], random);
}

#[test]
fn uniform_chunks_have_faces_only_on_the_outside_and_empty_shapes_none() {
    let block = Volume::new(&[-5i32], [186; 3], [0; 3]).unwrap().mesh().unwrap();
    assert_eq!((block.quads(), block.ids()), (6 * 9, vec![-5]));
    assert_eq!(Volume::new(&[0u8], [186; 3], [0; 3]).unwrap().mesh().unwrap().quads(), 0);
    for size in [[0; 3], [5, 0, 5], [usize::MAX, usize::MAX, 0]] {
        let mesh = Volume::<u16>::new(&[], size, [isize::MIN; 3]).unwrap().mesh().unwrap();
        assert!(mesh.buffers().unwrap().indices.is_empty());
    }
}

#[test]
fn there_may_be_65_535_ids_and_no_more() {
    let ids = Vec::from_iter((0..=65_536).map(|id: i64| id * -1_000_003));
    let mesh = |ids, size| {
        Volume::new(ids, size, [1, 256, 0]).unwrap().with_translucent([7, -1_000_003]).mesh()
    };
    let mut found = mesh(&ids[..], [256, 256, 1]).unwrap().ids();
    found.sort_by_key(|id| -id);
    assert!(found == ids[1..65_536]);
    assert_eq!(mesh(&ids[1..], [256, 256, 1]).unwrap_err(), VolumeError::TooManyIds);
}

#[test]
fn a_wrong_size_stride_or_spacing_is_named() {
    let new = |size, strides| Volume::new(&[1u16; 24], size, strides);
    let error = |size, strides| new(size, strides).unwrap_err().to_string();
    assert!(error([2, 3, 4], [-1, 2, 7]).ends_with("need 27, and there are 24"));
    assert!(error([2, 2, 2], [isize::MIN, isize::MAX, 1]).contains("too short"));
    assert!(error([1, 1, (1 << 24) + 1], [0; 3]).contains("a side may be at most"));
    assert!(error([1 << 14; 3], [0; 3]).contains("[16384, 16384, 16384]"));
    assert_eq!(new([1, 24, 1], [isize::MIN, -1, isize::MAX]).unwrap().mesh().unwrap().quads(), 6);
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let error = new([1; 3], [0; 3]).unwrap().with_spacing([1.0, bad, 1.0]).unwrap_err();
        assert!(matches!(error, VolumeError::Spacing { .. }));
    }
}

#[test]
#[cfg(not(target_arch = "wasm32"))]
fn files_have_the_spacing_and_a_colour_for_each_of_many_ids() {
    // A row of 600 different ids. Every seventh id is translucent.
    let ids = Vec::from_iter((1..=600).map(|id: i32| id << 20));
    let is_glass = |id: i32| (id >> 20) % 7 == 0;
    let colour = |id: i32| [(id >> 20) as u8, (id >> 28) as u8, 255, 255 - u8::from(is_glass(id))];
    let volume = Volume::new(&ids, [600, 1, 1], [1, 0, 0]).unwrap();
    let volume = volume.with_translucent(ids.iter().copied().filter(|&id| is_glass(id)));
    let mesh = volume.with_spacing([2.0, 3.0, 5.0]).unwrap().mesh().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [glb, obj, stl] = ["a.glb", "a.obj", "a.stl"].map(|name| folder.path().join(name));
    for path in [&glb, &obj, &stl] {
        mesh.save(path, colour).unwrap();
    }

    let file = gltf::Gltf::open(glb).unwrap();
    let primitives = || file.meshes().flat_map(|mesh| mesh.primitives());
    assert_eq!(
        primitives().map(|primitive| primitive.indices().unwrap().count()).sum::<usize>(),
        6 * mesh.quads()
    );
    assert!(primitives().any(|primitive| primitive.bounding_box().max == [1200.0, 3.0, 5.0]));

    let png = std::fs::read(folder.path().join("a-colours-1.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let png::OutputInfo { width, height, .. } = reader.next_frame(&mut pixels).unwrap();
    let mut seen = 0;
    for tobj::Model { mesh, .. } in tobj::load_obj(obj, &tobj::GPU_LOAD_OPTIONS).unwrap().0 {
        for corners in
            mesh.indices.as_chunks::<3>().0.iter().map(|three| three.map(|at| at as usize))
        {
            let x = corners.map(|corner| mesh.positions[3 * corner] as usize / 2);
            if x != [x[0]; 3] {
                let uv = &mesh.texcoords[2 * corners[0]..];
                let (u, v) = (uv[0] * width as f32, (1.0 - uv[1]) * height as f32);
                let pixel = &pixels[3 * (u as u32 + v as u32 * width) as usize..][..3];
                assert_eq!(pixel, &colour(ids[x.into_iter().min().unwrap()])[..3]);
                seen += 1;
            }
        }
    }
    assert_eq!(seen, 600 * 8);

    // Meshed as one solid, the row is a box with no faces inside.
    assert_eq!(std::fs::read(stl).unwrap().len(), 84 + 12 * 50);
}

#[test]
fn id_0_is_air_even_if_it_is_named_translucent() {
    let row = bitvox::Volume::new(&[0u8, 5, 0], [3, 1, 1], [1, 3, 3]).unwrap();
    assert_eq!(row.with_translucent([0]).mesh().unwrap().buffers().unwrap().ids, [5; 24]);

    let chunk = bitvox::PaddedChunk::from_fn(|x, y, z| u8::from([x, y, z] == [9; 3]));
    let mut mesh = bitvox::Mesh::default();
    bitvox::Mesher::new(bitvox::Algorithm::BinaryGreedy)
        .with_translucent([0])
        .mesh(&chunk, &mut mesh);
    assert_eq!(mesh.quads().len(), 6);
}

#[test]
fn a_watertight_volume_matches_every_opaque_edge_and_keeps_its_size() {
    let mut random = Rng::with_seed(8);
    for size in [[1, 1, 1], [5, 9, 3], [130, 4, 70], [3, 124, 63]] {
        let mut id = 0u8;
        let ids = Vec::from_iter(cells(size).map(|_| {
            if random.u8(..9) == 0 {
                id = random.u8(..4);
            }
            id
        }));
        let strides = [1, size[0], size[0] * size[1]].map(|stride| stride as isize);
        let volume = Volume::new(&ids, size, strides).unwrap().with_ao(true).with_translucent([3]);
        let volume = volume.with_spacing([0.3, 1.0, 7.0]).unwrap().with_watertight(true);
        let buffers = volume.mesh().unwrap().buffers().unwrap();

        let (opaque, translucent) = buffers.indices.split_at(buffers.opaque_indices);
        assert!(translucent.iter().all(|&vertex| buffers.ids[vertex as usize] == 3));
        let mut edges = Vec::new();
        let mut enclosed = 0.0;
        for triangle in opaque.as_chunks::<3>().0 {
            let corners = triangle.map(|vertex| buffers.positions[vertex as usize]);
            let [a, b, c] = corners.map(|corner| corner.map(f32::to_bits));
            edges.extend([[a, b], [b, c], [c, a]]);
            let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
            enclosed += a.dot(b.cross(c)) / 6.0;
        }
        let mut reversed = Vec::from_iter(edges.iter().map(|&[from, to]| [to, from]));
        edges.sort_unstable();
        reversed.sort_unstable();
        assert!(edges == reversed, "{size:?}");
        let solid_cells = ids.iter().filter(|id| [1, 2].contains(*id)).count();
        assert_eq!((enclosed / 2.1).round() as usize, solid_cells);
    }
}
