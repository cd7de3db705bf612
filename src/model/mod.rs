//! A scene from a file, as chunks. This folder uses `voxel`, `mesh`, `formats` and `export`.

mod bins;
mod file;
#[cfg(feature = "viewer")]
mod levels;

use std::fmt;
use std::path::Path;

use glam::{I64Vec3, IVec3, UVec3};

use self::bins::{Binner, Bins};
pub use self::file::ModelFile;
#[cfg(feature = "viewer")]
pub use self::levels::Levels;
use crate::export::{Chunked, Export, ModelMesh, PieceMaker, Staging};
use crate::formats::{ModelError, vox};
use crate::mesh::Mesher;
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
    low: IVec3,
    /// Where the file has the corner that is now at the origin.
    corner: IVec3,
    size: [u32; 3],
    /// The number of voxels of each material.
    census: [u64; 256],
    notes: Vec<String>,
    objects: usize,
    poses: Vec<u32>,
}

impl Model {
    /// Reads a `.vox` file, in its first pose.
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
        Self::of_file(&vox::VoxFile::read(bytes, 0)?)
    }

    fn of_file(file: &vox::VoxFile) -> Result<Self, ModelError> {
        let mut model = Self::of_instances(&file.palette, |visit| file.for_each_instance(visit))?;
        let (blank, poses) = (file.blank_voxels(), file.poses());
        model.notes.extend(
            (blank > 0)
                .then(|| format!("colour 0 is no colour, so {blank} of its voxels are left out")),
        );
        model.poses = poses;
        Ok(model)
    }

    /// `instances` is called twice, and must visit the same each time.
    fn of_instances(
        palette: &Palette,
        instances: impl Fn(&mut dyn FnMut(&vox::VoxModel, vox::Placement)),
    ) -> Result<Self, ModelError> {
        let (mut low, mut high, mut objects) = (I64Vec3::MAX, I64Vec3::MIN, 0);
        instances(&mut |shape, placement| {
            objects += usize::from(shape.bounds.is_some());
            for corner in shape.bounds.iter().flatten().map(|&corner| placement.apply(corner)) {
                (low, high) = (low.min(corner), high.max(corner + 1));
            }
        });
        let size = high.saturating_sub(low).max(I64Vec3::ZERO);
        if size.max_element() > LONGEST {
            return Err(ModelError::TooLarge(format!("it is more than {LONGEST} voxels across")));
        }

        let (mut binner, mut unchecked, mut fits) = (Binner::new(), 0, true);
        instances(&mut |shape, placement| {
            unchecked += shape.voxels.len();
            if unchecked > CHECK_EVERY && fits {
                (unchecked, fits) = (0, binner.bytes() <= MOST_BYTES);
            }
            for &[x, y, z, material] in shape.voxels.iter().filter(|voxel| fits && voxel[3] != AIR)
            {
                let cell = placement.apply([x, y, z].map(i64::from).into()) - low;
                binner.put(cell.as_uvec3(), material);
            }
        });
        if !fits {
            return Err(ModelError::TooLarge("it needs more than 4 GiB of memory".to_owned()));
        }
        let mut census = [0; 256];
        let bins = binner.finish(|material| census[usize::from(material)] += 1);
        let (palette, size) = (palette.clone(), size.as_uvec3().into());
        Ok(Self {
            corner: low.as_ivec3(),
            bins,
            palette,
            low: IVec3::ZERO,
            size,
            census,
            notes: Vec::new(),
            objects,
            poses: Vec::new(),
        })
    }

    /// The number of voxels. Where instances overlap, a cell counts once.
    pub fn voxels(&self) -> u64 {
        self.census.iter().sum()
    }

    /// The number of instances that show and have voxels.
    pub fn objects(&self) -> usize {
        self.objects
    }

    /// The frame at which each pose of the file begins: only 0, unless it is an animation.
    pub fn poses(&self) -> &[u32] {
        &self.poses
    }

    /// Each material that some voxel has, with the number of those.
    #[cfg(feature = "viewer")]
    pub(crate) fn materials(&self) -> impl Iterator<Item = (u8, u64)> {
        (0..=u8::MAX).zip(self.census).filter(|&(_, voxels)| voxels > 0)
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
        self.export(mesher, Export::default())
    }

    /// The same, in any of the ways that there are. Baking and closing T-junctions each take up to
    /// 250 bytes a quad more.
    pub fn export(&self, mesher: Mesher, export: Export) -> ModelMesh {
        let mut maker = PieceMaker::new(mesher, self.palette(), export);
        let pieces = (0..self.parts()).flat_map(|part| maker.make(self, part, |_, _| ()));
        let staging = Staging { low: self.low(), size: self.size, objects: Vec::new() };
        ModelMesh::new(vec![pieces.collect()], staging, &self.palette, export)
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

    /// The lowest corner of the box around the voxels. Only cropping moves it from the origin.
    pub(crate) fn low(&self) -> IVec3 {
        self.low
    }

    /// The box round the voxels.
    #[cfg(feature = "viewer")]
    pub(crate) fn extent(&self) -> crate::voxel::Extent {
        crate::voxel::Extent { low: self.low, high: self.low + UVec3::from(self.size).as_ivec3() }
    }

    /// Where the file has the origin, unless there are no voxels.
    #[cfg(feature = "viewer")]
    pub(crate) fn corner(&self) -> Option<IVec3> {
        (self.voxels() > 0).then_some(self.corner)
    }

    /// Leaves only the voxels in a box, where they are.
    #[cfg(feature = "viewer")]
    pub(crate) fn crop(&mut self, keep: crate::voxel::Extent) {
        let (mut binner, mut low, mut high) = (Binner::new(), IVec3::MAX, IVec3::MIN);
        for (chunk, bin) in std::mem::take(&mut self.bins.0) {
            bin.for_each_cell(|cell, material| {
                let at = chunk * CHUNK as u32 + cell;
                if keep.contains(at.as_ivec3()) {
                    (low, high) = (low.min(at.as_ivec3()), high.max(at.as_ivec3() + 1));
                    binner.put(at, material);
                }
            });
        }
        self.census = [0; 256];
        self.bins = binner.finish(|material| self.census[usize::from(material)] += 1);
        self.size = high.saturating_sub(low).max(IVec3::ZERO).as_uvec3().into();
        self.low = if self.bins.0.is_empty() { IVec3::ZERO } else { low };
    }
}

impl Chunked for Model {
    fn palette(&self) -> &Palette {
        &self.palette
    }

    fn parts(&self) -> usize {
        self.chunk_count()
    }

    fn for_each_chunk(
        &self,
        part: usize,
        chunk: &mut PaddedChunk,
        visit: &mut dyn FnMut(IVec3, &PaddedChunk),
    ) {
        visit(UVec3::from(self.fill(part, chunk)).as_ivec3(), chunk);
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
