//! How each kind of block obstructs the view, worked out from its shape and the alpha of its
//! textures.
//!
//! A block's silhouette is sampled along each axis. A side of its cell blocks the view if most of
//! that side is covered by the silhouette of the block's nearer half. So a slab can be seen into
//! from above and from the sides, but not through its bottom, and a trapdoor blocks the view in
//! spite of its small windows.

use std::sync::atomic::{AtomicU16, Ordering};

use bitvox_core::{Catalogue, SharedCatalogue};
use bitvox_mesh::{BlockClass, Face, Facet, Fluid, LightBlocking};
use bitvox_minecraft::pack::{Registry, StateText};
use glam::{IVec3, Vec2, Vec3};

/// The bits that describe one block id.
pub mod flag {
    use bitvox_mesh::Face;

    /// All six [`see_through`] bits.
    pub const SEE_THROUGH: u16 = 0b11_1111;
    /// All six [`gap`] bits. Only a block that seals its cell has none.
    pub const GAPS: u16 = SEE_THROUGH << 6;
    /// The block is natural ground, such as stone, soil or ore.
    pub const NATURAL: u16 = 1 << 12;
    /// The block can be opened: a door, a trapdoor or a gate.
    pub const DOOR: u16 = 1 << 13;
    /// The block is foliage. It hides a hole in the ground, but the land under it is outdoors.
    pub const LEAVES: u16 = 1 << 14;
    /// Set for every id that has been classified.
    pub const KNOWN: u16 = 1 << 15;

    /// The bit that is set if `side` of the cell is open enough to see what is beyond.
    pub const fn see_through(side: Face) -> u16 {
        1 << side as u16
    }

    /// The bit that is set if `side` of the cell is not sealed, so at least a sliver of the
    /// neighbour is visible.
    pub const fn gap(side: Face) -> u16 {
        see_through(side) << 6
    }
}

/// The number of silhouette samples along each edge of a cell.
const SAMPLES: usize = 16;
/// A side blocks the view if this many of its samples are covered: 60%.
const MIN_COVERED_SAMPLES: usize = SAMPLES * SAMPLES * 3 / 5;
/// Nothing can be made out through a texel with this alpha or more.
const OPAQUE_ALPHA: u8 = 230;

/// The game's blocks that land is made of, besides ores and terracotta.
const NATURAL_BLOCKS: &str = "stone deepslate granite diorite andesite tuff calcite bedrock obsidian \
    dripstone_block smooth_basalt sulfur cinnabar infested_stone infested_deepslate sculk \
    grass_block dirt coarse_dirt rooted_dirt podzol mycelium dirt_path farmland mud clay gravel \
    moss_block pale_moss_block sand red_sand sandstone red_sandstone suspicious_sand suspicious_gravel \
    snow_block powder_snow packed_ice blue_ice netherrack crimson_nylium warped_nylium soul_sand \
    soul_soil basalt blackstone magma_block ancient_debris end_stone";

/// Whether the named block is natural ground. A mod's block is judged by the last word of its name,
/// as in `create:red_sand`.
fn is_natural(name: &str) -> bool {
    let is_listed = |name: &str| NATURAL_BLOCKS.split_whitespace().any(|listed| listed == name);
    let last_word = name.rsplit([':', '_']).next().unwrap_or(name);
    if last_word == "ore" || last_word == "terracotta" && !name.contains("glazed") {
        return true;
    }
    is_listed(name.strip_prefix("minecraft:").unwrap_or(last_word))
}

/// The depth along `axis`, from 0 to 1, at which a ray through `point` meets an opaque texel of a face.
fn opaque_depth(catalogue: &Catalogue, facet: &Facet, axis: Face, point: Vec2) -> Option<f32> {
    let corners = facet.corners.map(|corner| Vec3::from(axis.to_plane(corner.into())));
    for triangle in [[0, 1, 2], [0, 2, 3]] {
        let [a, b, c] = triangle.map(|corner| corners[corner].truncate() - point);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let weights = areas / areas.element_sum();
        let is_edge_on = areas.element_sum().abs() < 1e-6;
        if is_edge_on || weights.min_element() < 0.0 {
            continue;
        }
        let mut uv = Vec2::ZERO;
        let mut depth = 0.0;
        for (corner, weight) in triangle.into_iter().zip(weights.to_array()) {
            uv += facet.uvs[corner] * weight;
            depth += corners[corner].z * weight;
        }
        let image = &catalogue.sprites[usize::from(facet.paint.sprite)].image;
        let texel = ((uv - uv.floor()) * image.size.as_vec2()).as_uvec2().min(image.size - 1);
        let alpha = image.texels[(texel.x + texel.y * image.size.x) as usize][3];
        return (alpha >= OPAQUE_ALPHA).then_some(depth);
    }
    None
}

/// The [`flag::see_through`] bits of a shape for the side `high` and the one opposite.
fn see_through_sides(catalogue: &Catalogue, facets: &[&Facet], high: Face) -> u16 {
    // Counts of the samples that are covered: in the high half of the cell, in the low half, and at
    // any depth.
    let mut covered_high = 0;
    let mut covered_low = 0;
    let mut covered = 0;
    for sample in 0..SAMPLES * SAMPLES {
        let point = Vec2::new((sample % SAMPLES) as f32, (sample / SAMPLES) as f32);
        let point = (point + 0.5) / SAMPLES as f32;
        let mut lowest = f32::INFINITY;
        let mut highest = f32::NEG_INFINITY;
        for depth in facets.iter().filter_map(|facet| opaque_depth(catalogue, facet, high, point)) {
            lowest = lowest.min(depth);
            highest = highest.max(depth);
        }
        covered_high += usize::from(highest > 0.51);
        covered_low += usize::from(lowest < 0.49);
        covered += usize::from(lowest.is_finite());
    }
    let is_high_open = covered_high < MIN_COVERED_SAMPLES;
    let is_low_open = covered_low < MIN_COVERED_SAMPLES;
    if is_high_open && is_low_open && covered >= MIN_COVERED_SAMPLES {
        // Neither half blocks the view alone, but together they do.
        return 0;
    }
    (u16::from(is_high_open) * flag::see_through(high))
        | (u16::from(is_low_open) * flag::see_through(high.opposite()))
}

/// The [`flag`]s of every block id, each worked out when it is first met.
pub struct BlockFlags<'a> {
    catalogue: &'a SharedCatalogue,
    /// This id and all higher ids are opaque cubes.
    pub(super) first_opaque: u16,
    /// The flags, indexed by block id. An entry is 0 until that id has been classified.
    flags: Box<[AtomicU16; 1 << 16]>,
}

impl<'a> BlockFlags<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        let flags = Vec::from_iter((0..1 << 16).map(|_| AtomicU16::new(0)));
        Self {
            catalogue: registry.catalogue(),
            first_opaque: registry.catalogue().snapshot().first_id(BlockClass::Opaque),
            flags: flags.try_into().expect("there is an entry for each id"),
        }
    }

    /// Fills `flags` with the flags of each block id in `ids`.
    #[inline(always)]
    pub(super) fn look_up<const N: usize>(&self, ids: &[u16; N], flags: &mut [u16; N]) {
        for (flags, &id) in flags.iter_mut().zip(ids) {
            *flags = self.flags[usize::from(id)].load(Ordering::Relaxed);
        }
        if flags.iter().fold(flag::KNOWN, |all, flags| all & flags) == 0 {
            for (flags, &id) in flags.iter_mut().zip(ids) {
                *flags = self.get(id);
            }
        }
    }

    fn get(&self, id: u16) -> u16 {
        let entry = &self.flags[usize::from(id)];
        if entry.load(Ordering::Relaxed) == 0 {
            entry.store(self.classify(id), Ordering::Relaxed);
        }
        entry.load(Ordering::Relaxed)
    }

    fn classify(&self, id: u16) -> u16 {
        let catalogue = self.catalogue.snapshot();
        let entry = &catalogue[id];
        let state = StateText::parse(catalogue.state(id));
        let mut flags = flag::KNOWN;
        if is_natural(state.name) {
            flags |= flag::NATURAL;
        }
        if entry.class == BlockClass::Opaque {
            return flags;
        }
        if matches!(entry.fluid, Some((Fluid::LAVA, _))) {
            // Lava's surface is below the top of its cell, so a strip of each block beside it is
            // visible.
            return flags | flag::GAPS & !flag::gap(Face::NegY);
        }
        if state.property("open").is_some() {
            flags |= flag::DOOR;
        }
        if entry.light_blocking == LightBlocking::Canopy {
            return flags | flag::LEAVES | flag::GAPS;
        }
        let facets = entry.facets(IVec3::ZERO).map(|facet| &catalogue.facets[facet as usize]);
        let facets = Vec::from_iter(facets);
        for high in [Face::PosX, Face::PosY, Face::PosZ] {
            flags |= see_through_sides(&catalogue, &facets, high);
        }
        for side in Face::ALL {
            if entry.full_sides >> side as u8 & 1 == 0 {
                flags |= flag::gap(side);
            } else {
                flags &= !flag::see_through(side);
            }
        }
        flags
    }
}
