//! MCEdit's `.schematic`, which WorldEdit and Schematica wrote too. It uses the numeric block ids
//! from before Minecraft 1.13.

use std::borrow::Cow;

use foldhash::HashMap;

use super::error::SchematicError;
use super::grid::{AIR, SparseGrid};
use super::upgrade::{self, OldBlock};
use super::{Schematic, read_extent, read_xyz};
use crate::legacy::LegacyBlock;
use crate::nbt::{Fields, Tag, strip_vanilla_namespace};

/// The `DataVersion` of 1.12.2, the last version with numeric block ids.
const VERSION: i64 = 1343;
/// The values of the `Materials` field that mark a file whose block ids differ from Java Edition's.
const OTHER_MATERIALS: [&str; 2] = ["Pocket", "Classic"];

/// The arrays that together give each block's numeric id and variant, in the order of the cells.
struct Arrays<'a> {
    /// The low eight bits of each id.
    low: &'a [u8],
    variants: &'a [u8],
    /// The high four bits of each id, two to a byte. The array may end before the last block.
    nibbles: &'a [u8],
    /// Whether the first block of each pair is in the high nibble of `nibbles`, as Schematica writes
    /// it. WorldEdit puts it in the low one.
    is_swapped: bool,
    /// The high four bits of each id, one to a byte, as early versions of Schematica wrote them.
    high: &'a [u8],
}

impl Arrays<'_> {
    /// Fills `cells` with the blocks from index `first` on, each as 16 times its id plus its variant.
    fn read(&self, first: usize, cells: &mut [u16]) {
        let pairs = self.low[first..].iter().zip(&self.variants[first..]);
        for (cell, (&low, &variant)) in cells.iter_mut().zip(pairs) {
            *cell = u16::from(low) << 4 | u16::from(variant & 15);
        }
        let with_high_bits = (2 * self.nibbles.len()).max(self.high.len());
        for (index, cell) in (first..with_high_bits).zip(&mut *cells) {
            let shift = (index + usize::from(self.is_swapped)) % 2 * 4;
            let high =
                self.nibbles.get(index / 2).map_or_else(|| self.high[index], |pair| pair >> shift);
            *cell |= u16::from(high & 15) << 12;
        }
        // Id 0 is air, whatever its variant.
        for cell in cells {
            *cell = if *cell < 16 { AIR } else { *cell };
        }
    }
}

/// The names of mods' blocks by their numeric ids. Later versions of the game may use the same ids
/// for their own blocks.
fn mods(mapping: Tag<'_>) -> HashMap<u16, Cow<'_, str>> {
    let of_mods =
        mapping.entries().filter(|(name, _)| strip_vanilla_namespace(name).contains(&b':'));
    let numbered = of_mods.filter_map(|(name, number)| {
        Some((number.integer()?.try_into().ok()?, String::from_utf8_lossy(name)))
    });
    numbered.collect()
}

pub(super) fn read(root: &Fields) -> Result<Schematic, SchematicError> {
    let is_named = |name: &&str| root.get("Materials").text() == Some(name.as_bytes());
    if let Some(edition) = OTHER_MATERIALS.into_iter().find(is_named) {
        return Err(SchematicError::Materials(edition));
    }
    let [low, variants, nibbles, high] =
        ["Blocks", "Data", "AddBlocks", "Add"].map(|name| root.get(name).bytes());
    let extent = read_extent(root, low.len().min(variants.len()))?;
    let mapping = root.get("SchematicaMapping");
    let is_swapped = matches!(mapping, Tag::Compound(_));
    let arrays = Arrays { low, variants, nibbles, is_swapped, high };
    let mut grid = SparseGrid::default();
    let mut done = 0;
    grid.fill(extent, |cells| {
        arrays.read(done, cells);
        done += cells.len();
        Ok(())
    })?;

    let mods = mods(mapping);
    let block_of = |value: u16| {
        let block = LegacyBlock::new(value);
        mods.get(&block.number()).map_or(OldBlock::Numbered(block), |name| OldBlock::Named(name))
    };
    let entities = root.get("TileEntities").items();
    let entities = entities.filter_map(|entity| Some((read_xyz(entity)?, entity))).collect();
    upgrade::convert(&grid, block_of, &entities, Some(VERSION))
}
