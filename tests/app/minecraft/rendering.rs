//! Tests of how Minecraft blocks are rendered: textures, transparency, light and biome tints.

use std::sync::Arc;

use bitvox::internal::*;
use glam::Vec3;
use serde_json::json;
use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use super::packs::{Pack, element};
use super::{build, dimension, import, no_cache, registry};
use crate::render_harness::{GPU, RenderHarness, difference, holes, pixel};

const WHITE: [u8; 4] = [230, 230, 230, 255];
/// The colours of a test texture's four quarters, row by row from the top left.
const QUARTERS: [[u8; 4]; 4] =
    [[220, 0, 0, 255], [0, 220, 0, 255], [0, 0, 220, 255], [220, 220, 0, 255]];

/// Whether each of red, green and blue is above 60% of the strongest channel.
fn hue(colour: Vec3) -> [bool; 3] {
    colour.cmpgt(Vec3::splat(0.6 * colour.max_element())).into()
}

fn brightness(picture: &Picture) -> f32 {
    picture.pixels.iter().map(|pixel| f32::from(pixel[1])).sum::<f32>()
        / picture.pixels.len() as f32
}

#[test]
#[ignore = "needs a graphics adapter"]
fn textures_stand_the_right_way_up_on_cubes_shapes_and_glass_in_every_draw_path() {
    let mut pack = Pack::default();
    let quarters = |alpha: u8| {
        move |x: u32, y: u32| {
            let [red, green, blue, _] = QUARTERS[(x / 8 + y / 8 * 2) as usize];
            [red, green, blue, alpha]
        }
    };
    // This block's id is above 255, so it tests both bytes of the id.
    pack.cube("mod:cube", "a").texture("a", [16, 16], quarters(255));
    pack.cube("mod:glass", "b").texture("b", [16, 16], quarters(230));
    pack.model("thin", &["a"], &[element([0.0, 0.0, 8.0], [16.0; 3], "#a")]);
    let registry =
        registry(pack.states("mod:thin", json!({ "variants": { "": { "model": "block/thin" } } })));
    assert!(registry.id("mod:cube") > 255);
    let weak = Gpu::headless(Capabilities::NONE).unwrap();
    for state in ["mod:cube", "mod:thin", "mod:glass"] {
        let shoot = |gpu: &Gpu, form| {
            let mut harness =
                RenderHarness::on(gpu, Scene::new(build(&registry, [3, 3, 1], |_| state)));
            harness.options.meshing.draw_mode = form;
            harness.set_effect(Effect::Shadows, true).aim([1.5, 1.5, 2.0], 0.0, 0.0).capture()
        };
        let picture = shoot(&GPU, DrawMode::Quads);
        for (place, expected) in (0..).zip(QUARTERS) {
            let found = pixel(&picture, 60 * (place % 2) - 30, 60 * (place / 2) - 30);
            assert_eq!(hue(found), [0, 1, 2].map(|it| expected[it] > 0), "{state} {place} {found}");
        }
        for gpu in [&*GPU, &weak] {
            assert_eq!(difference(&shoot(gpu, DrawMode::Vertices), &picture, 1), 0.0, "{state}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_parallel_view_shows_the_blocks_behind_its_camera_too() {
    let state = |[x, ..]: [i32; 3]| ["red_wool", "emerald_block", "oak_stairs"][x as usize];
    let mut harness = RenderHarness::new(build(&Registry::built_in(), [3, 1, 1], state));
    harness.options.ortho = true;
    harness.options.fov = 10.0;
    for z in [5.0, -5.0] {
        assert_eq!(
            hue(pixel(&harness.aim([1.5, 0.5, z], 0.0, 0.0).capture(), 0, 0)),
            [false, true, false]
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_cut_out_has_holes_and_so_has_its_shadow() {
    let mut pack = Pack::default();
    pack.cube("stone", "a").plain("a", WHITE).cube("mod:grate", "b");
    let shoot = |has_holes: bool, position, view| {
        let texel = |x, _| if has_holes && x < 8 { [0; 4] } else { WHITE };
        let registry = registry(pack.clone().texture("b", [16, 16], texel));
        let state = |[_, y, _]: [i32; 3]| ["stone", "air", "air", "air", "mod:grate"][y as usize];
        let mut harness = RenderHarness::new(build(&registry, [30, 5, 30], state));
        harness.options.settings.view = view;
        harness
            .set_effect(Effect::Shadows, true)
            .aim(position, 0.0, if view == View::Shaded { -90.0 } else { 90.0 })
            .capture()
    };
    let [shaded, dappled] =
        [false, true].map(|holes| brightness(&shoot(holes, [15.0, 3.5, 15.0], View::Shaded)));
    assert!(dappled > 1.08 * shaded, "{shaded} {dappled}");
    let [none, half] =
        [false, true].map(|it| holes(&shoot(it, [15.0, 2.0, 15.0], View::Coverage).pixels));
    assert!(none == 0 && (20_000..29_000).contains(&half), "{none} {half}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_texture_is_animated_and_a_cube_has_its_variants() {
    let mut pack = Pack::default();
    pack.cube("mod:blink", "a").texture("a", [16, 48], |_, y| QUARTERS[y as usize / 16]);
    pack.file(
        "textures/block",
        "a.png.mcmeta",
        r#"{ "animation": { "frametime": 20, "frames": [2, 0] } }"#,
    );
    pack.cube("mod:red", "red")
        .plain("red", QUARTERS[0])
        .cube("mod:green", "green")
        .plain("green", QUARTERS[1]);
    let variants = json!([{ "model": "block/red", "weight": 3 }, { "model": "block/green" }]);
    let registry = registry(pack.states("mod:either", json!({ "variants": { "": variants } })));
    let mut harness = RenderHarness::new(build(&registry, [1; 3], |_| "mod:blink"));
    harness.aim([0.5, 0.5, 2.0], 0.0, 0.0);
    for (seconds, expected) in
        [(0.5, [false, false, true]), (1.5, [true, false, false]), (2.5, [false, false, true])]
    {
        harness.session.set_seconds(seconds);
        assert_eq!(hue(pixel(&harness.capture(), 0, 0)), expected);
    }
    let mut harness = RenderHarness::new(build(&registry, [60, 1, 60], |_| "mod:either"));
    let picture = harness.aim([30.0, 25.0, 30.0], 0.0, -90.0).capture();
    let red = picture.pixels.iter().filter(|pixel| pixel[0] > pixel[1]).count();
    assert!((0.7..0.8).contains(&(red as f32 / picture.pixels.len() as f32)), "{red}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn lamps_light_a_room_by_their_state_and_a_roof_of_slabs_keeps_the_day_out() {
    let registry = Registry::built_in();
    let shoot = |lamp: &'static str, floor: &'static str| {
        let state = move |[x, y, z]: [i32; 3]| match (x % 8 * (z % 8), y) {
            (_, 5) => "smooth_stone_slab",
            (0, _) | (_, 0) => "smooth_stone",
            _ if [x, y, z] == [4, 2, 6] => lamp,
            (_, 1) => floor,
            _ => "air",
        };
        let mut harness = RenderHarness::new(build(&registry, [9, 6, 9], state));
        harness.set_effect(Effect::Light, true).aim([4.5, 3.5, 4.5], 0.0, -30.0).capture()
    };
    let lit = ["torch", "furnace[lit=true]", "light", "candle[lit=true,candles=4]"];
    let dark = ["air", "redstone_lamp", "furnace"].map(|it| brightness(&shoot(it, "air")));
    let lit = lit.map(|it| brightness(&shoot(it, "air")));
    assert!(dark.iter().all(|&it| it < 5.0) && lit.iter().all(|&it| it > 35.0), "{dark:?} {lit:?}");
    let floors = ["smooth_stone", "smooth_stone_slab[type=top]", "smooth_stone_slab"]
        .map(|it| brightness(&shoot("light", it)));
    assert!(floors.iter().all(|it| (it / floors[0] - 1.0).abs() < 0.1), "{floors:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn biomes_tint_one_quad_and_far_land_has_the_colour_of_near_land() {
    let folder = TempDir::new().unwrap();
    let mut pack = Pack::default();
    pack.texture("grass_block_top", [16, 16], |x, y| {
        if (x + y) % 2 == 0 { WHITE } else { [90, 90, 90, 255] }
    });
    pack.texture("sand", [16, 16], |x, _| QUARTERS[x as usize % 4]);
    pack.picture("textures/colormap", "grass", [256, 256], |x, _| {
        QUARTERS[if x < 128 { 0 } else { 2 }]
    });
    let chunk = |at: [i32; 2]| {
        let name = |[_, _, z]: [i32; 3]| if z < 64 { "grass_block" } else { "sand" }.to_owned();
        let biome = if at[0] < 2 { "desert" } else { "snowy_plains" };
        (at, anvil::zlib(&anvil::chunk(ChunkFormat::Flat, at, 0..1, (biome, 0), name)))
    };
    anvil::write(folder.path(), (0..32).map(|place| chunk([place % 4, place / 4])));
    let source: Arc<dyn Source> =
        import(dimension(folder.path()).with_packs(registry(&pack), Vec::new()), no_cache());
    let [near, far] = [4096.0, 16.0].map(|detail| {
        let mut harness = RenderHarness::new(source.clone());
        harness.options.range.detail = detail;
        let picture = harness.aim([32.0, 130.0, 64.0], 0.0, -90.0).capture();
        assert!(detail < 100.0 || harness.session.world().totals().quads < 60);
        [[-20, -30], [20, -30], [0, 30]].map(|[right, down]| pixel(&picture, right, down))
    });
    assert_eq!([hue(near[0]), hue(near[1])], [[true, false, false], [false, false, true]]);
    assert!(near.iter().zip(far).all(|(near, far)| near.abs_diff_eq(far, 9.0)), "{near:?} {far:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_sun_can_be_turned_to_light_any_front() {
    let mut harness = RenderHarness::new(build(&Registry::built_in(), [1; 3], |_| "white_wool"));
    // At noon the sun is towards +z, unless it has been turned.
    for (position, yaw, best) in
        [([0.5, 0.5, 2.0], 0.0, 0), ([-1.0, 0.5, 0.5], 90.0, 1), ([0.5, 0.5, -1.0], 180.0, 2)]
    {
        let brightness = |quarter: &u8| {
            harness.options.settings.sun_rotation = 90.0 * f32::from(*quarter);
            pixel(&harness.aim(position, yaw, 0.0).capture(), 0, 0).y as u8
        };
        assert_eq!((0..4).max_by_key(brightness), Some(best));
    }
}
