//! [`ModelFile`], which reads a `.vox` file's animation poses and separate objects. A single
//! flattened model keeps neither.

use std::fmt;
use std::path::Path;

use bitvox_core::files::{Disk, FileSystem};

use super::error::ModelError;
use super::{Model, vox};

/// The contents of a `.vox` file, from which any pose of its animation, or its separate objects,
/// can be read.
///
/// ```no_run
/// use bitvox_formats::{export::Export, model::ModelFile};
/// use bitvox_mesh::{Algorithm, Mesher};
///
/// let file = ModelFile::open("examples/lighthouse.vox")?;
/// for &frame in file.pose(0)?.poses() {
///     let mesh = file.objects(frame, Mesher::new(Algorithm::BinaryGreedy), Export::default())?;
///     mesh.write_glb(std::io::sink())?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ModelFile {
    bytes: Vec<u8>,
    is_opaque: bool,
}

impl ModelFile {
    /// Reads a file into memory, and checks only its `.vox` header.
    ///
    /// # Errors
    /// If the file cannot be read, is not a `.vox` file, or is larger than 2 GiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Self::open_in(&Disk, path.as_ref())
    }

    /// Like [`open`](Self::open), for a file in any [`FileSystem`].
    #[doc(hidden)]
    pub fn open_in(files: &dyn FileSystem, path: &Path) -> Result<Self, ModelError> {
        Ok(vox::load(files, path)?.into())
    }

    /// Treats glass as opaque from now on.
    pub fn make_opaque(&mut self) {
        self.is_opaque = true;
    }

    /// Parses the file, with its scene graph posed at `frame`.
    pub(crate) fn parse(&self, frame: u32) -> Result<vox::VoxFile<'_>, ModelError> {
        let mut file = vox::VoxFile::read(&self.bytes, frame)?;
        if self.is_opaque {
            for appearance in file.palette.narrow_mut() {
                appearance.opacity = 1.0;
            }
        }
        Ok(file)
    }

    /// The model at a frame of its animation. Each node uses its latest keyframe that is not after
    /// `frame`. All poses share one origin, so an object that moves between poses moves in their
    /// meshes too.
    ///
    /// # Errors
    /// As for [`Model::open`], or if `frame` is after the last keyframe.
    pub fn pose(&self, frame: u32) -> Result<Model, ModelError> {
        Model::from_file(&self.parse(frame)?)
    }
}

impl From<Vec<u8>> for ModelFile {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, is_opaque: false }
    }
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelFile").field("bytes", &self.bytes.len()).finish_non_exhaustive()
    }
}
