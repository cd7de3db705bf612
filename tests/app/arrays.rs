//! Tests of NumPy arrays as scenes, and of `.npy` exports. The Python package's tests use NumPy's own files.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use bitvox::Model;
use bitvox_formats::array::label_colour;
use serde_json::json;
use tempfile::TempDir;

use crate::command::{assert_fails, bitvox, read_png, statistics};
use crate::models::sample_folder;

/// A `.npy` file with any header.
fn npy_with_header(header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u16 + 1).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), b"\n", data].concat()
}

/// A `.npy` file in C's order. `shape` is as in Python, without its brackets.
pub fn npy(item_type: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{item_type}', 'fortran_order': False, 'shape': ({shape}), }}");
    npy_with_header(&header, data)
}

/// The header and the data of a `.npy` file.
fn read_npy(path: &Path) -> (String, Vec<u8>) {
    let file = fs::read(path).unwrap();
    let (header, data) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
    (String::from_utf8_lossy(header).replace(' ', ""), data.to_vec())
}

/// A folder with `wall.npy`: 255 by 257 cells that face +z, each with a label of its own.
fn folder_with_wall() -> TempDir {
    let folder = TempDir::new().unwrap();
    let labels = Vec::from_iter((1..=u16::MAX).flat_map(u16::to_be_bytes));
    fs::write(folder.path().join("wall.npy"), npy(">u2", "255, 257, 1", &labels)).unwrap();
    folder
}

#[test]
fn every_label_of_65_535_survives_each_command() {
    let folder = folder_with_wall();
    let run = |arguments| statistics(&mut bitvox(folder.path(), arguments));
    let info = run("info wall.npy");
    assert_eq!([&info["voxels"], &info["colours"]], [&json!(65_535); 2]);
    assert_eq!(info["materials"]["label 65535"], 1);
    assert_eq!(run("info wall.npy --box 0,0,0,1,256,0")["colours"], 514);

    let quads = 2 * 65_535 + 2 * (255 + 257);
    for flags in ["", "--watertight", "--colours palette"] {
        let arguments = format!("mesh wall.npy -o a.glb {flags}");
        assert_eq!(statistics(&mut bitvox(folder.path(), &arguments))["quads"], quads, "{flags}");
    }
    assert_eq!(run("mesh wall.npy -o a.glb --colours baked")["faces"], quads);
    assert_eq!(run("mesh wall.npy -o a.stl")["triangles"], 12);
    assert_eq!(run("mesh wall.npy -o a.schem")["voxels"], 65_535);
    run("mesh wall.npy -o a.vox");
    let model = Model::open(folder.path().join("a.vox")).unwrap();
    assert_eq!((model.voxels(), model.colours()), (65_535, 255));

    run("mesh wall.npy -o copy.npy");
    let (header, data) = read_npy(&folder.path().join("copy.npy"));
    assert!(header.contains("'<u2'") && header.contains("(255,257,1"), "{header}");
    assert!(data.into_iter().eq((1..=u16::MAX).flat_map(u16::to_le_bytes)));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn each_of_65_535_labels_is_drawn_in_its_own_colour() {
    let folder = folder_with_wall();
    for draw in ["quads", "vertices"] {
        // The box has labels on both sides of 256, and its first is 200 * 257 + 41.
        let arguments = format!(
            "screenshot a.png wall.npy --box 200,40,0,231,71,0 --look 0,0 --ortho --size 320x320 \
             --effects none --background none --draw {draw}"
        );
        statistics(&mut bitvox(folder.path(), &arguments));
        let picture = read_png(&folder.path().join("a.png"));
        // The wall fills nine tenths of the picture, so a cell is 9 pixels wide.
        let mut colours = HashSet::new();
        for (x, y) in (0..32).flat_map(|x| (0..32).map(move |y| (x, y))) {
            let pixel = picture.pixels[20 + 9 * x + 320 * (299 - 9 * y)];
            let wanted = label_colour((200 + x as i128) * 257 + 41 + y as i128);
            let shares = |colour: [u8; 3]| glam::Vec3::from(colour.map(f32::from)).normalize();
            assert!(
                shares(pixel).abs_diff_eq(shares(wanted), 0.04),
                "{x}, {y}: {pixel:?}, {wanted:?}"
            );
            colours.insert(pixel);
        }
        assert!(colours.len() > 1000);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn spacing_stretches_the_picture_and_the_mesh() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.npy"), npy("|b1", "10, 10, 10", &[1; 1000])).unwrap();
    let arguments = "screenshot a.png a.npy --spacing 0.4,1,3 --look 0,0 --ortho --size 200x200 --view coverage";
    statistics(&mut bitvox(folder.path(), arguments));
    let pixels = read_png(&folder.path().join("a.png")).pixels;
    let is_white = |&(x, y): &(usize, usize)| pixels[x + 200 * y][0] > 128;
    let width = (0..200).map(|x| (x, 100)).filter(is_white).count();
    let height = (0..200).map(|y| (100, y)).filter(is_white).count();
    assert_eq!([width, height], [72, 180]);

    statistics(&mut bitvox(folder.path(), "mesh a.npy --spacing 0.4,1,3 -o a.glb"));
    let file = gltf::Gltf::open(folder.path().join("a.glb")).unwrap();
    let bounds = file.meshes().next().unwrap().primitives().next().unwrap().bounding_box();
    assert_eq!([bounds.min, bounds.max], [[0.0; 3], [4.0, 10.0, 30.0]]);
}

#[test]
fn objects_are_a_closed_node_for_each_label() {
    let folder = TempDir::new().unwrap();
    let mut cells = [-5i8; 27];
    cells[13] = 7;
    fs::write(folder.path().join("a.npy"), npy("|i1", "3, 3, 3", bytemuck::bytes_of(&cells)))
        .unwrap();
    let report = statistics(&mut bitvox(folder.path(), "mesh a.npy --objects -o a.glb"));
    assert_eq!(report["faces"], 54 + 6 + 6);
    let file = gltf::Gltf::open(folder.path().join("a.glb")).unwrap();
    assert_eq!(
        Vec::from_iter(file.nodes().filter_map(|node| node.name())),
        ["label -5", "label 7"]
    );
}

#[test]
fn a_model_a_schematic_and_terrain_are_saved_as_ids_with_their_names() {
    let folder = sample_folder();
    fs::copy("examples/cottage.schem", folder.path().join("cottage.schem")).unwrap();
    let run = |arguments: String| statistics(&mut bitvox(folder.path(), &arguments));
    for (scene, key) in [
        ("lighthouse.vox", "materials"),
        ("cottage.schem", "blocks"),
        ("--seed 1 --box -70,-40,-3,5,300,70", "blocks"),
    ] {
        let saved = run(format!("mesh {scene} -o a.npy"));
        let (_, ids) = read_npy(&folder.path().join("a.npy"));
        let mut counts = std::collections::BTreeMap::<&str, u64>::new();
        for id in ids.into_iter().filter(|&id| id != 0) {
            let name = saved["names"][id.to_string()].as_str().unwrap();
            *counts.entry(name.split('[').next().unwrap()).or_default() += 1;
        }
        assert_eq!(json!(counts), run(format!("info {scene}"))[key], "{scene}");
    }
}

#[test]
fn a_bad_array_is_refused_with_its_cause() {
    let folder = sample_folder();
    let nested = format!("{{'descr': {}", "[(".repeat(5000));
    let too_many = Vec::from_iter((1..=65_536u32).flat_map(u32::to_le_bytes));
    for (file, cause) in [
        (npy("<f4", "1, 1, 1", &[0; 4]), "floating-point"),
        (npy("|O", "1, 1, 1", b"\x80\x04."), "pickled"),
        (b"\x80\x04\x95".to_vec(), "pickled"),
        (npy("<U1", "1, 1, 1", &[0; 4]), "text"),
        (npy("|u1", "2, 2", &[1; 4]), "shape is [2, 2]"),
        (npy("|u1", "1, 1, 1, 2", &[1; 2]), "shape is [1, 1, 1, 2]"),
        (npy("<i2", "1, 1, 1, 3", &[0, 1, 0, 0, 0, 0]), "holds 256"),
        (npy("<u4", "256, 256, 1", &too_many), "65,535 different labels"),
        (npy("<u2", "9, 9, 9", &[1; 100]), "needs 1458 bytes, and there are 100"),
        (npy("|u1", "4294967296, 4294967296, 4294967296", &[]), "an array may have"),
        (npy("|u1", "-1, 1, 1", &[1]), "header is damaged"),
        (npy_with_header(&nested, &[]), "records"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "header is damaged"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (Vec::new(), "not a NumPy"),
    ] {
        fs::write(folder.path().join("a.npy"), file).unwrap();
        assert_fails(&mut bitvox(folder.path(), "info a.npy"), 1, cause);
    }
    fs::write(folder.path().join("a.npy"), npy("|u1", "0, 3, 3", &[])).unwrap();
    assert_fails(&mut bitvox(folder.path(), "mesh a.npy -o b.npy"), 1, "no voxels");
    assert_fails(&mut bitvox(folder.path(), "info lighthouse.vox --spacing 2"), 1, "only an array");
}
