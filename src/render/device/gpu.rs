//! The GPU adapter and device: their optional capabilities, error handling, and small wgpu helpers.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};

use glam::{UVec2, UVec3};
use wgpu::{Features, TextureFormat, TextureUsages};

/// Something that went wrong on a device after it was opened.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuFault {
    /// The driver was reset or the GPU removed. A new device may work.
    #[error("the graphics device was lost: {0}")]
    Lost(String),
    /// A texture or buffer did not fit.
    #[error("the graphics device is out of memory. Try a smaller --size or --quality low")]
    OutOfMemory,
    /// wgpu rejected a command, which is a bug in this program.
    #[error("the graphics device refused a command: {0}")]
    Invalid(String),
}

impl GpuFault {
    /// Classifies the message of a lost device. When a staging buffer or a swap chain does not fit
    /// in memory, wgpu reports the whole device as lost.
    fn from_loss_message(message: String) -> Self {
        if message == wgpu::hal::DeviceError::OutOfMemory.to_string() {
            Self::OutOfMemory
        } else {
            Self::Lost(message)
        }
    }
}

/// The optional features of a device. A rasterised picture is the same without them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// Indirect draws, each with its own first instance.
    pub indirect: bool,
    /// Storage buffers in the vertex shader, which vertex pulling of quads needs.
    pub vertex_pulling: bool,
    /// Compute shaders with five storage buffers. Occlusion culling needs both this and `indirect`.
    pub compute: bool,
    /// Timestamp queries, to measure the GPU time of each pass.
    pub timestamps: bool,
    /// Indexed draws with a base vertex. WebGL2 lacks them.
    pub base_vertex: bool,
}

impl Capabilities {
    /// Every capability. Ask for this to get all that an adapter supports.
    pub const ALL: Self = Self {
        indirect: true,
        vertex_pulling: true,
        compute: true,
        timestamps: true,
        base_vertex: true,
    };
    /// No optional capability, as on the weakest adapters.
    pub const NONE: Self = Self {
        indirect: false,
        vertex_pulling: false,
        compute: false,
        timestamps: false,
        base_vertex: false,
    };

    /// Whether the path tracer works. WebGL2 has neither of the two features that it needs.
    pub fn can_trace(self) -> bool {
        self.compute && self.vertex_pulling
    }
}

/// An open GPU device and its queue. Clones share the device.
#[derive(Clone)]
#[expect(missing_docs, reason = "the fields are wgpu's own")]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The optional features that the device was opened with.
    pub capabilities: Capabilities,
    backend: wgpu::Backend,
    fault: Arc<OnceLock<GpuFault>>,
}

impl Gpu {
    /// A device on wgpu's no-op backend, which accepts everything and draws nothing. It stands in
    /// while a lost device is replaced: Direct3D 12 cannot open a new device while anything still
    /// refers to the old one.
    pub fn noop() -> Self {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::NOOP;
        descriptor.backend_options.noop.enable = true;
        descriptor.backend_options.noop.limits = Some(wgpu::Limits::default());
        let adapter = wgpu::Instance::new(descriptor).request_adapter(&Default::default());
        let adapter = pollster::block_on(adapter).expect("the no-op backend needs no driver");
        pollster::block_on(Self::start(adapter, Capabilities::NONE))
            .expect("the no-op backend always opens")
    }

    pub(crate) async fn start(
        adapter: wgpu::Adapter,
        abilities: Capabilities,
    ) -> Result<Self, wgpu::RequestDeviceError> {
        let mut required_features = Features::empty();
        required_features.set(Features::INDIRECT_FIRST_INSTANCE, abilities.indirect);
        required_features.set(Features::TIMESTAMP_QUERY, abilities.timestamps);
        let (device, queue) = adapter
            .request_device(&wgpu::DeviceDescriptor {
                required_features,
                required_limits: adapter.limits(),
                memory_hints: wgpu::MemoryHints::MemoryUsage,
                ..Default::default()
            })
            .await?;

        // Only the first fault is kept: the rest follow from it.
        let fault = Arc::new(OnceLock::new());
        let on_error = fault.clone();
        let on_loss = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuFault::OutOfMemory,
                other => GpuFault::Invalid(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| GpuFault::from_loss_message(message));
        });
        let backend = adapter.get_info().backend;
        Ok(Self { adapter, device, queue, capabilities: abilities, backend, fault })
    }

    /// The adapter's name and back end.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({:?})", info.name, info.backend)
    }

    /// Clamps a size in pixels to the largest texture that the device supports.
    pub fn clamp_size(&self, size: UVec2) -> UVec2 {
        size.min(UVec2::splat(self.device.limits().max_texture_dimension_2d))
    }

    /// Whether the adapter is a software rasteriser that runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Whether depth has steps of about 2⁻²⁴ over its whole range. OpenGL and WebGL2 pass depth through
    /// the range from −1 to 1, which rounds away the precision that reversed depth has near 0.
    pub(crate) fn has_coarse_depth(&self) -> bool {
        self.backend == wgpu::Backend::Gl
    }

    /// Returns the device's first fault as an error, if it has had any.
    pub fn check(&self) -> Result<(), GpuFault> {
        match self.fault.get() {
            Some(fault) => Err(fault.clone()),
            None => Ok(()),
        }
    }

    /// Records `fault` as if the device had reported it, so that tests can exercise recovery.
    pub fn inject_fault(&self, fault: GpuFault) {
        self.fault.get_or_init(|| fault);
    }

    /// Runs `work` in a wgpu error scope. An error of the kind `failure` gives `None`, and is not
    /// recorded as a fault of the device.
    pub fn catch_error<T>(
        &self,
        failure: wgpu::ErrorFilter,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        // A browser reports errors only asynchronously, so in a browser they are still recorded as
        // faults.
        if cfg!(target_arch = "wasm32") {
            return Some(work());
        }
        let scope = self.device.push_error_scope(failure);
        let result = work();
        pollster::block_on(scope.pop()).is_none().then_some(result)
    }

    /// Runs `work`, and returns a `GpuFault` if it panics because the device is lost or out of
    /// memory. wgpu's `poll` and egui's painter panic in those cases. Any other panic continues.
    pub fn catch_device_loss<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuFault> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| match self.check() {
            Err(fault @ (GpuFault::Lost(_) | GpuFault::OutOfMemory)) => fault,
            _ => resume_unwind(panic),
        })
    }

    /// Waits until the GPU has finished all submitted work. In a browser, where blocking is not
    /// allowed, it only polls.
    pub fn finish(&self) -> Result<(), GpuFault> {
        let poll_type = if cfg!(target_arch = "wasm32") {
            wgpu::PollType::Poll
        } else {
            wgpu::PollType::wait_indefinitely()
        };
        let waited = self.catch_device_loss(|| self.device.poll(poll_type))?;
        self.check()?;
        waited.map(drop).map_err(|error| GpuFault::Lost(error.to_string()))
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let label = Some(label);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Writes `texels` into a box of one mip level. The box is given as `[origin, size]`.
    pub(crate) fn write_texels<T: bytemuck::Pod>(
        &self,
        texture: &wgpu::Texture,
        mip_level: u32,
        [UVec3 { x, y, z }, size]: [UVec3; 2],
        texels: &[T],
    ) {
        let origin = wgpu::Origin3d { x, y, z };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, mip_level, ..texture.as_image_copy() },
            bytemuck::cast_slice(texels),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(size_of::<T>() as u32 * size.x),
                rows_per_image: Some(size.y),
            },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
        );
    }

    /// Creates a bind group from pairs of binding number and resource.
    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries = Vec::from_iter(
            resources
                .into_iter()
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

/// The descriptor of a 2D texture that can be rendered to and sampled. Callers override the fields
/// that differ.
pub(crate) fn attachment(
    label: &str,
    size: UVec2,
    format: TextureFormat,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_lost_for_want_of_memory_counts_as_out_of_memory() {
        assert!(matches!(
            GpuFault::from_loss_message("Out of memory".to_owned()),
            GpuFault::OutOfMemory
        ));
        assert!(matches!(
            GpuFault::from_loss_message("Device is lost".to_owned()),
            GpuFault::Lost(_)
        ));
    }

    #[test]
    fn a_failed_attempt_is_no_fault() {
        let gpu = Gpu::noop();
        let huge = || gpu.buffer("too large", 1 << 40, wgpu::BufferUsages::VERTEX);
        assert!(
            gpu.catch_error(wgpu::ErrorFilter::Validation, huge).is_none() && gpu.check().is_ok()
        );
        huge();
        assert!(matches!(gpu.check(), Err(GpuFault::Invalid(_))));
    }
}
