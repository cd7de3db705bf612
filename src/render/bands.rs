//! Which rows of a frame may have water, or light from the volume. The other rows get a shader that
//! reads neither: a branch saves nothing on a software adapter, which takes both ways.

use std::ops::Range;

use glam::{BVec3A, Mat4, Vec3A, Vec4};

use super::frustum::Bounds;

/// What the rows that a pipeline shades may have, as `shaders/compose.wgsl` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Extras {
    pub layers: bool,
    pub near: bool,
    pub halo: bool,
    pub seldom: bool,
}

impl Extras {
    pub const ALL: Self = Self { layers: true, near: true, halo: true, seldom: true };

    /// Those of the pipeline that serves for them. Not every mixture is worth the time to compile one.
    pub fn served(self) -> Self {
        if self.near && self.halo { Self::ALL } else { self }
    }

    /// The same for the sky, which is never near, and has little water before it.
    pub fn for_the_sky(self) -> Self {
        if self.layers { Self::ALL } else { Self { near: false, ..self } }
    }
}

/// The rows of a picture that some boxes may cover.
pub(super) fn rows(
    boxes: impl Iterator<Item = Bounds>,
    projection: Mat4,
    height: u32,
) -> Range<u32> {
    const NEAR: f32 = 1e-3;
    let (mut top, mut bottom) = (f32::MAX, f32::MIN);
    let mut cover =
        |clip: Vec4| (top, bottom) = (top.min(-clip.y / clip.w), bottom.max(-clip.y / clip.w));
    for Bounds { low, high } in boxes {
        let corners: [Vec4; 8] = std::array::from_fn(|n| {
            projection
                * Vec3A::select(BVec3A::new(n & 1 == 0, n & 2 == 0, n & 4 == 0), low, high)
                    .extend(1.0)
        });
        for (n, &corner) in corners.iter().enumerate() {
            if corner.w >= NEAR {
                cover(corner);
                continue;
            }
            // Its edges count from where they pass the camera.
            for other in
                [1, 2, 4].map(|axis| corners[n ^ axis]).into_iter().filter(|it| it.w >= NEAR)
            {
                cover(corner.lerp(other, (NEAR - corner.w) / (other.w - corner.w)).with_w(NEAR));
            }
        }
    }
    let row = |at: f32, margin: f32| {
        ((0.5 + 0.5 * at) * height as f32 + margin).clamp(0.0, height as f32) as u32
    };
    row(top, -2.0)..row(bottom, 3.0).max(row(top, -2.0))
}

/// Cuts a picture wherever its extras change.
pub(super) fn bands(
    height: u32,
    [wet, near]: [&Range<u32>; 2],
    halo: bool,
) -> Vec<(Range<u32>, Extras)> {
    let mut cuts = vec![0, wet.start, wet.end, near.start, near.end, height];
    cuts.sort_unstable();
    cuts.dedup();
    let band = |rows: &[u32]| {
        let (layers, near) = (wet.contains(&rows[0]), near.contains(&rows[0]));
        (rows[0]..rows[1], Extras { layers, near, halo, seldom: false })
    };
    cuts.windows(2).map(band).collect()
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, UVec2};

    use super::*;
    use crate::render::Camera;

    #[test]
    fn a_sea_that_passes_the_camera_covers_the_rows_below_the_horizon() {
        let projection =
            Camera::new(DVec3::ZERO, (30.0, 0.0), 70.0).view_projection(UVec2::splat(100));
        let sea = |y| Bounds { low: Vec3A::new(-1e4, y, -1e4), high: Vec3A::new(1e4, y, 1e4) };
        assert_eq!(rows([sea(-5.0)].into_iter(), projection, 100), 48..100);
        assert_eq!(rows([sea(5.0)].into_iter(), projection, 100), 0..52);
        assert!(rows([].into_iter(), projection, 100).is_empty());
    }
}
