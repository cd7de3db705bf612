//! Which blocks are lit.

use glam::{DVec3, IVec3};

use crate::voxel::{CHUNK, Extent};

/// Along each side of the volume.
pub const BLOCKS: i32 = 4;
pub(super) const SIDE: i32 = CHUNK as i32;
/// How far the focus may go from the volume's middle before that moves. It is a little over half a
/// block, so that a step back does not move it again.
const LEASH: f64 = 37.0;

/// The voxels of a block.
pub(super) fn block_extent(block: IVec3) -> Extent {
    Extent { low: block * SIDE - SIDE / 2, high: block * SIDE + SIDE / 2 }
}

/// A cube of 4×4×4 blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// The lowest.
    pub first: IVec3,
    /// The middle of the cube whose light is shown. It moves smoothly, as the blocks do not.
    pub middle: DVec3,
    /// Half that cube's width.
    pub radius: f64,
}

impl Coverage {
    /// The one for a point, which is as near to the `last` as will do.
    pub fn around(focus: DVec3, last: Option<Self>) -> Self {
        let best = ((focus / f64::from(SIDE) + 0.5).round() - f64::from(BLOCKS / 2)).as_ivec3();
        let first = last.map_or(best, |last| {
            IVec3::select(
                (last.voxels().middle() - focus).abs().cmple(DVec3::splat(LEASH)),
                last.first,
                best,
            )
        });
        Self { first, middle: focus, radius: f64::from(BLOCKS / 2 * SIDE) - LEASH }
    }

    /// The one that has all of a box, if there is one.
    pub fn over(subject: Extent) -> Option<Self> {
        let first = (subject.low - 1 + SIDE / 2).div_euclid(IVec3::splat(SIDE));
        let voxels = Self { first, middle: DVec3::ZERO, radius: 0.0 }.voxels();
        let radius = f64::from(BLOCKS / 2 * SIDE + 12);
        subject.high.cmplt(voxels.high).all().then_some(Self {
            first,
            middle: voxels.middle(),
            radius,
        })
    }

    /// All that its blocks hold.
    pub fn voxels(self) -> Extent {
        block_extent(self.first).hull(block_extent(self.first + BLOCKS - 1))
    }

    pub(super) fn blocks(self) -> Extent {
        Extent { low: self.first, high: self.first + BLOCKS }
    }

    /// The chunks that those need.
    pub(super) fn chunks(self) -> Extent {
        Extent { low: self.first - 1, high: self.first + BLOCKS }
    }
}
