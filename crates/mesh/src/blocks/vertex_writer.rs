//! Turns patches into vertices, with ambient occlusion and smooth light at each.
//!
//! Light is added after merging. A merged patch is cut only where the light at the corners of its
//! cells changes, so the picture is that of one face for each cell.

use bytemuck::Zeroable;
use glam::Vec2;

use super::{BlockTable, BlockVertex, Facet, Pass, Patch};
use super::{Fluid, LightBlocking};
use crate::{CHUNK, ChunkLight, Face, Light};

/// The light at the four corners of one cell's face, in u, v order.
type CornerLight = [Light; 4];

/// What writing vertices needs to know about a facet, worked out once for each table.
#[derive(Clone)]
pub(super) struct FacetPlan {
    pass: Pass,
    face: Face,
    is_slanted: bool,
    /// The step from a cell to the cell whose light the facet takes.
    light_offset: [i8; 3],
    /// The steps to the next cell along u and along v, as [`BlockVertex::cell_bits`].
    steps: [u32; 2],
    /// For each corner, the corner of the cell's face that it moves with when the facet is
    /// stretched, in u, v order.
    ends: [u8; 4],
    /// For each corner, how much each corner of the cell's face adds to its shading, in 1/256. It is
    /// `None` if the facet has the same corners as the cell's face.
    weights: Option<[[u16; 4]; 4]>,
}

impl FacetPlan {
    fn for_table(table: &BlockTable) -> Vec<Self> {
        let mut plans = Vec::from_iter(table.facets.iter().map(Self::new));
        for (fluid, &first) in (0..=u8::MAX).map(Fluid).zip(&table.fluids) {
            // A fluid's surface is inside its cell, and the cell above may be solid. So the surface
            // takes the light of its own cell, unless no light enters that.
            if table.sorted_entry(fluid.id()).light_blocking < LightBlocking::Bulky {
                for top in [Face::PosY as usize, 6] {
                    plans[first as usize + top].light_offset = [0; 3];
                }
            }
        }
        plans
    }

    fn new(facet: &Facet) -> Self {
        let ends = [0, 1, 2, 3].map(|corner| match facet.is_at_high_end(corner) {
            [false, false] => 0,
            [true, false] => 1,
            [true, true] => 2,
            [false, true] => 3,
        });
        let weights = [0, 1, 2, 3].map(|corner| {
            let at = (16.0 * facet.in_plane(corner).clamp(Vec2::ZERO, Vec2::ONE)).round();
            let [u, v] = at.to_array().map(|sixteenths| sixteenths as u16);
            [(16 - u) * (16 - v), u * (16 - v), u * v, (16 - u) * v]
        });
        let is_whole = (0..4).all(|corner| weights[corner][usize::from(ends[corner])] == 256);
        Self {
            pass: Pass::from_alpha_mode(facet.alpha),
            face: facet.face,
            is_slanted: facet.is_slanted,
            light_offset: facet.face.normal().map(|step| step as i8 * i8::from(facet.is_flush)),
            steps: [(1, 0), (0, 1)]
                .map(|(u, v)| BlockVertex::cell_bits(facet.face.to_xyz(u, v, 0))),
            ends,
            weights: (!is_whole).then_some(weights),
        }
    }
}

/// Writes the vertices of the patches of one piece of a chunk.
pub(super) struct VertexWriter<'a> {
    table: &'a BlockTable,
    plans: &'a [FacetPlan],
    light: &'a ChunkLight,
    /// The position in the chunk of the piece's lowest voxel.
    low: [usize; 3],
    /// Scratch memory for the light of each cell of one patch, row by row.
    cell_light: &'a mut Vec<CornerLight>,
}

impl<'a> VertexWriter<'a> {
    pub fn new(
        table: &'a BlockTable,
        light: &'a ChunkLight,
        low: [usize; 3],
        cell_light: &'a mut Vec<CornerLight>,
    ) -> Self {
        let plans = table.plans.get_or_init(|| FacetPlan::for_table(table));
        Self { table, plans, light, low, cell_light }
    }

    /// The pass in which a patch is drawn.
    #[inline]
    pub fn pass(&self, patch: Patch) -> Pass {
        self.plans[patch.facet()].pass
    }

    /// Adds four vertices to `out` for each quad of the patch.
    #[inline(always)]
    pub fn write(&mut self, patch: Patch, out: &mut Vec<BlockVertex>) {
        match self.light.uniform() {
            Some(light) => out.extend_from_slice(&self.vertices(patch, [light; 4])),
            None => self.write_lit(patch, out),
        }
    }

    /// The position in the chunk of a patch's lowest cell.
    #[inline(always)]
    fn cell(&self, patch: Patch) -> [u32; 3] {
        let voxel = patch.voxel();
        [0, 1, 2].map(|axis| u32::from(voxel[axis]) + self.low[axis] as u32)
    }

    fn write_lit(&mut self, patch: Patch, out: &mut Vec<BlockVertex>) {
        let light = self.light;
        let plan = &self.plans[patch.facet()];
        let cell = self.cell(patch);
        let front = [0, 1, 2].map(|axis| cell[axis] as i32 + i32::from(plan.light_offset[axis]));
        if plan.is_slanted {
            return out.extend_from_slice(&self.vertices(patch, [light.get(front); 4]));
        }
        if patch.size() == [1, 1] {
            return out.extend_from_slice(&self.vertices(patch, light.corners(front, plan.face)));
        }
        let [width, height] = patch.size().map(i32::from);
        let [first_u, first_v, slice] = plan.face.to_plane(front);
        self.cell_light.clear();
        for v in first_v..first_v + height {
            let corners = |u| light.corners(plan.face.to_xyz(u, v, slice), plan.face);
            self.cell_light.extend((first_u..first_u + width).map(corners));
        }
        for_each_even_rectangle(self.cell_light, width as usize, |first, size, corners| {
            out.extend_from_slice(&self.vertices(patch.part(plan.face, first, size), corners));
        });
    }

    /// The vertices of a patch. They start at whichever corner puts the shared edge of the triangles
    /// `0 1 2` and `0 2 3` on the brighter diagonal.
    #[inline(always)]
    fn vertices(&self, patch: Patch, light: CornerLight) -> [BlockVertex; 4] {
        let plan = &self.plans[patch.facet()];
        let shades = patch.occlusion().shades();
        let mut on_face = [Shading::default(); 4];
        for end in 0..4 {
            on_face[end] = Shading::new(shades[end], light[end]);
        }
        let [width, height] = patch.size();
        let along_u = plan.steps[0] * (u32::from(width) - 1);
        let along_v = plan.steps[1] * (u32::from(height) - 1);
        let first = BlockVertex::cell_bits(self.cell(patch));
        let cells = [first, first + along_u, first + along_u + along_v, first + along_v];

        let mut vertices = [BlockVertex::zeroed(); 4];
        let mut brightness = [0; 4];
        for corner in 0..4 {
            let end = usize::from(plan.ends[corner] % 4);
            let shading = match &plan.weights {
                None => on_face[end],
                Some(weights) => Shading::blend(on_face, weights[corner]),
            };
            let drop = if patch.is_sloped() {
                patch.drop_at(self.table.facets[patch.facet()].corners[corner])
            } else {
                0
            };
            let row = (4 * patch.facet() + corner) as u32;
            vertices[corner] = BlockVertex::new(cells[end], drop, row, shading.channels());
            brightness[corner] = shading.0;
        }
        if brightness[0] + brightness[2] < brightness[1] + brightness[3] {
            let [a, b, c, d] = vertices;
            vertices = [b, c, d, a];
        }
        vertices
    }
}

/// The sky light, the block light and the ambient occlusion from 0 to 15 at a corner, in 16 bits
/// each from the lowest up. So sums of them compare by occlusion first, and then by light.
#[derive(Clone, Copy, Default)]
struct Shading(u64);

impl Shading {
    /// A 1 in each channel.
    const ONES: u64 = 1 | 1 << 16 | 1 << 32;

    /// `shade` is the ambient occlusion from 0 to 3.
    #[inline(always)]
    fn new(shade: u8, light: Light) -> Self {
        Self(u64::from(light.sky) | u64::from(light.block) << 16 | (5 * u64::from(shade)) << 32)
    }

    /// The weighted mean of four corners. The weights add up to 256, so no channel overflows.
    #[inline(always)]
    fn blend(corners: [Self; 4], weights: [u16; 4]) -> Self {
        let sum: u64 = (0..4).map(|end| corners[end].0 * u64::from(weights[end])).sum();
        Self((sum + 128 * Self::ONES) >> 8 & (255 * Self::ONES))
    }

    /// The ambient occlusion, the sky light and the block light.
    #[inline(always)]
    fn channels(self) -> [u8; 3] {
        [(self.0 >> 32) as u8, self.0 as u8, (self.0 >> 16) as u8]
    }
}

/// Cuts a grid of cells into rectangles that look the same as their cells, greedily. `visit` gets
/// each rectangle's first cell, its size and the light at its corners.
///
/// Cells join along an axis if they have the same light, and that light does not change along the
/// axis.
fn for_each_even_rectangle(
    cells: &[CornerLight],
    width: usize,
    mut visit: impl FnMut([usize; 2], [usize; 2], CornerLight),
) {
    let height = cells.len() / width;
    // For each row, a bit for each cell that is in no rectangle yet.
    let mut left = [0u64; CHUNK];
    left[..height].fill((1 << width) - 1);
    for v in 0..height {
        while left[v] != 0 {
            let u = left[v].trailing_zeros() as usize;
            let light @ [a, b, c, d] = cells[v * width + u];
            let mut columns = 1;
            if a == b && d == c {
                let free = (left[v] >> u).trailing_ones() as usize;
                let row = &cells[v * width + u..][..free];
                columns = row.iter().take_while(|&&other| other == light).count();
            }
            let mask = ((1 << columns) - 1) << u;
            let mut rows = 1;
            if a == d && b == c {
                let joins = |&row: &usize| {
                    left[row] & mask == mask
                        && cells[row * width + u..][..columns].iter().all(|&other| other == light)
                };
                rows += (v + 1..height).take_while(joins).count();
            }
            for row in &mut left[v..v + rows] {
                *row &= !mask;
            }
            visit([u, v], [columns, rows], light);
        }
    }
}
