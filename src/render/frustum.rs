//! Boxes, and whether a projection can see them.

use glam::{Mat4, Vec3A, Vec4};

/// A box, relative to the camera that culls.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Bounds {
    /// The part that it shares with another.
    pub fn within(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        low.cmple(high).all().then_some(Self { low, high })
    }

    /// With a margin on every side.
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn distance(self) -> f32 {
        self.low.max(-self.high).max(Vec3A::ZERO).length()
    }
}

/// The four side planes of a projection, turned so that one vector holds a coefficient of each.
#[derive(Clone, Copy)]
pub(super) struct Frustum([Vec4; 4]);

impl Frustum {
    pub fn of(projection: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| projection.row(row));
        let planes = Mat4::from_cols(w + x, w - x, w + y, w - y).transpose();
        Self([planes.x_axis, planes.y_axis, planes.z_axis, planes.w_axis])
    }

    #[inline]
    pub fn touches(&self, Bounds { low, high }: Bounds) -> bool {
        let [x, y, z, w] = self.0;
        let farthest = |plane: Vec4, low: f32, high: f32| (plane * low).max(plane * high);
        let inside = farthest(x, low.x, high.x)
            + farthest(y, low.y, high.y)
            + farthest(z, low.z, high.z)
            + w;
        inside.cmpge(Vec4::ZERO).all()
    }
}
