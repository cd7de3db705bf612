//! Visit each voxel, look at its six neighbours, and emit a quad for each open side.
//!
//! This is the definition of a chunk's surface. The tests hold the other meshers to it.

use super::buffer::Groups;
use super::occlusion::Occlusion;
use super::{Input, Quad};
use crate::voxel::{AIR, CHUNK, Face};

pub(super) fn mesh(input: Input, out: &mut Groups) {
    for_each_face(input, |face, cell, material| {
        let occlusion = Occlusion::from_voxels(input, face, face.to_plane(face.step(cell)));
        let quad = Quad::new(face, face.to_plane(cell), [1, 1], material, occlusion);
        out.push(face, quad, input.translucent);
    });
}

/// Calls `visit` with the direction, `[x, y, z]` and material of every face that shows.
#[inline]
pub(super) fn for_each_face(input: Input, mut visit: impl FnMut(Face, [usize; 3], u8)) {
    for y in 1..CHUNK + 1 {
        for z in 1..CHUNK + 1 {
            for x in 1..CHUNK + 1 {
                let material = input.chunk.get(x, y, z);
                if material == AIR {
                    continue;
                }
                for face in Face::ALL {
                    let [fx, fy, fz] = face.step([x, y, z]);
                    if input.translucent.shows(material, input.chunk.get(fx, fy, fz)) {
                        visit(face, [x, y, z], material);
                    }
                }
            }
        }
    }
}
