//! Tests of `--trace` against physics, and of its lens, tiles, flags and backends.

use std::fs;
use std::path::Path;

use glam::{UVec2, Vec3};
use tempfile::TempDir;

use crate::command::{assert_fails, bitvox, read_png, statistics};
use crate::models::sample_folder;
use crate::render_harness::difference;
use crate::vox::VoxBuilder;

const WHITE: u8 = 1;
/// Its albedo is `GREY_ALBEDO`.
const GREY: u8 = 2;
const RED: u8 = 3;
const GREEN: u8 = 4;
const MIRROR: u8 = 5;
const LAMP: u8 = 6;
const CLEAR_GLASS: u8 = 7;
const RED_GLASS: u8 = 8;
/// The linear value of the sRGB byte 188.
const GREY_ALBEDO: f32 = 0.503;

/// A folder with `a.vox`. Positions are as in the program, with y up. The voxels must reach 0 on each axis.
fn folder_with_model([width, height, depth]: [i32; 3], voxel: impl Fn([i32; 3]) -> u8) -> TempDir {
    let (white, red) = ([255; 4], [255, 0, 0, 255]);
    let mut palette = [white; 256];
    palette[..8].copy_from_slice(&[
        white,
        [188, 188, 188, 255],
        red,
        [0, 255, 0, 255],
        white,
        white,
        white,
        red,
    ]);
    let glass = [("_type", "_glass"), ("_trans", "0.6"), ("_rough", "0")];
    let model = VoxBuilder::default()
        .model_from([width, depth, height], |[x, y, z]| voxel([x, z, depth - 1 - y]))
        .section("RGBA", &[palette.as_flattened()])
        .material(MIRROR.into(), &[("_type", "_metal"), ("_metal", "1"), ("_rough", "0")])
        .material(LAMP.into(), &[("_type", "_emit"), ("_emit", "1"), ("_flux", "4")])
        .material(CLEAR_GLASS.into(), &glass)
        .material(RED_GLASS.into(), &glass);
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.vox"), model.bytes(200)).unwrap();
    folder
}

/// The linear light of each pixel.
struct Radiance {
    size: UVec2,
    pixels: Vec<Vec3>,
}

impl Radiance {
    /// Traces `a.vox` with no denoiser.
    fn trace(folder: &Path, size: [u32; 2], flags: &str) -> Self {
        let [width, height] = size;
        let arguments =
            format!("screenshot a.hdr a.vox --trace --no-denoise --size {width}x{height} {flags}");
        statistics(&mut bitvox(folder, &arguments));
        let file = fs::read(folder.join("a.hdr")).unwrap();
        let (header, pixels) = file.split_at(file.len() - (4 * width * height) as usize);
        assert!(header.ends_with(format!("\n\n-Y {height} +X {width}\n").as_bytes()));
        let decode = |&[red, green, blue, exponent]: &[u8; 4]| {
            Vec3::from([red, green, blue].map(f32::from)) * (f32::from(exponent) - 136.0).exp2()
        };
        Self { size: size.into(), pixels: pixels.as_chunks().0.iter().map(decode).collect() }
    }

    fn mean(&self) -> Vec3 {
        self.pixels.iter().sum::<Vec3>() / self.pixels.len() as f32
    }

    /// The mean of a square of pixels in the middle.
    fn middle(&self, side: u32) -> Vec3 {
        let corner = (self.size - side) / 2;
        let pixel = |n: u32| corner.x + n % side + self.size.x * (corner.y + n / side);
        (0..side * side).map(|n| self.pixels[pixel(n) as usize]).sum::<Vec3>()
            / (side * side) as f32
    }

    /// The mean of each column of pixels.
    fn columns(&self) -> Vec<Vec3> {
        let width = self.size.x as usize;
        let sum = |x: usize| self.pixels[x..].iter().step_by(width).sum::<Vec3>();
        (0..width).map(|x| sum(x) / self.size.y as f32).collect()
    }
}

#[track_caller]
fn assert_near(light: Vec3, expected: Vec3, tolerance: f32) {
    assert!(light.abs_diff_eq(expected, tolerance), "{light}, not {expected}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn under_an_even_sky_a_white_hollow_is_invisible() {
    let is_hollow = |[x, y, z]: [i32; 3]| (1..7).contains(&x) && y > 0 && (1..7).contains(&z);
    let folder = folder_with_model([8; 3], |at| if is_hollow(at) { 0 } else { WHITE });
    let inside = "--sky ffffff --position 4,6,6 --look 20,-60";
    assert_near(Radiance::trace(folder.path(), [24; 2], inside).mean(), Vec3::ONE, 0.02);
    // Without bounces it shows, so the camera does see it.
    let direct = Radiance::trace(folder.path(), [24; 2], &format!("{inside} --bounces 0"));
    assert!(direct.mean().x < 0.4, "{}", direct.mean());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn under_an_even_sky_a_convex_grey_shows_its_albedo() {
    // It is larger than a chunk.
    let folder = folder_with_model([70; 3], |_| GREY);
    let corner = "--sky ffffff --position 80,80,80 --look -45,-35 --fov 20 --samples 4";
    for pixel in Radiance::trace(folder.path(), [24; 2], corner).pixels {
        assert_near(pixel, Vec3::splat(GREY_ALBEDO), 0.006);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn colour_bleeds_from_a_wall_onto_the_floor() {
    let folder = folder_with_model([60, 12, 60], |[x, y, _]| match (x, y) {
        (0, _) => RED,
        (_, 0) => WHITE,
        _ => 0,
    });
    let floor_at = |x: f32| {
        let flags = format!("--sky ffffff --position {x},3,30 --look 0,-90 --fov 10");
        Radiance::trace(folder.path(), [16; 2], &flags).mean()
    };
    // At its foot, the wall takes half of the sky. It gives back all of the red, and nothing else.
    assert_near(floor_at(1.25), Vec3::new(1.0, 0.51, 0.51), 0.03);
    assert_near(floor_at(59.0), Vec3::ONE, 0.02);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mirror_shows_what_is_behind_the_camera() {
    let folder = folder_with_model([16, 16, 41], |[x, _, z]| match z {
        0 => MIRROR,
        40 if x < 8 => RED,
        40 => GREEN,
        _ => 0,
    });
    let flags = "--sky ffffff --position 8,8,20 --look 0,0 --fov 10";
    let columns = Radiance::trace(folder.path(), [8; 2], flags).columns();
    assert_near(columns[3], Vec3::X, 0.05);
    assert_near(columns[4], Vec3::Y, 0.05);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_lamp_gives_the_same_light_from_any_distance() {
    let folder = folder_with_model([21, 6, 21], |at| match at {
        [_, 0, _] => GREY,
        [10, 5, 10] => LAMP,
        _ => 0,
    });
    // From either height, the middle pixels show the same square of the floor, and not the lamp.
    let [near, far] = [(11.0f64, 1), (176.0, 16)].map(|(distance, squares)| {
        let fov = 2.0 * (f64::from(squares) / distance).atan().to_degrees();
        let height = 1.0 + distance;
        let flags = format!("--sky 000000 --position 14,{height},10.5 --look 0,-90 --fov {fov}");
        Radiance::trace(folder.path(), [4 * squares; 2], &flags).middle(4)
    });
    assert!(near.x > 0.01, "{near}");
    assert_near(far / near, Vec3::ONE, 0.02);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn glass_bends_light_by_snells_law() {
    // The floor turns from red to green at x = 30. The slab over it is 10 thick.
    let folder = folder_with_model([60, 14, 9], |[x, y, _]| match y {
        0 if x < 30 => RED,
        0 => GREEN,
        4.. => CLEAR_GLASS,
        _ => 0,
    });
    // A ray at 45° moves 10 / sqrt(2 * 1.5² - 1) = 5.35 along x in the glass, and 6 + 3 in the air.
    for (x, is_green) in [(30.0 - 14.35 - 0.4, false), (30.0 - 14.35 + 0.4, true)] {
        let flags = format!("--sky ffffff --position {x},20,4.5 --look 90,-45 --fov 10");
        let light = Radiance::trace(folder.path(), [32; 2], &flags).middle(2);
        assert!((light.y - light.x).abs() > 0.3 && (light.y > light.x) == is_green, "{x}: {light}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn tinted_glass_casts_a_tinted_shadow() {
    let folder = folder_with_model([21, 9, 21], |at| match at {
        [_, 0, _] => WHITE,
        [..10, 4, _] => RED_GLASS,
        [10, 8, 10] => LAMP,
        _ => 0,
    });
    let [shaded, open] = [6.5, 14.5].map(|x| {
        let flags = format!("--sky 000000 --bounces 0 --position {x},3,10.5 --look 0,-90 --fov 10");
        Radiance::trace(folder.path(), [8; 2], &flags).mean()
    });
    let share = shaded / open;
    assert!(share.x > 0.85 && share.y < 0.35, "{share}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_lens_blurs_only_what_is_out_of_focus() {
    let folder = folder_with_model([40, 40, 1], |[x, ..]| if x < 20 { RED } else { GREEN });
    let mixed_columns = |lens: &str| {
        let flags = format!("--sky ffffff --position 20,20,21 --look 0,0 --fov 30 {lens}");
        let columns = Radiance::trace(folder.path(), [32; 2], &flags).columns();
        columns.iter().filter(|light| light.x.min(light.y) > 0.02).count()
    };
    assert_eq!(["", "--aperture 4", "--aperture 4 --focus 20"].map(mixed_columns), [0; 3]);
    // The circle of confusion is 4 voxels wide, which is 12 pixels.
    assert_eq!(mixed_columns("--aperture 4 --focus 10"), 10);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_denoiser_brings_a_picture_nearer_to_the_converged_one() {
    let folder = sample_folder();
    let [reference, noisy, denoised] =
        ["--samples 256 --no-denoise", "--samples 8 --no-denoise", "--samples 8"].map(|flags| {
            let arguments = "screenshot a.png lighthouse.vox --trace --size 96x96 --sky ffffff";
            statistics(&mut bitvox(
                folder.path(),
                &format!("{arguments} --position 30,22,44 {flags}"),
            ));
            read_png(&folder.path().join("a.png"))
        });
    let [before, after] = [noisy, denoised].map(|picture| difference(&picture, &reference, 8));
    assert!(after < 0.75 * before, "{before} and {after}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_picture_is_the_same_on_any_threads_and_in_tiles() {
    let folder = sample_folder();
    let trace = |flags: &str| {
        let arguments = "screenshot a.png lighthouse.vox --trace --samples 1 --size 900x200";
        statistics(&mut bitvox(folder.path(), &format!("{arguments} {flags}")));
        read_png(&folder.path().join("a.png"))
    };
    let whole = trace("");
    assert!(trace("--threads 5") == whole);
    assert!(difference(&trace("--memory-budget 32"), &whole, 2) < 0.001);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_tracer_and_the_rasteriser_cover_the_same_pixels() {
    let folder = sample_folder();
    for scene in [
        "lighthouse.vox --ortho",
        "lighthouse.vox --look 200,-10",
        "--seed 4 --position 1000000,-7000 --look 40,-5 --view-distance 4000 --detail 32",
    ] {
        let [drawn, traced] =
            ["--effects none", "--effects none --trace --samples 4"].map(|flags| {
                let arguments =
                    format!("screenshot a.png {scene} --size 96x64 --background none {flags}");
                statistics(&mut bitvox(folder.path(), &arguments));
                read_png(&folder.path().join("a.png")).alpha
            });
        let solid = drawn.iter().filter(|&&alpha| alpha == 255).count();
        let missing = drawn.iter().zip(&traced).filter(|it| *it.0 == 255 && *it.1 == 0).count();
        let extra = drawn.iter().zip(&traced).filter(|it| *it.0 == 0 && *it.1 == 255).count();
        assert!(
            solid > 500 && missing + extra < solid / 100,
            "{scene}: {solid}, {missing}, {extra}"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn exposure_brightens_a_picture_traced_or_not() {
    let folder = folder_with_model([8; 3], |_| GREY);
    for renderer in ["--effects none", "--trace --samples 4"] {
        let [dark, plain, bright] = [-2, 0, 1].map(|stops| {
            let arguments =
                format!("screenshot a.png a.vox --size 32x32 --exposure {stops} {renderer}");
            statistics(&mut bitvox(folder.path(), &arguments));
            read_png(&folder.path().join("a.png")).pixels[16 + 32 * 16][1]
        });
        assert!(dark + 30 < plain && plain + 10 < bright, "{renderer}: {dark}, {plain}, {bright}");
    }
}

#[test]
fn a_flag_of_the_tracer_that_would_do_nothing_is_refused() {
    let folder = TempDir::new().unwrap();
    for (arguments, cause) in [
        ("screenshot a.png --bounces 2", "it is for --trace"),
        ("screenshot a.png --trace --focus 9", "--aperture"),
        ("screenshot a.png --trace --sky ffffff --time 9", "no sun"),
        ("screenshot a.png --trace --sky white", "six hexadecimal digits"),
        ("screenshot a.png --trace --wireframe", "for the rasteriser"),
        ("screenshot a.png --trace --samples 65537", "1 to 65536"),
        ("screenshot a.png --samples 1025", "unless there is --trace"),
        ("screenshot a.hdr", "needs --trace"),
        ("screenshot a.hdr --trace --exposure 1", "before exposure"),
        ("fly --trace", "times the rasteriser"),
    ] {
        assert_fails(&mut bitvox(folder.path(), arguments), 2, cause);
    }
}
