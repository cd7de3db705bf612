//! The viewer: a session, and the user's choices, camera, tool and HUD.

use std::time::Duration;

use anyhow::Result;
use glam::{DVec3, UVec2};

use super::action::Action;
use super::choices::Choices;
use super::hud::{Hud, KeyHelp, Readout};
use super::motion::{Mode, Pilot};
use super::options::Options;
use super::session::{Session, Setup};
use super::start::Start;
use super::tool::Tool;
use crate::edit::Edit;
use crate::mesh::Algorithm;
use crate::render::{Effect, Gpu, View};
use crate::scene::Scene;
use crate::world::Form;

/// A frame is [`begin_frame`](Self::begin_frame), [`lay_out`](Self::lay_out), [`Session::draw`] and
/// [`end_frame`](Self::end_frame).
pub struct Viewer {
    /// The scene on its device.
    pub session: Session,
    /// A change shows from the next frame on.
    pub choices: Choices,
    /// Moves the camera.
    pub pilot: Pilot,
    /// Digs and builds.
    pub tool: Tool,
    /// The panels.
    pub hud: Hud,
    /// Of the last frame.
    size: UVec2,
}

impl Viewer {
    /// Nothing is loaded yet.
    pub fn new(gpu: Gpu, scene: Scene, setup: Setup) -> Result<Self> {
        let mut viewer = Self {
            session: Session::open(gpu, scene, &setup)?,
            choices: setup.choices,
            pilot: Pilot::default(),
            tool: Tool::default(),
            hud: Hud::default(),
            size: setup.size,
        };
        if setup.start.position.is_none() {
            viewer.choose_mode();
        }
        Ok(viewer)
    }

    /// Orbits an object, and flies over anything else.
    fn choose_mode(&mut self) {
        let mode = if self.session.scene().object().is_some() { Mode::Orbit } else { Mode::Fly };
        self.pilot.set_mode(mode, &mut self.session);
    }

    /// How the camera moves.
    pub fn mode(&self) -> Mode {
        self.pilot.mode(&self.session)
    }

    fn options(&self, is_outside: bool) -> Options {
        Options::of(self.session.scene(), &self.choices, self.session.usual, self.size, is_outside)
    }

    fn follow_choices(&mut self) {
        self.session.set_options(self.options(self.mode() == Mode::Orbit));
    }

    /// Starts afresh in another scene. The caller has kept the edits of this one, and gets what is
    /// left of it, which takes a while to drop.
    pub fn show(&mut self, scene: Scene) -> Result<impl Send + use<>> {
        let remains = self.session.replace_scene(scene)?;
        self.choices.is_frozen = false;
        let options = self.options(true);
        self.session.restart(Start::default().camera(self.session.scene(), &options, self.size));
        self.session.set_options(options);
        self.choose_mode();
        self.hud.forget_scene();
        Ok(remains)
    }

    /// The same for another version or pose of this scene. The view stays as it is.
    pub fn show_again(&mut self, scene: Scene) -> Result<impl Send + use<>> {
        let anchors = self.session.scene().anchor.zip(scene.anchor);
        let shift = anchors.map_or(DVec3::ZERO, |(old, new)| old.as_dvec3() - new.as_dvec3());
        let remains = self.session.replace_scene(scene)?;
        self.choices.is_frozen = false;
        self.session.carry_on(shift);
        // It may have moved under a walker.
        if self.mode() == Mode::Walk {
            self.pilot.set_mode(Mode::Walk, &mut self.session);
        }
        self.hud.forget_meshes();
        Ok(remains)
    }

    /// Does what the user asks.
    pub fn act(&mut self, action: Action) {
        let Self { session, choices, pilot, tool, hud, size } = self;
        match action {
            Action::NextHud => hud.next_level(),
            Action::Compare => hud.toggle_table(),
            Action::NextCamera => {
                pilot.next_mode(session);
                hud.announce(Ok(pilot.mode(session).to_string()));
            }
            Action::PassThrough => {
                pilot.passes_through ^= true;
                let does = if pilot.passes_through { "passes through" } else { "stops at" };
                hud.announce(Ok(format!("Flight {does} solids")));
            }
            Action::Home => pilot.go_home(session, *size),
            Action::Headlamp => choices.headlamp ^= true,
            Action::Wireframe => choices.wireframe ^= true,
            Action::Occlusion => choices.meshing.ao ^= true,
            Action::NextMesher => {
                advance(&mut choices.meshing.algorithm, Algorithm::ALL.iter().rev())
            }
            Action::NextForm => advance(&mut choices.meshing.form, Form::ALL.iter()),
            Action::NextView => advance(&mut choices.view, View::ALL.iter()),
            Action::NextBrush => tool.next_brush(),
            Action::Resize(steps) => tool.resize(steps),
            Action::Material(place) => tool.choose(place),
            Action::Tool(action) => tool.press(action, session),
        }
        self.follow_choices();
    }

    /// Asks less of a device that has run out of memory.
    pub fn economise(&mut self) {
        // The meshes may not have loaded yet.
        let held = (self.session.world().totals().bytes >> 20).max(64);
        self.choices.preferences.budget = Some((held.min(self.choices.budget()) / 2).max(1));
        for effect in [Effect::Shadows, Effect::Smoothing, Effect::Light] {
            self.choices.preferences.effects.set(effect, false);
        }
    }

    /// Streams for a frame of a size. `seconds` is the clock that moves ripples and clouds.
    pub fn begin_frame(&mut self, size: UVec2, seconds: f32) -> Result<()> {
        self.size = size;
        self.follow_choices();
        if self.pilot.rescue(&mut self.session) {
            self.hud.announce(Ok("There is no ground below, so you are flying again".to_owned()));
        }
        self.session.set_seconds(seconds);
        self.tool.begin_frame(&self.session);
        self.session.stream()
    }

    /// Lays the HUD out, and takes on what is changed there. Gives a seed that has been entered.
    pub fn lay_out(&mut self, ui: &mut egui::Ui, keys: &[KeyHelp], has_mouse: bool) -> Option<u64> {
        let Self { session, tool, size, .. } = self;
        let readout = Readout { session, tool, keys, size: *size, has_mouse };
        self.hud.show(ui, &readout, &mut self.choices)
    }

    /// After the frame has been presented. `cpu` is the time that it took this thread.
    pub fn end_frame(&mut self, cpu: Duration) {
        let finished = Vec::from_iter(self.session.finished_frames());
        self.hud.end_frame(&self.session, &finished, cpu);
        self.tool.end_frame(&self.session);
        if let Some(edit) = self.session.scene().edits().and_then(|edits| edits.take_in_vain()) {
            let what = if edit == Edit::Undo { "undo" } else { "redo" };
            self.hud.announce(Ok(format!("Nothing to {what}")));
        }
    }
}

/// To the next in a ring.
fn advance<'a, T: Copy + PartialEq + 'a>(value: &mut T, all: impl Iterator<Item = &'a T> + Clone) {
    *value = *all.cycle().skip_while(|&each| each != value).nth(1).expect("the ring never ends");
}
