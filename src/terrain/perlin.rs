//! Perlin noise over a whole lattice, to the bit as the `noise` crate gives it point by point.
//!
//! Most of a point's cost is hashing the four corners of its square, and its neighbours have the same
//! square. So each square's four gradients are found once, as a byte. What is left has no branch and
//! no hash, and takes a vector of points at a time.

use fearless_simd::{Level as Isa, dispatch};
use glam::{DVec2, I64Vec2};
use noise::permutationtable::NoiseHasher;

/// Points in one pass of each step.
const BATCH: usize = 64;
/// Added to a small whole number, it leaves that number in the low bits of the float.
const SHIFTER: f64 = (1u64 << 52) as f64;

/// Two bits for each corner, in the order (0, 0), (1, 0), (0, 1), (1, 1). They negate x and y.
#[inline(always)]
fn gradients(corner: impl Fn(i64, i64) -> u8) -> u8 {
    corner(0, 0) | corner(1, 0) << 2 | corner(0, 1) << 4 | corner(1, 1) << 6
}

#[inline(always)]
fn within_square(gradients: u64, x: f64, y: f64) -> f32 {
    let signed = |value: f64, bit: u32| f64::from_bits(value.to_bits() ^ gradients >> bit << 63);
    let slope = |corner: u32, x: f64, y: f64| signed(x, 2 * corner) + signed(y, 2 * corner + 1);
    let ease = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let mix = |from: f64, to: f64, share: f64| to * share + from * (1.0 - share);
    let left = mix(slope(0, x, y), slope(2, x, y - 1.0), ease(y));
    let right = mix(slope(1, x - 1.0, y), slope(3, x - 1.0, y - 1.0), ease(y));
    (mix(left, right, ease(x)) * (2.0 / std::f64::consts::SQRT_2)).clamp(-1.0, 1.0) as f32
}

/// Adds `strength` times the noise to each of `sums`. `place` takes each of `points` into the noise's
/// space, and is linear. The first and the last of them are opposite corners of a box round all.
#[inline(always)]
pub(super) fn add(
    hasher: &impl NoiseHasher,
    [xs, ys]: [&[f64]; 2],
    place: impl Fn(DVec2) -> DVec2,
    strength: f32,
    sums: &mut [f32],
) {
    let corner = |x: i64, y: i64| hasher.hash(&[x as isize, y as isize]) as u8 & 3;
    let ends = [(0, 0), (0, sums.len() - 1), (sums.len() - 1, 0), (sums.len() - 1, sums.len() - 1)]
        .map(|(x, y)| place(DVec2::new(xs[x], ys[y])));
    let low = ends.into_iter().fold(DVec2::MAX, DVec2::min).floor();
    let size = (ends.into_iter().fold(DVec2::MIN, DVec2::max).floor() - low).as_i64vec2() + 1;
    // Where points are sparser than squares, each is hashed for itself.
    let table = (size.element_product() <= 3 * sums.len() as i64)
        .then(|| squares(corner, low.as_i64vec2(), size));

    dispatch!(Isa::new(), _ => for ((sums, xs), ys) in sums.chunks_mut(BATCH).zip(xs.as_chunks::<BATCH>().0).zip(ys.as_chunks::<BATCH>().0) {
        let (mut across, mut along, mut found) = ([0.0; BATCH], [0.0; BATCH], [0; BATCH]);
        for at in 0..BATCH {
            let point = place(DVec2::new(xs[at], ys[at]));
            let (x, y) = (point.x.floor(), point.y.floor());
            (across[at], along[at]) = (point.x - x, point.y - y);
            found[at] = (x - low.x + (y - low.y) * size.x as f64 + SHIFTER).to_bits() - SHIFTER.to_bits();
        }
        match &table {
            Some(table) => found.iter_mut().for_each(|found| *found = table[*found as usize].into()),
            None => for at in 0..sums.len() {
                let first = place(DVec2::new(xs[at], ys[at])).floor().as_i64vec2();
                found[at] = gradients(|x, y| corner(first.x + x, first.y + y)).into();
            },
        }
        let mut values = [0.0; BATCH];
        for at in 0..BATCH {
            values[at] = strength * within_square(found[at], across[at], along[at]);
        }
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    });
}

/// The gradients of a rectangle of squares, with x running fastest.
fn squares(corner: impl Fn(i64, i64) -> u8, low: I64Vec2, size: I64Vec2) -> Vec<u8> {
    let row = |y: i64| Vec::from_iter((0..size.x + 1).map(|x| corner(low.x + x, low.y + y)));
    let (mut squares, mut near) = (Vec::with_capacity(size.element_product() as usize), row(0));
    for y in 1..size.y + 1 {
        let far = row(y);
        squares.extend(
            near.windows(2)
                .zip(far.windows(2))
                .map(|(near, far)| gradients(|x, y| [near, far][y as usize][x as usize])),
        );
        near = far;
    }
    squares
}

/// The x and the z of each point of a lattice, filled out with the last to whole batches.
pub(super) fn listed(points: impl Iterator<Item = DVec2>) -> [Vec<f64>; 2] {
    let mut lists: [Vec<f64>; 2] =
        points.map(|point| (point.x, point.y)).unzip::<_, _, Vec<_>, Vec<_>>().into();
    lists
        .iter_mut()
        .for_each(|list| list.resize(list.len().next_multiple_of(BATCH), list[list.len() - 1]));
    lists
}
