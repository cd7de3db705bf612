//! Tests of `.vox` models: in the commands, and as a source of chunks.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use bitvox::Model;
use bitvox::internal::*;
use glam::DVec3;
use serde_json::json;
use tempfile::TempDir;

use crate::command::{assert_fails, bitvox, read_png, statistics};
use crate::render_harness::holes;
use crate::stream_harness::{StreamHarness, workers};
use crate::vox::VoxBuilder;

/// Writes `lighthouse.vox`, the truncated `cut.vox` and the empty `none.vox` into a folder.
pub fn write_sample_models(folder: &Path) {
    let whole = include_bytes!("../../examples/lighthouse.vox");
    for (name, bytes) in [
        ("lighthouse.vox", &whole[..]),
        ("cut.vox", &whole[..999]),
        ("none.vox", &VoxBuilder::default().bytes(150)),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
}

/// A temporary folder with the models of `write_sample_models`.
pub fn sample_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    write_sample_models(folder.path());
    folder
}

/// An animated `.vox` file of a cube that moves 20 voxels along x between frames 0 and 1.
pub fn moving_cube() -> Vec<u8> {
    let keys: [&[_]; 2] = [&[], &[("_f", "1"), ("_t", "20 0 0")]];
    VoxBuilder::default()
        .model_from([4; 3], |_| 1)
        .transform(0, 1, -1, &[], &keys)
        .shape(1, 0)
        .bytes(200)
}

#[test]
#[ignore = "needs a graphics adapter"]
fn poses_have_one_framing_so_what_moves_between_them_moves_in_their_pictures() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.vox"), moving_cube()).unwrap();
    let [first, second] = [0, 1].map(|frame| {
        let arguments =
            format!("screenshot out.png a.vox --frame {frame} --size 96x64 --view coverage");
        let shown = statistics(&mut bitvox(folder.path(), &arguments));
        let pixels = read_png(&folder.path().join("out.png")).pixels;
        let filled = (0..pixels.len()).filter(|&at| holes(&pixels[at..=at]) == 0);
        (shown["position"].clone(), Vec::from_iter(filled.map(|at| at % 96)))
    });
    assert!(first.0.is_array() && first.0 == second.0);
    assert!(!first.1.is_empty() && first.1.iter().max() < second.1.iter().min());
}

#[test]
fn mesh_prints_statistics_and_writes_with_no_gpu() {
    let folder = sample_folder();
    let model = Model::open("examples/lighthouse.vox").unwrap();
    let mesh = |flags: &str| {
        statistics(
            bitvox(folder.path(), &format!("mesh lighthouse.vox {flags}"))
                .env("WGPU_BACKEND", "metal"),
        )
    };
    let plain = mesh("-o out.GLB");
    let culled = mesh("--mesher naive-culled -o out.obj");
    assert_eq!(
        [&plain["voxels"], &plain["size"], &plain["colours"]],
        [&json!(model.voxels()), &json!(model.size()), &json!(model.colours())]
    );
    assert!(culled["quads"] == plain["faces"] && plain["mesh_ms"].is_number());
    assert!(mesh("--no-ao")["quads"].as_u64() < plain["quads"].as_u64());
    assert!(mesh("--opaque")["faces"].as_u64() < plain["faces"].as_u64());
    assert!(fs::read(folder.path().join("out.GLB")).unwrap().starts_with(b"glTF"));

    let empty = bitvox(folder.path(), "mesh none.vox").output().unwrap();
    assert!(empty.status.success() && empty.stderr == b"note: none.vox: it has no voxels\n");
}

#[test]
fn a_bad_model_is_named_by_every_command() {
    let folder = sample_folder();
    for command in ["", "mesh", "screenshot out.png", "fly"] {
        assert_fails(
            &mut bitvox(folder.path(), &format!("{command} cut.vox")),
            1,
            "cannot open cut.vox: the file is damaged",
        );
    }
    assert_fails(
        &mut bitvox(folder.path(), "mesh lighthouse.vox -o out.ply"),
        2,
        ".glb, .obj, .stl, .vox, .npy, .schem or .litematic",
    );
    assert_fails(
        &mut bitvox(folder.path(), "mesh lighthouse.vox -o no/out.obj"),
        1,
        "cannot write no/out.obj",
    );
    assert_fails(&mut bitvox(folder.path(), "screenshot lighthouse.vox"), 2, "must end in .png");
    assert_fails(&mut bitvox(folder.path(), "lighthouse.vox --world w"), 2, "cannot be used with");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_camera_frames_the_whole_model_at_full_detail() {
    let folder = sample_folder();
    let apart = VoxBuilder::default()
        .model_from([9; 3], |_| 1)
        .group(0, &[1, 2])
        .shifted(1, 2, "1000000 0 0")
        .shape(2, 0);
    fs::write(folder.path().join("apart.vox"), apart.bytes(200)).unwrap();
    for (name, size) in [
        ("none.vox", "9x9"),
        ("apart.vox", "99x99"),
        ("lighthouse.vox", "90x200"),
        ("lighthouse.vox", "200x90"),
    ] {
        let shown = statistics(&mut bitvox(
            folder.path(),
            &format!("screenshot out.png {name} --size {size} --view coverage"),
        ));
        assert_eq!(
            shown["faces"],
            statistics(&mut bitvox(folder.path(), &format!("mesh {name}")))["faces"],
            "{name}"
        );
        let picture = read_png(&folder.path().join("out.png"));
        let rows: Vec<_> = picture.pixels.chunks(picture.size.x as usize).collect();
        let border: Vec<_> = rows
            .iter()
            .flat_map(|row| [row[0], row[row.len() - 1]])
            .chain([rows[0], rows[rows.len() - 1]].concat())
            .collect();
        assert_eq!(holes(&border), border.len());
        assert!(name != "lighthouse.vox" || picture.pixels.len() - holes(&picture.pixels) > 700);
    }
}

#[test]
fn a_model_that_does_not_fit_is_shown_whole_at_a_coarser_level() {
    let lattice =
        VoxBuilder::default().model_from([200; 3], |at| u8::from(at.iter().all(|c| c % 3 == 0)));
    let model = Arc::new(Model::from_vox(&lattice.bytes(150)).unwrap());
    let mut harness = StreamHarness::new(
        World::new(model, workers(2)).unwrap(),
        DVec3::splat(400.0),
        1e6,
        4096.0,
    );
    harness.settle();
    assert_eq!(harness.world.totals().faces, 6 * 67 * 67 * 67);
    harness.range.budget = 1 << 20;
    harness.settle();
    assert!(harness.world.budget_fit() == BudgetFit::Coarsened && harness.store.bytes() <= 1 << 20);
    assert!(
        [1, 100, 198]
            .into_iter()
            .all(|at| harness.level_at([at, at].into()).is_some_and(|level| level > 0))
    );
}

#[test]
fn a_folder_is_exported_past_its_bad_file_and_no_two_outputs_share_a_name() {
    let folder = sample_folder();
    fs::create_dir(folder.path().join("more")).unwrap();
    fs::write(
        folder.path().join("more/LIGHTHOUSE.vox"),
        VoxBuilder::default().model_from([2; 3], |_| 1).bytes(150),
    )
    .unwrap();
    let outer = bitvox(folder.path(), "mesh .").output().unwrap();
    assert!(String::from_utf8_lossy(&outer.stderr).contains("more: its models are left out"));
    let output = bitvox(folder.path(), "mesh . more -o out --format stl --json").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1)
            && message.matches("error:").count() == 2
            && message.contains("cut.vox")
            && message.contains("none.vox has no voxels")
            && !message.contains("left out")
    );
    let reports = Vec::from_iter(
        serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter::<serde_json::Value>()
            .flatten(),
    );
    assert_eq!(
        Vec::from_iter(reports.iter().map(|report| &report["output"])),
        ["out/lighthouse.stl", "out/LIGHTHOUSE-2.stl"]
    );
    for report in reports {
        let length =
            folder.path().join(report["output"].as_str().unwrap()).metadata().unwrap().len();
        assert!(
            report["file"].is_string() && length == 84 + 50 * report["triangles"].as_u64().unwrap()
        );
    }
}

#[test]
fn compare_needs_no_gpu_and_its_counts_are_those_of_mesh() {
    let folder = sample_folder();
    let report =
        statistics(bitvox(folder.path(), "compare lighthouse.vox").env("WGPU_BACKEND", "metal"));
    let rows = report["meshers"].as_array().unwrap();
    assert_eq!(rows.len(), 10);
    for row in rows {
        let flags = format!(
            "mesh lighthouse.vox --mesher {} {}",
            row["mesher"].as_str().unwrap(),
            if row["ao"] == true { "" } else { "--no-ao" }
        );
        let triangles =
            statistics(&mut bitvox(folder.path(), &flags))["triangles"].as_u64().unwrap();
        assert!(
            row["triangles"] == triangles
                && row["bytes"] == 4 * triangles
                && row["mesh_us"].as_f64() > Some(0.0),
            "{row}"
        );
        assert!(row["mesher"] != "naive-culled" || row["times_faster"] == 1.0);
    }
    let output = bitvox(folder.path(), "compare none.vox").output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("nothing in view")
    );
}
