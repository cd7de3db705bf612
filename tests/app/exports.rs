//! Checks that every kind of scene can be counted and exported, as a mesh or as voxels, and that a
//! failed export never destroys an existing file.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use bitvox::Model;
use bitvox::internal::materials::*;
use bitvox::internal::*;
use dot_vox::SceneNode;
use glam::{IVec3, UVec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{assert_fails, bitvox, statistics};
use crate::editing::{ground, paint};
use crate::models::sample_folder;
use crate::resource_limits::{checkerboard, lattice, names};
use crate::vox::VoxBuilder;

/// The material of each non-empty voxel, by its position relative to the lowest corner.
type Voxels = HashMap<IVec3, u8>;

fn relative_to_corner(voxels: impl IntoIterator<Item = (IVec3, u8)>) -> Voxels {
    let voxels = Vec::from_iter(voxels.into_iter().filter(|voxel| voxel.1 != 0));
    let low = voxels.iter().fold(IVec3::MAX, |low, voxel| low.min(voxel.0));
    voxels.into_iter().map(|(at, material)| (at - low, material)).collect()
}

fn source_voxels(source: &dyn Source, within: Aabb) -> Voxels {
    let mut sampler = VoxelSampler::new(source);
    relative_to_corner(within.cells().map(|at| (at, sampler.voxel(at).unwrap())))
}

fn model_voxels(model: &Model) -> Voxels {
    let low = UVec3::from(model.low()).as_ivec3();
    source_voxels(model, Aabb { low, high: low + UVec3::from(model.size()).as_ivec3() })
}

/// The position (with y up) and material of each voxel under a scene node, as read by the
/// independent `dot_vox` crate.
fn dot_vox_voxels(file: &dot_vox::DotVoxData, node: u32, shift: IVec3) -> Vec<(IVec3, u8)> {
    match &file.scenes[node as usize] {
        SceneNode::Transform { frames, child, .. } => {
            let more = frames[0].position().map_or(IVec3::ZERO, |at| IVec3::new(at.x, at.y, at.z));
            dot_vox_voxels(file, *child, shift + more)
        }
        SceneNode::Group { children, .. } => {
            children.iter().flat_map(|&child| dot_vox_voxels(file, child, shift)).collect()
        }
        SceneNode::Shape { models, .. } => {
            let dot_vox::Model { size, voxels } = &file.models[models[0].model_id as usize];
            let size = UVec3::new(size.x, size.y, size.z).as_ivec3();
            assert!(size.max_element() <= 256);
            let place = |voxel: &dot_vox::Voxel| {
                let at = IVec3::from([voxel.x, voxel.y, voxel.z].map(i32::from)) - size / 2 + shift;
                assert!(at.min_element() >= -1000 && at.max_element() < 1000 && at.z >= 0);
                (IVec3::new(at.x, at.z, -1 - at.y), voxel.i + 1)
            };
            voxels.iter().map(place).collect()
        }
    }
}

/// Asserts that both our reader and `dot_vox` find `voxels` with the colours of `palette` in a
/// `.vox` file. Returns the model from our reader.
#[track_caller]
fn assert_holds(path: &Path, voxels: &Voxels, palette: &Palette) -> Model {
    let ours = Model::open(path).unwrap();
    let theirs = dot_vox::load(path.to_str().unwrap()).unwrap();
    let placed = dot_vox_voxels(&theirs, 0, IVec3::ZERO);
    assert!(placed.len() == voxels.len() && relative_to_corner(placed) == *voxels);
    assert!(model_voxels(&ours) == *voxels);
    for (material, colour) in (1..=255).zip(&theirs.palette) {
        assert_eq!(
            [ours.colour(material), [colour.r, colour.g, colour.b]],
            [palette[material].colour; 2]
        );
    }
    ours
}

/// The `--box` flag that selects a box.
fn flag(within: Aabb) -> String {
    let corners = [within.low, within.high - 1].map(|at| format!("{},{},{}", at.x, at.y, at.z));
    format!("--box {}", corners.join(","))
}

/// Saves a world of seed 1 with `strokes` applied. Returns an in-memory copy of the edits, which
/// does not lock the file.
fn build(path: &Path, strokes: &[Edit]) -> EditedTerrain {
    let [saved, copy] = [1; 2].map(EditedTerrain::new);
    for &stroke in strokes {
        saved.submit(stroke);
        copy.submit(stroke);
    }
    WorldSaver::start(Arc::new(saved), path.to_owned()).unwrap().flush().unwrap();
    copy.take_changes();
    copy
}

fn blocks(voxels: &Voxels) -> Value {
    let mut counts = BTreeMap::<_, u64>::new();
    for &material in voxels.values() {
        *counts.entry(name(material)).or_default() += 1;
    }
    json!(counts)
}

#[test]
fn a_model_is_written_as_voxels_at_odd_and_even_sizes_with_its_materials() {
    let folder = TempDir::new().unwrap();
    let kinds: [&[_]; 7] = [
        &[("_type", "_glass"), ("_trans", "0.25"), ("_rough", "0.5")],
        &[("_type", "_emit"), ("_emit", "0.25")],
        &[("_type", "_emit"), ("_emit", "0.75"), ("_flux", "3")],
        &[("_type", "_metal"), ("_metal", "0.75"), ("_rough", "0.25")],
        &[("_type", "_metal")],
        &[("_type", "_blend"), ("_metal", "0.5"), ("_trans", "0.5")],
        &[("_type", "_media")],
    ];
    for (size, counts, models) in [
        ([1, 1, 1], [1, 1, 1], 1),
        ([4, 5, 6], [1, 1, 1], 1),
        ([3, 256, 2], [1, 1, 1], 1),
        ([7, 6, 5], [3, 1, 1], 2),
        ([7, 6, 5], [1, 3, 1], 2),
        ([2, 3, 8], [1, 1, 6], 3),
    ] {
        let lopsided =
            |[x, y, z]: [i32; 3]| [1, 2, 3, 4, 5, 6, 0, 7, 255][(x + 2 * y + z * z) as usize % 9];
        let vox =
            (1..).zip(kinds).fold(VoxBuilder::default(), |vox, (id, kind)| vox.material(id, kind));
        let bytes = lattice(vox.model_from(size, lopsided), counts, 126);
        fs::write(folder.path().join("in.vox"), &bytes).unwrap();
        let report = statistics(&mut bitvox(folder.path(), "mesh in.vox -o out --format vox"));
        let model = Model::from_vox(&bytes).unwrap();
        assert_eq!(
            [&report["models"], &report["voxels"]],
            [&json!(models), &json!(model.voxels())]
        );
        let path = folder.path().join(report["written"][0].as_str().unwrap());
        let copy = assert_holds(&path, &model_voxels(&model), model.palette());
        for (old, new) in
            model.palette().appearances().iter().zip(copy.palette().appearances()).skip(1)
        {
            let [old, new] =
                [old, new].map(|it| glam::vec4(it.opacity, it.emission, it.metal, it.roughness));
            assert!(old.abs_diff_eq(new, 1e-5), "{old} {new}");
        }
    }
}

#[test]
fn a_box_of_terrain_is_counted_meshed_and_written_as_voxels() {
    let folder = TempDir::new().unwrap();
    let terrain = Terrain::new(1);
    let within =
        Aabb::from_corners(ground() - IVec3::new(131, 9, 3), ground() + IVec3::new(131, 20, 4));
    let voxels = source_voxels(&terrain, within);
    let scene = format!("--seed 1 {}", flag(within));
    let run = |command: &str| statistics(&mut bitvox(folder.path(), &format!("{command} {scene}")));
    let info = run("info");
    let mesh = run("mesh -o land.glb");
    assert_eq!([&info["blocks"], &info["voxels"]], [&blocks(&voxels), &json!(voxels.len())]);
    assert!(mesh["voxels"] == info["voxels"] && mesh["bounds"] == info["bounds"]);
    assert_eq!(run("mesh -o land")["written"], json!([Path::new("land").join("seed-1.glb")]));
    run("mesh -o land.vox");
    assert_holds(&folder.path().join("land.vox"), &voxels, terrain.palette());
}

/// Deep underground, the terrain generator fills in no voxels: it only reports that a chunk is
/// uniform stone.
#[test]
fn a_box_of_solid_rock_has_six_closed_sides() {
    let report =
        statistics(&mut bitvox(Path::new("."), "mesh --seed 7 --box -63,-900,0,136,-701,123"));
    assert_eq!(
        [&report["voxels"], &report["faces"], &report["bounds"]],
        [
            &json!(200 * 200 * 124),
            &json!(2 * 200 * 200 + 4 * 200 * 124),
            &json!([[-63, -900, 0], [136, -701, 123]])
        ]
    );
}

#[test]
fn a_world_file_gives_its_edits_with_the_ground_round_them() {
    let folder = TempDir::new().unwrap();
    let at = ground() + IVec3::Y * 3;
    let strokes = [paint(at, 3, GLASS), paint(at, 1, WATER), paint(at, 0, LAMP)];
    let edits = build(&folder.path().join("hut.bitvox"), &strokes);
    let before = fs::read(folder.path().join("hut.bitvox")).unwrap();
    let voxels = source_voxels(&edits, edits.bounds().unwrap().unwrap().grown(4));
    assert!(voxels.values().any(|material| ![GLASS, WATER, LAMP].contains(material)));
    let run =
        |command: &str| statistics(&mut bitvox(folder.path(), &format!("{command} hut.bitvox")));
    assert_eq!(run("info")["blocks"], blocks(&voxels));
    assert_eq!(
        run(&format!("info {}", flag(Aabb::from_corners(at, at))))["blocks"],
        json!({ "lamp": 1 })
    );

    run("mesh -o hut.vox");
    let copy = assert_holds(&folder.path().join("hut.vox"), &voxels, edits.palette());
    assert!(
        copy.translucent().eq([WATER, GLASS]) && (copy.palette()[LAMP].emission - 2.5).abs() < 1e-5
    );
    run("mesh -o hut.glb");
    let file = gltf::Gltf::open(folder.path().join("hut.glb")).unwrap();
    let clear = file.materials().filter(|it| it.alpha_mode() == gltf::material::AlphaMode::Blend);
    let clear = clear
        .map(|it| it.pbr_metallic_roughness())
        .map(|it| [it.base_color_factor()[3], it.roughness_factor()]);
    assert_eq!(Vec::from_iter(clear), [[0.6, 0.1], [0.22, 0.1]]);
    assert!(fs::read(folder.path().join("hut.bitvox")).unwrap() == before);
}

#[test]
fn what_has_no_end_or_does_not_fit_or_makes_no_sense_is_refused() {
    let folder = sample_folder();
    WorldFile::create(&folder.path().join("new.bitvox"), 1).unwrap();
    let far = [0, 9000].map(|x| paint(IVec3::new(x, 2000, 0), 0, LAMP));
    build(&folder.path().join("far.bitvox"), &far);
    for (name, counts) in [("wide.vox", [3, 1, 1]), ("tall.vox", [1, 1, 2])] {
        fs::write(folder.path().join(name), lattice(checkerboard(2), counts, 1000)).unwrap();
    }
    let mut before = names(folder.path());
    for (arguments, status, cause) in [
        ("mesh --seed 7 -o a.glb", 2, "--box"),
        ("info --seed 7", 2, "--box"),
        ("mesh --seed 7 --box 0,0,0,1,1,1 lighthouse.vox", 2, "cannot be used with"),
        ("mesh new.bitvox -o a.glb", 1, "a part of it with --box"),
        ("info new.bitvox", 1, "a part of it with --box"),
        ("mesh far.bitvox -o a.glb", 1, "from 0,2000,0 to 9000,2000,0"),
        ("mesh --seed 7 --box -1000000000,0,-1000000000,1000000000,9,1000000000", 1, "too large"),
        ("info --seed 7 --box 0,-1000000000,0,9,1000000000,9", 1, "too large"),
        ("mesh --seed 7 --box 0,0,0,9,9,9 --objects", 2, "cannot be used with"),
        ("mesh --seed 7 --box 0,-900,0,2000,-899,0 -o a.vox", 1, "at most 2000 by 2000"),
        ("mesh --seed 7 --box 0,-1400,0,1999,-401,1999 -o a.vox", 1, "at most 500000000 voxels"),
        ("mesh wide.vox -o a.vox", 1, "at most 2000 by 2000"),
        ("mesh tall.vox -o a.vox", 1, "1000 high"),
    ] {
        assert_fails(&mut bitvox(folder.path(), arguments), status, cause);
    }
    for flag in [
        "--colours baked",
        "--watertight",
        "--objects",
        "--scale 2",
        "--origin base",
        "--no-ao",
        "--mesher naive-culled",
    ] {
        let arguments = format!("mesh lighthouse.vox -o a.vox {flag}");
        assert_fails(&mut bitvox(folder.path(), &arguments), 2, "holds voxels and no mesh");
    }
    let mut after = names(folder.path());
    before.sort();
    after.sort();
    assert_eq!(before, after);
}

#[test]
fn nothing_to_show_is_an_error_and_the_old_file_stays() {
    let folder = sample_folder();
    fs::create_dir(folder.path().join("void")).unwrap();
    fs::write(folder.path().join("void/r.0.0.mca"), [0; 8192]).unwrap();
    for ending in ["glb", "obj", "stl", "vox"] {
        let old = folder.path().join(format!("old.{ending}"));
        fs::write(&old, "old").unwrap();
        for (scene, cause) in [
            ("none.vox", "none.vox has no voxels"),
            ("void", "void has no voxels"),
            ("lighthouse.vox --box -9,-9,-9,-1,-1,-1", "nothing in that --box"),
            ("--seed 7 --box 0,2000,0,9,2009,9", "nothing in that --box"),
        ] {
            assert_fails(
                &mut bitvox(folder.path(), &format!("mesh {scene} -o old.{ending}")),
                1,
                cause,
            );
            assert_eq!(fs::read(&old).unwrap(), b"old");
        }
    }
    assert_fails(&mut bitvox(folder.path(), "mesh none.vox --objects -o old.glb"), 1, "no voxels");
}

#[test]
fn a_write_protected_output_is_refused_by_every_writer() {
    let folder = sample_folder();
    for name in ["a.glb", "a.obj", "a.stl", "a.vox", "a.png"] {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        let command = if name == "a.png" { "screenshot" } else { "mesh -o" };
        assert_fails(
            &mut bitvox(folder.path(), &format!("{command} {name} lighthouse.vox")),
            1,
            &format!("cannot write {name}: it is write-protected"),
        );
        assert_eq!(fs::read(path).unwrap(), b"old");
    }
}

#[test]
fn each_file_that_is_written_is_named() {
    let folder = sample_folder();
    let output = bitvox(folder.path(), "mesh lighthouse.vox -o a.obj").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("a.obj,a.mtl,a-colours-1.png\n"));
}

#[test]
#[cfg(unix)]
fn the_next_export_clears_what_a_killed_one_left_but_not_what_a_live_one_is_writing() {
    let folder = sample_folder();
    fs::write(folder.path().join("big.vox"), lattice(checkerboard(32), [6; 3], 32)).unwrap();
    fs::write(folder.path().join(".bitvox-config"), "mine").unwrap();
    let hidden = || {
        let mut names = names(folder.path());
        names.retain(|name| name.starts_with('.') && name != ".bitvox-config");
        names
    };
    let slow =
        crate::desktop::Process(bitvox(folder.path(), "mesh big.vox -o big.obj").spawn().unwrap());
    crate::stream_harness::until("an unfinished file", || {
        hidden()
            .iter()
            .any(|name| fs::metadata(folder.path().join(name)).is_ok_and(|it| it.len() > 0))
    });
    // Suspend the slow export, so that it cannot finish first, however busy the machine is.
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -STOP {}", slow.0.id())])
            .status()
            .unwrap()
            .success()
    );
    statistics(&mut bitvox(folder.path(), "mesh lighthouse.vox -o a.glb"));
    assert_eq!(hidden().len(), 1);
    drop(slow);
    assert_eq!(hidden().len(), 1);
    statistics(&mut bitvox(folder.path(), "mesh lighthouse.vox -o b.glb"));
    assert!(hidden().is_empty() && folder.path().join(".bitvox-config").exists());
}

#[test]
fn poses_keep_their_places_as_voxels() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.vox"), crate::models::moving_cube()).unwrap();
    let lows = [0, 1].map(|frame| {
        statistics(&mut bitvox(folder.path(), &format!("mesh in.vox --frame {frame} -o out.vox")));
        let file = dot_vox::load(folder.path().join("out.vox").to_str().unwrap()).unwrap();
        dot_vox_voxels(&file, 0, IVec3::ZERO).iter().fold(IVec3::MAX, |low, voxel| low.min(voxel.0))
    });
    assert_eq!(lows[1] - lows[0], IVec3::X * 20);
}
