//! The one thing that the later stages ask of the array: the id behind a quad.

use crate::mesh::Quad;
use crate::voxel::{Ids, Layout, PADDED, Voxels};

#[derive(Clone, Copy)]
pub(super) enum Lookup<'a> {
    /// Laid out as the masks are, so that a quad's position is its index.
    Chunk(&'a [u8; PADDED.pow(3)]),
    /// These two start at the first voxel that is not padding.
    Bytes(&'a [u8], Layout),
    Words(&'a [u16], Layout),
}

impl<'a> Lookup<'a> {
    pub fn new(Voxels { ids, layout, .. }: Voxels<'a>) -> Self {
        let first = layout.index([1; 3]);
        match ids {
            Ids::Bytes(ids) => match ids.first_chunk() {
                Some(chunk) if layout == Layout::CHUNK => Self::Chunk(chunk),
                _ => Self::Bytes(&ids[first..], layout),
            },
            Ids::Words(ids) => Self::Words(&ids[first..], layout),
        }
    }

    /// Calls `visit` with each quad and its id.
    #[inline(always)]
    pub fn for_each(self, quads: &mut [Quad], visit: impl Fn(&mut Quad, u16)) {
        let index = |quad: &Quad, layout: Layout| {
            let [x, y, z] = quad.voxel().map(usize::from);
            x + y * layout.strides[1] + z * layout.strides[2]
        };
        let quads = quads.iter_mut();
        match self {
            Self::Chunk(ids) => quads.for_each(|quad| visit(quad, ids[quad.index()].into())),
            Self::Bytes(ids, layout) => {
                quads.for_each(|quad| visit(quad, ids[index(quad, layout)].into()));
            }
            Self::Words(ids, layout) => {
                quads.for_each(|quad| visit(quad, ids[index(quad, layout)]))
            }
        }
    }
}
