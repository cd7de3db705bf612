//! Moves the faces that reach out of their block's cell, such as a banner's or a crop's, out of the
//! plane of any face that they overlap there.
//!
//! What such a face meets depends on blocks in other chunks too, so this runs on the whole mesh. Few
//! faces overhang, and only the faces in the cells that they reach are looked at.

use bitvox_core::Aabb;
use bitvox_mesh::coplanar::{FlatQuad, MAX_SHIFT};
use bitvox_mesh::{AlphaMode, CHUNK, Face, Facet, Patch};
use foldhash::HashMap;
use glam::{IVec3, Vec3};

use super::chunks::ChunkPatches;

/// A face is compared with at most this many others in each cell, so that the time for a huge model
/// is linear.
const MAX_COMPARED: usize = 256;

/// A face that is where the file will have it.
struct PlacedFace {
    /// The position of the lowest voxel of the face's chunk.
    origin: IVec3,
    /// The outline, relative to `origin`.
    quad: FlatQuad,
}

/// The faces in the cells that overhanging faces reach.
#[derive(Default)]
struct ReachedCells {
    faces: Vec<PlacedFace>,
    /// For each cell, the indices in `faces` of those that touch it.
    by_cell: HashMap<IVec3, Vec<u32>>,
}

/// A bit for each cell of a chunk: a row along x for each y and z, with z running fastest.
type CellMask = Vec<u64>;

/// Whether a facet reaches out of its cell. One that looks into the cell from a side of it counts
/// too, since it lies where the neighbour's face does.
fn overhangs(facet: &Facet) -> bool {
    let back = f32::from(!facet.face.is_positive());
    facet.corners.iter().any(|&corner| corner.clamp(Vec3::ZERO, Vec3::ONE) != corner)
        || facet.corners.iter().all(|corner| corner[facet.face.axis()] == back)
}

fn outline(patch: Patch, facet: &Facet) -> FlatQuad {
    let mut corners = patch.corners(facet).map(|corner| corner.position);
    // One triangle of a fluid's sloped surface may be level, so the surface counts as level at its
    // highest corner.
    if patch.is_sloped() && facet.face == Face::PosY {
        let top = corners.iter().fold(f32::MIN, |top, corner| top.max(corner.y));
        corners = corners.map(|corner| corner.with_y(top));
    }
    FlatQuad { corners, normal: facet.normal() }
}

/// The cells that a patch may touch once it has moved, in a chunk whose lowest voxel is at `origin`.
fn reach(origin: IVec3, patch: Patch, facet: &Facet) -> Aabb {
    let [low, high] = patch.bounds(facet);
    let margin = 2.0 * MAX_SHIFT * facet.normal().abs();
    Aabb {
        low: origin + (low - margin).floor().as_ivec3(),
        high: origin + (high + margin).ceil().as_ivec3(),
    }
}

/// Sets the [`shifts`](ChunkPatches::shifts) of the chunks. `facets` are those of their catalogue.
pub(super) fn separate_overhangs(chunks: &mut [ChunkPatches], facets: &[Facet]) {
    let is_overhanging = Vec::from_iter(facets.iter().map(overhangs));
    let mut overhanging = Vec::new();
    let mut reached = ReachedCells::default();
    for (chunk_index, chunk) in chunks.iter().enumerate() {
        for (index, &patch) in chunk.patches.iter().enumerate() {
            if is_overhanging[patch.facet()] {
                overhanging.push((chunk_index, index));
                for cell in reach(chunk.origin, patch, &facets[patch.facet()]).cells() {
                    reached.by_cell.entry(cell).or_default();
                }
            }
        }
    }

    let masks = reached.masks_by_chunk_origin();
    for chunk in &*chunks {
        let Some(mask) = masks.get(&chunk.origin) else { continue };
        for &patch in chunk.patches.iter().filter(|patch| !is_overhanging[patch.facet()]) {
            reached.add_fixed(chunk.origin, patch, &facets[patch.facet()], mask);
        }
    }

    let mut gaps = Vec::new();
    for (chunk_index, index) in overhanging {
        let chunk = &mut chunks[chunk_index];
        let patch = chunk.patches[index];
        let shift = reached.place(chunk.origin, patch, &facets[patch.facet()], &mut gaps);
        if shift != 0.0 {
            chunk.shifts.resize(chunk.patches.len(), 0.0);
            chunk.shifts[index] = shift;
        }
    }
}

impl ReachedCells {
    /// The reached cells as masks, which are much faster to test than `by_cell`.
    fn masks_by_chunk_origin(&self) -> HashMap<IVec3, CellMask> {
        let mut masks = HashMap::<_, CellMask>::default();
        for &cell in self.by_cell.keys() {
            let local = cell.rem_euclid(IVec3::splat(CHUNK as i32));
            let mask = masks.entry(cell - local).or_insert_with(|| vec![0; CHUNK * CHUNK]);
            mask[local.y as usize * CHUNK + local.z as usize] |= 1 << local.x;
        }
        masks
    }

    /// Adds a patch that does not overhang to those of its cells that are in its chunk's `mask`.
    fn add_fixed(&mut self, origin: IVec3, patch: Patch, facet: &Facet, mask: &CellMask) {
        let [x, y, z] = patch.voxel().map(usize::from);
        let [u, v] = patch.size().map(usize::from);
        let [width, height, depth] = facet.face.to_xyz(u, v, 1);
        let columns = ((1 << width) - 1) << x;
        let index = self.faces.len();
        for y in y..y + height {
            for z in z..z + depth {
                let mut cells = mask[y * CHUNK + z] & columns;
                if cells != 0 && self.faces.len() == index {
                    self.faces.push(PlacedFace { origin, quad: outline(patch, facet) });
                }
                while cells != 0 {
                    let cell = IVec3::new(cells.trailing_zeros() as i32, y as i32, z as i32);
                    self.by_cell.entry(origin + cell).or_default().push(index as u32);
                    cells &= cells - 1;
                }
            }
        }
    }

    /// Adds an overhanging patch in the nearest plane in which it overlaps no face, and returns how
    /// far that is along its normal, in blocks. `gaps` is a buffer.
    fn place(&mut self, origin: IVec3, patch: Patch, facet: &Facet, gaps: &mut Vec<f32>) -> f32 {
        let mut quad = outline(patch, facet);
        let sign = if facet.alpha == AlphaMode::Solid { -1.0 } else { 1.0 };
        gaps.clear();
        for cell in reach(origin, patch, facet).cells() {
            let indices = self.by_cell.entry(cell).or_default();
            for &index in indices.iter().take(MAX_COMPARED) {
                let other = &self.faces[index as usize];
                let offset = (other.origin - origin).as_vec3();
                let corners = other.quad.corners.map(|corner| corner + offset);
                if let Some(gap) = quad.gap_to(&FlatQuad { corners, ..other.quad }) {
                    gaps.push(sign * gap);
                }
            }
            indices.push(self.faces.len() as u32);
        }
        let shift = sign * quad.first_free_shift(0.0, gaps);
        quad.corners = quad.corners.map(|corner| corner + shift * quad.normal);
        self.faces.push(PlacedFace { origin, quad });
        shift
    }
}
