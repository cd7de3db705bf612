//! Rows of ids as vectors. Only this file knows how wide a row is and what type its ids have.
//!
//! A row is read as two vectors, and what they take in past its end only sets bits that nothing
//! looks at. The usual sizes are a power of two plus the padding, so the first vector alone holds
//! all that is inside the padding:
//!
//! ```text
//! row      p a b c d p · ·
//! whole    └─low─┘ └high─┘
//! inner      └─low─┘
//! ```

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{Level as Isa, dispatch, u8x16, u8x32, u8x64, u16x8, u16x16, u16x32};

use crate::mesh::bits::Bits;
use crate::voxel::{Id, Ids, Layout, PADDED};

/// A vector of ids.
pub(super) trait Vector<S: Simd>: SimdInt<S, Element: Id + Default> {
    /// Every lane holds `id`, which fits.
    fn filled(simd: S, id: u16) -> Self;

    /// One bit for each lane.
    #[inline(always)]
    fn bits(_: S, mask: Self::Mask) -> u64 {
        mask.to_bitmask()
    }
}

macro_rules! vectors {
    ($($vector:ident),*) => {$(
        impl<S: Simd> Vector<S> for $vector<S> {
            #[inline(always)]
            fn filled(simd: S, id: u16) -> Self {
                Self::splat(simd, id as _)
            }
        }
    )*};
}
vectors!(u8x16, u8x32, u8x64, u16x8, u16x16);

impl<S: Simd> Vector<S> for u16x32<S> {
    #[inline(always)]
    fn filled(simd: S, id: u16) -> Self {
        Self::splat(simd, id)
    }

    #[inline(always)]
    fn bits(simd: S, mask: Self::Mask) -> u64 {
        if S::u16s::LEN == Self::LEN {
            return mask.to_bitmask();
        }
        // Without mask registers, only the lanes of a vector of bytes turn into bits in one step.
        let (low, high) = simd.split_mask16x32(mask);
        simd.narrow_mask16x16(low, high).to_bitmask()
    }
}

/// The ids of a row, or values worked out from them.
pub(super) trait Row<S: Simd>: Copy {
    type Id: Id + Default;
    /// The lanes of the two vectors.
    const HALVES: [usize; 2];
    /// The ids that are read.
    const LEN: usize = Self::HALVES[0] + Self::HALVES[1];
    /// The first that [`equal_inner`](Self::equal_inner) needs.
    const INNER: usize = (Self::LEN < PADDED) as usize;

    fn from_halves(simd: S, low: &[Self::Id], high: &[Self::Id]) -> Self;
    fn splat(simd: S, id: u16) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn equal(self, other: Self) -> u64;
    /// For rows loaded from [`INNER`](Self::INNER) on. The bits of the padding mean nothing.
    fn equal_inner(self, other: Self) -> u64;
    fn at_most(self, other: Self) -> u64;
    /// Each vector's bits go straight to their own bytes of `mask`, which saves joining them.
    fn write_unequal(self, other: Self, mask: &mut u64);

    #[inline(always)]
    fn load(simd: S, ids: &[Self::Id]) -> Self {
        Self::from_halves(simd, ids, &ids[Self::HALVES[0]..])
    }
}

/// If `Low` has 64 lanes it is the whole, and `High` compiles to nothing.
#[derive(Clone, Copy)]
struct Halves<Low, High>(Low, High);

impl<Low, High> Halves<Low, High> {
    #[inline(always)]
    fn join<S: Simd>(self, low: Low::Mask, high: High::Mask) -> u64
    where
        Low: Vector<S>,
        High: Vector<S>,
    {
        let simd = self.0.token();
        Low::bits(simd, low) | High::bits(simd, high).unbounded_shl(Low::LEN as u32)
    }
}

impl<S: Simd, Low: Vector<S>, High: Vector<S, Element = Low::Element>> Row<S>
    for Halves<Low, High>
{
    type Id = Low::Element;
    const HALVES: [usize; 2] = [Low::LEN, if Low::LEN == PADDED { 0 } else { High::LEN }];

    #[inline(always)]
    fn from_halves(simd: S, low: &[Self::Id], high: &[Self::Id]) -> Self {
        let high = if Low::LEN == PADDED { low } else { high };
        Self(Low::from_slice(simd, &low[..Low::LEN]), High::from_slice(simd, &high[..High::LEN]))
    }

    #[inline(always)]
    fn splat(simd: S, id: u16) -> Self {
        Self(Low::filled(simd, id), High::filled(simd, id))
    }

    #[inline(always)]
    fn wrapping_sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u64 {
        self.join(self.0.simd_eq(other.0), self.1.simd_eq(other.1))
    }

    #[inline(always)]
    fn equal_inner(self, other: Self) -> u64 {
        match Self::INNER {
            0 => self.equal(other),
            _ => Low::bits(self.0.token(), self.0.simd_eq(other.0)) << 1,
        }
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> u64 {
        self.join(self.0.simd_le(other.0), self.1.simd_le(other.1))
    }

    #[inline(always)]
    fn write_unequal(self, other: Self, mask: &mut u64) {
        let (simd, [low, high]) = (self.0.token(), Self::HALVES.map(|lanes| lanes / 8));
        let bits =
            [Low::bits(simd, self.0.simd_eq(other.0)), High::bits(simd, self.1.simd_eq(other.1))];
        let bytes = bytemuck::bytes_of_mut(mask);
        bytes[..low].copy_from_slice(&(!bits[0]).to_le_bytes()[..low]);
        bytes[low..][..high].copy_from_slice(&(!bits[1]).to_le_bytes()[..high]);
    }
}

/// An array whose x has stride 1 and whose indices fit a `u32`, read a row at a time.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a, S: Simd, R: Row<S>> {
    pub simd: S,
    pub ids: &'a [R::Id],
    pub layout: Layout,
    row: PhantomData<R>,
}

impl<S: Simd, R: Row<S>> Reader<'_, S, R> {
    /// Calls `visit` with the number and the ids of each row of a layer.
    #[inline(always)]
    pub fn each_row(self, y: usize, mut visit: impl FnMut(usize, R)) {
        let (Layout { size, strides: [_, layer, row] }, [low, high]) = (self.layout, R::HALVES);
        let (depth, ids, mut done) = (size[2].min(PADDED), &self.ids[y * layer..], 0);
        // Where each half fits in a stride, chunks of the slice give them with no check.
        if row >= low.max(high) && ids.len() >= low {
            let halves = ids.chunks_exact(row).zip(ids[low * high.min(1)..].chunks_exact(row));
            let rows = (0..depth).zip(halves);
            done = rows.len();
            for (z, (low, high)) in rows {
                self.prefetch(low.as_ptr().wrapping_add(2 * layer));
                visit(z % PADDED, R::from_halves(self.simd, low, high));
            }
        }
        for z in done..depth {
            visit(z, self.row(y * layer + z * row));
        }
    }

    #[inline(always)]
    pub fn row(self, start: usize) -> R {
        // The cast shows that the sum cannot overflow, which leaves one check.
        let start = start as u32 as usize;
        match self.ids.get(start..start + R::LEN) {
            Some(ids) => R::load(self.simd, ids),
            None => R::load(self.simd, &last_ids(self.ids, start)),
        }
    }

    #[inline(always)]
    pub fn splat(self, id: u16) -> R {
        R::splat(self.simd, id)
    }

    /// The voxels of a row that equal the one before them along x, along y and along z. Where
    /// there is none before, the bit means nothing.
    #[inline(always)]
    pub fn same(self, start: usize) -> [u64; 3] {
        let (here, [_, layer, row]) = (self.row(start), self.layout.strides);
        [
            here.equal(self.row(start.saturating_sub(1))),
            here.equal(self.row(start.saturating_sub(layer))),
            here.equal(self.row(start.saturating_sub(row))),
        ]
    }

    /// Calls `visit` with the number and the [`same`](Self::same) of each row of a layer that has a
    /// bit in `rows`. It is quicker, and right only inside the padding.
    #[inline(always)]
    pub fn each_same_inner(self, y: usize, rows: u64, mut visit: impl FnMut(usize, [u64; 3])) {
        let [_, layer, row] = self.layout.strides;
        // These four have one length, so one check serves them all.
        let first = y * layer + row + R::INNER;
        let here = &self.ids[first..];
        let back = |step: usize| &self.ids[first - step..][..here.len()];
        let before = [back(1), back(layer), back(row)];
        let mut left = rows;
        while left != 0 {
            let z = left.trailing_zeros() as usize;
            let start = (z as u32).wrapping_sub(1).wrapping_mul(row as u32) as usize;
            let Some(ids) = here.get(start..start + R::LEN) else { break };
            let ids = R::load(self.simd, ids);
            visit(
                z,
                [
                    ids.equal_inner(R::load(self.simd, &before[0][start..start + R::LEN])),
                    ids.equal_inner(R::load(self.simd, &before[1][start..start + R::LEN])),
                    ids.equal_inner(R::load(self.simd, &before[2][start..start + R::LEN])),
                ],
            );
            left &= left - 1;
        }
        for z in Bits(left) {
            visit(z, self.same(y * layer + z * row));
        }
    }

    /// Asks for a row before it is needed, so that memory keeps working while others are compared.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn prefetch(self, ids: *const R::Id) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = self.simd.level().as_sse2() {
            super::x86::prefetch(sse2, ids.cast());
        }
    }
}

/// The few ids from `start` to the end, and enough zeros to fill any row.
#[cold]
fn last_ids<T: Copy + Default>(ids: &[T], start: usize) -> [T; PADDED] {
    let mut row = [T::default(); PADDED];
    row[..ids.len() - start].copy_from_slice(&ids[start..]);
    row
}

/// Work that is compiled for each type of row.
pub(super) trait Pass {
    fn run<S: Simd, R: Row<S>>(self, reader: Reader<S, R>);
}

#[inline(always)]
fn run<S: Simd, R: Row<S>>(simd: S, ids: &[R::Id], layout: Layout, pass: impl Pass) {
    pass.run(Reader::<S, R> { simd, ids, layout, row: PhantomData });
}

/// Runs `$pass` with the first two vectors that are wide enough.
macro_rules! by_width {
    ($isa:expr, $ids:expr, $layout:expr, $pass:expr; $($widths:pat => $low:ident + $high:ident),*) => {
        match $layout.size[0] {
            $($widths => dispatch!($isa, simd => {
                run::<_, Halves<$low<_>, $high<_>>>(simd, $ids, $layout, $pass)
            }),)*
        }
    };
}

pub(super) fn read(isa: Isa, ids: Ids, layout: Layout, pass: impl Pass) {
    match ids {
        // As a constant, the layout folds into every address.
        Ids::Bytes(ids) if layout == Layout::CHUNK => dispatch!(isa, simd => {
            run::<_, Halves<u8x64<_>, u8x16<_>>>(simd, &ids[..PADDED.pow(3)], Layout::CHUNK, pass)
        }),
        Ids::Bytes(ids) => read_bytes(isa, ids, layout, pass),
        Ids::Words(ids) => by_width!(isa, ids, layout, pass;
            0..=18 => u16x16 + u16x8, 19..=34 => u16x32 + u16x8, _ => u16x32 + u16x32),
    }
}

pub(super) fn read_bytes(isa: Isa, bytes: &[u8], layout: Layout, pass: impl Pass) {
    by_width!(isa, bytes, layout, pass; 0..=34 => u8x32 + u8x16, _ => u8x64 + u8x16);
}
