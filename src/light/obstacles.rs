//! Reads the obstacles of a source's chunks, and gives their lamps colours.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use bitvox_core::{Aabb, Appearance, Chunk, ChunkKey, ReadError, Source, read_chunk};
use bitvox_mesh::lighting::{self, IdRows};
use bitvox_mesh::{AIR, BlockEntry, CHUNK, Id, Layout, LightBlocking, srgb_bytes_to_linear};
use glam::{IVec3, Vec3};

use super::coverage::SIDE;

/// The voxels of one chunk that block light, or that emit red, green and blue light.
pub(super) type Obstacles = lighting::Obstacles<3>;
type LightProperties = lighting::LightProperties<3>;

/// The obstacles of the chunks that have been read, by chunk index.
#[derive(Default)]
pub(super) struct ObstacleCache(pub HashMap<IVec3, Obstacles>);

impl ObstacleCache {
    pub fn get_or_read(
        &mut self,
        source: &dyn Source,
        index: IVec3,
    ) -> Result<&Obstacles, ReadError> {
        Ok(match self.0.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(read_obstacles(source, index)?),
        })
    }
}

/// The red, green and blue levels of a lamp whose strongest channel has the level `brightest`.
/// Weaker channels fade out sooner, so they are boosted a little.
fn lamp_levels(colour: Vec3, brightest: f32) -> [u8; 3] {
    (colour / colour.max_element()).to_array().map(|share| (brightest + 24.0 * share.log2()) as u8)
}

/// The light properties of a palette material. The shader halves the brightness every 42.5 levels.
fn material_properties(material: u16, appearance: &Appearance) -> LightProperties {
    let is_air = material == u16::from(AIR);
    let is_solid = !is_air && !appearance.is_translucent();
    let lamp = (!is_air && appearance.is_emissive()).then(|| {
        let colour = Vec3::from(appearance.linear_colour());
        let strength = colour.max_element() * appearance.emission / 4.0;
        lamp_levels(colour, (255.0 + 42.5 * strength.log2()).min(255.0))
    });
    LightProperties {
        blocking: if is_solid { LightBlocking::Solid } else { LightBlocking::Clear },
        closed_sides: 0,
        lamp,
    }
}

/// The light properties of a Minecraft block. As in the game, each of a block's light levels adds
/// about one block of reach.
fn block_properties(block: &BlockEntry) -> LightProperties {
    let (level, colour) = block.lamp;
    LightProperties::from_block(block, || {
        lamp_levels(srgb_bytes_to_linear(colour), 30.0 + 12.0 * f32::from(level))
    })
}

/// Reads the obstacles of the chunk at `index`.
pub(super) fn read_obstacles(source: &dyn Source, index: IVec3) -> Result<Obstacles, ReadError> {
    let key = ChunkKey { index, level: 0, cell_shape: source.policy().cell_shape };
    let material = |id: u16| material_properties(id, &source.palette()[id]);
    Ok(match (read_chunk(source, key)?, source.catalogue()) {
        // No voxel of a uniform chunk touches air, so no lamps are listed for it.
        (Chunk::Uniform { material: id, .. }, _) => {
            let mut obstacles = Obstacles::default();
            obstacles.fill([CHUNK; 3], material(id.into()));
            obstacles
        }
        (Chunk::Materials(chunk), _) => scan(chunk.as_bytes(), 256, usize::from, material),
        (Chunk::WideMaterials(cells), _) => {
            scan(&cells[..], source.palette().appearances().len(), usize::from, material)
        }
        (Chunk::Blocks(chunk), catalogue) => {
            let catalogue = catalogue.expect("blocks come from a catalogue").snapshot();
            let ids = chunk.rows().as_flattened();
            let index = |id| catalogue.entry_index(id);
            scan(ids, catalogue.ids().len(), index, |id| block_properties(&catalogue[id]))
        }
    })
}

/// Scans a padded chunk. `index` gives each id a number below `id_count`, and `properties` is called
/// once per id.
fn scan<T: Id>(
    ids: &[T],
    id_count: usize,
    index: impl Fn(u16) -> usize,
    properties: impl Fn(u16) -> LightProperties,
) -> Obstacles {
    let inner = Layout { size: [CHUNK; 3], ..Layout::CHUNK };
    let rows = IdRows::new(&ids[inner.index([1; 3])..], inner);
    let mut known = vec![None; id_count];
    let mut obstacles = Obstacles::default();
    obstacles
        .scan(rows, |id| Some(*known[index(id)].get_or_insert_with(|| properties(id))))
        .expect("every id has properties");
    obstacles
}

/// The bounding box of the voxels whose solidity or lamps differ between two versions of the chunk
/// at `index`.
pub(super) fn changed_obstacles(old: &Obstacles, new: &Obstacles, index: IVec3) -> Option<Aabb> {
    let rows = old.solid_rows().zip(new.solid_rows()).zip(0..).filter(|((a, b), _)| a != b);
    let rows = rows.map(|((a, b), row)| {
        let end = |x: u32| IVec3::new(x as i32, row / SIDE, row % SIDE);
        [end((a ^ b).trailing_zeros()), end((a ^ b).ilog2())]
    });
    let [ours, theirs] = [old, new].map(|chunk| HashSet::<_>::from_iter(&chunk.lamps));
    let lamps =
        ours.symmetric_difference(&theirs).map(|lamp| [IVec3::from(lamp.0.map(i32::from)); 2]);
    rows.chain(lamps)
        .map(|[a, b]| Aabb::from_corners(index * SIDE + a, index * SIDE + b))
        .reduce(Aabb::union)
}
