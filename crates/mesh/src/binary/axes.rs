//! Permutes the axes so that a row is contiguous in memory. The kernel calls whichever axis has
//! stride 1 "x", and the quads are converted back to the caller's axes at the end.
//!
//! | Stride 1 | Bits (kernel x) | Layers (kernel y) | Rows (kernel z) |
//! |---|---|---|---|
//! | x | x | y | z |
//! | z | z | y | x |
//! | y | y | the longest stride | the other |
//!
//! Layers stay horizontal where they can, since most horizontal layers of a landscape have no face.

use fearless_simd::{Level as Isa, dispatch};

use crate::Quad;
use crate::voxel::{Face, Ids, Layout, Voxels};

/// The caller's axis (0, 1 or 2) for each of the kernel's x, y and z.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Axes([usize; 3]);

impl Axes {
    pub const IDENTITY: Self = Self([0, 1, 2]);

    /// Chooses the permutation and returns `voxels` with it applied. An array whose rows cannot be
    /// read in place is first copied into `copy`.
    pub fn fit<'a>(voxels: Voxels<'a>, copy: &'a mut Repacked) -> (Self, Voxels<'a>) {
        let Layout { size, strides } = voxels.layout;
        let last = voxels.layout.index(size.map(|side| side - 1));
        let axes = match voxels.layout.axes_by_stride() {
            [bits, ..] if strides[bits] != 1 || u32::try_from(last).is_err() => {
                return (Self::IDENTITY, copy.fill(voxels));
            }
            [1, rows, layers] => [1, layers, rows],
            [bits, ..] => [bits, 1, 2 - bits],
        };
        let layout = Layout { size: axes.map(|a| size[a]), strides: axes.map(|a| strides[a]) };
        (Self(axes), Voxels { layout, ..voxels })
    }

    /// Converts a direction from the caller's axes to the kernel's.
    #[inline]
    pub fn to_kernel(self, face: Face) -> Face {
        let axis =
            usize::from(self.0[1] == face.axis()) + 2 * usize::from(self.0[2] == face.axis());
        Face::ALL[2 * axis + face as usize % 2]
    }

    /// Converts quads from the kernel's axes to the caller's. `face` is their direction in the
    /// caller's axes.
    pub fn restore_quads(self, isa: Isa, quads: &mut [Quad], face: Face) {
        if self != Self::IDENTITY {
            let swap_uv =
                self.to_kernel(face).to_plane(self.0)[0] != face.to_plane(Self::IDENTITY.0)[0];
            dispatch!(isa, _ => Quad::permute_axes(quads, self.0, face, swap_uv));
        }
    }

    /// Converts a position from the kernel's axes to the caller's.
    pub fn restore_position(self, position: &mut [u8; 3]) {
        for (axis, at) in self.0.into_iter().zip(*position) {
            position[axis] = at;
        }
    }
}

/// Buffers for a contiguous copy of an array that has no stride of 1, or that spans 2³² elements or
/// more.
#[derive(Default)]
pub(super) struct Repacked {
    bytes: Vec<u8>,
    words: Vec<u16>,
    light: Vec<u8>,
}

impl Repacked {
    fn fill(&mut self, voxels: Voxels) -> Voxels<'_> {
        let from = voxels.layout;
        let row = from.size[0];
        let to = Layout { strides: [1, row * from.size[2], row], ..from };
        let ids = match voxels.ids {
            Ids::Bytes(ids) => Ids::Bytes(pack(ids, from, &mut self.bytes, to)),
            Ids::Words(ids) => Ids::Words(pack(ids, from, &mut self.words, to)),
        };
        let light = voxels.light.map(|light| pack(light, from, &mut self.light, to));
        Voxels { ids, light, layout: to }
    }
}

/// Copies `old`, which has the layout `from`, into `new` with the contiguous layout `to`.
fn pack<'a, T: Copy + Default>(
    old: &[T],
    from: Layout,
    new: &'a mut Vec<T>,
    to: Layout,
) -> &'a [T] {
    let [_, height, depth] = from.size;
    new.resize(to.strides[1] * height, T::default());
    let starts = (0..height).flat_map(|y| (0..depth).map(move |z| from.index([0, y, z])));
    for (row, start) in new.chunks_exact_mut(to.strides[2]).zip(starts) {
        for (x, new) in row.iter_mut().enumerate() {
            *new = old[start + x * from.strides[0]];
        }
    }
    new
}
