//! Moves a box through the voxels, and stops it at the solid ones.

use glam::{BVec3, DVec3, IVec3};

use crate::viewer::session::Session;
use crate::voxel::{AIR, Extent};

/// A box stops this short of a solid, so that rounding never puts it inside.
pub(super) const SKIN: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Matter {
    Air,
    Water,
    Solid,
    /// It has been sent for.
    Unknown,
}

pub(super) fn matter(session: &Session, at: IVec3) -> Matter {
    match session.world().voxel(at) {
        None => Matter::Unknown,
        Some(AIR) => Matter::Air,
        Some(material) if session.world().source().palette()[material].is_water() => Matter::Water,
        Some(_) => Matter::Solid,
    }
}

/// Sends for the voxels that something with this velocity will soon meet.
pub(super) fn look_ahead(session: &Session, position: DVec3, velocity: DVec3) {
    let ahead = [0.1, 0.3, 0.6].map(|seconds| velocity * seconds);
    let around = DVec3::AXES.into_iter().flat_map(|axis| [axis * 6.0, axis * -6.0]);
    ahead
        .into_iter()
        .chain(around)
        .for_each(|offset| _ = matter(session, (position + offset).floor().as_ivec3()));
}

/// An upright box, by its lowest corner and its size.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub low: DVec3,
    pub size: DVec3,
}

impl Body {
    /// The voxels that it is in.
    pub fn cells(self) -> Extent {
        Extent { low: self.low.floor().as_ivec3(), high: (self.low + self.size).ceil().as_ivec3() }
    }

    /// Moves it an axis and at most a voxel at a time, so that it slides along what it meets and
    /// passes through nothing. Says along which axes it was stopped.
    pub fn slide(&mut self, motion: DVec3, blocks: impl Fn(IVec3) -> bool) -> BVec3 {
        let (steps, mut stopped) = (motion.abs().max_element().ceil(), [false; 3]);
        for axis in (0..steps as u32).flat_map(|_| [1, 0, 2]) {
            stopped[axis] |= self.step(axis, motion[axis] / steps, &blocks);
        }
        stopped.into()
    }

    fn step(&mut self, axis: usize, distance: f64, blocks: impl Fn(IVec3) -> bool) -> bool {
        let mut next = self.cells();
        let (layer, room) = match distance > 0.0 {
            true => {
                (next.high[axis], f64::from(next.high[axis]) - self.low[axis] - self.size[axis])
            }
            false => (next.low[axis] - 1, self.low[axis] - f64::from(next.low[axis])),
        };
        (next.low[axis], next.high[axis]) = (layer, layer + 1);
        let room = (room - SKIN).max(0.0);
        let is_stopped = distance.abs() > room && next.cells().any(blocks);
        self.low[axis] += if is_stopped { room.copysign(distance) } else { distance };
        is_stopped
    }
}
