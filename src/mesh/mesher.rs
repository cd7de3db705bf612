//! The entry point: settings, scratch memory and the choice of algorithm.

use std::fmt;

use super::binary::Stage;
use super::buffer::Groups;
use super::{Input, InstructionSet, Mesh, binary, naive_culled, naive_greedy, plane_greedy};
use crate::voxel::{MaterialSet, PaddedChunk};

/// A way to mesh. All give the same surface with the same shading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Looks at the six neighbours of each voxel. One quad a face.
    NaiveCulled,
    /// Grows rectangles face by face.
    NaiveGreedy,
    /// Culls with bit masks, then merges in one bit plane for each look of face.
    PlaneGreedy,
    /// Culls with vector instructions. One quad a face.
    BinaryCulled,
    /// Culls and merges with vector instructions. The fastest.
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

enum Scratch {
    NaiveCulled(Groups),
    NaiveGreedy(Groups, naive_greedy::Exposed),
    PlaneGreedy(Groups, Box<plane_greedy::Planes>),
    BinaryCulled(Box<binary::Scratch>),
    BinaryGreedy(Box<binary::Scratch>),
}

/// Meshes chunks, one at a time. Keep one for each thread.
///
/// It holds under 1 MiB of scratch memory and remembers nothing from one chunk to the next.
pub struct Mesher {
    algorithm: Algorithm,
    ao: bool,
    translucent: MaterialSet,
    instructions: InstructionSet,
    scratch: Scratch,
}

impl Mesher {
    /// A mesher with ambient occlusion off, every material opaque and the best instruction set.
    pub fn new(algorithm: Algorithm) -> Self {
        let groups = Groups::default();
        let scratch = match algorithm {
            Algorithm::NaiveCulled => Scratch::NaiveCulled(groups),
            Algorithm::NaiveGreedy => Scratch::NaiveGreedy(groups, Default::default()),
            Algorithm::PlaneGreedy => Scratch::PlaneGreedy(groups, plane_greedy::Planes::new()),
            Algorithm::BinaryCulled => Scratch::BinaryCulled(bytemuck::zeroed_box()),
            Algorithm::BinaryGreedy => Scratch::BinaryGreedy(bytemuck::zeroed_box()),
        };
        Self {
            algorithm,
            ao: false,
            translucent: MaterialSet::default(),
            instructions: InstructionSet::default(),
            scratch,
        }
    }

    /// Turns ambient occlusion on or off. Faces merge only where their occlusion agrees, so
    /// terrain has about twice as many quads with it.
    #[must_use]
    pub fn with_ao(self, ao: bool) -> Self {
        Self { ao, ..self }
    }

    /// Names the translucent materials, in place of any named before. Air (0) is ignored.
    ///
    /// A face shows when the voxel in front is air, or translucent and of another material.
    /// Translucent voxels cast no occlusion.
    #[must_use]
    pub fn with_translucent(self, materials: impl IntoIterator<Item = u8>) -> Self {
        Self { translucent: materials.into_iter().collect(), ..self }
    }

    /// Chooses the vector instructions of the two binary meshers.
    #[must_use]
    pub fn with_instruction_set(self, instructions: InstructionSet) -> Self {
        Self { instructions, ..self }
    }

    /// Replaces the contents of `mesh` with the surface of `chunk`.
    ///
    /// The binary meshers allocate only when `mesh` has never held so many quads.
    pub fn mesh(&mut self, chunk: &PaddedChunk, mesh: &mut Mesh) {
        self.mesh_until(Stage::Emit, chunk, mesh);
    }

    fn mesh_until(&mut self, last: Stage, chunk: &PaddedChunk, mesh: &mut Mesh) {
        let input = Input { chunk, translucent: &self.translucent, ao: self.ao };
        let level = self.instructions.level;
        mesh.clear();
        match &mut self.scratch {
            Scratch::NaiveCulled(groups) => {
                naive_culled::mesh(input, groups);
                groups.drain_into(mesh);
            }
            Scratch::NaiveGreedy(groups, exposed) => {
                exposed.mesh(input, groups);
                groups.drain_into(mesh);
            }
            Scratch::PlaneGreedy(groups, planes) => {
                planes.mesh(input, groups);
                groups.drain_into(mesh);
            }
            Scratch::BinaryCulled(scratch) => scratch.mesh::<false>(level, input, last, mesh),
            Scratch::BinaryGreedy(scratch) => scratch.mesh::<true>(level, input, last, mesh),
        }
    }
}

#[cfg(feature = "app")]
impl Stage {
    /// Runs a binary mesher up to the end of this stage.
    pub fn run(self, mesher: &mut Mesher, chunk: &PaddedChunk, mesh: &mut Mesh) {
        mesher.mesh_until(self, chunk, mesh);
    }
}

impl fmt::Debug for Mesher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesher")
            .field("algorithm", &self.algorithm)
            .field("ao", &self.ao)
            .field("translucent", &self.translucent.ranges())
            .field("instructions", &self.instructions)
            .finish_non_exhaustive()
    }
}
