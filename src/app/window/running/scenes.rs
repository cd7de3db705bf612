//! Leaving a scene, for another or for good. Its edits are put on a disk first.

use std::path::Path;

use anyhow::Result;
use glam::UVec2;
use winit::event_loop::ActiveEventLoop;

use super::Running;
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
        let (old, fov) = (self.session.scene().clone(), self.session.options().fov);
        self.opener.open(wish, old, fov, self.size().max(UVec2::ONE));
    }

    pub(super) fn open_file(&mut self, path: &Path) {
        self.hud.announce(Ok(format!("Opening {}", path.display())));
        self.wish_for(Wish::File(path.to_owned(), Box::new(self.flags.clone())));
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
        let Some(opened) = self.opener.take() else { return };
        let entered = opened.and_then(|Opened { scene, camera, announcement }| {
            let size = self.size().max(UVec2::ONE);
            self.opener.retire(self.session.show(scene, camera, size)?);
            (self.was_complete, self.is_told) = (false, false);
            announcement
        });
        self.hud.announce(entered);
    }
}
