//! Stage 2: a bit transpose, which turns masks along x into masks along z.
//!
//! To transpose a square, swap its two off-diagonal quarters and transpose all four. Each round
//! does that swap for every square of one size at once, so for 64×64 six rounds finish the job:
//!
//! ```text
//! a b c d       a b i j       a e i m
//! e f g h   →   e f m n   →   b f j n
//! i j k l       c d k l       c g k o
//! m n o p       g h o p       d h l p
//! ```

use bytemuck::{cast_mut, cast_ref, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::lane::{Band, Lane, lanes};
use super::rows::band_at;

/// Transposes two layers of masks, each given as a source and a destination. With padding, no row
/// or layer is longer than `SIDE`. Narrow lanes omit the padding, so their bit 0 pairs with row 1.
#[inline(always)]
pub(super) fn transpose_lanes<S: Simd, L: Lane, const SIDE: usize>(
    simd: S,
    [(a, new_a), (b, new_b)]: [(&[L; 64], &mut [L; 64]); 2],
) {
    if !L::IS_NARROW {
        transpose::<S, SIDE>(simd, cast_ref(a), cast_mut(new_a));
        transpose::<S, SIDE>(simd, cast_ref(b), cast_mut(new_b));
        return;
    }
    let (a, b, new_a, new_b) =
        (cast_slice(a), cast_slice(b), cast_slice_mut(new_a), cast_slice_mut(new_b));
    if SIDE <= 18 {
        // Stack two 16×16 squares and transpose them together. They come out side by side, in the
        // low and high 16 bits of each row.
        let (both, _) = transpose_narrow(simd, &a[1..17], &b[1..17]);
        both.store_slice(&mut new_a[1..17]);
        (both >> 16).store_slice(&mut new_b[1..17]);
        return;
    }
    for (from, to) in [(a, new_a), (b, new_b)] {
        let (upper, lower) = transpose_narrow(simd, &from[1..17], &from[17..33]);
        upper.store_slice(&mut to[1..17]);
        lower.store_slice(&mut to[17..33]);
    }
}

/// Transposes 32×32 bits. Each round pairs the upper half of the rows with the lower half, then
/// interleaves them like a riffle shuffle of cards, which lines up the next round's pairs. Five
/// riffles put 32 rows back in order, as three do for 8:
///
/// ```text
/// upper    0 1 2 3      0 4 1 5      0 2 4 6      0 1 2 3
/// lower    4 5 6 7      2 6 3 7      1 3 5 7      4 5 6 7
/// pairs    4 apart      2 apart      1 apart
/// ```
#[inline(always)]
fn transpose_narrow<S: Simd>(simd: S, upper: &[u32], lower: &[u32]) -> (u32x16<S>, u32x16<S>) {
    let mut halves = riffle(u32x16::from_slice(simd, upper), u32x16::from_slice(simd, lower), 16);
    unrolled(
        #[inline(always)]
        |round| halves = riffle(halves.0, halves.1, 8 >> round),
    );
    halves
}

#[inline(always)]
fn riffle<S: Simd>(upper: u32x16<S>, lower: u32x16<S>, size: u32) -> (u32x16<S>, u32x16<S>) {
    let (upper, lower) = swap_quarters(upper, lower, size);
    upper.interleave(lower)
}

/// [`transpose`] for a `side` that is known only at run time.
#[inline(always)]
pub(super) fn transpose_up_to<S: Simd>(simd: S, side: usize, from: &[u64; 64], to: &mut [u64; 64]) {
    match side {
        ..=18 => transpose::<S, 18>(simd, from, to),
        19..=34 => transpose::<S, 34>(simd, from, to),
        _ => transpose::<S, 64>(simd, from, to),
    }
}

/// Sets bit `j` of `to[i]` to bit `i` of `from[j]`, for `i` and `j` under `SIDE`. Rows beyond
/// `SIDE`, rounded up to a multiple of 8, are neither read nor kept, so the compiler removes the
/// work on them.
#[inline(always)]
pub(super) fn transpose<S: Simd, const SIDE: usize>(simd: S, from: &[u64; 64], to: &mut [u64; 64]) {
    let side = SIDE.next_multiple_of(8);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return super::x86::transpose(avx512, &from[..side], &mut to[..side]);
    }
    // The rounds may run in any order. The three that move whole bytes go first, as riffles of
    // eight rows that are 8 apart.
    let lanes = lanes::<S, u64>();
    let mut bytes = [0; 64];
    unrolled(
        #[inline(always)]
        |group| {
            if group * lanes < 8 {
                let mut rows = load_eight(simd, &from[..side], group * lanes);
                rows = riffle_bytes(riffle_bytes(riffle_bytes(rows)));
                for (index, band) in rows.iter().enumerate() {
                    band.store_slice(&mut bytes[(8 * group + index) * lanes..][..lanes]);
                }
            }
        },
    );
    unrolled(
        #[inline(always)]
        |group| {
            if 8 * group * lanes < side {
                let rows = load_eight(simd, &bytes, group * lanes);
                let rows = swap_all::<S, 1>(swap_all::<S, 2>(swap_all::<S, 4>(rows)));
                store_lane_by_lane::<S>(rows, &mut to[8 * group * lanes..side]);
            }
        },
    );
}

/// Loads eight bands that are 8 rows apart. Bands past the end of `rows` are zero.
#[inline(always)]
fn load_eight<S: Simd>(simd: S, rows: &[u64], first: usize) -> [Band<S>; 8] {
    let mut bands = [Band::<S>::splat(simd, 0); 8];
    for (band, rows) in bands.iter_mut().zip(rows.as_chunks::<8>().0) {
        *band = band_at(simd, rows, first);
    }
    bands
}

/// Interleaves the bytes of the first four bands with those of the last four.
#[inline(always)]
fn riffle_bytes<S: Simd, B: SimdInt<S>>(bands: [B; 8]) -> [B; 8] {
    let mut riffled = bands;
    for pair in 0..4 {
        let [upper, lower] = [bands[pair].bitcast::<B::ByteVector>(), bands[pair + 4].bitcast()];
        let (low, high) = upper.interleave(lower);
        (riffled[2 * pair], riffled[2 * pair + 1]) = (low.bitcast(), high.bitcast());
    }
    riffled
}

/// Runs the round that swaps squares of `SIZE` bits, on bands that are `SIZE` apart.
#[inline(always)]
fn swap_all<S: Simd, const SIZE: usize>(mut bands: [Band<S>; 8]) -> [Band<S>; 8] {
    for pair in 0..4 {
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        (bands[upper], bands[upper + SIZE]) =
            swap_quarters(bands[upper], bands[upper + SIZE], SIZE as u32);
    }
    bands
}

/// Stores the first lane of all eight bands, then the second lane, and so on until `rows` is full.
#[inline(always)]
fn store_lane_by_lane<S: Simd>(bands: [Band<S>; 8], rows: &mut [u64]) {
    let lanes = lanes::<S, u64>();
    for first in (0..8).step_by(lanes) {
        // Riffling a square of lanes transposes it.
        let mut square = bands;
        square[..lanes].copy_from_slice(&bands[first..][..lanes]);
        for _ in 0..lanes.ilog2() {
            let before = square;
            for pair in 0..lanes / 2 {
                (square[2 * pair], square[2 * pair + 1]) =
                    before[pair].interleave(before[pair + lanes / 2]);
            }
        }
        for (band, rows) in square[..lanes].iter().zip(rows.as_chunks_mut::<8>().0) {
            band.store_slice(&mut rows[first..][..lanes]);
        }
    }
}

/// Calls `step` with 0 to 3, without a loop that the compiler might keep.
#[inline(always)]
fn unrolled(mut step: impl FnMut(usize)) {
    step(0);
    step(1);
    step(2);
    step(3);
}

/// In each group of `2 * size` bits, swaps the high half of `upper` with the low half of `lower`.
#[inline(always)]
fn swap_quarters<S: Simd, B: SimdInt<S, Element: Lane>>(upper: B, lower: B, size: u32) -> (B, B) {
    // 0x5555…, 0x3333…, 0x0f0f… and so on.
    let low_bits = B::Element::truncate(u64::MAX / ((1 << size) + 1));
    if size >= 8 {
        // Whole bytes move, so each of these compiles to a shift and a blend.
        let new_upper = (upper & low_bits) | ((lower << size) & !low_bits);
        return (new_upper, ((upper >> size) & low_bits) | (lower & !low_bits));
    }
    let difference = ((upper >> size) ^ lower) & low_bits;
    (upper ^ (difference << size), lower ^ difference)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use crate::InstructionSet;

    fn check<const SIDE: usize>() {
        for set in InstructionSet::available() {
            for (row, bit) in (0..SIDE).flat_map(|row| (0..SIDE).map(move |bit| (row, bit))) {
                let (mut from, mut to, mut expected) = ([0; 64], [u64::MAX; 64], [0; SIDE]);
                (from[row], expected[bit]) = (1 << bit, 1 << row);
                dispatch!(set.isa, simd => super::transpose::<_, SIDE>(simd, &from, &mut to));
                assert_eq!(to[..SIDE], expected, "{set:?}");
            }
        }
    }

    #[test]
    fn five_riffles_transpose_narrow_lanes() {
        for set in InstructionSet::available() {
            for (row, bit) in (0..32).flat_map(|row| (0..32).map(move |bit| (row, bit))) {
                let (mut from, mut expected) = ([0; 32], [0; 32]);
                (from[row], expected[bit]) = (1 << bit, 1 << row);
                let to = dispatch!(set.isa, simd => {
                    let (upper, lower) = super::transpose_narrow(simd, &from[..16], &from[16..]);
                    [*upper, *lower].concat()
                });
                assert_eq!(to, expected, "{set:?}");
            }
        }
    }

    #[test]
    fn every_bit_lands_across_the_diagonal() {
        check::<18>();
        check::<34>();
        check::<64>();
    }
}
