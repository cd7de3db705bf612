//! Chooses what each pass draws: the groups of quads that are inside its frustum and face its eye.

use glam::{DVec3, UVec2, Vec3A, Vec3Swizzles};

use super::arena::{Arena, Resident};
use super::frustum::{Bounds, Frustum};
use super::shadows::Redraw;
use super::{Frame, Medium};
use crate::voxel::{CHUNK, Face};
use crate::world::{Group, Part, Shown};

/// How near the faces inside trees are drawn, in voxels. Farther off, mipmaps close their holes.
const INNER: f32 = 24.0;
/// Plants and other slanted faces are only in the shadow maps with texels this small.
const FINE_TEXEL: f64 = 0.15;

/// A shown chunk, placed relative to the camera.
pub(super) struct Placed<'a> {
    pub shown: Shown,
    pub resident: &'a Resident,
    whole: Bounds,
    cell: Vec3A,
    is_in_reach: bool,
}

impl Placed<'_> {
    /// A chunk that looks large is culled tile by tile.
    fn groups(&self) -> &[Group] {
        let is_large = self.cell.x * CHUNK as f32 > 0.5 * self.whole.distance();
        if is_large { &self.resident.tiles } else { &self.resident.groups }
    }

    fn bounds(&self, group: &Group) -> Bounds {
        let [low, high] = group
            .bounds
            .map(|corner| self.whole.low + Vec3A::from(corner.map(f32::from)) * self.cell);
        Bounds { low, high }
    }

    fn is_solid(&self, group: &Group) -> bool {
        matches!(group.part, Part::Opaque | Part::Shape)
            || group.part == Part::Cap && self.shown.caps >> group.face as u8 & 1 == 1
    }
}

/// A group to draw.
#[derive(Clone, Copy)]
pub(super) struct Chosen<'a> {
    pub chunk: &'a Placed<'a>,
    pub group: &'a Group,
    pub bounds: Bounds,
}

impl Chosen<'_> {
    /// A number that no other group has, and that it keeps from frame to frame.
    pub fn slot(&self) -> u32 {
        self.chunk.shown.id.0 << 9 | u32::from(self.group.slot)
    }
}

/// Every list that it gives has quads before patches, is then sorted by page and packing, and then
/// nearest first, so that depth tests save work.
pub(super) struct Chooser<'a> {
    chunks: Vec<Placed<'a>>,
    view: Frustum,
    /// The position of the camera that culls.
    eye: DVec3,
    /// In a parallel projection, the direction of every ray.
    rays: Option<Vec3A>,
    is_inside_solid: bool,
}

impl<'a> Chooser<'a> {
    pub fn new(arena: &'a Arena, frame: &Frame, size: UVec2) -> Self {
        let camera = frame.frozen.unwrap_or(frame.camera);
        let place = |&shown: &Shown| {
            let low = (shown.key.origin().as_dvec3() - camera.position).as_vec3a();
            let cell = shown.key.cell().as_vec3a();
            let whole = Bounds { low, high: low + cell * CHUNK as f32 };
            let is_in_reach = shown.key.gap(camera.position).xz().length() < frame.reach;
            Placed { shown, resident: arena.resident(shown.id), whole, cell, is_in_reach }
        };
        // Jitter moves the picture by up to half a pixel.
        let margin = glam::Mat4::from_scale((size.as_vec2() / (size.as_vec2() + 2.0)).extend(1.0));
        Self {
            chunks: frame.shown.iter().map(place).collect(),
            view: Frustum::of(margin * camera.view_projection(size)),
            eye: camera.position,
            rays: camera.parallel.map(|_| camera.forward().as_vec3a()),
            is_inside_solid: frame.medium == Medium::Solid,
        }
    }

    /// From inside a solid, these are the faces that look away. `has_inner` asks for those inside
    /// trees.
    pub fn opaque(&self, has_inner: bool) -> Vec<Chosen<'_>> {
        self.in_view(|&Chosen { chunk, group, bounds }| {
            let (axis, is_positive) =
                (group.face.axis(), group.face.is_positive() != self.is_inside_solid);
            let [low, high] = self.rays.map_or([bounds.low, bounds.high], |ray| [ray; 2]);
            let shows = if is_positive { low[axis] < 0.0 } else { high[axis] > 0.0 };
            match group.part {
                part if self.is_inside_solid => shows && part == Part::Opaque,
                Part::Slanted => true,
                Part::Inner => shows && has_inner && bounds.distance() < INNER,
                _ => shows && chunk.is_solid(group),
            }
        })
    }

    pub fn translucent(&self) -> Vec<Chosen<'_>> {
        self.in_view(|chosen| chosen.group.part.is_translucent() && !self.is_inside_solid)
    }

    /// The top faces of the finest level within a distance.
    pub fn tops(&self, distance: f32) -> Vec<Chosen<'_>> {
        let is_near = |bounds: Bounds| {
            bounds.distance() < distance
                && self.view.touches(Bounds { low: bounds.low - 2.0, high: bounds.high + 2.0 })
        };
        self.choose(is_near, Bounds::distance, |chosen| {
            (chosen.chunk.shown.key.level, chosen.group.part, chosen.group.face)
                == (0, Part::Opaque, Face::PosY)
        })
    }

    pub fn casters(&self, Redraw { aim, squares, .. }: &Redraw) -> Vec<Chosen<'_>> {
        let (lookup, light) = (aim.lookup(self.eye), aim.light.as_vec3a());
        let depth = |whole: Bounds| -(whole.low + whole.high).dot(light);
        self.choose(
            |bounds| squares.touches(&lookup, bounds),
            depth,
            |&Chosen { chunk, group, .. }| {
                let towards = light[group.face.axis()];
                group.part == Part::Slanted && aim.texel() < FINE_TEXEL
                    || chunk.is_solid(group)
                        && if group.face.is_positive() { towards > 0.0 } else { towards < 0.0 }
            },
        )
    }

    fn in_view(&self, wanted: impl Fn(&Chosen) -> bool) -> Vec<Chosen<'_>> {
        self.choose(
            |bounds| self.view.touches(bounds),
            Bounds::distance,
            |chosen| chosen.chunk.is_in_reach && wanted(chosen),
        )
    }

    fn choose(
        &self,
        is_inside: impl Fn(Bounds) -> bool,
        depth: impl Fn(Bounds) -> f32,
        wanted: impl Fn(&Chosen) -> bool,
    ) -> Vec<Chosen<'_>> {
        // A shape may reach two voxels beyond its cell.
        let reach = |whole: Bounds| Bounds { low: whole.low - 2.0, high: whole.high + 2.0 };
        let mut chunks: Vec<_> =
            self.chunks.iter().filter(|chunk| is_inside(reach(chunk.whole))).collect();
        chunks.sort_by_cached_key(|chunk| (chunk.resident.binding(), depth(chunk.whole) as i32));
        let groups = chunks.into_iter().flat_map(|chunk| {
            chunk.groups().iter().map(move |group| Chosen {
                chunk,
                group,
                bounds: chunk.bounds(group),
            })
        });
        let (patches, mut quads): (Vec<_>, Vec<_>) = groups
            .filter(|chosen| wanted(chosen) && is_inside(chosen.bounds))
            .partition(|chosen| chosen.group.part.has_patches());
        quads.extend(patches);
        quads
    }
}
