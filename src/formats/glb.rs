//! Writes binary glTF 2.0: one mesh, with a primitive for each batch.
//!
//! Every primitive numbers its vertices alike, so they all share one list of indices.

use std::io::{self, Write};

use glam::UVec3;
use serde_json::{Value, json};

use super::ModelMesh;
use super::export::Primitive;

/// A position and a normal as floats, and a colour as four 16-bit shares.
const VERTEX_BYTES: usize = 12 + 12 + 8;
const TRIANGLES: [u32; 6] = [0, 1, 2, 0, 2, 3];

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub(super) fn write(
    mesh: &ModelMesh,
    out: &mut impl Write,
    tick: &mut dyn FnMut(),
) -> io::Result<()> {
    let batches = mesh.batches();
    let longest = batches.iter().map(Primitive::len).max().unwrap_or(0);
    let sizes = [longest * size_of_val(&TRIANGLES), mesh.quads() as usize * 4 * VERTEX_BYTES];
    let mut text = describe(&batches, sizes).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let binary = sizes[0] + sizes[1];
    let total =
        u32::try_from(20 + text.len() + if binary > 0 { 8 + binary } else { 0 }).map_err(|_| {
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
    for quad in 0..longest as u32 {
        out.write_all(TRIANGLES.map(|corner| (4 * quad + corner).to_le_bytes()).as_flattened())?;
    }
    let shades = mesh.shades(|[red, green, blue]| {
        [red, green, blue, 1.0].map(|part| ((part * 65_535.0).round() as u16).to_le_bytes())
    });
    for quad in batches.iter().flat_map(Primitive::quads) {
        for (position, ao) in quad.corners {
            out.write_all(position.map(|at| (at as f32).to_le_bytes()).as_flattened())?;
            out.write_all(
                quad.face.normal().map(|part| (part as f32).to_le_bytes()).as_flattened(),
            )?;
            out.write_all(shades[usize::from(quad.material)][usize::from(ao)].as_flattened())?;
        }
        tick();
    }
    Ok(())
}

/// The JSON. glTF allows no empty list, so a model with no faces is one empty node.
fn describe(batches: &[Primitive], [index_bytes, vertex_bytes]: [usize; 2]) -> Value {
    let asset =
        json!({ "version": "2.0", "generator": concat!("bitvox ", env!("CARGO_PKG_VERSION")) });
    if batches.is_empty() {
        return json!({ "asset": asset, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{}] });
    }
    let (mut accessors, mut primitives, mut offset) = (Vec::new(), Vec::new(), 0);
    for (place, batch) in batches.iter().enumerate() {
        let corners =
            batch.quads().flat_map(|quad| quad.corners).map(|(position, _)| UVec3::from(position));
        let (low, high) =
            corners.fold((UVec3::MAX, UVec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let (first, count) = (accessors.len(), 4 * batch.len());
        accessors.extend([
            json!({ "bufferView": 0, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": 6 * batch.len() }),
            json!({ "bufferView": 1, "byteOffset": offset, "componentType": FLOAT, "type": "VEC3",
                    "count": count, "min": low.to_array(), "max": high.to_array() }),
            json!({ "bufferView": 1, "byteOffset": offset + 12, "componentType": FLOAT, "type": "VEC3",
                    "count": count }),
            json!({ "bufferView": 1, "byteOffset": offset + 24, "componentType": UNSIGNED_SHORT,
                    "type": "VEC4", "count": count, "normalized": true }),
        ]);
        let attributes =
            json!({ "POSITION": first + 1, "NORMAL": first + 2, "COLOR_0": first + 3 });
        primitives.push(json!({ "indices": first, "attributes": attributes, "material": place }));
        offset += count * VERTEX_BYTES;
    }
    json!({
        "asset": asset,
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": primitives }],
        "materials": batches.iter().map(material).collect::<Value>(),
        "accessors": accessors,
        "bufferViews": [
            { "buffer": 0, "byteLength": index_bytes, "target": ELEMENT_ARRAY_BUFFER },
            { "buffer": 0, "byteOffset": index_bytes, "byteLength": vertex_bytes,
              "byteStride": VERTEX_BYTES, "target": ARRAY_BUFFER },
        ],
        "buffers": [{ "byteLength": index_bytes + vertex_bytes }],
    })
}

fn material(batch: &Primitive) -> Value {
    let mut material =
        json!({ "name": batch.name, "pbrMetallicRoughness": { "metallicFactor": 0 } });
    match batch.look {
        Some(look) if look.opacity < 1.0 => {
            material["alphaMode"] = json!("BLEND");
            material["doubleSided"] = json!(true);
            material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, look.opacity]);
            material["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.1);
        }
        Some(look) => {
            material["emissiveFactor"] =
                json!(look.linear().map(|part| part * look.emission.min(1.0)))
        }
        None => {}
    }
    material
}
