//! Leaving a scene, for another or for good. Its edits are put on a disk first.

use std::path::Path;

use anyhow::{Context, Result};
use glam::UVec2;
use winit::event_loop::ActiveEventLoop;

use super::Running;
use crate::app::cli::{SceneFlags, Selection};
use crate::app::exhibit::Watcher;
use crate::app::motion::Mode;
use crate::app::opener::{Opened, Wish};
use crate::app::scene::Kept;

impl Running {
    /// Stays open if the edits can be saved nowhere.
    pub(super) fn quit(&mut self, event_loop: &ActiveEventLoop) {
        match self.session.scene().keep_edits() {
            Ok(kept) => {
                self.kept = Some(kept);
                event_loop.exit();
            }
            Err(error) => self.hud.announce(Err(error)),
        }
    }

    /// Fails unless every edit is in the world's own file.
    pub fn close(mut self) -> Result<()> {
        match self.kept.take().map_or_else(|| self.session.scene().keep_edits(), Ok)? {
            Kept::Saved => Ok(()),
            Kept::Elsewhere(error) => Err(error),
        }
    }

    fn wish_for(&mut self, wish: Wish) {
        self.tool.leave_scene();
        self.hud.leave_scene();
        self.wished_pose = None;
        self.opener.open(
            wish,
            self.session.scene().clone(),
            self.session.options(),
            self.size().max(UVec2::ONE),
        );
    }

    pub(super) fn open_file(&mut self, path: &Path) {
        self.hud.announce(Ok(format!("Opening {}", path.display())));
        self.wish_for(Wish::File(path.to_owned(), Box::new(self.flags.clone())));
    }

    /// Reads the model again, some poses on. The ring of poses has no end.
    pub(super) fn reopen(&mut self, steps: isize) {
        let Some(exhibit) = self.session.scene().exhibit() else { return };
        let poses = exhibit.model().poses();
        if steps != 0 && poses.len() < 2 {
            return self.hud.announce(Ok("This model has one pose".to_owned()));
        }
        let pose = (self.wished_pose.unwrap_or(exhibit.pose()) as isize + steps)
            .rem_euclid(poses.len().max(1) as isize) as usize;
        let selection = Selection { frame: poses.get(pose).copied(), ..exhibit.selection.clone() };
        self.wish_for(Wish::Again(Box::new(SceneFlags {
            model: Some(exhibit.path.clone()),
            selection,
            ..self.flags.clone()
        })));
        self.wished_pose = Some(pose);
    }

    /// Orbits a model, and flies over anything else.
    pub(super) fn choose_mode(&mut self) {
        let mode = if self.session.scene().exhibit().is_some() { Mode::Orbit } else { Mode::Fly };
        self.controls.pilot.set_mode(mode, &mut self.session);
        self.follow_mode();
    }

    pub(super) fn watch_file(&mut self) -> Result<()> {
        let watcher = self.session.scene().exhibit().map(Watcher::start).transpose();
        self.watcher = watcher.context("cannot start the thread that watches the file")?;
        Ok(())
    }

    pub(super) fn change_seed(&mut self, seed: Result<u64>) {
        let present = self.session.scene().edits().map(|edits| edits.seed());
        match seed {
            Ok(seed) if Some(seed) != present => self.wish_for(Wish::Seed(seed)),
            other => self.hud.announce(other.map(|seed| format!("Seed {seed}"))),
        }
    }

    /// Tells what was odd in the scene, once all of it has been read.
    pub(super) fn tell_notes(&mut self) {
        if !self.is_told && self.session.world().source().progress().is_none() {
            let notes = self.session.scene().notes();
            self.is_told = true;
            if !notes.is_empty() {
                self.hud.announce(Err(anyhow::anyhow!("Note: {}", notes.join("; "))));
            }
        }
    }

    /// Moves to the scene that was wished for, if it has been opened.
    pub(super) fn enter_scene(&mut self) {
        if !self.opener.is_busy() && self.watcher.as_ref().is_some_and(Watcher::has_changed) {
            self.reopen(0);
        }
        let Some(opened) = self.opener.take() else { return };
        self.wished_pose = None;
        let entered = opened.and_then(|Opened { scene, camera, announcement }| {
            let size = self.size().max(UVec2::ONE);
            self.opener.retire(self.session.show(scene, camera, size)?);
            (self.was_complete, self.is_told) = (false, false);
            match (camera, self.controls.pilot.mode(&self.session)) {
                (Some(_), _) => self.choose_mode(),
                // The model may have moved under the walker.
                (None, Mode::Walk) => self.controls.pilot.set_mode(Mode::Walk, &mut self.session),
                (None, _) => {}
            }
            self.watch_file()?;
            announcement
        });
        self.hud.announce(entered);
    }
}
