//! The top-down map: opening it, panning and zooming it, and returning from it to the 3D view.

use bitvox_core::Aabb;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::choices::limits;
use super::motion::{CameraMode, MoveIntent};
use super::projection::ScreenProjection;
use super::state::Viewer;
use crate::render::Camera;
use crate::scene::Outline;

/// How many voxels a newly opened map of a large world spans from top to bottom.
const INITIAL_SPAN: f64 = 480.0;
/// A newly opened map shows the whole of a world that has at most this many voxels along a side.
const MAX_FRAMED_SIDE: u32 = 1024;
/// Zooming out stops when the whole scene fills this fraction of the view.
const MIN_SCENE_FRACTION: f64 = 0.5;

impl Viewer {
    /// Opens the map, or closes it. After closing, the camera orbits the selection, or the scene if that
    /// is a model. In a world, it lands at the pin if that is in view, and otherwise at the map's centre.
    pub fn toggle_map(&mut self) {
        let camera = self.session.camera();
        if self.choices.map.is_none() {
            self.frame_on_map(None, self.session.pivot().unwrap_or(camera.position));
        } else if let Some(selected) = self.selection.bounds() {
            self.choices.map = None;
            self.apply_choices();
            self.session
                .move_to(Camera { yaw: -30.0, pitch: -35.0, ..self.session.camera() }, DVec3::ZERO);
            self.frame(selected);
        } else if self.session.scene().object_bounds().is_some() {
            self.choices.map = None;
            self.apply_choices();
            self.session.move_to(self.session.home, DVec3::ZERO);
            self.camera_controller.set_mode(CameraMode::Orbit, &mut self.session);
            self.camera_controller.go_home(&mut self.session, self.size);
        } else {
            let projection = ScreenProjection::new(self.size.as_vec2(), camera);
            match self.pin.clone().filter(|pin| projection.point(pin.voxel.as_dvec3()).is_some()) {
                Some(pin) => self.land(pin.voxel.xz().as_dvec2(), pin.name),
                None => self.land(camera.position.xz(), String::new()),
            }
        }
    }

    /// Fits the map to `part`, or else to the cropped box, the model or a small world. The map of any
    /// other world is centred on `centre`.
    pub(super) fn frame_on_map(&mut self, part: Option<Aabb>, centre: DVec3) {
        let scene = self.session.scene().clone();
        let small_world =
            scene.borders.filter(|it| it.size().xz().max_element() <= MAX_FRAMED_SIDE);
        let chosen = part.or(self.choices.cut).map(Outline::from);
        let shown = chosen.or_else(|| scene.outline().cloned()).or(small_world.map(Outline::from));
        let size = self.size.as_dvec2();
        let (scale, position) = match shown {
            Some(outline) => (0.8 * (size / outline.footprint()).min_element(), outline.centre),
            None => (size.y / INITIAL_SPAN, centre),
        };
        self.set_map_scale(scale);
        self.session.move_to(Camera { position, ..self.session.camera() }, DVec3::ZERO);
    }

    fn set_map_scale(&mut self, scale: f64) {
        self.choices.map = Some(scale.clamp(*limits::MAP.start(), *limits::MAP.end()));
        self.apply_choices();
    }

    /// Magnifies the map by `factor`, keeping the point at `anchor` fixed. `anchor` is measured
    /// right and down from the centre of the view, in units of the view's height.
    pub(super) fn zoom_map(&mut self, factor: f64, anchor: DVec2) {
        let Some(scale) = self.choices.map.filter(|_| factor != 1.0) else { return };
        let scene = self.session.scene();
        let size = self.size().as_dvec2();
        let whole =
            scene.object_bounds().or(scene.borders).map(|bounds| bounds.size().xz().as_dvec2());
        let min_scale =
            whole.map_or(0.0, |whole| MIN_SCENE_FRACTION * (size / whole).min_element());
        self.camera_controller.pan(-anchor, &mut self.session);
        self.set_map_scale((scale * factor).max(min_scale.min(scale)));
        self.camera_controller.pan(anchor, &mut self.session);
    }

    /// Pans the map with the movement and arrow keys, and zooms it with the keys that otherwise fly
    /// up and down.
    pub(super) fn steer_map(
        &mut self,
        MoveIntent { motion, turn, boost }: MoveIntent,
        seconds: f64,
    ) {
        let direction = DVec2::new(-motion.x, motion.z) - turn;
        if direction != DVec2::ZERO {
            self.camera_controller
                .pan(direction * seconds * if boost { 2.5 } else { 0.7 }, &mut self.session);
        }
        self.zoom_map((-1.5 * motion.y * seconds).exp(), DVec2::ZERO);
    }
}
