//! The mesh of a whole model, and the polygons that the writers make of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::{fmt, io};

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::atlas::{ROWS, Texture, bake, row_of};
use super::choices::{Colours, Export, Origin};
use super::looks::{classes, for_files};
use super::pieces::Piece;
use super::rect::{CORNERS, Rect};
use super::weld::{RimPoint, Welds, triangulate};
use crate::voxel::{Extent, Face, Look};

/// A node of a scene. Parents come before their children.
#[derive(Clone)]
pub(super) struct Object {
    pub name: String,
    pub parent: Option<usize>,
    /// Into its parent, in voxels.
    pub placement: DAffine3,
    /// The place of its surface.
    pub surface: Option<usize>,
}

enum Quads {
    /// A quarter of the size, for when they need no change.
    Packed(Vec<Piece>),
    Baked(Vec<Rect>),
}

impl Quads {
    /// A range of one piece.
    fn rects(&self, piece: usize, places: Range<usize>) -> impl Iterator<Item = Rect> + Clone {
        places.map(move |place| match self {
            Self::Packed(pieces) => {
                let Piece { origin, quads, covered } = &pieces[piece];
                Rect::of(quads[place], *origin, place < *covered)
            }
            Self::Baked(rects) => rects[place],
        })
    }

    fn lengths(&self) -> Vec<usize> {
        match self {
            Self::Packed(pieces) => pieces.iter().map(|piece| piece.quads.len()).collect(),
            Self::Baked(rects) => vec![rects.len()],
        }
    }

    fn all(&self) -> impl Iterator<Item = Rect> + Clone {
        self.lengths()
            .into_iter()
            .enumerate()
            .flat_map(|(piece, length)| self.rects(piece, 0..length))
    }
}

/// A material of a file: a class of our materials, and a page of the atlas.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Coat {
    /// The first material of the class, or 0 for all that are matte.
    pub class: u16,
    pub page: u32,
}

/// The quads of a surface that have one coat.
pub(super) struct Primitive {
    pub coat: Coat,
    /// A piece, and a range of it.
    runs: Vec<(u32, Range<u32>)>,
    pub vertices: u64,
    pub triangles: u64,
    pub bounds: [Vec3; 2],
}

pub(super) struct Surface {
    quads: Quads,
    welds: Option<Welds>,
    pub primitives: Vec<Primitive>,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub position: Vec3,
    /// In linear light, with the occlusion.
    pub colour: Vec3,
    /// From the top left of the texture.
    pub uv: Vec2,
}

/// One quad, as a file holds it.
pub(super) struct Polygon<'a> {
    pub face: Face,
    pub points: &'a [Point],
    /// Counter-clockwise from outside.
    pub triangles: &'a [[u32; 3]],
}

/// The mesh of a whole [`Model`](crate::Model), ready to save. Files have y up, but for `.stl`.
pub struct ModelMesh {
    pub(super) surfaces: Vec<Surface>,
    /// Their placements are in units.
    pub(super) objects: Vec<Object>,
    pub(super) textures: Vec<Texture>,
    /// For each material: its look, and its colour in linear light.
    looks: Vec<Look>,
    colours: Vec<Vec3>,
    pub(super) export: Export,
    /// The box round the voxels, in units.
    pub(super) size: Vec3,
    /// Added to a position before it is scaled.
    shift: DVec3,
    /// The size of a voxel, in units.
    scale: DVec3,
    /// How far a nudge goes, in voxels: little, but enough to show in an `f32`.
    hair: f64,
    faces: u64,
}

impl ModelMesh {
    /// With no objects, the one surface is the scene. The origin is a point of `bounds`.
    pub(super) fn new(
        surfaces: Vec<Vec<Piece>>,
        mut objects: Vec<Object>,
        bounds: Extent,
        looks: &[Look],
        export: Export,
    ) -> Self {
        let size = bounds.size().as_dvec3();
        let scale = Vec3::from(export.spacing).as_dvec3() * f64::from(export.scale);
        let anchor = match export.origin {
            Origin::Corner => DVec3::ZERO,
            Origin::Base => DVec3::new(0.5, 0.0, 0.5),
            Origin::Centre => DVec3::splat(0.5),
        };
        let shift = -(bounds.low.as_dvec3() + anchor * size);
        for Object { parent, placement, .. } in &mut objects {
            placement.translation = (placement.translation
                + if parent.is_none() { shift } else { DVec3::ZERO })
                * scale;
        }
        // A solid is of one material, and has no shading.
        let plain = |rect| {
            if export.is_solid { Rect { material: 0, shades: [3; 4], ..rect } } else { rect }
        };
        let looks = if export.is_solid { &looks[..1] } else { looks };
        let looks = Vec::from_iter(looks.iter().copied().map(for_files));
        let faces = surfaces.iter().flatten().map(Piece::faces).sum();
        let class = classes(&looks, export.colours);
        let mut all = Vec::from_iter(surfaces.into_iter().map(Quads::Packed));
        let textures = if export.colours == Colours::Baked || export.is_solid {
            let mut rects =
                Vec::from_iter(all.drain(..).map(|quads| Vec::from_iter(quads.all().map(plain))));
            let pages = bake(&mut rects, &looks, &class);
            all.extend(rects.into_iter().map(Quads::Baked));
            pages
        } else {
            let is_occluded = all.iter().flat_map(Quads::all).any(|rect| rect.shades != [3; 4]);
            vec![Texture::of_palette(&looks, if is_occluded { ROWS } else { 1 })]
        };
        let mut mesh = Self {
            surfaces: Vec::new(),
            shift: if objects.is_empty() { shift } else { DVec3::ZERO },
            objects,
            textures,
            colours: looks.iter().map(|look| look.linear().into()).collect(),
            looks,
            scale,
            export,
            size: (size * scale).as_vec3(),
            hair: (size.max_element() / f64::from(1 << 21)).clamp(1.0 / 1024.0, 0.25),
            faces,
        };
        mesh.surfaces = all.into_iter().map(|quads| mesh.surface(quads, &class)).collect();
        mesh
    }

    fn surface(&self, quads: Quads, class: &[u16]) -> Surface {
        let mut runs = BTreeMap::<_, Vec<(u32, Range<u32>)>>::new();
        for (piece, length) in (0..).zip(quads.lengths()) {
            for (place, rect) in (0..).zip(quads.rects(piece as usize, 0..length)) {
                let runs = runs
                    .entry(Coat {
                        class: class[usize::from(rect.material)],
                        page: rect.mapping.page,
                    })
                    .or_default();
                match runs.last_mut() {
                    Some((last, places)) if (*last, places.end) == (piece, place) => {
                        places.end += 1
                    }
                    _ => runs.push((piece, place..place + 1)),
                }
            }
        }
        let welds = self.export.is_watertight.then(|| Welds::of(quads.all(), self.export.is_solid));
        let mut surface = Surface { quads, welds, primitives: Vec::new() };
        for (coat, runs) in runs {
            let blank =
                Primitive { coat, runs, vertices: 0, triangles: 0, bounds: [Vec3::MAX, Vec3::MIN] };
            let (mut vertices, mut bounds) = (0, blank.bounds);
            let counted = self.for_each_polygon(&surface, &blank, |Polygon { points, .. }| {
                vertices += points.len() as u64;
                points.iter().for_each(|point| {
                    bounds = [bounds[0].min(point.position), bounds[1].max(point.position)]
                });
                Ok(())
            });
            counted.expect("counting does not fail");
            let quads: u64 = blank.runs.iter().map(|(_, places)| places.len() as u64).sum();
            surface.primitives.push(Primitive {
                vertices,
                triangles: vertices - 2 * quads,
                bounds,
                ..blank
            });
        }
        surface
    }

    pub(super) fn for_each_polygon(
        &self,
        surface: &Surface,
        primitive: &Primitive,
        mut visit: impl FnMut(Polygon) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut rim, mut points, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let runs = primitive.runs.iter();
        for rect in runs.flat_map(|(piece, places)| {
            surface.quads.rects(*piece as usize, places.start as usize..places.end as usize)
        }) {
            rim.clear();
            triangles.clear();
            // The strip's first cut is between the first corner's neighbours: the brighter diagonal.
            let [a, b, c, d] = rect.shades;
            let (first, mut opposite) = (usize::from(a + c >= b + d), 0);
            for (count, side) in (first..first + 4).enumerate() {
                opposite = if count == 2 { rim.len() } else { opposite };
                rim.push(RimPoint {
                    offset: (CORNERS[side % 4] * rect.size).as_vec2(),
                    nudge: Vec3::ZERO,
                });
                surface.welds.iter().for_each(|welds| welds.split(&rect, side % 4, &mut rim));
            }
            triangulate(&rim, opposite, &mut triangles);
            if rect.face.is_mirrored() {
                triangles.iter_mut().for_each(|triangle| triangle.reverse());
            }
            points.clear();
            points.extend(rim.iter().map(|point| self.point(&rect, point)));
            visit(Polygon { face: rect.face, points: &points, triangles: &triangles })?;
        }
        Ok(())
    }

    fn point(&self, rect: &Rect, &RimPoint { offset, nudge }: &RimPoint) -> Point {
        let (plane, light) = (rect.low.as_dvec2() + offset.as_dvec2(), rect.brightness(offset));
        let position = DVec3::from(rect.face.to_xyz(plane.x, plane.y, rect.plane.into()))
            + nudge.as_dvec3() * self.hair;
        let texture = &self.textures[rect.mapping.page as usize];
        let texel = match self.export.colours {
            Colours::Baked => rect.mapping.low + offset * rect.mapping.texels_a_voxel,
            _ => texture.swatch(rect.material).as_vec2() + Vec2::Y * row_of(light).max(0.0) + 0.5,
        };
        Point {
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

    /// The materials of a file, in order.
    pub(super) fn coats(&self) -> Vec<Coat> {
        let mut coats = Vec::from_iter(self.primitives().map(|(_, primitive)| primitive.coat));
        coats.sort_unstable();
        coats.dedup();
        coats
    }

    /// A coat's name, and its look unless it is matte.
    pub(super) fn describe(&self, Coat { class, page }: Coat) -> (String, Option<Look>) {
        let look = (class != 0).then(|| self.looks[usize::from(class)]);
        let name = look.map_or("matte".to_owned(), |look| format!("{}_{class}", look.kind()));
        (if page == 0 { name } else { format!("{name}_page_{}", page + 1) }, look)
    }

    /// The number of quads. Instances that share a mesh count once, as for the next two.
    pub fn quads(&self) -> u64 {
        self.surfaces.iter().flat_map(|surface| surface.quads.lengths()).sum::<usize>() as u64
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

impl fmt::Debug for ModelMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelMesh").field("quads", &self.quads()).finish_non_exhaustive()
    }
}
