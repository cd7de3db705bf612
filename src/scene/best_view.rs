//! Chooses the starting view of a model: which side to look from, and what must fit in the picture.
//!
//! A coarse level of the model is projected along each axis into a small depth image. The side
//! whose image has the most edges is taken to be the most interesting.

use bitvox_core::{Aabb, CellShape, Chunk, ChunkKey, Source, read_chunk};
use bitvox_mesh::{AIR, CHUNK, Layout, PaddedChunk};
use glam::{DVec3, IVec3, Vec3Swizzles};

use super::capabilities::Framing;
use super::outline::Outline;

/// The side of each depth image. The model is read at a level with at most this many cells per
/// side.
const IMAGE_SIDE: usize = 128;
/// The camera's pitch in degrees. The camera looks at the model from a little above.
const PITCH: f64 = -24.0;
/// Another side is chosen over the front only if its edge count exceeds the front's by this factor.
const FRONT_BIAS: f64 = 1.3;

/// An orthographic view along an axis: for each pixel, the depth and material of the nearest cell.
type DepthImage = Vec<Option<(i32, u8)>>;

/// Frames a box from the front. Animations use this, so that every pose gets the same view.
pub(super) fn from_the_front(bounds: Aabb) -> Framing {
    Framing::Around(bounds.into(), (best_yaw([0.0; 4]), PITCH))
}

/// Frames the voxels in a box from their most interesting side. It reads at most 64 chunks.
pub(super) fn best_side(source: &dyn Source, bounds: Aabb) -> Framing {
    let level = ((bounds.high - bounds.low).max_element() as u32)
        .div_ceil(IMAGE_SIDE as u32 - 2)
        .next_power_of_two()
        .ilog2();
    let cells = Aabb { low: bounds.low >> level, high: ((bounds.high - 1) >> level) + 1 };
    let chunks = Aabb { low: cells.low / CHUNK as i32, high: (cells.high - 1) / CHUNK as i32 + 1 };

    // The first four views look along −z, +x, +z and −x, which are yaws 0, 90, 180 and 270. The
    // last two look up and down.
    let mut views: [DepthImage; 6] = std::array::from_fn(|_| vec![None; IMAGE_SIDE * IMAGE_SIDE]);
    let mut narrowed = PaddedChunk::default();
    for index in chunks.cells() {
        let key = ChunkKey { index, level: level as u8, cell_shape: CellShape::Cubic };
        let Ok(mut chunk) = read_chunk(source, key) else { continue };
        chunk.simplify_blocks(key, source);
        let materials = match &chunk {
            Chunk::Materials(materials) => materials,
            Chunk::WideMaterials(wide) => {
                source.palette().narrow_chunk(&wide[..], &mut narrowed);
                &narrowed
            }
            Chunk::Uniform { .. } | Chunk::Blocks(_) => continue,
        };
        for (cell, material) in surface_cells(key, materials, cells) {
            let at = cell - cells.low;
            let projections = [
                (at.xy(), -at.z),
                (at.zy(), at.x),
                (at.xy(), at.z),
                (at.zy(), -at.x),
                (at.xz(), at.y),
                (at.xz(), -at.y),
            ];
            for (view, (pixel, depth)) in views.iter_mut().zip(projections) {
                let nearest = &mut view[pixel.x as usize + IMAGE_SIDE * pixel.y as usize];
                *nearest = Some(
                    nearest.map_or((depth, material), |nearest| nearest.min((depth, material))),
                );
            }
        }
    }
    let cell = f64::from(1 << level);
    // The outline is made of the highest and the lowest cell of each column.
    let ends =
        views[4..].iter().flat_map(|view| view.iter().zip(0..)).filter_map(|(nearest, pixel)| {
            Some(
                cells.low
                    + IVec3::new(
                        pixel % IMAGE_SIDE as i32,
                        (*nearest)?.0.abs(),
                        pixel / IMAGE_SIDE as i32,
                    ),
            )
        });
    let edge_counts = [0, 1, 2, 3].map(|side| count_edges(&views[side]));
    let points = Vec::from_iter(ends.map(|end| (end.as_dvec3() + 0.5) * cell));
    let outline = Outline {
        points: if points.is_empty() { vec![DVec3::ZERO] } else { points },
        width: cell,
        centre: bounds.centre(),
    };
    Framing::Around(outline, (best_yaw(edge_counts), PITCH))
}

/// The position and the material of each cell of a chunk that is inside `within` and can be seen from a side:
/// it touches air, or a side of that box.
fn surface_cells(key: ChunkKey, chunk: &PaddedChunk, within: Aabb) -> Vec<(IVec3, u8)> {
    let padded = Aabb::of_padded_chunk(key);
    let area = padded.grown(-1).intersection(within);
    if area.is_empty() {
        return Vec::new();
    }
    let inner = within.grown(-1);
    let materials = chunk.as_bytes();
    let mut cells = Vec::new();
    for (first, row) in area.rows().zip(padded.row_ranges(area)) {
        for (x, index) in (first.x..).zip(row).filter(|&(_, index)| materials[index] != AIR) {
            let touches_air = |stride: usize| {
                (materials[index - stride] == AIR) | (materials[index + stride] == AIR)
            };
            let cell = first.with_x(x);
            if Layout::CHUNK.strides.into_iter().any(touches_air) || !inner.contains(cell) {
                cells.push((cell, materials[index]));
            }
        }
    }
    cells
}

/// Counts the edges inside the silhouette: neighbouring pixels that differ in depth or material.
fn count_edges(view: &DepthImage) -> f64 {
    let edges = |step: usize| {
        view.iter().zip(&view[step..]).filter(|(a, b)| a.is_some() && b.is_some() && a != b).count()
    };
    (edges(1) + edges(IMAGE_SIDE)) as f64
}

/// Picks the yaw in degrees that shows the most edges. Each candidate is turned 32° from one side,
/// so it also shows some of the next side. The edge counts of those two sides are weighted by the
/// cosine and the sine of 32°.
fn best_yaw(edge_counts: [f64; 4]) -> f64 {
    let view = |side: usize, next: usize, turn: f64| {
        let bias = if side == 0 { FRONT_BIAS } else { 1.0 } * if turn > 0.0 { 1.1 } else { 1.0 };
        (
            bias * (0.85 * edge_counts[side] + 0.53 * edge_counts[next % 4] + 1.0),
            90.0 * side as f64 + turn,
        )
    };
    let views = (0..4).flat_map(|side| [view(side, side + 1, 32.0), view(side, side + 3, -32.0)]);
    views.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1)
}
