//! Runs the stages that work on one direction at a time: cull, merge, emit and finish.

use bytemuck::Zeroable;
use fearless_simd::{Level as Isa, dispatch};

use super::cull::Direction;
use super::drafts::Drafts;
use super::face_rows::FaceRows;
use super::lane::Lane;
use super::masks::{Masks, SameIds};
use super::merge::Merger;
use super::queue::Queue;
use super::rows::Rows;
use super::{KernelOptions, MeshStage, emit, finish, singles};
use crate::voxel::{Face, Voxels};
use crate::{Mesh, Opacity};

/// The scratch memory that each group uses in turn.
#[derive(Zeroable)]
pub(super) struct GroupBuffers<L> {
    merger: Merger<L>,
    queue: Queue,
    drafts: Drafts,
}

/// The faces of one direction and opacity, which become one group of a mesh.
pub(super) struct Group<'a, L> {
    pub masks: &'a Masks,
    pub alike: &'a SameIds<L>,
    pub options: &'a KernelOptions<'a>,
    pub voxels: Voxels<'a>,
    /// The direction, in the kernel's permuted axes.
    pub face: Face,
    pub opacity: Opacity,
}

impl<L: Lane> Group<'_, L> {
    /// Adds the group's quads to `mesh`. `HORIZONTAL` says whether its faces look along y.
    pub fn mesh<const HORIZONTAL: bool>(self, buffers: &mut GroupBuffers<L>, mesh: &mut Mesh) {
        let Self { masks, alike, options, voxels, face, opacity } = self;
        let KernelOptions { isa, rules, .. } = *options;
        let direction = Direction::<L, HORIZONTAL>::new(masks, alike, face, opacity);
        let faces = &masks.faces[opacity.group(face)];
        let rows = direction.inner().rows();
        // Search for dense rows only if nearly every row has a face, as in noise. Terrain skips the
        // search.
        let is_dense = dispatch!(isa, _ => faces.is_crowded(rows));
        buffers.merge(options, direction, faces, is_dense);
        if options.last_stage < MeshStage::Emit {
            return;
        }

        let GroupBuffers { merger, queue, drafts, .. } = buffers;
        let mut write =
            |drafts: &mut Drafts| write_quads(isa, face, rules.ao, voxels, drafts, mesh);
        if is_dense {
            dispatch!(isa, simd => singles::emit(simd, direction, rules.ao, queue, drafts, &mut write));
        }
        while queue.len > 0 {
            make_drafts(isa, face, queue, drafts);
            dispatch!(isa, simd => finish::heights::<_, L, HORIZONTAL>(simd, merger, drafts));
            if rules.ao {
                read_ao(isa, direction.opaque(), direction.rows_in_front(), drafts);
            }
            write(drafts);
        }
    }
}

impl<L: Lane> GroupBuffers<L> {
    /// Runs the copy of [`Merger::merge`] that was compiled for these settings.
    fn merge<const HORIZONTAL: bool>(
        &mut self,
        options: &KernelOptions,
        direction: Direction<L, HORIZONTAL>,
        faces: &FaceRows,
        is_dense: bool,
    ) {
        let Self { merger, queue, .. } = self;
        macro_rules! run {
            (merge: $merge:literal, ao: $ao:literal, plain: $plain:literal) => {
                dispatch!(options.isa, simd => merger.merge::<_, HORIZONTAL, $merge, $ao, $plain>(
                    simd, direction, faces, is_dense, queue,
                ))
            };
        }
        match (options.merge, options.rules.ao, direction.is_plain() && !is_dense) {
            (true, true, true) => run!(merge: true, ao: true, plain: true),
            (true, true, false) => run!(merge: true, ao: true, plain: false),
            (true, false, true) => run!(merge: true, ao: false, plain: true),
            (true, false, false) => run!(merge: true, ao: false, plain: false),
            (false, ..) => run!(merge: false, ao: false, plain: false),
        }
    }
}

// These stages are dispatched outside the generic code, so that one compiled copy of each serves
// every lane type and direction.

#[inline(never)]
fn make_drafts(isa: Isa, face: Face, queue: &mut Queue, drafts: &mut Drafts) {
    dispatch!(isa, simd => emit::drafts(simd, face, queue, drafts));
}

#[inline(never)]
fn read_ao(isa: Isa, opaque: &Rows, in_front: [isize; 3], drafts: &mut Drafts) {
    dispatch!(isa, simd => finish::ambient_occlusion(simd, opaque, in_front, drafts));
}

#[inline(never)]
fn write_quads(
    isa: Isa,
    face: Face,
    ao: bool,
    voxels: Voxels,
    drafts: &mut Drafts,
    mesh: &mut Mesh,
) {
    dispatch!(isa, simd => finish::quads(simd, face, ao, voxels, drafts, mesh));
}
