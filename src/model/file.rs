//! What a `.vox` file holds besides one flattened model: its poses and its objects.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use super::Model;
use crate::export::{Export, ModelMesh, Object, PieceMaker, Staging};
use crate::formats::{ModelError, vox};
use crate::mesh::Mesher;

/// The most nodes in an export, and the most quads: of its meshes, and of all its instances.
const MOST: [u64; 3] = [1 << 17, 1 << 23, 1 << 27];

/// The contents of a `.vox` file.
///
/// ```
/// use bitvox::{Algorithm, Export, Mesher, ModelFile};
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
    /// Reads the bytes, and checks only that they begin as a `.vox` file does.
    ///
    /// # Errors
    /// If it cannot be read, is not such a file, or has over 2 GiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Ok(vox::load(path.as_ref())?.into())
    }

    /// Treats glass as opaque from now on.
    pub fn make_opaque(&mut self) {
        self.is_opaque = true;
    }

    fn read(&self, frame: u32) -> Result<vox::VoxFile<'_>, ModelError> {
        let mut file = vox::VoxFile::read(&self.bytes, frame)?;
        file.palette.0.iter_mut().filter(|_| self.is_opaque).for_each(|look| look.opacity = 1.0);
        Ok(file)
    }

    /// The model at a frame of its animation. Each node has its latest key that is not after it.
    ///
    /// # Errors
    /// As for [`Model::open`], or if the last key is before that frame.
    pub fn pose(&self, frame: u32) -> Result<Model, ModelError> {
        Model::of_file(&self.read(frame)?)
    }

    /// Meshes each model once, round its pivot, and keeps the names and the hierarchy. Faces stay
    /// where objects touch.
    ///
    /// # Errors
    /// As for [`pose`](Self::pose), or past 2¹⁷ nodes, 2²³ quads, or 2²⁷ with instances counted.
    pub fn objects(
        &self,
        frame: u32,
        mesher: Mesher,
        export: Export,
    ) -> Result<ModelMesh, ModelError> {
        let file = self.read(frame)?;
        let (mut maker, mut places) =
            (PieceMaker::new(mesher, &file.palette, export), HashMap::new());
        let (mut surfaces, mut sizes, mut objects, mut counts) =
            (Vec::new(), Vec::new(), Vec::new(), [0; 3]);
        for branch in file.branches() {
            let model = branch.model.filter(|&model| file.model(model).0.bounds.is_some());
            if let Some(model) = model.filter(|model| !places.contains_key(model)) {
                let (shape, placement) = file.model(model);
                let alone = Model::of_instances(&file.palette, |visit| visit(shape, placement))?;
                let mut pieces = Vec::from_iter(
                    (0..alone.chunk_count()).flat_map(|part| maker.make(&alone, part, |_, _| ())),
                );
                pieces.iter_mut().for_each(|piece| piece.origin += alone.corner);
                places.insert(model, surfaces.len());
                sizes.push(pieces.iter().map(|piece| piece.quads.len() as u64).sum::<u64>());
                counts[1] += sizes[surfaces.len()];
                surfaces.push(pieces);
            }
            let surface = model.map(|model| places[&model]);
            (counts[0], counts[2]) =
                (counts[0] + 1, counts[2] + surface.map_or(0, |surface| sizes[surface]));
            if let Some(past) = (0..3).find(|&place| counts[place] > MOST[place]) {
                return Err(ModelError::TooLarge(format!(
                    "as objects, it has more than {} {}",
                    MOST[past],
                    ["nodes", "quads", "quads"][past]
                )));
            }
            let unnamed = || {
                format!("{} {}", if surface.is_some() { "object" } else { "group" }, objects.len())
            };
            let name = branch.name.map_or_else(unnamed, str::to_owned);
            objects.push(Object {
                name,
                parent: branch.parent,
                placement: branch.placement.upright(),
                surface,
            });
        }
        let whole = Model::of_file(&file)?;
        Ok(ModelMesh::new(
            surfaces,
            Staging { low: whole.corner, size: whole.size, objects },
            &file.palette,
            export,
        ))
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
