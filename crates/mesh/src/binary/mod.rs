//! The two vectorised meshers. They are fast because they work on whole rows and on quads, never on
//! single voxels or faces.
//!
//! | Stage | Unit | Result |
//! |---|---|---|
//! | [`classify`], [`scan`], [`masks`] | a row of ids | which voxels are opaque, and which equal their neighbours |
//! | [`transpose`] | a layer | the same masks along z, for the faces that look along x |
//! | [`face_rows`] | a layer | the rows that have a face, for each direction |
//! | [`cull`], [`merge`] | a band of rows | one bit for each quad |
//! | [`queue`], [`emit`] | a vector of words | [`drafts`]: each quad's position and width |
//! | [`singles`] | a dense row | the same, for its quads of a single face |
//! | [`finish`] | a vector of quads | their height, id, ambient occlusion and light |
//!
//! A *row* is a line of voxels, held as a bit mask. A *layer* is the rows at one height. A *band*
//! is as many consecutive rows as fit in one SIMD vector.
//!
//! Both meshers are one kernel, generic over its [`lane`]: a row of faces is a `u32` in a chunk of
//! up to 32×32 columns, and otherwise a `u64`. Only [`reader`] and [`finish`] touch the caller's
//! array, and [`axes`] permutes its axes so that x has stride 1. The stages in between see only
//! masks, whatever the array's type and layout.
//!
//! This file runs the stages that serve the whole chunk, and [`group`] runs the rest for each
//! direction. `binary-culled` leaves out `merge`. The idea of meshing 62³ chunks with `u64` masks is Erik
//! Johansson's. `docs/mesher.md` walks through every stage with diagrams.
//!
//! Functions that take a `simd` token are inlined into a `dispatch!`, which compiles them for
//! each instruction set.

mod axes;
mod classify;
mod cull;
mod drafts;
mod emit;
mod face_rows;
mod finish;
mod group;
mod lane;
mod masks;
mod merge;
mod queue;
mod reader;
mod rows;
mod scan;
mod singles;
mod trace;
mod transpose;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::{Zeroable, zeroed_box};
use fearless_simd::{Level as Isa, dispatch};

use self::axes::{Axes, Repacked};
use self::group::{Group, GroupBuffers};
use self::lane::Lane;
use self::masks::{Masks, ReadIds, ReadLight, SameIds};
#[cfg(test)]
pub(crate) use self::trace::top_quads;
pub(crate) use self::trace::trace;
use super::input::MeshRules;
use super::{Mesh, Opacity};
use crate::voxel::{Face, Voxels};

/// A stage of the binary meshers to stop after, so that a benchmark can time the stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshStage {
    /// Turns ids into bit masks, and finds the rows that have faces.
    Masks,
    /// Transposes the masks of equal ids and of equal light.
    Transpose,
    /// Culls hidden faces, merges the rest and queues the rows that have quads.
    Merge,
    /// Writes the quads. This is the last stage.
    Emit,
}

/// The settings for one call of [`Kernel::mesh`].
#[derive(Clone, Copy)]
pub(super) struct KernelOptions<'a> {
    pub isa: Isa,
    pub rules: &'a MeshRules,
    /// Whether faces merge (`binary-greedy`) or each becomes a quad (`binary-culled`).
    pub merge: bool,
    pub last_stage: MeshStage,
}

/// The scratch memory of the binary meshers.
pub(super) struct Kernel {
    masks: Box<Masks>,
    narrow: Box<Stages<u32>>,
    wide: Box<Stages<u64>>,
    packed: Repacked,
}

/// The scratch memory of the stages that depend on the lane type `L`.
#[derive(Zeroable)]
struct Stages<L> {
    alike: SameIds<L>,
    buffers: GroupBuffers<L>,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            masks: zeroed_box(),
            narrow: zeroed_box(),
            wide: zeroed_box(),
            packed: Repacked::default(),
        }
    }
}

impl Kernel {
    pub fn mesh(&mut self, options: KernelOptions, voxels: Voxels, mesh: &mut Mesh) {
        let (axes, voxels) = Axes::fit(voxels, &mut self.packed);
        match voxels.layout.size[0].max(voxels.layout.size[2]) {
            ..=34 => self.narrow.mesh(&mut self.masks, &options, axes, voxels, mesh),
            _ => self.wide.mesh(&mut self.masks, &options, axes, voxels, mesh),
        }
    }
}

impl<L: Lane> Stages<L> {
    fn mesh(
        &mut self,
        masks: &mut Masks,
        options: &KernelOptions,
        axes: Axes,
        voxels: Voxels,
        mesh: &mut Mesh,
    ) {
        let KernelOptions { isa, rules, merge, last_stage } = *options;
        let blocks = &rules.blocks;
        let alike = &mut self.alike;
        let light = voxels.light.filter(|_| merge);
        let pass = ReadIds { masks, alike, blocks, merge, light, custom: &mut mesh.custom };
        reader::read::<L>(isa, voxels.ids, voxels.layout, pass);
        for (position, _) in &mut mesh.custom {
            axes.restore_position(position);
        }
        if let Some(light) = light {
            reader::read_bytes::<L>(isa, light, voxels.layout, ReadLight(masks));
        }
        match voxels.layout.size[0].max(voxels.layout.size[2]) {
            _ if last_stage < MeshStage::Transpose => {}
            _ if const { !L::IS_NARROW } => {
                dispatch!(isa, simd => masks.transpose_all::<_, L, 64>(simd, alike, merge))
            }
            19.. => dispatch!(isa, simd => masks.transpose_all::<_, L, 34>(simd, alike, merge)),
            _ => dispatch!(isa, simd => masks.transpose_all::<_, L, 18>(simd, alike, merge)),
        }
        if last_stage < MeshStage::Merge {
            return;
        }
        for opacity in Opacity::ALL {
            for face in Face::ALL {
                let kernel_face = axes.to_kernel(face);
                if masks.faces[opacity.group(kernel_face)].layers != 0 {
                    let group = Group { masks, alike, options, voxels, face: kernel_face, opacity };
                    if kernel_face.axis() == 1 {
                        group.mesh::<true>(&mut self.buffers, mesh);
                    } else {
                        group.mesh::<false>(&mut self.buffers, mesh);
                    }
                    axes.restore_quads(isa, mesh.open_group(opacity, face), face);
                }
                mesh.end_group(opacity, face);
            }
        }
    }
}
