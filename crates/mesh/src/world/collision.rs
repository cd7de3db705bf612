//! Merges a chunk's blocks into a few boxes for a physics engine.
//!
//! Blocks that have the same box are gathered into bit masks, one for each row. A run of bits grows
//! along z and then along y while the rows there have the same bits. A box merges only along the
//! axes on which it spans its cell, so slabs make floors and fence posts make poles.

use std::fmt;

use glam::{UVec3, Vec3};

use super::id_masks::{IdRows, listed_ids, low_bits};
use crate::bits::Bits;
use crate::{BlockTable, ChunkError, ChunkView};

const WHOLE_CELL: [Vec3; 2] = [Vec3::ZERO, Vec3::ONE];

/// The boxes that bodies collide with in one chunk, from [`BlockTable::collision_boxes`]. If one
/// value is reused for many chunks, it stops allocating.
#[derive(Clone, Default)]
pub struct CollisionBoxes {
    boxes: Vec<[[f32; 3]; 2]>,
    ids: Vec<u16>,
    /// For each row along x, a mask of the whole cubes and a mask of the other blocks that collide.
    rows: Vec<[u64; 2]>,
    shapes: Vec<ShapeRow>,
}

/// The cells of one row that have one box in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ShapeRow {
    /// The bits of the box's `f32` corners, which can be sorted.
    bounds: [u32; 6],
    row: usize,
    cells: u64,
}

impl CollisionBoxes {
    /// The `[min, max]` corners of each box, in blocks from the chunk's lowest corner.
    #[inline]
    pub fn boxes(&self) -> &[[[f32; 3]; 2]] {
        &self.boxes
    }
}

impl fmt::Debug for CollisionBoxes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.boxes).finish()
    }
}

impl BlockTable {
    /// Replaces `out` with boxes that cover exactly what bodies collide with in `chunk`.
    ///
    /// Whole cubes merge whatever their ids, and so do equal boxes of shapes that touch, such as a
    /// floor of slabs. Two boxes overlap only if one block's own boxes do. A block's boxes are cut
    /// to its cell.
    ///
    /// ```
    /// use bitvox_mesh::{BlockTable, BlockType, ChunkView, CollisionBoxes};
    ///
    /// let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]);
    /// let table = BlockTable::new([BlockType::air(), slab])?;
    /// let mut boxes = CollisionBoxes::default();
    /// table.collision_boxes(ChunkView::uniform(1, [16, 1, 16]), &mut boxes)?;
    /// assert_eq!(boxes.boxes(), [[[0.0; 3], [16.0, 0.5, 16.0]]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the size, a palette index or an id is wrong. `out` is then empty.
    pub fn collision_boxes(
        &self,
        chunk: ChunkView,
        out: &mut CollisionBoxes,
    ) -> Result<(), ChunkError> {
        let CollisionBoxes { boxes, ids, rows, shapes } = out;
        boxes.clear();
        chunk.check()?;
        chunk.check_indices()?;
        let size @ [_, _, depth] = chunk.size();
        let is_all = |boxes: &[[Vec3; 2]]| {
            listed_ids(&chunk)
                .is_some_and(|ids| ids.iter().all(|&id| self.obstacle(id) == Some(boxes)))
        };
        if is_all(&[]) {
            return Ok(());
        } else if is_all(&[WHOLE_CELL]) {
            boxes.push([[0.0; 3], size.map(|side| side as f32)]);
            return Ok(());
        }

        let ids = IdRows::from_chunk(&chunk, [0; 3], [0; 3], size, ids)?;
        let classify = |id| {
            let boxes = self.obstacle(id)?;
            let is_cube = boxes == [WHOLE_CELL];
            Some([is_cube, !is_cube && !boxes.is_empty()])
        };
        ids.sort(classify, rows).map_err(|id| ChunkError::UnknownId {
            offset: Some([0; 3]),
            id,
            blocks: self.len(),
        })?;
        shapes.clear();
        for row in 0..rows.len() {
            merge_row(rows, depth, row, WHOLE_CELL, boxes);
            let mut left = rows[row][1];
            while left != 0 {
                let id_at = |x| ids.id([x, row / depth, row % depth]);
                let id = id_at(left.trailing_zeros() as usize);
                let cells = Bits(left).fold(0, |cells, x| cells | u64::from(id_at(x) == id) << x);
                left ^= cells;
                let bounds = self.obstacle(id).unwrap_or_default().iter();
                shapes.extend(bounds.map(|corners| ShapeRow {
                    bounds: bytemuck::cast(corners.map(Into::<[f32; 3]>::into)),
                    row,
                    cells,
                }));
            }
        }

        // Merging has emptied the masks of the cubes, so each box of a shape uses them in turn.
        shapes.sort_unstable();
        for alike in shapes.chunk_by(|a, b| a.bounds == b.bounds) {
            let bounds = bytemuck::cast::<_, [[f32; 3]; 2]>(alike[0].bounds).map(Vec3::from);
            for shape in alike {
                rows[shape.row][0] |= shape.cells;
            }
            for shape in alike {
                merge_row(rows, depth, shape.row, bounds, boxes);
            }
        }
        Ok(())
    }

    /// The boxes that bodies collide with in a block, or `None` if the id is not in the table.
    #[inline]
    fn obstacle(&self, id: u16) -> Option<&[[Vec3; 2]]> {
        self.entry(id).map(|block| if block.is_passable { &[][..] } else { &block.boxes })
    }
}

/// Covers the bits in the first mask of `rows[row]` with boxes, which grow into later rows, and
/// clears every bit that is covered. Each bit stands for the box `[low, high]` in its cell.
#[inline]
fn merge_row(
    rows: &mut [[u64; 2]],
    depth: usize,
    row: usize,
    [low, high]: [Vec3; 2],
    boxes: &mut Vec<[[f32; 3]; 2]>,
) {
    while rows[row][0] != 0 {
        let spans = low.cmpeq(Vec3::ZERO) & high.cmpeq(Vec3::ONE);
        let x = rows[row][0].trailing_zeros() as usize;
        let width = if spans.x { (rows[row][0] >> x).trailing_ones() as usize } else { 1 };
        let run = low_bits(width) << x;
        let has_run = |&[cells, _]: &[u64; 2]| cells & run == run;

        let z = row % depth;
        let most = if spans.z { depth - z } else { 1 };
        let length = rows[row..][..most].iter().take_while(|row| has_run(row)).count();
        let mut height = 0;
        for layer in rows[row..].chunks_mut(depth).take(if spans.y { usize::MAX } else { 1 }) {
            if !layer[..length].iter().all(has_run) {
                break;
            }
            for [cells, _] in &mut layer[..length] {
                *cells &= !run;
            }
            height += 1;
        }

        let first = UVec3::new(x as u32, (row / depth) as u32, z as u32);
        let last = first + UVec3::new(width as u32, height, length as u32) - 1;
        boxes.push([(first.as_vec3() + low).into(), (last.as_vec3() + high).into()]);
    }
}
