//! A mesher's settings.

use bitvox::{Algorithm, Block, Mesher};

use crate::error::{Result, bad_value};
use crate::pointers::{array, shared};

/// What an id means. A voxel that has faces has one towards each neighbour that is neither opaque
/// nor of its own id.
#[repr(C)]
pub enum bitvox_kind {
    /// Has no faces and hides none.
    Air = 0,
    /// Hides the faces that touch it, and casts occlusion.
    Opaque = 1,
    /// Hides only the faces of its own id, and casts no occlusion.
    Translucent = 2,
    /// Has a shape of your own. It acts as air, and a chunk's mesh says where it is.
    Custom = 3,
}

/// How to mesh. All zeros, or a null pointer, means no occlusion, and that only id 0 is air.
#[repr(C)]
pub struct bitvox_mesher_options {
    /// Whether to work out ambient occlusion. Terrain has about twice the quads with it.
    pub ao: bool,
    /// A bitvox_kind for each id from 0, or null. Ids past its end are opaque, but for 0.
    pub kinds: *const u8,
    /// The length of `kinds`, up to 65,536.
    pub kind_count: usize,
}

/// # Safety
/// `options` is null or valid, and so is its table.
pub unsafe fn mesher(options: *const bitvox_mesher_options) -> Result<Mesher> {
    let mesher = Mesher::new(Algorithm::BinaryGreedy);
    if options.is_null() {
        return Ok(mesher);
    }
    // SAFETY: the caller promises it.
    let &bitvox_mesher_options { ao, kinds, kind_count } = unsafe { shared("options", options) }?;
    if kind_count == 0 {
        return Ok(mesher.with_ao(ao));
    }
    if kind_count > 1 << 16 {
        return Err(bad_value(format!("`kind_count` is {kind_count}, but there are 65536 ids")));
    }
    // SAFETY: the caller promises it.
    let kinds = unsafe { array("kinds", kinds, kind_count) }?;
    let blocks = kinds.iter().enumerate().map(block).collect::<Result<Vec<_>>>()?;
    let rule = |id| blocks.get(usize::from(id)).copied().unwrap_or(Block::Opaque);
    Ok(mesher.with_ao(ao).with_blocks(rule))
}

fn block((id, &kind): (usize, &u8)) -> Result<Block> {
    [
        (bitvox_kind::Air as u8, Block::Air),
        (bitvox_kind::Opaque as u8, Block::Opaque),
        (bitvox_kind::Translucent as u8, Block::Translucent),
        (bitvox_kind::Custom as u8, Block::Custom),
    ]
    .into_iter()
    .find_map(|(number, block)| (number == kind).then_some(block))
    .ok_or_else(|| bad_value(format!("`kinds[{id}]` is {kind}, which is no bitvox_kind")))
}
