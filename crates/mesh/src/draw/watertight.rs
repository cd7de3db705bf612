//! Removes T-junctions: each quad's side is split wherever another quad's corner lies on it.
//!
//! ```text
//!   ┌───┬───┐      ┌───┬───┐
//!   │   │   │      │   │   │     The lower quad gains a vertex, and so a triangle.
//!   ├───┴───┤  →   ├───●───┤
//!   │       │      │ ╱   ╲ │
//!   └───────┘      └───────┘
//! ```
//!
//! A grid of bits marks every corner in the chunk. The corners of a neighbouring chunk are unknown,
//! so every point of the boundary with it is marked too, and both chunks split their sides alike.
//!
//! The new triangles shade as the old ones did. Faces merge only if their ambient occlusion is
//! equal, so it does not vary along a side that is longer than one voxel. It is therefore linear
//! across any quad that can be split, and the choice of triangles cannot change it.

use super::quad_indices;
use crate::Quad;

/// The number of bits for each row of corners along x. A row has at most 65 corners.
const ROW_BITS: usize = 128;

/// A vertex to add on the side of a quad.
#[derive(Clone, Copy, Debug)]
pub struct SplitPoint {
    /// The position in the chunk.
    pub position: [u8; 3],
    /// The indices of the vertices at the two ends of the side.
    pub ends: [u32; 2],
    /// The distance from the first end, in voxels.
    distance: u8,
    /// The length of the side, in voxels.
    length: u8,
}

impl SplitPoint {
    /// The texture coordinates at this point, from those of all vertices. The result is exact.
    #[inline]
    pub fn uv(&self, uvs: &[[f32; 2]]) -> [f32; 2] {
        let [from, to] = self.ends.map(|end| uvs[end as usize]);
        let step = |axis: usize| (to[axis] - from[axis]) / f32::from(self.length);
        [0, 1].map(|axis| from[axis] + step(axis) * f32::from(self.distance))
    }
}

/// Finds the points at which a chunk's quads must be split, and triangulates the quads.
#[derive(Clone, Default)]
pub struct EdgeSplitter {
    /// A bit for each point of the chunk's lattice, set if sides that pass through it are split.
    marks: Vec<u64>,
    /// The distance between the bits of neighbouring points, along x, y and z.
    strides: [usize; 3],
    points: Vec<SplitPoint>,
    indices: Vec<u32>,
    /// For each point round the current quad, its vertex index and its distance along the outline.
    outline: Vec<(u32, u16)>,
}

impl EdgeSplitter {
    /// Starts a chunk of `size` voxels. `seams[axis]` says whether another chunk may lie beyond the
    /// low end and beyond the high end of that axis.
    pub fn start(&mut self, size: [usize; 3], seams: [[bool; 2]; 3]) {
        let [width, height, depth] = size;
        self.strides = [1, ROW_BITS * (depth + 1), ROW_BITS];
        let is_seam = |axis: usize, at: usize| {
            (at == 0 && seams[axis][0]) || (at == size[axis] && seams[axis][1])
        };
        let row_ends = u128::from(seams[0][0]) | u128::from(seams[0][1]) << width;
        let row = |bits: u128| [bits as u64, (bits >> 64) as u64];

        self.marks.resize(2 * (height + 1) * (depth + 1), 0);
        for (y, layer) in self.marks.as_chunks_mut().0.chunks_exact_mut(depth + 1).enumerate() {
            layer.fill(row(if is_seam(1, y) { u128::MAX } else { row_ends }));
            for z in [0, depth] {
                if is_seam(2, z) {
                    layer[z] = row(u128::MAX);
                }
            }
        }
    }

    /// Marks the corners of `quads`. Mark all of a chunk's quads before splitting any.
    pub fn mark_corners(&mut self, quads: &[Quad]) {
        for &quad in quads {
            let (low, [u_step, v_step]) = self.place(quad);
            let [width, height] = quad.size().map(usize::from);
            let (along_u, along_v) = (width * u_step, height * v_step);
            for bit in [low, low + along_u, low + along_v, low + along_u + along_v] {
                self.marks[bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    /// Returns the vertices to add to `quads`, and the indices of all their triangles.
    ///
    /// The quads' own vertices are four each, in the order of [`Quad::vertices`], and start with
    /// those of quad number `first_quad`. The added vertices are numbered from `first_point`.
    pub fn split(
        &mut self,
        quads: &[Quad],
        first_quad: u32,
        first_point: u32,
    ) -> (&[SplitPoint], &[u32]) {
        self.points.clear();
        self.indices.clear();
        for (index, &quad) in quads.iter().enumerate() {
            let number = first_quad + index as u32;
            if self.needs_split(quad) {
                self.split_quad(quad, 4 * number, first_point);
            } else {
                self.indices.extend(quad_indices(number));
            }
        }
        (&self.points, &self.indices)
    }

    /// Whether a marked point lies within one of a quad's sides. For most quads, none does.
    #[inline]
    fn needs_split(&self, quad: Quad) -> bool {
        let (low, [u_step, v_step]) = self.place(quad);
        let [width, height] = quad.size().map(usize::from);
        let is_on_either_side = |bit, across| self.is_marked(bit) | self.is_marked(bit + across);
        (1..width).any(|u| is_on_either_side(low + u * u_step, height * v_step))
            || (1..height).any(|v| is_on_either_side(low + v * v_step, width * u_step))
    }

    /// Adds a quad's points and triangles.
    fn split_quad(&mut self, quad: Quad, first_vertex: u32, first_point: u32) {
        let corners = quad.corners();
        let first_corner = quad.occlusion().first_corner();
        self.outline.clear();
        let mut walked = 0;
        let mut opposite = 0;
        for side in 0..4 {
            if side == 2 {
                opposite = self.outline.len();
            }
            let ends = [side, side + 1].map(|end| first_vertex + end as u32 % 4);
            let [from, to] = [side, side + 1].map(|end| corners[(first_corner + end) % 4]);
            let axis = usize::from(from[1] != to[1]) + 2 * usize::from(from[2] != to[2]);
            let length = from[axis].abs_diff(to[axis]);
            let step = if from[axis] < to[axis] { 1 } else { -1 };
            self.outline.push((ends[0], walked));
            let mut bit = self.bit(from);
            for distance in 1..length {
                bit = bit.wrapping_add_signed(step * self.strides[axis] as isize);
                if self.is_marked(bit) {
                    let mut position = from;
                    position[axis] = from[axis].wrapping_add_signed(step as i8 * distance as i8);
                    let vertex = first_point.wrapping_add(self.points.len() as u32);
                    self.outline.push((vertex, walked + u16::from(distance)));
                    self.points.push(SplitPoint { position, ends, distance, length });
                }
            }
            walked += u16::from(length);
        }
        let Self { outline, indices, .. } = self;
        let progress = |point: usize| outline[point].1.min(walked - outline[point].1);
        triangulate_outline(outline.len(), opposite, progress, |triangle| {
            indices.extend(triangle.map(|point| outline[point].0));
        });
    }

    /// The bit of a quad's lowest corner, and the distances to the next bits along u and along v.
    #[inline]
    fn place(&self, quad: Quad) -> (usize, [usize; 2]) {
        let face = quad.face();
        let [u_step, v_step, slice_step] = face.to_plane(self.strides);
        (self.bit(quad.voxel()) + usize::from(face.is_positive()) * slice_step, [u_step, v_step])
    }

    #[inline]
    fn is_marked(&self, bit: usize) -> bool {
        self.marks[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    fn bit(&self, [x, y, z]: [u8; 3]) -> usize {
        usize::from(x) + usize::from(y) * self.strides[1] + usize::from(z) * ROW_BITS
    }
}

/// Triangulates the outline of a rectangle that has `points` points, and keeps its winding. Point 0
/// and point `opposite` must be opposite corners. `progress` gives a point's distance from point 0
/// along the outline, by the shorter way.
///
/// The triangles form a strip between the two paths from one corner to the other. Each triangle has
/// its base on one path and its tip on the other. No side of one path is collinear with a side of
/// the other, so no triangle is degenerate.
#[inline]
pub fn triangulate_outline<P: PartialOrd>(
    points: usize,
    opposite: usize,
    progress: impl Fn(usize) -> P,
    mut add: impl FnMut([usize; 3]),
) {
    let mut ahead = 1;
    let mut behind = points - 1;
    add([behind, 0, ahead]);
    while ahead + 1 < opposite || behind - 1 > opposite {
        if ahead + 1 < opposite
            && (behind - 1 == opposite || progress(ahead + 1) <= progress(behind - 1))
        {
            add([behind, ahead, ahead + 1]);
            ahead += 1;
        } else {
            add([behind, ahead, behind - 1]);
            behind -= 1;
        }
    }
    add([behind, ahead, opposite]);
}
