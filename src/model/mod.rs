//! A scene from a file, as chunks. This folder uses `voxel`, `mesh` and `formats`.

mod bins;
#[cfg(feature = "app")]
mod levels;

use std::fmt;
use std::path::Path;

use glam::I64Vec3;

use self::bins::{Binner, Bins};
#[cfg(feature = "app")]
pub use self::levels::Levels;
use crate::formats::{ModelError, ModelMesh, Piece, vox};
use crate::mesh::{Mesh, Mesher};
use crate::voxel::{AIR, CHUNK, PaddedChunk, Palette};

/// The longest side of a scene. An `f32` holds every whole number up to here.
const LONGEST: i64 = 1 << 24;
/// The most memory that a scene's chunks may take.
const MOST_BYTES: u64 = 4 << 30;
/// That is checked after every so many voxels.
const CHECK_EVERY: usize = 1 << 23;

/// The visible voxels of a MagicaVoxel scene, y up, with the low corner of their box at the origin.
///
/// ```
/// use bitvox::{Algorithm, Mesher, Model};
///
/// let model = Model::open("examples/lighthouse.vox")?;
/// let mesh = model.mesh(Mesher::new(Algorithm::BinaryGreedy).with_ao(true));
/// assert!(mesh.quads() < mesh.faces());
///
/// let mut glb = Vec::new();
/// mesh.write_glb(&mut glb)?; // or mesh.save("lighthouse.obj")
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Memory follows the occupied chunks, not the box. A file may have 2 GiB, and nodes nested 1,024
/// deep. With instances counted, a scene may have 2²⁹ voxels, 2²⁰ instances (a model counts once
/// for each block of 62³ in its box) and 2²³ nodes, and be 2²⁴ voxels across. Its chunks
/// may take 4 GiB.
pub struct Model {
    bins: Bins,
    palette: Palette,
    size: [u32; 3],
    /// The number of voxels of each material.
    census: [u64; 256],
    notes: Vec<String>,
}

impl Model {
    /// Reads a `.vox` file.
    ///
    /// # Errors
    /// If it cannot be read, is not such a file, is damaged, or is past a limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Self::from_vox(&vox::load(path.as_ref())?)
    }

    /// Reads the contents of a `.vox` file. No input makes it panic.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_vox(bytes: &[u8]) -> Result<Self, ModelError> {
        let scene = vox::VoxFile::read(bytes)?;
        let (mut low, mut high) = (I64Vec3::MAX, I64Vec3::MIN);
        scene.for_each_instance(|shape, placement| {
            for corner in shape.bounds.iter().flatten().map(|&corner| placement.apply(corner)) {
                (low, high) = (low.min(corner), high.max(corner + 1));
            }
        });
        let size = high.saturating_sub(low).max(I64Vec3::ZERO);
        if size.max_element() > LONGEST {
            return Err(ModelError::TooLarge(format!("it is more than {LONGEST} voxels across")));
        }

        let (mut binner, mut unchecked, mut fits) = (Binner::new(), 0, true);
        scene.for_each_instance(|shape, placement| {
            unchecked += shape.voxels.len();
            if unchecked > CHECK_EVERY && fits {
                (unchecked, fits) = (0, binner.bytes() <= MOST_BYTES);
            }
            if !fits {
                return;
            }
            for &[x, y, z, material] in shape.voxels.iter().filter(|voxel| voxel[3] != AIR) {
                let cell = placement.apply([x, y, z].map(i64::from).into()) - low;
                binner.put(cell.as_uvec3(), material);
            }
        });
        if !fits {
            return Err(ModelError::TooLarge("it needs more than 4 GiB of memory".to_owned()));
        }
        let mut census = [0; 256];
        let bins = binner.finish(|material| census[usize::from(material)] += 1);
        Ok(Self {
            bins,
            notes: scene.notes(),
            palette: scene.palette,
            size: size.as_uvec3().into(),
            census,
        })
    }

    /// The number of voxels. Where instances overlap, a cell counts once.
    pub fn voxels(&self) -> u64 {
        self.census.iter().sum()
    }

    /// What the file holds that the model leaves out, in sentences to show to the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The size of the box around the voxels as `[x, y, z]`, or zeros if there are none.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The number of materials that some voxel has.
    pub fn colours(&self) -> usize {
        self.census.iter().filter(|&&voxels| voxels > 0).count()
    }

    /// The red, green and blue of a material, in sRGB.
    pub fn colour(&self, material: u8) -> [u8; 3] {
        self.palette[material].colour
    }

    /// The glass materials, for [`Mesher::with_translucent`].
    pub fn translucent(&self) -> impl Iterator<Item = u8> {
        self.palette.translucent()
    }

    /// Treats glass as opaque from now on.
    pub fn make_opaque(&mut self) {
        self.palette.0.iter_mut().for_each(|look| look.opacity = 1.0);
    }

    /// Each chunk that has a voxel, and the position to add to the corners of its quads.
    pub fn chunks(&self) -> impl Iterator<Item = ([u32; 3], PaddedChunk)> {
        (0..self.chunk_count()).map(|index| {
            let mut chunk = PaddedChunk::default();
            (self.fill(index, &mut chunk), chunk)
        })
    }

    /// Meshes every chunk on this thread. The mesher is told which materials are glass.
    ///
    /// The result takes 8 bytes a quad, and a voxel has up to six quads.
    pub fn mesh(&self, mesher: Mesher) -> ModelMesh {
        self.assemble((0..self.chunk_count()).map(self.piece_maker(mesher)).collect())
    }

    pub(crate) fn chunk_count(&self) -> usize {
        self.bins.0.len()
    }

    /// Overwrites `chunk` with the nth, and returns its origin.
    fn fill(&self, index: usize, chunk: &mut PaddedChunk) -> [u32; 3] {
        let (position, bin) = &self.bins.0[index];
        bin.fill(chunk);
        (position * CHUNK as u32).into()
    }

    /// A function that meshes the nth chunk, with memory of its own. Each thread needs one.
    pub(crate) fn piece_maker(&self, mesher: Mesher) -> impl FnMut(usize) -> Piece {
        let mut mesher = mesher.with_translucent(self.translucent());
        let (mut chunk, mut mesh) = (PaddedChunk::default(), Mesh::default());
        move |index| {
            let origin = self.fill(index, &mut chunk);
            mesher.mesh(&chunk, &mut mesh);
            Piece { origin, quads: mesh.quads().to_vec() }
        }
    }

    pub(crate) fn assemble(&self, pieces: Vec<Piece>) -> ModelMesh {
        ModelMesh { pieces, palette: self.palette.clone() }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("voxels", &self.voxels())
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
