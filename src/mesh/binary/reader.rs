//! Rows of ids as vectors. Only this file knows how wide a row is and what type its ids have.
//!
//! A row is read as two vectors, one from each end. They overlap unless the row fills both, so
//! nothing outside it is ever read:
//!
//! ```text
//! row     a b c d e f g h i j
//! low     a b c d e f g h
//! high                g h i j      its bits are shifted into place
//! ```

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u8x64, u16x8, u16x16, u16x32};

use crate::voxel::{Id, Ids, Layout, PADDED};

/// The narrowest row that can be read.
pub(super) const NARROWEST: usize = 16;

/// A vector of ids.
pub(super) trait Vector<S: Simd>: SimdInt<S, Element: Id> {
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

/// The ids of a row, or values worked out from them. `width` is always the row's own.
pub(super) trait Row<S: Simd>: Copy {
    type Id: Id;

    fn load(simd: S, ids: &[Self::Id]) -> Self;
    fn splat(simd: S, id: u16) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn equal(self, other: Self, width: usize) -> u64;
    fn at_most(self, other: Self, width: usize) -> u64;
}

/// The two ends of a row. If `Low` has 64 lanes it is the whole, and `High` compiles to nothing.
#[derive(Clone, Copy)]
struct Ends<Low, High>(Low, High);

impl<Low, High> Ends<Low, High> {
    #[inline(always)]
    fn join<S: Simd>(self, low: Low::Mask, high: High::Mask, width: usize) -> u64
    where
        Low: Vector<S>,
        High: Vector<S>,
    {
        let (low, high) = (Low::bits(self.0.token(), low), High::bits(self.0.token(), high));
        if Low::LEN == PADDED { low } else { low | high << (width - High::LEN) }
    }
}

impl<S: Simd, Low: Vector<S>, High: Vector<S, Element = Low::Element>> Row<S> for Ends<Low, High> {
    type Id = Low::Element;

    #[inline(always)]
    fn load(simd: S, ids: &[Self::Id]) -> Self {
        let (low, high) = (&ids[..Low::LEN], &ids[ids.len() - High::LEN..]);
        Self(Low::from_slice(simd, low), High::from_slice(simd, high))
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
    fn equal(self, other: Self, width: usize) -> u64 {
        self.join(self.0.simd_eq(other.0), self.1.simd_eq(other.1), width)
    }

    #[inline(always)]
    fn at_most(self, other: Self, width: usize) -> u64 {
        self.join(self.0.simd_le(other.0), self.1.simd_le(other.1), width)
    }
}

/// An array whose x has stride 1, read a row at a time.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a, S: Simd, R: Row<S>> {
    pub simd: S,
    pub ids: &'a [R::Id],
    pub layout: Layout,
    /// The ids read from each row: its size, or [`NARROWEST`] if that is more.
    pub width: usize,
    row: PhantomData<R>,
}

impl<S: Simd, R: Row<S>> Reader<'_, S, R> {
    /// The index at which each row of a layer starts.
    #[inline(always)]
    pub fn starts(self, y: usize) -> impl Iterator<Item = usize> {
        (0..self.layout.size[2]).map(move |z| self.layout.index([0, y, z]))
    }

    #[inline(always)]
    pub fn row(self, start: usize) -> R {
        R::load(self.simd, &self.ids[start..][..self.width])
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
            here.equal(self.row(start.saturating_sub(1)), self.width),
            here.equal(self.row(start.saturating_sub(layer)), self.width),
            here.equal(self.row(start.saturating_sub(row)), self.width),
        ]
    }

    /// Asks for a row before it is needed, so that memory keeps working while others are compared.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn prefetch(self, start: usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = self.simd.level().as_sse2() {
            super::x86::prefetch(sse2, self.ids.as_ptr().wrapping_add(start).cast());
        }
    }
}

/// Work that is compiled for each type of row.
pub(super) trait Pass {
    fn run<S: Simd, R: Row<S>>(self, reader: Reader<S, R>);
}

#[inline(always)]
fn run<S: Simd, R: Row<S>>(simd: S, ids: &[R::Id], layout: Layout, widest: usize, pass: impl Pass) {
    // The clamp changes only a narrow row's width, but its bounds spare every row some checks.
    let narrowest = if widest > 32 { 32 } else { NARROWEST };
    let width = layout.size[0].clamp(narrowest, widest);
    pass.run(Reader::<S, R> { simd, ids, layout, width, row: PhantomData });
}

/// Runs `$pass` with the first pair of vectors that is wide enough.
macro_rules! by_width {
    ($level:expr, $ids:expr, $layout:expr, $pass:expr; $($widest:literal => $low:ident + $high:ident),*) => {
        match $layout.size[0] {
            $(width if width <= $widest => dispatch!($level, simd => {
                run::<_, Ends<$low<_>, $high<_>>>(simd, $ids, $layout, $widest, $pass)
            }),)*
            _ => unreachable!("a row has at most 64 voxels"),
        }
    };
}

pub(super) fn read(level: Level, ids: Ids, layout: Layout, pass: impl Pass) {
    match ids {
        // As a constant, the layout folds into every address.
        Ids::Bytes(ids) if layout == Layout::CHUNK => dispatch!(level, simd => {
            let ids = &ids[..PADDED.pow(3)];
            run::<_, Ends<u8x64<_>, u8x16<_>>>(simd, ids, Layout::CHUNK, PADDED, pass)
        }),
        Ids::Bytes(ids) => read_bytes(level, ids, layout, pass),
        Ids::Words(ids) => by_width!(level, ids, layout, pass;
            24 => u16x16 + u16x8, 32 => u16x16 + u16x16, 40 => u16x32 + u16x8, 64 => u16x32 + u16x32),
    }
}

pub(super) fn read_bytes(level: Level, bytes: &[u8], layout: Layout, pass: impl Pass) {
    by_width!(level, bytes, layout, pass; 32 => u8x16 + u8x16, 48 => u8x32 + u8x16, 64 => u8x32 + u8x32);
}
