//! The intermediate results of two meshers for the top faces of one layer, so that a program can show
//! how they work. The masks come from the meshers' own code.
//!
//! Every list of rows has one `u64` for each z of the array, with one bit for each x. Both count the
//! padding, so row 0 and bit 0 are outside the chunk.

use crate::input::MeshRules;
use crate::voxel::{Layout, PADDED, Voxels};
use crate::{binary, plane_greedy};

/// A rectangle of top faces: the x and z of its first face in the array, and its size along x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub struct TracedQuad {
    pub x: usize,
    pub z: usize,
    pub width: usize,
    pub height: usize,
}

/// The faces of one merge key.
#[derive(Clone, Debug)]
pub struct TracedPlane {
    /// The faces, as rows.
    pub rows: Vec<u64>,
    /// The quads that cover them, in the order in which they are found.
    pub quads: Vec<TracedQuad>,
}

/// What `plane-greedy` computes.
#[derive(Clone, Debug)]
pub struct PlaneGreedyTrace {
    /// For each z and then each x, the opaque voxels of the column, with one bit for each y.
    pub columns: Vec<Vec<u64>>,
    /// The visible faces, as rows.
    pub faces: Vec<u64>,
    /// The same faces, sorted by merge key.
    pub planes: Vec<TracedPlane>,
}

/// What `binary-greedy` computes. Each mask is a list of rows.
#[derive(Clone, Debug, Default)]
pub struct BinaryGreedyTrace {
    /// The opaque voxels of the layer.
    pub opaque: Vec<u64>,
    /// The opaque voxels of the layer above.
    pub front: Vec<u64>,
    /// The visible faces.
    pub faces: Vec<u64>,
    /// The first face of each run.
    pub starts: Vec<u64>,
    /// The last face of each run.
    pub ends: Vec<u64>,
    /// The last face of each run that continues the row before.
    pub continues: Vec<u64>,
    /// The finished quads.
    pub quads: Vec<TracedQuad>,
}

/// Meshes an array with both meshers, and records their work on the top faces of the layer at `y`.
///
/// `ids` has x fastest, then z, then y. Id 0 is air, and all others are opaque.
///
/// # Panics
/// If a side of `size` is not from 3 to 64, `ids` has another length, or `y` is in the padding.
pub fn trace_layer(
    ids: &[u16],
    size: [usize; 3],
    y: usize,
    ao: bool,
) -> (PlaneGreedyTrace, BinaryGreedyTrace) {
    let Layout { strides, .. } = Layout::contiguous(size);
    let voxels = Voxels::new(ids, size, strides).expect("the array has a valid size");
    assert!((1..size[1].min(PADDED) - 1).contains(&y), "the layer is inside the chunk");
    let rules = MeshRules { ao, ..MeshRules::default() };
    (plane_greedy::trace(ids, voxels.layout, &rules, y), binary::trace(voxels, &rules, y))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::Bits;
    use crate::{Algorithm, Face, Mesh, Mesher};

    fn meshed_quads(algorithm: Algorithm, voxels: Voxels, y: usize, ao: bool) -> Vec<TracedQuad> {
        let mut mesh = Mesh::default();
        Mesher::new(algorithm).with_ao(ao).mesh_voxels(voxels, &mut mesh);
        sorted(binary::top_quads(mesh.opaque(Face::PosY), y))
    }

    fn sorted(mut quads: Vec<TracedQuad>) -> Vec<TracedQuad> {
        quads.sort();
        quads
    }

    #[test]
    fn a_trace_leads_to_the_quads_that_the_meshers_make() {
        let mut rng = fastrand::Rng::with_seed(32);
        let size = [14, 8, 10];
        for round in 0..200 {
            let ao = round % 2 == 0;
            let y = rng.usize(1..7);
            let id = |index: usize| match (index / 140 + usize::from(rng.u8(..9) == 0)).cmp(&y) {
                std::cmp::Ordering::Greater => u16::from(rng.u8(..12) == 0),
                _ => 1 + u16::from(index % 14 > round % 14),
            };
            let ids = Vec::from_iter((0..14 * 8 * 10).map(id));
            let voxels = Voxels::new(&ids, size, [1, 140, 14]).unwrap();
            let (plane, binary) = trace_layer(&ids, size, y, ao);

            let quads = plane.planes.iter().flat_map(|plane| plane.quads.clone()).collect();
            assert_eq!(sorted(quads), meshed_quads(Algorithm::PlaneGreedy, voxels, y, ao));
            let quads = sorted(binary.quads);
            assert_eq!(quads, meshed_quads(Algorithm::BinaryGreedy, voxels, y, ao));
            assert_eq!(plane.faces, binary.faces);
            let mut first_runs = Vec::new();
            for z in 1..9 {
                assert_eq!(binary.faces[z], binary.opaque[z] & !binary.front[z] & 0x1ffe);
                assert_eq!(plane.columns[z][3] >> y & 1, binary.opaque[z] >> 3 & 1);
                first_runs.extend(Bits(binary.ends[z] & !binary.continues[z]).map(|x| (x, z)));
            }
            first_runs.sort();
            let mut quad_ends = Vec::from_iter(quads.iter().map(|it| (it.x + it.width - 1, it.z)));
            quad_ends.sort();
            assert_eq!(first_runs, quad_ends);
        }
    }
}
