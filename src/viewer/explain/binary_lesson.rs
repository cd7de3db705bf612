//! The steps of `binary-greedy`.

use bitvox_mesh::trace::{BinaryGreedyTrace, TracedQuad};

use super::step::{
    ABOVE, BitRow, HIGHLIGHT, SOLID, Step, WAITING, XS, ZS, cells, counted, distinct, merge_key,
    result,
};

/// How many rows are shown growing.
const DETAILED_ROWS: usize = 3;

pub(super) fn steps(trace: &BinaryGreedyTrace, has_ao: bool) -> Vec<Step> {
    let mut quads = trace.quads.clone();
    quads.sort_by_key(|quad| (quad.z, quad.x));
    // The row whose calculation is written out should have runs that continue, and runs that do not.
    let interest = |&z: &usize| {
        let [continued, new] = [trace.continues[z], trace.ends[z] & !trace.continues[z]];
        (continued != 0, new != 0, continued.count_ones())
    };
    let row = ZS.max_by_key(interest).unwrap_or(ZS.start);
    let mut steps = culling(trace, row);
    steps.extend(merging(trace, row, has_ao));
    let rows = ZS.filter(|&z| trace.faces[z] != 0).take(DETAILED_ROWS);
    steps.extend(rows.map(|z| growing(trace, &quads, z)));
    let reason =
        "Nothing was sorted and no face was handled alone, which is why this way is faster";
    steps.push(result(&trace.faces, &quads, reason));
    steps
}

fn culling(
    BinaryGreedyTrace { opaque, front, faces, .. }: &BinaryGreedyTrace,
    row: usize,
) -> Vec<Step> {
    let solid = "One vector instruction turns a whole row of this layer into bits, with a 1 for each solid voxel.";
    let above =
        "Top faces look up, so we shift by one whole layer and take the masks of the voxels above.";
    let culled = format!(
        "A face shows where a voxel is solid and the one above is not, so one AND for each row finds the {}.",
        counted(cells(faces).count(), "face")
    );
    let working = vec![
        BitRow::new(&format!("solid, row {row}"), opaque[row], XS, SOLID),
        BitRow::new("above", front[row], XS, ABOVE),
        BitRow::new("solid & !above", faces[row], XS, HIGHLIGHT),
    ];
    vec![
        Step::new("The solid mask", solid.to_owned(), opaque, SOLID),
        Step::new("Shift to the layer above", above.to_owned(), front, ABOVE),
        Step { working, ..Step::new("Cull hidden faces", culled, faces, HIGHLIGHT) },
    ]
}

/// The runs of row `z`, from their start and end bits.
fn runs(trace: &BinaryGreedyTrace, z: usize) -> impl Iterator<Item = TracedQuad> {
    let [starts, ends] =
        [trace.starts[z], trace.ends[z]].map(|mask| XS.filter(move |x| mask >> x & 1 == 1));
    starts.zip(ends).map(move |(x, end)| TracedQuad { x, z, width: end + 1 - x, height: 1 })
}

fn merging(trace: &BinaryGreedyTrace, row: usize, has_ao: bool) -> [Step; 2] {
    let all_runs = Vec::from_iter(ZS.flat_map(|z| runs(trace, z)));
    let continues = |run: &TracedQuad| trace.continues[run.z] >> (run.x + run.width - 1) & 1 == 1;
    let joined = Step {
        title: "Join faces into runs",
        sentence: format!(
            "A shift by one bit joins neighbours of the same {}, which leaves {}, each with a start bit and an end bit.",
            merge_key(has_ao),
            counted(all_runs.len(), "run")
        ),
        mask: trace.faces.clone(),
        rectangles: all_runs
            .iter()
            .enumerate()
            .map(|(index, &run)| (run, distinct(index)))
            .collect(),
        working: vec![
            BitRow::new(&format!("starts, row {row}"), trace.starts[row], XS, HIGHLIGHT),
            BitRow::new("ends", trace.ends[row], XS, HIGHLIGHT),
        ],
        column: None,
    };
    let colour = |run| if continues(run) { HIGHLIGHT } else { WAITING };
    let continued = Step {
        title: "Find runs that continue",
        sentence: format!(
            "A run continues the row before if both start and end on the same bits, as {} do here: subtracting \
             the shared starts from both rows' ends carries each start along to its first end, for a whole row at once.",
            all_runs.iter().filter(|run| continues(run)).count()
        ),
        mask: trace.continues.clone(),
        rectangles: all_runs.iter().map(|run| (*run, colour(run))).collect(),
        working: vec![
            BitRow::new(&format!("starts, row {}", row - 1), trace.starts[row - 1], XS, WAITING),
            BitRow::new(&format!("starts, row {row}"), trace.starts[row], XS, WAITING),
            BitRow::new(&format!("ends, row {}", row - 1), trace.ends[row - 1], XS, SOLID),
            BitRow::new(&format!("ends, row {row}"), trace.ends[row], XS, SOLID),
            BitRow::new("continues", trace.continues[row], XS, HIGHLIGHT),
        ],
        column: None,
    };
    [joined, continued]
}

/// The quads as far as they have grown by row `z`.
fn growing(trace: &BinaryGreedyTrace, quads: &[TracedQuad], z: usize) -> Step {
    let new_quads = trace.ends[z] & !trace.continues[z];
    let begun = counted(new_quads.count_ones() as usize, "new quad");
    let sentence = match trace.continues[z].count_ones() as usize {
        0 => format!("No run of row {z} continues the row before, so it begins {begun}."),
        grown => {
            format!("Row {z} makes {} one row taller, and begins {begun}.", counted(grown, "quad"))
        }
    };
    let mut step = Step::new("The quads grow", sentence, &trace.faces, WAITING);
    step.rectangles.retain(|(cell, _)| cell.z > z);
    for (index, quad) in quads.iter().enumerate().filter(|(_, quad)| quad.z <= z) {
        let height = quad.height.min(z + 1 - quad.z);
        step.rectangles.push((TracedQuad { height, ..*quad }, distinct(index)));
    }
    step.working = vec![
        BitRow::new("continues", trace.continues[z], XS, WAITING),
        BitRow::new("new quads", new_quads, XS, HIGHLIGHT),
    ];
    step
}
