//! What the window exchanges with the desktop: the clipboard, and the dialog that chooses a file.

use std::sync::mpsc::{TryRecvError, channel};

use anyhow::anyhow;

use super::Running;
use crate::viewer::Destination;

impl Running {
    pub(super) fn copy_view(&mut self) {
        let command = (self.commands.of_view)(&self.request, &self.viewer);
        self.viewer.hud.announce(Ok(format!("Copied {command}")));
        self.overlay.set_clipboard(command);
    }

    pub(super) fn paste_place(&mut self) {
        let Some(Destination { start, dimension }) =
            self.overlay.clipboard().and_then(|text| Destination::read(&text))
        else {
            let cause =
                "The clipboard has no place to go to. Copy X Y Z, or press F3+C in the game";
            return self.viewer.hud.announce(Err(anyhow!(cause)));
        };
        let has_dimensions = self.viewer.session.scene().dimensions.is_some();
        match dimension.filter(|_| has_dimensions).and_then(|name| self.request.in_another(&name)) {
            Some(request) => {
                self.open(request);
                self.wished_start = Some(start);
            }
            None => self.viewer.go_to(start),
        }
    }

    pub(super) fn choose_file(&mut self) {
        if self.chosen.is_some() {
            return;
        }
        self.free_mouse();
        self.controls.release_all();
        let dialog = rfd::AsyncFileDialog::new().set_parent(&*self.window);
        let dialog =
            dialog.set_title("Open a model, a schematic, a pack, or a world's level.dat or zip");
        // macOS wants it begun on this thread.
        let (choice, (sender, chosen)) = (dialog.pick_file(), channel());
        let wait =
            move || drop(sender.send(pollster::block_on(choice).map(|it| it.path().to_owned())));
        match std::thread::Builder::new().name("dialog".to_owned()).spawn(wait) {
            Ok(_) => self.chosen = Some(chosen),
            Err(error) => self.viewer.hud.announce(Err(error.into())),
        }
    }

    /// Opens the file, once one has been chosen.
    pub(super) fn follow_dialog(&mut self) {
        match self.chosen.as_ref().map(|chosen| chosen.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(Some(path))) => self.open_file(&path),
            // A desktop that has no dialog answers as if it had been closed.
            Some(_) => self
                .viewer
                .hud
                .announce(Ok("No file was chosen. One can be dropped here too".to_owned())),
        }
        self.chosen = None;
    }
}
