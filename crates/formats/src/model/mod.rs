//! Reads a MagicaVoxel `.vox` scene into chunks.

pub(crate) mod bins;
mod error;
mod file;
mod lod;
mod source;
mod vox;

use std::fmt;
use std::path::Path;

use bitvox_core::files::Disk;
use bitvox_core::{Aabb, Palette};
use bitvox_mesh::{AIR, CHUNK, PaddedChunk};
use glam::{I64Vec3, IVec3};

use self::bins::BinsBuilder;
pub use self::bins::Material;
pub use self::error::ModelError;
pub use self::file::ModelFile;
use self::lod::LodLevels;

/// The most memory that a scene's chunks may take.
pub(crate) const MAX_MEMORY_BYTES: u64 = 4 << 30;
/// Memory use is checked each time this many voxels have been added.
const VOXELS_PER_MEMORY_CHECK: usize = 1 << 23;

/// The visible voxels of a MagicaVoxel scene, with y up and the lowest corner of their bounding box
/// at the origin. For an animation, the bounding box covers all its poses.
///
/// ```no_run
/// use bitvox_formats::model::Model;
/// use bitvox_mesh::{Algorithm, Mesher};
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
/// Memory use depends on the occupied chunks, not on the bounding box. A file may be up to 2 GiB,
/// with nodes nested 1,024 deep. With instances counted, a scene may have 2²⁹ voxels, 2²⁰ instances
/// (a model counts once for each block of 62³ in its bounding box) and 2²³ nodes, and be 2²⁴ voxels
/// across. Its chunks may take 4 GiB.
///
/// A `.vox` file's materials are bytes. `M` is `u16` only for an array with more than 255 colours.
pub struct Model<M = u8> {
    levels: LodLevels<M>,
    palette: Palette,
    /// The bounding box of the voxels of all poses.
    bounds: Aabb,
    /// The position in the file's coordinates, with y up, that has been moved to the origin.
    corner: IVec3,
    notes: Vec<String>,
    objects: usize,
    poses: Vec<u32>,
}

impl<M: Material> Model<M> {
    /// A model of one object, which stays where its voxels are.
    pub(crate) fn new(voxels: BinsBuilder<M>, palette: Palette) -> Self {
        let levels = LodLevels::new(voxels);
        Self {
            bounds: levels.counts.bounds().unwrap_or_default(),
            levels,
            palette,
            corner: IVec3::ZERO,
            notes: Vec::new(),
            objects: 1,
            poses: Vec::new(),
        }
    }

    /// The number of chunks that have a voxel.
    #[doc(hidden)]
    pub fn chunk_count(&self) -> usize {
        self.levels.finest.0.len()
    }
}

impl Model {
    /// Reads a `.vox` file, in its first pose.
    ///
    /// # Errors
    /// If the file cannot be read, is not a `.vox` file, is damaged, or exceeds a limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Self::from_vox(&vox::load(&Disk, path.as_ref())?)
    }

    /// Reads the contents of a `.vox` file. No input makes it panic.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_vox(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::from_file(&vox::VoxFile::read(bytes, 0)?)
    }

    fn from_file(file: &vox::VoxFile) -> Result<Self, ModelError> {
        let mut model = Self::from_instances(&file.palette, file.corner, |visit| {
            file.for_each_instance(visit)
        })?;
        model.bounds = Aabb { low: IVec3::ZERO, high: file.size };
        let colourless = file.colourless_voxels();
        if colourless > 0 {
            model
                .notes
                .push(format!("colour 0 is no colour, so {colourless} of its voxels are left out"));
        }
        model.poses = file.poses();
        Ok(model)
    }

    /// Reads one of a file's models without the scene graph. Also returns the position of its
    /// lowest corner relative to its pivot.
    pub(crate) fn from_single_model(
        file: &vox::VoxFile,
        model: usize,
    ) -> Result<(Self, IVec3), ModelError> {
        let (vox_model, transform) = file.model(model);
        let [a, b] = vox_model.bounds.unwrap_or_default().map(|corner| transform.apply(corner));
        let alone =
            Self::from_instances(&file.palette, a.min(b), |visit| visit(vox_model, transform))?;
        Ok((alone, a.min(b).as_ivec3()))
    }

    /// Flattens instances into one model. `corner` is moved to the origin, and no voxel may be
    /// below it.
    fn from_instances(
        palette: &Palette,
        corner: I64Vec3,
        instances: impl FnOnce(&mut dyn FnMut(&vox::VoxModel, vox::Transform)),
    ) -> Result<Self, ModelError> {
        let mut builder = BinsBuilder::new();
        let mut objects = 0;
        let mut unchecked = 0;
        let mut fits = true;
        instances(&mut |vox_model, transform| {
            objects += usize::from(vox_model.bounds.is_some());
            unchecked += vox_model.voxels.len();
            if unchecked > VOXELS_PER_MEMORY_CHECK && fits {
                unchecked = 0;
                fits = builder.memory_bytes() <= MAX_MEMORY_BYTES;
            }
            if !fits {
                return;
            }
            for &[x, y, z, material] in vox_model.voxels.iter().filter(|voxel| voxel[3] != AIR) {
                let cell = transform.apply([x, y, z].map(i64::from).into()) - corner;
                builder.insert(cell.as_uvec3(), material);
            }
        });
        if !fits {
            return Err(ModelError::TooLarge("it needs more than 4 GiB of memory".to_owned()));
        }
        Ok(Self { corner: corner.as_ivec3(), objects, ..Self::new(builder, palette.clone()) })
    }

    /// The number of voxels. Where instances overlap, a cell counts once.
    pub fn voxels(&self) -> u64 {
        self.levels.counts.voxels()
    }

    /// The number of instances in the scene that are visible and have voxels.
    pub fn objects(&self) -> usize {
        self.objects
    }

    /// The frame at which each pose of the file begins. A file with no animation has only frame 0.
    pub fn poses(&self) -> &[u32] {
        &self.poses
    }

    /// Messages for the user about anything in the file that the model leaves out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The size of the box around the voxels as `[x, y, z]`, or zeros if there are none.
    pub fn size(&self) -> [u32; 3] {
        self.levels.counts.size()
    }

    /// The lowest corner of the box around the voxels. It is the origin, unless another pose of an
    /// animation reaches lower.
    pub fn low(&self) -> [u32; 3] {
        self.levels.counts.bounds().unwrap_or_default().low.as_uvec3().into()
    }

    /// The number of different materials in use.
    pub fn colours(&self) -> usize {
        self.levels.counts.materials().count()
    }

    /// The red, green and blue of a material, in sRGB.
    pub fn colour(&self, material: u8) -> [u8; 3] {
        self.palette[material].colour
    }

    /// The glass materials, for [`Mesher::with_translucent`](bitvox_mesh::Mesher::with_translucent).
    pub fn translucent(&self) -> impl Iterator<Item = u8> {
        self.palette.translucent()
    }

    /// Treats glass as opaque from now on.
    pub fn make_opaque(&mut self) {
        for appearance in self.palette.narrow_mut() {
            appearance.opacity = 1.0;
        }
    }

    /// Each chunk that has a voxel, and the position to add to the corners of its quads.
    pub fn chunks(&self) -> impl Iterator<Item = ([u32; 3], PaddedChunk)> {
        self.levels.finest.0.iter().map(|(position, bin)| {
            let mut chunk = PaddedChunk::default();
            bin.copy_to(chunk.as_bytes_mut());
            ((position * CHUNK as u32).into(), chunk)
        })
    }

    /// The bounding box of the voxels of all poses. The viewer fits its camera to this box, and an
    /// export's origin is relative to it.
    #[doc(hidden)]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The position in the file's coordinates that was moved to the origin, or `None` if there are
    /// no voxels.
    #[doc(hidden)]
    pub fn corner(&self) -> Option<IVec3> {
        (!self.bounds.is_empty()).then_some(self.corner)
    }

    /// Appends a sentence to the model's [`notes`](Self::notes).
    #[doc(hidden)]
    pub fn add_note(&mut self, text: String) {
        self.notes.push(text);
    }

    /// Removes the voxels outside `keep`. The others do not move.
    #[doc(hidden)]
    pub fn crop(&mut self, keep: Aabb) {
        let mut builder = BinsBuilder::new();
        for (chunk, bin) in std::mem::take(&mut self.levels.finest.0) {
            bin.for_each_cell(|cell, material| {
                let at = chunk * CHUNK as u32 + cell;
                if keep.contains(at.as_ivec3()) {
                    builder.insert(at, material);
                }
            });
        }
        self.levels = LodLevels::new(builder);
        // In an animation, the other poses may be anywhere in the kept box.
        let remaining = match self.poses.len() {
            1 => self.levels.counts.bounds(),
            _ => Some(self.bounds.intersection(keep)).filter(|remaining| !remaining.is_empty()),
        };
        self.bounds = remaining.unwrap_or_default();
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("voxels", &self.voxels())
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
