//! Builds a [`ModelMesh`] from blocks, with their shapes and textures.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use bitvox_core::{Aabb, Catalogue};
use bitvox_mesh::Patch;
use glam::{DAffine3, IVec3, Vec2, Vec3, Vec3Swizzles};

use super::block_materials::BlockMaterials;
use super::chunks::{BlockGeometry, ChunkPatches};
use super::mesh::{Faces, ModelMesh, Polygon, Primitive, Runs, SceneNode, Vertex, add_to_runs};
use super::options::{Colours, Export};
use super::overhangs::separate_overhangs;

/// The material index of a patch (a quad of a block's surface), given the biome tint at the patch's
/// position.
fn material_of(patch: Patch, chunk: &ChunkPatches, materials: &mut BlockMaterials) -> u32 {
    let column = || (chunk.origin + IVec3::from(patch.voxel().map(i32::from))).xz();
    materials.material_index(patch.facet(), || chunk.climates.at(column()))
}

/// A patch (a quad of a block's surface) with the sort key that groups it by object and material.
#[derive(Clone, Copy)]
struct SortedPatch {
    /// The kind of block in the high 32 bits, and the file's material in the low 32 bits.
    key: u64,
    /// The index of the patch's atlas tile, if textures are packed into atlases.
    tile: u32,
    patch: Patch,
}

impl ModelMesh {
    /// Builds the mesh of these chunks. `export.origin` chooses which point of `bounds` is placed
    /// at the origin.
    pub(super) fn from_blocks(
        mut chunks: Vec<ChunkPatches>,
        catalogue: &Arc<Catalogue>,
        bounds: Aabb,
        export: Export,
    ) -> Self {
        let mut materials = BlockMaterials::new(catalogue);
        let mut tiles = Vec::new();
        if export.colours == Colours::Baked {
            for chunk in &chunks {
                for &patch in &chunk.patches {
                    // This creates the material, which must exist before the atlases are packed.
                    material_of(patch, chunk, &mut materials);
                }
            }
            tiles = materials.pack_into_atlases();
        }

        // The names of the kinds of block, sorted so that the file does not depend on the order in which
        // the blocks were baked.
        let mut kind_names = Vec::new();
        if export.has_object_per_block {
            let owners = (0..catalogue.facets.len()).map(|facet| catalogue.owner(facet));
            kind_names.extend(BTreeSet::from_iter(owners));
        }
        let kind_of = |patch: Patch| {
            if kind_names.is_empty() {
                return 0;
            }
            let owner = catalogue.owner(patch.facet());
            kind_names.partition_point(|&name| name < owner)
        };

        // The runs of patches, by kind of block. Unless each kind is exported as a separate object,
        // all runs are under kind 0.
        let mut kinds = BTreeMap::<usize, Runs<usize>>::new();
        for (chunk_index, chunk) in (0..).zip(&mut chunks) {
            let mut sorted = Vec::from_iter(chunk.patches.iter().map(|&patch| {
                let tile = material_of(patch, chunk, &mut materials);
                let kind = kind_of(patch);
                let material = tiles.get(tile as usize).map_or(tile, |tile| tile.material);
                SortedPatch { key: (kind as u64) << 32 | u64::from(material), tile, patch }
            }));
            sorted.sort_unstable_by_key(|sorted| sorted.key);
            chunk.patches.clear();
            for run in sorted.chunk_by(|a, b| a.key == b.key) {
                let first = chunk.patches.len() as u32;
                let kind = run[0].key >> 32;
                let material = run[0].key as u32;
                chunk.patches.extend(run.iter().map(|sorted| sorted.patch));
                if !tiles.is_empty() {
                    chunk.tiles.extend(run.iter().map(|sorted| sorted.tile));
                }
                let runs = kinds.entry(kind as usize).or_default();
                add_to_runs(
                    runs,
                    material as usize,
                    chunk_index,
                    first..chunk.patches.len() as u32,
                );
            }
        }

        separate_overhangs(&mut chunks, &catalogue.facets);

        let mut mesh = Self::empty(Vec::new(), bounds, export);
        mesh.textures = materials.textures;
        mesh.materials = materials.materials;
        mesh.has_uvs = true;
        mesh.repeats_textures = tiles.is_empty();
        mesh.has_colours =
            chunks.iter().flat_map(|chunk| &chunk.patches).any(|patch| patch.has_ao());
        mesh.has_game_textures = materials.has_game_textures;
        mesh.faces = chunks.iter().map(ChunkPatches::faces).sum();
        if export.has_object_per_block {
            let transform = DAffine3::IDENTITY;
            mesh.nodes.push(SceneNode { name: None, parent: None, transform, surface: None });
            for (surface, &kind) in kinds.keys().enumerate() {
                let name = Some(kind_names[kind].to_owned());
                mesh.nodes.push(SceneNode {
                    name,
                    parent: Some(0),
                    transform,
                    surface: Some(surface),
                });
            }
        }
        let blocks = Arc::new(BlockGeometry { chunks, catalogue: catalogue.clone(), tiles });
        for runs in kinds.into_values() {
            mesh.surfaces.push(mesh.build_surface(Faces::Blocks(blocks.clone()), runs));
        }
        mesh
    }

    /// The position in the file of a point of a chunk.
    fn file_position(&self, chunk: &ChunkPatches, point: Vec3) -> Vec3 {
        ((chunk.origin.as_dvec3() + self.shift + point.as_dvec3()) * self.scale).as_vec3()
    }

    /// The minimum and the maximum of a primitive's vertices, found without making them.
    pub(super) fn patch_bounds(
        &self,
        geometry: &BlockGeometry,
        primitive: &Primitive,
    ) -> [Vec3; 2] {
        let mut bounds = [Vec3::MAX, Vec3::MIN];
        for (chunk, indices) in &primitive.runs {
            let chunk = &geometry.chunks[*chunk as usize];
            let [mut low, mut high] = [Vec3::MAX, Vec3::MIN];
            for index in indices.start as usize..indices.end as usize {
                let patch = chunk.patches[index];
                let facet = &geometry.catalogue.facets[patch.facet()];
                let shift = chunk.shift(index, facet);
                let [patch_low, patch_high] = patch.exact_bounds(facet);
                low = low.min(patch_low + shift);
                high = high.max(patch_high + shift);
            }
            let [low, high] = [low, high].map(|point| self.file_position(chunk, point));
            bounds = [bounds[0].min(low), bounds[1].max(high)];
        }
        bounds
    }

    /// Calls `visit` with the polygon of each block face in a primitive.
    pub(super) fn for_each_patch(
        &self,
        geometry: &BlockGeometry,
        primitive: &Primitive,
        mut visit: impl FnMut(Polygon) -> io::Result<()>,
    ) -> io::Result<()> {
        let BlockGeometry { chunks, catalogue, tiles } = geometry;
        for (chunk, indices) in &primitive.runs {
            let chunk = &chunks[*chunk as usize];
            for index in indices.start as usize..indices.end as usize {
                let patch = chunk.patches[index];
                let facet = &catalogue.facets[patch.facet()];
                let normal = facet.normal();
                let shift = chunk.shift(index, facet);
                let mut vertices = patch.corners(facet).map(|corner| Vertex {
                    position: self.file_position(chunk, corner.position + shift),
                    colour: Vec3::splat(0.4 + 0.2 * corner.shade),
                    uv: corner.uv,
                });
                if let Some(tile) = chunk.tiles.get(index).map(|&tile| &tiles[tile as usize]) {
                    // The UVs may lie in any repetition of the texture, but the atlas holds one
                    // copy, so shift them into the range from 0 to 1.
                    let repeat = (0.5 * (vertices[0].uv + vertices[2].uv)).floor();
                    for Vertex { uv, .. } in &mut vertices {
                        *uv = tile.low + (*uv - repeat).clamp(Vec2::ZERO, Vec2::ONE) * tile.size;
                    }
                }
                // Split the quad along the diagonal whose two corners are brighter.
                let [a, b, c, d] = vertices.map(|vertex| vertex.colour.x);
                let triangles =
                    if a + c < b + d { &[[1, 2, 3], [1, 3, 0]] } else { &[[0, 1, 2], [0, 2, 3]] };
                visit(Polygon { normal, vertices: &vertices, triangles })?;
            }
        }
        Ok(())
    }
}
