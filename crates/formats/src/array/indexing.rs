//! Replaces the labels or colours of an array with 16-bit indices into a sorted list of the distinct ones.

use std::collections::hash_map::Entry as MapEntry;

use foldhash::HashMap;

use super::Entry;

/// The numbers of levels that a colour channel may be quantised to, in the order in which they are tried.
/// 40 is enough for any opaque colours, and the last for any colours at all.
const CHANNEL_LEVELS: [u32; 10] = [128, 96, 72, 56, 48, 40, 32, 26, 21, 19];
/// A quantised opacity is one of nine levels, each this far from the next.
const OPACITY_STEP: u8 = 31;

/// Numbers the distinct `keys` in the order of `rank`, with key 0 first whether or not it occurs. Returns
/// each key's number and each number's key, or `None` as soon as there are more than 65,536.
pub(super) fn index_keys<R: Ord>(
    keys: impl ExactSizeIterator<Item = u64>,
    rank: impl Fn(u64) -> R,
) -> Option<(Vec<u16>, Vec<u64>)> {
    let mut distinct = vec![0];
    let mut indices = HashMap::from_iter([(0, 0)]);
    let mut values = Vec::with_capacity(keys.len());
    // Most cells repeat the one before.
    let mut last = (0, 0);
    for key in keys {
        if key != last.0 {
            let index = match indices.entry(key) {
                MapEntry::Occupied(known) => *known.get(),
                MapEntry::Vacant(unknown) => {
                    let index = u16::try_from(distinct.len()).ok()?;
                    distinct.push(key);
                    *unknown.insert(index)
                }
            };
            last = (key, index);
        }
        values.push(last.1);
    }

    // Sorting makes the numbers independent of the array's order in memory.
    distinct[1..].sort_unstable_by_key(|&key| rank(key));
    let mut sorted_indices = vec![0; distinct.len()];
    for (sorted, key) in (0..=u16::MAX).zip(&distinct) {
        sorted_indices[usize::from(indices[key])] = sorted;
    }
    for value in &mut values {
        *value = sorted_indices[usize::from(*value)];
    }
    Some((values, distinct))
}

/// Numbers the colours of `count` cells. A cell with no opacity is air. If there are more than 65,535
/// colours, they are quantised as finely as will fit, and dithered so that a gradient shows no bands.
pub(super) fn index_colours(
    count: usize,
    colour: impl Fn(usize) -> [u8; 4],
    position: impl Fn(usize) -> [u32; 3],
) -> (Vec<u16>, Vec<Entry>) {
    let key = |colour: [u8; 4]| if colour[3] == 0 { 0 } else { u32::from_be_bytes(colour).into() };
    let exact = index_keys((0..count).map(|nth| key(colour(nth))), |key| key);
    let quantised = |levels| {
        let colours = (0..count).map(|nth| match colour(nth) {
            [.., 0] => [0; 4],
            colour => quantise(colour, levels, dither_threshold(position(nth))),
        });
        index_keys(colours.map(key), |key| key)
    };
    let (values, keys) = exact
        .or_else(|| CHANNEL_LEVELS.into_iter().find_map(quantised))
        .expect("19 levels of each channel and 9 of opacity make fewer than 65,536 colours");
    let colours = keys.into_iter().zip(0..).skip(1);
    let entries = colours.map(|(key, label)| Entry::for_colour(label, (key as u32).to_be_bytes()));
    (values, [Entry::air()].into_iter().chain(entries).collect())
}

/// A number from 0 to 254 for each cell. On any plane of cells the numbers are spread evenly and without
/// clumps, because they come from the low-discrepancy sequence R3.
fn dither_threshold([x, y, z]: [u32; 3]) -> u32 {
    let fraction = (x.wrapping_mul(0xd1b5_4a33))
        .wrapping_add(y.wrapping_mul(0xabc9_8389))
        .wrapping_add(z.wrapping_mul(0x8cb9_2ba7));
    ((fraction >> 16) * 255) >> 16
}

/// Rounds each channel up or down to one of `levels` values, so that the mean over all thresholds is the
/// channel's own value.
fn quantise([red, green, blue, opacity]: [u8; 4], levels: u32, threshold: u32) -> [u8; 4] {
    let steps = levels - 1;
    let [red, green, blue] = [red, green, blue].map(|channel| {
        let level = (u32::from(channel) * steps + threshold) / 255;
        ((level * 255 + steps / 2) / steps) as u8
    });
    // Opaque stays opaque, and anything else stays translucent.
    let opacity_level = (u8::MAX - opacity).div_ceil(OPACITY_STEP).min(8);
    [red, green, blue, u8::MAX - opacity_level * OPACITY_STEP]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_of_65_535_keys_fits_and_the_next_does_not() {
        let keys = |count: u32| (0..count).map(move |nth| u64::from(count - nth));
        let (values, distinct) = index_keys(keys(65_535), |key| key).unwrap();
        assert_eq!((values[0], values[65_534], distinct[65_535]), (65_535, 1, 65_535));
        assert!(index_keys(keys(65_536), |key| key).is_none());
    }

    #[test]
    fn a_quantised_gradient_keeps_its_mean_in_every_slice() {
        const SIDE: usize = 128;
        let position =
            |nth: usize| [nth / SIDE / SIDE, nth / SIDE % SIDE, nth % SIDE].map(|at| at as u32);
        let colour = |nth| {
            let [red, green, blue] = position(nth).map(|at| 2 * at as u8);
            [red, green, blue, u8::MAX]
        };
        let (values, entries) = index_colours(SIDE.pow(3), colour, position);
        for (x, slice) in values.chunks(SIDE * SIDE).enumerate() {
            let reds = slice.iter().map(|&value| f64::from(entries[usize::from(value)].colour[0]));
            let errors = reds.map(|red| red - 2.0 * x as f64);
            assert!(errors.clone().all(|error| error.abs() <= 7.0));
            assert!((errors.sum::<f64>() / slice.len() as f64).abs() < 0.6, "slice {x}");
        }
    }

    #[test]
    fn any_colours_fit_and_keep_whether_they_are_air_glass_or_opaque() {
        let colour = |nth: usize| (nth as u32).wrapping_mul(0x9e37_79b1).to_le_bytes();
        let (values, entries) = index_colours(1 << 20, colour, |nth| [nth as u32, 0, 0]);
        let kind = |[.., opacity]: [u8; 4]| (opacity == 0, opacity == u8::MAX);
        for (nth, &value) in values.iter().enumerate() {
            assert_eq!(kind(entries[usize::from(value)].colour), kind(colour(nth)));
        }
    }
}
