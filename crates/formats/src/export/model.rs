//! Meshes a model as one surface, or a `.vox` file object by object.

use std::collections::HashMap;

use bitvox_core::Aabb;
use bitvox_mesh::Mesher;
use glam::UVec3;

use super::chunks::VoxelExportMesher;
use super::mesh::{ModelMesh, SceneNode};
use super::options::Export;
use super::region::{ChunkView, ExportRegion};
use crate::model::{Model, ModelError, ModelFile};

/// The node limit for an export that keeps a file's objects separate.
const MAX_NODES: u64 = 1 << 17;
/// The quad limit for an export that keeps a file's objects separate. A shared mesh counts once.
const MAX_UNIQUE_QUADS: u64 = 1 << 23;
/// The quad limit for an export that keeps a file's objects separate. Every instance counts.
const MAX_INSTANCED_QUADS: u64 = 1 << 27;

fn check_limit(count: u64, limit: u64, unit: &str) -> Result<(), ModelError> {
    if count > limit {
        return Err(ModelError::TooLarge(format!("as objects, it has more than {limit} {unit}")));
    }
    Ok(())
}

impl Model {
    /// Meshes every chunk on this thread. The mesher is told which materials are glass.
    ///
    /// The result takes 8 bytes a quad, and a voxel has up to six quads.
    pub fn mesh(&self, mesher: Mesher) -> ModelMesh {
        self.export(mesher, Export::default())
    }

    /// Like [`mesh`](Self::mesh), with the options in `export`. Baking and closing T-junctions each
    /// need up to 250 extra bytes per quad.
    pub fn export(&self, mesher: Mesher, export: Export) -> ModelMesh {
        let region = ExportRegion { anchor: Some(self.bounds()), ..ExportRegion::whole(self) };
        let meshed = region.mesh(&mesher, export, u64::MAX);
        meshed.expect("a model is in memory, and no wider than a mesh may be").1
    }
}

impl ModelFile {
    /// Meshes each model once, in coordinates relative to its pivot, and keeps the names and the
    /// hierarchy. Faces between touching objects are not removed.
    ///
    /// # Errors
    /// As for [`pose`](Self::pose), or if there are more than 2¹⁷ nodes, 2²³ unique quads, or 2²⁷
    /// quads with every instance counted.
    pub fn objects(
        &self,
        frame: u32,
        mesher: Mesher,
        export: Export,
    ) -> Result<ModelMesh, ModelError> {
        let file = self.parse(frame)?;
        let mut mesher = VoxelExportMesher::new(mesher, &file.palette, export);
        let mut surface_of_model = HashMap::new();
        let mut surfaces = Vec::new();
        let mut quads_of_surface = Vec::new();
        let mut nodes = Vec::new();
        let mut unique_quads = 0;
        let mut instanced_quads = 0;
        for node in file.flat_nodes() {
            let model = node.model.filter(|&model| file.model(model).0.bounds.is_some());
            if let Some(model) = model.filter(|model| !surface_of_model.contains_key(model)) {
                let (single, corner) = Model::from_single_model(&file, model)?;
                let chunks = Vec::from_iter(single.chunks().map(|(origin, chunk)| {
                    mesher.mesh_chunk(
                        corner + UVec3::from(origin).as_ivec3(),
                        ChunkView::Materials(&chunk),
                    )
                }));
                let quads: u64 = chunks.iter().map(|chunk| chunk.quads.len() as u64).sum();
                unique_quads += quads;
                quads_of_surface.push(quads);
                surface_of_model.insert(model, surfaces.len());
                surfaces.push(chunks);
            }
            let surface = model.map(|model| surface_of_model[&model]);
            instanced_quads += surface.map_or(0, |surface| quads_of_surface[surface]);
            check_limit(nodes.len() as u64 + 1, MAX_NODES, "nodes")?;
            check_limit(unique_quads, MAX_UNIQUE_QUADS, "quads")?;
            check_limit(instanced_quads, MAX_INSTANCED_QUADS, "quads")?;

            let name = match node.name {
                Some(name) => name.to_owned(),
                None if surface.is_some() => format!("object {}", nodes.len()),
                None => format!("group {}", nodes.len()),
            };
            let mut transform = node.transform.to_y_up_affine();
            if node.parent.is_none() {
                transform.translation -= file.corner.as_dvec3();
            }
            nodes.push(SceneNode { name: Some(name), parent: node.parent, transform, surface });
        }
        let bounds = Aabb { high: file.size, ..Aabb::default() };
        Ok(ModelMesh::new(surfaces, nodes, bounds, file.palette.appearances(), export))
    }
}
