//! The output of a mesher.

use std::fmt;
use std::ops::Range;

use bytemuck::Zeroable;

use super::Quad;
use super::input::MergeKey;
use crate::voxel::{Block, Face, Layout};

/// Whether a quad is opaque or translucent. A mesh keeps the two apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opacity {
    Opaque,
    Translucent,
}

impl Opacity {
    pub const ALL: [Self; 2] = [Self::Opaque, Self::Translucent];

    /// The index, from 0 to 11, of a mesh's group of quads with this opacity and direction.
    #[inline]
    pub fn group(self, face: Face) -> usize {
        self as usize * 6 + face as usize
    }
}

/// The quads of one chunk: six groups of opaque quads in the order of [`Face::ALL`], then six
/// groups of translucent ones.
///
/// If one mesh is reused for many chunks, meshing stops allocating. A mesh has at most six quads
/// for each voxel inside the padding, and about half that if none is translucent: an opaque 62³
/// checkerboard has 714,984. A quad takes 8 bytes, and one more byte with light.
#[derive(Clone, Default)]
pub struct Mesh {
    /// The quads, in the first `len` elements. It never shrinks, so that meshers write into plain
    /// slices with no capacity check for each quad.
    storage: Vec<Quad>,
    len: usize,
    /// Where each group starts, and where the last one ends.
    bounds: [usize; 13],
    light: Vec<u8>,
    pub(crate) custom: Vec<([u8; 3], u16)>,
    pub(crate) size: [usize; 3],
}

impl Mesh {
    /// All quads: the six opaque groups, then the six translucent groups.
    #[inline]
    pub fn quads(&self) -> &[Quad] {
        &self.storage[..self.len]
    }

    /// The opaque quads that look in one direction.
    #[inline]
    pub fn opaque(&self, face: Face) -> &[Quad] {
        self.group(Opacity::Opaque.group(face))
    }

    /// The translucent quads that look in one direction.
    #[inline]
    pub fn translucent(&self, face: Face) -> &[Quad] {
        self.group(Opacity::Translucent.group(face))
    }

    /// For each of [`quads`](Self::quads), the light of the voxels in front of it. Empty if the
    /// voxels had no light.
    #[inline]
    pub fn light(&self) -> &[u8] {
        &self.light
    }

    /// The `[x, y, z]` and id of each [`Block::Custom`] voxel inside the padding, in no fixed
    /// order. Positions exclude the padding, as in [`Quad::voxel`].
    #[inline]
    pub fn custom(&self) -> &[([u8; 3], u16)] {
        &self.custom
    }

    /// The size in voxels of the chunk that was meshed, without its padding.
    #[inline]
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The index in [`quads`](Self::quads) at which each of the twelve groups starts, followed by
    /// the number of quads.
    #[inline]
    pub fn group_offsets(&self) -> [usize; 13] {
        self.bounds
    }

    #[inline]
    fn group(&self, group: usize) -> &[Quad] {
        &self.storage[self.group_range(group)]
    }

    /// The range of a group in [`quads`](Self::quads).
    #[inline]
    pub(crate) fn group_range(&self, group: usize) -> Range<usize> {
        self.bounds[group]..self.bounds[group + 1]
    }

    /// The quads of a group that is being filled and has not been ended yet.
    pub(crate) fn open_group(&mut self, opacity: Opacity, face: Face) -> &mut [Quad] {
        &mut self.storage[self.bounds[opacity.group(face)]..self.len]
    }

    /// Looks up the light of each quad. All faces of a quad have the same light, so only one face
    /// is read.
    pub(crate) fn read_light(&mut self, light: &[u8], layout: Layout) {
        let first = layout.index([1; 3]);
        for (group, face) in Face::ALL.into_iter().cycle().take(12).enumerate() {
            let in_front = &light[layout.step(first, face)..];
            let quads = self.storage[self.group_range(group)].iter();
            self.light
                .extend(quads.map(|quad| in_front[layout.index(quad.voxel().map(usize::from))]));
        }
    }

    /// Empties the mesh, and keeps its memory for the next one.
    pub fn clear(&mut self) {
        self.len = 0;
        self.bounds = [0; 13];
        self.light.clear();
        self.custom.clear();
        self.size = [0; 3];
    }

    /// Moves the quads and the custom voxels by `offset`. Every position must stay under 64.
    pub(crate) fn translate(&mut self, offset: [usize; 3]) {
        for quad in &mut self.storage[..self.len] {
            quad.translate(offset);
        }
        for (position, _) in &mut self.custom {
            *position = [0, 1, 2].map(|axis| position[axis] + offset[axis] as u8);
        }
    }

    /// Replaces the contents with those of all `parts`, group by group.
    pub(crate) fn concatenate(&mut self, parts: &[Self]) {
        self.clear();
        for group in 0..12 {
            for part in parts {
                let quads = part.group(group);
                self.append(quads.len()).copy_from_slice(quads);
                self.light.extend(part.light.get(part.group_range(group)).unwrap_or_default());
            }
            self.bounds[group + 1] = self.len;
        }
        self.custom.extend(parts.iter().flat_map(|part| &part.custom));
    }

    /// Removes the translucent quads. The caller must then call `end_group` again for each of their
    /// six groups.
    pub(crate) fn clear_translucent(&mut self) {
        self.len = self.bounds[Opacity::Translucent.group(Face::ALL[0])];
    }

    /// Removes all translucent quads, the light, and the opaque quads that `keep` rejects. `keep`
    /// gets each quad and its light, or 0 if there is no light.
    pub(crate) fn retain_opaque(&mut self, keep: impl Fn(Quad, u8) -> bool) {
        let bounds = self.bounds;
        self.len = 0;
        for (group, range) in bounds.windows(2).enumerate().take(6) {
            for index in range[0]..range[1] {
                let quad = self.storage[index];
                self.storage[self.len] = quad;
                self.len += usize::from(keep(quad, self.light.get(index).copied().unwrap_or(0)));
            }
            self.bounds[group + 1] = self.len;
        }
        self.bounds[7..].fill(self.len);
        self.light.clear();
    }

    /// Adds `count` quads to the group that is being filled, for the caller to overwrite.
    #[inline(always)]
    pub(crate) fn append(&mut self, count: usize) -> &mut [Quad] {
        let start = self.len;
        self.len += count;
        if self.len > self.storage.len() {
            self.storage.resize(self.len, Quad::zeroed());
        }
        &mut self.storage[start..self.len]
    }

    /// Adds `count` quads, and returns a slice of `room` elements that starts with them. The caller
    /// may write anything to the rest of the slice.
    #[inline(always)]
    pub(crate) fn append_padded(&mut self, count: usize, room: usize) -> &mut [Quad] {
        let start = self.len;
        self.append(room);
        self.len = start + count;
        &mut self.storage[start..][..room]
    }

    /// Adds the light of the quads that were appended last.
    #[inline(always)]
    pub(crate) fn extend_light(&mut self, light: impl Iterator<Item = u8>) {
        self.light.extend(light);
    }

    /// Ends a group. All twelve must be ended, in order.
    #[inline]
    pub(crate) fn end_group(&mut self, opacity: Opacity, face: Face) {
        self.bounds[opacity.group(face) + 1] = self.len;
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.quads()).finish()
    }
}

/// Sorts quads into groups, for the meshers that find them in any order.
#[derive(Default)]
pub(crate) struct Groups {
    quads: [Vec<Quad>; 12],
    custom: Vec<([u8; 3], u16)>,
}

impl Groups {
    /// Adds a quad. `cell` is `[u, v, slice]` in padded coordinates, and `size` is `[width,
    /// height]`.
    #[inline]
    pub fn push(
        &mut self,
        face: Face,
        cell: [usize; 3],
        size: [usize; 2],
        key: MergeKey,
        block: Block,
    ) {
        let opacity = if block == Block::Opaque { Opacity::Opaque } else { Opacity::Translucent };
        self.quads[opacity.group(face)].push(Quad::new(face, cell, size, key.id, key.corner_ao));
    }

    /// Lists the voxel at `[x, y, z]`, in padded coordinates, if it is custom.
    #[inline]
    pub fn record_custom(&mut self, cell: [usize; 3], id: u16, block: Block) {
        if block == Block::Custom {
            self.custom.push((cell.map(|at| at as u8 - 1), id));
        }
    }

    pub fn drain_into(&mut self, mesh: &mut Mesh) {
        mesh.custom.append(&mut self.custom);
        for opacity in Opacity::ALL {
            for face in Face::ALL {
                let quads = &mut self.quads[opacity.group(face)];
                mesh.append(quads.len()).copy_from_slice(quads);
                mesh.end_group(opacity, face);
                quads.clear();
            }
        }
    }
}
