//! The editing tool: turns clicks into brush strokes that dig and build.

use std::collections::VecDeque;
use std::time::Duration;

use bitvox_core::Aabb;
use glam::IVec3;
use web_time::Instant;

use super::session::Session;
use crate::edit::{Brush, Edit, RayHit, RayResult, Stroke, cast_ray};
use crate::render::Camera;
use crate::terrain::materials::*;

/// The brush sizes that the user can step through, in voxels.
const RADII: [u8; 13] = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, Stroke::MAX_SIZE];
/// For each brush shape, the index of its smallest size in [`RADII`]. The room brush starts at a
/// size that is high enough to stand in.
const MIN_SIZES: [usize; 4] = [0, 0, 0, 3];
/// How long a button is held before it starts to repeat.
const REPEAT_DELAY: Duration = Duration::from_millis(300);
/// The time between the repeats of a held button.
const REPEAT_INTERVAL: Duration = Duration::from_millis(70);
/// The limit on the total work of edits that are not on screen yet. Work is a relative cost: the
/// smallest edit costs 1, and two of the largest strokes reach the limit.
const MAX_PENDING_WORK: u32 = 64;
/// How long the warning about a refused edit stays on screen.
const BUSY_WARNING_TIME: Duration = Duration::from_secs(1);

/// What a mouse button or a key does with the editing tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum ToolAction {
    Dig,
    Place,
    /// Chooses the material under the crosshair as the one to place.
    Pick,
    Undo,
    Redo,
}

/// The shape, size and material that a stroke is painted with.
#[derive(Clone, Copy)]
struct BrushSettings {
    brush: Brush,
    radius: u8,
    material: u8,
}

/// A queued button press, with the camera and the brush as they were at that moment.
struct Press {
    action: ToolAction,
    camera: Camera,
    settings: BrushSettings,
}

/// An edit that is not on screen yet.
struct PendingEdit {
    version: u64,
    work: u32,
    submitted: Instant,
}

/// The editing tool: the brush, the voxel that it is aimed at, and the edits in progress.
pub struct Tool {
    brush: Brush,
    /// The first click of a shape that needs two clicks.
    anchor: Option<(ToolAction, RayHit)>,
    material: u8,
    /// For each brush shape, the index of its current size in [`RADII`].
    sizes: [usize; 4],
    aim: Option<RayHit>,
    latency: Option<Duration>,
    /// The action of the button that is held down, and when it next repeats.
    held: Option<(ToolAction, Instant)>,
    /// The presses that have not been applied yet. The first is waiting for the voxels along its
    /// ray to load.
    presses: VecDeque<Press>,
    pending: VecDeque<PendingEdit>,
    /// The work of the largest stroke so far. An undo or a redo is assumed to cost this much.
    max_stroke_work: u32,
    /// When an edit was last refused because too many were pending.
    refused: Option<Instant>,
}

impl Default for Tool {
    fn default() -> Self {
        Self {
            brush: Brush::Ball,
            anchor: None,
            material: STONE,
            sizes: MIN_SIZES,
            max_stroke_work: 1,
            aim: None,
            latency: None,
            held: None,
            presses: VecDeque::new(),
            pending: VecDeque::new(),
            refused: None,
        }
    }
}

impl Tool {
    /// The materials that the keys 1 to 9 choose.
    pub const MATERIALS: [u8; 9] = [GRASS, DIRT, STONE, SAND, SNOW, WOOD, LAMP, WATER, GLASS];

    /// The material that the tool places.
    pub fn material(&self) -> u8 {
        self.material
    }

    /// Chooses the material at `index` in [`MATERIALS`](Self::MATERIALS).
    pub fn choose(&mut self, index: usize) {
        self.material = Self::MATERIALS[index];
    }

    /// The brush's radius, in voxels.
    pub fn radius(&self) -> u8 {
        RADII[self.sizes[self.brush as usize]]
    }

    /// Grows the current brush shape by `steps` sizes. A negative number shrinks it.
    pub fn resize(&mut self, steps: isize) {
        let smallest = MIN_SIZES[self.brush as usize];
        let size = &mut self.sizes[self.brush as usize];
        *size = size.saturating_add_signed(steps).clamp(smallest, RADII.len() - 1);
    }

    /// The brush's current shape.
    pub fn brush(&self) -> Brush {
        self.brush
    }

    /// Cycles the brush through ball, box, line and room.
    pub fn next_brush(&mut self) {
        self.anchor = None;
        self.brush = match self.brush {
            Brush::Ball => Brush::Box,
            Brush::Box => Brush::Line,
            Brush::Line => Brush::Room,
            Brush::Room => Brush::Ball,
        };
    }

    /// After the first click of a two-click shape, the stroke that the second click would paint.
    pub fn preview(&self) -> Option<Stroke> {
        let (action, first) = self.anchor?;
        Some(make_stroke(action, [first, self.aim.unwrap_or(first)], self.settings()))
    }

    fn settings(&self) -> BrushSettings {
        BrushSettings { brush: self.brush, radius: self.radius(), material: self.material }
    }

    /// The voxel under the crosshair, if it is within reach.
    pub fn aim(&self) -> Option<RayHit> {
        self.aim
    }

    /// The time from the last edit to the first frame that showed it.
    pub fn latency(&self) -> Option<Duration> {
        self.latency
    }

    /// Whether an edit was refused in the last second, because edits came faster than they could be
    /// shown.
    pub fn is_busy(&self) -> bool {
        self.refused.is_some_and(|time| time.elapsed() < BUSY_WARNING_TIME)
    }

    /// Performs `action` once. With the ball brush, digging and placing repeat until
    /// [`release`](Self::release) is called.
    pub fn press(&mut self, action: ToolAction, session: &Session) {
        let repeats =
            self.brush == Brush::Ball && matches!(action, ToolAction::Dig | ToolAction::Place);
        self.held = repeats.then(|| (action, Instant::now() + REPEAT_DELAY));
        if self.presses.len() < MAX_PENDING_WORK as usize {
            self.presses.push_back(Press {
                action,
                camera: session.camera(),
                settings: self.settings(),
            });
        }
        self.apply_presses(session);
    }

    /// Stops repeating, when the button is released.
    pub fn release(&mut self) {
        self.held = None;
    }

    /// Drops pending clicks and edits when the scene changes. The brush's shape, sizes and material
    /// are kept.
    pub fn leave_scene(&mut self) {
        *self = Self {
            brush: self.brush,
            material: self.material,
            sizes: self.sizes,
            ..Self::default()
        };
    }

    /// Finds the voxel under the crosshair, and repeats a held button's action once the previous
    /// edit is on screen.
    pub fn begin_frame(&mut self, session: &Session) {
        self.apply_presses(session);
        let camera = session.camera();
        let now = Instant::now();
        self.aim =
            if let RayResult::Hit(hit) = cast_aim(camera, session) { Some(hit) } else { None };
        let Some((action, _)) = self.held.filter(|&(_, due)| due <= now && self.pending.is_empty())
        else {
            return;
        };
        self.held = Some((action, now + REPEAT_INTERVAL));
        // Repeated building grows towards the camera, so stop before it buries the camera.
        let is_safe = |hit: &RayHit| {
            let distance = (hit.before.as_dvec3() + 0.5).distance(camera.position);
            action == ToolAction::Dig || distance > f64::from(self.radius()) + 2.0
        };
        if let Some(hit) = self.aim.filter(is_safe) {
            self.apply_click(action, hit, self.settings(), session);
        }
    }

    /// Removes the edits that this frame has shown from the pending list, and measures their
    /// latency.
    pub fn end_frame(&mut self, session: &Session) {
        let shown = session.world().shown_version();
        let oldest =
            self.pending.front().filter(|edit| edit.version <= shown).map(|edit| edit.submitted);
        self.pending.retain(|edit| edit.version > shown);
        self.latency = oldest.map(|submitted| submitted.elapsed()).or(self.latency);
        if let Some(submitted) = oldest
            && self.pending.is_empty()
            && self.presses.is_empty()
        {
            log::info!("edit shown after {:?}", submitted.elapsed());
        }
    }

    /// Applies queued presses in order, until one needs voxels that have not loaded.
    fn apply_presses(&mut self, session: &Session) {
        while let Some(&Press { action, camera, settings }) = self.presses.front() {
            match action {
                ToolAction::Undo if self.anchor.take().is_some() => {}
                ToolAction::Undo => self.submit(Edit::Undo, self.max_stroke_work, session),
                ToolAction::Redo => self.submit(Edit::Redo, self.max_stroke_work, session),
                _ => match cast_aim(camera, session) {
                    RayResult::Hit(hit) => self.apply_click(action, hit, settings, session),
                    RayResult::Clear => {}
                    RayResult::Unknown => return,
                },
            }
            self.presses.pop_front();
        }
    }

    /// Applies a click on `hit`: picks its material, starts a two-click shape, or paints a stroke.
    fn apply_click(
        &mut self,
        action: ToolAction,
        hit: RayHit,
        mut settings: BrushSettings,
        session: &Session,
    ) {
        let first = match (action, self.anchor.take()) {
            (ToolAction::Pick, anchor) => {
                self.material = hit.material;
                self.anchor = anchor;
                return;
            }
            _ if settings.brush == Brush::Ball => hit,
            (_, None) => {
                self.anchor = Some((action, hit));
                return;
            }
            (_, Some((begun, first))) if begun == action => first,
            // A click with the other button cancels the shape.
            _ => return,
        };
        if action == ToolAction::Dig {
            settings.material = session.fluid_around();
        }
        let stroke = make_stroke(action, [first, hit], settings);
        if stroke.ends.iter().all(|end| end.y.abs() <= Stroke::HEIGHT_LIMIT) {
            let work = 1 + (stroke.bounds().volume() >> 16) as u32;
            self.max_stroke_work = self.max_stroke_work.max(work);
            self.submit(Edit::Paint(stroke), work, session);
        }
    }

    fn submit(&mut self, edit: Edit, work: u32, session: &Session) {
        let Some(edits) = session.scene().edits() else { return };
        if self.pending.iter().map(|edit| edit.work).sum::<u32>() >= MAX_PENDING_WORK {
            self.refused = Some(Instant::now());
            return;
        }
        log::info!("{edit:?}");
        self.pending.push_back(PendingEdit {
            version: edits.submit(edit),
            work,
            submitted: Instant::now(),
        });
    }
}

/// Builds the stroke between two clicked voxels. A box is thickened by the brush's radius, along
/// the normal of the first clicked face: outwards when building, and inwards when digging. A room's
/// floor is sunk into the ground.
fn make_stroke(
    action: ToolAction,
    hits: [RayHit; 2],
    BrushSettings { brush, radius, material }: BrushSettings,
) -> Stroke {
    let [from, to] = hits.map(|hit| if action == ToolAction::Dig { hit.voxel } else { hit.before });
    let longest = i32::from(Stroke::MAX_SIZE);
    let from = from.clamp(to - longest, to + longest);
    let span = Aabb::from_corners(from, to);
    let outwards = hits[0].before - hits[0].voxel;
    let growth = match brush {
        Brush::Ball | Brush::Line => return Stroke { brush, ends: [from, to], radius, material },
        Brush::Room if action == ToolAction::Place => [IVec3::NEG_Y, IVec3::Y * i32::from(radius)],
        _ => [outwards * i32::from(radius) * if action == ToolAction::Dig { -1 } else { 1 }; 2],
    };
    let ends = [span.low + growth[0].min(IVec3::ZERO), span.high - 1 + growth[1].max(IVec3::ZERO)];
    Stroke {
        brush: if action == ToolAction::Dig { Brush::Box } else { brush },
        ends,
        radius,
        material,
    }
}

/// Casts a ray through the crosshair. It hits nothing in a scene that cannot be edited.
fn cast_aim(camera: Camera, session: &Session) -> RayResult {
    if session.scene().edits().is_none() {
        return RayResult::Clear;
    }
    cast_ray(camera.position, camera.forward(), Stroke::REACH, session.fluid_around(), |at| {
        session.world().voxel(at)
    })
}
