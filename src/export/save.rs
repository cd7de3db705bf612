//! Chooses the writer for a file.

use std::io::{self, Write};
use std::path::Path;

use super::mesh::ModelMesh;
use super::{glb, obj, stl};
use crate::formats::Replacement;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Glb,
    Obj,
    Stl,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Glb, Self::Obj, Self::Stl];

    pub fn ending(self) -> &'static str {
        ["glb", "obj", "stl"][self as usize]
    }

    pub fn of(path: &Path) -> io::Result<Self> {
        let is_it = |format: &Self| {
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(format.ending()))
        };
        let found = Self::ALL.into_iter().find(is_it);
        found.ok_or_else(|| {
            io::Error::new(io::ErrorKind::InvalidInput, "the name must end in .glb, .obj or .stl")
        })
    }
}

impl ModelMesh {
    /// Writes binary glTF, Wavefront OBJ or binary STL, as the name ends in `.glb`, `.obj` or
    /// `.stl`, in either case. An OBJ with textures, glass, metal or emission gets an `.mtl` file
    /// and `NAME-colours-1.png` beside it. An STL needs [`Export::for_printing`](crate::Export::for_printing).
    ///
    /// # Errors
    /// If the name has another ending, a `.glb` would pass that format's limit of 4 GiB, or the
    /// file cannot be written. A file that was there before is then unchanged.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.save_counting(path.as_ref(), &mut || ())
    }

    /// Calls `tick` for each quad that is written.
    pub(crate) fn save_counting(&self, path: &Path, tick: &mut dyn FnMut()) -> io::Result<()> {
        let format = Format::of(path)?;
        Replacement::new(path)?.write(|out| match format {
            Format::Glb => glb::write(self, out, tick),
            Format::Obj => obj::write(self, path, out, tick),
            Format::Stl => stl::write(self, out, tick),
        })
    }

    /// Writes binary glTF in many small pieces, so `out` should be buffered.
    ///
    /// # Errors
    /// If the result would pass the format's limit of 4 GiB, or `out` fails.
    pub fn write_glb(&self, mut out: impl Write) -> io::Result<()> {
        glb::write(self, &mut out, &mut || ())
    }
}
