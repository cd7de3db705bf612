//! The blocks of a stored chunk that obstruct the view, as bit masks.

use bitvox_mesh::{Face, Fluid};
use bitvox_minecraft::{ChunkColumn, LAYER_BLOCKS};
use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u16x32};

use super::blocks::{BlockFlags, flag};
use super::mask::Mask;
use super::wide::{Cells, empty_cells};

/// A vertical run of natural blocks counts as terrain if it is at least this thick. Anything
/// thinner may be a roof.
const NATURAL_THICKNESS: usize = 3;
/// A vertical run of any opaque blocks counts as terrain if it is at least this thick, since land
/// may be made of anything.
const ANY_THICKNESS: usize = 12;
/// The sky is traced in patches of 2×2 columns, so a chunk is this many patches wide.
pub(super) const PATCHES: usize = 8;

/// The masks of a layer that has slabs, doors, leaves or other blocks that only partly obstruct the
/// view.
struct Shapes {
    clear: Mask,
    leaves: Mask,
    doors: Mask,
    /// Indexed by [`Face`].
    see_through: [Mask; 6],
    /// Indexed by [`Face`].
    gaps: [Mask; 6],
}

/// One layer of a stored chunk.
pub(super) struct Layer {
    /// The blocks that do not seal their cell.
    pub hollow: Mask,
    /// The blocks that are the top block of a vertical run thick enough to count as terrain.
    pub terrain: Mask,
    /// `None` if every hollow block is clear.
    shapes: Option<Box<Shapes>>,
}

impl Layer {
    pub const AIR: &Self = &Self { hollow: Mask::FULL, terrain: Mask::EMPTY, shapes: None };
    pub const ROCK: &Self = &Self { hollow: Mask::EMPTY, terrain: Mask::FULL, shapes: None };

    /// The blocks that can be seen through in every direction, such as air, water, glass and torches.
    #[inline(always)]
    pub fn clear(&self) -> Mask {
        self.shapes.as_ref().map_or(self.hollow, |shapes| shapes.clear)
    }

    /// The blocks that count as open space: clear blocks and leaves.
    #[inline(always)]
    pub fn airy(&self) -> Mask {
        self.shapes.as_ref().map_or(self.hollow, |shapes| shapes.clear | shapes.leaves)
    }

    /// The blocks that can be seen into or out of through a side of their cell.
    #[inline(always)]
    pub fn see_through(&self, side: Face) -> Mask {
        self.shapes.as_ref().map_or(self.hollow, |shapes| shapes.see_through[side as usize])
    }

    /// The blocks that leave any gap in a side of their cell.
    #[inline(always)]
    pub fn gaps(&self, side: Face) -> Mask {
        self.shapes.as_ref().map_or(self.hollow, |shapes| shapes.gaps[side as usize])
    }

    /// The blocks that leave a gap in a side of their cell, or would if they were opened.
    #[inline(always)]
    pub fn gaps_or_doors(&self, side: Face) -> Mask {
        self.shapes.as_ref().map_or(self.hollow, |shapes| shapes.gaps[side as usize] | shapes.doors)
    }

    /// The blocks that do not hide the sky from the blocks under them.
    fn open_to_the_sky(&self) -> Mask {
        self.airy() | self.see_through(Face::PosY) & self.see_through(Face::NegY)
    }
}

/// The blocks of a layer that have any of the `wanted` flags.
#[inline(always)]
fn having<S: Simd>(simd: S, flags: &[u16; LAYER_BLOCKS], wanted: u16) -> Mask {
    let mut two_rows = [0u32; 8];
    for (bits, flags) in two_rows.iter_mut().zip(flags.as_chunks().0) {
        *bits = !((u16x32::load_array_ref(simd, flags) & wanted).simd_eq(0).to_bitmask() as u32);
    }
    bytemuck::cast(two_rows)
}

/// Builds a layer from the flags of its blocks. Its `terrain` holds all its natural blocks, before
/// any test of thickness.
#[inline(always)]
fn layer_of<S: Simd>(simd: S, flags: &[u16; LAYER_BLOCKS]) -> Layer {
    const OPEN: u16 = flag::SEE_THROUGH | flag::GAPS;
    let hollow = having(simd, flags, flag::GAPS);
    let terrain = having(simd, flags, flag::NATURAL);
    let is_shape = |flags: u16| (flags & OPEN != 0) & (flags & OPEN != OPEN);
    if !flags.iter().fold(false, |any, &flags| any | is_shape(flags)) {
        return Layer { hollow, terrain, shapes: None };
    }
    let mut shapes = Box::new(Shapes {
        clear: Mask::FULL,
        leaves: having(simd, flags, flag::LEAVES),
        doors: having(simd, flags, flag::DOOR),
        see_through: [Mask::EMPTY; 6],
        gaps: [Mask::EMPTY; 6],
    });
    for side in Face::ALL {
        shapes.see_through[side as usize] = having(simd, flags, flag::see_through(side));
        shapes.gaps[side as usize] = having(simd, flags, flag::gap(side));
        shapes.clear = shapes.clear & shapes.see_through[side as usize];
    }
    Layer { hollow, terrain, shapes: Some(shapes) }
}

/// Builds a layer that has nothing but air, still water and opaque cubes, without looking up the
/// flags of its ids. Its `terrain` is empty. Gives `None` if the layer has any other block.
#[inline(always)]
fn plain_layer<S: Simd>(simd: S, ids: &[u16; LAYER_BLOCKS], first_opaque: u16) -> Option<Layer> {
    let mut hollow = [0u32; 8];
    let mut others = 0;
    for (bits, ids) in hollow.iter_mut().zip(ids.as_chunks().0) {
        let ids = u16x32::load_array_ref(simd, ids);
        *bits = ids.simd_lt(first_opaque).to_bitmask() as u32;
        others |= *bits & ids.simd_gt(Fluid::WATER.id()).to_bitmask() as u32;
    }
    (others == 0).then(|| Layer {
        hollow: bytemuck::cast(hollow),
        terrain: Mask::EMPTY,
        shapes: None,
    })
}

/// Builds the layers of a chunk. Each layer's `terrain` holds all its natural blocks, before any
/// test of thickness.
///
/// Once natural ground covers every column, all opaque blocks under it count as natural. Most
/// layers then need no look-up of their blocks' flags.
#[inline(always)]
fn layers_of<S: Simd>(simd: S, ids: &[[u16; LAYER_BLOCKS]], blocks: &BlockFlags) -> Vec<Layer> {
    let mut layers = Vec::with_capacity(ids.len());
    let mut flags = [0; LAYER_BLOCKS];
    let mut covered = Mask::EMPTY;
    for ids in ids.iter().rev() {
        let is_deep = (!covered).is_empty();
        let plain = if is_deep { plain_layer(simd, ids, blocks.first_opaque) } else { None };
        let mut layer = match plain {
            Some(layer) => layer,
            None => {
                blocks.look_up(ids, &mut flags);
                layer_of(simd, &flags)
            }
        };
        if is_deep {
            layer.terrain |= !layer.hollow;
        }
        layers.push(layer);
        if !is_deep && let Some(run) = layers.last_chunk::<NATURAL_THICKNESS>() {
            covered |= run.iter().fold(Mask::FULL, |all, layer| all & layer.terrain);
        }
    }
    layers.reverse();
    layers
}

/// The blocks that obstruct the view in one stored chunk. Above and below its layers there is only
/// air.
pub struct Occluders {
    /// The y of the first layer.
    pub(super) bottom: i32,
    pub(super) layers: Vec<Layer>,
    /// For each patch of 2×2 columns, by z and then x: the lowest y at which all four columns are
    /// open to the sky.
    pub(super) sky_floor: [[i16; PATCHES]; PATCHES],
    /// The [`empty_cells`] of the layers.
    pub(super) empty_cells: Vec<Cells>,
}

impl Occluders {
    pub fn new(column: &ChunkColumn<u16>, blocks: &BlockFlags) -> Self {
        let is_air = |ids: &[u16; LAYER_BLOCKS]| ids.iter().fold(0, |any, id| any | id) == 0;
        let height = column.layers.iter().rposition(|ids| !is_air(ids)).map_or(0, |top| top + 1);
        let ids = &column.layers[..height];
        let mut layers = dispatch!(Isa::new(), simd => layers_of(simd, ids, blocks));
        keep_only_thick_terrain(&mut layers);
        Self {
            bottom: column.bottom,
            sky_floor: sky_floor(column.bottom, &layers),
            empty_cells: empty_cells(&layers),
            layers,
        }
    }

    /// About how much memory the occluders take.
    pub fn bytes(&self) -> usize {
        let with_shapes = self.layers.iter().filter(|layer| layer.shapes.is_some()).count();
        size_of::<Self>() + size_of_val(&self.layers[..]) + with_shapes * size_of::<Shapes>()
    }

    /// Adds everything that visibility depends on to a checksum.
    pub fn hash(&self, checksum: &mut crc32fast::Hasher) {
        let mut masks = Vec::with_capacity(4 * self.layers.len());
        for layer in &self.layers {
            masks.extend([layer.hollow, layer.terrain]);
            if let Some(shapes) = &layer.shapes {
                masks.extend([shapes.leaves, shapes.doors]);
                masks.extend(shapes.see_through);
                masks.extend(shapes.gaps);
            }
        }
        checksum.update(&self.bottom.to_le_bytes());
        checksum.update(bytemuck::cast_slice(&masks));
    }
}

/// Sets each layer's `terrain` to the blocks that are the top block of a thick vertical run of
/// ground. On entry, `terrain` holds the layer's natural blocks.
fn keep_only_thick_terrain(layers: &mut [Layer]) {
    for y in (0..layers.len()).rev() {
        let run = |thickness: usize| &layers[(y + 1).saturating_sub(thickness)..=y];
        let mut terrain = Mask::EMPTY;
        if y + 1 >= NATURAL_THICKNESS {
            terrain = run(NATURAL_THICKNESS).iter().fold(Mask::FULL, |all, it| all & it.terrain);
        }
        if y + 1 >= ANY_THICKNESS && !(!layers[y].hollow & !terrain).is_empty() {
            terrain |= run(ANY_THICKNESS).iter().fold(Mask::FULL, |all, it| all & !it.hollow);
        }
        layers[y].terrain = terrain;
    }
}

/// See [`Occluders::sky_floor`]. A patch that is open all the way down has `i16::MIN`.
fn sky_floor(bottom: i32, layers: &[Layer]) -> [[i16; PATCHES]; PATCHES] {
    let mut floors = [[i16::MIN; PATCHES]; PATCHES];
    // For each row of patches, bit 2x is set until the downward scan meets an obstruction in patch
    // x.
    let mut falling = [0x5555u16; PATCHES];
    for (y, layer) in layers.iter().enumerate().rev() {
        let open = layer.open_to_the_sky();
        for z in 0..PATCHES {
            let rows = open.0[2 * z] & open.0[2 * z + 1];
            let mut stopped = falling[z] & !(rows & rows >> 1);
            falling[z] &= !stopped;
            while stopped != 0 {
                floors[z][stopped.trailing_zeros() as usize / 2] = (bottom + y as i32 + 1) as i16;
                stopped &= stopped - 1;
            }
        }
        if falling == [0; PATCHES] {
            break;
        }
    }
    floors
}
