//! The blocks of a stored chunk that obstruct the view, as bit masks.

use bitvox_mesh::{Face, Fluid};
use bitvox_minecraft::{ChunkColumn, LAYER_BLOCKS};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, mask16x32, u16x32};

use super::blocks::{BlockFlags, flag};
use super::mask::Mask;
use super::wide::{Cells, empty_cells};

/// A vertical run of natural blocks counts as terrain if it is at least this thick. Anything
/// thinner may be a roof.
const NATURAL_THICKNESS: usize = 3;
/// A vertical run of any opaque blocks counts as terrain if it is at least this thick, since land
/// may be made of anything.
const ANY_THICKNESS: usize = 12;
/// About how many layers of a chunk of ordinary land have [`Shapes`].
const USUAL_SHAPED_LAYERS: usize = 32;
/// The sky is traced in patches of 2×2 columns, so a chunk is this many patches wide.
pub(super) const PATCHES: usize = 8;

/// The masks of a layer that has slabs, doors, leaves or other blocks that only partly obstruct the
/// view.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shapes {
    clear: Mask,
    leaves: Mask,
    doors: Mask,
    /// Indexed by [`Face`].
    see_through: [Mask; 6],
    /// Indexed by [`Face`].
    gaps: [Mask; 6],
}

/// The masks that every layer has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bulk {
    hollow: Mask,
    terrain: Mask,
}

/// The layers of a stored chunk, from the bottom up.
pub(super) struct Layers {
    bulk: Vec<Bulk>,
    /// For each layer, its index in `shapes`, or `None` if every hollow block in it is clear.
    shape_indices: Vec<Option<u16>>,
    shapes: Vec<Shapes>,
}

impl Layers {
    pub fn len(&self) -> usize {
        self.bulk.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bulk.is_empty()
    }

    /// The layer that is `y` above the lowest.
    #[inline(always)]
    pub fn get(&self, y: usize) -> Layer<'_> {
        let shapes = self.shape_indices[y].map(|index| &self.shapes[usize::from(index)]);
        Layer { bulk: &self.bulk[y], shapes }
    }

    pub fn iter(&self) -> impl Iterator<Item = Layer<'_>> {
        (0..self.len()).map(|y| self.get(y))
    }
}

/// One layer of a stored chunk.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    bulk: &'a Bulk,
    /// `None` if every hollow block is clear.
    shapes: Option<&'a Shapes>,
}

impl Layer<'_> {
    pub const AIR: Self =
        Self { bulk: &Bulk { hollow: Mask::FULL, terrain: Mask::EMPTY }, shapes: None };
    pub const ROCK: Self =
        Self { bulk: &Bulk { hollow: Mask::EMPTY, terrain: Mask::FULL }, shapes: None };

    /// The blocks that do not seal their cell.
    #[inline(always)]
    pub fn hollow(self) -> Mask {
        self.bulk.hollow
    }

    /// The blocks that are the top block of a vertical run thick enough to count as terrain.
    #[inline(always)]
    pub fn terrain(self) -> Mask {
        self.bulk.terrain
    }

    /// The blocks that can be seen through in every direction, such as air, water, glass and torches.
    #[inline(always)]
    pub fn clear(self) -> Mask {
        self.shapes.map_or(self.hollow(), |shapes| shapes.clear)
    }

    /// The blocks that count as open space: clear blocks and leaves.
    #[inline(always)]
    pub fn airy(self) -> Mask {
        self.shapes.map_or(self.hollow(), |shapes| shapes.clear | shapes.leaves)
    }

    /// The blocks that can be seen into or out of through a side of their cell.
    #[inline(always)]
    pub fn see_through(self, side: Face) -> Mask {
        self.shapes.map_or(self.hollow(), |shapes| shapes.see_through[side as usize])
    }

    /// The blocks that leave any gap in a side of their cell.
    #[inline(always)]
    pub fn gaps(self, side: Face) -> Mask {
        self.shapes.map_or(self.hollow(), |shapes| shapes.gaps[side as usize])
    }

    /// The blocks that leave a gap in a side of their cell, or would if they were opened.
    #[inline(always)]
    pub fn gaps_or_doors(self, side: Face) -> Mask {
        self.shapes.map_or(self.hollow(), |shapes| shapes.gaps[side as usize] | shapes.doors)
    }

    /// The blocks that do not hide the sky from the blocks under them.
    fn open_to_the_sky(self) -> Mask {
        self.airy() | self.see_through(Face::PosY) & self.see_through(Face::NegY)
    }
}

/// The blocks of a layer that pass a `test`, which is given the `values` of 32 blocks at a time.
#[inline(always)]
fn blocks_where<S: Simd>(
    simd: S,
    values: &[u16; LAYER_BLOCKS],
    test: impl Fn(u16x32<S>) -> mask16x32<S>,
) -> Mask {
    let mut blocks = Mask::EMPTY;
    for (word, [low, high]) in blocks.0.iter_mut().zip(values.as_chunks().0.as_chunks().0) {
        let low = test(u16x32::load_array_ref(simd, low)).to_bitmask();
        let high = test(u16x32::load_array_ref(simd, high)).to_bitmask();
        *word = low | high << 32;
    }
    blocks
}

/// The blocks of a layer that have any of the `wanted` flags.
#[inline(always)]
fn having<S: Simd>(simd: S, flags: &[u16; LAYER_BLOCKS], wanted: u16) -> Mask {
    blocks_where(
        simd,
        flags,
        #[inline(always)]
        |flags| (flags & wanted).simd_ne(0),
    )
}

/// The masks of a layer's shapes, from the flags of its blocks. `None` if every hollow block is clear.
#[inline(always)]
fn shapes_of<S: Simd>(simd: S, flags: &[u16; LAYER_BLOCKS]) -> Option<Shapes> {
    const OPEN: u16 = flag::SEE_THROUGH | flag::GAPS;
    let is_shape = |flags: u16| (flags & OPEN != 0) & (flags & OPEN != OPEN);
    if !flags.iter().fold(false, |any, &flags| any | is_shape(flags)) {
        return None;
    }
    let mut shapes = Shapes {
        clear: blocks_where(
            simd,
            flags,
            #[inline(always)]
            |flags| (flags & flag::SEE_THROUGH).simd_eq(flag::SEE_THROUGH),
        ),
        leaves: having(simd, flags, flag::LEAVES),
        doors: having(simd, flags, flag::DOOR),
        see_through: [Mask::EMPTY; 6],
        gaps: [Mask::EMPTY; 6],
    };
    for side in Face::ALL {
        shapes.see_through[side as usize] = having(simd, flags, flag::see_through(side));
        shapes.gaps[side as usize] = having(simd, flags, flag::gap(side));
    }
    Some(shapes)
}

/// Whether a layer has nothing but air, still water and opaque cubes.
#[inline(always)]
fn is_plain(ids: &[u16; LAYER_BLOCKS], first_opaque: u16) -> bool {
    let first_other = Fluid::WATER.id() + 1;
    let nearest = ids.iter().fold(u16::MAX, |min, id| min.min(id.wrapping_sub(first_other)));
    nearest >= first_opaque - first_other
}

/// Builds the layers of a chunk. Each layer's `terrain` holds all its natural blocks, before any
/// test of thickness.
///
/// Once natural ground covers every column, all opaque blocks under it count as natural. Most
/// layers then need no look-up of their blocks' flags.
#[inline(always)]
fn layers_of<S: Simd>(simd: S, ids: &[[u16; LAYER_BLOCKS]], blocks: &BlockFlags) -> Layers {
    let mut bulk = vec![*Layer::AIR.bulk; ids.len()];
    let mut shape_indices = vec![None; ids.len()];
    let mut shapes = Vec::with_capacity(USUAL_SHAPED_LAYERS);
    let mut flags = [0; LAYER_BLOCKS];
    let mut is_deep = false;
    let mut covered = Mask::EMPTY;
    for (y, ids) in ids.iter().enumerate().rev() {
        if is_deep && is_plain(ids, blocks.first_opaque) {
            let hollow = blocks_where(
                simd,
                ids,
                #[inline(always)]
                |ids| ids.simd_lt(blocks.first_opaque),
            );
            bulk[y] = Bulk { hollow, terrain: !hollow };
            continue;
        }
        blocks.look_up(ids, &mut flags);
        let hollow = having(simd, &flags, flag::GAPS);
        bulk[y] = Bulk { hollow, terrain: having(simd, &flags, flag::NATURAL) };
        if let Some(found) = shapes_of(simd, &flags) {
            shape_indices[y] = Some(shapes.len() as u16);
            shapes.push(found);
        }
        if is_deep {
            bulk[y].terrain |= !hollow;
        } else if let Some(run) = bulk[y..].first_chunk::<NATURAL_THICKNESS>() {
            covered |= run.iter().fold(Mask::FULL, |all, layer| all & layer.terrain);
            is_deep = covered == Mask::FULL;
        }
    }
    Layers { bulk, shape_indices, shapes }
}

/// The blocks that obstruct the view in one stored chunk. Above and below its layers there is only
/// air.
pub struct Occluders {
    /// The y of the first layer.
    pub(super) bottom: i32,
    pub(super) layers: Layers,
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
        keep_only_thick_terrain(&mut layers.bulk);
        Self {
            bottom: column.bottom,
            sky_floor: sky_floor(column.bottom, &layers),
            empty_cells: empty_cells(&layers),
            layers,
        }
    }

    /// About how much memory the occluders take.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.layers.bulk[..])
            + self.layers.shapes.capacity() * size_of::<Shapes>()
    }

    /// Adds everything that visibility depends on to a checksum.
    pub fn hash(&self, checksum: &mut crc32fast::Hasher) {
        let Layers { bulk, shape_indices, shapes } = &self.layers;
        checksum.update(&self.bottom.to_le_bytes());
        checksum.update(bytemuck::cast_slice(bulk));
        checksum.update(bytemuck::cast_slice(shapes));
        checksum.update(&Vec::from_iter(shape_indices.iter().map(|it| u8::from(it.is_some()))));
    }
}

/// Sets each layer's `terrain` to the blocks that are the top block of a thick vertical run of
/// ground. On entry, `terrain` holds the layer's natural blocks.
fn keep_only_thick_terrain(layers: &mut [Bulk]) {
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
fn sky_floor(bottom: i32, layers: &Layers) -> [[i16; PATCHES]; PATCHES] {
    let mut floors = [[i16::MIN; PATCHES]; PATCHES];
    // For each row of patches, bit 2x is set until the downward scan meets an obstruction in patch
    // x.
    let mut falling = [0x5555u16; PATCHES];
    for y in (0..layers.len()).rev() {
        let open = layers.get(y).open_to_the_sky();
        for z in 0..PATCHES {
            let rows = open.row(2 * z) & open.row(2 * z + 1);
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
