//! The output of a mesher.

use std::fmt;

use bytemuck::Zeroable;

use super::Quad;
use crate::voxel::{Face, MaterialSet};

/// Which half of a mesh a quad belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opacity {
    Opaque,
    Translucent,
}

impl Opacity {
    pub const ALL: [Self; 2] = [Self::Opaque, Self::Translucent];

    #[inline]
    pub fn of(material: u8, translucent: &MaterialSet) -> Self {
        if translucent.contains(material) { Self::Translucent } else { Self::Opaque }
    }

    /// The place of a group among a mesh's twelve.
    #[inline]
    pub fn group(self, face: Face) -> usize {
        self as usize * 6 + face as usize
    }
}

/// The quads of one chunk: six groups of opaque quads in the order of [`Face::ALL`], then six
/// groups of translucent ones.
///
/// Reuse one mesh for many chunks, and meshing stops allocating. An opaque chunk has at most
/// 714,984 quads (a 3D checkerboard), and translucent materials can double that.
#[derive(Clone, Default)]
pub struct Mesh {
    /// Never shrinks, so that meshers write into plain slices with no check on each quad.
    storage: Vec<Quad>,
    len: usize,
    /// Where each group starts, and where the last one ends.
    bounds: [usize; 13],
}

impl Mesh {
    /// Every quad.
    pub fn quads(&self) -> &[Quad] {
        &self.storage[..self.len]
    }

    /// The opaque quads that look in one direction.
    pub fn opaque(&self, face: Face) -> &[Quad] {
        self.group(Opacity::Opaque.group(face))
    }

    /// The translucent quads that look in one direction.
    pub fn translucent(&self, face: Face) -> &[Quad] {
        self.group(Opacity::Translucent.group(face))
    }

    fn group(&self, group: usize) -> &[Quad] {
        &self.storage[self.bounds[group]..self.bounds[group + 1]]
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.bounds = [0; 13];
    }

    /// Adds `count` quads to the present group, for the caller to overwrite.
    #[inline(always)]
    pub(super) fn append(&mut self, count: usize) -> &mut [Quad] {
        let start = self.len;
        self.len += count;
        if self.len > self.storage.len() {
            self.storage.resize(self.len, Quad::zeroed());
        }
        &mut self.storage[start..self.len]
    }

    /// Adds `count` quads, and returns `N` places from the first. The rest may be scribbled on.
    #[inline(always)]
    pub(super) fn append_padded<const N: usize>(&mut self, count: usize) -> &mut [Quad; N] {
        let start = self.len;
        self.append(N);
        self.len = start + count;
        self.storage[start..].first_chunk_mut().expect("there is room for N")
    }

    /// Ends a group. All twelve must be ended, in order.
    #[inline]
    pub(super) fn end_group(&mut self, opacity: Opacity, face: Face) {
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
pub(super) struct Groups([Vec<Quad>; 12]);

impl Groups {
    #[inline]
    pub fn push(&mut self, face: Face, quad: Quad, translucent: &MaterialSet) {
        self.0[Opacity::of(quad.material(), translucent).group(face)].push(quad);
    }

    pub fn drain_into(&mut self, mesh: &mut Mesh) {
        for opacity in Opacity::ALL {
            for face in Face::ALL {
                let quads = &mut self.0[opacity.group(face)];
                mesh.append(quads.len()).copy_from_slice(quads);
                mesh.end_group(opacity, face);
                quads.clear();
            }
        }
    }
}
