//! Chooses what each pass draws: the groups of quads that are inside its frustum and face its eye.
//! Shadow passes also leave out what casts no shadow into the view.

use glam::{Mat4, UVec2, Vec3, Vec3A, Vec3Swizzles};

use super::Scenery;
use super::arena::{Arena, Resident};
use super::frustum::{Bounds, Frustum};
use super::shadows::Map;
use crate::voxel::CHUNK;
use crate::world::{Group, Part, Shown};

/// How far from a surface, in texels, the shader reads a shadow map.
const FILTER_REACH: f32 = 16.0;

/// A shown chunk, placed relative to the camera.
pub(super) struct Placed<'a> {
    pub shown: Shown,
    pub resident: &'a Resident,
    whole: Bounds,
    cell: Vec3A,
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
        group.part == Part::Opaque
            || group.part == Part::Cap && self.shown.caps >> group.face as u8 & 1 == 1
    }
}

/// A group to draw.
pub(super) struct Chosen<'a> {
    pub chunk: &'a Placed<'a>,
    pub group: &'a Group,
    pub bounds: Bounds,
}

/// Every list that it gives is sorted by page and form, and then nearest first, so that depth
/// tests save shading.
pub(super) struct Chooser<'a> {
    chunks: Vec<Placed<'a>>,
    view: Frustum,
    /// From positions relative to the camera that culls to those relative to the one that draws.
    to_camera: Mat4,
}

impl<'a> Chooser<'a> {
    pub fn new(arena: &'a Arena, scenery: &Scenery, size: UVec2) -> Self {
        let camera = scenery.frozen.unwrap_or(scenery.camera);
        let is_in_reach =
            |shown: &&Shown| shown.key.gap(camera.position).xz().length() < scenery.reach;
        let place = |&shown: &Shown| {
            let low = (shown.key.origin().as_dvec3() - camera.position).as_vec3a();
            let cell = shown.key.cell().as_vec3a();
            let whole = Bounds { low, high: low + cell * CHUNK as f32 };
            Placed { shown, resident: arena.resident(shown.id), whole, cell }
        };
        Self {
            chunks: scenery.shown.iter().filter(is_in_reach).map(place).collect(),
            view: Frustum::of(camera.view_projection(size)),
            to_camera: Mat4::from_translation(
                (camera.position - scenery.camera.position).as_vec3(),
            ),
        }
    }

    pub fn opaque(&self) -> Vec<Chosen<'_>> {
        self.choose(&[self.view], Bounds::distance, |&Chosen { chunk, group, bounds }| {
            let axis = group.face.axis();
            let faces_us = if group.face.is_positive() {
                bounds.low[axis] < 0.0
            } else {
                bounds.high[axis] > 0.0
            };
            faces_us && chunk.is_solid(group)
        })
    }

    pub fn translucent(&self) -> Vec<Chosen<'_>> {
        self.choose(&[self.view], Bounds::distance, |chosen| chosen.group.part == Part::Translucent)
    }

    pub fn casters(&self, map: &Map) -> Vec<Chosen<'_>> {
        let frustums = [
            Frustum::of(map.projection * self.to_camera),
            self.view.lit_from(map.light, FILTER_REACH * map.texel),
        ];
        let depth = |whole: Bounds| -Vec3::from(whole.low + whole.high).dot(map.light);
        self.choose(&frustums, depth, |&Chosen { chunk, group, .. }| {
            let towards = map.light[group.face.axis()];
            chunk.is_solid(group)
                && if group.face.is_positive() { towards > 0.0 } else { towards < 0.0 }
        })
    }

    fn choose(
        &self,
        frustums: &[Frustum],
        depth: impl Fn(Bounds) -> f32,
        wanted: impl Fn(&Chosen) -> bool,
    ) -> Vec<Chosen<'_>> {
        let is_inside = |bounds| frustums.iter().all(|frustum| frustum.touches(bounds));
        let mut chunks: Vec<_> =
            self.chunks.iter().filter(|chunk| is_inside(chunk.whole)).collect();
        chunks.sort_by_cached_key(|chunk| (chunk.resident.binding(), depth(chunk.whole) as i32));
        let groups = chunks.into_iter().flat_map(|chunk| {
            chunk.groups().iter().map(move |group| Chosen {
                chunk,
                group,
                bounds: chunk.bounds(group),
            })
        });
        groups.filter(|chosen| wanted(chosen) && is_inside(chosen.bounds)).collect()
    }
}
