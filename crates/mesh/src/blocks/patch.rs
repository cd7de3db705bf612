//! Patches: the faces of blocks that are not opaque cubes, packed for the GPU.
//!
//! `shaders/patch.wgsl` reads the same bits.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::coplanar::{SEE_THROUGH_NUDGE, SOLID_NUDGE};
use super::geometry::Z_FIGHT_OFFSET;
use crate::Quad;
use crate::ambient_occlusion::CornerAo;
use crate::{AlphaMode, Face, Facet, Layout, PADDED};

/// One [`Facet`] placed at a cell of a chunk, or repeated over a rectangle of cells.
///
/// A patch takes 8 bytes, like a [`Quad`]. Its geometry and texture come from the catalogue.
///
/// ```text
/// word 0   bits 0–5 x    6–11 z    12–17 y    18–23 width − 1    24–29 height − 1
/// word 1   bits 0–7 ambient occlusion, 2 bits a corner    8–31 the facet's index
/// ```
///
/// If bit 30 of word 0 is set, the patch is one sloped face of a fluid. In place of a size it then
/// holds four 3-bit values: how many ninths of a block the surface drops at each of the cell's
/// corners, with x running fastest. Bit 31 moves the patch slightly along its normal, and is set
/// only when exporting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Patch {
    shape: u32,
    look: u32,
}

/// The flag of a patch that holds a fluid's corner heights in place of a size.
const SLOPED: u32 = 1 << 30;
/// The flag of a patch that is [nudged](Patch::nudged).
const NUDGED: u32 = 1 << 31;

/// One corner of a patch.
#[derive(Clone, Copy)]
pub struct Corner {
    /// The position in blocks, from the lowest corner of the chunk.
    pub position: Vec3,
    /// The texture coordinates.
    pub uv: Vec2,
    /// The ambient occlusion, from 0 (dark) to 3 (open).
    pub shade: f32,
}

impl Patch {
    /// A patch of one cell. `index` is the cell's index in the padded chunk, and must not be
    /// padding.
    #[inline]
    pub(super) fn new(index: usize, facet: u32, occlusion: CornerAo) -> Self {
        Self { shape: index as u32 - Quad::PADDING, look: facet << 8 | u32::from(occlusion.0) }
    }

    /// The patch that tiles `quad` with the facet at index `facet`, whose texture must repeat.
    #[inline]
    pub fn from_quad(quad: Quad, facet: u32) -> Self {
        Self::new(quad.index() + Quad::PADDING as usize, facet, quad.occlusion())
            .with_size(quad.size())
    }

    pub(super) fn with_size(self, size: [u8; 2]) -> Self {
        let [width, height] = size.map(|side| u32::from(side) - 1);
        Self { shape: (self.shape % (1 << 18)) | width << 18 | height << 24, ..self }
    }

    /// Makes this a fluid's face. `drops` lowers the cell's four top corners, in ninths of a block.
    pub(super) fn with_slope(self, drops: [u8; 4]) -> Self {
        let drops = drops.iter().rev().fold(0, |bits, &drop| bits << 3 | u32::from(drop.min(7)));
        Self { shape: (self.shape % (1 << 18)) | drops << 18 | SLOPED, ..self }
    }

    /// Moves a patch that lies in a side of its cell slightly out of that plane, to the one that
    /// [`coplanar`](super::coplanar) reserves for it.
    #[inline]
    pub fn nudged(self) -> Self {
        Self { shape: self.shape | NUDGED, ..self }
    }

    /// How far nudging moves the patch along its normal, in blocks. `facet` is the patch's facet.
    #[inline]
    fn nudge_distance(self, facet: &Facet) -> f32 {
        match facet.alpha {
            _ if self.is_sloped() => -Z_FIGHT_OFFSET,
            AlphaMode::Solid => -SOLID_NUDGE,
            AlphaMode::Cutout | AlphaMode::Blended => SEE_THROUGH_NUDGE,
        }
    }

    /// Splits the patch into one patch for each cell that it covers. `facet` is the patch's facet.
    pub fn split_into_cells(self, facet: &Facet) -> impl Iterator<Item = Self> + use<> {
        let [width, height] = self.size().map(u32::from);
        let [u, v, _] = facet.face.to_plane(Layout::CHUNK.strides);
        let first = self.shape - ((width - 1) << 18) - ((height - 1) << 24);
        let step = move |nth: u32| nth % width * u as u32 + nth / width * v as u32;
        (0..width * height).map(move |nth| Self { shape: first + step(nth), ..self })
    }

    /// The rectangle of `size` cells that starts `first` cells into the patch, along u and v. The
    /// patch looks along `face`, and must not be sloped.
    #[inline]
    pub(super) fn part(self, face: Face, first: [usize; 2], size: [usize; 2]) -> Self {
        let offset = Layout::CHUNK.index(face.to_xyz(first[0], first[1], 0));
        Self { shape: self.shape + offset as u32, ..self }.with_size(size.map(|side| side as u8))
    }

    /// A number that orders patches as their lowest cells are ordered in the chunk.
    #[inline]
    pub(super) fn cell_order(self) -> u32 {
        self.shape % (1 << 18)
    }

    /// Whether the patch is one sloped face of a fluid.
    #[inline]
    pub fn is_sloped(self) -> bool {
        self.shape & SLOPED != 0
    }

    /// How many ninths of a block the patch lowers the corner of its facet that is at `position`.
    #[inline]
    pub(super) fn drop_at(self, position: Vec3) -> u32 {
        let corner_index = u32::from(position.x > 0.5) + 2 * u32::from(position.z > 0.5);
        let is_lowered = self.is_sloped() && position.y > 0.5;
        if is_lowered { self.shape >> (18 + 3 * corner_index) & 7 } else { 0 }
    }

    #[inline]
    pub(super) fn occlusion(self) -> CornerAo {
        CornerAo(self.look as u8)
    }

    /// The `[x, y, z]` of the patch's lowest cell, padding removed.
    #[inline]
    pub fn voxel(self) -> [u8; 3] {
        Quad::POSITION_SHIFTS.map(|shift| (self.shape >> shift) as u8 % PADDED as u8)
    }

    /// How many cells the patch covers along its facet's u and v axes.
    #[inline]
    pub fn size(self) -> [u8; 2] {
        let sizes = if self.shape & SLOPED == 0 { self.shape } else { 0 };
        [18, 24].map(|shift| (sizes >> shift & 63) as u8 + 1)
    }

    /// The number of cells that the patch covers.
    #[inline]
    pub fn cell_count(self) -> u32 {
        self.size().into_iter().map(u32::from).product()
    }

    /// Whether ambient occlusion darkens any corner.
    #[inline]
    pub fn has_ao(self) -> bool {
        self.look as u8 != CornerAo::OPEN.0
    }

    /// The index of the patch's facet in the catalogue.
    #[inline]
    pub fn facet(self) -> usize {
        (self.look >> 8) as usize
    }

    /// A copy of the patch with another facet, given by its index.
    #[inline]
    pub fn with_facet(self, facet: u32) -> Self {
        Self { look: facet << 8 | self.look & 0xff, ..self }
    }

    /// The minimum and maximum corners of a box round the patch, before any nudge. `facet` is the patch's facet.
    #[inline]
    pub fn bounds(self, facet: &Facet) -> [Vec3; 2] {
        let cell = Vec3::from(self.voxel().map(f32::from));
        let [u, v] = self.size().map(f32::from);
        let [a, b, c, d] = facet.corners;
        let drop = Vec3::Y * f32::from(self.is_sloped() && facet.face == Face::PosY);
        let extra_cells = Vec3::from(facet.face.to_xyz(u - 1.0, v - 1.0, 0.0));
        [cell + a.min(b).min(c).min(d) - drop, cell + a.max(b).max(c).max(d) + extra_cells]
    }

    /// The minimum and the maximum of the patch's [`corners`](Self::corners), exactly.
    #[inline]
    pub fn exact_bounds(self, facet: &Facet) -> [Vec3; 2] {
        if self.shape & (SLOPED | NUDGED) == 0 {
            return self.bounds(facet);
        }
        let [a, b, c, d] = self.corners(facet).map(|corner| corner.position);
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
    }

    /// The patch's corners, counter-clockwise from the front. `facet` is the patch's facet.
    #[inline]
    pub fn corners(self, facet: &Facet) -> [Corner; 4] {
        let mut cell = Vec3::from(self.voxel().map(f32::from));
        let extra_cells = self.size().map(|side| side - 1);
        let [a, b, c, d] = self.occlusion().shades().map(f32::from);
        if self.shape & NUDGED != 0 {
            cell += self.nudge_distance(facet) * facet.normal();
        }
        // Fast path: most patches cover one cell and have no ambient occlusion.
        if self.shape & !NUDGED < 1 << 18 && !self.has_ao() {
            let at = |corner: usize| Corner {
                position: cell + facet.corners[corner],
                uv: facet.uvs[corner],
                shade: 3.0,
            };
            return [0, 1, 2, 3].map(at);
        }
        let [along_u, along_v] = facet.repeats.map(Option::unwrap_or_default);
        let mut corners = [Corner { position: cell, uv: Vec2::ZERO, shade: 0.0 }; 4];
        for (corner, result) in corners.iter_mut().enumerate() {
            let mut position = facet.corners[corner];
            let ends = facet.is_at_high_end(corner);
            let [u, v] = [0, 1].map(|axis| f32::from(extra_cells[axis] * u8::from(ends[axis])));
            position.y -= self.drop_at(position) as f32 / 9.0;
            let at = facet.in_plane(corner).clamp(Vec2::ZERO, Vec2::ONE);
            *result = Corner {
                position: cell + position + Vec3::from(facet.face.to_xyz(u, v, 0.0)),
                uv: facet.uvs[corner] + along_u * u + along_v * v,
                shade: (a + (b - a) * at.x) * (1.0 - at.y) + (d + (c - d) * at.x) * at.y,
            };
        }
        corners
    }
}

/// Merges patches, and keeps its memory from chunk to chunk.
#[derive(Default)]
pub(super) struct PatchMerger {
    /// A hash table with linear probing. A key stands for a line of cells and all that patches on
    /// it must share to merge. Its value is the index of the latest run of patches on that line.
    runs: Vec<(u64, u32)>,
}

impl PatchMerger {
    /// The key of a free slot. No patch has these bits, since it would be sloped.
    const FREE: u64 = u64::MAX;

    /// Merges one-cell patches into rows, and rows into rectangles, where their facet repeats and
    /// their ambient occlusion agrees. A floor of slabs or a field of snow becomes one patch.
    ///
    /// The patches of each facet must be in the order of their cells.
    pub fn merge(&mut self, patches: &mut Vec<Patch>, facets: &[Facet]) {
        self.merge_along(0, patches, facets);
        self.merge_along(1, patches, facets);
    }

    /// Merges along u or v. Each patch must be one cell long on that axis.
    #[inline(always)]
    fn merge_along(&mut self, axis: usize, patches: &mut Vec<Patch>, facets: &[Facet]) {
        self.runs.clear();
        self.runs.resize((2 * patches.len()).next_power_of_two(), (Self::FREE, 0));
        let size_shift = 18 + 6 * axis;
        let mut kept = 0;
        for index in 0..patches.len() {
            let patch = patches[index];
            let facet = &facets[patch.facet()];
            if facet.repeats[axis].is_some() {
                let shift = facet.face.to_plane(Quad::POSITION_SHIFTS)[axis];
                let line = u64::from(patch.look) << 32 | u64::from(patch.shape & !(63 << shift));
                let slot = self.slot(line);
                if slot.0 == line {
                    let run = &mut patches[slot.1 as usize].shape;
                    let end = (*run >> shift & 63) + (*run >> size_shift & 63) + 1;
                    if end == patch.shape >> shift & 63 {
                        *run += 1 << size_shift;
                        continue;
                    }
                }
                *slot = (line, kept as u32);
            }
            patches[kept] = patch;
            kept += 1;
        }
        patches.truncate(kept);
    }

    /// The slot that has `key`, or else a free one for it.
    #[inline(always)]
    fn slot(&mut self, key: u64) -> &mut (u64, u32) {
        let mask = self.runs.len() - 1;
        // The highest bits of the product depend on all bits of the key.
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut index = (hash >> (mask as u64).leading_zeros()) as usize;
        while self.runs[index].0 != key && self.runs[index].0 != Self::FREE {
            index = (index + 1) & mask;
        }
        &mut self.runs[index]
    }
}
