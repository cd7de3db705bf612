//! Room for the arrays that JavaScript passes in.

use bytemuck::{Pod, cast_slice};

/// Numbered as in `src/instance.js`.
#[derive(Clone, Copy)]
pub enum Slot {
    /// Three sides, then three strides.
    Layout,
    Ids,
    Light,
    /// Each id's kind for a mesher, and the translucent ids for a volume.
    Rule,
}

/// For each slot, memory that is aligned for any id, and how many of its bytes are in use.
#[derive(Default)]
pub struct Inputs([(Vec<u32>, usize); 4]);

impl Inputs {
    pub fn get<T: Pod>(&self, slot: Slot) -> &[T] {
        let (words, bytes) = &self.0[slot as usize];
        cast_slice(&cast_slice::<_, u8>(words)[..*bytes])
    }

    /// The size and the strides.
    pub fn layout(&self) -> [[usize; 3]; 2] {
        self.get(Slot::Layout)[0]
    }
}

#[unsafe(no_mangle)]
extern "C" fn inputs_new() -> Box<Inputs> {
    Box::default()
}

/// Where to write a slot's next contents, or null if memory has run out.
#[unsafe(no_mangle)]
extern "C" fn inputs_room(inputs: &mut Inputs, slot: usize, bytes: usize) -> *mut u32 {
    let (words, used) = &mut inputs.0[slot];
    if words.len() < bytes.div_ceil(4) {
        (*words, *used) = Default::default();
        let Ok(more) = bytemuck::try_zeroed_vec(bytes.div_ceil(4)) else {
            return std::ptr::null_mut();
        };
        *words = more;
    }
    *used = bytes;
    words.as_mut_ptr()
}
