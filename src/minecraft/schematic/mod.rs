//! A schematic: a box of blocks that has been saved to share. `sponge` reads the format, and
//! `source` shows what has been read.

mod source;
mod sponge;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use glam::{I64Vec3, IVec3};

pub use self::source::Build;
use super::census::is_air;
use crate::files::{Files, has_ending};
use crate::pack::Climate;
use crate::voxel::Extent;

/// The most blocks in its box, air included.
const MOST_BLOCKS: i64 = 1 << 27;
/// The most that its file may unpack to.
const MOST_BYTES: u64 = 512 << 20;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// Why a file gives no schematic. The caller names it.
#[derive(Debug, thiserror::Error)]
pub enum SchematicError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is damaged or cut short: {0}")]
    Damaged(&'static str),
    #[error("it is not a schematic in a format that can be read")]
    Unknown,
    #[error("it unpacks to more than {} MiB, the most for a schematic", MOST_BYTES >> 20)]
    TooLong,
    #[error("it is {} by {} by {} blocks, and a schematic may have {MOST_BLOCKS} in all", .0.x, .0.y, .0.z)]
    TooLarge(I64Vec3),
}

/// A box of blocks, by their states.
pub struct Schematic {
    /// Where its cells are.
    extent: Extent,
    /// Such as `minecraft:oak_stairs[facing=east]`.
    states: Vec<String>,
    /// Places among those, with x running fastest, then z.
    cells: Vec<u16>,
    /// For each column, unless it has no biomes.
    climates: Vec<Climate>,
    /// The `DataVersion` of the game that it is for.
    pub version: Option<i64>,
}

/// The box of a size, if a schematic may have that.
fn checked(size: I64Vec3) -> Result<Extent, SchematicError> {
    let volume =
        size.to_array().into_iter().try_fold(1, |all: i64, side| all.checked_mul(side.max(1)));
    match volume {
        _ if size.min_element() < 0 => Err(SchematicError::Damaged("its size is negative")),
        Some(..=MOST_BLOCKS) => Ok(Extent { low: IVec3::ZERO, high: size.as_ivec3() }),
        _ => Err(SchematicError::TooLarge(size)),
    }
}

fn name_of(state: &str) -> &str {
    state.split('[').next().unwrap_or(state).trim()
}

/// Whether a file is meant as a schematic: by its name, or else because it is packed as they are.
pub(crate) fn is_for_a_schematic(files: &dyn Files, path: &Path) -> bool {
    has_ending(path, &["schem"]) && !files.is_folder(path)
        || !has_ending(path, &["dat", "dat_old"])
            && files.read(path, 2).is_ok_and(|start| start == GZIP)
}

impl Schematic {
    /// Its lowest block is at the origin.
    pub fn open(files: &dyn Files, path: &Path) -> Result<Self, SchematicError> {
        let mut bytes = files.read(path, MOST_BYTES + 1)?;
        if bytes.starts_with(&GZIP) {
            let packed = std::mem::take(&mut bytes);
            let unpacked = flate2::read::GzDecoder::new(&packed[..])
                .take(MOST_BYTES + 1)
                .read_to_end(&mut bytes);
            unpacked.map_err(|_| SchematicError::Damaged("it cannot be unpacked"))?;
        }
        match bytes.len() as u64 {
            ..=MOST_BYTES => Self::parse(&bytes),
            _ => Err(SchematicError::TooLong),
        }
    }

    /// The same, from its unpacked bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, SchematicError> {
        let mut schematic = sponge::read(bytes)?;
        let lowest = schematic.count(Extent::EVERYWHERE).0.unwrap_or_default().low;
        let Extent { low, high } = schematic.extent;
        schematic.extent = Extent { low: low - lowest, high: high - lowest };
        Ok(schematic)
    }

    /// Of what is in a box: the box round the blocks, and how many there are of each name. Air does
    /// not count.
    pub fn count(&self, within: Extent) -> (Option<Extent>, BTreeMap<String, u64>) {
        let is_block = Vec::from_iter(self.states.iter().map(|state| !is_air(name_of(state))));
        let (mut counts, mut bounds) = (vec![0; is_block.len()], None::<Extent>);
        let within = Some(within.overlap(self.extent)).filter(|within| !within.is_empty());
        for (first, row) in
            within.into_iter().flat_map(|it| it.rows().zip(self.extent.places_of(it)))
        {
            let mut x = first.x;
            for run in self.cells[row].chunk_by(u16::eq) {
                let ends =
                    Extent::spanning(first.with_x(x), first.with_x(x + run.len() as i32 - 1));
                x += run.len() as i32;
                if is_block[usize::from(run[0])] {
                    counts[usize::from(run[0])] += run.len() as u64;
                    bounds = Some(bounds.map_or(ends, |bounds| bounds.hull(ends)));
                }
            }
        }
        let mut names = BTreeMap::new();
        for (state, count) in self.states.iter().zip(counts).filter(|it| it.1 > 0) {
            *names.entry(name_of(state).chars().take(256).collect()).or_default() += count;
        }
        (bounds, names)
    }
}
