//! Stage 6: complete the drafts (unfinished quads) with the fields that need a lookup or a loop.
//!
//! Those fields are the height of the few quads with several rows, and the id, ambient occlusion
//! and light of every quad. The last three are the same for every face of a quad, so only one face
//! is read. The work for each quad is only to load those values. The arithmetic is done on whole
//! vectors.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x16};

use super::cull::Direction;
use super::drafts::{BATCH, Drafts, Place, ROOM};
use super::lane::{Lane, Words};
use super::merge::Merger;
use super::rows::Rows;
use crate::ambient_occlusion::CornerAo;
use crate::bits::Bits;
use crate::voxel::{Face, Id, Ids, Layout, PADDED, Voxels};
use crate::{Mesh, Quad};

/// Gives each tall draft its height.
#[inline(always)]
pub(super) fn heights<S: Simd, L: Lane, const HORIZONTAL: bool>(
    simd: S,
    merger: &Merger<L>,
    drafts: &mut Drafts,
) {
    let next = Direction::<L, HORIZONTAL>::NEXT;
    for first in (0..drafts.len).step_by(64) {
        let shapes: &mut [u32; 64] = drafts.shapes[first..].first_chunk_mut().expect(ROOM);
        let places: &[u32; 64] = drafts.details[first..].first_chunk().expect(ROOM);
        let mut tall = 0;
        for (vector, shapes) in shapes.chunks_exact(Words::<S>::LEN).enumerate() {
            let is_tall = Words::<S>::from_slice(simd, shapes).cast_signed().simd_lt(0);
            tall |= is_tall.to_bitmask() << (Words::<S>::LEN * vector);
        }
        let stale = (first + 64).saturating_sub(drafts.len);
        for index in Bits(tall & u64::MAX >> stale) {
            let last_face = Place(places[index]).bit() + 1 - L::FIRST;
            let height = merger.height(last_face / PADDED, last_face % PADDED, next);
            // The top byte of a shape holds only the height and the mark of a tall draft.
            bytemuck::cast_mut::<u32, [u8; 4]>(&mut shapes[index])[3] = height as u8 - 1;
        }
    }
}

/// Replaces each draft's place with its ambient occlusion. `in_front` has the steps from a draft's
/// row to the three rows of `opaque` that are in front of it.
#[inline(always)]
pub(super) fn ambient_occlusion<S: Simd>(
    simd: S,
    opaque: &Rows,
    in_front: [isize; 3],
    drafts: &mut Drafts,
) {
    let [before, middle, after] =
        [opaque.bytes(in_front[0]), opaque.bytes(in_front[1]), opaque.bytes(in_front[2])];
    let batches = drafts.batches();
    for details in &mut drafts.details.as_chunks_mut::<BATCH>().0[..batches] {
        let rows = [
            two_bytes(simd, before, details),
            two_bytes(simd, middle, details),
            two_bytes(simd, after, details),
        ];
        let (low, high) = (u32x16::load_array_ref(simd, details) >> Place::SHIFT & 7).split();
        let (low, high) = CornerAo::from_rows(rows, low.relaxed_narrow(high)).widen();
        low.combine(high).store_array(details);
    }
}

/// For each place, the 16 bits of `masks` that start with the byte that holds the place's bit.
#[inline(always)]
fn two_bytes<S: Simd>(simd: S, masks: &[u8], places: &[u32; BATCH]) -> u16x16<S> {
    u16x16::from_fn(
        simd,
        #[inline(always)]
        |lane| {
            let first = Place(places[lane]).bit() / 8;
            u16::from_le_bytes(
                *masks[first..].first_chunk().expect("a spare byte follows the masks"),
            )
        },
    )
}

/// Moves the drafts to `mesh` as quads that look along `face`, with their ids and their light. With
/// `has_ao`, each draft must hold its ambient occlusion.
#[inline(always)]
pub(super) fn quads<S: Simd>(
    simd: S,
    face: Face,
    has_ao: bool,
    Voxels { ids, light, layout }: Voxels,
    drafts: &mut Drafts,
    mesh: &mut Mesh,
) {
    let batches = drafts.batches();
    let count = std::mem::take(&mut drafts.len);
    let shapes = &drafts.shapes.as_chunks::<BATCH>().0[..batches];
    let shades = &drafts.details.as_chunks::<BATCH>().0[..batches];
    let quads = mesh.append_padded(count, batches * BATCH).as_chunks_mut::<BATCH>().0;
    let outputs = quads.iter_mut().zip(shapes).zip(shades);
    if let (Ids::Bytes(ids), None, Layout::CHUNK) = (ids, light, layout) {
        // In a `PaddedChunk`, the position in a quad's first word is the index of its id.
        let ids = &ids[..PADDED.pow(3)];
        for ((quads, shapes), shades) in outputs {
            write(simd, face, shapes, has_ao.then_some(shades), quads);
            for (quad, &shape) in quads.iter_mut().zip(shapes) {
                quad.set_id(ids[shape as usize % PADDED.pow(3)]);
            }
        }
        return;
    }
    let indices = &mut drafts.indices.as_chunks_mut::<BATCH>().0[..batches];
    for (indices, shapes) in indices.iter_mut().zip(shapes) {
        let shapes = u32x16::load_array_ref(simd, shapes);
        let [x, y, z] = Quad::POSITION_SHIFTS;
        let [x, y, z] = [shapes >> x & 63, shapes >> y & 63, shapes >> z & 63];
        (x + y * layout.strides[1] as u32 + z * layout.strides[2] as u32).store_array(indices);
    }
    // The stale drafts that fill out the last batch must read inside the array too.
    let first = indices[0][0];
    indices.as_flattened_mut()[count..].fill(first);
    for (((quads, shapes), shades), indices) in outputs.zip(&*indices) {
        write(simd, face, shapes, has_ao.then_some(shades), quads);
        match ids {
            Ids::Bytes(ids) => set_ids(quads, indices, ids),
            Ids::Words(ids) => set_ids(quads, indices, ids),
        }
    }
    if let Some(light) = light {
        let indices = &indices.as_flattened()[..count];
        mesh.extend_light(indices.iter().map(|&index| light[layout.step(index as usize, face)]));
    }
}

#[inline(always)]
fn set_ids<T: Id>(quads: &mut [Quad; BATCH], indices: &[u32; BATCH], ids: &[T]) {
    for (quad, &index) in quads.iter_mut().zip(indices) {
        quad.set_id(ids[index as usize]);
    }
}

/// Writes a batch of quads with the id 0. `shades` holds their ambient occlusion, if there is any.
#[inline(always)]
fn write<S: Simd>(
    simd: S,
    face: Face,
    shapes: &[u32; BATCH],
    shades: Option<&[u32; BATCH]>,
    quads: &mut [Quad; BATCH],
) {
    let attributes = match shades {
        Some(shades) => {
            u32x16::load_array_ref(simd, shades) << 8 | Quad::pack_attributes(face, CornerAo(0))
        }
        None => u32x16::splat(simd, Quad::pack_attributes(face, CornerAo::OPEN)),
    };
    let shapes = u32x16::load_array_ref(simd, shapes) - Quad::PADDING;
    let (low, high) = shapes.interleave(attributes);
    let [first, second] = bytemuck::cast_mut::<_, [[u32; BATCH]; 2]>(quads);
    low.store_array(first);
    high.store_array(second);
}
