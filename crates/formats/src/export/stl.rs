//! Writes binary STL, with z up.

use std::io::{self, Write};

use glam::Vec3;

use super::mesh::{ModelMesh, Polygon};
use super::options::Origin;

/// Writes a solid mesh as an `.stl`, and calls `on_quad` for each quad.
pub(super) fn write(
    mesh: &ModelMesh,
    out: &mut impl Write,
    on_quad: &mut dyn FnMut() -> io::Result<()>,
) -> io::Result<()> {
    if !mesh.export.is_solid || !mesh.nodes.is_empty() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "an .stl file takes one solid, made with Export::for_printing",
        ));
    }
    let count = u32::try_from(mesh.triangles())
        .map_err(|_| io::Error::other("the mesh has too many triangles for an .stl file"))?;
    write!(out, "{:<80}", concat!("bitvox ", env!("CARGO_PKG_VERSION")))?;
    out.write_all(&count.to_le_bytes())?;
    // Converting from y up to z up reverses one axis, so the model is shifted to keep its lowest
    // corner at the origin.
    let depth = if mesh.export.origin == Origin::Corner { mesh.size.z } else { 0.0 };
    for (surface, primitive) in mesh.primitives() {
        mesh.for_each_polygon(surface, primitive, |Polygon { vertices, triangles, .. }| {
            on_quad()?;
            for triangle in triangles {
                let [a, b, c] = triangle
                    .map(|corner| vertices[corner as usize].position)
                    .map(|at| Vec3::new(at.x, depth - at.z, at.y));
                let normal = (b - a).as_dvec3().cross((c - a).into()).normalize_or_zero().as_vec3();
                out.write_all(
                    [normal, a, b, c]
                        .map(|vector| vector.to_array().map(f32::to_le_bytes))
                        .as_flattened()
                        .as_flattened(),
                )?;
                // The attribute byte count, which is unused.
                out.write_all(&[0; 2])?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
