//! Tests of exporting Minecraft builds: meshes for Blender, STL for 3D printing, and material
//! lists.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use bitvox::internal::*;
use glam::{DVec3, IVec3, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use super::packs::Pack;
use super::{Glb, meadow, write_schematic};
use crate::command::{assert_fails, bitvox, statistics};

/// A temporary folder with a schematic `a.schem` that has these block states in a row along x.
fn row(states: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let size = [states.len() as i32, 1, 1];
    write_schematic(&folder.path().join("a.schem"), size, |[x, ..]| states[x as usize]);
    folder
}

fn mesh(folder: &TempDir, arguments: &str) -> Value {
    statistics(&mut bitvox(folder.path(), &format!("mesh {arguments}")))
}

#[test]
fn objects_are_a_node_for_each_kind_of_block_under_one_named_after_the_file() {
    let folder =
        row(&["stone", "stone", "oak_stairs", "oak_slab[waterlogged=true]", "air", "glass"]);
    let nodes = |flags: &str| {
        let found = mesh(&folder, &format!("a.schem -o hall.glb {flags}"));
        let glb = Glb::open(&folder.path().join("hall.glb"));
        let names =
            glb.json["nodes"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
        let mut names = Vec::from_iter(names.map(str::to_owned));
        names[1..].sort();
        (names.join(" "), found["quads"].clone(), (1e3 * glb.area(|_| true)).round())
    };
    let plain = nodes("");
    let kinds = nodes("--objects");
    assert_eq!((&*plain.0, &*kinds.0), ("hall", "hall glass oak_slab oak_stairs stone water"));
    assert_eq!((plain.1, plain.2), (kinds.1, kinds.2));
    assert_eq!(nodes("--objects --box 1,0,0,2,0,0").0, "hall oak_stairs stone");
    let watertight = "mesh a.schem -o a.glb --objects --watertight";
    assert_fails(&mut bitvox(folder.path(), watertight), 1, "--watertight");
}

#[test]
fn an_obj_has_quads_and_a_texture_named_after_each_material_and_clears_its_old_ones() {
    let folder = row(&["spruce_planks", "spruce_planks", "poppy"]);
    let found = mesh(&folder, "a.schem -o hut.obj");
    assert_eq!(
        found["written"],
        json!([
            "hut.obj",
            "hut.mtl",
            "hut-spruce_planks.png",
            "hut-poppy.png",
            "hut-poppy.mask.png"
        ])
    );
    let (models, materials) =
        tobj::load_obj(folder.path().join("hut.obj"), &Default::default()).unwrap();
    assert!(models.iter().all(|model| model.name == "hut"));
    let corners = Vec::from_iter(models.iter().flat_map(|model| model.mesh.face_arities.clone()));
    assert_eq!(corners, [4; 6 + 4]);
    let poppy = materials.unwrap().pop().unwrap();
    assert_eq!(
        (&*poppy.name, poppy.dissolve_texture.as_deref()),
        ("poppy", Some("hut-poppy.mask.png"))
    );

    mesh(&folder, "a.schem -o hut.obj --box 0,0,0,0,0,0");
    assert!(
        !folder.path().join("hut-poppy.png").exists() && !folder.path().join("hut.2.mtl").exists()
    );
}

#[test]
fn a_baked_export_shows_the_same_texels_from_one_atlas_and_none_repeats() {
    let folder = TempDir::new().unwrap();
    let mut pack = Pack::default();
    for (name, blue) in [("stone", 10), ("dirt", 200)] {
        pack.cube(name, name)
            .texture(name, [16, 16], move |x, y| [16 * x as u8, 16 * y as u8, blue, 255]);
    }
    pack.write(&folder.path().join("p.zip"));
    let state = |[x, y, z]: [i32; 3]| match (y, x + z) {
        (0, ..5) => "stone",
        (0, _) => "dirt",
        (_, 1) => "oak_slab",
        (_, 3) => "poppy",
        _ => "air",
    };
    write_schematic(&folder.path().join("a.schem"), [5, 2, 3], state);
    let [merged, baked] = ["vertex", "baked"].map(|colours| {
        let found =
            mesh(&folder, &format!("a.schem --pack p.zip --no-ao --colours {colours} -o a.glb"));
        (Glb::open(&folder.path().join("a.glb")), found)
    });
    assert!(baked.1["quads"] == baked.1["faces"] && baked.1["faces"] == merged.1["faces"]);
    assert!(merged.1["quads"].as_u64() < merged.1["faces"].as_u64());
    let merged = merged.0;
    let baked = baked.0;
    assert_eq!([&merged, &baked].map(|it| it.json["images"].as_array().unwrap().len()), [4, 1]);
    for (material, corners, uvs) in &baked.triangles {
        assert!(uvs.iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0));
        let point = Vec3::new(0.53, 0.31, 0.16);
        let point = corners[0] * point.x + corners[1] * point.y + corners[2] * point.z;
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        assert_eq!(
            baked.texel_at(point, normal),
            merged.texel_at(point, normal),
            "{material} {point}"
        );
    }
}

#[test]
fn in_a_vox_every_block_is_a_cube_of_about_its_colour() {
    let folder = row(&["red_wool", "torch", "barrier", "blue_carpet", "white_concrete"]);
    let found = mesh(&folder, "a.schem -o a.vox");
    assert!(found["voxels"] == 4 && found["notes"].to_string().contains("255 colours"));
    let file = dot_vox::load(folder.path().join("a.vox").to_str().unwrap()).unwrap();
    let colour = |x: u8| {
        let colour =
            file.palette[usize::from(file.models[0].voxels.iter().find(|it| it.x == x).unwrap().i)];
        IVec3::new(colour.r.into(), colour.g.into(), colour.b.into())
    };
    assert_eq!([colour(0).max_position(), colour(3).max_position()], [0, 2]);
    assert!(colour(4).min_element() > 180);
}

/// The volume enclosed by an `.stl` file. Asserts that the mesh is watertight: every edge is shared
/// by two triangles, in opposite directions.
fn stl_volume(path: &Path) -> f64 {
    let bytes = fs::read(path).unwrap();
    let mut edges = HashMap::new();
    let mut volume = 0.0;
    for triangle in bytes[84..].as_chunks::<50>().0 {
        let corners: &[[u8; 12]] = triangle[12..48].as_chunks().0;
        for side in 0..3 {
            assert_eq!(edges.insert([corners[side], corners[(side + 1) % 3]], ()), None);
        }
        let [a, b, c] = [0, 1, 2].map(|corner| {
            DVec3::from(
                [0, 1, 2]
                    .map(|axis| f32::from_le_bytes(corners[corner].as_chunks().0[axis]).into()),
            )
        });
        volume += a.dot(b.cross(c)) / 6.0;
    }
    assert!(edges.keys().all(|&[from, to]| edges.contains_key(&[to, from])));
    volume
}

#[test]
fn a_print_keeps_stairs_and_slabs_thickens_panes_and_doors_and_drops_flowers() {
    let folder = row(&[
        "stone",
        "oak_slab",
        "oak_stairs",
        "air",
        "glass_pane",
        "air",
        "oak_door",
        "poppy",
        "torch",
    ]);
    let volume = |flags: &str| {
        let found = mesh(&folder, &format!("a.schem -o a.stl {flags}"));
        (
            (1e6 * stl_volume(&folder.path().join("a.stl"))).round() / 1e6,
            found["pieces"].as_u64().unwrap(),
        )
    };
    for (x, expected) in [(1, 0.5), (2, 0.75), (4, 0.0625), (6, 0.25)] {
        assert_eq!(volume(&format!("--box {x},0,0,{x},0,0")), (expected, 1));
    }
    assert_eq!([volume(""), volume("--largest --scale 2")], [(2.5625, 3), (18.0, 1)]);
    assert_fails(
        &mut bitvox(folder.path(), "mesh a.schem --box 7,0,0,8,0,0 -o a.stl"),
        1,
        "too thin",
    );
    assert_fails(&mut bitvox(folder.path(), "mesh a.schem --largest -o a.glb"), 2, ".stl");
}

#[test]
fn random_slabs_print_watertight_in_the_pieces_that_a_flood_fill_finds() {
    let folder = TempDir::new().unwrap();
    for (seed, size, air) in
        [(1, [70, 3, 4], 60), (2, [9, 9, 9], 8), (3, [9, 16, 8], 75), (4, [9, 9, 9], 0)]
    {
        let mut random = fastrand::Rng::with_seed(seed);
        let blocks = Aabb { low: IVec3::ZERO, high: size.into() };
        let states = HashMap::<_, _>::from_iter(blocks.cells().map(|at| {
            // The case with `air == 0` is not random: it is a hollow box nested in another hollow
            // box.
            let depth = at.min(8 - at).min_element();
            let state = match random.u8(..100) {
                _ if air == 0 => ["stone", "air"][usize::from(depth == 1 || depth == 4)],
                roll if roll < air => "air",
                roll => ["stone", "oak_slab[type=bottom]", "oak_slab[type=top]", "stone"]
                    [usize::from(roll % 4)],
            };
            (at, state)
        }));
        write_schematic(&folder.path().join("a.schem"), size, |at| states[&IVec3::from(at)]);
        let mut halves = std::collections::HashSet::<IVec3>::new();
        for (at, state) in &states {
            let has =
                |half: &i32| *state == "stone" || state.contains(["bottom", "top"][*half as usize]);
            halves.extend((0..2).filter(has).map(|half| at.with_y(2 * at.y + half)));
        }
        let mut pieces = Vec::new();
        while let Some(&first) = halves.iter().next() {
            let mut open = Vec::from_iter(halves.take(&first));
            let mut count = 0.0;
            while let Some(at) = open.pop() {
                let around = IVec3::AXES.into_iter().flat_map(|step| [at + step, at - step]);
                open.extend(around.filter(|it| halves.remove(it)));
                count += 0.5;
            }
            pieces.push(count);
        }
        let [all, largest] = ["", "--largest"].map(|flag| {
            let found = mesh(&folder, &format!("a.schem -o a.stl {flag}"));
            (stl_volume(&folder.path().join("a.stl")), found["pieces"].clone())
        });
        assert_eq!((all.1, largest.1), (json!(pieces.len()), json!(1)), "seed {seed}");
        assert!((all.0 - pieces.iter().sum::<f64>()).abs() < 0.2, "seed {seed}");
        assert!(
            (largest.0 - pieces.iter().fold(0.0, |a, &b| f64::max(a, b))).abs() < 0.2,
            "seed {seed}"
        );
    }
}

fn material_list(folder: &Path, scene: &str) -> Vec<Vec<String>> {
    let found = statistics(&mut bitvox(folder, &format!("info {scene} -o list.csv")));
    assert_eq!(found["written"], json!(["list.csv"]));
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_path(folder.join("list.csv")).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_list_has_items_as_a_player_gathers_them_and_its_names_stay_text() {
    let states = [
        "oak_door[half=lower]",
        "oak_door[half=upper]",
        "oak_slab[type=double]",
        "wall_torch",
        "torch",
    ];
    let folder = TempDir::new().unwrap();
    let state = |[x, y, _]: [i32; 3]| {
        if y > 0 { "stone" } else { states.get(x as usize).unwrap_or(&"air") }
    };
    write_schematic(&folder.path().join("a.schem"), [16, 8, 16], state);
    let name = |at: [i32; 3]| format!("minecraft:{}", if at[1] < 8 { state(at) } else { "air" });
    anvil::write(
        &folder.path().join("w"),
        [(
            [0, 0],
            anvil::zlib(&anvil::chunk(ChunkFormat::Flat, [0, 0], 0..1, ("plains", 1), name)),
        )],
    );
    for scene in ["a.schem", "w"] {
        let rows =
            Vec::from_iter(material_list(folder.path(), scene).iter().map(|row| row.join(" ")));
        let expected = [
            "item count stack_size stacks shulker_boxes full_stacks rest",
            "minecraft:stone 1792 64 28 2 28 0",
            "minecraft:oak_slab 32 64 1 1 0 32",
            "minecraft:torch 32 64 1 1 0 32",
            "minecraft:oak_door 16 64 1 1 0 16",
        ];
        assert_eq!(rows, expected);
    }
    let odd = row(&["=cmd|' /c':x", "@a:b", "-1:2", "4000", "mod:a,\"b\"\nc"]);
    let names = Vec::from_iter(
        material_list(odd.path(), "a.schem").into_iter().skip(1).map(|row| row[0].clone()),
    );
    assert_eq!(names, ["'-1:2", "'4000", "'=cmd|' /c':x", "'@a:b", "mod:a,\"b\" c"]);
    let terrain = material_list(folder.path(), "--seed 1 --box 0,-900,0,1,-899,1");
    assert_eq!((terrain[0].join(" "), &*terrain[1][1]), ("material count".to_owned(), "8"));
    assert_fails(&mut bitvox(folder.path(), "info w -o list.txt"), 2, ".csv");
    assert_fails(
        &mut bitvox(folder.path(), "info w --box 0,99,0,1,99,1 -o list.csv"),
        1,
        "nothing",
    );
}

#[test]
fn a_box_of_any_size_is_framed() {
    let folder = TempDir::new().unwrap();
    anvil::write(folder.path(), [[0, 0], [200, 150]].map(|at| meadow(at, "minecraft:sand")));
    let wide = |half: i32| Some(Aabb::from_corners(IVec3::splat(-half), IVec3::splat(half)));
    for (place, cut, corners) in [
        (
            SceneLocation::File(folder.path().into()),
            wide(1_000_000_000),
            [[0.0, 32.0, 0.0], [3216.0, 32.0, 2416.0]],
        ),
        (SceneLocation::Terrain, wide(3000), [[-3000.0, 0.0, -3000.0], [3000.0, 0.0, 3000.0]]),
        (SceneLocation::Terrain, wide(20), [[-20.0; 3], [20.0, -20.0, 20.0]]),
    ] {
        let packs = Packs { game: Some(false), paths: Vec::new() };
        let scene = Scene::open(&SceneRequest {
            location: place,
            crop: cut,
            packs,
            ..SceneRequest::default()
        })
        .unwrap();
        let size = [400, 300].into();
        let workers = crate::stream_harness::workers(1);
        let setup =
            Setup { choices: OptionOverrides::default(), start: Start::default(), size, workers };
        let session = Session::open(Gpu::noop(), scene, &setup).unwrap();
        let camera = session.camera();
        let [a, b] = corners.map(|corner: [f64; 3]| {
            let offset = DVec3::from(corner) - camera.position;
            assert!(offset.length() < session.options().range.distance);
            camera.view_projection(size).project_point3(offset.as_vec3()).truncate()
        });
        assert!(a.abs().max(b.abs()).max_element() < 1.0 && a.distance(b) > 0.3, "{a} {b}");
    }
}
