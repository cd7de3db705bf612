//! Collision of an axis-aligned box with the voxels. The box moves along one axis at a time, so it
//! slides along the walls that it meets.

use bitvox_core::{Aabb, Cell};
use bitvox_mesh::{AIR, Fluid};
use glam::{BVec3, DVec3, IVec3, Vec3};

use crate::viewer::session::Session;

/// The gap that a moving box keeps from solids, in voxels, so that rounding never puts it inside
/// one.
pub(super) const SKIN: f64 = 1e-3;

/// The collision boxes of one voxel, as minimum and maximum corners relative to that voxel.
pub(super) type Boxes<'a> = &'a [[Vec3; 2]];
/// The collision box of a full cube.
pub(super) const FULL_CUBE: Boxes = &[[Vec3::ZERO, Vec3::ONE]];

/// How a voxel affects movement.
#[derive(Clone, Copy)]
pub(super) struct Collider<'a> {
    pub boxes: Boxes<'a>,
    /// Whether the space outside the boxes can be swum in.
    pub is_fluid: bool,
}

/// Looks up the collider of the voxel at `at`. If the voxel has not loaded, requests it and returns
/// `None`.
pub(super) fn collider(session: &Session, at: IVec3) -> Option<Collider<'_>> {
    let source = session.world().source();
    Some(match session.world().cell(at)? {
        Cell::Material(material) => {
            let is_fluid = source.palette()[material].is_water();
            Collider {
                boxes: if is_fluid || material == u16::from(AIR) { &[] } else { FULL_CUBE },
                is_fluid,
            }
        }
        Cell::Block(id) => {
            let entry = &session.world().catalogue()?[id];
            // The walker wades through shallow flowing fluid, and swims only in deeper fluid.
            let is_deep = entry.fluid.is_some_and(|(_, drop)| drop <= 3 * Fluid::SOURCE_DROP);
            Collider {
                boxes: if entry.is_passable { &[] } else { &entry.boxes },
                is_fluid: is_deep,
            }
        }
    })
}

/// Requests the voxels that a body with this velocity will soon reach, so that they load in time.
pub(super) fn prefetch_voxels(session: &Session, position: DVec3, velocity: DVec3) {
    let ahead = [0.1, 0.3, 0.6].map(|seconds| velocity * seconds);
    let around = DVec3::AXES.into_iter().flat_map(|axis| [axis * 6.0, axis * -6.0]);
    for offset in ahead.into_iter().chain(around) {
        // The lookup itself makes the request.
        collider(session, (position + offset).floor().as_ivec3());
    }
}

/// An axis-aligned box that moves, given by its minimum corner and its size in voxels.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub low: DVec3,
    pub size: DVec3,
}

impl Body {
    /// The voxels that the body overlaps.
    pub fn cells(self) -> Aabb {
        Aabb { low: self.low.floor().as_ivec3(), high: (self.low + self.size).ceil().as_ivec3() }
    }

    /// The collision boxes of all voxels in `cells`, in world coordinates.
    fn boxes_in<'a>(
        cells: Aabb,
        boxes: impl Fn(IVec3) -> Boxes<'a>,
    ) -> impl Iterator<Item = [DVec3; 2]> {
        cells.cells().flat_map(move |cell| {
            boxes(cell)
                .iter()
                .map(move |corners| corners.map(|end| cell.as_dvec3() + end.as_dvec3()))
        })
    }

    /// For each axis, whether the body overlaps a box along that axis.
    fn overlaps(self, [low, high]: [DVec3; 2]) -> BVec3 {
        self.low.cmplt(high) & (self.low + self.size).cmpgt(low)
    }

    /// The y of the top of the highest collision box that the body intersects, if it intersects
    /// any.
    pub fn penetration_top<'a>(self, boxes: impl Fn(IVec3) -> Boxes<'a>) -> Option<f64> {
        let touching =
            Self::boxes_in(self.cells(), boxes).filter(|&corners| self.overlaps(corners).all());
        touching.map(|[_, high]| high.y).reduce(f64::max)
    }

    /// Moves the body by `motion`, one axis and at most one voxel at a time, so that it slides
    /// along obstacles and never tunnels through them. Returns the axes along which it was blocked.
    pub fn slide<'a>(&mut self, motion: DVec3, boxes: impl Fn(IVec3) -> Boxes<'a>) -> BVec3 {
        let steps = motion.abs().max_element().ceil();
        let mut stopped = [false; 3];
        for axis in (0..steps as u32).flat_map(|_| [1, 0, 2]) {
            stopped[axis] |= self.step(axis, motion[axis] / steps, &boxes);
        }
        stopped.into()
    }

    /// Moves the body along one axis as far as it can go, up to `distance`. Returns whether it was
    /// blocked.
    fn step<'a>(&mut self, axis: usize, distance: f64, boxes: impl Fn(IVec3) -> Boxes<'a>) -> bool {
        // The volume that the body's leading face sweeps through.
        let mut swept = *self;
        let reach = distance.abs() + SKIN;
        swept.low[axis] += if distance > 0.0 { self.size[axis] } else { -reach };
        swept.size[axis] = reach;
        let gap = |[low, high]: [DVec3; 2]| {
            if distance > 0.0 {
                low[axis] - self.low[axis] - self.size[axis]
            } else {
                self.low[axis] - high[axis]
            }
        };
        let ahead =
            Self::boxes_in(swept.cells(), boxes).filter(|&corners| swept.overlaps(corners).all());
        let room = ahead.map(gap).filter(|&gap| gap >= 0.0).reduce(f64::min);
        let room = room.map(|gap| (gap - SKIN).max(0.0)).filter(|&room| room < distance.abs());
        self.low[axis] += room.map_or(distance, |room| room.copysign(distance));
        room.is_some()
    }
}
