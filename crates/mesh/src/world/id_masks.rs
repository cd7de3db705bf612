//! Turns rows of ids into bit masks, 64 ids at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u8x64, u16x32};

use crate::stored::Storage;
use crate::voxel::{Id, IdRange, Ids, Layout};
use crate::{ChunkError, ChunkView};

/// A mask of the lowest `count` bits. `count` is from 1 to 64.
#[inline(always)]
pub(super) fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// A bit for each of `ids` that is in `range`, which must fit the type of the ids.
#[inline(always)]
pub(super) fn within<S: Simd, T: Id>(simd: S, ids: &[T; 64], range: IdRange) -> u64 {
    match T::erase(ids) {
        Ids::Bytes(ids) => {
            let steps = u8x64::from_slice(simd, ids) - range.first as u8;
            steps.simd_le(range.extra as u8).to_bitmask()
        }
        Ids::Words(ids) => {
            let low = (u16x32::from_slice(simd, &ids[..32]) - range.first).simd_le(range.extra);
            let high = (u16x32::from_slice(simd, &ids[32..]) - range.first).simd_le(range.extra);
            // Before AVX-512, only a mask of byte lanes converts to bits in one instruction.
            if S::u16s::LEN == 32 {
                low.to_bitmask() | high.to_bitmask() << 32
            } else {
                simd.narrow_mask16x32(low, high).to_bitmask()
            }
        }
    }
}

/// A bit for each of `ids` that equals `id`.
#[inline(always)]
pub(super) fn equal<S: Simd, T: Id>(simd: S, ids: &[T; 64], id: u16) -> u64 {
    within(simd, ids, IdRange { first: id, extra: 0 })
}

/// Sorts the `wanted` ones among `ids` into `N` masks. `classify` says which masks an id belongs
/// in, and is called once for each different id. Returns an id as an error if it has no answer.
#[inline(always)]
pub(super) fn sort<S: Simd, T: Id, const N: usize>(
    simd: S,
    ids: &[T; 64],
    mut wanted: u64,
    mut classify: impl FnMut(u16) -> Option<[bool; N]>,
) -> Result<[u64; N], u16> {
    let mut masks = [0; N];
    while wanted != 0 {
        let id = ids[wanted.trailing_zeros() as usize].into();
        let same = equal(simd, ids, id) & wanted;
        for (mask, belongs) in masks.iter_mut().zip(classify(id).ok_or(id)?) {
            *mask |= if belongs { same } else { 0 };
        }
        wanted ^= same;
    }
    Ok(masks)
}

/// A box of ids whose rows along x are contiguous, and at most 64 long.
#[derive(Clone, Copy)]
pub struct IdRows<'a> {
    ids: Ids<'a>,
    layout: Layout,
}

impl<'a> IdRows<'a> {
    /// Borrows a box whose lowest voxel is `ids[0]`. The stride of x must be 1.
    pub fn new<T: Id>(ids: &'a [T], layout: Layout) -> Self {
        Self { ids: T::erase(ids), layout }
    }

    /// The box of `size` voxels at `low` in a stored chunk. It is read in place if it can be, and
    /// otherwise copied to `scratch`. `offset` names the chunk in an error.
    pub(super) fn from_chunk(
        chunk: &ChunkView<'a>,
        offset: [i32; 3],
        low: [usize; 3],
        size: [usize; 3],
        scratch: &'a mut Vec<u16>,
    ) -> Result<Self, ChunkError> {
        if let (Storage::Dense(ids), [1, _, 1..=usize::MAX]) = (chunk.storage, chunk.layout.strides)
        {
            let first = chunk.layout.index(low);
            let layout = Layout { size, ..chunk.layout };
            return Ok(match ids {
                Ids::Bytes(ids) => Self::new(&ids[first..], layout),
                Ids::Words(ids) => Self::new(&ids[first..], layout),
            });
        }
        // With 64 ids to spare, the last rows can be loaded like the others.
        scratch.resize(scratch.len().max(size[0] * size[1] * size[2] + 64), 0);
        chunk.copy_box(offset, low, Layout::contiguous(size), scratch)?;
        Ok(Self::new(scratch, Layout::contiguous(size)))
    }

    pub(super) fn size(&self) -> [usize; 3] {
        self.layout.size
    }

    #[inline]
    pub(super) fn id(&self, voxel: [usize; 3]) -> u16 {
        match self.ids {
            Ids::Bytes(ids) => ids[self.layout.index(voxel)].into(),
            Ids::Words(ids) => ids[self.layout.index(voxel)],
        }
    }

    /// Replaces `masks` with `N` masks for each row, as [`sort`] makes them. The row at `(y, z)` has
    /// the index `z + depth * y`.
    pub(super) fn sort<const N: usize>(
        &self,
        classify: impl FnMut(u16) -> Option<[bool; N]>,
        masks: &mut Vec<[u64; N]>,
    ) -> Result<(), u16> {
        masks.resize(self.layout.size[1] * self.layout.size[2], [0; N]);
        dispatch!(Isa::new(), simd => match self.ids {
            Ids::Bytes(ids) => sort_rows(simd, ids, self.layout, classify, masks),
            Ids::Words(ids) => sort_rows(simd, ids, self.layout, classify, masks),
        })
    }
}

#[inline(always)]
fn sort_rows<S: Simd, T: Id, const N: usize>(
    simd: S,
    ids: &[T],
    layout: Layout,
    mut classify: impl FnMut(u16) -> Option<[bool; N]>,
    masks: &mut [[u64; N]],
) -> Result<(), u16> {
    let [width, _, depth] = layout.size;
    let stride = layout.strides[2];
    // One load of 64 ids takes in several rows if they are short and close together.
    let rows_per_load = ((64 - width) / stride + 1).min(depth);
    let row = low_bits(width);
    let all_rows = (0..rows_per_load).fold(0, |all, index| all | row << (index * stride));
    for (y, layer) in masks.chunks_exact_mut(depth).enumerate() {
        for (load, rows) in layer.chunks_mut(rows_per_load).enumerate() {
            let rest = &ids[layout.index([0, y, load * rows_per_load])..];
            let mut last_ids;
            let ids = match rest.first_chunk() {
                Some(ids) => ids,
                None => {
                    last_ids = [rest[0]; 64];
                    last_ids[..rest.len()].copy_from_slice(rest);
                    &last_ids
                }
            };
            let wanted = all_rows & low_bits((rows.len() - 1) * stride + width);
            let sorted = sort(simd, ids, wanted, &mut classify)?;
            for (index, masks) in rows.iter_mut().enumerate() {
                for (mask, sorted) in masks.iter_mut().zip(sorted) {
                    *mask = sorted >> (index * stride) & row;
                }
            }
        }
    }
    Ok(())
}

/// Every id that a chunk can hold, if its storage lists them.
pub(super) fn listed_ids<'a>(chunk: &'a ChunkView) -> Option<&'a [u16]> {
    match &chunk.storage {
        Storage::Dense(_) => None,
        Storage::Paletted { palette, .. } => Some(palette),
        Storage::Uniform(id) => Some(std::slice::from_ref(id)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InstructionSet;

    #[test]
    fn every_instruction_set_finds_the_ids_in_a_range() {
        let mut random = fastrand::Rng::with_seed(1);
        for set in InstructionSet::available().flat_map(|set| [set; 50]) {
            let words = [(); 64].map(|()| random.u16(..));
            let bytes = words.map(|id| id as u8);
            let check = |ids: [u16; 64], found: &dyn Fn(IdRange) -> u64| {
                let [first, last] = [ids[0].min(ids[1]), ids[0].max(ids[1])];
                let bit = |x: usize| u64::from((first..=last).contains(&ids[x])) << x;
                let expected: u64 = (0..64).map(bit).sum();
                assert_eq!(found(IdRange { first, extra: last - first }), expected, "{set:?}");
            };
            check(words, &|range| dispatch!(set.isa, simd => within(simd, &words, range)));
            let widened = bytes.map(u16::from);
            check(widened, &|range| dispatch!(set.isa, simd => within(simd, &bytes, range)));
        }
    }
}
