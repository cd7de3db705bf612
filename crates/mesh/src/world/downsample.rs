//! Downsamples 2×2×2 cells into one, for the next level of detail. The code has no branches, so
//! that the compiler can vectorise it over 64 cells at once.
//!
//! A cell is any integer, and 0 is air.

/// The number of output cells that are computed together.
pub const BATCH_CELLS: usize = 64;

/// One input layer of a batch: its rows of even z, and its rows of odd z, each laid end to end.
pub type Rows<'a, T> = [&'a [T; 2 * BATCH_CELLS]; 2];

#[inline(always)]
fn select<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

/// The commonest of four cells other than air, and how often it occurs. A fluid wins a tie, so that
/// rivers stay visible from afar.
#[inline(always)]
fn commonest<T: Copy + Default + Eq>(
    [a, b, c, d]: [T; 4],
    is_fluid: impl Fn(T) -> bool,
) -> (T, u8) {
    let air = T::default();
    let (mut best, mut most) = (air, 0);
    for top in [a, b, c, d] {
        let votes =
            u8::from(top == a) + u8::from(top == b) + u8::from(top == c) + u8::from(top == d);
        let score = select(top == air, 0, 2 * votes + u8::from(is_fluid(top)));
        (best, most) = (select(score >= most, top, best), most.max(score));
    }
    (best, most / 2)
}

/// Downsamples two layers into one. An output cell is filled if at least four of its eight inputs
/// are filled. It takes the commonest of the inputs that are visible from above.
///
/// Layers must be passed from the top down. Where an output cell has too few inputs to be filled,
/// `carried` passes its material on to the next call, in which it colours the cell below.
/// Otherwise hills would be the colour of their dirt and not of their grass.
#[inline(always)]
pub fn halve<T: Copy + Default + Eq>(
    upper: Rows<T>,
    lower: Rows<T>,
    carried: &mut [T; BATCH_CELLS],
    is_fluid: impl Fn(T) -> bool + Copy,
) -> [T; BATCH_CELLS] {
    let air = T::default();
    let mut cells = [air; BATCH_CELLS];
    for x in 0..BATCH_CELLS {
        let four = |rows: Rows<T>| {
            [rows[0][2 * x], rows[0][2 * x + 1], rows[1][2 * x], rows[1][2 * x + 1]]
        };
        let (upper, lower, from_above) = (four(upper), four(lower), carried[x]);
        let (mut tops, mut filled) = (upper, 0);
        for at in 0..4 {
            tops[at] = select(upper[at] == air, lower[at], upper[at]);
            filled += u8::from(upper[at] != air) + u8::from(lower[at] != air);
        }
        let (top, votes) = commonest(tops, is_fluid);
        carried[x] = select((filled < 4) & (votes >= 2), top, air);
        let is_covered = (from_above != air) & !is_fluid(top) & !is_fluid(from_above);
        cells[x] = select(filled >= 4, select(is_covered, from_above, top), air);
    }
    cells
}
