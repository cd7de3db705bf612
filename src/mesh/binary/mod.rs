//! The tuned meshers. They work on rows and on quads, never on voxels or faces.
//!
//! | Stage | Unit | Result |
//! |---|---|---|
//! | [`masks`] | a row of bytes | which voxels are opaque, and which equal their neighbours |
//! | [`transpose`] | a layer | the same masks along z, for the faces that look along x |
//! | [`cull`] | a band of rows | the faces that show |
//! | [`merge`] | a band of rows | one bit for each quad |
//! | [`emit`] | a quad | its size, material and occlusion |
//!
//! `binary-culled` leaves out `merge`. The idea of meshing 62³ chunks with `u64` masks is Erik
//! Johansson's. `docs/mesher.md` walks through every stage with diagrams.
//!
//! Functions that take a `simd` token are inlined into a `vectorize` call, which compiles them
//! for that token's instruction set.

mod cull;
mod emit;
mod masks;
mod merge;
mod rows;
mod transpose;

use fearless_simd::{Level, Simd, dispatch};

use self::cull::{Bands, Direction};
use self::emit::Pending;
use self::masks::Masks;
use self::merge::Runs;
use super::{Input, Mesh, Opacity};

pub(super) struct Scratch {
    masks: Box<Masks>,
    bands: Box<Bands>,
    runs: Box<Runs>,
    pending: Box<Pending>,
}

impl Scratch {
    pub fn new() -> Self {
        use bytemuck::zeroed_box;
        Self { masks: zeroed_box(), bands: zeroed_box(), runs: zeroed_box(), pending: zeroed_box() }
    }

    pub fn mesh<const MERGE: bool>(&mut self, level: Level, input: Input, mesh: &mut Mesh) {
        dispatch!(level, simd => self.masks.build::<_, MERGE>(simd, input));
        if input.ao {
            dispatch!(level, simd => self.all_groups::<_, MERGE, true>(simd, input, mesh));
        } else {
            dispatch!(level, simd => self.all_groups::<_, MERGE, false>(simd, input, mesh));
        }
    }

    #[inline(always)]
    fn all_groups<S: Simd, const MERGE: bool, const AO: bool>(
        &mut self,
        simd: S,
        input: Input,
        mesh: &mut Mesh,
    ) {
        for opacity in Opacity::ALL {
            self.group::<S, 0, MERGE, AO>(simd, input, opacity, mesh);
            self.group::<S, 1, MERGE, AO>(simd, input, opacity, mesh);
            self.group::<S, 2, MERGE, AO>(simd, input, opacity, mesh);
            self.group::<S, 3, MERGE, AO>(simd, input, opacity, mesh);
            self.group::<S, 4, MERGE, AO>(simd, input, opacity, mesh);
            self.group::<S, 5, MERGE, AO>(simd, input, opacity, mesh);
        }
    }

    /// Meshes one direction. It is a constant, so that every stride and shift is one too.
    #[inline(always)]
    fn group<S: Simd, const FACE: usize, const MERGE: bool, const AO: bool>(
        &mut self,
        simd: S,
        input: Input,
        opacity: Opacity,
        mesh: &mut Mesh,
    ) {
        let Self { masks, bands, runs, pending } = self;
        let direction = Direction::<FACE>::new(masks);
        let bands = direction.cull(simd, opacity, &mut pending.bits, bands);
        if MERGE {
            let queued = runs.merge::<S, FACE, AO>(simd, direction, bands, pending);
            pending.emit::<FACE, AO>(queued, input.chunk, direction, &**runs, mesh);
            runs.clear(simd, bands);
        } else {
            let mut queued = 0;
            for row in bands.iter().map(|&row| usize::from(row)) {
                queued = pending.enqueue(queued, row, pending.bits.band(simd, row, 0));
            }
            pending.emit::<FACE, AO>(queued, input.chunk, direction, emit::Unit, mesh);
        }
        mesh.end_group(opacity, Direction::<FACE>::FACE);
    }
}
