//! Maps ids that do not fit a `u16` to compact ids that do.

use std::collections::{HashMap, HashSet};

use super::array::{CHUNK_BUFFER_LEN, Integer, StridedArray};
use super::error::{MAX_IDS, VolumeError};
use super::threads::run_parallel;

/// A two-way map between an array's ids and compact `u16` ids. Air is 0. The translucent ids come
/// next, since a mesher is fastest when they form one range.
pub(super) struct IdMap {
    /// The array's id for each compact id.
    pub ids: Vec<u64>,
    compact_ids: HashMap<u64, u16>,
}

impl IdMap {
    /// Scans all of `array` for its distinct ids. `translucent` must be sorted.
    pub fn new<T: Integer>(
        array: &StridedArray<T>,
        translucent: &[u64],
        threads: u64,
        check_cancelled: impl Fn() -> Result<(), VolumeError> + Sync,
    ) -> Result<Self, VolumeError> {
        let check = |count| if count > 1 + MAX_IDS { Err(VolumeError::TooManyIds) } else { Ok(()) };
        let collect_ids = |found: &mut HashSet<u64>, corner| {
            check_cancelled()?;
            let mut last = 0;
            array.copy_chunk(corner, &mut [(); CHUNK_BUFFER_LEN], |id| {
                if id != last {
                    last = id;
                    found.insert(id);
                }
            });
            check(found.len())
        };
        let found =
            run_parallel(array.chunk_corners(), threads, || HashSet::from([0]), collect_ids)?;
        let mut ids = Vec::from_iter(found.into_iter().flatten());
        ids.sort_unstable();
        ids.dedup();
        check(ids.len())?;
        let (mut ids, opaque): (Vec<u64>, Vec<u64>) =
            ids.iter().partition(|&id| *id == 0 || translucent.binary_search(id).is_ok());
        ids.extend(opaque);
        Ok(Self { compact_ids: ids.iter().copied().zip(0..=u16::MAX).collect(), ids })
    }

    pub fn get(&self, id: u64) -> Option<u16> {
        self.compact_ids.get(&id).copied()
    }

    /// Returns a function from an array id to its compact id. It caches the last id, so runs of one
    /// id are fast.
    pub fn lookup(&self) -> impl FnMut(u64) -> u16 {
        let mut last = (0, 0);
        move |id| {
            if id != last.0 {
                last = (id, self.get(id).unwrap_or(0));
            }
            last.1
        }
    }
}
