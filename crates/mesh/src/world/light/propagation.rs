//! Light propagation: spreads light from voxel to voxel, a row at a time, in loops that the
//! compiler vectorises.
//!
//! A light level is a byte that falls with each voxel of distance. Light steps only through faces,
//! so a wall one voxel thick stops it. There are two rules for how it falls:
//!
//! ```text
//!    Stepped          Round
//!  221 204 187      223 213 201
//!  238 221 204      239 227 213
//!  255 238 221      255 239 223
//! ```

/// A rule for how light fades from one voxel to the next.
pub trait Falloff {
    /// The layers of voxels around a box that are taken into account when the box is lit.
    const MARGIN: usize;

    /// The level that a voxel receives, given its brightest neighbour's level along each axis.
    fn incoming_light(x: u8, y: u8, z: u8) -> u8;
}

/// A voxel has 17 less than its brightest neighbour, which makes diamond-shaped pools of light.
/// Nothing beyond the margin has any effect, so boxes that are lit apart agree exactly.
#[derive(Default)]
pub struct Stepped;

impl Falloff for Stepped {
    const MARGIN: usize = 15;

    #[inline(always)]
    fn incoming_light(x: u8, y: u8, z: u8) -> u8 {
        x.max(y).max(z).saturating_sub(17)
    }
}

/// A voxel has 16 less than its brightest neighbour. It also tries the mean of its brightest
/// neighbours along two axes, and the mean along all three axes, as if the light came from between
/// them, as in Sethian's fast marching method. That makes round pools of light. The means can pass
/// on a trace of light from beyond the margin, so boxes that are lit apart may differ slightly.
#[derive(Default)]
pub struct Round;

impl Falloff for Round {
    const MARGIN: usize = 16;

    #[inline(always)]
    fn incoming_light(x: u8, y: u8, z: u8) -> u8 {
        let mean = |a: u8, b: u8| (a | b) - ((a ^ b) >> 1);
        let first = x.max(y).max(z);
        let second = x.min(y).max(x.max(y).min(z));
        let third = x.min(y).min(z);
        let two = mean(first, second);
        first
            .saturating_sub(16)
            .max(two.saturating_sub(12))
            .max(mean(two, mean(two, third)).saturating_sub(10))
    }
}

/// Compares two rows like `==`, but with inline SIMD rather than a call to `memcmp`.
#[inline(always)]
pub(super) fn is_same<const WIDTH: usize>(a: &[u8; WIDTH], b: &[u8; WIDTH]) -> bool {
    (0..WIDTH).fold(0, |differences, x| differences | a[x] ^ b[x]) == 0
}

/// Spreads light until nothing changes. `passable` is 255 where light can enter and 0 elsewhere.
/// All three slices have `depth` rows per horizontal layer. `unsettled` marks the rows that may
/// gain light at the start. The outermost rows are never changed.
#[inline(always)]
pub(super) fn spread<F: Falloff, const WIDTH: usize>(
    light: &mut [[u8; WIDTH]],
    passable: &[[u8; WIDTH]],
    depth: usize,
    unsettled: &mut [bool],
) {
    let height = light.len() / depth;
    let mut is_rising = true;
    let mut has_changed = true;
    // Sweeping back and forth carries light a long way in each pass.
    while std::mem::take(&mut has_changed) {
        is_rising = !is_rising;
        for layer in 1..height - 1 {
            let first = depth * if is_rising { layer } else { height - 1 - layer };
            if !unsettled[first + 1..first + depth - 1].iter().fold(false, |any, &row| any | row) {
                continue;
            }
            for step in 1..depth - 1 {
                let at = first + if is_rising { step } else { depth - 1 - step };
                if std::mem::take(&mut unsettled[at])
                    && settle::<F, WIDTH>(light, &passable[at], at, depth)
                {
                    for neighbour in [at - 1, at + 1, at - depth, at + depth] {
                        unsettled[neighbour] = true;
                    }
                    has_changed = true;
                }
            }
        }
    }
}

/// Updates one row from its four neighbouring rows until it is stable. Returns whether it changed.
#[inline(always)]
fn settle<F: Falloff, const WIDTH: usize>(
    light: &mut [[u8; WIDTH]],
    passable: &[u8; WIDTH],
    at: usize,
    depth: usize,
) -> bool {
    // A row is read shifted by one, and these masks remove the byte that comes from another row.
    let has_left = const { &all_but::<WIDTH>(0) };
    let has_right = const { &all_but::<WIDTH>(WIDTH - 1) };
    let [below, above, before, after] =
        [&light[at - depth], &light[at + depth], &light[at - 1], &light[at + 1]];
    let mut along_y = [0; WIDTH];
    let mut along_z = [0; WIDTH];
    for x in 0..WIDTH {
        along_y[x] = below[x].max(above[x]);
        along_z[x] = before[x].max(after[x]);
    }
    let rows = &mut light[at - 1..][..3];
    let mut has_changed = false;
    loop {
        let own = &rows[1];
        let left = &rows.as_flattened()[WIDTH - 1..][..WIDTH];
        let right = &rows.as_flattened()[WIDTH + 1..][..WIDTH];
        let mut next = [0; WIDTH];
        for x in 0..WIDTH {
            let along_x = (left[x] & has_left[x]).max(right[x] & has_right[x]);
            next[x] = own[x].max(F::incoming_light(along_x, along_y[x], along_z[x]) & passable[x]);
        }
        if is_same(&next, own) {
            return has_changed;
        }
        rows[1] = next;
        has_changed = true;
    }
}

/// A row that is 0 at `x`, and 255 elsewhere.
const fn all_but<const WIDTH: usize>(x: usize) -> [u8; WIDTH] {
    let mut row = [255; WIDTH];
    row[x] = 0;
    row
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    fn lit_by_one_lamp<F: Falloff>(wall: Option<usize>) -> impl Fn(usize, usize, usize) -> u8 {
        let mut light = vec![[0; 64]; 41 * 41];
        let passable = vec![from_fn(|x| 255 * u8::from(Some(x) != wall)); 41 * 41];
        light[20 * 41 + 20][20] = 255;
        spread::<F, 64>(&mut light, &passable, 41, &mut [true; 41 * 41]);
        move |x, y, z| light[(20 + y) * 41 + 20 + z][20 + x]
    }

    fn diagram(level: &impl Fn(usize, usize, usize) -> u8) -> [[u8; 3]; 3] {
        [2, 1, 0].map(|y| [0, 1, 2].map(|x| level(x, y, 0)))
    }

    #[test]
    fn the_diagram_is_true_and_round_light_is_nearly_round() {
        let stepped = lit_by_one_lamp::<Stepped>(None);
        assert_eq!(diagram(&stepped), [[221, 204, 187], [238, 221, 204], [255, 238, 221]]);
        let level = lit_by_one_lamp::<Round>(None);
        assert_eq!(diagram(&level), [[223, 213, 201], [239, 227, 213], [255, 239, 223]]);
        for [x, y, z] in [[8, 0, 0], [0, 0, 15], [6, 6, 0], [5, 5, 5], [3, 9, 1]] {
            let distance = ((x * x + y * y + z * z) as f32).sqrt();
            assert!(
                (f32::from(255 - level(x, y, z)) / 16.0 / distance - 1.0).abs() < 0.2,
                "{x} {y} {z}"
            );
        }
        assert_eq!((level(Round::MARGIN, 0, 0), stepped(Stepped::MARGIN, 0, 0)), (0, 0));
    }

    #[test]
    fn a_thin_wall_stops_light() {
        let level = lit_by_one_lamp::<Round>(Some(22));
        assert!(level(1, 0, 0) == 239 && (0..20).all(|y| level(3, y, 0) == 0));
    }
}
