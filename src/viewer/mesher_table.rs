//! The figures of the table that compares the meshers. While the table is open, the meshers are timed again
//! whenever the camera comes to rest.

use std::collections::HashMap;

use anyhow::Result;
use bitvox_mesh::Algorithm;
use glam::{DVec3, UVec2};

use super::comparison::Comparison;
use super::options::Options;
use super::scores::Scores;
use super::session::Session;
use crate::render::{Camera, GpuTimes};
use crate::stream::{MeshSettings, Timings, ViewRange};

/// Everything that decides which chunks are shown. The scores are out of date once it changes.
#[derive(Clone, Copy, PartialEq)]
struct ChunkSetKey {
    position: DVec3,
    range: ViewRange,
    world_version: u64,
    is_full_size: bool,
}

/// The state of the table that compares the meshers.
#[derive(Default)]
pub(crate) struct MesherTable {
    pub is_open: bool,
    /// The chunks that were shown in the last frame.
    chunks: Option<ChunkSetKey>,
    comparison: Option<Comparison>,
    /// The result of the last comparison, and the number of chunks that it covered.
    pub outcome: Option<(Result<Scores>, u64)>,
    /// Whether `outcome` was measured on the chunks that are shown now.
    pub is_current: bool,
    /// Everything that the GPU frame time depends on, except the mesher and ambient occlusion.
    frame_key: Option<(Camera, Options, UVec2)>,
    /// Recent GPU frame times in milliseconds, for each mesher with and without ambient occlusion.
    frames: HashMap<(Algorithm, bool), Timings>,
    /// The row to which new GPU frame times are added, and the render scale that a frame must have
    /// to be counted. It is `None` while the view changes or loads, or a comparison is running.
    showing: Option<((Algorithm, bool), f32)>,
}

impl MesherTable {
    pub fn forget(&mut self) {
        *self = Self { is_open: self.is_open, ..Self::default() };
    }

    /// Starts, polls or cancels the comparison as the view changes. Call it once per frame.
    pub fn follow(&mut self, session: &Session, size: UVec2) {
        let camera = session.camera();
        let options = session.options();
        let chunks = ChunkSetKey {
            position: camera.position,
            range: options.range,
            world_version: session.world().shown_version(),
            is_full_size: session.is_full_size(),
        };
        if self.chunks.replace(chunks) != Some(chunks) {
            self.comparison = None;
            self.is_current = false;
            self.frames.clear();
        } else if !self.is_open {
            self.comparison = None;
        } else if let Some(comparison) = &mut self.comparison {
            if let Some(outcome) = comparison.poll() {
                self.outcome = Some((outcome, comparison.progress()[1]));
                self.comparison = None;
                self.is_current = true;
                log::info!("meshers compared");
            }
        } else if !self.is_current && session.is_complete() && session.is_full_size() {
            self.comparison = Some(Comparison::start(session));
        }

        let meshing =
            MeshSettings { draw_mode: options.meshing.draw_mode, ..MeshSettings::default() };
        let frame_key = (camera, Options { meshing, ..options }, size);
        let is_steady = self.frame_key.replace(frame_key) == Some(frame_key);
        if !is_steady {
            self.frames.clear();
        }
        let showing = session.world().completed_meshing();
        let showing = showing.filter(|_| is_steady && self.comparison.is_none());
        self.showing =
            showing.map(|meshing| ((meshing.algorithm, meshing.ao), options.scale.at_rest()));
    }

    pub fn gpu_frame(&mut self, times: GpuTimes) {
        if let Some((mesher, _)) = self.showing.filter(|showing| showing.1 == times.scale) {
            self.frames.entry(mesher).or_insert_with(|| Timings::new(30)).push(times.total());
        }
    }

    /// The scores, if they were measured on the chunks that are shown now.
    pub fn current_scores(&self) -> Option<&Scores> {
        self.outcome.as_ref().filter(|_| self.is_current)?.0.as_ref().ok()
    }

    /// The chunks that are done and their total number, while the meshers are being timed.
    pub fn progress(&self) -> Option<[u64; 2]> {
        self.comparison.as_ref().map(Comparison::progress)
    }

    /// The median GPU time of a frame with one mesher's meshes, in milliseconds, if it is known.
    pub fn frame_time(&self, algorithm: Algorithm, ao: bool) -> Option<f32> {
        Some(self.frames.get(&(algorithm, ao))?.summary().p50)
    }
}
