//! Litematica's `.litematic`: several boxes, which it calls regions, each with its own palette.

use bitvox_core::Aabb;
use glam::{I64Vec3, IVec3};

use super::error::NOT_IN_PALETTE;
use super::error::SchematicError::{self, Damaged, TooFewBlocks};
use super::grid::SparseGrid;
use super::palette::PaletteBuilder;
use super::{Schematic, check_span, read_xyz, upgrade};
use crate::anvil::chunk::{index_bits, spanning_index};
use crate::nbt::{Fields, Tag};

struct Region<'a> {
    /// The region's lowest corner. Blocks are stored from here, whichever corner the selection began at.
    low: I64Vec3,
    size: I64Vec3,
    palette: Tag<'a>,
    longs: &'a [[u8; 8]],
    /// The list of tile entities, whose positions are measured from `low`.
    entities: Tag<'a>,
}

impl<'a> Region<'a> {
    /// Parses a region. Gives `None` for one with no volume.
    fn parse(region: Tag<'a>) -> Result<Option<Self>, SchematicError> {
        let [corner, size, palette, data, entities] =
            region.fields(["Position", "Size", "BlockStatePalette", "BlockStates", "TileEntities"]);
        let [Some(corner), Some(size)] = [corner, size].map(read_xyz) else {
            return Err(Damaged("a region has no position or size"));
        };
        let [corner, size] = [corner, size].map(I64Vec3::from);
        // A size may be negative: a region at position 10 with size -3 covers 8, 9 and 10.
        let low = corner + (size + 1).min(I64Vec3::ZERO);
        let longs = if let Tag::Longs(longs) = data { longs } else { &[] };
        let region = Self { low, size: size.abs(), palette, longs, entities };
        let cells: i128 = region.size.to_array().into_iter().map(i128::from).product();
        if cells * region.bits() as i128 > 64 * longs.len() as i128 {
            return Err(TooFewBlocks(region.size));
        }
        Ok((cells > 0).then_some(region))
    }

    fn bits(&self) -> usize {
        index_bits(self.palette.items().len()).max(2)
    }

    /// The region's box, measured from `origin`.
    fn area(&self, origin: I64Vec3) -> Aabb {
        let low = (self.low - origin).as_ivec3();
        Aabb { low, high: low + self.size.as_ivec3() }
    }

    /// Each tile entity inside the region, with its position measured from `origin`.
    fn entities(&self, origin: I64Vec3) -> impl Iterator<Item = (IVec3, Tag<'a>)> {
        let area = self.area(origin);
        self.entities.items().filter_map(move |entity| {
            let at = area.low.saturating_add(read_xyz(entity)?);
            // Version 1 of the format wraps the entity's data in a compound.
            area.contains(at).then(|| (at, entity.field("TileNBT").or(entity)))
        })
    }
}

/// Reads a Litematica file. Where regions overlap the later one wins, except where it has air.
pub(super) fn read(root: &Fields) -> Result<Schematic, SchematicError> {
    let mut regions = Vec::new();
    for (_, region) in root.get("Regions").entries() {
        regions.extend(Region::parse(region)?);
    }
    let origin = regions.iter().map(|region| region.low).reduce(I64Vec3::min).unwrap_or_default();
    let end = regions.iter().map(|region| region.low + region.size).reduce(I64Vec3::max);
    check_span(end.unwrap_or_default() - origin)?;

    let mut states = PaletteBuilder::default();
    let mut grid = SparseGrid::default();
    for region in &regions {
        let indices = states.add_palette(region.palette, |_| true)?;
        let bits = region.bits();
        let mut done = 0;
        grid.fill(region.area(origin), |cells| {
            for (place, cell) in (done..).zip(&mut *cells) {
                let entry = spanning_index(region.longs, bits, place);
                let Some(&index) = indices.get(usize::from(entry)) else {
                    return Err(NOT_IN_PALETTE);
                };
                *cell = index;
            }
            done += cells.len();
            Ok(())
        })?;
    }
    let version = root.get("MinecraftDataVersion").integer();
    let states = states.into_list(version);
    let entities = regions.iter().flat_map(|region| region.entities(origin));
    upgrade::finish(grid, states, entities, version)
}
