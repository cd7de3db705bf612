//! Writes Wavefront OBJ, with a colour in sRGB after each position, as Blender and MeshLab read it.

use std::io::{self, Write};
use std::path::Path;

use super::export::Primitive;
use super::{ModelMesh, Replacement};
use crate::voxel::Face;

/// `path` is where `out` will end up. The materials, if any are needed, go beside it.
pub(super) fn write(
    mesh: &ModelMesh,
    path: &Path,
    out: &mut impl Write,
    tick: &mut dyn FnMut(),
) -> io::Result<()> {
    let batches = mesh.batches();
    let library = batches.iter().any(|batch| batch.look.is_some()).then(|| library_name(path));
    writeln!(out, "# bitvox {}: y up, one unit a voxel", env!("CARGO_PKG_VERSION"))?;
    if let Some(library) = &library {
        writeln!(out, "mtllib {library}")?;
    }
    for [x, y, z] in Face::ALL.map(Face::normal) {
        writeln!(out, "vn {x} {y} {z}")?;
    }

    let shades = mesh.shades(|linear| linear.map(|part| format!("{:.4}", to_srgb(part))).join(" "));
    let mut a = 1u64;
    for batch in &batches {
        if library.is_some() {
            writeln!(out, "usemtl {}", batch.name)?;
        }
        for quad in batch.quads() {
            for ([x, y, z], ao) in quad.corners {
                writeln!(
                    out,
                    "v {x} {y} {z} {}",
                    shades[usize::from(quad.material)][usize::from(ao)]
                )?;
            }
            let (b, c, d, n) = (a + 1, a + 2, a + 3, quad.face as u8 + 1);
            writeln!(out, "f {a}//{n} {b}//{n} {c}//{n}\nf {a}//{n} {c}//{n} {d}//{n}")?;
            a += 4;
            tick();
        }
    }

    // The old materials are replaced only once the mesh is known to fit.
    out.flush()?;
    library.map_or(Ok(()), |name| {
        let file = Replacement::new(&path.with_file_name(&name));
        let written = file.and_then(|file| file.write(|out| write_materials(&batches, out)));
        written.map_err(|error| {
            io::Error::new(error.kind(), format!("its materials, {name}: {error}"))
        })
    })
}

/// OBJ has no quoting, so whatever would end the name or the line becomes `_`.
pub(crate) fn library_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c), "_") + ".mtl"
}

fn write_materials(batches: &[Primitive], out: &mut impl Write) -> io::Result<()> {
    for Primitive { name, look, .. } in batches {
        writeln!(out, "newmtl {name}\nKd 1 1 1\nKs 0 0 0")?;
        if let Some(look) = look {
            let [red, green, blue] = look.linear().map(|part| part * look.emission);
            writeln!(out, "d {:.3}\nKe {red:.4} {green:.4} {blue:.4}", look.opacity)?;
        }
    }
    Ok(())
}

fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
