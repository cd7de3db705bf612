//! Frame timings, averaged a few times per second so that the numbers are steady enough to
//! read.

use std::time::Duration;

use super::units::milliseconds;
use crate::render::{GpuTimes, Stage};
use crate::stream::{Percentiles, Timings, World};

/// The time over which frames are averaged.
const PERIOD: Duration = Duration::from_millis(400);
/// The number of frames in the frame time graph.
const HISTORY: usize = 180;

/// The mean frame times over the last `PERIOD`, in milliseconds, and the chunk timings at the end
/// of that period.
#[derive(Default)]
pub(crate) struct FrameAverages {
    pub frame: f32,
    pub cpu: f32,
    /// The GPU time of each [`Stage`], or `None` if the GPU has no timestamps.
    pub gpu: Option<[f32; Stage::ALL.len()]>,
    pub mesh: Percentiles,
    /// The mean time to mesh a chunk, in microseconds.
    pub mean_mesh: f32,
    pub generate: Percentiles,
}

/// Collects the timings of frames for the HUD.
pub(crate) struct FrameMeter {
    pub averages: FrameAverages,
    /// Milliseconds from each frame to the next.
    pub intervals: Timings,
    /// The most chunks that were queued at once since the view was last complete. The progress bar
    /// uses it as its total.
    pub longest_queue: usize,
    /// The length of the current period so far. `cpu` and `gpu` hold the times of its frames.
    elapsed: Duration,
    cpu: Vec<Duration>,
    gpu: Vec<GpuTimes>,
}

impl Default for FrameMeter {
    fn default() -> Self {
        Self {
            averages: FrameAverages::default(),
            intervals: Timings::new(HISTORY),
            longest_queue: 0,
            elapsed: Duration::ZERO,
            cpu: Vec::new(),
            gpu: Vec::new(),
        }
    }
}

impl FrameMeter {
    pub fn gpu_frame(&mut self, times: GpuTimes) {
        self.gpu.push(times);
    }

    pub fn end_frame(&mut self, world: &World, interval: Duration, cpu: Duration) {
        self.intervals.push(milliseconds(interval));
        self.elapsed += interval;
        self.cpu.push(cpu);
        self.longest_queue =
            if world.is_complete() { 0 } else { self.longest_queue.max(world.pending_chunks()) };
        if self.elapsed < PERIOD {
            return;
        }
        let frames = self.cpu.len() as f32;
        let timed = self.gpu.len() as f32;
        let mean = |stage| self.gpu.iter().map(|times| times[stage]).sum::<f32>() / timed;
        self.averages = FrameAverages {
            frame: milliseconds(self.elapsed) / frames,
            cpu: milliseconds(self.cpu.drain(..).sum()) / frames,
            gpu: (timed > 0.0).then(|| Stage::ALL.map(mean)).or(self.averages.gpu),
            mesh: world.mesh_times().summary(),
            mean_mesh: world.mesh_times().trimmed_mean(),
            generate: world.generate_times().summary(),
        };
        self.gpu.clear();
        self.elapsed = Duration::ZERO;
    }
}
