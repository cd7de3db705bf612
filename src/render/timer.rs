//! Times passes on the GPU, and reads the results back without waiting for them.

use std::ops::Index;
use std::sync::mpsc::{Receiver, Sender, channel};

use wgpu::BufferUsages;

use super::Gpu;

const MOST_PASSES: u32 = 32;
const BYTES: u64 = 2 * MOST_PASSES as u64 * 8;

/// A part of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Drawing the shadow maps.
    Shadows,
    /// The depth pyramid, and testing draws against it.
    Culling,
    /// Drawing and shading opaque quads.
    Opaque,
    /// The sky and its clouds.
    Sky,
    /// Water and glass.
    Translucent,
    /// Averaging multisampled targets.
    Resolve,
    /// Blending and tone mapping.
    Compose,
}

impl Stage {
    /// Every stage.
    pub const ALL: [Self; 7] = [
        Self::Shadows,
        Self::Culling,
        Self::Opaque,
        Self::Sky,
        Self::Translucent,
        Self::Resolve,
        Self::Compose,
    ];

    /// The name in statistics.
    pub fn name(self) -> &'static str {
        ["shadows", "culling", "opaque", "sky", "translucent", "resolve", "compose"][self as usize]
    }
}

/// The milliseconds that one frame spent in each stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTimes([f32; Stage::ALL.len()]);

impl GpuTimes {
    /// All stages together.
    pub fn total(&self) -> f32 {
        self.0.iter().sum()
    }
}

impl Index<Stage> for GpuTimes {
    type Output = f32;

    fn index(&self, stage: Stage) -> &f32 {
        &self.0[stage as usize]
    }
}

/// A mapped buffer of timestamps, and the stage of each pair in it.
type Landed = (wgpu::Buffer, Vec<Stage>);

pub(super) struct Timer {
    gpu: Gpu,
    /// The queries and the buffer that they resolve to, if the device has timestamps.
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    stages: Vec<Stage>,
    spare: Vec<wgpu::Buffer>,
    landed: (Sender<Landed>, Receiver<Landed>),
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        let queries = gpu.abilities.timestamps.then(|| {
            let set = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MOST_PASSES,
            };
            let resolved = gpu.buffer(
                "timestamps",
                BYTES,
                BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            );
            (gpu.device.create_query_set(&set), resolved)
        });
        Self { gpu: gpu.clone(), queries, stages: Vec::new(), spare: Vec::new(), landed: channel() }
    }

    pub fn begin_frame(&mut self) {
        self.stages.clear();
    }

    pub fn render_pass(&mut self, stage: Stage) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, _) = self.queries.as_ref()?;
        let first = 2 * self.stages.len() as u32;
        self.stages.push(stage);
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

    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Some((set, resolved)) = &self.queries else { return };
        let buffer = self
            .spare
            .pop()
            .unwrap_or_else(|| self.gpu.buffer("read-back", BYTES, BufferUsages::MAP_READ));
        encoder.resolve_query_set(set, 0..2 * self.stages.len() as u32, resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, &buffer, 0, BYTES);
        let (sender, landed) = (self.landed.0.clone(), (buffer.clone(), self.stages.clone()));
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| {
            // Sending fails only when the renderer is gone.
            drop(mapped.map(|()| sender.send(landed)));
        });
    }

    pub fn finished(&mut self) -> impl Iterator<Item = GpuTimes> {
        let milliseconds = self.gpu.queue.get_timestamp_period() / 1e6;
        let spare = &mut self.spare;
        self.landed.1.try_iter().filter_map(move |(buffer, stages)| {
            let ticks: Vec<[u64; 2]> =
                bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).ok()?[..]);
            buffer.unmap();
            spare.push(buffer);
            // Passes overlap on some GPUs. Each is charged for the time after the last one's end.
            let (mut times, mut last_end) = (GpuTimes::default(), 0);
            for (stage, [start, end]) in stages.into_iter().zip(ticks) {
                // Metal leaves these in a sample that it did not take.
                if [start, end].iter().any(|tick| matches!(*tick, 0 | u64::MAX)) {
                    continue;
                }
                times.0[stage as usize] +=
                    end.saturating_sub(start.max(last_end)) as f32 * milliseconds;
                last_end = last_end.max(end);
            }
            Some(times)
        })
    }
}
