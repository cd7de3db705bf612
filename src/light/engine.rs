//! Keeps the light of each brick (a chunk-sized box of voxels) up to date as the camera moves and
//! voxels change. The engine is moved to a worker for each job and then moved back, so it needs no
//! lock.

use std::collections::{HashMap, HashSet};

use bitvox_core::{Aabb, ChunkKey, ReadError, Source};
use bitvox_mesh::lighting::SkyHeightmap;
use glam::{IVec2, IVec3, Vec2Swizzles, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::coverage::{LightCoverage, SIDE, brick_bounds};
use super::heightmap::{changed_sky, compute_heightmap};
use super::obstacles::{ObstacleCache, changed_obstacles, read_obstacles};
use super::texels::{BrickSolver, LightTexels, Neighbours, REACH};

/// New light for a part of a brick.
#[derive(Debug, Serialize, Deserialize)]
pub struct LightUpdate {
    /// The index of the brick.
    pub brick: IVec3,
    /// The updated box, relative to the first voxel of the brick's padding. A brick's first update
    /// covers all 64³ voxels.
    pub part: Aabb,
    /// The light for the voxels in `part`.
    pub texels: LightTexels,
}

/// Computes the voxel light of one source incrementally. Its caches are left out when it is
/// serialised.
#[derive(Default, Serialize, Deserialize)]
pub struct LightEngine {
    coverage: Option<LightCoverage>,
    #[serde(skip)]
    chunks: ObstacleCache,
    #[serde(skip)]
    heightmaps: HashMap<IVec2, SkyHeightmap>,
    /// The bricks that have been lit, each with the box of its voxels whose light is out of date,
    /// if any.
    lit_bricks: HashMap<IVec3, Option<Aabb>>,
    /// The indices of chunks that may have changed since they were read.
    dirty_chunks: Vec<IVec3>,
    /// The chunk columns whose heightmaps may have changed.
    dirty_columns: HashSet<IVec2>,
    #[serde(skip)]
    solver: BrickSolver,
    updates: Vec<LightUpdate>,
}

impl LightEngine {
    /// Sets the volume in which light is computed, and drops the bricks and cached chunks outside
    /// it.
    pub fn set_coverage(&mut self, coverage: LightCoverage) {
        let previous = self.coverage.replace(coverage).map(|previous| previous.first_brick);
        if previous != Some(coverage.first_brick) {
            let chunks = coverage.chunks();
            self.lit_bricks.retain(|&brick, _| coverage.bricks().contains(brick));
            self.chunks.0.retain(|&index, _| chunks.contains(index));
            let same_height = previous.is_some_and(|previous| previous.y == coverage.first_brick.y);
            self.heightmaps.retain(|column, _| {
                same_height && chunks.contains(column.xxy().with_y(chunks.low.y))
            });
        }
    }

    /// Swaps in the caches of `earlier`, an older copy of this engine, since serialisation leaves
    /// them out. This is valid only for a source whose full-resolution chunks never change.
    pub fn take_caches_from(&mut self, earlier: &mut Self) {
        if let Some(coverage) = self.coverage {
            earlier.set_coverage(coverage);
        }
        std::mem::swap(&mut self.chunks, &mut earlier.chunks);
        std::mem::swap(&mut self.heightmaps, &mut earlier.heightmaps);
        std::mem::swap(&mut self.solver, &mut earlier.solver);
    }

    /// Records that the source has changed in these chunks, so that their light is recomputed.
    pub fn invalidate(&mut self, changed: &[ChunkKey]) {
        let Some(chunks) = self.coverage.map(LightCoverage::chunks) else { return };
        // Chunks above the volume matter too, because they can hide the sky.
        let relevant = chunks.with_y_range(chunks.low.y, i32::MAX);
        for key in changed.iter().filter(|key| key.level == 0 && relevant.contains(key.index)) {
            self.dirty_chunks.push(key.index);
            self.dirty_columns.insert(key.index.xz());
        }
    }

    /// Whether every brick is lit and up to date.
    pub fn is_done(&self) -> bool {
        let bricks = self.coverage.map_or(0, |coverage| coverage.bricks().volume());
        self.lit_bricks.len() == bricks
            && self.dirty_columns.is_empty()
            && self.lit_bricks.values().all(Option::is_none)
    }

    /// Takes the light that has been computed since the last call, oldest first.
    pub fn take_updates(&mut self) -> Vec<LightUpdate> {
        std::mem::take(&mut self.updates)
    }

    /// Recomputes the light that is out of date, then lights up to `max_new_bricks` more bricks,
    /// nearest first. It is safe to call again after an error.
    pub fn update(&mut self, source: &dyn Source, max_new_bricks: usize) -> Result<(), ReadError> {
        let Some(coverage) = self.coverage else { return Ok(()) };
        self.find_changes(source, coverage)?;
        let stale = Vec::from_iter(
            self.lit_bricks.iter().filter_map(|(&brick, &part)| Some((brick, part?))),
        );
        let mut new = Vec::from_iter(
            coverage.bricks().cells().filter(|brick| !self.lit_bricks.contains_key(brick)),
        );
        new.sort_by_key(|&brick| brick_bounds(brick).distance_to(coverage.centre) as u32);
        for (brick, part) in stale {
            self.light_part(source, coverage, brick, part)?;
        }
        for brick in new.into_iter().take(max_new_bricks) {
            self.light_part(source, coverage, brick, brick_bounds(brick).grown(1))?;
        }
        Ok(())
    }

    /// Reads the dirty chunks and columns again, and marks the light around any differences as
    /// stale.
    fn find_changes(
        &mut self,
        source: &dyn Source,
        coverage: LightCoverage,
    ) -> Result<(), ReadError> {
        while let Some(&index) = self.dirty_chunks.last() {
            if let Some(old) = self.chunks.0.get_mut(&index) {
                let before = std::mem::replace(old, read_obstacles(source, index)?);
                let changed = changed_obstacles(&before, old, index);
                self.mark_stale(changed);
            }
            self.dirty_chunks.pop();
        }
        let chunks = coverage.chunks();
        while let Some(&column) = self.dirty_columns.iter().next() {
            let changed = match self.heightmaps.get_mut(&column) {
                Some(old) => {
                    let new = compute_heightmap(
                        source,
                        &mut self.chunks,
                        column,
                        chunks.low.y..chunks.high.y,
                    )?;
                    changed_sky(&std::mem::replace(old, new), old, column)
                }
                None => Some(
                    Aabb { low: column.xxy() * SIDE, high: (column.xxy() + 1) * SIDE }
                        .with_y_range(chunks.low.y * SIDE, chunks.high.y * SIDE),
                ),
            };
            self.mark_stale(changed);
            self.dirty_columns.remove(&column);
        }
        Ok(())
    }

    /// Marks as stale all light within reach of a box of changed voxels.
    fn mark_stale(&mut self, changed: Option<Aabb>) {
        let Some(changed) = changed else { return };
        for (&brick, stale) in &mut self.lit_bricks {
            let part = brick_bounds(brick).grown(1).intersection(changed.grown(REACH));
            if !part.is_empty() {
                *stale = Some(stale.map_or(part, |stale| stale.union(part)));
            }
        }
    }

    /// Computes the light for `part` of a brick, reading any chunks that are not cached.
    fn light_part(
        &mut self,
        source: &dyn Source,
        coverage: LightCoverage,
        brick: IVec3,
        part: Aabb,
    ) -> Result<(), ReadError> {
        let indices: [IVec3; 8] = std::array::from_fn(|n| {
            brick - 1 + (IVec3::splat(n as i32) >> IVec3::new(0, 2, 1) & 1)
        });
        for index in indices {
            self.chunks.get_or_read(source, index)?;
            if !self.heightmaps.contains_key(&index.xz()) {
                let layers = coverage.chunks().low.y..coverage.chunks().high.y;
                self.heightmaps.insert(
                    index.xz(),
                    compute_heightmap(source, &mut self.chunks, index.xz(), layers)?,
                );
            }
        }
        let neighbours = Neighbours {
            corner: indices[0] * SIDE,
            chunks: indices.map(|index| &self.chunks.0[&index]),
            heightmaps: std::array::from_fn(|n| &self.heightmaps[&indices[n].xz()]),
        };
        let texels = neighbours.light(part, &mut self.solver);
        let first = brick_bounds(brick).low - 1;
        self.updates.push(LightUpdate {
            brick,
            part: Aabb { low: part.low - first, high: part.high - first },
            texels,
        });
        self.lit_bricks.insert(brick, None);
        Ok(())
    }
}
