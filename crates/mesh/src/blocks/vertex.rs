//! The packed vertex of a block's face, and the table of corners that it refers to.
//!
//! `bitvox_unpack_block` in the shipped shaders reads the same bits.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec2, Vec3};

use super::geometry::is_rectangle;
use super::{BlockTable, Facet};
use crate::Face;

/// The number of fixed-point steps in one block or one texture tile.
const FIXED_ONE: f32 = 4096.0;
/// The stored value of a normal's component of 1.
const NORMAL_ONE: f32 = 31.0;

/// One corner of a block's face in two `u32`s, for a vertex buffer.
///
/// ```text
/// word 0   bits 0–6 x    7–13 y    14–20 z    21–23 fluid drop in ninths    24–31 sky light
/// word 1   bits 0–19 row of BlockTable::corners    20–23 ambient occlusion    24–31 block light
/// ```
///
/// The position is that of a cell. The corner's place in the cell, its texture and its normal are in
/// its row of [`BlockTable::corners`]. The shipped shaders put the two together, and so does
/// [`unpack`](Self::unpack). A slice of vertices can be cast to bytes with `bytemuck`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct BlockVertex([u32; 2]);

/// A [`BlockVertex`] as plain attributes, for engines with stock shaders.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BlockAttributes {
    /// The position in blocks, from the lowest corner of the chunk.
    pub position: [f32; 3],
    /// The unit normal. That of a slanted face is within two degrees of the true one.
    pub normal: [f32; 3],
    /// The texture coordinates, from the top left. The texture must repeat.
    pub uv: [f32; 2],
    /// The layer of the texture array.
    pub layer: u32,
    /// Ambient occlusion, from 0 (dark) to 1 (open).
    pub occlusion: f32,
    /// The light from the sky, from 0 to 1.
    pub sky_light: f32,
    /// The light from blocks that emit it, from 0 to 1.
    pub block_light: f32,
}

impl BlockVertex {
    /// Packs a cell, or a number of cells to move by, into the bits that it has in word 0.
    #[inline(always)]
    pub(super) fn cell_bits([x, y, z]: [u32; 3]) -> u32 {
        x | y << 7 | z << 14
    }

    /// `shading` is the ambient occlusion from 0 to 15, the sky light and the block light.
    #[inline(always)]
    pub(super) fn new(cell_bits: u32, drop: u32, row: u32, shading: [u8; 3]) -> Self {
        let [occlusion, sky, block] = shading.map(u32::from);
        Self([cell_bits | drop << 21 | sky << 24, row | occlusion << 20 | block << 24])
    }

    /// The attributes that the shipped shaders read from this vertex.
    ///
    /// # Panics
    /// If the vertex was meshed with another table, and `table` has no such corner.
    #[inline]
    pub fn unpack(self, table: &BlockTable) -> BlockAttributes {
        let Self([place, look]) = self;
        let row = table.corners()[look as usize % (1 << 20)];
        let cell = [0, 7, 14].map(|shift| (place >> shift & 127) as f32);
        let within = fixed_pair(row[0]).extend(fixed_pair(row[1]).x);
        let drop = (place >> 21 & 7) as f32 / 9.0;
        let signed = |shift: u32, bits: u32| (row[3] << (32 - shift - bits)) as i32 >> (32 - bits);
        let normal = IVec3::from([0, 6, 12].map(|shift| signed(shift, 6))).as_vec3();
        let step = |shift: u32| Vec2::new(signed(shift, 2) as f32, signed(shift + 2, 2) as f32);
        let [u, v, _] = Face::ALL[(row[3] >> 18 & 7) as usize].to_plane(cell);
        BlockAttributes {
            position: (Vec3::from(cell) + within - drop * Vec3::Y).into(),
            normal: normal.normalize_or_zero().into(),
            uv: (fixed_pair(row[2]) + u * step(24) + v * step(28)).into(),
            layer: row[1] >> 16,
            occlusion: (look >> 20 & 15) as f32 / 15.0,
            sky_light: (place >> 24) as f32 / 255.0,
            block_light: (look >> 24) as f32 / 255.0,
        }
    }
}

impl From<BlockVertex> for [u32; 2] {
    #[inline]
    fn from(vertex: BlockVertex) -> Self {
        vertex.0
    }
}

impl fmt::Debug for BlockVertex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BlockVertex({:#010x}, {:#010x})", self.0[0], self.0[1])
    }
}

/// Unpacks two signed 16-bit fixed-point numbers.
#[inline]
fn fixed_pair(word: u32) -> Vec2 {
    Vec2::new(f32::from(word as i16), f32::from((word >> 16) as i16)) / FIXED_ONE
}

/// The row of [`BlockTable::corners`] for one corner of a facet.
fn corner_row(facet: &Facet, corner: usize) -> [u32; 4] {
    let fixed = |value: f32| u32::from((value * FIXED_ONE).round() as i16 as u16);
    let signed = |value: f32, bits: u32| value.round() as i32 as u32 & ((1 << bits) - 1);
    let [x, y, z] = facet.corners[corner].to_array().map(fixed);
    let [u, v] = facet.uvs[corner].to_array().map(fixed);
    let normal = (NORMAL_ONE * facet.normal()).to_array().map(|part| signed(part, 6));
    let [at_high_u, at_high_v] = facet.is_at_high_end(corner).map(u32::from);
    let [along_u, along_v] =
        facet.repeats.map(|step| step.map_or(0, |step| signed(step.x, 2) | signed(step.y, 2) << 2));
    let orientation = normal[0]
        | normal[1] << 6
        | normal[2] << 12
        | (facet.face as u32) << 18
        | at_high_u << 21
        | at_high_v << 22
        | u32::from(!is_rectangle(facet)) << 23
        | along_u << 24
        | along_v << 28;
    [x | y << 16, z | u32::from(facet.paint.sprite) << 16, u | v << 16, orientation]
}

impl BlockTable {
    /// The table that a vertex shader reads: four rows for each face of each block type. Upload it
    /// once, as a storage buffer or an `RGBA32UI` texture. It has at least one row.
    ///
    /// ```text
    /// word 0   bits 0–15 x    16–31 y                 in the cell, signed, in 1/4096 of a block
    /// word 1   bits 0–15 z    16–31 texture layer
    /// word 2   bits 0–15 u    16–31 v                 signed, in 1/4096 of a tile
    /// word 3   bits 0–17 normal, as three signed 6-bit numbers    18–20 nearest face
    ///          21, 22 whether the corner is at the high end of the face's two axes
    ///          23 whether the face is other than a rectangle along the axes
    ///          24–31 how u and v change from cell to cell along the face's first axis, and then
    ///                along its second, as four signed 2-bit numbers
    /// ```
    #[inline]
    pub fn corners(&self) -> &[[u32; 4]] {
        self.corners.get_or_init(|| {
            let rows =
                self.facets.iter().flat_map(|facet| (0..4).map(|nth| corner_row(facet, nth)));
            let mut rows = Vec::from_iter(rows);
            // Graphics APIs refuse empty buffers, and a table of nothing but air has no faces.
            rows.resize(rows.len().max(1), [0; 4]);
            rows
        })
    }
}
