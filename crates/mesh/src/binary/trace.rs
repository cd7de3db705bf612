//! Records the masks of one layer's top faces, for [`crate::trace`].

use fearless_simd::{Level as Isa, dispatch, prelude::*};

use super::axes::Axes;
use super::cull::Direction;
use super::lane::{Band, lanes};
use super::merge::{U, V, alike, rows_before, runs, shared_ends};
use super::{Kernel, KernelOptions, MeshStage};
use crate::input::MeshRules;
use crate::trace::{BinaryGreedyTrace, TracedQuad};
use crate::voxel::{Face, PADDED, Voxels};
use crate::{Mesh, Opacity, Quad};

/// Runs the kernel, and then reads the masks of layer `y`. The x axis of `voxels` must have stride 1.
pub(crate) fn trace(voxels: Voxels, rules: &MeshRules, y: usize) -> BinaryGreedyTrace {
    let isa = Isa::new();
    let options = KernelOptions { isa, rules, merge: true, last_stage: MeshStage::Emit };
    let mut kernel = Kernel::default();
    let mut mesh = Mesh::default();
    mesh.clear();
    // The narrow lanes would drop the padding's bit, and so move all the others.
    kernel.wide.mesh(&mut kernel.masks, &options, Axes::IDENTITY, voxels, &mut mesh);

    let face = Face::PosY;
    let direction = Direction::new(&kernel.masks, &kernel.wide.alike, face, Opacity::Opaque);
    let has_faces = kernel.masks.faces[Opacity::Opaque.group(face)].layers >> y & 1 == 1;
    let depth = voxels.layout.size[2];
    let mut trace = if rules.ao {
        dispatch!(isa, simd => read_rows::<_, true>(simd, direction, y, depth, has_faces))
    } else {
        dispatch!(isa, simd => read_rows::<_, false>(simd, direction, y, depth, has_faces))
    };
    trace.quads = top_quads(mesh.opaque(face), y);
    trace
}

/// The quads among `quads` whose voxels are in layer `y` of the padded array.
pub(crate) fn top_quads(quads: &[Quad], y: usize) -> Vec<TracedQuad> {
    let in_layer = |quad: &Quad| {
        let [x, quad_y, z] = quad.voxel().map(|at| usize::from(at) + 1);
        let [width, height] = quad.size().map(usize::from);
        (quad_y == y).then_some(TracedQuad { x, z, width, height })
    };
    quads.iter().filter_map(in_layer).collect()
}

#[inline(always)]
fn read_rows<S: Simd, const AO: bool>(
    simd: S,
    direction: Direction<u64, true>,
    y: usize,
    depth: usize,
    has_faces: bool,
) -> BinaryGreedyTrace {
    let none = Band::<S>::splat(simd, 0);
    let mut masks = [(); 6].map(|()| vec![0]);
    let (mut last_starts, mut last_ends) = (none, none);
    for z in (1..depth - 1).step_by(lanes::<S, u64>()) {
        let row = y * PADDED + z;
        let opaque = direction.opaque().band(simd, row, 0);
        let front = direction.opaque().band(simd, direction.front(row), 0);
        let faces = direction.faces(simd, row, has_faces);
        let (starts, ends) = runs(faces, alike::<S, u64, true, AO, U>(simd, direction, row));
        let shared_starts = starts
            & rows_before::<S, u64, true>(last_starts, starts)
            & alike::<S, u64, true, AO, V>(simd, direction, row);
        let continues =
            shared_ends(shared_starts, ends, rows_before::<S, u64, true>(last_ends, ends));
        (last_starts, last_ends) = (starts, ends);
        for (rows, band) in masks.iter_mut().zip([opaque, front, faces, starts, ends, continues]) {
            rows.extend_from_slice(band.as_slice());
        }
    }
    for rows in &mut masks {
        rows.truncate(depth - 1);
        rows.push(0);
    }
    let [opaque, front, faces, starts, ends, continues] = masks;
    BinaryGreedyTrace { opaque, front, faces, starts, ends, continues, quads: Vec::new() }
}
