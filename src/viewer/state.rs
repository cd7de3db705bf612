//! [`Viewer`] adds the user's settings, the camera controller and the tools to a session.

use std::time::Duration;

use anyhow::Result;
use glam::{DVec3, UVec2};
use web_time::Instant;

use super::choices::OptionOverrides;
use super::explain::Explanation;
use super::marker_layer::MarkerLayer;
use super::mesher_table::MesherTable;
use super::meter::FrameMeter;
use super::motion::{CameraController, CameraMode};
use super::notices::Notices;
use super::options::{ORBIT_FOV, Options};
use super::probe::Probe;
use super::selection::Selection;
use super::session::{Session, Setup};
use super::start::Start;
use super::tool::Tool;
use super::travel::{Pin, Stance, Travel};
use crate::edit::Edit;
use crate::render::{Effect, Gpu};
use crate::scene::Scene;

/// An interactive view of a scene. For each frame, call [`begin_frame`](Self::begin_frame),
/// [`Session::draw`] and [`end_frame`](Self::end_frame), in that order.
pub struct Viewer {
    /// Streams and renders the scene.
    pub session: Session,
    /// The view settings that the user has chosen. A change takes effect in the next frame.
    pub choices: OptionOverrides,
    /// Moves the camera.
    pub camera_controller: CameraController,
    /// The brush that digs and builds.
    pub tool: Tool,
    /// The box that the user has selected.
    pub selection: Selection,
    /// The place that is marked.
    pub pin: Option<Pin>,
    /// The named points, lines and areas.
    pub markers: MarkerLayer,
    /// The lesson on meshing, while it is open.
    pub explanation: Option<Explanation>,
    /// The messages for the user.
    pub notices: Notices,
    /// The voxel under the crosshair or the cursor.
    pub(crate) probe: Probe,
    pub(crate) meter: FrameMeter,
    pub(crate) mesher_table: MesherTable,
    pub(super) travel: Travel,
    /// The size of the last frame, in pixels.
    pub(super) size: UVec2,
    /// When the last frame ended.
    last_frame: Instant,
}

impl Viewer {
    /// Creates a viewer for `scene`. No chunks load until the first frame.
    pub fn new(gpu: Gpu, scene: Scene, setup: Setup) -> Result<Self> {
        let mut viewer = Self {
            session: Session::open(gpu, scene, &setup)?,
            choices: setup.choices,
            camera_controller: CameraController::default(),
            tool: Tool::default(),
            selection: Selection::default(),
            pin: None,
            markers: MarkerLayer::default(),
            explanation: None,
            notices: Notices::default(),
            probe: Probe::default(),
            meter: FrameMeter::default(),
            mesher_table: MesherTable::default(),
            travel: Travel::default(),
            size: setup.size,
            last_frame: Instant::now(),
        };
        if setup.start.position.is_none() {
            viewer.set_default_mode();
        }
        Ok(viewer)
    }

    /// Treats the present camera as a restored view, such as one from a shared link. The Home key
    /// then goes to the scene's own start. With no `stance`, the camera orbits if the scene is a model
    /// and the field of view is the orbit camera's default.
    pub fn resume(&mut self, stance: Option<Stance>) {
        let is_object = self.session.scene().object_bounds().is_some();
        let may_orbit = matches!(stance, None | Some(Stance::Orbit(_)));
        if self.choices.fov.take_if(|&mut fov| is_object && may_orbit && fov == ORBIT_FOV).is_some()
        {
            self.set_default_mode();
        }
        if let Some(stance) = stance {
            self.set_stance(stance);
        }
        let options = self.options_without_map();
        self.session.home = Start::default().camera(self.session.scene(), &options, self.size);
    }

    /// The options that the view has when the map is closed.
    pub fn options_without_map(&self) -> Options {
        let choices = OptionOverrides { map: None, ..self.choices.clone() };
        let is_outside = self.mode() != CameraMode::Fly && self.mode() != CameraMode::Walk;
        Options::new(
            self.session.scene(),
            &choices,
            self.session.default_quality,
            self.size,
            is_outside,
        )
    }

    /// Selects the default camera mode: orbiting for a model, and flying for a world.
    pub(super) fn set_default_mode(&mut self) {
        let mode = if self.session.scene().object_bounds().is_some() {
            CameraMode::Orbit
        } else {
            CameraMode::Fly
        };
        self.camera_controller.set_mode(mode, &mut self.session);
    }

    /// Whether chunks in view are still loading, or the user waits for a worker's answer.
    pub fn is_loading(&self) -> bool {
        !self.session.is_complete()
            || self.travel.is_pending()
            || self.selection.is_pending()
            || self.markers.is_pending()
            || self.explanation.as_ref().is_some_and(Explanation::is_pending)
    }

    /// Whether more frames would show nothing new until the user does something. That is so for a map
    /// or a model, but not for land, whose water and clouds move.
    pub fn is_at_rest(&self) -> bool {
        !self.is_loading()
            && !self.probe.is_pending()
            && !self.mesher_table.is_open
            && self.session.is_at_rest()
    }

    /// Records that no frame is drawn now, so that the pause does not count as a slow frame.
    pub fn skip_frame(&mut self) {
        self.last_frame = Instant::now();
    }

    /// The time to mesh a chunk in microseconds, once any has been meshed. While the table of meshers is
    /// up to date, this is the table's figure.
    pub fn mesh_time(&self) -> Option<f32> {
        let meshing = self.session.options().meshing;
        let measured = self.mesher_table.current_scores();
        let measured = measured.map(|it| it.microseconds(it.row(meshing.algorithm, meshing.ao)));
        measured.or(Some(self.meter.averages.mean_mesh).filter(|&time| time > 0.0))
    }

    /// Whether the camera is flying, walking, orbiting or showing the map.
    pub fn mode(&self) -> CameraMode {
        self.camera_controller.mode(&self.session)
    }

    /// The size of the last frame, in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Recomputes the session's options from the user's choices.
    pub fn apply_choices(&mut self) {
        let can_trace = self.session.renderer().gpu().capabilities.can_trace();
        if self.choices.trace.take_if(|_| !can_trace).is_some() {
            self.notices.set_errors([anyhow::anyhow!(
                "There is no Photo mode: {}",
                super::session::CANNOT_TRACE
            )]);
        }
        let is_outside = self.mode() == CameraMode::Orbit;
        let Self { session, choices, size, .. } = &*self;
        let options =
            Options::new(session.scene(), choices, session.default_quality, *size, is_outside);
        self.session.set_options(options);
    }

    /// Switches to another scene and resets the camera and the selection. Save any edits first.
    /// Returns the old scene, which is slow to drop, so that the caller can drop it on another
    /// thread.
    pub fn show(&mut self, scene: Scene) -> Result<impl Send + use<>> {
        self.choices.is_frozen = false;
        self.choices.cut = None;
        self.travel = Travel::default();
        self.pin = None;
        self.explanation = None;
        let setup = Setup {
            choices: self.choices.clone(),
            start: Start::default(),
            size: self.size,
            workers: self.session.workers(),
        };
        let old_scene = self.session.open_scene(scene, &setup)?;
        self.selection.clear();
        self.set_default_mode();
        if self.choices.map.is_some() {
            self.frame_on_map(None, self.session.camera().position);
        }
        self.forget_meshes();
        self.notices.forget_scene();
        Ok(old_scene)
    }

    /// Like [`show`](Self::show), but keeps the camera. Use it for a new version or pose of the
    /// same scene.
    pub fn reload(&mut self, scene: Scene) -> Result<impl Send + use<>> {
        let anchors = self.session.scene().anchor.zip(scene.anchor);
        let shift = anchors.map_or(DVec3::ZERO, |(old, new)| old.as_dvec3() - new.as_dvec3());
        let had_losses = self.session.notes().iter().any(|note| note.is_loss);
        let old_scene = self.session.replace_scene(scene)?;
        self.repeat_teleport(had_losses);
        self.choices.is_frozen = false;
        self.session.shift_and_hold(shift);
        // The scene may have shifted, so restart the walker from the camera's new position.
        if self.mode() == CameraMode::Walk {
            self.camera_controller.set_mode(CameraMode::Walk, &mut self.session);
        }
        self.forget_meshes();
        Ok(old_scene)
    }

    fn forget_meshes(&mut self) {
        self.mesher_table.forget();
        self.markers.forget_heights();
        self.probe = Probe::default();
    }

    /// Halves the memory for meshes and switches off shadows, TAA and voxel light, after the GPU
    /// has run out of memory.
    pub fn reduce_memory_use(&mut self) {
        // Assume at least 64 MiB, because the meshes may not have loaded yet.
        let used_mib = (self.session.world().totals().bytes >> 20).max(64);
        self.choices.preferences.budget = Some((used_mib.min(self.choices.budget()) / 2).max(1));
        for effect in [Effect::Shadows, Effect::Smoothing, Effect::Light] {
            self.choices.preferences.effects.set(effect, false);
        }
    }

    /// Applies the user's choices and streams chunks for a frame of `size` pixels. `seconds` is the
    /// animation time for ripples and clouds.
    pub fn begin_frame(&mut self, size: UVec2, seconds: f32) -> Result<()> {
        self.size = size;
        self.follow_travel();
        self.follow_explanation();
        if self.selection.receive(&self.session) {
            self.notices.announce("There is nothing within reach there");
        }
        self.apply_choices();
        if self.camera_controller.rescue(&mut self.session) {
            self.notices.announce("There is no ground below, so you are flying again");
        }
        self.session.set_seconds(seconds);
        self.tool.begin_frame(&self.session);
        self.session.stream()?;
        self.markers.follow(&self.session);
        self.mesher_table.follow(&self.session, size);
        self.notices.follow(&self.session, &self.tool);
        Ok(())
    }

    /// Records a frame's timings after it has been presented. `cpu` is the time that the frame took
    /// on this thread.
    pub fn end_frame(&mut self, cpu: Duration) {
        let interval = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        for times in self.session.end_frame(interval) {
            self.meter.gpu_frame(times);
            self.mesher_table.gpu_frame(times);
        }
        self.meter.end_frame(self.session.world(), interval, cpu);
        self.tool.end_frame(&self.session);
        if let Some(edit) = self.session.scene().edits().and_then(|edits| edits.take_failed_step())
        {
            let what = if edit == Edit::Undo { "undo" } else { "redo" };
            self.notices.announce(format!("Nothing to {what}"));
        }
    }
}
