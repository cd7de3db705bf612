//! The C structs through which the library reads an engine's stored chunks.

use std::ffi::c_void;

use bitvox_mesh::{ChunkError, ChunkView};

use crate::error::{Error, Result, bad_value};
use crate::pointers::{as_function, as_ref, as_slice};

/// The position of a voxel, or the index of a chunk. Chunk (0, 0, 0) starts at voxel (0, 0, 0).
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitvox_position {
    /// The x coordinate.
    pub x: i32,
    /// The y coordinate, which grows upwards.
    pub y: i32,
    /// The z coordinate.
    pub z: i32,
}

impl From<[i32; 3]> for bitvox_position {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<bitvox_position> for [i32; 3] {
    fn from(bitvox_position { x, y, z }: bitvox_position) -> Self {
        [x, y, z]
    }
}

/// How a stored chunk holds its ids. None is 0, so that a chunk with no `storage` is an error.
#[repr(C)]
pub enum bitvox_storage {
    /// Every voxel has the same id.
    Uniform = 1,
    /// An array has the id of each voxel.
    Dense = 2,
    /// Each voxel has an index into a palette of ids.
    Paletted = 3,
}

/// Describes a chunk as your engine stores it, with no padding. It is read in place. The fields of
/// the other kinds of storage are ignored.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitvox_chunk_view {
    /// A bitvox_storage. It has no default.
    pub storage: u8,
    /// The number of voxels along x, y and z, each from 1 to 64.
    pub size: [usize; 3],
    /// Uniform: the id of every voxel.
    pub id: u16,
    /// Dense: the ids, as uint8_t or uint16_t. The id at (x, y, z) is
    /// `ids[x * strides[0] + y * strides[1] + z * strides[2]]`.
    pub ids: *const c_void,
    /// Dense: the size of one id, in bytes.
    pub id_bytes: usize,
    /// Dense: how many ids the array holds.
    pub id_count: usize,
    /// Dense: the distance between neighbouring voxels along x, y and z, in ids.
    pub strides: [usize; 3],
    /// Paletted: the id for each index.
    pub palette: *const u16,
    /// Paletted: the length of `palette`.
    pub palette_count: usize,
    /// Paletted: the indices. x runs fastest, then z, then y. The lowest bits of a word come first,
    /// and no index spans two words.
    pub words: *const u64,
    /// Paletted: the length of `words`.
    pub word_count: usize,
    /// Paletted: the number of bits in an index, from 0 to 16.
    pub bits: u32,
    /// Null, or a byte for each voxel, for bitvox_mesher_mesh_chunk(). It is laid out like the ids
    /// of a dense chunk, and otherwise like the indices.
    pub light: *const u8,
    /// The length of `light`.
    pub light_count: usize,
}

impl bitvox_chunk_view {
    /// Checks the description, and borrows the arrays.
    ///
    /// # Safety
    /// Each array that is read is as long as its count says, and does not change during `'a`.
    #[inline]
    pub unsafe fn view<'a>(&self) -> Result<ChunkView<'a>> {
        const UNIFORM: u8 = bitvox_storage::Uniform as u8;
        const DENSE: u8 = bitvox_storage::Dense as u8;
        const PALETTED: u8 = bitvox_storage::Paletted as u8;
        let &Self { size, ids, id_count, strides, .. } = self;
        // SAFETY: the caller guarantees the types and the lengths.
        unsafe {
            let view = match (self.storage, self.id_bytes) {
                (UNIFORM, _) => ChunkView::uniform(self.id, size),
                (DENSE, 1) => {
                    ChunkView::dense::<u8>(as_slice("ids", ids.cast(), id_count)?, size, strides)?
                }
                (DENSE, 2) => {
                    ChunkView::dense::<u16>(as_slice("ids", ids.cast(), id_count)?, size, strides)?
                }
                (DENSE, other) => return Err(bad_id_bytes(other)),
                (PALETTED, _) => {
                    let palette = as_slice("palette", self.palette, self.palette_count)?;
                    let words = as_slice("words", self.words, self.word_count)?;
                    ChunkView::paletted(palette, words, self.bits, size)?
                }
                (other, _) => {
                    let found = if other == 0 { "not set".to_owned() } else { other.to_string() };
                    return Err(bad_value(format!(
                        "`storage` is {found}, but must be BITVOX_STORAGE_UNIFORM, BITVOX_STORAGE_DENSE or BITVOX_STORAGE_PALETTED"
                    )));
                }
            };
            let light = as_slice("light", self.light, self.light_count)?;
            Ok(if self.light.is_null() { view } else { view.with_light(light)? })
        }
    }
}

/// The error for a chunk whose ids are neither bytes nor 16-bit words.
pub fn bad_id_bytes(id_bytes: usize) -> Error {
    bad_value(format!("`id_bytes` is {id_bytes}, but must be 1 or 2"))
}

/// Your engine's chunks. They all have one size, but each may be stored in its own way.
#[repr(C)]
pub struct bitvox_world {
    /// Describes the chunk at `index` in `*view`, which starts as all zeros, and returns true. Returns
    /// false if there is no such chunk, which then counts as air. The chunk's arrays must stay as
    /// they are until the bitvox function that asked for it returns.
    pub chunk_at: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            index: bitvox_position,
            view: *mut bitvox_chunk_view,
        ) -> bool,
    >,
    /// Passed to `chunk_at` as it is.
    pub user: *mut c_void,
}

/// The function from offsets to chunks that the library takes.
pub type ChunkAt<'a, 'b> = &'b mut dyn FnMut([i32; 3]) -> Option<ChunkView<'a>>;

/// Runs `job` on the chunks around the one at `index`. If the description of one is wrong, `job` is
/// run again on a world of no chunks, which empties its output.
///
/// # Safety
/// `world` is null or valid, and so are the chunks that it describes.
pub unsafe fn with_chunks<'a, T>(
    world: *const bitvox_world,
    index: bitvox_position,
    mut job: impl FnMut(ChunkAt<'a, '_>) -> std::result::Result<T, ChunkError>,
) -> Result<T> {
    // SAFETY: the caller guarantees that `world` is null or valid.
    let &bitvox_world { chunk_at, user } = unsafe { as_ref("world", world) }?;
    let chunk_at = as_function("chunk_at", chunk_at)?;
    let mut failure = None;
    let result = job(&mut |[x, y, z]| {
        let at = [index.x.checked_add(x)?, index.y.checked_add(y)?, index.z.checked_add(z)?];
        let mut chunk = bitvox_chunk_view::default();
        // SAFETY: the caller guarantees that the function and the chunk's arrays are valid.
        match unsafe { chunk_at(user, at.into(), &mut chunk).then(|| chunk.view()) }? {
            Ok(view) => Some(view),
            Err(error) => {
                failure.get_or_insert((at, error));
                None
            }
        }
    });
    if let Some((at, error)) = failure {
        let _ = job(&mut |_| None);
        return Err(in_chunk(at, error));
    }
    result.map_err(|error| match error {
        ChunkError::PaletteIndex { offset: [x, y, z], .. }
        | ChunkError::NeighbourSize { offset: [x, y, z], .. }
        | ChunkError::UnknownId { offset: Some([x, y, z]), .. } => {
            // The chunk was read, so its index does not overflow.
            in_chunk([index.x + x, index.y + y, index.z + z], error.into())
        }
        _ => error.into(),
    })
}

/// Starts an error's message with the index that `chunk_at` was given for the wrong chunk.
fn in_chunk(index: [i32; 3], Error { status, message }: Error) -> Error {
    Error { status, message: format!("chunk {index:?}: {message}") }
}
