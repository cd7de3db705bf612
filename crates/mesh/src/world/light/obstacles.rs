//! Extracts from a box of voxels what lighting needs: which voxels block light, and which emit it.

use crate::bits::Bits;
use crate::world::id_masks::{IdRows, low_bits};
use crate::{BlockEntry, LightBlocking};

/// How one type of block stops and emits light. A lamp has a level in each of `LAMPS` channels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LightProperties<const LAMPS: usize> {
    /// How the block obstructs light.
    pub blocking: LightBlocking,
    /// A bit for each side of a bulky block, such as a slab, that blocks light.
    pub closed_sides: u8,
    /// The levels of light in the block's own voxel, if it emits any.
    pub lamp: Option<[u8; LAMPS]>,
}

impl<const LAMPS: usize> LightProperties<LAMPS> {
    /// The properties of air.
    pub const CLEAR: Self = Self { blocking: LightBlocking::Clear, closed_sides: 0, lamp: None };

    /// The properties of a block. `lamp` gives its levels if it emits light.
    #[inline]
    pub fn from_block(block: &BlockEntry, lamp: impl FnOnce() -> [u8; LAMPS]) -> Self {
        Self {
            blocking: block.light_blocking,
            closed_sides: block.full_sides,
            lamp: (block.lamp.0 > 0).then(lamp),
        }
    }

    /// Whether the block belongs in each of the masks in [`Obstacles::rows`].
    #[inline(always)]
    pub(super) fn masks(self) -> [bool; 3] {
        [
            self.blocking >= LightBlocking::Bulky,
            self.blocking >= LightBlocking::Canopy,
            self.lamp.is_some() || self.blocking == LightBlocking::Bulky,
        ]
    }
}

/// The voxels that block or emit light, in a box of up to 64 voxels a side.
#[derive(Default)]
pub struct Obstacles<const LAMPS: usize> {
    pub(super) size: [usize; 3],
    /// Three masks for each row along x: the voxels that stop light, those that hide the sky from
    /// the voxels below them, and those that are in `lamps` or `bulky`. The row at `(y, z)` has the
    /// index `z + depth * y`.
    pub(super) rows: Vec<[u64; 3]>,
    /// The position and the levels of each voxel that emits light.
    pub lamps: Vec<([u8; 3], [u8; LAMPS])>,
    /// The position of each [`LightBlocking::Bulky`] block, a bit for each of its sides that blocks
    /// light, and its id.
    pub(super) bulky: Vec<([u8; 3], u8, u16)>,
}

impl<const LAMPS: usize> Obstacles<LAMPS> {
    /// Describes a box that is full of one block. No lamp or bulky block is listed.
    pub fn fill(&mut self, size: [usize; 3], block: LightProperties<LAMPS>) {
        self.size = size;
        self.rows.clear();
        self.rows
            .resize(size[1] * size[2], block.masks().map(|is| low_bits(size[0]) * u64::from(is)));
        self.lamps.clear();
        self.bulky.clear();
    }

    /// Describes a box of ids. Returns an id as an error if it has no `properties`.
    pub fn scan(
        &mut self,
        ids: IdRows,
        mut properties: impl FnMut(u16) -> Option<LightProperties<LAMPS>>,
    ) -> Result<(), u16> {
        self.size = ids.size();
        self.lamps.clear();
        self.bulky.clear();
        ids.sort(|id| properties(id).map(LightProperties::masks), &mut self.rows)?;
        let depth = self.size[2];
        for (row, &[.., listed]) in self.rows.iter().enumerate() {
            for x in Bits(listed) {
                let voxel = [x, row / depth, row % depth];
                let id = ids.id(voxel);
                let block = properties(id).ok_or(id)?;
                if let Some(levels) = block.lamp {
                    self.lamps.push((voxel.map(|at| at as u8), levels));
                }
                if block.blocking == LightBlocking::Bulky {
                    self.bulky.push((voxel.map(|at| at as u8), block.closed_sides, id));
                }
            }
        }
        Ok(())
    }

    /// A mask of the voxels that stop light for each row along x, with z running faster than y.
    pub fn solid_rows(&self) -> impl Iterator<Item = u64> {
        self.rows.iter().map(|&[solid, ..]| solid)
    }
}
