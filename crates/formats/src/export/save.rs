//! Saves a [`ModelMesh`] in the format that the file's extension names.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bitvox_core::files::AtomicFile;
use strum::{IntoStaticStr, VariantArray};

use super::error::ExportError;
use super::mesh::ModelMesh;
use super::{glb, obj, stl};

/// A file format that can be exported.
#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ExportFormat {
    /// Binary glTF 2.0.
    Glb,
    /// Wavefront OBJ.
    Obj,
    /// Binary STL, for 3D printing.
    Stl,
    /// A MagicaVoxel scene.
    Vox,
    /// A Minecraft schematic in Sponge's format, which `bitvox-minecraft` writes.
    Schem,
    /// A Minecraft schematic for Litematica, which `bitvox-minecraft` writes.
    Litematic,
    /// A NumPy array.
    Npy,
}

impl ExportFormat {
    /// The format's file extension, in lower case and without the dot.
    pub fn extension(self) -> &'static str {
        self.into()
    }

    /// Whether the format holds voxels, and no mesh.
    pub fn has_voxels(self) -> bool {
        !matches!(self, Self::Glb | Self::Obj | Self::Stl)
    }

    /// The format that a path's extension names, ignoring ASCII case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let ending = path.extension()?;
        Self::VARIANTS
            .iter()
            .copied()
            .find(|format| ending.eq_ignore_ascii_case(format.extension()))
    }
}

impl ModelMesh {
    /// Writes binary glTF, Wavefront OBJ or binary STL, according to whether the name ends in
    /// `.glb`, `.obj` or `.stl`, in upper or lower case. An STL needs
    /// [`Export::for_printing`](super::Export::for_printing).
    ///
    /// An OBJ with textures, glass, metal or emission gets `NAME.mtl` and `NAME-colours-1.png`
    /// beside it. These side files replace only unedited files from an earlier export to this path.
    /// If any other file has such a name, the side files use `NAME.2` and so on in place of `NAME`.
    ///
    /// # Errors
    /// If the name has another ending, the mesh is empty, a `.glb` would pass that format's limit of
    /// 4 GiB, or the file is write-protected or cannot be written. A file that was there before is
    /// then unchanged.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.save_with_progress(path, || ())?;
        Ok(())
    }

    /// Does what [`save`](Self::save) does, calls `on_quad` for each quad that is written, and returns
    /// the path of every file that it wrote, with `path` first.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn save_with_progress(
        &self,
        path: impl AsRef<Path>,
        mut on_quad: impl FnMut(),
    ) -> io::Result<Vec<PathBuf>> {
        self.save_cancellably(path, || {
            on_quad();
            Ok(())
        })
    }

    /// Like [`save_with_progress`](Self::save_with_progress), but stops if `on_quad` fails, and then
    /// leaves every file as it was.
    ///
    /// # Errors
    /// The error of `on_quad`, or one of [`save`](Self::save).
    pub fn save_cancellably(
        &self,
        path: impl AsRef<Path>,
        mut on_quad: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Vec<PathBuf>> {
        let path = path.as_ref();
        let on_quad = &mut on_quad;
        if self.quads() == 0 {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, ExportError::Empty));
        }
        let file = AtomicFile::new(path)?;
        let mut written = vec![path.to_owned()];
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        match ExportFormat::from_path(path) {
            Some(ExportFormat::Glb) => file.fill(|out| glb::write(self, &name, out, on_quad))?,
            Some(ExportFormat::Obj) => {
                written.extend(obj::write(self, &name, path, file, on_quad)?);
                return Ok(written);
            }
            Some(ExportFormat::Stl) => file.fill(|out| stl::write(self, out, on_quad))?,
            _ => {
                let cause = "the name must end in .glb, .obj or .stl";
                return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
            }
        }
        file.publish().map(|()| written)
    }

    /// Writes binary glTF in many small pieces, so `out` should be buffered.
    ///
    /// # Errors
    /// If the result would pass the format's limit of 4 GiB, or `out` fails.
    pub fn write_glb(&self, mut out: impl Write) -> io::Result<()> {
        glb::write(self, "voxels", &mut out, &mut || Ok(()))
    }
}
