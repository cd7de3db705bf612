//! A GPU buffer that is rewritten whole, and replaced when that no longer fits.

use super::Gpu;

pub(super) struct GrowingBuffer {
    label: &'static str,
    pub buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1 << 16, usage) }
    }

    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8]) {
        let size = bytes.len() as u64;
        if size > self.buffer.size() {
            self.buffer = gpu.buffer(self.label, size.next_power_of_two(), self.buffer.usage());
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytes);
    }
}
