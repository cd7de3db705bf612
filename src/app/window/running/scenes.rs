//! Leaving a scene, for another or for good. Its edits are put on a disk first.

use std::path::Path;

use anyhow::Result;
use glam::UVec2;
use winit::event_loop::ActiveEventLoop;

use super::Running;
use crate::app::scene::{Kept, Scene};

impl Running {
    /// Stays open if the edits can be saved nowhere.
    pub(super) fn quit(&mut self, event_loop: &ActiveEventLoop) {
        match self.session.scene.keep_edits() {
            Ok(kept) => {
                self.kept = Some(kept);
                event_loop.exit();
            }
            Err(error) => self.hud.announce(Err(error)),
        }
    }

    /// Fails unless every edit is in the world's own file.
    pub fn close(mut self) -> Result<()> {
        match self.kept.take().map_or_else(|| self.session.scene.keep_edits(), Ok)? {
            Kept::Saved => Ok(()),
            Kept::Elsewhere(error) => Err(error),
        }
    }

    /// Leaves the present scene for another, if its edits can be kept, and says what to announce.
    fn show(&mut self, scene: Scene, success: String) -> Result<String> {
        let kept = self.session.scene.keep_edits()?;
        self.session.show(scene, self.size().max(UVec2::ONE))?;
        self.was_complete = false;
        match kept {
            Kept::Saved => Ok(success),
            Kept::Elsewhere(error) => Err(error),
        }
    }

    pub(super) fn open_model(&mut self, path: &Path) {
        let scene = Scene::model(path, self.opaque);
        let shown = scene.and_then(|scene| self.show(scene, format!("Opened {}", path.display())));
        self.hud.announce(shown);
    }

    pub(super) fn change_seed(&mut self, seed: u64) -> Result<String> {
        let success = format!("Seed {seed}");
        if self.session.scene.edits().is_some_and(|edits| edits.seed() == seed) {
            return Ok(success);
        }
        self.show(Scene::of_seed(seed)?, success)
    }
}
