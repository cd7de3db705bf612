//! Settings for how chunks are meshed, and how their quads are packed for the GPU.

use bitvox_mesh::Algorithm;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// How quads reach the vertex shader: by vertex pulling, or through a vertex buffer.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    IntoStaticStr,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "kebab-case")]
pub enum DrawMode {
    /// Two `u32`s per quad, which the vertex shader pulls from a storage buffer.
    #[default]
    Quads,
    /// Four `u32`s per quad, one for each corner, in a vertex buffer.
    Vertices,
}

impl DrawMode {
    /// Every draw mode.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// The number of `u32`s that one quad takes.
    pub fn words_per_quad(self) -> u32 {
        match self {
            Self::Quads => 2,
            Self::Vertices => 4,
        }
    }

    /// The draw mode's name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The layout of one chunk's packed quads in GPU memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Packing {
    /// The normal layout for the given draw mode.
    Plain(DrawMode),
    /// The two `u32`s of each quad or patch are stored four times in a vertex buffer, once per
    /// corner. Chunks of Minecraft blocks or of wide materials use this with [`DrawMode::Vertices`],
    /// because a packed vertex has no room for a 16-bit id.
    Repeated,
}

impl Packing {
    /// The packing that a chunk with 16-bit ids uses in the given draw mode.
    pub fn for_wide_ids(mode: DrawMode) -> Self {
        if mode == DrawMode::Quads { Self::Plain(mode) } else { Self::Repeated }
    }

    /// The number of `u32`s that one quad takes.
    pub fn words_per_quad(self) -> u32 {
        if let Self::Plain(mode) = self {
            mode.words_per_quad()
        } else {
            4 * DrawMode::Quads.words_per_quad()
        }
    }
}

/// How chunks are meshed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MeshSettings {
    /// The meshing algorithm.
    pub algorithm: Algorithm,
    /// Whether to compute ambient occlusion.
    pub ao: bool,
    /// How the quads are packed for the vertex shader.
    pub draw_mode: DrawMode,
}

impl Default for MeshSettings {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), ao: true, draw_mode: DrawMode::default() }
    }
}
