//! Chooses the writer for a file.

use std::io::{self, Write};
use std::path::Path;

use super::{ModelMesh, Replacement, glb, obj};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Glb,
    Obj,
}

impl Format {
    /// A `.glb` of more would pass its 4 GiB. An `.obj` of more would keep over 1 GiB in memory.
    #[cfg(feature = "app")]
    pub fn most_quads(self) -> u64 {
        match self {
            Self::Glb => 1 << 25,
            Self::Obj => 1 << 27,
        }
    }

    pub fn of(path: &Path) -> io::Result<Self> {
        match path.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("glb") => Ok(Self::Glb),
            Some(ending) if ending.eq_ignore_ascii_case("obj") => Ok(Self::Obj),
            _ => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the name must end in .glb or .obj",
            )),
        }
    }
}

impl ModelMesh {
    /// Writes binary glTF or Wavefront OBJ, as the name ends in `.glb` or `.obj`, in either case.
    /// An OBJ with glass or emissive colours gets an `.mtl` file beside it.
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
