//! Checks that no two exported faces of blocks overlap in one plane, and that moving them apart
//! changes nothing else.

use std::collections::HashSet;

use bitvox::Face;
use bitvox::internal::*;
use glam::{IVec3, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::block_models::facets;
use super::overlaps::overlapping_pairs;
use super::packs::{Pack, element};
use super::{Glb, registry, write_schematic};
use crate::command::{bitvox, statistics};

/// Exports a box of blocks, with `pack` over the built-in pack if there is one.
fn export<S: AsRef<str>>(
    pack: Option<&Pack>,
    flags: &str,
    size: [i32; 3],
    state: impl Fn([i32; 3]) -> S,
) -> Glb {
    let folder = TempDir::new().unwrap();
    write_schematic(&folder.path().join("a.schem"), size, state);
    let mut command = format!("mesh a.schem -o a.glb {flags}");
    if let Some(pack) = pack {
        pack.write(&folder.path().join("pack.zip"));
        command += " --pack pack.zip";
    }
    statistics(&mut bitvox(folder.path(), &command));
    Glb::open(&folder.path().join("a.glb"))
}

fn assert_no_overlap(glb: &Glb) {
    let corners = Vec::from_iter(glb.triangles.iter().map(|triangle| triangle.1));
    let pairs = overlapping_pairs(&corners);
    let first = pairs.first().map(|pair| pair.map(|index| &glb.triangles[index]));
    assert!(pairs.is_empty(), "{} pairs of triangles overlap, such as {first:?}", pairs.len());
}

/// One state for each shape in the built-in pack, wet and dry.
fn built_in_shapes() -> Vec<String> {
    let registry = Registry::built_in();
    let mut states = Vec::from_iter(block_names().iter().flat_map(|name| built_in_states(name)));
    let mut seen = HashSet::new();
    states.retain(|state| {
        let shape = facets(&registry, state).into_iter().map(|facet| {
            (facet.corners.map(|corner| corner.to_array().map(f32::to_bits)), facet.alpha)
        });
        let entry = super::entry(&registry, state);
        seen.insert((entry.class, entry.fluid, Vec::from_iter(shape)))
    });
    states
}

/// A number generator that depends only on a seed and a position.
fn random_at(seed: u64, [x, y, z]: [i32; 3]) -> fastrand::Rng {
    fastrand::Rng::with_seed(seed << 32 | (x + 1000 * y + 1_000_000 * z) as u64).fork()
}

/// A flat element at the height `y`, with a top and a bottom.
fn sheet([x0, z0]: [f32; 2], [x1, z1]: [f32; 2], y: f32, texture: &str) -> Value {
    let side = json!({ "texture": texture });
    json!({ "from": [x0, y, z0], "to": [x1, y, z1], "faces": { "up": side, "down": side } })
}

/// A pack with the opaque textures `a` and `b`, and the cut-outs `c` and `d`.
fn textured_pack() -> Pack {
    let mut pack = Pack::default();
    pack.plain("a", [200, 0, 0, 255]).plain("b", [0, 200, 0, 255]);
    for name in ["c", "d"] {
        pack.texture(name, [16, 16], |x, _| [0, 0, 200, if x < 8 { 255 } else { 0 }]);
    }
    pack
}

/// Adds a block `mod:name` that has one part for each element, and shows them all.
fn add_multipart(pack: &mut Pack, name: &str, elements: &[Value]) {
    let mut parts = Vec::new();
    for (number, element) in elements.iter().enumerate() {
        let model = format!("{name}{number}");
        pack.model(&model, &["a", "b", "c", "d"], std::slice::from_ref(element));
        parts.push(json!({ "apply": { "model": format!("block/{model}") } }));
    }
    pack.states(&format!("mod:{name}"), json!({ "multipart": parts }));
}

#[test]
fn the_checker_finds_overlaps_that_face_either_way_and_nothing_else() {
    let flat = [Vec3::ZERO, Vec3::X, Vec3::Z];
    let moved = |by: Vec3| flat.map(|corner| corner + by);
    for (other, overlaps) in [
        (moved(0.9 * Vec3::X), true),
        ([Vec3::ZERO, Vec3::Z, Vec3::X], true),
        ([Vec3::X, Vec3::X + Vec3::Z, Vec3::Z], false),
        (moved(Vec3::Y / 4096.0), false),
    ] {
        assert_eq!(overlapping_pairs(&[flat, other]).len(), usize::from(overlaps), "{other:?}");
    }
}

#[test]
fn no_built_in_block_has_overlapping_faces_alone_or_among_others() {
    let shapes = built_in_shapes();
    let rows = shapes.len().div_ceil(32) as i32;
    assert_no_overlap(&export(None, "", [96, 1, 3 * rows], |[x, _, z]| {
        let state = shapes.get((x / 3 + z / 3 * 32) as usize).filter(|_| x % 3 == 0 && z % 3 == 0);
        state.map_or("air", String::as_str)
    }));

    let common = "air stone glass red_stained_glass oak_leaves birch_leaves water water[level=3] \
        lava oak_slab[type=top,waterlogged=true] oak_trapdoor[open=true] wheat fire";
    let common = Vec::from_iter(common.split(' '));
    // The box crosses a border between chunks.
    for (seed, flags) in [(1, ""), (2, "--colours baked")] {
        assert_no_overlap(&export(None, flags, [70, 6, 8], |at| {
            let mut random = random_at(seed, at);
            if random.bool() {
                common[random.usize(..common.len())]
            } else {
                &shapes[random.usize(..shapes.len())]
            }
        }));
    }
}

#[test]
fn random_models_of_many_parts_have_no_overlapping_faces_alone_or_among_others() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut pack = textured_pack();
    for number in 0..30 {
        // So few coordinates make many faces share a plane. Some are just inside or outside the cell.
        let places = [-8.0, -0.004, 0.0, 0.0, 0.004, 0.008, 0.016, 8.0, 16.0, 16.0, 24.0];
        let elements = [(); 4].map(|()| {
            let [a, b] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| places[random.usize(..11)])));
            let texture = ["#a", "#b", "#c", "#d"][random.usize(..4)];
            let mut element = element(a.min(b).into(), a.max(b).into(), texture);
            if random.u8(..4) == 0 {
                element["rotation"] = json!({ "axis": "y", "angle": 45, "origin": [8, 8, 8] });
            }
            element
        });
        add_multipart(&mut pack, &format!("m{number}_"), &elements);
    }
    assert_no_overlap(&export(Some(&pack), "", [70, 3, 3], |at| {
        let mut random = random_at(4, at);
        match random.usize(..36) {
            number @ ..30 => format!("mod:m{number}_[waterlogged={}]", random.bool()),
            number => ["stone", "glass", "water"][number % 3].to_owned(),
        }
    }));
}

#[test]
fn a_later_part_stays_on_top_and_a_solid_box_never_grows() {
    let mut pack = textured_pack();
    let arms = [
        sheet([0.0, 0.0], [16.0, 8.0], 0.25, "#c"),
        sheet([0.0, 4.0], [16.0, 12.0], 0.25, "#d"),
        sheet([0.0, 10.0], [16.0, 16.0], 0.25, "#c"),
    ];
    add_multipart(&mut pack, "wire", &arms);
    let boxes = [
        element([0.0; 3], [10.0, 8.0, 16.0], "#a"),
        element([6.0, 0.0, 0.0], [16.0, 8.0, 16.0], "#b"),
    ];
    add_multipart(&mut pack, "bench", &boxes);
    let registry = registry(&pack);
    // The height of each top face above `y`, in 4096ths of a block.
    let tops = |state: &str, y: f32| {
        let tops = facets(&registry, state).into_iter().filter(|facet| facet.face == Face::PosY);
        Vec::from_iter(tops.map(|facet| 4096.0 * (facet.corners[0].y - y)))
    };
    assert_eq!(tops("mod:wire", 0.25 / 16.0), [1.0, 5.0, 9.0]);
    assert_eq!(tops("mod:bench", 0.5), [-1.0, 0.0]);
}

#[test]
fn the_variants_of_a_part_are_layered_against_other_parts_but_not_against_each_other() {
    let mut pack = textured_pack();
    pack.model("mat", &["c"], &[sheet([0.0; 2], [16.0; 2], 8.0, "#c")]);
    let variants = json!([{ "model": "block/mat" }, { "model": "block/mat", "y": 90 }]);
    pack.states("mod:mats", json!({ "multipart": [{ "apply": variants }, { "apply": variants }] }));
    let glb = export(Some(&pack), "", [8, 1, 8], |_| "mod:mats");
    assert_no_overlap(&glb);
    let heights = HashSet::<_>::from_iter(glb.triangles.iter().map(|it| it.1[0].y.to_bits()));
    assert_eq!(heights.len(), 4);
}

#[test]
fn a_pile_of_a_thousand_faces_stays_thin() {
    let mut pack = textured_pack();
    pack.model("pile", &["c"], &vec![sheet([0.0; 2], [16.0; 2], 8.0, "#c"); 1000]);
    pack.states("mod:pile", json!({ "variants": { "": { "model": "block/pile" } } }));
    let facets = facets(&registry(&pack), "mod:pile");
    assert_eq!(facets.len(), 2000);
    assert!(facets.iter().all(|facet| (facet.corners[0].y - 0.5).abs() < 0.04));
}

#[test]
fn opaque_cubes_and_the_tops_of_floors_stay_where_they_are() {
    let floor = ["stone", "oak_slab[type=top]"];
    let above = ["glass", "oak_fence", "air", "oak_leaves", "piston_head[facing=up]"];
    let glb = export(None, "", [10, 2, 1], |[x, y, _]| {
        if y == 0 { floor[x as usize % 2] } else { above[x as usize / 2] }
    });
    assert_no_overlap(&glb);
    for (material, [a, b, c], _) in &glb.triangles {
        if material == "stone" {
            assert_eq!([a.round(), b.round(), c.round()], [*a, *b, *c]);
        }
        let is_top = (b - a).cross(c - a).y > 0.0;
        if is_top && (a.y - 1.0).abs() < 0.01 {
            assert_eq!(a.y, 1.0, "{material}");
        }
    }
}

#[test]
fn a_brim_full_fluid_sinks_under_the_top_of_the_block_that_stands_in_it() {
    let glb = export(None, "", [3, 2, 3], |at| match IVec3::from(at) - IVec3::new(1, 0, 1) {
        IVec3::ZERO => "oak_slab[type=top,waterlogged=true]",
        IVec3::Y => "air",
        _ => "water",
    });
    assert_no_overlap(&glb);
}

#[test]
fn faces_that_are_moved_or_belong_to_layered_states_still_merge() {
    let panes = export(None, "", [2, 5, 5], |[x, ..]| ["glass", "red_stained_glass"][x as usize]);
    assert_no_overlap(&panes);
    assert_eq!(panes.triangles.len(), 2 * 12);

    // The arm overlaps the post's top in its plane, so that top sinks in one of the states.
    let mut pack = textured_pack();
    pack.model("post", &["a"], &[element([4.0, 0.0, 4.0], [12.0, 16.0, 12.0], "#a")]);
    pack.model("arm", &["b"], &[element([6.0, 8.0, 0.0], [10.0, 16.0, 8.0], "#b")]);
    let arm = json!({ "when": { "arm": "true" }, "apply": { "model": "block/arm" } });
    pack.states("mod:post", json!({ "multipart": [{ "apply": { "model": "block/post" } }, arm] }));
    let glb = export(Some(&pack), "", [1, 4, 1], |[_, y, _]| format!("mod:post[arm={}]", y == 3));
    assert_no_overlap(&glb);
    assert_eq!(glb.triangles.iter().filter(|triangle| triangle.0 == "a").count(), 12);
}
