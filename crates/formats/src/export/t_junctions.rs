//! Finds the T-junctions of an exported mesh, whose quads may be of any size and anywhere in a model.
//! Each quad's edge is split wherever another quad's corner lies on it.
//!
//! Where two voxels share only an edge, four quads meet there, but a 3D printing slicer needs
//! exactly two. So each voxel's pair of quads gets a point in the middle of that edge, nudged
//! slightly into its own voxel.

use glam::{IVec2, IVec3, Vec2, Vec3};

use super::rect::{CORNERS, Rect};

/// A point on the outline of a quad.
#[derive(Clone, Copy)]
pub(super) struct OutlinePoint {
    /// The point's offset from the quad's lowest corner, along u and v.
    pub offset: Vec2,
    /// The direction in which to nudge the point off a shared edge, or zero. The mesh chooses the
    /// distance.
    pub nudge: Vec3,
}

/// Packs a position into a sort key, so that the points of each line along `axis` sort together and
/// in order.
fn line_key(point: IVec3, axis: usize) -> u128 {
    [1, 2, 0]
        .into_iter()
        .fold(0, |key, turn| key << 32 | u128::from(point[(axis + turn) % 3] as u32 ^ 1 << 31))
}

/// The diagonal direction from one side of a quad into the voxel that the quad is a face of.
fn direction_into_voxel(rect: &Rect, side: usize) -> IVec3 {
    let inwards: IVec2 = (CORNERS[(side + 1) % 4] - CORNERS[side]).perp();
    IVec3::from(rect.face.to_xyz(inwards.x, inwards.y, 0)) - IVec3::from(rect.face.normal())
}

/// An index of the corners of all quads in a surface, to find where each quad's sides must be
/// split.
#[derive(Default)]
pub(super) struct EdgeSplits {
    /// For each axis, the [`line_key`] of every corner, sorted.
    corners: [Vec<u128>; 3],
    /// For each entry of `corners`, how many quads use the edge from that corner to the next. The
    /// lists are empty unless `new` was called with `separates_shared_edges`.
    quads_on_edge: [Vec<u8>; 3],
}

impl EdgeSplits {
    /// Indexes the corners of `rects`. With `separates_shared_edges`, each edge that four quads
    /// share also gets nudged midpoints.
    pub fn new(rects: impl Iterator<Item = Rect> + Clone, separates_shared_edges: bool) -> Self {
        let mut splits = Self::default();
        for (axis, corners) in splits.corners.iter_mut().enumerate() {
            corners.extend(rects.clone().flat_map(|rect| {
                CORNERS.map(|corner| line_key(rect.point(corner * rect.size), axis))
            }));
            corners.sort_unstable();
            corners.dedup();
            corners.shrink_to_fit();
        }
        if separates_shared_edges {
            splits.quads_on_edge = splits.corners.each_ref().map(|corners| vec![0; corners.len()]);
            for (rect, side) in rects.flat_map(|rect| (0..4).map(move |side| (rect, side))) {
                let (axis, indices) = splits.corners_on_side(&rect, side);
                for count in &mut splits.quads_on_edge[axis][indices] {
                    *count += 1;
                }
            }
        }
        splits
    }

    /// For the quad's side that starts at corner `side`, returns the side's axis and the range of
    /// `corners` that lie on the side. The range includes the side's lower end, but not its higher
    /// end.
    fn corners_on_side(&self, rect: &Rect, side: usize) -> (usize, std::ops::Range<usize>) {
        let [a, b] = [side, (side + 1) % 4].map(|corner| rect.point(CORNERS[corner] * rect.size));
        let axis = (a - b).abs().max_position();
        let corners = &self.corners[axis];
        let [low, high] = [a.min(b), a.max(b)].map(|end| line_key(end, axis));
        let first = corners.partition_point(|&corner| corner < low);
        (axis, first..first + corners[first..].iter().take_while(|&&corner| corner < high).count())
    }

    /// Returns a table filled with `value`, with an entry for every id that [`edges`](Self::edges)
    /// can yield.
    pub fn edge_table<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; 6 * self.corners[0].len()]
    }

    /// Yields an id for each edge round a quad of a solid. Exactly one other quad has an edge with
    /// the same id.
    pub fn edges(&self, rect: &Rect) -> impl Iterator<Item = usize> {
        (0..4).flat_map(move |side| {
            let (axis, indices) = self.corners_on_side(rect, side);
            let is_second = direction_into_voxel(rect, side)[(axis + 1) % 3] > 0;
            indices.map(move |index| {
                6 * index
                    + 2 * axis
                    + usize::from(is_second && self.quads_on_edge[axis][index] == 4)
            })
        })
    }

    /// Appends the points that lie strictly within one side of a quad, in the winding order of
    /// [`CORNERS`].
    pub fn add_points_on_side(&self, rect: &Rect, side: usize, points: &mut Vec<OutlinePoint>) {
        let (axis, indices) = self.corners_on_side(rect, side);
        let start = points.len();
        let [from, to] = [side, (side + 1) % 4].map(|corner| CORNERS[corner]);
        let low = (from.min(to) * rect.size).as_vec2();
        let step = (to - from).abs().as_vec2();
        let corners = &self.corners[axis];
        let distance = |index: usize| (corners[index] - corners[indices.start]) as f32;
        for index in indices.clone() {
            if index > indices.start {
                points
                    .push(OutlinePoint { offset: low + step * distance(index), nudge: Vec3::ZERO });
            }
            if self.quads_on_edge[axis].get(index) == Some(&4) {
                points.push(OutlinePoint {
                    offset: low + step * 0.5 * (distance(index) + distance(index + 1)),
                    nudge: direction_into_voxel(rect, side).as_vec3(),
                });
            }
        }
        if from.element_sum() > to.element_sum() {
            points[start..].reverse();
        }
    }
}
