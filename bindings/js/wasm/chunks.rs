//! Reads the stored chunks that `src/chunks.js` has copied into the input buffers.

use bitvox_mesh::{ChunkError, ChunkView};
use bytemuck::{Pod, Zeroable, cast_slice};

use crate::host::Result;
use crate::inputs::{Inputs, Slot};

/// How a chunk is stored. The numbers must match `Storage` in `src/chunks.js`.
mod storage {
    pub const BYTES: u32 = 1;
    pub const WORDS: u32 = 2;
    pub const PALETTED: u32 = 3;
    pub const UNIFORM: u32 = 4;
}

/// One chunk's entry in the `Slot::Chunks` buffer. Each array is a range of bytes in the `Slot::Ids`
/// buffer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Descriptor {
    /// One of the numbers in [`storage`], or 0 if the chunk is missing.
    storage: u32,
    /// A paletted chunk's bits, or a uniform chunk's id.
    number: u32,
    size: [usize; 3],
    strides: [usize; 3],
    /// The ids, or the words of palette indices.
    voxels: [usize; 2],
    palette: [usize; 2],
    /// The light. The range is empty if the chunk has none.
    light: [usize; 2],
}

impl Descriptor {
    fn view<'a>(&self, bytes: &'a [u8]) -> std::result::Result<Option<ChunkView<'a>>, ChunkError> {
        let [voxels, palette, light] =
            [self.voxels, self.palette, self.light].map(|[start, end]| &bytes[start..end]);
        let view = match self.storage {
            storage::BYTES => ChunkView::dense(voxels, self.size, self.strides)?,
            storage::WORDS => ChunkView::dense::<u16>(cast_slice(voxels), self.size, self.strides)?,
            storage::PALETTED => ChunkView::paletted(
                cast_slice(palette),
                cast_slice(voxels),
                self.number,
                self.size,
            )?,
            storage::UNIFORM => ChunkView::uniform(self.number as u16, self.size),
            _ => return Ok(None),
        };
        Ok(Some(if light.is_empty() { view } else { view.with_light(light)? }))
    }
}

/// The chunks at a box of offsets.
pub struct Chunks<'a> {
    /// The lowest offset.
    low: [i32; 3],
    /// The number of chunks along each axis.
    counts: [i32; 3],
    /// The chunks. x runs fastest, then z, then y.
    views: Vec<Option<ChunkView<'a>>>,
}

impl<'a> Chunks<'a> {
    pub fn new(inputs: &'a Inputs) -> Result<Self> {
        let [low, counts @ [width, _, depth]]: [[i32; 3]; 2] = inputs.get(Slot::Layout)[0];
        let descriptors = inputs.get::<Descriptor>(Slot::Chunks);
        let mut views = Vec::with_capacity(descriptors.len());
        for (index, descriptor) in (0..).zip(descriptors) {
            views.push(descriptor.view(inputs.get(Slot::Ids)).map_err(|error| {
                let at = [index % width, index / width / depth, index / width % depth];
                let offset = [0, 1, 2].map(|axis| low[axis] + at[axis]);
                format!("the chunk at offset {offset:?}: {error}")
            })?);
        }
        Ok(Self { low, counts, views })
    }

    /// The chunk at an offset, or `None` if it is missing or outside the box.
    pub fn at(&self, offset: [i32; 3]) -> Option<ChunkView<'a>> {
        let at @ [x, y, z] = [0, 1, 2].map(|axis| offset[axis] - self.low[axis]);
        if (0..3).any(|axis| !(0..self.counts[axis]).contains(&at[axis])) {
            return None;
        }
        self.views[(x + self.counts[0] * (z + self.counts[2] * y)) as usize]
    }

    /// The chunk of a call that takes only one.
    pub fn only(inputs: &'a Inputs) -> Result<ChunkView<'a>> {
        Ok(Self::new(inputs)?.at([0; 3]).ok_or("the chunk is missing")?)
    }
}
