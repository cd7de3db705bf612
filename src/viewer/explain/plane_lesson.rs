//! The steps of `plane-greedy`, the algorithm of TanTan's video.

use bitvox_mesh::trace::{PlaneGreedyTrace, TracedPlane, TracedQuad};

use super::slice::Slice;
use super::step::{
    ABOVE, BitRow, HIGHLIGHT, SOLID, Step, WAITING, XS, ZS, cells, counted, distinct, merge_key,
    result,
};

/// How many quads are shown growing.
const DETAILED_QUADS: usize = 3;

pub(super) fn steps(trace: &PlaneGreedyTrace, has_ao: bool) -> Vec<Step> {
    let mut steps = culling(trace);
    steps.push(sorting(trace, has_ao));
    if let Some(fullest) = trace.planes.iter().max_by_key(|plane| cells(&plane.rows).count()) {
        steps.extend(merging(fullest));
    }
    let quads = Vec::from_iter(trace.planes.iter().flat_map(|plane| plane.quads.iter().copied()));
    steps.push(result(&trace.faces, &quads, "The other faces and planes go the same way"));
    steps
}

fn culling(trace: &PlaneGreedyTrace) -> Vec<Step> {
    let layer_bits = |row: &Vec<u64>| {
        row.iter().enumerate().fold(0, |mask, (x, column)| mask | (column >> Slice::LAYER & 1) << x)
    };
    let solid = Vec::from_iter(trace.columns.iter().map(layer_bits));
    let masked =
        "Every solid voxel becomes a 1 and every empty one a 0, as you see here for one layer.";

    let [x, z] = Slice::AIMED;
    let column = trace.columns[z][x];
    let heights = 0..Slice::SIZE[1] - 1;
    let shifted = Step {
        title: "Shift a column",
        sentence: "An upright column of voxels is one number, lowest voxel first, so column & !(column >> 1) finds every 1 that has a 0 above it."
            .to_owned(),
        rectangles: vec![(TracedQuad { x, z, width: 1, height: 1 }, HIGHLIGHT)],
        working: vec![
            BitRow::new("column", column, heights.clone(), SOLID),
            BitRow::new("column >> 1", column >> 1, heights.clone(), ABOVE),
            BitRow::new("1 under a 0", column & !(column >> 1), heights, HIGHLIGHT),
        ],
        column: Some(column),
        mask: Vec::new(),
    };
    let culled = format!(
        "The same shift in every column culls the hidden faces, and leaves {} in this slice.",
        counted(cells(&trace.faces).count(), "top face")
    );
    vec![
        Step::new("The solid mask", masked.to_owned(), &solid, SOLID),
        shifted,
        Step::new("Cull hidden faces", culled, &trace.faces, HIGHLIGHT),
    ]
}

fn sorting(trace: &PlaneGreedyTrace, has_ao: bool) -> Step {
    let planes = trace.planes.iter().enumerate();
    Step {
        title: "Sort into planes",
        sentence: format!(
            "Only faces of the same {} may merge, so each face is sorted into a plane of bits, and here there {} {}.",
            merge_key(has_ao),
            if trace.planes.len() == 1 { "is" } else { "are" },
            counted(trace.planes.len(), "plane")
        ),
        mask: trace.faces.clone(),
        rectangles: planes
            .flat_map(|(index, plane)| cells(&plane.rows).map(move |cell| (cell, distinct(index))))
            .collect(),
        ..Step::default()
    }
}

/// Two steps for each of a plane's first quads: finding its run, and growing it.
fn merging(plane: &TracedPlane) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut rows = plane.rows.clone();
    let mut finished = Vec::new();
    for (index, &quad) in plane.quads.iter().take(DETAILED_QUADS).enumerate() {
        let run = ((1 << quad.width) - 1) << quad.x;
        let which = if index == 0 { "In the fullest plane, counting" } else { "Again, counting" };
        let found = format!(
            "{which} trailing zeros (on the left here) finds the first face that remains, and counting ones gives a run of {}.",
            counted(quad.width, "face")
        );
        let mut step = Step::new("Find a run", found, &rows, WAITING);
        step.rectangles.extend(&finished);
        step.rectangles.push((TracedQuad { height: 1, ..quad }, HIGHLIGHT));
        step.working = vec![BitRow::new("run", run, XS, HIGHLIGHT)];
        steps.push(step);

        let next_row = rows[quad.z + quad.height];
        for row in &mut rows[quad.z..quad.z + quad.height] {
            *row &= !run;
        }
        let grown = format!(
            "One AND tests each next row against the run, so the quad grows to {} by {}, and its bits are cleared.",
            quad.width, quad.height
        );
        let mut step = Step::new("The quad grows", grown, &rows, WAITING);
        step.rectangles.extend(&finished);
        step.rectangles.push((quad, HIGHLIGHT));
        step.working = vec![BitRow::new("run", run, XS, HIGHLIGHT)];
        if ZS.contains(&(quad.z + quad.height)) {
            step.working.push(BitRow::new("it stops at", next_row, XS, WAITING));
        }
        steps.push(step);
        finished.push((quad, distinct(index)));
    }
    steps
}
