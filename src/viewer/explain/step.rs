//! What one step of a lesson shows.

use std::ops::Range;

use bitvox_mesh::trace::TracedQuad;
use serde::Serialize;

use super::slice::Slice;

/// An sRGB colour.
pub type Rgb = [u8; 3];

pub(super) const SOLID: Rgb = [96, 170, 255];
pub(super) const ABOVE: Rgb = [200, 130, 255];
/// The colour of faces, and of whatever a step's sentence is about.
pub(super) const HIGHLIGHT: Rgb = [255, 200, 96];
/// The colour of faces that wait for their turn.
pub(super) const WAITING: Rgb = [165, 175, 190];
/// Colours that tell neighbouring runs, planes and quads apart.
const DISTINCT: [Rgb; 7] = [
    [96, 170, 255],
    [255, 120, 120],
    [90, 220, 160],
    [200, 130, 255],
    [255, 160, 70],
    [80, 215, 230],
    [255, 130, 200],
];

/// The x of each voxel of a row, without the padding.
pub(super) const XS: Range<usize> = 1..Slice::SIZE[0] - 1;
/// The z of each row, without the padding.
pub(super) const ZS: Range<usize> = 1..Slice::SIZE[2] - 1;

pub(super) fn distinct(index: usize) -> Rgb {
    DISTINCT[index % DISTINCT.len()]
}

/// A labelled row of bits, with the lowest on the left.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BitRow {
    /// What the row is.
    pub label: String,
    /// Each bit, and the colour behind it.
    pub bits: Vec<(bool, Option<Rgb>)>,
}

impl BitRow {
    /// The bits of `mask` in `range`, with its ones in `colour`.
    pub(super) fn new(label: &str, mask: u64, range: Range<usize>, colour: Rgb) -> Self {
        let bits =
            range.map(|bit| mask >> bit & 1 == 1).map(|is_set| (is_set, is_set.then_some(colour)));
        Self { label: label.to_owned(), bits: bits.collect() }
    }
}

/// One step of a lesson.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The step's name.
    pub title: &'static str,
    /// What happens in the step.
    pub sentence: String,
    /// The mask that the step is about, as a row for each z. It is empty if there is none.
    pub mask: Vec<u64>,
    /// The rectangles to draw on the slice. Later ones lie on top.
    pub rectangles: Vec<(TracedQuad, Rgb)>,
    /// The calculation for one row or column, a line at a time.
    pub working: Vec<BitRow>,
    /// The solid voxels of the aimed column, if the step is about that.
    pub column: Option<u64>,
}

impl Step {
    /// A step that shows the ones of `mask` in one colour.
    pub(super) fn new(title: &'static str, sentence: String, mask: &[u64], colour: Rgb) -> Self {
        let rectangles = cells(mask).map(|cell| (cell, colour)).collect();
        Self { title, sentence, mask: mask.to_vec(), rectangles, ..Self::default() }
    }

    /// The step's mask, coloured as its rectangles are.
    pub fn rows(&self) -> Vec<BitRow> {
        let row = |(z, &mask): (usize, &u64)| {
            let colour = |x| {
                let covers = |quad: &TracedQuad| {
                    (quad.x..quad.x + quad.width).contains(&x)
                        && (quad.z..quad.z + quad.height).contains(&z)
                };
                self.rectangles.iter().rfind(|(quad, _)| covers(quad)).map(|&(_, colour)| colour)
            };
            let bits = XS.map(|x| (mask >> x & 1 == 1, colour(x))).collect();
            BitRow { label: format!("row {z}"), bits }
        };
        self.mask.iter().enumerate().filter(|(z, _)| ZS.contains(z)).map(row).collect()
    }

    /// The x and z in the array of the centre of each cell, with the cell's bit.
    pub fn digits(&self) -> impl Iterator<Item = ([f64; 2], bool)> {
        let rows = self.mask.iter().enumerate().filter(|(z, _)| ZS.contains(z));
        rows.flat_map(|(z, mask)| {
            XS.map(move |x| ([x, z].map(|at| at as f64 + 0.5), mask >> x & 1 == 1))
        })
    }
}

/// A rectangle of one face for each set bit of `mask`, without the padding.
pub(super) fn cells(mask: &[u64]) -> impl Iterator<Item = TracedQuad> {
    let all = ZS.flat_map(|z| XS.map(move |x| TracedQuad { x, z, width: 1, height: 1 }));
    all.filter(|cell| mask[cell.z] >> cell.x & 1 == 1)
}

/// A number and a noun, such as "1 face" or "3 faces".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What faces must share in order to merge.
pub(super) fn merge_key(has_ao: bool) -> &'static str {
    if has_ao { "material and shading" } else { "material" }
}

/// The last step of either lesson. `remark` begins its sentence.
pub(super) fn result(faces: &[u64], quads: &[TracedQuad], remark: &str) -> Step {
    let face_count = cells(faces).count();
    let sentence = format!(
        "{remark}: the slice's {} make {}, which are {} triangles in place of {}.",
        counted(face_count, "face"),
        counted(quads.len(), "quad"),
        2 * quads.len(),
        2 * face_count
    );
    let rectangles =
        quads.iter().enumerate().map(|(index, &quad)| (quad, distinct(index))).collect();
    Step { title: "The result", sentence, mask: faces.to_vec(), rectangles, ..Step::default() }
}
