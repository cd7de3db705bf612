//! [`ModelMesh`], the mesh of a whole model, and the polygons that it supplies to the file writers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use bitvox_core::{Aabb, Appearance, Pattern};
use bitvox_mesh::{AlphaMode, triangulate_outline};
use glam::{DAffine3, DVec3, IVec3, Vec2, Vec3};

use super::atlas::bake;
use super::chunks::{BlockGeometry, ChunkQuads};
use super::materials::{Material, for_export, material_classes};
use super::options::{Colours, Export, Origin};
use super::rect::{CORNERS, Rect};
use super::shells::find_pieces;
use super::t_junctions::{EdgeSplits, OutlinePoint};
use super::texture::{AO_ROWS, Texture, row_for_brightness};

/// A node of an exported scene graph. Parents come before their children.
#[derive(Clone)]
pub(super) struct SceneNode {
    /// The node's name. With `None`, it is named after the file.
    pub name: Option<String>,
    pub parent: Option<usize>,
    /// The transform into the parent's coordinates. It is in voxels until the mesh scales it.
    pub transform: DAffine3,
    /// The index of the node's surface, if it has one.
    pub surface: Option<usize>,
}

/// The quads of a voxel surface.
pub(super) enum Quads {
    /// Quads as the mesher made them, chunk by chunk. They take a quarter of the memory of
    /// [`Rect`]s.
    Packed(Vec<ChunkQuads>),
    /// Quads that have been merged across chunks and mapped to an atlas. They count as one chunk.
    Baked(Vec<Rect>),
}

/// The geometry of a surface.
pub(super) enum Faces {
    /// Voxel quads, and where to split their edges if the mesh is watertight.
    Voxels(Quads, Option<EdgeSplits>),
    Blocks(Arc<BlockGeometry>),
}

impl Quads {
    /// The quads in a range of indices within one chunk.
    fn rects(&self, chunk: usize, indices: Range<usize>) -> impl Iterator<Item = Rect> + Clone {
        indices.map(move |index| match self {
            Self::Packed(chunks) => {
                let ChunkQuads { origin, quads, covered } = &chunks[chunk];
                Rect::from_quad(quads[index], *origin, index < *covered)
            }
            Self::Baked(rects) => rects[index],
        })
    }

    /// The number of quads in each chunk.
    fn lengths(&self) -> Vec<usize> {
        match self {
            Self::Packed(chunks) => chunks.iter().map(|chunk| chunk.quads.len()).collect(),
            Self::Baked(rects) => vec![rects.len()],
        }
    }

    /// Groups the quads by their material class and their page of the atlas.
    fn runs_by_class_and_page(&self, classes: &[u16]) -> Runs<(u16, usize)> {
        let mut runs = Runs::new();
        for (chunk, length) in (0..).zip(self.lengths()) {
            for (index, rect) in (0..).zip(self.rects(chunk as usize, 0..length)) {
                let key = (classes[usize::from(rect.material)], rect.mapping.page as usize);
                add_to_runs(&mut runs, key, chunk, index..index + 1);
            }
        }
        runs
    }

    fn all(&self) -> impl Iterator<Item = Rect> + Clone {
        self.lengths()
            .into_iter()
            .enumerate()
            .flat_map(|(chunk, length)| self.rects(chunk, 0..length))
    }
}

/// For each key, such as a material, its runs of quads. A run is a pair of a chunk's index and a
/// range of that chunk's quads.
pub(super) type Runs<K> = BTreeMap<K, Vec<(u32, Range<u32>)>>;

/// Adds a range of quads under `key`. It extends the last run if the range continues that run.
pub(super) fn add_to_runs<K: Ord>(runs: &mut Runs<K>, key: K, chunk: u32, indices: Range<u32>) {
    let runs = runs.entry(key).or_default();
    match runs.last_mut() {
        Some((last, earlier)) if (*last, earlier.end) == (chunk, indices.start) => {
            earlier.end = indices.end
        }
        _ => runs.push((chunk, indices)),
    }
}

/// The quads of a surface that have one material, as in a glTF primitive.
pub(super) struct Primitive {
    /// The index into the mesh's materials.
    pub material: usize,
    /// Pairs of a chunk's index and a range of that chunk's quads.
    pub runs: Vec<(u32, Range<u32>)>,
    pub vertices: u64,
    pub triangles: u64,
    /// The lowest and highest vertex coordinates, in the file's units.
    pub bounds: [Vec3; 2],
}

/// Geometry that one or more scene nodes use, as in a glTF mesh.
pub(super) struct Surface {
    pub faces: Faces,
    pub primitives: Vec<Primitive>,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// The linear RGB colour, darkened by ambient occlusion.
    pub colour: Vec3,
    /// Texture coordinates, from the top left of the texture.
    pub uv: Vec2,
}

/// One quad as a file holds it. It has more than four vertices if its edges have been split.
pub(super) struct Polygon<'a> {
    pub normal: Vec3,
    pub vertices: &'a [Vertex],
    /// Indices into `vertices`, counter-clockwise from outside.
    pub triangles: &'a [[u32; 3]],
}

/// The mesh of a whole [`Model`](crate::model::Model), ready to save. Saved files have y up, except
/// `.stl`, which has z up.
pub struct ModelMesh {
    pub(super) surfaces: Vec<Surface>,
    /// The scene graph, with transforms in the file's units. If it is empty, the only surface is
    /// the whole scene.
    pub(super) nodes: Vec<SceneNode>,
    pub(super) textures: Vec<Texture>,
    pub(super) materials: Vec<Material>,
    /// Whether vertices have texture coordinates.
    pub(super) has_uvs: bool,
    /// Whether vertices have colours.
    pub(super) has_colours: bool,
    /// Whether textures repeat across merged faces.
    pub(super) repeats_textures: bool,
    /// For a solid, the number of disconnected pieces that it had before any were removed.
    /// Otherwise 0.
    #[doc(hidden)]
    pub pieces: usize,
    /// Whether any texture is one of Minecraft's own.
    #[doc(hidden)]
    pub has_game_textures: bool,
    /// The linear RGB colour of each voxel material.
    colours: Vec<Vec3>,
    pub(super) export: Export,
    /// The size of the voxels' bounding box, in the file's units.
    pub(super) size: Vec3,
    /// The offset that is added to a position before it is scaled, in cells.
    pub(super) shift: DVec3,
    /// The size of a cell, in the file's units.
    pub(super) scale: DVec3,
    /// How far a point is nudged off an edge that four quads share, in cells. The distance is
    /// small, but large enough to survive rounding to `f32`.
    nudge_distance: f64,
    pub(super) faces: u64,
}

impl ModelMesh {
    /// Creates a mesh with no surfaces. `export.origin` chooses which point of `bounds` is placed
    /// at the origin.
    pub(super) fn empty(mut nodes: Vec<SceneNode>, bounds: Aabb, export: Export) -> Self {
        let size = bounds.size().as_dvec3();
        let cells_per_voxel = f64::from(export.cells_per_voxel);
        let scale =
            Vec3::from(export.spacing).as_dvec3() * f64::from(export.scale) / cells_per_voxel;
        let anchor = match export.origin {
            Origin::Corner => DVec3::ZERO,
            Origin::Base => DVec3::new(0.5, 0.0, 0.5),
            Origin::Centre => DVec3::splat(0.5),
        };
        let shift = -(bounds.low.as_dvec3() + anchor * size);
        for SceneNode { parent, transform, .. } in &mut nodes {
            let root_shift = if parent.is_none() { shift } else { DVec3::ZERO };
            transform.translation = (transform.translation + root_shift) * scale;
        }
        Self {
            surfaces: Vec::new(),
            shift: if nodes.is_empty() { shift } else { DVec3::ZERO },
            nodes,
            textures: Vec::new(),
            materials: Vec::new(),
            has_uvs: export.colours != Colours::Vertex,
            has_colours: export.colours == Colours::Vertex,
            repeats_textures: false,
            pieces: 0,
            has_game_textures: false,
            colours: Vec::new(),
            scale,
            export,
            size: (size * scale).as_vec3(),
            nudge_distance: (size.max_element() / f64::from(1 << 21))
                .clamp(cells_per_voxel / 1024.0, 0.25),
            faces: 0,
        }
    }

    /// Builds a mesh of voxel surfaces. With no `nodes`, the only surface is the whole scene.
    /// `export.origin` chooses which point of `bounds` is placed at the origin.
    pub(super) fn new(
        surfaces: Vec<Vec<ChunkQuads>>,
        nodes: Vec<SceneNode>,
        mut bounds: Aabb,
        appearances: &[Appearance],
        export: Export,
    ) -> Self {
        // A solid for printing has a single material, and has no shading.
        let plain = |rect| {
            if export.is_solid { Rect { material: 0, ao: [3; 4], ..rect } } else { rect }
        };
        let appearances = if export.is_solid { &appearances[..1] } else { appearances };
        let appearances = Vec::from_iter(appearances.iter().copied().map(for_export));
        let mut faces: u64 = surfaces.iter().flatten().map(ChunkQuads::faces).sum();
        let classes = material_classes(&appearances, export.colours);
        let mut surfaces = Vec::from_iter(surfaces.into_iter().map(Quads::Packed));
        let textures = if export.colours == Colours::Baked || export.is_solid {
            let mut rects = Vec::from_iter(
                surfaces.drain(..).map(|quads| Vec::from_iter(quads.all().map(plain))),
            );
            let pages = bake(&mut rects, &appearances, &classes);
            surfaces.extend(rects.into_iter().map(Quads::Baked));
            pages
        } else {
            let has_ao = surfaces.iter().flat_map(Quads::all).any(|rect| rect.ao != [3; 4]);
            vec![Texture::from_palette(&appearances, if has_ao { AO_ROWS } else { 1 })]
        };

        let find_splits = |quads: &Quads| {
            export.is_watertight.then(|| EdgeSplits::new(quads.all(), export.is_solid))
        };
        let mut splits = Vec::from_iter(surfaces.iter().map(find_splits));
        let mut pieces = 0;
        if export.is_solid
            && let [Quads::Baked(rects)] = &surfaces[..]
            && let [Some(edges)] = &splits[..]
        {
            let (found, is_in_largest) = find_pieces(rects, edges);
            pieces = found;
            if export.keeps_largest && pieces > 1 {
                let kept = rects.iter().zip(is_in_largest).filter(|(_, is_kept)| *is_kept);
                let rects = Vec::from_iter(kept.map(|(rect, _)| *rect));
                bounds = rects.iter().map(Rect::bounds).reduce(Aabb::union).unwrap_or(bounds);
                faces = rects.iter().map(|rect| rect.size.element_product() as u64).sum();
                surfaces[0] = Quads::Baked(rects);
                splits[0] = find_splits(&surfaces[0]);
            }
        }
        let colours =
            appearances.iter().map(|appearance| appearance.linear_colour().into()).collect();
        let faces = faces.div_ceil(export.cells_per_voxel.pow(2) as u64);
        let mut mesh =
            Self { textures, colours, faces, pieces, ..Self::empty(nodes, bounds, export) };

        // The file has a material for each material class on each page of the atlas.
        let runs =
            Vec::from_iter(surfaces.iter().map(|quads| quads.runs_by_class_and_page(&classes)));
        let keys = Vec::from_iter(BTreeSet::from_iter(runs.iter().flat_map(Runs::keys).copied()));
        mesh.materials =
            keys.iter().map(|&(class, page)| class_material(&appearances, class, page)).collect();
        let material_index = |key| keys.partition_point(|&other| other < key);
        for ((quads, splits), runs) in surfaces.into_iter().zip(splits).zip(runs) {
            let runs = runs.into_iter().map(|(key, runs)| (material_index(key), runs)).collect();
            mesh.surfaces.push(mesh.build_surface(Faces::Voxels(quads, splits), runs));
        }
        mesh
    }

    /// Makes a surface with a primitive for each material in `runs`, and measures each primitive.
    pub(super) fn build_surface(&self, faces: Faces, runs: Runs<usize>) -> Surface {
        let mut surface = Surface { faces, primitives: Vec::new() };
        for (material, runs) in runs {
            let bounds = [Vec3::MAX, Vec3::MIN];
            let unmeasured = Primitive { material, runs, vertices: 0, triangles: 0, bounds };
            let quads: u64 = unmeasured.runs.iter().map(|(_, indices)| indices.len() as u64).sum();
            let (count, bounds) = match &surface.faces {
                Faces::Voxels(..) => self.measure_polygons(&surface, &unmeasured),
                Faces::Blocks(blocks) => (4 * quads, self.patch_bounds(blocks, &unmeasured)),
            };
            // A polygon has two triangles fewer than it has vertices.
            let triangles = count - 2 * quads;
            surface.primitives.push(Primitive { vertices: count, triangles, bounds, ..unmeasured });
        }
        surface
    }

    /// The number of a primitive's vertices, and their minimum and maximum.
    fn measure_polygons(&self, surface: &Surface, primitive: &Primitive) -> (u64, [Vec3; 2]) {
        let mut count = 0;
        let mut bounds = [Vec3::MAX, Vec3::MIN];
        let measured = self.for_each_polygon(surface, primitive, |polygon| {
            count += polygon.vertices.len() as u64;
            for vertex in polygon.vertices {
                bounds = [bounds[0].min(vertex.position), bounds[1].max(vertex.position)];
            }
            Ok(())
        });
        measured.expect("measuring does not fail");
        (count, bounds)
    }

    /// Calls `visit` with each polygon of a primitive. Polygons are made on demand, and never stored.
    pub(super) fn for_each_polygon(
        &self,
        surface: &Surface,
        primitive: &Primitive,
        visit: impl FnMut(Polygon) -> io::Result<()>,
    ) -> io::Result<()> {
        match &surface.faces {
            Faces::Voxels(quads, splits) => {
                self.for_each_rect(quads, splits.as_ref(), primitive, visit)
            }
            Faces::Blocks(blocks) => self.for_each_patch(blocks, primitive, visit),
        }
    }

    fn for_each_rect(
        &self,
        quads: &Quads,
        splits: Option<&EdgeSplits>,
        primitive: &Primitive,
        mut visit: impl FnMut(Polygon) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut outline = Vec::new();
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        let runs = primitive.runs.iter();
        for rect in runs.flat_map(|(chunk, indices)| {
            quads.rects(*chunk as usize, indices.start as usize..indices.end as usize)
        }) {
            outline.clear();
            triangles.clear();
            // Triangulation first cuts between the two neighbours of the outline's first corner.
            // Choose that corner so that the cut follows the diagonal with the brighter ambient
            // occlusion.
            let [a, b, c, d] = rect.ao;
            let first = usize::from(a + c >= b + d);
            let mut opposite = 0;
            for (count, side) in (first..first + 4).enumerate() {
                if count == 2 {
                    opposite = outline.len();
                }
                outline.push(OutlinePoint {
                    offset: (CORNERS[side % 4] * rect.size).as_vec2(),
                    nudge: Vec3::ZERO,
                });
                if let Some(splits) = splits {
                    splits.add_points_on_side(&rect, side % 4, &mut outline);
                }
            }
            let progress =
                |point: usize| (outline[point].offset - outline[0].offset).abs().element_sum();
            triangulate_outline(outline.len(), opposite, progress, |triangle| {
                triangles.push(triangle.map(|point| point as u32));
            });
            if rect.face.is_mirrored() {
                for triangle in &mut triangles {
                    triangle.reverse();
                }
            }
            vertices.clear();
            vertices.extend(outline.iter().map(|point| self.vertex(&rect, point)));
            visit(Polygon {
                normal: IVec3::from(rect.face.normal()).as_vec3(),
                vertices: &vertices,
                triangles: &triangles,
            })?;
        }
        Ok(())
    }

    /// The vertex at a point on a quad's outline.
    fn vertex(&self, rect: &Rect, &OutlinePoint { offset, nudge }: &OutlinePoint) -> Vertex {
        let plane = rect.low.as_dvec2() + offset.as_dvec2();
        let light = rect.brightness(offset);
        let position = DVec3::from(rect.face.to_xyz(plane.x, plane.y, rect.plane.into()))
            + nudge.as_dvec3() * self.nudge_distance;
        let texture = &self.textures[rect.mapping.page as usize];
        let texel = match self.export.colours {
            Colours::Baked => rect.mapping.low + offset * rect.mapping.texels_per_voxel,
            _ => {
                texture.swatch(rect.material).as_vec2()
                    + Vec2::Y * row_for_brightness(light).max(0.0)
                    + 0.5
            }
        };
        Vertex {
            position: ((position + self.shift) * self.scale).as_vec3(),
            colour: self.colours[usize::from(rect.material)] * light,
            uv: texel / texture.size.as_vec2(),
        }
    }

    pub(super) fn primitives(&self) -> impl Iterator<Item = (&Surface, &Primitive)> + Clone {
        self.surfaces.iter().flat_map(|surface| {
            surface.primitives.iter().map(move |primitive| (surface, primitive))
        })
    }

    /// The number of quads. Instances that share a mesh count once, here and in
    /// [`triangles`](Self::triangles) and [`faces`](Self::faces).
    pub fn quads(&self) -> u64 {
        let runs = self.primitives().flat_map(|(_, primitive)| &primitive.runs);
        runs.map(|(_, indices)| indices.len() as u64).sum()
    }

    /// The number of triangles: two for each quad, or more if the mesh is watertight.
    pub fn triangles(&self) -> u64 {
        self.primitives().map(|(_, primitive)| primitive.triangles).sum()
    }

    /// The number of voxel faces that the quads cover.
    pub fn faces(&self) -> u64 {
        self.faces
    }
}

/// The file's material for a class from [`material_classes`], on one page of the atlas.
fn class_material(appearances: &[Appearance], class: u16, page: usize) -> Material {
    let appearance = if class == 0 {
        Appearance::matte([255; 3], Pattern::Plain)
    } else {
        appearances[usize::from(class)]
    };
    let name =
        if class == 0 { "matte".to_owned() } else { format!("{}_{class}", appearance.kind()) };
    let name = if page == 0 { name } else { format!("{name}_page_{}", page + 1) };
    Material {
        name,
        appearance,
        texture: page,
        emissive_texture: appearance.is_emissive().then_some(page),
        alpha: AlphaMode::Solid,
    }
}

impl fmt::Debug for ModelMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelMesh").field("quads", &self.quads()).finish_non_exhaustive()
    }
}
