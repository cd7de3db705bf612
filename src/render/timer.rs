//! Times passes on the GPU, and reads the results back without waiting for them.
//!
//! A frame's timestamps are resolved by the first frame after it has finished. In its own submission,
//! Metal would give those of an earlier frame.

use std::collections::VecDeque;
use std::ops::Index;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use strum::{IntoStaticStr, VariantArray};
use wgpu::BufferUsages;

use super::Gpu;

const MOST_PASSES: u32 = 32;
const BYTES: u64 = 2 * MOST_PASSES as u64 * 8;
/// How many frames' timestamps may be on their way. Each has a query set, and Metal allows 32.
const MOST_FRAMES: usize = 8;

/// A part of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    /// Drawing the shadow maps.
    Shadows,
    /// The depth pyramid, and testing quads against it.
    Culling,
    /// Drawing opaque quads.
    Opaque,
    /// The map of turf. What grows on it is drawn with the opaque quads.
    Plants,
    /// Adding up soft light.
    Gather,
    /// Lighting each pixel or giving it the sky, blending the layers over it, and tone mapping.
    Shading,
    /// That pass, in a frame that has nothing but sky.
    Sky,
    /// Water and glass.
    Translucent,
    /// The halo round lamps.
    Glow,
    /// Shafts of sunlight.
    Shafts,
    /// Stretching a smaller frame that is not blended with others.
    Compose,
    /// Blending the frame with those before it.
    Resolve,
}

impl Stage {
    /// Every stage.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// The name in statistics.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The milliseconds that one frame spent in each stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTimes {
    stages: [f32; Stage::ALL.len()],
    /// The share of the width that it drew.
    pub scale: f32,
}

impl GpuTimes {
    /// All stages together.
    pub fn total(&self) -> f32 {
        self.stages.iter().sum()
    }
}

impl Index<Stage> for GpuTimes {
    type Output = f32;

    fn index(&self, stage: Stage) -> &f32 {
        &self.stages[stage as usize]
    }
}

/// The timestamps of one frame, on their way from the GPU.
struct Timestamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// The stage of each pair of timestamps.
    stages: Vec<Stage>,
    scale: f32,
    /// The GPU sets it. In a browser, its callback can hold none of wgpu's objects.
    is_drawn: Arc<AtomicBool>,
}

impl Timestamps {
    fn new(gpu: &Gpu) -> Self {
        let set = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MOST_PASSES,
        };
        Self {
            queries: gpu.device.create_query_set(&set),
            resolved: gpu.buffer(
                "timestamps",
                BYTES,
                BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            ),
            readable: gpu.buffer("read-back", BYTES, BufferUsages::MAP_READ),
            stages: Vec::new(),
            scale: 1.0,
            is_drawn: Arc::default(),
        }
    }

    /// Once they are mapped. A tick is so many `milliseconds`.
    fn times(&self, milliseconds: f32) -> Option<GpuTimes> {
        let ticks: Vec<[u64; 2]> =
            bytemuck::pod_collect_to_vec(&self.readable.get_mapped_range(..).ok()?[..]);
        self.readable.unmap();
        // Passes overlap on some GPUs. Each is charged for the time after the last one's end.
        let (mut times, mut last_end) = (GpuTimes { scale: self.scale, ..GpuTimes::default() }, 0);
        for (&stage, [start, end]) in self.stages.iter().zip(ticks) {
            // Metal leaves these in a sample that it did not take.
            if [start, end].iter().any(|tick| matches!(*tick, 0 | u64::MAX)) {
                continue;
            }
            times.stages[stage as usize] +=
                end.saturating_sub(start.max(last_end)) as f32 * milliseconds;
            last_end = last_end.max(end);
        }
        Some(times)
    }
}

/// Sending fails only when the renderer is gone.
pub(super) struct Timer {
    gpu: Gpu,
    /// That of the frame being recorded, if the device has timestamps.
    recording: Option<Timestamps>,
    /// Oldest first.
    submitted: VecDeque<Timestamps>,
    mapped: (Sender<Timestamps>, Receiver<Timestamps>),
    spare: Vec<Timestamps>,
    /// How many there are in all those places.
    made: usize,
    /// The latest times that nobody has asked for.
    unread: VecDeque<GpuTimes>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            recording: None,
            submitted: VecDeque::new(),
            mapped: channel(),
            spare: Vec::new(),
            made: 0,
            unread: VecDeque::new(),
        }
    }

    /// With too many on their way, the GPU is far behind, and this frame is not timed.
    pub fn begin_frame(&mut self, scale: f32) {
        self.read();
        if self.gpu.abilities.timestamps && self.spare.is_empty() && self.made < MOST_FRAMES {
            self.spare.push(Timestamps::new(&self.gpu));
            self.made += 1;
        }
        self.recording = self.spare.pop();
        if let Some(frame) = &mut self.recording {
            frame.stages.clear();
            frame.scale = scale;
        }
    }

    pub fn render_pass(&mut self, stage: Stage) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let Timestamps { queries: query_set, stages, .. } = self.recording.as_mut()?;
        let first = 2 * stages.len() as u32;
        stages.push(stage);
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub fn compute_pass(&mut self, stage: Stage) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        } = self.render_pass(stage)?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    /// Also sends for the timestamps of the frames that have finished.
    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let is_drawn = |frame: &mut Timestamps| frame.is_drawn.swap(false, Ordering::Acquire);
        while let Some(frame) = self.submitted.pop_front_if(is_drawn) {
            let taken = 0..2 * frame.stages.len() as u32;
            encoder.resolve_query_set(&frame.queries, taken, &frame.resolved, 0);
            encoder.copy_buffer_to_buffer(&frame.resolved, 0, &frame.readable, 0, BYTES);
            let (sender, readable) = (self.mapped.0.clone(), frame.readable.clone());
            encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., move |mapped| {
                drop(mapped.map(|()| sender.send(frame)))
            });
        }
        if let Some(frame) = self.recording.take() {
            let is_drawn = frame.is_drawn.clone();
            encoder.on_submitted_work_done(move || is_drawn.store(true, Ordering::Release));
            self.submitted.push_back(frame);
        }
    }

    fn read(&mut self) {
        for frame in self.mapped.1.try_iter() {
            self.unread.extend(frame.times(self.gpu.queue.get_timestamp_period() / 1e6));
            self.spare.push(frame);
        }
        self.unread.drain(..self.unread.len().saturating_sub(MOST_FRAMES));
    }

    pub fn finished(&mut self) -> impl Iterator<Item = GpuTimes> {
        self.read();
        self.unread.drain(..)
    }
}
