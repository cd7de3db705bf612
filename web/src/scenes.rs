//! Changing what the page shows. If a scene does not open, the last one stays.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use bitvox::internal::{Destination, Place, Request, Scene};
use wasm_bindgen::prelude::*;

use crate::page::Page;

#[wasm_bindgen]
impl Page {
    /// Takes some more files, as JSON, and opens what has been dropped: each pack, and the last scene.
    pub fn open(&mut self, files: &str, dropped: Vec<String>) -> Result<(), JsError> {
        let given = self.given.and(serde_json::from_str(files)?);
        let mut request = Request { files: Some(Arc::new(given.clone())), ..self.request.clone() };
        let (mut scene, mut pack) = (None, String::new());
        for name in dropped {
            match request.with_pack(name.as_ref()) {
                Some(with_it) => (request, pack) = (with_it, name),
                None => scene = Some(name),
            }
        }
        let before = std::mem::replace(&mut self.given, given);
        let outcome = match scene {
            Some(name) => {
                let request = request.elsewhere(Place::File(PathBuf::from(&name)));
                self.show(request).map(|()| format!("Opened {name}"))
            }
            None if self.viewer.session.scene().has_blocks() => {
                self.show_again(request).map(|()| format!("Applied {pack}"))
            }
            None => {
                self.request = request;
                Ok(format!("{pack} is a pack, and is kept for the next world or schematic"))
            }
        };
        if outcome.is_err() {
            self.given = before;
        }
        self.tell(outcome);
        Ok(())
    }
}

impl Page {
    fn show(&mut self, request: Request) -> Result<()> {
        self.viewer.show(Scene::open(&request)?.only_viewed())?;
        self.request = request;
        self.start_builders();
        Ok(())
    }

    /// The view stays as it is.
    fn show_again(&mut self, request: Request) -> Result<()> {
        self.viewer.show_again(Scene::open(&request)?.only_viewed())?;
        self.request = request;
        self.start_builders();
        Ok(())
    }

    pub(crate) fn change_seed(&mut self, seed: u64) {
        let shown =
            self.show(Request { seed: Some(seed), ..self.request.elsewhere(Place::Terrain) });
        self.tell(shown.map(|()| format!("Seed {seed}")));
    }

    pub(crate) fn change_pose(&mut self, steps: isize) {
        let Some((pose, frame)) = self.viewer.session.scene().pose_after(None, steps) else {
            return;
        };
        let shown = self.show_again(Request { frame: Some(frame), ..self.request.clone() });
        self.tell(shown.map(|()| format!("Pose {}", pose + 1)));
    }

    pub(crate) fn change_dimension(&mut self, name: &str) -> Result<()> {
        let has_others = self.viewer.session.scene().dimensions.is_some();
        self.request.in_another(name).filter(|_| has_others).map_or(Ok(()), |it| self.show(it))
    }

    /// To a place that has been typed or pasted.
    pub(crate) fn go_to(&mut self, text: &str) -> Result<()> {
        let Destination { start, dimension } = Destination::read(text)
            .context("That is no place to go to. Give X Z or X Y Z, or press F3+C in the game")?;
        dimension.map_or(Ok(()), |name| self.change_dimension(&name))?;
        self.viewer.go_to(start);
        Ok(())
    }
}
