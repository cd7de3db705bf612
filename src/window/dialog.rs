//! The system's dialogs for choosing a file. One stays open without blocking the window's frames.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::task::Poll;

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

use crate::app::FileKind;

/// A file dialog that is open.
pub(super) struct FileDialog {
    /// Whether it asks where to save, and not what to open.
    pub is_for_saving: bool,
    answer: Receiver<Option<PathBuf>>,
}

impl FileDialog {
    /// Asks for a file or a folder to open.
    pub fn open(parent: &Window, kind: FileKind) -> io::Result<Self> {
        let dialog = AsyncFileDialog::new().set_parent(parent);
        match kind {
            FileKind::File => {
                let title = "Open a model, a schematic, a pack, or a world's level.dat or zip";
                Self::wait_for(dialog.set_title(title).pick_file(), false)
            }
            FileKind::Folder => Self::wait_for(
                dialog.set_title("Open a world, or a folder of mods").pick_folder(),
                false,
            ),
        }
    }

    /// Asks where to save a file.
    pub fn save(parent: &Window, suggested: &Path) -> io::Result<Self> {
        let dialog = AsyncFileDialog::new()
            .set_parent(parent)
            .set_title("Save as")
            .set_directory(suggested.parent().unwrap_or(suggested))
            .set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy());
        Self::wait_for(dialog.save_file(), true)
    }

    /// macOS needs a dialog to be started on the main thread. Another thread waits for its `choice`.
    fn wait_for(
        choice: impl Future<Output = Option<FileHandle>> + Send + 'static,
        is_for_saving: bool,
    ) -> io::Result<Self> {
        let (sender, answer) = channel();
        std::thread::Builder::new().name("dialog".to_owned()).spawn(move || {
            let path = pollster::block_on(choice).map(|file| file.path().to_owned());
            // Sending fails if the window has closed meanwhile.
            let _ = sender.send(path);
        })?;
        Ok(Self { is_for_saving, answer })
    }

    /// The chosen file, once the dialog has closed. It is `None` if the user cancelled, or if the
    /// desktop has no file dialog.
    pub fn poll(&self) -> Poll<Option<PathBuf>> {
        match self.answer.try_recv() {
            Ok(path) => Poll::Ready(path),
            Err(TryRecvError::Empty) => Poll::Pending,
            Err(TryRecvError::Disconnected) => Poll::Ready(None),
        }
    }
}
