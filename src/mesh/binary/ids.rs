//! The one thing that the later stages ask of the array: the id behind a quad.

use fearless_simd::prelude::*;

use super::rows::{bands, lanes};
use crate::mesh::Quad;
use crate::voxel::{Id, Ids, Layout, PADDED, Voxels};

#[derive(Clone, Copy)]
pub(super) enum Lookup<'a> {
    /// Laid out as the masks are, so that a quad's position is its index.
    Chunk(&'a [u8; PADDED.pow(3)]),
    /// These two start at the first voxel that is not padding, and have their strides.
    Bytes(&'a [u8], [u32; 3]),
    Words(&'a [u16], [u32; 3]),
}

impl<'a> Lookup<'a> {
    pub fn new(Voxels { ids, layout, .. }: Voxels<'a>) -> Self {
        let (first, strides) = (layout.index([1; 3]), layout.strides.map(|stride| stride as u32));
        match ids {
            Ids::Bytes(ids) => match ids.first_chunk() {
                Some(chunk) if layout == Layout::CHUNK => Self::Chunk(chunk),
                _ => Self::Bytes(&ids[first..], strides),
            },
            Ids::Words(ids) => Self::Words(&ids[first..], strides),
        }
    }

    /// Calls `prepare` with each of the first `count` quads, then gives it its id.
    #[inline(always)]
    pub fn paint<S: Simd>(
        self,
        simd: S,
        quads: &mut [Quad; 64],
        count: usize,
        prepare: impl Fn(&mut Quad),
    ) {
        match self {
            Self::Chunk(ids) => {
                for quad in &mut quads[..count] {
                    prepare(quad);
                    quad.set_id(ids[quad.index()]);
                }
            }
            Self::Bytes(ids, strides) => paint(simd, ids, strides, quads, count, prepare),
            Self::Words(ids, strides) => paint(simd, ids, strides, quads, count, prepare),
        }
    }
}

#[inline(always)]
fn paint<S: Simd, T: Id>(
    simd: S,
    ids: &[T],
    strides: [u32; 3],
    quads: &mut [Quad; 64],
    count: usize,
    prepare: impl Fn(&mut Quad),
) {
    let mut indices = [[0; 2]; 64];
    for first in bands::<S>(count) {
        let band = first..first + lanes::<S>();
        Quad::indices(simd, &quads[band.clone()], strides)
            .store_slice(indices[band].as_flattened_mut());
    }
    for (quad, [index, _]) in quads[..count].iter_mut().zip(&indices) {
        prepare(quad);
        quad.set_id(ids[*index as usize]);
    }
}
