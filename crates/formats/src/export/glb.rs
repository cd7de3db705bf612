//! Writes binary glTF 2.0 (`.glb`). The file's one buffer holds all indices, then all vertices,
//! then the textures.

use std::collections::BTreeSet;
use std::io::{self, Write};

use bitvox_mesh::AlphaMode;
use glam::DMat4;
use serde_json::{Value, json};

use super::materials::Material;
use super::mesh::{ModelMesh, Polygon};
use super::texture::Texture;

const TRIANGLE_BYTES: u64 = 12;

// The OpenGL constants that glTF uses.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const REPEAT: u32 = 10497;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The copyright warning for a file that contains Minecraft's own textures. The caller puts a
/// subject in front of it, such as "This file".
pub const GAME_TEXTURES_WARNING: &str =
    "has textures from Minecraft, which belong to Mojang and are not yours to pass on";

/// The bytes per vertex: a position and a normal as floats, then optionally a UV as two floats,
/// then optionally a colour as four normalised 16-bit integers.
fn vertex_bytes(mesh: &ModelMesh) -> u64 {
    24 + 8 * (u64::from(mesh.has_uvs) + u64::from(mesh.has_colours))
}

/// The most quads that fit in a `.glb` file's 4 GiB. `attributes` is 1 if vertices have either a
/// colour or a UV, and 2 if they have both.
pub const fn max_quads_in_glb(attributes: u64) -> u64 {
    u32::MAX as u64 / (2 * TRIANGLE_BYTES + 4 * (24 + 8 * attributes))
}

/// Writes a mesh as a `.glb`. `name` is given to unnamed nodes, and `on_quad` is called for each
/// quad.
pub(super) fn write(
    mesh: &ModelMesh,
    name: &str,
    out: &mut impl Write,
    on_quad: &mut dyn FnMut() -> io::Result<()>,
) -> io::Result<()> {
    let mut images = Vec::new();
    if mesh.has_uvs && mesh.triangles() > 0 {
        for texture in &mesh.textures {
            images.push(texture.encode_png(true)?);
        }
    }
    let vertices: u64 = mesh.primitives().map(|(_, primitive)| primitive.vertices).sum();
    let mut views = vec![mesh.triangles() * TRIANGLE_BYTES, vertices * vertex_bytes(mesh)];
    views.extend(images.iter().map(|image| image.len() as u64));
    let mut text = document(mesh, name, &views).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let binary: u64 = views.iter().map(|length| length.next_multiple_of(4)).sum();
    let total = u32::try_from(20 + text.len() as u64 + if binary > 0 { 8 + binary } else { 0 })
        .map_err(|_| {
            io::Error::other("a .glb file holds at most 4 GiB. An .obj file can hold more")
        })?;
    let header = [
        *b"glTF",
        2u32.to_le_bytes(),
        total.to_le_bytes(),
        (text.len() as u32).to_le_bytes(),
        *b"JSON",
    ];
    out.write_all(header.as_flattened())?;
    out.write_all(&text)?;
    if binary == 0 {
        return Ok(());
    }

    out.write_all([(binary as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
    for (surface, primitive) in mesh.primitives() {
        let mut first = 0;
        mesh.for_each_polygon(surface, primitive, |Polygon { vertices, triangles, .. }| {
            for triangle in triangles {
                out.write_all(
                    triangle.map(|corner| (first + corner).to_le_bytes()).as_flattened(),
                )?;
            }
            first += vertices.len() as u32;
            Ok(())
        })?;
    }
    for (surface, primitive) in mesh.primitives() {
        mesh.for_each_polygon(surface, primitive, |Polygon { normal, vertices, .. }| {
            on_quad()?;
            for vertex in vertices {
                let vectors =
                    [vertex.position, normal].map(|vector| vector.to_array().map(f32::to_le_bytes));
                out.write_all(vectors.as_flattened().as_flattened())?;
                if mesh.has_uvs {
                    out.write_all(vertex.uv.to_array().map(f32::to_le_bytes).as_flattened())?;
                }
                if mesh.has_colours {
                    let rgba = vertex.colour.extend(1.0).to_array();
                    let rgba =
                        rgba.map(|channel| ((channel * 65_535.0).round() as u16).to_le_bytes());
                    out.write_all(rgba.as_flattened())?;
                }
            }
            Ok(())
        })?;
    }
    for image in &images {
        let padding = image.len().next_multiple_of(4) - image.len();
        out.write_all(image)?;
        out.write_all(&[0; 3][..padding])?;
    }
    Ok(())
}

/// Builds the file's JSON chunk. `views` has the length in bytes of each buffer view.
fn document(mesh: &ModelMesh, name: &str, views: &[u64]) -> Value {
    let mut asset =
        json!({ "version": "2.0", "generator": concat!("bitvox ", env!("CARGO_PKG_VERSION")) });
    if mesh.has_game_textures {
        asset["copyright"] = json!(format!("This file {GAME_TEXTURES_WARNING}."));
    }
    // glTF allows no empty list, so a model with no faces is one empty node.
    if mesh.materials.is_empty() {
        return json!({ "asset": asset, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{}] });
    }
    let mut offset = 0;
    let mut buffer_views = Vec::new();
    for length in views {
        buffer_views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }));
        offset += length.next_multiple_of(4);
    }
    buffer_views[0]["target"] = json!(ELEMENT_ARRAY_BUFFER);
    buffer_views[1]["target"] = json!(ARRAY_BUFFER);
    buffer_views[1]["byteStride"] = json!(vertex_bytes(mesh));
    let (mut meshes, accessors) = meshes(mesh);
    let (nodes, roots) = nodes(mesh, name);
    // Visit the nodes in reverse, so that a shared mesh is named after its first node.
    for node in nodes.iter().rev() {
        if let Some(index) = node["mesh"].as_u64() {
            meshes[index as usize]["name"] = node["name"].clone();
        }
    }
    let materials =
        Vec::from_iter(mesh.materials.iter().map(|material| material_json(mesh, material)));
    let extensions: BTreeSet<_> = materials
        .iter()
        .filter_map(|material| material["extensions"].as_object())
        .flat_map(|all| all.keys())
        .collect();
    let mut file = json!({
        "asset": asset, "scene": 0, "scenes": [{ "nodes": roots }], "nodes": nodes, "meshes": meshes,
        "materials": materials, "accessors": accessors, "bufferViews": buffer_views, "buffers": [{ "byteLength": offset }],
    });
    if !extensions.is_empty() {
        file["extensionsUsed"] = json!(extensions);
    }
    if views.len() > 2 {
        let image = |(view, texture): (usize, &Texture)| match &texture.name {
            Some(name) => json!({ "bufferView": view, "mimeType": "image/png", "name": name }),
            None => json!({ "bufferView": view, "mimeType": "image/png" }),
        };
        file["images"] = (2..).zip(&mesh.textures).map(image).collect();
        let wrap = if mesh.repeats_textures { REPEAT } else { CLAMP_TO_EDGE };
        file["textures"] =
            (0..views.len() - 2).map(|image| json!({ "source": image, "sampler": 0 })).collect();
        file["samplers"] =
            json!([{ "magFilter": NEAREST, "minFilter": NEAREST, "wrapS": wrap, "wrapT": wrap }]);
    }
    file
}

/// Builds a glTF mesh for each surface, and the accessors of all their primitives.
fn meshes(mesh: &ModelMesh) -> (Vec<Value>, Vec<Value>) {
    let mut meshes = Vec::new();
    let mut accessors = Vec::new();
    // Where the next primitive starts in the index and vertex buffer views, in bytes.
    let mut index_offset = 0;
    let mut vertex_offset = 0;
    for surface in &mesh.surfaces {
        let mut primitives = Vec::new();
        for primitive in &surface.primitives {
            let mut add_accessor = |accessor: Value| {
                accessors.push(accessor);
                accessors.len() - 1
            };
            let vertex_accessor = |offset: u64, kind: &str, component: u32| {
                json!({
                    "bufferView": 1, "byteOffset": vertex_offset + offset, "type": kind,
                    "componentType": component, "count": primitive.vertices,
                })
            };
            let indices = add_accessor(json!({
                "bufferView": 0, "byteOffset": index_offset, "type": "SCALAR",
                "componentType": UNSIGNED_INT, "count": 3 * primitive.triangles,
            }));
            let mut position = vertex_accessor(0, "VEC3", FLOAT);
            position["min"] = json!(primitive.bounds[0].to_array());
            position["max"] = json!(primitive.bounds[1].to_array());
            let mut attributes = json!({ "POSITION": add_accessor(position) });
            attributes["NORMAL"] = json!(add_accessor(vertex_accessor(12, "VEC3", FLOAT)));
            if mesh.has_uvs {
                attributes["TEXCOORD_0"] = json!(add_accessor(vertex_accessor(24, "VEC2", FLOAT)));
            }
            if mesh.has_colours {
                let mut colour = vertex_accessor(vertex_bytes(mesh) - 8, "VEC4", UNSIGNED_SHORT);
                colour["normalized"] = json!(true);
                attributes["COLOR_0"] = json!(add_accessor(colour));
            }
            primitives.push(json!({
                "indices": indices, "attributes": attributes, "material": primitive.material,
            }));
            index_offset += primitive.triangles * TRIANGLE_BYTES;
            vertex_offset += primitive.vertices * vertex_bytes(mesh);
        }
        meshes.push(json!({ "primitives": primitives }));
    }
    (meshes, accessors)
}

/// Builds the glTF nodes, and lists the indices of the roots. In glTF a mirroring matrix also
/// reverses the winding, so its triangles still face outwards.
fn nodes(mesh: &ModelMesh, name: &str) -> (Vec<Value>, Vec<usize>) {
    if mesh.nodes.is_empty() {
        return (vec![json!({ "name": name, "mesh": 0 })], vec![0]);
    }
    let mut children = vec![Vec::new(); mesh.nodes.len()];
    let mut roots = Vec::new();
    for (index, node) in mesh.nodes.iter().enumerate() {
        match node.parent {
            Some(parent) => children[parent].push(index),
            None => roots.push(index),
        }
    }
    let mut nodes = Vec::new();
    for (node, children) in mesh.nodes.iter().zip(children) {
        let mut fields = json!({ "name": node.name.as_deref().unwrap_or(name) });
        if let Some(surface) = node.surface {
            fields["mesh"] = json!(surface);
        }
        let matrix = DMat4::from(node.transform);
        if matrix != DMat4::IDENTITY {
            fields["matrix"] = json!(matrix.to_cols_array());
        }
        if !children.is_empty() {
            fields["children"] = json!(children);
        }
        nodes.push(fields);
    }
    (nodes, roots)
}

fn material_json(
    mesh: &ModelMesh,
    Material { name, appearance, texture, emissive_texture, alpha }: &Material,
) -> Value {
    const PBR: &str = "pbrMetallicRoughness";
    let mut material = json!({ "name": name, PBR: { "metallicFactor": appearance.metal, "roughnessFactor": appearance.roughness } });
    if mesh.has_uvs {
        material[PBR]["baseColorTexture"] = json!({ "index": texture });
    }
    if appearance.is_translucent() {
        material["alphaMode"] = json!("BLEND");
        material["doubleSided"] = json!(true);
        material[PBR]["baseColorFactor"] = json!([1, 1, 1, appearance.opacity]);
    } else if *alpha != AlphaMode::Solid {
        material["alphaMode"] = json!(if *alpha == AlphaMode::Cutout { "MASK" } else { "BLEND" });
    }
    if let Some(emissive_texture) = emissive_texture {
        let colour = if mesh.has_uvs { [1.0; 3] } else { appearance.linear_colour() };
        material["emissiveFactor"] =
            json!(colour.map(|channel| channel * appearance.emission.min(1.0)));
        if mesh.has_uvs {
            material["emissiveTexture"] = json!({ "index": emissive_texture });
        }
        if appearance.emission > 1.0 {
            material["extensions"] = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": appearance.emission } });
        }
    }
    material
}
