//! The contents of one chunk, as a [`Source`](crate::Source) returns them.

use bitvox_mesh::{AIR, PADDED, PaddedChunk};
use glam::IVec3;

use crate::{BlockChunk, ChunkKey, Source};

/// The contents of a chunk and of its padding.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Chunk {
    /// All cells have the same material, so the chunk has no faces.
    Uniform {
        /// The material of every cell: air, or an opaque material.
        material: u8,
        /// Whether all finer LOD chunks inside this one have this material too, and so need not be
        /// read.
        at_all_levels: bool,
    },
    /// Each cell holds a material of the source's palette.
    Materials(#[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))] PaddedChunk),
    /// Each cell holds a block id of the source's block catalogue. Only chunks of LOD level 0 hold
    /// blocks.
    Blocks(Box<BlockChunk>),
    /// Each cell holds a material of the source's [wide](crate::Palette::is_wide) palette.
    WideMaterials(#[cfg_attr(feature = "serde", serde(with = "bitvox_mesh::raw"))] Box<WideCells>),
}

/// Cells of 16 bits, in the order of a [`PaddedChunk`]'s.
pub type WideCells = [u16; PADDED * PADDED * PADDED];

/// The contents of one cell of a [`Chunk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// A material of the source's palette.
    Material(u16),
    /// A block id of the source's catalogue.
    Block(u16),
}

impl Cell {
    /// The material of a cell of `source`. For a block, this is the material nearest to the block's colour.
    #[inline]
    pub fn wide_material(self, source: &dyn Source) -> u16 {
        match self {
            Self::Material(material) => material,
            Self::Block(id) => {
                source.catalogue().map_or(AIR, |it| it.snapshot().material(id)).into()
            }
        }
    }

    /// Like [`wide_material`](Self::wide_material), but [narrowed](crate::Palette::narrow) to a byte.
    #[inline]
    pub fn material(self, source: &dyn Source) -> u8 {
        let material = self.wide_material(source);
        u8::try_from(material).unwrap_or_else(|_| source.palette().narrow(material))
    }
}

impl Chunk {
    /// A chunk that is all air, at its own LOD level and at every finer level.
    pub const EMPTY: Self = Self::Uniform { material: AIR, at_all_levels: true };

    /// Turns the chunk into [`Chunk::Materials`], and returns its cells for the caller to
    /// overwrite. Their initial values are unspecified.
    #[inline]
    pub fn materials_mut(&mut self) -> &mut PaddedChunk {
        if !matches!(self, Self::Materials(_)) {
            *self = Self::Materials(PaddedChunk::default());
        }
        let Self::Materials(materials) = self else { unreachable!("the variant was just set") };
        materials
    }

    /// Like [`materials_mut`](Self::materials_mut), for [`Chunk::WideMaterials`].
    #[inline]
    pub fn wide_materials_mut(&mut self) -> &mut WideCells {
        if !matches!(self, Self::WideMaterials(_)) {
            *self = Self::WideMaterials(bytemuck::zeroed_box());
        }
        let Self::WideMaterials(cells) = self else { unreachable!("the variant was just set") };
        cells
    }

    /// Turns the chunk into [`Chunk::Blocks`], and returns its cells for the caller to overwrite.
    /// Their initial values are unspecified.
    #[inline]
    pub fn blocks_mut(&mut self) -> &mut BlockChunk {
        if !matches!(self, Self::Blocks(_)) {
            *self = Self::Blocks(Box::default());
        }
        let Self::Blocks(blocks) = self else { unreachable!("the variant was just set") };
        blocks
    }

    /// Like [`blocks_mut`](Self::blocks_mut), with every cell set to air.
    #[inline]
    pub fn air_blocks_mut(&mut self) -> &mut BlockChunk {
        // A new chunk is air already, and its memory costs nothing until it is written.
        if let Self::Blocks(blocks) = self {
            blocks.ids.fill(AIR.into());
        }
        self.blocks_mut()
    }

    /// Replaces blocks with the materials that represent them in distant views. Each block becomes
    /// a whole cube or air. Other kinds of chunk are unchanged.
    pub fn simplify_blocks(&mut self, key: ChunkKey, source: &dyn Source) {
        if let (Self::Blocks(blocks), Some(catalogue)) = (&*self, source.catalogue()) {
            let mut materials = PaddedChunk::default();
            blocks.paint_from_afar(&catalogue.snapshot(), key.first_cell(), &mut materials);
            *self = Self::Materials(materials);
        }
    }

    /// The cell at a world position. `key` must be this chunk's key, and must contain the position.
    #[inline]
    pub fn cell(&self, key: ChunkKey, position: IVec3) -> Cell {
        let [x, y, z] = (position - key.first_cell()).to_array().map(|offset| offset as usize);
        match self {
            Self::Uniform { material, .. } => Cell::Material((*material).into()),
            Self::Materials(chunk) => Cell::Material(chunk.get(x, y, z).into()),
            Self::WideMaterials(cells) => Cell::Material(cells[PaddedChunk::index(x, y, z)]),
            Self::Blocks(chunk) => Cell::Block(chunk.ids[PaddedChunk::index(x, y, z)]),
        }
    }
}

impl Default for Chunk {
    fn default() -> Self {
        Self::EMPTY
    }
}
