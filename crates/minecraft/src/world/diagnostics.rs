//! Collects the problems met in reading a dimension (damaged or unfinished chunks, blocks with no look,
//! unreadable files), and turns them into notes for the user.

use std::collections::{BTreeMap, HashMap};

use bitvox_core::Note;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::anvil::region::{REGION_CHUNKS, RegionError};
use crate::pack::LookProblems;

/// A set of the stored chunks of one region, as a bitmap. Positions are taken modulo 32, so they
/// may be world coordinates or relative to the region.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ChunkSet([u32; REGION_CHUNKS as usize]);

impl ChunkSet {
    /// Adds the stored chunk at a position.
    #[inline]
    pub fn insert(&mut self, chunk: IVec2) {
        self.0[chunk.y.rem_euclid(REGION_CHUNKS) as usize] |=
            1 << chunk.x.rem_euclid(REGION_CHUNKS);
    }

    /// Whether the set has the stored chunk at a position.
    #[inline]
    pub fn contains(self, chunk: IVec2) -> bool {
        self.0[chunk.y.rem_euclid(REGION_CHUNKS) as usize] >> chunk.x.rem_euclid(REGION_CHUNKS) & 1
            == 1
    }

    /// The number of chunks in the set.
    pub fn count(self) -> u64 {
        self.0.iter().map(|row| u64::from(row.count_ones())).sum()
    }

    /// The bitmap: a row for each z in the region, with a bit for each x.
    pub fn rows(self) -> [u32; REGION_CHUNKS as usize] {
        self.0
    }

    /// Adds all chunks of `other`, and returns how many of them are new.
    pub fn insert_all(&mut self, other: Self) -> u64 {
        let before = self.count();
        for (row, other) in self.0.iter_mut().zip(other.0) {
            *row |= other;
        }
        self.count() - before
    }
}

/// The problems met in reading all or part of one region.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Diagnostics {
    /// The chunks that are damaged. If the region file's table of chunks is damaged, only the first
    /// chunk is marked.
    pub damaged: ChunkSet,
    /// The chunks that the game has not finished generating.
    pub unfinished: ChunkSet,
    /// The blocks that do not look as they should.
    pub looks: LookProblems,
    /// Whether a later attempt may read more of the region even if the region file stays the same,
    /// as after an I/O error.
    pub is_partial: bool,
    /// The first I/O error: which file could not be read, and why.
    pub loss: Option<String>,
}

impl Diagnostics {
    /// The diagnostics of a region that cannot be opened at all.
    pub(crate) fn from_error(error: RegionError) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.add_error(IVec2::ZERO, error);
        diagnostics
    }

    pub(crate) fn add_error(&mut self, chunk: IVec2, error: RegionError) {
        self.is_partial |= !matches!(error, RegionError::Damaged);
        match error {
            RegionError::Damaged | RegionError::DamagedExternal => self.damaged.insert(chunk),
            RegionError::Io(cause) => {
                self.loss.get_or_insert(cause);
            }
        }
    }
}

/// The chunks of one region that were left out.
#[derive(Default)]
struct SkippedChunks {
    damaged: ChunkSet,
    unfinished: ChunkSet,
}

/// The problems of a whole dimension so far. A chunk that is read several times counts once.
#[derive(Default)]
pub(crate) struct DiagnosticLog {
    /// An entry for each region that has any damaged or unfinished chunks.
    skipped: HashMap<IVec2, SkippedChunks>,
    damaged: u64,
    unfinished: u64,
    looks: LookProblems,
    /// The first I/O error of each region that had one.
    losses: BTreeMap<[i32; 2], String>,
}

impl DiagnosticLog {
    pub fn add(&mut self, region: IVec2, diagnostics: &Diagnostics) {
        if diagnostics.damaged.count() + diagnostics.unfinished.count() > 0 {
            let skipped = self.skipped.entry(region).or_default();
            self.damaged += skipped.damaged.insert_all(diagnostics.damaged);
            self.unfinished += skipped.unfinished.insert_all(diagnostics.unfinished);
        }
        self.looks.insert_all(&diagnostics.looks);
        if let Some(loss) = &diagnostics.loss {
            self.losses.entry(region.into()).or_insert_with(|| loss.clone());
        }
    }

    /// Fresh diagnostics that list the blocks reported so far, so that the decoder spends no
    /// time on finding them again.
    pub fn with_reported_blocks(&self) -> Diagnostics {
        Diagnostics { looks: self.looks.clone(), ..Diagnostics::default() }
    }

    /// At most one note for each kind of problem, the most serious first.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if let Some(first) = self.losses.values().next() {
            let text = match self.losses.len() {
                1 => format!("cannot read {first}"),
                regions => format!("cannot read {regions} regions, such as {first}"),
            };
            notes.push(Note { text, is_loss: true });
        }
        if self.damaged > 0 {
            notes.push(format!("damaged chunks or regions are skipped: {}", self.damaged).into());
        }
        if self.unfinished > 0 {
            notes.push(format!("unfinished chunks are left out: {}", self.unfinished).into());
        }
        notes.extend(self.looks.notes().map(Note::from));
        notes
    }
}
