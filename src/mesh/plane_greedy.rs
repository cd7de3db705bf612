//! Binary greedy meshing in its first, simplest form, after TanTan's demonstration.
//!
//! Columns of voxels become bit masks, and one shift culls a whole column. The faces that remain
//! are sorted into one bit plane for each slice, material and occlusion pattern. All bits of a
//! plane may merge, so merging is bit arithmetic. The cost is the work on each voxel to build the
//! masks, and on each face to sort it.

use std::collections::BTreeMap;

use super::buffer::Groups;
use super::occlusion::Occlusion;
use super::{Input, Quad};
use crate::voxel::{AIR, CHUNK, Face, PADDED};

/// 64 rows of 64 bits.
type Plane = [u64; PADDED];

/// The bits of a column that are not padding.
const INTERIOR: u64 = !(1 | 1 << 63);

pub(super) struct Planes {
    /// For each axis, the columns along it, indexed by v then u.
    filled: [[Plane; PADDED]; 3],
    opaque: [[Plane; PADDED]; 3],
    /// For each slice, its planes by material and occlusion.
    slices: [BTreeMap<(u8, u8), Plane>; PADDED],
}

impl Planes {
    pub fn new() -> Box<Self> {
        let empty = [[[0; PADDED]; PADDED]; 3];
        Box::new(Self { filled: empty, opaque: empty, slices: [const { BTreeMap::new() }; PADDED] })
    }

    pub fn mesh(&mut self, input: Input, out: &mut Groups) {
        self.build_columns(input);
        for face in Face::ALL {
            self.sort_faces(input, face);
            for (slice, planes) in self.slices.iter_mut().enumerate() {
                while let Some(((material, occlusion), plane)) = planes.pop_first() {
                    merge(plane, |[u, v], size| {
                        let quad =
                            Quad::new(face, [u, v, slice], size, material, Occlusion(occlusion));
                        out.push(face, quad, input.translucent);
                    });
                }
            }
        }
    }

    fn build_columns(&mut self, input: Input) {
        self.filled.as_flattened_mut().fill([0; PADDED]);
        self.opaque.as_flattened_mut().fill([0; PADDED]);
        for (index, row) in input.chunk.rows().iter().enumerate() {
            let (y, z) = (index / PADDED, index % PADDED);
            for (x, &material) in row.iter().enumerate().filter(|(_, m)| **m != AIR) {
                let opaque = u64::from(input.translucent.is_opaque(material));
                for face in [Face::PosX, Face::PosY, Face::PosZ] {
                    let [u, v, slice] = face.to_plane([x, y, z]);
                    self.filled[face.axis()][v][u] |= 1 << slice;
                    self.opaque[face.axis()][v][u] |= opaque << slice;
                }
            }
        }
    }

    fn sort_faces(&mut self, input: Input, face: Face) {
        for v in 1..CHUNK + 1 {
            for u in 1..CHUNK + 1 {
                let opaque = self.opaque[face.axis()][v][u];
                let hidden = if face.is_positive() { opaque >> 1 } else { opaque << 1 };
                let mut faces = self.filled[face.axis()][v][u] & !hidden & INTERIOR;
                while faces != 0 {
                    let slice = faces.trailing_zeros() as usize;
                    faces &= faces - 1;
                    let cell @ [x, y, z] = face.to_xyz(u, v, slice);
                    let front @ [fx, fy, fz] = face.step(cell);
                    let material = input.chunk.get(x, y, z);
                    // The masks cannot tell one translucent material from another.
                    if material != input.chunk.get(fx, fy, fz) {
                        let occlusion = Occlusion::from_voxels(input, face, face.to_plane(front));
                        let plane = self.slices[slice].entry((material, occlusion.0));
                        plane.or_insert([0; PADDED])[v] |= 1 << u;
                    }
                }
            }
        }
    }
}

/// Covers a plane's bits with rectangles, and gives `emit` the corner and size of each.
pub(super) fn merge(mut plane: Plane, mut emit: impl FnMut([usize; 2], [usize; 2])) {
    for v in 1..CHUNK + 1 {
        while plane[v] != 0 {
            let u = plane[v].trailing_zeros() as usize;
            let width = (plane[v] >> u).trailing_ones() as usize;
            let run = ((1 << width) - 1) << u;
            let mut height = 0;
            while plane[v + height] & run == run {
                plane[v + height] &= !run;
                height += 1;
            }
            emit([u, v], [width, height]);
        }
    }
}
