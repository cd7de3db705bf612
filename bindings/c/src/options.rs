//! The options of a chunk mesher, and their conversion into a [`Mesher`].

use bitvox_mesh::{Algorithm, Block, Mesher};

use crate::error::{Result, bad_value, choose};
use crate::pointers::{as_optional, as_slice};

/// How the voxels of an id are meshed. An opaque or translucent voxel gets a face towards each
/// neighbour that is not opaque and has a different id.
#[repr(C)]
#[expect(dead_code, reason = "the enum names the numbers in the header")]
pub enum bitvox_kind {
    /// Empty space: has no faces, and hides no neighbour's face.
    Air = 0,
    /// Hides the faces that touch it, and casts ambient occlusion.
    Opaque = 1,
    /// Hides only the faces of its own id, and casts no ambient occlusion.
    Translucent = 2,
    /// Has a shape of your own. It is meshed as air, and listed in bitvox_chunk's `custom`.
    Custom = 3,
}

/// The kind of block for each `bitvox_kind`.
pub(crate) const KINDS: [Block; 4] = [Block::Air, Block::Opaque, Block::Translucent, Block::Custom];

/// Options for bitvox_mesher_new(). With all zeros or a null pointer, there is no ambient
/// occlusion, id 0 is air and every other id is opaque.
#[repr(C)]
pub struct bitvox_mesher_options {
    /// Whether to compute ambient occlusion. It about doubles the number of quads of terrain.
    pub ao: bool,
    /// A bitvox_kind for each id from 0, or null. Ids past the end of the table are opaque, except
    /// that id 0 is air if the table is empty.
    pub kinds: *const u8,
    /// The length of `kinds`, up to 65,536.
    pub kind_count: usize,
}

/// Checks the options, and creates a mesher with them.
///
/// # Safety
/// `options` is null or valid, and so is its `kinds` table.
pub unsafe fn mesher_from_options(options: *const bitvox_mesher_options) -> Result<Mesher> {
    let mesher = Mesher::new(Algorithm::BinaryGreedy);
    // SAFETY: the caller guarantees that `options` and its table are valid.
    unsafe {
        Ok(match as_optional("options", options)? {
            None => mesher,
            Some(options) if options.kind_count == 0 => mesher.with_ao(options.ao),
            Some(&bitvox_mesher_options { ao, kinds, kind_count }) => {
                mesher.with_ao(ao).with_blocks(rule_from_kinds(kinds, kind_count)?)
            }
        })
    }
}

/// Checks a table of `bitvox_kind`s, and returns the function that gives each id's kind.
///
/// # Safety
/// `kinds` is null, or has `kind_count` elements.
pub unsafe fn rule_from_kinds(
    kinds: *const u8,
    kind_count: usize,
) -> Result<impl Fn(u16) -> Block> {
    if kind_count > 1 << 16 {
        return Err(bad_value(format!(
            "`kind_count` is {kind_count}, but there are only 65536 ids"
        )));
    }
    // SAFETY: the caller guarantees that `kinds` has `kind_count` elements.
    let kinds = unsafe { as_slice("kinds", kinds, kind_count) }?;
    let mut blocks = Vec::with_capacity(kinds.len());
    for (id, &kind) in kinds.iter().enumerate() {
        blocks.push(choose(format_args!("kinds[{id}]"), kind, "bitvox_kind", KINDS)?);
    }
    if blocks.is_empty() {
        blocks.push(Block::Air);
    }
    Ok(move |id| blocks.get(usize::from(id)).copied().unwrap_or(Block::Opaque))
}
