//! A GPU buffer that is replaced when what it must hold no longer fits.

use super::Gpu;

pub(super) struct GrowingBuffer {
    label: &'static str,
    pub buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1 << 16, usage) }
    }

    /// A buffer that grows is all zeros.
    pub fn reserve(&mut self, gpu: &Gpu, size: u64) {
        if size > self.buffer.size() {
            self.buffer = gpu.buffer(self.label, size.next_power_of_two(), self.buffer.usage());
        }
    }

    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8]) {
        self.reserve(gpu, bytes.len() as u64);
        gpu.queue.write_buffer(&self.buffer, 0, bytes);
    }
}
