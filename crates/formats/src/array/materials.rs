//! Gives each label a colour, and each entry of an array a material.

use bitvox_core::{Appearance, Palette, Pattern};
use glam::{DVec3, IVec4};

use super::{Entry, VoxelArray};

/// How far hue, saturation and value move from one label to the next, as fractions of their ranges in
/// 64 bits. The first is the golden angle, which keeps the hues of any run of labels far apart. The others
/// are √2 − 1 and √3 − 1, so that labels whose hues do come close differ in another way.
const STEPS: [u64; 3] = [0x61c8_8646_80b5_83eb, 0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];

/// The default sRGB colour of a label. It depends on nothing else, so it is the same in every array.
pub fn label_colour(label: i128) -> [u8; 3] {
    let [hue, saturation, value] =
        STEPS.map(|step| (label as u64).wrapping_mul(step) as f64 / u64::MAX as f64);
    // Label 1 is blue, which keeps the first few labels out of the wide band of hues that all look green.
    let hue = hue + 0.2;
    let pure = (((hue + DVec3::new(0.0, 2.0, 1.0) / 3.0).fract() * 6.0 - 3.0).abs() - 1.0)
        .clamp(DVec3::ZERO, DVec3::ONE);
    let colour = DVec3::ONE.lerp(pure, 0.45 + 0.35 * saturation) * (0.68 + 0.28 * value);
    colour.to_array().map(|channel| (255.0 * channel).round() as u8)
}

impl Entry {
    fn appearance(&self) -> Appearance {
        if let Some(material) = self.material {
            return material;
        }
        let [colour @ .., alpha] = self.colour;
        Appearance {
            opacity: f32::from(alpha) / 255.0,
            ..Appearance::matte(colour, Pattern::Plain)
        }
    }
}

impl VoxelArray {
    /// The index of the entry that each material stands for, or 0 if there is none.
    ///
    /// Labels that all fit a byte are their own materials, so that a `.vox` file keeps them. Of more than
    /// 255 entries, the first materials are those that best stand in for the rest.
    pub fn entries_by_material(&self) -> Vec<u16> {
        let numbered = (0..=u16::MAX).zip(&self.entries);
        if self.entries.iter().all(|entry| u8::try_from(entry.label).is_ok()) {
            let mut entries = vec![0; Palette::NARROW_LEN];
            for (index, entry) in numbered {
                entries[entry.label as usize] = index;
            }
            return entries;
        }
        let points =
            numbered.skip(1).map(|(index, entry)| (entry.appearance().colour_point(), index));
        let mut is_first = vec![false; self.entries.len()];
        is_first[0] = true;
        for index in median_cut(&mut Vec::from_iter(points), Palette::NARROW_LEN - 1) {
            is_first[usize::from(index)] = true;
        }
        let mut entries = Vec::from_iter((0..=u16::MAX).take(self.entries.len()));
        entries.sort_by_key(|&index| !is_first[usize::from(index)]);
        entries
    }

    /// The palette whose materials are `entries_by_material`.
    pub(super) fn palette(&self, entries_by_material: &[u16]) -> Palette {
        Palette::new(entries_by_material.iter().map(|&index| match index {
            0 => Appearance::matte([0; 3], Pattern::Plain),
            _ => self.entries[usize::from(index)].appearance(),
        }))
    }
}

/// The lowest corner and the size of the box round some numbered points.
fn bounding_box(points: &[(IVec4, u16)]) -> (IVec4, IVec4) {
    let low = points.iter().fold(IVec4::MAX, |low, (point, _)| low.min(*point));
    (low, points.iter().fold(low, |high, (point, _)| high.max(*point)) - low)
}

/// Heckbert's median cut: splits the longest box of points until there are `count`, and returns the number
/// of the point nearest to the middle of each. It cuts at the middle of a side and not at the median, so
/// that a rare colour keeps a box of its own.
fn median_cut(points: &mut [(IVec4, u16)], count: usize) -> Vec<u16> {
    let mut boxes: Vec<_> = vec![(bounding_box(points), points)];
    while boxes.len() < count {
        boxes.sort_by_key(|((_, size), points)| (size.max_element(), points.len()));
        let Some(((low, size), points)) = boxes.pop_if(|(_, points)| points.len() > 1) else {
            break;
        };
        let axis = size.max_position();
        points.sort_by_key(|(point, _)| point[axis]);
        let middle = points.partition_point(|(point, _)| 2 * (point - low)[axis] <= size[axis]);
        // Points that are all equal are split anywhere.
        let (lower, upper) = points.split_at_mut(middle.min(points.len() - 1));
        boxes.extend([(bounding_box(lower), lower), (bounding_box(upper), upper)]);
    }
    let nearest = boxes.iter().filter_map(|((low, size), points)| {
        points.iter().min_by_key(|(point, _)| point.distance_squared(low + size / 2))
    });
    nearest.map(|(_, number)| *number).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn labels_have_different_colours_and_neighbours_very_different_ones() {
        assert_eq!(HashSet::<_>::from_iter((1..=5000).map(label_colour)).len(), 5000);
        for label in (-100..1000).chain([1 << 40]) {
            let [first, second] = [label, label + 1].map(label_colour);
            assert!(first.iter().zip(second).any(|(a, b)| a.abs_diff(b) > 60), "{label}");
        }
    }

    #[test]
    fn the_first_255_materials_stand_in_for_a_whole_cube_of_colours() {
        let colours = Vec::from_iter(
            (0..1u32 << 15).map(|nth| [nth >> 10, nth >> 5, nth].map(|it| (it as u8 & 31) * 8)),
        );
        let points = Vec::from_iter(colours.iter().map(|colour| colour.map(i32::from)));
        let colours = Vec::from_iter(colours.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]));
        let array = VoxelArray::from_points(&points, Some(&colours)).unwrap();
        let palette = array.palette(&array.entries_by_material());
        for material in 1..=1u16 << 15 {
            let [own, narrow] = [palette[material], palette[palette.narrow(material)]];
            assert!(own.colour_point().distance_squared(narrow.colour_point()) < 50 * 50);
        }
    }
}
