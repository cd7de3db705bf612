//! The tuned meshers. They work on rows and on quads, never on voxels or faces.
//!
//! | Stage | Unit | Result |
//! |---|---|---|
//! | [`masks`] | a row of bytes | which voxels are opaque, and which equal their neighbours |
//! | [`transpose`] | a layer | the same masks along z, for the faces that look along x |
//! | [`cull`] | a band of rows | the faces that show |
//! | [`merge`] | a band of rows | one bit for each quad |
//! | [`emit`] | a band of quads | their size, material and occlusion |
//! | [`singles`] | a crowded row | the same, for its quads of one face |
//!
//! `binary-culled` leaves out `merge`. The idea of meshing 62³ chunks with `u64` masks is Erik
//! Johansson's. `docs/mesher.md` walks through every stage with diagrams.
//!
//! Functions that take a `simd` token are inlined into a `dispatch!`, which compiles them for
//! each instruction set.

mod cull;
mod emit;
mod masks;
mod merge;
mod queue;
mod rows;
mod singles;
mod transpose;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::Zeroable;
use fearless_simd::{Level, Simd, dispatch};

use self::cull::Direction;
use self::masks::Masks;
use self::merge::Runs;
use self::queue::Queue;
use super::Opacity::{Opaque, Translucent};
use super::{Input, Mesh, Opacity};

/// How far to go. The benchmark of the stages stops early; a mesher goes to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Bytes to bits.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the benchmark stops here"))]
    Masks,
    /// Bits along x to bits along z.
    Transpose,
    /// Culling and merging, which share a loop.
    Merge,
    /// Bits to quads.
    Emit,
}

#[derive(Zeroable)]
pub(super) struct Scratch {
    masks: Masks,
    runs: Runs,
    queue: Queue,
}

/// What one call of [`Scratch::mesh`] is to do.
#[derive(Clone, Copy)]
struct Job<'a> {
    level: Level,
    input: Input<'a>,
    last: Stage,
}

impl Scratch {
    pub fn mesh<const MERGE: bool>(
        &mut self,
        level: Level,
        input: Input,
        last: Stage,
        mesh: &mut Mesh,
    ) {
        dispatch!(level, simd => self.masks.build::<_, MERGE>(simd, input));
        if last >= Stage::Transpose {
            dispatch!(level, simd => self.masks.turn::<_, MERGE>(simd, input.ao));
        }
        if last >= Stage::Merge {
            let job = Job { level, input, last };
            match input.ao {
                true => self.all_groups::<MERGE, true>(job, mesh),
                false => self.all_groups::<MERGE, false>(job, mesh),
            }
        }
    }

    fn all_groups<const MERGE: bool, const AO: bool>(&mut self, job: Job, mesh: &mut Mesh) {
        for opacity in Opacity::ALL {
            self.group::<0, MERGE, AO>(job, opacity, mesh);
            self.group::<1, MERGE, AO>(job, opacity, mesh);
            self.group::<2, MERGE, AO>(job, opacity, mesh);
            self.group::<3, MERGE, AO>(job, opacity, mesh);
            self.group::<4, MERGE, AO>(job, opacity, mesh);
            self.group::<5, MERGE, AO>(job, opacity, mesh);
        }
    }

    /// Meshes one direction. It is a constant, so that every stride and shift is one too.
    fn group<const FACE: usize, const MERGE: bool, const AO: bool>(
        &mut self,
        Job { level, input, last }: Job,
        opacity: Opacity,
        mesh: &mut Mesh,
    ) {
        let Self { masks, runs, queue } = self;
        let direction = Direction::<FACE>::new(masks);
        if direction.layers(opacity) != 0 {
            dispatch!(level, simd => find::<_, FACE, MERGE, AO>(simd, direction, opacity, runs, queue));
            if last == Stage::Emit {
                dispatch!(level, simd => {
                    emit::all::<_, FACE, MERGE, AO>(simd, input.chunk, direction, runs, queue, mesh)
                });
            }
        }
        mesh.end_group(opacity, Direction::<FACE>::FACE);
    }
}

/// Fills the queue with one bit for each quad.
#[inline(always)]
fn find<S: Simd, const FACE: usize, const MERGE: bool, const AO: bool>(
    simd: S,
    direction: Direction<FACE>,
    opacity: Opacity,
    runs: &mut Runs,
    queue: &mut Queue,
) {
    queue.set_len(0);
    // Naming the opacity compiles one loop for each, with no test inside it.
    match (MERGE, opacity) {
        (true, Opaque) => runs.merge::<S, FACE, AO>(simd, direction, Opaque, queue),
        (true, Translucent) => runs.merge::<S, FACE, AO>(simd, direction, Translucent, queue),
        (false, Opaque) => direction.cull(simd, Opaque, queue),
        (false, Translucent) => direction.cull(simd, Translucent, queue),
    }
}
