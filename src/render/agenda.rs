//! What one frame has to draw.

use glam::{IVec2, UVec2, Vec2, Vec3Swizzles};

use super::choice::Chooser;
use super::culler::Culler;
use super::draws::{Batch, Draws};
use super::shadows::Redraw;
use super::{Camera, Effect, Medium, Scenery, Settings};

/// How far from the camera plants grow, in voxels.
pub(super) const MEADOW: f32 = 44.0;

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

pub(super) struct Agenda {
    pub casters: Vec<(Redraw, Vec<Batch>)>,
    pub opaque: Vec<Batch>,
    /// The second phase of occlusion culling, if this frame has one.
    pub late: Option<Vec<Batch>>,
    pub translucent: Vec<Batch>,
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
        scenery: &Scenery,
        settings: &Settings,
        size: UVec2,
    ) -> Self {
        draws.clear();
        let (opaque, translucent) = (chooser.opaque(), chooser.translucent());
        let has_lamps = opaque.iter().any(|chosen| chosen.chunk.resident.has_lamps);
        let (opaque, late, translucent) = match culler {
            Some(culler) => {
                let [early, late, translucent] = culler.arrange(draws, &opaque, &translucent);
                (early, Some(late), translucent)
            }
            None => (draws.add(&opaque), None, draws.add(&translucent)),
        };
        let has_plants = settings.has(Effect::Plants)
            && scenery.medium != Medium::Solid
            && scenery.camera.parallel.is_none();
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
            turf,
            meadow: Meadow::in_view(&scenery.camera, size),
            has_lamps,
        }
    }
}
