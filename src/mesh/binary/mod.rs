//! The tuned meshers. They work on rows and on quads, never on voxels or faces.
//!
//! | Stage | Unit | Result |
//! |---|---|---|
//! | [`kinds`], [`masks`] | a row of ids | which voxels are opaque, and which equal their neighbours |
//! | [`transpose`] | a layer | the same masks along z, for the faces that look along x |
//! | [`cull`] | a band of rows | the faces that show |
//! | [`merge`] | a band of rows | one bit for each quad |
//! | [`emit`] | a band of quads | their size, id and occlusion |
//! | [`singles`] | a crowded row | the same, for its quads of one face |
//!
//! Only [`reader`] and [`ids`] touch the array, and [`axes`] renames its axes so that x has stride
//! 1. The stages between see masks, whatever the array's type and layout.
//!
//! `binary-culled` leaves out `merge`. The idea of meshing 62³ chunks with `u64` masks is Erik
//! Johansson's. `docs/mesher.md` walks through every stage with diagrams.
//!
//! Functions that take a `simd` token are inlined into a `dispatch!`, which compiles them for
//! each instruction set.

mod axes;
mod cull;
mod emit;
mod ids;
mod kinds;
mod masks;
mod merge;
mod queue;
mod reader;
mod rows;
mod singles;
mod transpose;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::Zeroable;
use fearless_simd::{Level as Isa, Simd, dispatch};

use self::axes::{Axes, Repacked};
use self::cull::Direction;
use self::ids::Lookup;
use self::masks::{Masks, ReadIds, ReadLight};
use self::merge::Runs;
use self::queue::Queue;
use super::Opacity::{Opaque, Translucent};
use super::input::Rules;
use super::{Mesh, Opacity};
use crate::voxel::{Face, Voxels};

/// How far to go. The benchmark of the stages stops early; a mesher goes to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshStage {
    /// Ids to bits.
    #[cfg_attr(
        not(feature = "viewer"),
        expect(dead_code, reason = "only the benchmark stops here")
    )]
    Masks,
    /// Bits along x to bits along z.
    Transpose,
    /// Culling and merging, which share a loop.
    Merge,
    /// Bits to quads.
    Emit,
}

/// What one call of [`Kernel::mesh`] is to do.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub isa: Isa,
    pub rules: &'a Rules,
    pub merge: bool,
    pub last: MeshStage,
}

pub(super) struct Kernel {
    stages: Box<Stages>,
    packed: Repacked,
}

#[derive(Zeroable)]
struct Stages {
    masks: Masks,
    runs: Runs,
    queue: Queue,
}

impl Default for Kernel {
    fn default() -> Self {
        Self { stages: bytemuck::zeroed_box(), packed: Repacked::default() }
    }
}

impl Kernel {
    pub fn mesh(&mut self, order: Order, voxels: Voxels, mesh: &mut Mesh) {
        let Order { isa, rules: Rules { blocks, ao }, merge, last } = order;
        let (axes, voxels) = Axes::fit(voxels, &mut self.packed);
        let (masks, down) = (&mut self.stages.masks, axes.own(Face::NegY));
        let pass = ReadIds { masks, blocks, merge, down, custom: &mut mesh.custom };
        reader::read(isa, voxels.ids, voxels.layout, pass);
        mesh.custom.iter_mut().for_each(|(position, _)| axes.rename_position(position));
        if let (Some(light), true) = (voxels.light, merge) {
            reader::read_bytes(isa, light, voxels.layout, ReadLight(masks));
        }
        if last >= MeshStage::Transpose {
            match voxels.layout.size[0].max(voxels.layout.size[2]) {
                0..=24 => dispatch!(isa, simd => masks.turn::<_, 24>(simd, merge, *ao)),
                25..=40 => dispatch!(isa, simd => masks.turn::<_, 40>(simd, merge, *ao)),
                _ => dispatch!(isa, simd => masks.turn::<_, 64>(simd, merge, *ao)),
            }
        }
        if last >= MeshStage::Merge {
            let all_groups = match (merge, ao) {
                (true, true) => Stages::all_groups::<true, true>,
                (true, false) => Stages::all_groups::<true, false>,
                (false, true) => Stages::all_groups::<false, true>,
                (false, false) => Stages::all_groups::<false, false>,
            };
            all_groups(&mut self.stages, order, axes, &Lookup::new(voxels), mesh);
        }
    }
}

impl Stages {
    fn all_groups<const MERGE: bool, const AO: bool>(
        &mut self,
        order: Order,
        axes: Axes,
        ids: &Lookup,
        mesh: &mut Mesh,
    ) {
        let by_face = [
            Self::group::<0, MERGE, AO>,
            Self::group::<1, MERGE, AO>,
            Self::group::<2, MERGE, AO>,
            Self::group::<3, MERGE, AO>,
            Self::group::<4, MERGE, AO>,
            Self::group::<5, MERGE, AO>,
        ];
        for opacity in Opacity::ALL {
            for face in Face::ALL {
                by_face[axes.own(face) as usize](
                    self,
                    &order,
                    opacity,
                    face == Face::NegY,
                    ids,
                    mesh,
                );
                axes.rename_quads(order.isa, mesh.open_group(opacity, face), face);
                mesh.end_group(opacity, face);
            }
        }
    }

    /// Meshes one direction. It is a constant, so that every stride and shift is one too.
    fn group<const FACE: usize, const MERGE: bool, const AO: bool>(
        &mut self,
        &Order { isa, last, .. }: &Order,
        opacity: Opacity,
        is_down: bool,
        ids: &Lookup,
        mesh: &mut Mesh,
    ) {
        let Self { masks, runs, queue } = self;
        let direction = Direction::<FACE>::new(masks, is_down);
        if direction.layers(opacity) != 0 {
            dispatch!(isa, simd => find::<_, FACE, MERGE, AO>(simd, direction, opacity, runs, queue));
            if last == MeshStage::Emit {
                dispatch!(isa, simd => {
                    emit::all::<_, FACE, MERGE, AO>(simd, *ids, direction, runs, queue, mesh)
                });
            }
        }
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
