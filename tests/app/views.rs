//! Terrain in the coverage view, where every black pixel below the horizon is a hole.

use bitvox::internal::*;
use glam::{DVec3, Vec3Swizzles};

use crate::stage::{SIZE, Stage, holes};

fn coverage(seed: u64, detail: f64) -> Stage {
    let mut stage = Stage::terrain(seed, 16_384.0, detail);
    stage.options.settings.view = View::Coverage;
    stage
}

#[test]
#[ignore = "needs a graphics adapter"]
fn levels_meet_without_cracks_from_any_place_angle_and_height() {
    let (mut stage, terrain) = (coverage(1, 24.0), Terrain::new(1));
    let far = [[1_341_084.0, 3_242_971.0], [1e9, -1e9], [-1e9, 1e9]];
    let start = stage.camera.position.xz();
    let near = (0..8).map(|n| (start + 900.0 * glam::DVec2::from_angle(n.into())).to_array());
    let heights = [45.0, 45.0, 120.0, 1_000.0, 48_000.0].into_iter().cycle();
    for ([x, z], height) in near.chain(far).zip(heights) {
        let y = f64::from(terrain.height([x as i32, z as i32].into())) + height;
        for yaw in [10.0, 135.0, 270.0] {
            let picture =
                stage.aim([x, y, z], yaw, if height > 500.0 { -70.0 } else { -40.0 }).shoot();
            assert_eq!(holes(&picture.pixels), 0, "{:?}", stage.camera);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_hole_opens_during_flight() {
    let (mut stage, terrain) = (coverage(2, 32.0), Terrain::new(2));
    stage.camera.pitch = -38.0;
    stage.shoot();
    for frame in 0..90 {
        stage.camera.yaw += if frame == 50 { 180.0 } else { 0.7 };
        let next = stage.camera.position + stage.camera.ahead() * 45.0;
        // Over the coarse ground too, which may be all there is for a while.
        let ground = f64::from(terrain.height(next.xz().as_ivec2()));
        stage.camera.position = DVec3::new(next.x, ground + 160.0, next.z);
        stage.step();
        assert_eq!(holes(&stage.frame().pixels), 0, "frame {frame}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_sky_is_black_in_the_coverage_view() {
    let mut stage = coverage(1, 16.0);
    stage.camera.pitch = 90.0;
    assert_eq!(holes(&stage.shoot().pixels), SIZE.element_product() as usize);
}
