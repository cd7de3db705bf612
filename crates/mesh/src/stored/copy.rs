//! Reads boxes of voxels out of a stored chunk.

use fearless_simd::{Level as Isa, dispatch};

use super::lines::Lines;
use super::nibbles::Nibbles;
use super::packed::BadIndex;
use super::view::Storage;
use super::{ChunkError, ChunkView};
use crate::voxel::{Id, Ids, Layout};

impl ChunkView<'_> {
    /// Copies the box of `to.size` voxels that starts at `low` into `out`, which has the layout
    /// `to`. The box must be inside the chunk. `offset` names the chunk in an error.
    pub(crate) fn copy_box(
        &self,
        offset: [i32; 3],
        low: [usize; 3],
        to: Layout,
        out: &mut [u16],
    ) -> Result<(), ChunkError> {
        self.copy_lines(Isa::new(), &Lines::new(&self.layout, low, to), out)
            .map_err(|BadIndex| self.index_error(offset))
    }

    pub(super) fn copy_lines(
        &self,
        isa: Isa,
        lines: &Lines,
        out: &mut [u16],
    ) -> Result<(), BadIndex> {
        match self.storage {
            Storage::Dense(Ids::Bytes(ids)) => dispatch!(isa, _ => lines.copy(ids, out)),
            Storage::Dense(Ids::Words(ids)) => dispatch!(isa, _ => lines.copy(ids, out)),
            Storage::Paletted { palette, indices } => indices.unpack(isa, palette, lines, out)?,
            Storage::Uniform(id) => dispatch!(isa, _ => lines.fill(id, out)),
        }
        Ok(())
    }

    /// The chunk's indices and palette, if it has indices of 4 bits.
    #[inline]
    fn nibbles(&self) -> Option<Nibbles<'_>> {
        match self.storage {
            Storage::Paletted { palette, indices } if indices.bits == 4 => {
                Some(Nibbles { words: indices.words, palette })
            }
            _ => None,
        }
    }

    /// The number of layers that are left without those at the top that are all of the id `air`. It
    /// may be too high.
    pub(super) fn height_without(&self, isa: Isa, air: u16) -> usize {
        let Layout { size: [width, height, depth], strides } = self.layout;
        let mut top = height;
        dispatch!(isa, _ => while top > 0 {
            let first = (top - 1) * strides[1];
            let is_air = match self.storage {
                Storage::Dense(Ids::Bytes(ids)) => is_layer_of(air, &ids[first..], self.layout),
                Storage::Dense(Ids::Words(ids)) => is_layer_of(air, &ids[first..], self.layout),
                Storage::Paletted { palette, indices } => {
                    let index = indices.uniform_index(first, width * depth);
                    index.and_then(|index| palette.get(index)) == Some(&air)
                }
                Storage::Uniform(id) => id == air,
            };
            if !is_air {
                break;
            }
            top -= 1;
        });
        top
    }

    /// The error for the chunk's first voxel whose index is past the end of the palette.
    #[cold]
    pub(super) fn index_error(&self, offset: [i32; 3]) -> ChunkError {
        let Storage::Paletted { palette, indices } = self.storage else {
            unreachable!("only a paletted chunk has indices")
        };
        let [width, _, depth] = self.size();
        let position = (0..).find(|&position| indices.get(position) >= palette.len());
        let position = position.expect("a bad index has been read");
        ChunkError::PaletteIndex {
            offset,
            voxel: [position % width, position / width / depth, position / width % depth],
            index: indices.get(position),
            entries: palette.len(),
        }
    }
}

/// Whether the layer that starts at `ids[0]` is all `id`. It gives a false negative unless the stride
/// of x or z is 1, since the search would then be slow.
#[inline(always)]
fn is_layer_of<T: Id>(id: u16, ids: &[T], Layout { size, strides }: Layout) -> bool {
    let [along, across] = if strides[0] == 1 { [0, 2] } else { [2, 0] };
    // Rows with no gaps between them are searched as one.
    let is_one_row = strides[across] == size[along];
    let [len, rows] = if is_one_row { [size[0] * size[2], 1] } else { [size[along], size[across]] };
    if strides[along] != 1 {
        return false;
    }
    let mut differences = 0;
    for row in 0..rows {
        for &other in &ids[row * strides[across]..][..len] {
            differences |= other.into() ^ id;
        }
    }
    differences == 0
}

/// Copies whole rows of the second of three chunks that lie side by side, with one voxel of each of
/// the others. Returns `false` if the chunks are not stored alike in a way that allows that, or if an
/// index is bad. They must then be copied one by one.
pub(super) fn copy_padded(
    isa: Isa,
    chunks: [&ChunkView; 3],
    lines: &Lines,
    out: &mut [u16],
) -> bool {
    let [before, middle, after] = chunks;
    let strides = middle.layout.strides;
    let is_alike =
        are_equal(before.layout.strides, strides) && are_equal(after.layout.strides, strides);
    if !is_alike || lines.from_steps[0] != 1 {
        return false;
    }
    match (before.storage, middle.storage, after.storage) {
        (
            Storage::Dense(Ids::Bytes(a)),
            Storage::Dense(Ids::Bytes(b)),
            Storage::Dense(Ids::Bytes(c)),
        ) => {
            dispatch!(isa, _ => lines.copy_padded([a, b, c], out));
            true
        }
        (
            Storage::Dense(Ids::Words(a)),
            Storage::Dense(Ids::Words(b)),
            Storage::Dense(Ids::Words(c)),
        ) => {
            dispatch!(isa, _ => lines.copy_padded([a, b, c], out));
            true
        }
        _ => match (before.nibbles(), middle.nibbles(), after.nibbles()) {
            (Some(a), Some(b), Some(c)) if Nibbles::has_whole_words(lines) => {
                dispatch!(isa, simd => Nibbles::unpack_padded([a, b, c], simd, lines, out)).is_ok()
            }
            _ => false,
        },
    }
}

/// Compares number by number. `==` would load the arrays as vectors, which stalls the processor when
/// their numbers have only just been stored.
#[inline(always)]
pub(super) fn are_equal(a: [usize; 3], b: [usize; 3]) -> bool {
    a[0] == b[0] && a[1] == b[1] && a[2] == b[2]
}
