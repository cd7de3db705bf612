//! What one frame has to draw.

use std::ops::Range;

use glam::{BVec3A, IVec2, UVec2, Vec2, Vec3A, Vec3Swizzles};

use super::choice::{Chooser, Chosen};
use super::culler::Culler;
use super::draws::{Batch, Draws};
use super::frustum::Bounds;
use super::shadows::Redraw;
use super::{Camera, Effect, Frame, Medium, Settings};

/// How far from the camera plants grow, in voxels.
pub(super) const MEADOW: f32 = 44.0;
pub(super) const TRIANGLES_A_PLANT: u32 = 7;

/// The columns that may have a plant in view, counted from the camera's.
#[derive(Clone, Copy, Default)]
pub(super) struct Meadow {
    pub first: IVec2,
    pub count: IVec2,
}

impl Meadow {
    fn in_view(camera: &Camera, size: UVec2) -> Self {
        let [forward, right, up] = camera.rays(size);
        let across = |step: i32| Vec2::new((step % 5) as f32, (step / 5) as f32) * 0.5 - 1.0;
        let ends = (0..25)
            .map(across)
            .map(|at| (forward + right * at.x + up * at.y).normalize().xz() * 1.1 * MEADOW);
        let (low, high) =
            ends.fold((Vec2::ZERO, Vec2::ZERO), |(low, high), end| (low.min(end), high.max(end)));
        let [first, last] = [low - 2.0, high + 3.0]
            .map(|corner| corner.clamp(Vec2::splat(-MEADOW), Vec2::splat(MEADOW)).as_ivec2());
        Self { first, count: last - first + 1 }
    }
}

/// The rows of the picture that some groups may cover.
fn rows(chosen: &[Chosen], camera: &Camera, size: UVec2) -> Range<u32> {
    let projection = camera.view_projection(size);
    let (mut top, mut bottom) = (f32::MAX, f32::MIN);
    for &Chosen { bounds: Bounds { low, high }, .. } in chosen {
        let corner = |n: u8| {
            projection
                * Vec3A::select(BVec3A::new(n & 1 == 0, n & 2 == 0, n & 4 == 0), low, high)
                    .extend(1.0)
        };
        for clip in (0..8).map(corner) {
            // An edge that passes the camera leaves the picture at its top or its bottom.
            let [first, last] = if clip.w > 1e-3 { [-clip.y / clip.w; 2] } else { [-1.0, 1.0] };
            (top, bottom) = (top.min(first), bottom.max(last));
        }
    }
    let row = |at: f32, margin: f32| {
        ((0.5 + 0.5 * at) * size.y as f32 + margin).clamp(0.0, size.y as f32) as u32
    };
    row(top, -2.0)..row(bottom, 3.0).max(row(top, -2.0))
}

pub(super) struct Agenda {
    pub casters: Vec<(Redraw, Vec<Batch>)>,
    pub opaque: Vec<Batch>,
    /// The second phase of occlusion culling, if this frame has one.
    pub late: Option<Vec<Batch>>,
    pub translucent: Vec<Batch>,
    /// The rows of the picture that those can be in.
    pub translucent_rows: Range<u32>,
    pub turf: Vec<Batch>,
    pub meadow: Meadow,
    /// Whether anything in view gives off light.
    pub has_lamps: bool,
}

impl Agenda {
    pub fn new(
        chooser: &Chooser,
        draws: &mut Draws,
        culler: Option<&mut Culler>,
        redraws: Vec<Redraw>,
        frame: &Frame,
        settings: &Settings,
        size: UVec2,
    ) -> Self {
        draws.clear();
        let (opaque, translucent) =
            (chooser.opaque(settings.has(Effect::Plants)), chooser.translucent());
        let translucent_rows = match frame.frozen {
            Some(_) if !translucent.is_empty() => 0..size.y,
            _ => rows(&translucent, &frame.camera, size),
        };
        let has_lamps = opaque.iter().any(|chosen| chosen.chunk.resident.has_lamps);
        let (opaque, late, translucent) = match culler {
            Some(culler) => {
                let [early, late, translucent] = culler.arrange(draws, &opaque, &translucent);
                (early, Some(late), translucent)
            }
            None => (draws.add(&opaque), None, draws.add(&translucent)),
        };
        let has_plants = settings.has(Effect::Plants)
            && frame.blocks.is_none()
            && frame.medium != Medium::Solid
            && frame.camera.parallel.is_none();
        let turf = if has_plants { draws.add(&chooser.tops(MEADOW)) } else { Vec::new() };
        let casters = redraws.into_iter().map(|redraw| {
            let batches = draws.add(&chooser.casters(&redraw));
            (redraw, batches)
        });
        let casters = casters.collect();
        draws.upload();
        Self {
            casters,
            opaque,
            late,
            translucent,
            translucent_rows,
            turf,
            meadow: Meadow::in_view(&frame.camera, size),
            has_lamps,
        }
    }
}
