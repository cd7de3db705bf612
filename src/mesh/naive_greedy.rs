//! Greedy meshing one face at a time, as Mikola Lysenko describes it.
//!
//! Each voxel gets a flag for each exposed side. In each slice, the first flagged face grows along
//! u, then along v, and the flags it covers are cleared.

use super::buffer::Groups;
use super::naive_culled::for_each_face;
use super::occlusion::Occlusion;
use super::{Input, Quad};
use crate::voxel::{CHUNK, Face, PaddedChunk};

/// One bit for each direction in which a voxel has a face that is not yet in a quad.
/// Meshing clears every bit that it sets.
#[derive(Default)]
pub(super) struct Exposed(PaddedChunk);

impl Exposed {
    pub fn mesh(&mut self, input: Input, out: &mut Groups) {
        for_each_face(input, |face, [x, y, z], _| {
            self.0.set(x, y, z, self.0.get(x, y, z) | 1 << face as u8);
        });
        for face in Face::ALL {
            for slice in 1..CHUNK + 1 {
                self.mesh_slice(input, face, slice, out);
            }
        }
    }

    fn mesh_slice(&mut self, input: Input, face: Face, slice: usize, out: &mut Groups) {
        for v in 1..CHUNK + 1 {
            for u in 1..CHUNK + 1 {
                let look_at = |u, v| self.look(input, face, face.to_xyz(u, v, slice));
                let Some(look) = look_at(u, v) else { continue };
                // The padding has no flags, so it stops both searches.
                let matches = |u, v| look_at(u, v) == Some(look);
                let width = 1 + (u + 1..).take_while(|&u| matches(u, v)).count();
                let row_matches = |&v: &usize| (u..u + width).all(|u| matches(u, v));
                let height = 1 + (v + 1..).take_while(row_matches).count();

                for v in v..v + height {
                    for u in u..u + width {
                        let [x, y, z] = face.to_xyz(u, v, slice);
                        self.0.set(x, y, z, self.0.get(x, y, z) & !(1 << face as u8));
                    }
                }
                let quad = Quad::new(face, [u, v, slice], [width, height], look.0, look.1);
                out.push(face, quad, input.translucent);
            }
        }
    }

    /// What two faces must share to merge, if this one is still to be meshed.
    #[inline]
    fn look(&self, input: Input, face: Face, [x, y, z]: [usize; 3]) -> Option<(u8, Occlusion)> {
        (self.0.get(x, y, z) >> face as u8 & 1 == 1).then(|| {
            let front = face.to_plane(face.step([x, y, z]));
            (input.chunk.get(x, y, z), Occlusion::from_voxels(input, face, front))
        })
    }
}
