//! How fine the world is at each distance, and how that gives way to the memory budget.

use glam::DVec3;

use super::tree::Admission;

/// Levels in the deepest octree.
pub(super) const LEVELS: usize = 26;

/// How much of the world is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The view distance in voxels, along the ground.
    pub distance: f64,
    /// Voxels this near are full size. At a distance d beyond, a cell is at most `2d / detail` wide.
    pub detail: f64,
    /// The most bytes of meshes.
    pub budget: u64,
}

impl Range {
    /// The view distance from a point. It grows with height, so that the ground fills the view.
    pub fn reach(self, eye: DVec3) -> f64 {
        self.distance.max((4.0 * (eye.y - 512.0)).min(4_194_304.0))
    }
}

/// The distances that one update works to.
pub(super) struct Plan {
    pub reach: f64,
    /// A chunk nearer than the entry for its level is replaced by its children.
    pub split: [f64; LEVELS],
    /// Coarser chunks, which free memory, go ahead of finer ones, which would only be refused.
    pub merge_first: bool,
}

/// Lowers the detail, one step at a time, until the meshes fit.
#[derive(Default)]
pub(super) struct Governor {
    squeeze: u32,
    /// The last step was towards more detail.
    relaxed: bool,
    /// Where more detail was tried and did not fit. It is not tried again nearby.
    refused_at: Option<DVec3>,
    /// The budget that the store has turned out to have.
    store_limit: Option<u64>,
    /// Nothing is split any more, so a further step would change nothing.
    exhausted: bool,
    /// A mesh has been refused, and memory has not settled since.
    crowded: bool,
}

impl Governor {
    pub fn budget(&self, range: Range) -> u64 {
        range.budget.min(self.store_limit.unwrap_or(u64::MAX))
    }

    /// Takes note of what became of a mesh, with so many bytes in the store.
    pub fn note(&mut self, admission: Admission, bytes: u64) {
        self.crowded |= admission >= Admission::Refused;
        if admission == Admission::StoreFull {
            self.store_limit = Some(bytes / 8 * 7);
        }
    }

    pub fn is_squeezed(&self) -> bool {
        self.squeeze > 0
    }

    /// Lets more detail be tried again, after a change of settings.
    pub fn reconsider(&mut self) {
        (self.relaxed, self.refused_at) = (false, None);
    }

    /// Far detail goes first: the levels crowd inwards. Then the full-size region shrinks, and
    /// last of all the finest levels are given up.
    pub fn plan(&mut self, range: Range, eye: DVec3) -> Plan {
        const CROWDING_STEPS: u32 = 10;
        let growth =
            2.0 - 0.8 * f64::from(self.squeeze.min(CROWDING_STEPS)) / f64::from(CROWDING_STEPS);
        let (mut nearest, mut finest) = (range.detail, 0);
        for _ in CROWDING_STEPS..self.squeeze {
            if nearest > 8.0 { nearest *= 0.75 } else { finest += 1 }
        }
        self.exhausted = finest >= LEVELS;
        let split =
            |level| if level > finest { nearest * growth.powi(level as i32 - 1) } else { 0.0 };
        Plan {
            reach: range.reach(eye),
            split: std::array::from_fn(split),
            merge_first: self.crowded,
        }
    }

    /// Takes a step if one is due, and says whether the plan stands.
    pub fn adjust(
        &mut self,
        state: Admission,
        idle: bool,
        bytes: u64,
        range: Range,
        eye: DVec3,
    ) -> bool {
        if self.refused_at.is_some_and(|place| place.distance(eye) > 500.0) {
            self.refused_at = None;
        }
        self.crowded &= state != Admission::Settled;
        let roomy = bytes < self.budget(range) / 10 * 7;
        match state {
            Admission::Settled
                if idle && roomy && self.squeeze > 0 && self.refused_at.is_none() =>
            {
                (self.squeeze, self.relaxed) = (self.squeeze - 1, true);
                false
            }
            Admission::Settled | Admission::Freeing => true,
            _ if self.exhausted => true,
            _ => {
                if std::mem::take(&mut self.relaxed) {
                    self.refused_at = Some(eye);
                }
                self.squeeze += 1;
                false
            }
        }
    }
}
