//! Writes Wavefront OBJ. Each vertex position is followed by its sRGB colour, which is the form
//! that Blender and MeshLab read.
//!
//! Once a file has materials, importers use the materials' colours and ignore the vertex colours.
//! Importers disagree on whether `Kd` is sRGB, but agree on textures. So every material has a white
//! `Kd`, and takes its colour from a texture.
//!
//! Block faces are written as quads. Voxel faces are written as triangles, since their ambient
//! occlusion depends on which diagonal is cut.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bitvox_core::files::AtomicFile;
use bitvox_mesh::{AlphaMode, Face, linear_to_srgb};
use glam::{DAffine3, IVec3, Vec3};

use super::glb::GAME_TEXTURES_WARNING;
use super::materials::Material;
use super::mesh::{Faces, ModelMesh, Surface, Vertex};
use super::side_files::SideFiles;
use super::texture::Texture;

/// Makes a name safe for OBJ and MTL files. They have no quoting, so each character that would end
/// a name or its line becomes `_`.
pub fn sanitize_obj_name(name: &str) -> String {
    let name =
        name.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c), "_");
    // In an .mtl file, a leading dash starts an option.
    name.strip_prefix('-').map_or(name.clone(), |rest| format!("_{rest}"))
}

/// Writes a mesh into `file` and publishes it at `path`, with any `.mtl` and texture files that it
/// needs. Returns the paths of those side files. `name` is the file's stem, and `on_quad` is called
/// for each quad.
pub(super) fn write(
    mesh: &ModelMesh,
    name: &str,
    path: &Path,
    file: AtomicFile,
    on_quad: &mut dyn FnMut() -> io::Result<()>,
) -> io::Result<Vec<PathBuf>> {
    let stem = sanitize_obj_name(name);
    if !mesh.has_uvs && mesh.materials.iter().all(|material| material.appearance.kind() == "matte")
    {
        file.fill(|out| write_mesh(mesh, &stem, None, out, on_quad))?;
        return file.publish().map(|()| Vec::new());
    }
    // Blender reads the alpha channel of a `map_d` (the opacity mask) and three.js reads its green
    // channel, so the mask must be a separate image from the colours.
    let masks = Vec::from_iter(mesh.textures.iter().map(Texture::alpha_mask));
    let textures = mesh.textures.iter().chain(masks.iter().flatten());
    let names = (1..)
        .zip(textures.clone())
        .map(|(page, texture)| texture.name.clone().unwrap_or_else(|| format!("colours-{page}")));
    let names = Vec::from_iter(names);
    let side_files = SideFiles::choose(path, &stem, &names);
    file.fill(|out| write_mesh(mesh, &stem, Some(&side_files.mtl_name()), out, on_quad))?;
    // Alpha-blended textures are saved without alpha. Blender takes transparency from the mask, but
    // would still multiply the colours by the texture's own alpha.
    let is_blended = |index| {
        mesh.materials
            .iter()
            .any(|material| material.texture == index && material.alpha == AlphaMode::Blended)
    };
    let pngs = textures.zip(0..).map(|(texture, index)| texture.encode_png(!is_blended(index)));
    side_files.publish_with(
        file,
        mtl_text(mesh, &masks, &side_files),
        &pngs.collect::<io::Result<Vec<_>>>()?,
    )
}

/// Writes the text of the `.obj` file. `mtl_name` is the name of its `.mtl` file, if it has one.
fn write_mesh(
    mesh: &ModelMesh,
    name: &str,
    mtl_name: Option<&str>,
    out: &mut impl Write,
    on_quad: &mut dyn FnMut() -> io::Result<()>,
) -> io::Result<()> {
    let [x, y, z] = mesh.export.spacing.map(|side| side * mesh.export.scale);
    let voxel = if x == y && y == z { x.to_string() } else { format!("{x} by {y} by {z}") };
    writeln!(out, "# bitvox {}: y up, {voxel} a voxel", env!("CARGO_PKG_VERSION"))?;
    if mesh.has_game_textures {
        writeln!(out, "# This file {GAME_TEXTURES_WARNING}.")?;
    }
    if let Some(mtl_name) = mtl_name {
        writeln!(out, "mtllib {mtl_name}")?;
    }
    for [x, y, z] in Face::ALL.map(Face::normal) {
        writeln!(out, "vn {x} {y} {z}")?;
    }
    let mut writer = ObjWriter {
        mesh,
        out,
        on_quad,
        next_vertex: 1,
        normals: 6,
        has_materials: mtl_name.is_some(),
    };
    if mesh.nodes.is_empty() {
        writeln!(writer.out, "o {name}")?;
        for surface in &mesh.surfaces {
            writer.write_surface(surface, DAffine3::IDENTITY)?;
        }
    }
    // OBJ has no hierarchy and no instances, so each node's surface is written with its world
    // transform applied.
    let mut transforms = Vec::<DAffine3>::new();
    for node in &mesh.nodes {
        transforms
            .push(node.parent.map_or(node.transform, |parent| transforms[parent] * node.transform));
        if let Some(surface) = node.surface {
            writeln!(writer.out, "o {}", sanitize_obj_name(node.name.as_deref().unwrap_or(name)))?;
            writer.write_surface(&mesh.surfaces[surface], transforms[transforms.len() - 1])?;
        }
    }
    Ok(())
}

struct ObjWriter<'a, W> {
    mesh: &'a ModelMesh,
    out: &'a mut W,
    on_quad: &'a mut dyn FnMut() -> io::Result<()>,
    /// The index of the next vertex. OBJ counts from 1.
    next_vertex: u64,
    /// The number of normals written so far. The first six are the axis directions.
    normals: usize,
    has_materials: bool,
}

impl<W: Write> ObjWriter<'_, W> {
    /// Returns the OBJ index of a normal. If the normal is not along an axis, this writes a new
    /// `vn` line for it.
    fn normal_index(&mut self, normal @ Vec3 { x, y, z }: Vec3) -> io::Result<usize> {
        let matches = |face: &Face| IVec3::from(face.normal()).as_vec3().abs_diff_eq(normal, 1e-6);
        if let Some(index) = Face::ALL.iter().position(matches) {
            return Ok(index + 1);
        }
        self.normals += 1;
        writeln!(self.out, "vn {x:.4} {y:.4} {z:.4}").map(|()| self.normals)
    }

    fn write_surface(&mut self, surface: &Surface, transform: DAffine3) -> io::Result<()> {
        let mesh = self.mesh;
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        for primitive in &surface.primitives {
            if self.has_materials {
                let name = sanitize_obj_name(&mesh.materials[primitive.material].name);
                writeln!(self.out, "usemtl {name}")?;
            }
            mesh.for_each_polygon(surface, primitive, |polygon| {
                let normal = transform.transform_vector3(polygon.normal.into()).as_vec3();
                let normal = self.normal_index(normal)?;
                self.write_vertices(polygon.vertices, &transform)?;
                match surface.faces {
                    Faces::Blocks(_) => self.write_quad(normal)?,
                    Faces::Voxels(..) => {
                        self.write_triangles(polygon.triangles, normal, is_mirrored)?
                    }
                }
                self.next_vertex += polygon.vertices.len() as u64;
                (self.on_quad)()
            })?;
        }
        Ok(())
    }

    fn write_vertices(&mut self, vertices: &[Vertex], transform: &DAffine3) -> io::Result<()> {
        for vertex in vertices {
            let [x, y, z] = transform.transform_point3(vertex.position.into()).as_vec3().to_array();
            write!(self.out, "v {x} {y} {z}")?;
            if !self.mesh.has_uvs {
                let [red, green, blue] = vertex.colour.to_array().map(linear_to_srgb);
                write!(self.out, " {red:.4} {green:.4} {blue:.4}")?;
            }
            writeln!(self.out)?;
            if self.has_materials {
                writeln!(self.out, "vt {} {}", vertex.uv.x, 1.0 - vertex.uv.y)?;
            }
        }
        Ok(())
    }

    /// Writes one face of the four vertices from `next_vertex` on. `n` is the index of its normal.
    fn write_quad(&mut self, n: usize) -> io::Result<()> {
        let [a, b, c, d] = [0, 1, 2, 3].map(|corner| self.next_vertex + corner);
        writeln!(self.out, "f {a}/{a}/{n} {b}/{b}/{n} {c}/{c}/{n} {d}/{d}/{n}")
    }

    /// Writes triangles whose vertex indices are relative to `next_vertex`. `n` is the index of
    /// their normal.
    fn write_triangles(
        &mut self,
        triangles: &[[u32; 3]],
        n: usize,
        is_mirrored: bool,
    ) -> io::Result<()> {
        for &[a, b, c] in triangles {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let [a, b, c] = corners.map(|corner| self.next_vertex + u64::from(corner));
            if self.has_materials {
                writeln!(self.out, "f {a}/{a}/{n} {b}/{b}/{n} {c}/{c}/{n}")?;
            } else {
                writeln!(self.out, "f {a}//{n} {b}//{n} {c}//{n}")?;
            }
        }
        Ok(())
    }
}

/// The text of the `.mtl` file.
fn mtl_text(mesh: &ModelMesh, masks: &[Option<Texture>], side_files: &SideFiles) -> String {
    let mut text = String::new();
    for Material { name, appearance, texture, emissive_texture, alpha } in &mesh.materials {
        // The masks that exist are numbered after all the textures.
        let mask = masks[*texture]
            .as_ref()
            .map(|_| masks.len() + masks[..*texture].iter().flatten().count());
        let name = sanitize_obj_name(name);
        let texture = side_files.texture(*texture);
        text += &format!("newmtl {name}\nKd 1 1 1\nKs 0 0 0\nmap_Kd {texture}\n");
        if let Some(mask) = mask.filter(|_| *alpha != AlphaMode::Solid) {
            text += &format!("map_d {}\n", side_files.texture(mask));
        }
        if appearance.kind() != "matte" {
            text += &format!(
                "d {:.3}\nPm {:.3}\nPr {:.3}\n",
                appearance.opacity, appearance.metal, appearance.roughness
            );
        }
        if let Some(texture) =
            emissive_texture.map(|emissive_texture| side_files.texture(emissive_texture))
        {
            // three.js reads `Ke` as sRGB, and multiplies it by the emissive texture.
            let strength = linear_to_srgb(appearance.emission.min(1.0));
            text += &format!("Ke {strength:.4} {strength:.4} {strength:.4}\nmap_Ke {texture}\n");
        }
    }
    text
}
