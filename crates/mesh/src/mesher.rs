//! The entry point: settings, scratch memory and the choice of algorithm.

use std::fmt;

use super::binary::MeshStage;
use super::input::{Input, MeshRules};
use super::mesh::Groups;
use super::{InstructionSet, Mesh, binary, naive_culled, naive_greedy, plane_greedy};
use crate::stored::PaddingBuffers;
use crate::voxel::{Block, Id, Ids, KindTable, PaddedChunk, Voxels};

/// A meshing algorithm. All of them give the same surface with the same shading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Algorithm {
    /// Looks at the six neighbours of each voxel. One quad a face.
    NaiveCulled,
    /// Classic greedy meshing: grows rectangles face by face.
    NaiveGreedy,
    /// Binary greedy meshing as in TanTan's demo: culls with bit masks, then merges in one bit
    /// plane for each combination of id, light and ambient occlusion.
    PlaneGreedy,
    /// Culls with vector instructions. One quad a face.
    BinaryCulled,
    /// Culls and merges with vector instructions. The fastest that merges, and the one to use.
    #[default]
    BinaryGreedy,
}

impl Algorithm {
    /// Every algorithm, from the simplest to the most tuned.
    pub const ALL: &'static [Self] = &[
        Self::NaiveCulled,
        Self::NaiveGreedy,
        Self::PlaneGreedy,
        Self::BinaryCulled,
        Self::BinaryGreedy,
    ];

    /// The name on the command line, such as `binary-greedy`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NaiveCulled => "naive-culled",
            Self::NaiveGreedy => "naive-greedy",
            Self::PlaneGreedy => "plane-greedy",
            Self::BinaryCulled => "binary-culled",
            Self::BinaryGreedy => "binary-greedy",
        }
    }
}

/// The memory that an algorithm reuses from chunk to chunk.
enum Scratch {
    Scalar(ScalarMesher, Box<Groups>),
    Binary(binary::Kernel),
}

/// The meshers that read one voxel at a time.
enum ScalarMesher {
    NaiveCulled,
    NaiveGreedy(naive_greedy::ExposedFaces),
    PlaneGreedy(Box<plane_greedy::Planes>),
}

impl ScalarMesher {
    fn mesh<T: Id>(&mut self, ids: &[T], voxels: Voxels, rules: &MeshRules, out: &mut Groups) {
        let input = Input { ids, light: voxels.light, layout: voxels.layout, rules };
        match self {
            Self::NaiveCulled => naive_culled::mesh(input, out),
            Self::NaiveGreedy(exposed) => exposed.mesh(input, out),
            Self::PlaneGreedy(planes) => planes.mesh(input, out),
        }
    }
}

/// Meshes chunks, one at a time. Keep one for each thread.
///
/// No chunk affects the mesh of the next. The binary meshers hold under 1.5 MiB of scratch memory,
/// and up to 0.75 MiB more for an array that they [must copy](Voxels::new), and as much again
/// for [stored chunks](Self::mesh_chunk).
pub struct Mesher {
    algorithm: Algorithm,
    pub(crate) rules: MeshRules,
    pub(crate) instructions: InstructionSet,
    scratch: Scratch,
    pub(crate) padding: PaddingBuffers,
}

impl Mesher {
    /// A mesher with ambient occlusion off and the best instruction set. Id 0 is air, and the
    /// rest are opaque.
    pub fn new(algorithm: Algorithm) -> Self {
        let scalar = |scalar| Scratch::Scalar(scalar, Box::default());
        let scratch = match algorithm {
            Algorithm::NaiveCulled => scalar(ScalarMesher::NaiveCulled),
            Algorithm::NaiveGreedy => scalar(ScalarMesher::NaiveGreedy(Default::default())),
            Algorithm::PlaneGreedy => {
                scalar(ScalarMesher::PlaneGreedy(plane_greedy::Planes::new()))
            }
            Algorithm::BinaryCulled | Algorithm::BinaryGreedy => {
                Scratch::Binary(Default::default())
            }
        };
        Self {
            algorithm,
            rules: MeshRules::default(),
            instructions: InstructionSet::default(),
            scratch,
            padding: PaddingBuffers::default(),
        }
    }

    /// Turns ambient occlusion (AO) on or off. Faces merge only where their AO agrees, so terrain
    /// has about twice as many quads with it.
    #[must_use]
    pub fn with_ao(self, ao: bool) -> Self {
        Self { rules: MeshRules { ao, ..self.rules }, ..self }
    }

    /// Says what kind of block each id is, in place of any earlier rule.
    ///
    /// `rule` is called here, once for each of the 65,536 ids, so it must also handle ids that you
    /// do not use. The answers take 64 KiB. Any rule gives the right mesh. Meshing is quickest if
    /// only one id is air, and the other non-opaque ids form at most four ranges.
    ///
    /// ```
    /// use bitvox_mesh::{Algorithm, Block, Mesher};
    ///
    /// let kinds = [Block::Air, Block::Opaque, Block::Translucent, Block::Custom];
    /// let mesher = Mesher::new(Algorithm::BinaryGreedy)
    ///     .with_blocks(|id| kinds.get(usize::from(id)).copied().unwrap_or(Block::Opaque));
    /// ```
    #[must_use]
    pub fn with_blocks(self, rule: impl FnMut(u16) -> Block) -> Self {
        Self { rules: MeshRules { blocks: KindTable::from_rule(rule), ..self.rules }, ..self }
    }

    /// Sets the translucent materials, replacing any earlier rule. Id 0 is always air, even if it
    /// is listed. Unlisted ids are opaque.
    ///
    /// A face is visible when the voxel in front is air, or translucent and of another material.
    /// Translucent voxels cast no ambient occlusion.
    #[must_use]
    pub fn with_translucent(self, materials: impl IntoIterator<Item = u8>) -> Self {
        Self {
            rules: MeshRules { blocks: KindTable::with_translucent(materials), ..self.rules },
            ..self
        }
    }

    /// Chooses the vector instructions of the two binary meshers.
    #[must_use]
    pub fn with_instruction_set(self, instructions: InstructionSet) -> Self {
        Self { instructions, ..self }
    }

    pub(crate) fn has_ao(&self) -> bool {
        self.rules.ao
    }

    /// A new mesher with the same settings and its own scratch memory, for another thread.
    #[doc(hidden)]
    pub fn fork(&self) -> Self {
        Self {
            rules: self.rules.clone(),
            instructions: self.instructions,
            ..Self::new(self.algorithm)
        }
    }

    /// Replaces the contents of `mesh` with the surface of `chunk`. This is
    /// [`mesh_voxels`](Self::mesh_voxels) for a [`PaddedChunk`].
    pub fn mesh(&mut self, chunk: &PaddedChunk, mesh: &mut Mesh) {
        self.mesh_voxels(chunk.into(), mesh);
    }

    /// Replaces the contents of `mesh` with the surface of `voxels`.
    ///
    /// This allocates only when the job is larger than any earlier job of this mesher or this mesh.
    /// The surface does not depend on the strides, but its division into quads and the order of the
    /// quads may.
    pub fn mesh_voxels(&mut self, voxels: Voxels, mesh: &mut Mesh) {
        self.mesh_until(MeshStage::Emit, voxels, mesh);
    }

    fn mesh_until(&mut self, last_stage: MeshStage, voxels: Voxels, mesh: &mut Mesh) {
        let Self { algorithm, rules, instructions, scratch, .. } = self;
        mesh.clear();
        mesh.size = voxels.layout.size.map(|side| side - 2);
        match scratch {
            Scratch::Scalar(scalar, groups) => {
                match voxels.ids {
                    Ids::Bytes(ids) => scalar.mesh(ids, voxels, rules, groups),
                    Ids::Words(ids) => scalar.mesh(ids, voxels, rules, groups),
                }
                groups.drain_into(mesh);
                if let Some(light) = voxels.light {
                    mesh.read_light(light, voxels.layout);
                }
            }
            Scratch::Binary(scratch) => {
                let merge = *algorithm == Algorithm::BinaryGreedy;
                let options =
                    binary::KernelOptions { isa: instructions.isa, rules, merge, last_stage };
                scratch.mesh(options, voxels, mesh);
            }
        }
    }
}

impl MeshStage {
    /// Runs a binary mesher up to the end of this stage.
    pub fn run(self, mesher: &mut Mesher, voxels: Voxels, mesh: &mut Mesh) {
        mesher.mesh_until(self, voxels, mesh);
    }
}

impl fmt::Debug for Mesher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesher")
            .field("algorithm", &self.algorithm)
            .field("ao", &self.rules.ao)
            .field("blocks", &self.rules.blocks)
            .field("instructions", &self.instructions)
            .finish_non_exhaustive()
    }
}
