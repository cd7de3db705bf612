//! Makes a schematic from any source. A coloured voxel becomes the block that looks most like it.

use std::io;

use bitvox_core::{Aabb, Appearance, Chunk, ReadError, Source};
use bitvox_mesh::{Face, linear_to_srgb};
use glam::{IVec2, Vec3};

use super::Schematic;
use super::error::SchematicError;
use super::grid::{AIR, SparseGrid};
use super::palette::PaletteBuilder;
use crate::pack::Registry;

/// The `DataVersion` of 1.16.5, which has every block below. Later releases and the usual tools all read it.
const VERSION: i64 = 2586;
const DYES: &str = "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown \
    green red black";
/// The whole blocks without a dye that stay as they are placed: none falls, glows, melts, decays or
/// spreads, and each looks alike from every side.
const PLAIN_BLOCKS: &str = "stone andesite diorite granite cobblestone mossy_cobblestone smooth_stone \
    smooth_sandstone smooth_red_sandstone smooth_quartz coarse_dirt clay terracotta bricks nether_bricks \
    red_nether_bricks netherrack end_stone purpur_block prismarine_bricks dark_prismarine snow_block \
    packed_ice blue_ice obsidian coal_block iron_block gold_block diamond_block emerald_block lapis_block \
    nether_wart_block warped_wart_block oak_planks spruce_planks birch_planks jungle_planks acacia_planks \
    dark_oak_planks crimson_planks warped_planks";
const LAMPS: &str = "glowstone sea_lantern shroomlight";
/// Glass with less difference than this between its channels, of 255, has no colour of its own.
const MAX_CLEAR_CHROMA: u8 = 24;

/// Some blocks, each with its mean colour in sRGB from 0 to 1.
struct Candidates(Vec<(String, Vec3)>);

impl Candidates {
    fn new(registry: &Registry, names: impl Iterator<Item = String>) -> Self {
        let with_colour = |name: String| {
            let state = format!("minecraft:{name}");
            let id = registry.id(&state);
            let catalogue = registry.catalogue().snapshot();
            let facet = &catalogue.facets[catalogue[id].side(Face::PosX) as usize];
            let (mean, _) = catalogue.sprites[usize::from(facet.paint.sprite)].mean;
            (state, mean.map(linear_to_srgb))
        };
        Self(names.map(with_colour).collect())
    }

    fn nearest(&self, colour: [u8; 3]) -> &str {
        // The eye tells greens apart best, and reds worst.
        const WEIGHTS: Vec3 = Vec3::new(2.0, 4.0, 3.0);
        let colour = Vec3::from(colour.map(f32::from)) / 255.0;
        let distance = |other: Vec3| ((other - colour) * (other - colour)).dot(WEIGHTS);
        let nearest = self.0.iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        &nearest.expect("there are candidates").0
    }
}

/// Chooses the blocks for materials, by the colours of the built-in pack.
struct BlockChooser {
    solids: Candidates,
    glasses: Candidates,
    lamps: Candidates,
}

impl BlockChooser {
    fn new() -> Self {
        let registry = &Registry::built_in();
        let dyed = |kind| DYES.split(' ').map(move |dye| format!("{dye}_{kind}"));
        let listed = |names: &'static str| names.split(' ').map(str::to_owned);
        let solids = ["concrete", "wool", "terracotta"].into_iter().flat_map(dyed);
        Self {
            solids: Candidates::new(registry, solids.chain(listed(PLAIN_BLOCKS))),
            glasses: Candidates::new(registry, dyed("stained_glass")),
            lamps: Candidates::new(registry, listed(LAMPS)),
        }
    }

    fn block_for(&self, appearance: Appearance) -> &str {
        let mut channels = appearance.colour;
        channels.sort_unstable();
        let [least, _, most] = channels;
        if appearance.is_water() {
            "minecraft:water[level=0]"
        } else if appearance.is_translucent() && least > 160 && most - least < MAX_CLEAR_CHROMA {
            "minecraft:glass"
        } else if appearance.is_translucent() {
            self.glasses.nearest(appearance.colour)
        } else if appearance.is_emissive() {
            self.lamps.nearest(appearance.colour)
        } else {
            self.solids.nearest(appearance.colour)
        }
    }
}

/// Whether a name has the form `namespace:block` or `namespace:block[key=value,…]`.
pub fn is_block_state(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'/'))
    };
    let is_pair = |text: &str, between| {
        text.split_once(between).is_some_and(|(left, right)| is_word(left) && is_word(right))
    };
    let starts_with_letter = name.starts_with(|it: char| it.is_ascii_lowercase());
    starts_with_letter
        && match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((block, list)) => {
                is_pair(block, ':') && list.split(',').all(|it| is_pair(it, '='))
            }
            None => is_pair(name, ':'),
        }
}

impl Schematic {
    /// Copies the voxels of a source that are inside `within`. If the source has blocks, they get the states
    /// by which its catalogue knows them. A material keeps the name that `name_of` gives it, if that is a
    /// block state with a namespace. `step` is called for each chunk, and can stop the work.
    pub fn from_voxels(
        source: &dyn Source,
        within: Aabb,
        name_of: impl Fn(u16) -> String,
        mut step: impl FnMut() -> io::Result<()>,
    ) -> Result<Self, SchematicError> {
        let chooser = BlockChooser::new();
        let mut states = PaletteBuilder::default();
        let mut grid = SparseGrid::default();
        // The grid's value for each material, or for each block id, once that has been met.
        let mut values = vec![None; 1 << 16];
        values[0] = Some(AIR);
        let mut has_named_blocks = source.catalogue().is_some();
        let mut chunk = Chunk::default();
        let mut cells = Vec::new();
        let chunks = |column: IVec2| source.chunks_in_column(column, within);
        for key in source.columns(within).flat_map(chunks) {
            step()?;
            source.read(key, &mut chunk).map_err(|error| match error {
                ReadError::NotYet => io::Error::other("the scene changed while it was read"),
                ReadError::Failed(cause) => io::Error::other(cause),
            })?;
            let padded = Aabb::of_padded_chunk(key);
            let area = padded.grown(-1).intersection(within);
            if area.is_empty() {
                continue;
            }
            let rows = padded.row_ranges(area);
            cells.clear();
            match &chunk {
                Chunk::Uniform { material: 0, .. } => continue,
                &Chunk::Uniform { material, .. } => cells.resize(area.volume(), material.into()),
                Chunk::Materials(materials) => cells.extend(
                    rows.flat_map(|row| &materials.as_bytes()[row]).map(|&it| u16::from(it)),
                ),
                Chunk::WideMaterials(wide) => cells.extend(rows.flat_map(|row| &wide[row])),
                Chunk::Blocks(blocks) => cells.extend(rows.flat_map(|row| &blocks.ids[row])),
            }
            for cell in &mut cells {
                let value = &mut values[usize::from(*cell)];
                if value.is_none() {
                    *value = Some(states.add(match source.catalogue() {
                        Some(catalogue) => catalogue.snapshot().state(*cell).to_string(),
                        None => match name_of(*cell) {
                            name if is_block_state(&name) => {
                                has_named_blocks = true;
                                name
                            }
                            _ => chooser.block_for(source.palette()[*cell]).to_owned(),
                        },
                    })?);
                }
                *cell = value.unwrap_or(AIR);
            }
            grid.paste(area, &cells)?;
        }
        // Names may be from any release. With no version, they are converted to the latest's.
        let version = (!has_named_blocks).then_some(VERSION);
        Ok(Self::new(grid, states.into_list(None), version))
    }
}
