//! Removes the faces inside a body of water or glass that has several colours.
//!
//! A mesher makes faces between two different translucent materials. In a sea whose colour varies,
//! those faces would be visible as walls. Such faces are rare, so they are cut out after meshing.

use crate::{Face, PaddedChunk};
use crate::{Mesh, Opacity, Quad};

/// Maps each material to a number shared by the materials of one body, or to 0 if it is in none.
pub struct FluidBodies(pub [u8; 256]);

/// Removes from the `mesh` of `chunk` the faces between two materials of the same body.
pub fn remove_internal_faces(
    mesh: &mut Mesh,
    chunk: &PaddedChunk,
    FluidBodies(bodies): &FluidBodies,
) {
    if bodies.iter().filter(|&&body| body != 0).count() < 2 {
        return;
    }
    let groups = Face::ALL.map(|face| mesh.translucent(face).to_vec());
    mesh.clear_translucent();
    for (face, quads) in Face::ALL.into_iter().zip(groups) {
        for quad in quads {
            let [u, v, slice] = face.to_plane(quad.voxel()).map(|at| usize::from(at) + 1);
            let [width, height] = quad.size().map(usize::from);
            let front = if face.is_positive() { slice + 1 } else { slice - 1 };
            let body = bodies[usize::from(quad.material())];
            let is_open = |u: usize, v: usize| {
                let [x, y, z] = face.to_xyz(u, v, front);
                bodies[usize::from(chunk.get(x, y, z))] != body
            };
            if body == 0 || (v..v + height).all(|v| (u..u + width).all(|u| is_open(u, v))) {
                mesh.append(1)[0] = quad;
                continue;
            }
            let cells = (v..v + height).flat_map(|v| (u..u + width).map(move |u| (u, v)));
            for (u, v) in cells.filter(|&(u, v)| is_open(u, v)) {
                mesh.append(1)[0] =
                    Quad::new(face, [u, v, slice], [1, 1], quad.id(), quad.occlusion());
            }
        }
        mesh.end_group(Opacity::Translucent, face);
    }
}
