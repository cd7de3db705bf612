//! Frame measurements, summed up a few times a second so that they can be read.

use std::time::Duration;

use web_time::Instant;

use crate::render::{GpuTimes, Stage};
use crate::viewer::units::milliseconds;
use crate::world::{Summary, Timings, World};

const PERIOD: Duration = Duration::from_millis(400);
/// The frames in the graph.
pub(super) const HISTORY: usize = 180;

/// Means over the last period, in milliseconds, and the world's timings at its end.
#[derive(Default)]
pub(super) struct Reading {
    pub frame: f32,
    pub cpu: f32,
    /// For each [`Stage`], if the device can tell.
    pub gpu: Option<[f32; Stage::ALL.len()]>,
    pub mesh: Summary,
    pub generate: Summary,
}

pub(super) struct Meter {
    pub reading: Reading,
    /// Milliseconds from each frame to the next.
    pub intervals: Timings,
    /// The most chunks that have been waiting since the view was last complete.
    pub longest_queue: usize,
    last_frame: Instant,
    period_start: Instant,
    cpu: Vec<Duration>,
    gpu: Vec<GpuTimes>,
}

impl Default for Meter {
    fn default() -> Self {
        Self {
            reading: Reading::default(),
            intervals: Timings::new(HISTORY),
            longest_queue: 0,
            last_frame: Instant::now(),
            period_start: Instant::now(),
            cpu: Vec::new(),
            gpu: Vec::new(),
        }
    }
}

impl Meter {
    pub fn gpu_frame(&mut self, times: GpuTimes) {
        self.gpu.push(times);
    }

    pub fn end_frame(&mut self, world: &World, cpu: Duration) {
        let now = Instant::now();
        self.intervals.push(milliseconds(now - std::mem::replace(&mut self.last_frame, now)));
        self.cpu.push(cpu);
        self.longest_queue =
            if world.is_complete() { 0 } else { self.longest_queue.max(world.waiting()) };
        if now - self.period_start < PERIOD {
            return;
        }
        let (frames, timed) = (self.cpu.len() as f32, self.gpu.len() as f32);
        let mean = |stage| self.gpu.iter().map(|times| times[stage]).sum::<f32>() / timed;
        self.reading = Reading {
            frame: milliseconds(now - self.period_start) / frames,
            cpu: milliseconds(self.cpu.drain(..).sum()) / frames,
            gpu: (timed > 0.0).then(|| Stage::ALL.map(mean)).or(self.reading.gpu),
            mesh: world.mesh_times().summary(),
            generate: world.generate_times().summary(),
        };
        self.gpu.clear();
        self.period_start = now;
    }
}
