//! Writes Wavefront OBJ. Vertex colours follow each position in sRGB, as Blender and MeshLab read them.
//!
//! Once a file has materials, importers take their colours and ignore the vertices'. They disagree
//! on whether `Kd` is sRGB, but not on textures, so every material is white with a texture.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::{DAffine3, IVec3};

use super::choices::Colours;
use super::mesh::{ModelMesh, Polygon, Surface};
use super::side_files::SideFiles;
use crate::files::Replacement;
use crate::voxel::{Face, to_srgb};

/// OBJ has no quoting, so whatever would end a name or its line becomes `_`.
pub(crate) fn plain_name(name: &str) -> String {
    let name =
        name.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c), "_");
    // In an .mtl file, a leading dash starts an option.
    name.strip_prefix('-').map_or(name.clone(), |rest| format!("_{rest}"))
}

/// Fills `file`, which will be at `path`, and writes the side files that it needs, whose paths it
/// returns. Calls `tick` for each quad.
pub(super) fn write(
    mesh: &ModelMesh,
    path: &Path,
    file: &Replacement,
    tick: &mut dyn FnMut(),
) -> io::Result<Vec<PathBuf>> {
    if mesh.export.colours == Colours::Vertex && mesh.coats().iter().all(|coat| coat.class == 0) {
        return file.fill(|out| write_mesh(mesh, None, out, tick)).map(|()| Vec::new());
    }
    let stem = plain_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let sides = SideFiles::choose(path, &stem, mesh.textures.len());
    file.fill(|out| write_mesh(mesh, Some(&sides.library()), out, tick))?;
    let textures = mesh.textures.iter().map(|texture| texture.png());
    sides.write(materials(mesh, &sides), &textures.collect::<io::Result<Vec<_>>>()?)
}

/// `library` is the name of the `.mtl` file, if there is one.
fn write_mesh(
    mesh: &ModelMesh,
    library: Option<&str>,
    out: &mut impl Write,
    tick: &mut dyn FnMut(),
) -> io::Result<()> {
    let [x, y, z] = mesh.export.spacing.map(|side| side * mesh.export.scale);
    let voxel = if x == y && y == z { x.to_string() } else { format!("{x} by {y} by {z}") };
    writeln!(out, "# bitvox {}: y up, {voxel} a voxel", env!("CARGO_PKG_VERSION"))?;
    library.map_or(Ok(()), |library| writeln!(out, "mtllib {library}"))?;
    for [x, y, z] in Face::ALL.map(Face::normal) {
        writeln!(out, "vn {x} {y} {z}")?;
    }
    let mut writer = ObjWriter { mesh, out, tick, next: 1, has_materials: library.is_some() };
    if mesh.objects.is_empty() {
        mesh.surfaces.iter().try_for_each(|surface| writer.surface(surface, DAffine3::IDENTITY))?;
    }
    // OBJ has no hierarchy and no instances, so each object is written out where it stands.
    let mut placements = Vec::<DAffine3>::new();
    for object in &mesh.objects {
        placements.push(
            object.parent.map_or(object.placement, |parent| placements[parent] * object.placement),
        );
        if let Some(surface) = object.surface {
            writeln!(writer.out, "o {}", plain_name(&object.name))?;
            writer.surface(&mesh.surfaces[surface], placements[placements.len() - 1])?;
        }
    }
    Ok(())
}

struct ObjWriter<'a, W> {
    mesh: &'a ModelMesh,
    out: &'a mut W,
    tick: &'a mut dyn FnMut(),
    /// The number of the next vertex.
    next: u64,
    has_materials: bool,
}

impl<W: Write> ObjWriter<'_, W> {
    fn surface(&mut self, surface: &Surface, placement: DAffine3) -> io::Result<()> {
        let (mesh, is_mirrored) = (self.mesh, placement.matrix3.determinant() < 0.0);
        let normals = Face::ALL.map(|face| {
            let turned =
                placement.transform_vector3(IVec3::from(face.normal()).as_dvec3()).as_ivec3();
            1 + Face::ALL.iter().take_while(|other| other.normal() != turned.to_array()).count()
        });
        for primitive in &surface.primitives {
            if self.has_materials {
                writeln!(self.out, "usemtl {}", mesh.describe(primitive.coat).0)?;
            }
            mesh.for_each_polygon(surface, primitive, |Polygon { face, points, triangles }| {
                for point in points {
                    let [x, y, z] =
                        placement.transform_point3(point.position.into()).as_vec3().to_array();
                    write!(self.out, "v {x} {y} {z}")?;
                    if mesh.export.colours == Colours::Vertex {
                        let [red, green, blue] = point.colour.to_array().map(to_srgb);
                        write!(self.out, " {red:.4} {green:.4} {blue:.4}")?;
                    }
                    writeln!(self.out)?;
                    if self.has_materials {
                        writeln!(self.out, "vt {} {}", point.uv.x, 1.0 - point.uv.y)?;
                    }
                }
                for &[a, b, c] in triangles {
                    let [a, b, c] = if is_mirrored { [a, c, b] } else { [a, b, c] }
                        .map(|corner| self.next + u64::from(corner));
                    let n = normals[face as usize];
                    match self.has_materials {
                        true => writeln!(self.out, "f {a}/{a}/{n} {b}/{b}/{n} {c}/{c}/{n}")?,
                        false => writeln!(self.out, "f {a}//{n} {b}//{n} {c}//{n}")?,
                    }
                }
                self.next += points.len() as u64;
                (self.tick)();
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// The text of the `.mtl` file.
fn materials(mesh: &ModelMesh, sides: &SideFiles) -> String {
    let mut text = String::new();
    for coat in mesh.coats() {
        let ((name, look), texture) = (mesh.describe(coat), sides.texture(coat.page as usize));
        text += &format!("newmtl {name}\nKd 1 1 1\nKs 0 0 0\nmap_Kd {texture}\n");
        let Some(look) = look else { continue };
        text += &format!("d {:.3}\nPm {:.3}\nPr {:.3}\n", look.opacity, look.metal, look.roughness);
        if look.is_emissive() {
            // three.js reads it as sRGB, and multiplies it by the texture.
            let strength = to_srgb(look.emission.min(1.0));
            text += &format!("Ke {strength:.4} {strength:.4} {strength:.4}\nmap_Ke {texture}\n");
        }
    }
    text
}
