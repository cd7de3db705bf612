//! Buffers in WebAssembly memory, into which JavaScript copies the arguments of a call.

use bytemuck::{Pod, cast_slice};

/// Names one of the input buffers. The order must match `Slot` in `src/instance.js`.
#[derive(Clone, Copy)]
pub enum Slot {
    /// Two triples. For an array, they are its size and its strides. For stored chunks, they are the
    /// lowest offset and the number of chunks along each axis.
    Layout,
    /// The ids of an array, or all the arrays of stored chunks.
    Ids,
    Light,
    /// What the ids stand for: the block kind of each id for a mesher or a halver, the translucent
    /// ids for a volume, or the block types for a table.
    Kinds,
    /// A description of each stored chunk.
    Chunks,
}

#[derive(Default)]
struct Buffer {
    /// The storage. It is made of `u64`s, so that it is aligned for every type of array.
    words: Vec<u64>,
    used_bytes: usize,
}

/// One input buffer for each [`Slot`].
#[derive(Default)]
pub struct Inputs([Buffer; 5]);

impl Inputs {
    pub fn get<T: Pod>(&self, slot: Slot) -> &[T] {
        let Buffer { words, used_bytes } = &self.0[slot as usize];
        cast_slice(&cast_slice::<_, u8>(words)[..*used_bytes])
    }

    /// Returns the size and the strides of the voxel array.
    pub fn layout(&self) -> [[usize; 3]; 2] {
        self.get(Slot::Layout)[0]
    }
}

#[unsafe(no_mangle)]
extern "C" fn inputs_new() -> Box<Inputs> {
    Box::default()
}

/// Makes room for `bytes` bytes in a slot. Returns the address to write them to, or null if memory
/// has run out.
#[unsafe(no_mangle)]
extern "C" fn inputs_reserve(inputs: &mut Inputs, slot: usize, bytes: usize) -> *mut u64 {
    let buffer = &mut inputs.0[slot];
    if buffer.words.len() < bytes.div_ceil(8) {
        // Free the old buffer first, so that its memory can be reused.
        *buffer = Buffer::default();
        let Ok(words) = bytemuck::try_zeroed_vec(bytes.div_ceil(8)) else {
            return std::ptr::null_mut();
        };
        buffer.words = words;
    }
    buffer.used_bytes = bytes;
    buffer.words.as_mut_ptr()
}
