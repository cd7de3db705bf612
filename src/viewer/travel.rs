//! Jumps of the camera: to coordinates, to a pinned place, and back to where it has been.

use std::task::Poll;

use anyhow::anyhow;
use bitvox_core::Aabb;
use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

use super::ground::Arrival;
use super::motion::CameraMode;
use super::probe::pick_far;
use super::query::{Query, Ray, Target};
use super::start::{Position, Start};
use super::state::Viewer;
use crate::markers::Vertex;
use crate::render::Camera;
use crate::scene::Outline;
use crate::stream::{PendingQuery, QueryPriority};

/// How the camera moves, when the map is closed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stance {
    /// The camera flies.
    #[default]
    Fly,
    /// The camera walks.
    Walk,
    /// The camera orbits the point that is this many voxels ahead.
    Orbit(f64),
}

/// Everything needed to put the camera back as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraState {
    camera: Camera,
    stance: Stance,
    map: Option<f64>,
}

/// A place that is marked in the view.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// The voxel that the pin stands on.
    pub voxel: IVec3,
    /// The name of the marker or the block there. It may be empty.
    pub name: String,
}

impl Pin {
    /// The sRGB colour of its head.
    pub const COLOUR: [u8; 3] = [255, 80, 70];
}

/// What a teleport does with the ground that a worker finds.
#[derive(Clone, Copy, PartialEq)]
enum TeleportKind {
    /// The camera goes straight above it.
    Above,
    /// The camera looks at it, and it gets a pin. An open map pans there.
    Visit,
    /// As `Visit`, and the map closes.
    Landing,
}

/// A jump of the camera to the ground at a given x and z. A worker has to find the height first.
#[derive(Clone)]
struct Teleport {
    kind: TeleportKind,
    place: DVec2,
    /// The name for the pin.
    name: String,
    /// The direction of the camera on arrival. Once the teleport has ended, the whole camera.
    camera: Camera,
}

/// The jumps and picks that wait for a worker.
#[derive(Default)]
pub(super) struct Travel {
    pending: Option<(Teleport, PendingQuery<Option<Arrival>>)>,
    /// The teleport that ended last.
    last: Option<Teleport>,
    /// The click that is to place the pin.
    pick: Option<PendingQuery<Option<Target>>>,
}

impl Travel {
    pub fn is_pending(&self) -> bool {
        self.pending.is_some() || self.pick.is_some()
    }
}

impl Viewer {
    /// Whether the camera flies, walks or orbits. On the map, it flies.
    pub fn stance(&self) -> Stance {
        match (self.mode(), self.session.pivot()) {
            (CameraMode::Orbit, Some(pivot)) => {
                Stance::Orbit(pivot.distance(self.session.camera().position))
            }
            (CameraMode::Walk, _) => Stance::Walk,
            _ => Stance::Fly,
        }
    }

    /// Makes the camera fly, walk or orbit from where it is.
    pub fn set_stance(&mut self, stance: Stance) {
        let mode = if stance == Stance::Walk { CameraMode::Walk } else { CameraMode::Fly };
        self.camera_controller.set_mode(mode, &mut self.session);
        if let Stance::Orbit(distance) = stance {
            let camera = self.session.camera();
            self.session.set_pivot(Some(camera.position + distance * camera.forward()));
        }
        self.apply_choices();
    }

    /// The camera's pose and mode.
    pub fn camera_state(&self) -> CameraState {
        CameraState { camera: self.session.camera(), stance: self.stance(), map: self.choices.map }
    }

    /// Puts the camera back as it was.
    pub fn restore_camera(&mut self, CameraState { camera, stance, map }: CameraState) {
        self.choices.map = map;
        self.place_camera(camera, stance);
    }

    pub(super) fn place_camera(&mut self, camera: Camera, stance: Stance) {
        self.travel.pending = None;
        self.apply_choices();
        self.session.move_to(camera, DVec3::ZERO);
        self.set_stance(stance);
    }

    /// Puts the camera where a link or a command with this `start` would.
    pub fn start_at(&mut self, start: Start, stance: Option<Stance>) {
        if let Some(Position::Above(_)) = start.position {
            self.go_to(start);
            return;
        }
        let is_framed = start.position.is_none() && self.session.scene().object_bounds().is_some();
        // The field of view, and so the framing, depends on whether the camera orbits.
        self.set_stance(if is_framed { Stance::Orbit(1.0) } else { Stance::Fly });
        let camera = start.camera(self.session.scene(), &self.session.options(), self.size);
        self.place_camera(camera, stance.unwrap_or_default());
        if is_framed && stance.is_none() {
            self.set_default_mode();
        }
    }

    /// Moves the camera and switches to flying. A position without a height takes effect once a
    /// worker has found the ground. Without a `look`, the camera keeps its direction.
    pub fn go_to(&mut self, Start { position, look }: Start) {
        let current = self.session.camera();
        let (yaw, pitch) = look.unwrap_or((current.yaw, current.pitch));
        let camera = Camera { yaw, pitch, ..current };
        match position {
            Some(Position::Above(place)) => {
                let kind = TeleportKind::Above;
                self.start_teleport(Teleport { kind, place, name: String::new(), camera });
            }
            Some(Position::Exactly(position)) => {
                self.place_camera(Camera { position, ..camera }, Stance::Fly);
                let voxel = position.floor().as_ivec3();
                self.pin = self.choices.map.map(|_| Pin { voxel, name: String::new() });
                self.announce_arrival(voxel);
            }
            None => self.place_camera(camera, Stance::Fly),
        }
    }

    /// Brings the ground at an x and z into view, and puts a pin with this `name` on it.
    pub fn visit(&mut self, place: DVec2, name: String) {
        let camera = self.session.camera();
        self.start_teleport(Teleport { kind: TeleportKind::Visit, place, name, camera });
    }

    /// Like [`visit`](Self::visit), and closes the map.
    pub fn land(&mut self, place: DVec2, name: String) {
        let camera = self.session.camera();
        self.start_teleport(Teleport { kind: TeleportKind::Landing, place, name, camera });
    }

    /// Brings a point into view from a little way off, and puts a pin there. It may be in the air or
    /// under a roof.
    pub fn visit_point(&mut self, point: DVec3, name: String) {
        let mut camera = Camera { pitch: -40.0, ..self.session.camera() };
        let distance = if self.choices.map.is_some() { 0.0 } else { 40.0 };
        camera.position = point - distance * camera.forward();
        self.place_camera(camera, Stance::Fly);
        self.pin = Some(Pin { voxel: (point - DVec3::Y).floor().as_ivec3(), name });
    }

    /// Whether the camera still looks at the pin from where the last jump has left it.
    pub fn has_just_arrived(&self) -> bool {
        let is_at_pin = |last: &Teleport| {
            let place = last.place.floor().as_ivec2();
            last.camera == self.session.camera()
                && self.pin.as_ref().is_some_and(|pin| pin.voxel.xz() == place)
        };
        self.choices.map.is_none() && self.travel.last.as_ref().is_some_and(is_at_pin)
    }

    /// Puts the pin on the first voxel along `ray`, or removes it if the ray hits nothing.
    pub fn drop_pin(&mut self, ray: Ray) {
        self.travel.pick = Some(pick_far(&self.session, ray));
    }

    /// Fits the selection into the view. With none, fits a model into the view, or returns to the start of
    /// a world.
    pub fn go_home(&mut self) {
        let selected = self.selection.bounds();
        if self.choices.map.is_some() {
            self.frame_on_map(selected, self.session.home.position);
        } else if let Some(selected) = selected {
            self.frame(selected);
        } else {
            self.camera_controller.go_home(&mut self.session, self.size);
        }
        self.apply_choices();
    }

    /// Orbits a box, from as near as its whole is in view.
    pub(super) fn frame(&mut self, bounds: Aabb) {
        self.set_stance(Stance::Orbit(1.0));
        let mut camera = self.session.camera();
        camera.pitch = camera.pitch.min(-20.0);
        let distance = 1.3 * Outline::from(bounds).distance(camera, self.size);
        camera.position = bounds.centre() - distance * camera.forward();
        self.place_camera(camera, Stance::Orbit(distance));
    }

    fn start_teleport(&mut self, teleport: Teleport) {
        let query = match teleport.kind {
            TeleportKind::Above => Query::Above(teleport.place),
            _ => Query::Overlook { place: teleport.place, yaw: teleport.camera.yaw },
        };
        self.travel.pending = Some((teleport, self.session.ask(&query, QueryPriority::Urgent)));
    }

    /// Carries the teleports over to a scene that has been read again. If the old scene `had_losses`, the
    /// last teleport may have found the wrong ground, so it is repeated unless the camera has moved.
    pub(super) fn repeat_teleport(&mut self, had_losses: bool) {
        let camera = self.session.camera();
        let doubtful = self.travel.last.take().filter(|last| had_losses && last.camera == camera);
        let pending = self.travel.pending.take().map(|(teleport, _)| teleport);
        if let Some(teleport) = pending.or(doubtful) {
            self.start_teleport(teleport);
        }
    }

    /// Applies the answers that workers have found.
    pub(super) fn follow_travel(&mut self) {
        if let Some(Poll::Ready(answer)) = self.travel.pick.as_ref().map(PendingQuery::poll) {
            self.travel.pick = None;
            self.pin = answer.flatten().map(|Target { voxel, name }| Pin { voxel, name });
        }
        let Some((teleport, answer)) = &self.travel.pending else { return };
        let Poll::Ready(answer) = answer.poll() else { return };
        let teleport = teleport.clone();
        self.travel.pending = None;
        match answer {
            // The world was replaced before it answered, so ask the new one.
            None => return self.start_teleport(teleport),
            Some(Some(arrival)) => self.arrive(&teleport, arrival),
            // A marker may stand where there is no land, and is then drawn at sea level.
            Some(None) if !teleport.name.is_empty() => {
                self.choices.map.take_if(|_| teleport.kind == TeleportKind::Landing);
                let vertex = Vertex { xz: teleport.place, y: None };
                self.visit_point(
                    self.markers.position(&vertex, &self.session),
                    teleport.name.clone(),
                );
            }
            Some(None) => self.report_no_land(&teleport),
        }
        self.travel.last = Some(Teleport { camera: self.session.camera(), ..teleport });
    }

    fn arrive(&mut self, teleport: &Teleport, Arrival { position, target }: Arrival) {
        if teleport.kind == TeleportKind::Landing {
            self.choices.map = None;
        }
        let mut camera = Camera { position, ..teleport.camera };
        if let Some((pitch, voxel)) = target {
            camera.pitch = pitch;
            if self.choices.map.is_some() {
                camera.position = voxel.as_dvec3() + 0.5;
            }
            self.pin = Some(Pin { voxel, name: teleport.name.clone() });
        }
        self.place_camera(camera, Stance::Fly);
        self.announce_arrival(target.map_or(position.floor().as_ivec3(), |(_, voxel)| voxel));
    }

    fn announce_arrival(&mut self, IVec3 { x, y, z }: IVec3) {
        self.notices.set_errors([]);
        // A pin's card has the coordinates already.
        if self.pin.is_some() {
            log::info!("At {x}, {y}, {z}");
        } else {
            self.notices.announce(format!("At {x}, {y}, {z}"));
        }
    }

    fn report_no_land(&mut self, teleport: &Teleport) {
        let [x, z] = teleport.place.floor().to_array();
        let mut message = format!("There is no land at x {x}, z {z}");
        if teleport.kind == TeleportKind::Landing && self.choices.map.take().is_some() {
            self.start_at(Start::default(), None);
            message += ", so you are back at the start";
        }
        self.notices.set_errors([anyhow!(message)]);
    }
}
