//! The groups in view, laid out for `shaders/culling.wgsl`. Their quads are counted in *spans*, and
//! each command has room among the indices for all the quads of its spans.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use super::choice::Chosen;
use super::draws::{Batch, Draws, Joining};
use super::purpose::Geometry;

/// The quads in a span.
pub(super) const SPAN: u32 = 32;
/// The indices of more would not fit the 128 MiB that every device can bind.
const MOST_SPANS: u32 = (128 << 20) / (12 * SPAN);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub low: Vec3,
    pub quads: u32,
    pub high: Vec3,
    pub first_span: u32,
    pub origin: IVec3,
    pub scale: u32,
    pub first_vertex: u32,
    pub draw: u32,
    padding: [u32; 2],
}

/// How many of each a phase works on.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub candidates: u32,
    pub spans: u32,
    pub draws: u32,
}

/// The spans of a batch.
pub(super) struct Run {
    pub page: usize,
    pub geometry: Geometry,
    pub spans: Range<u32>,
}

#[derive(Default)]
pub(super) struct Candidates {
    pub all: Vec<Candidate>,
    /// Never empty.
    pub runs: Vec<Run>,
    /// The first phase has the opaque groups, and the second has all.
    pub tallies: [Tally; 2],
}

impl Candidates {
    /// Adds the first commands of a frame, and gives their batches: the opaque and the translucent.
    /// With no groups, or too many, it adds none.
    pub fn of(draws: &mut Draws, lists: [&[Chosen]; 2]) -> Option<(Self, [Vec<Batch>; 2])> {
        let all = Vec::with_capacity(lists[0].len() + lists[1].len());
        let (mut this, mut starts) = (Self { all, ..Self::default() }, Vec::new());
        let mut tally = Tally::default();
        let batches = [0, 1].map(|nth| {
            let batches = draws.add_with(lists[nth], Joining::OverGaps, |chosen, quads, draw| {
                if draw == starts.len() {
                    starts.push(tally.spans);
                }
                let (resident, key) = (chosen.chunk.resident, chosen.chunk.shown.key);
                this.all.push(Candidate {
                    low: chosen.bounds.low.into(),
                    quads: quads.len() as u32,
                    high: chosen.bounds.high.into(),
                    first_span: tally.spans,
                    origin: key.origin(),
                    scale: resident.scale,
                    first_vertex: resident.first_vertex + 4 * quads.start,
                    draw: draw as u32,
                    padding: [0; 2],
                });
                tally.spans += (quads.len() as u32).div_ceil(SPAN);
            });
            (tally.candidates, tally.draws) = (this.all.len() as u32, draws.len() as u32);
            this.tallies[nth] = tally;
            batches
        });
        if !(1..=MOST_SPANS).contains(&tally.spans) {
            draws.clear();
            return None;
        }
        draws.start_at(starts.iter().map(|span| 6 * SPAN * span));
        starts.push(tally.spans);
        this.runs.extend(batches.iter().flatten().map(
            |&Batch { page, geometry, ref draws, .. }| Run {
                page,
                geometry,
                spans: starts[draws.start]..starts[draws.end],
            },
        ));
        Some((this, batches))
    }
}
