//! The direction and colours of the sun and sky through the day. Colours are linear RGB.

use glam::{Vec3, Vec3Swizzles, Vec4};

use crate::render::{Camera, Settings};

/// The sun and sky of one frame.
#[derive(Clone, Copy)]
pub(crate) struct Daylight {
    /// The unit vector towards the sun, or by night the moon.
    pub direction: Vec3,
    pub colour: Vec3,
    pub zenith: Vec3,
    pub horizon: Vec3,
    /// The colour that is added to the sky near the sun or moon.
    pub glow: Vec3,
    pub exposure: f32,
    /// How dark it is, from 0 by day to 1 by night.
    pub night: f32,
    /// The density of mist at sea level. Light that crosses one voxel of mist is multiplied by
    /// `2^-mist`.
    pub mist: f32,
    /// The brightness of light shafts (god rays).
    pub shafts: f32,
    is_studio: bool,
}

/// In studio lighting, the share of a top face's light that is ambient. The key light gives the
/// rest.
const STUDIO_AMBIENT: f32 = 0.48;

/// A keyframe of the day: the sine of the sun's elevation; the colours of the light, zenith,
/// horizon and glow; and the exposure.
type Keyframe = (f32, [[f32; 3]; 4], f32);

/// The keyframes, from night to noon. The light is black where it switches from moon to sun, so
/// that the switch is not visible.
const KEYFRAMES: [Keyframe; 6] = [
    (
        -0.3,
        [[0.09, 0.13, 0.22], [0.004, 0.008, 0.026], [0.022, 0.034, 0.07], [0.01, 0.014, 0.025]],
        2.6,
    ),
    (-0.04, [[0.0, 0.0, 0.0], [0.025, 0.045, 0.14], [0.16, 0.15, 0.24], [0.0, 0.0, 0.0]], 2.0),
    (0.02, [[1.1, 0.32, 0.1], [0.05, 0.1, 0.28], [0.38, 0.29, 0.36], [1.1, 0.34, 0.05]], 1.45),
    (0.14, [[2.1, 1.05, 0.42], [0.07, 0.16, 0.42], [0.52, 0.46, 0.52], [1.0, 0.46, 0.1]], 1.1),
    (0.38, [[2.0, 1.72, 1.38], [0.09, 0.25, 0.68], [0.56, 0.68, 0.86], [0.42, 0.3, 0.14]], 0.85),
    (0.9, [[1.8, 1.7, 1.52], [0.09, 0.27, 0.76], [0.56, 0.72, 0.94], [0.26, 0.22, 0.14]], 0.74),
];

impl Daylight {
    pub fn new(settings: &Settings, camera: &Camera) -> Self {
        let light =
            if settings.studio { Self::studio(camera) } else { Self::at_hour(settings.hour) };
        Self {
            direction: light.direction.rotate_y(-settings.sun_rotation.to_radians()),
            exposure: light.exposure * settings.exposure.exp2(),
            ..light
        }
    }

    /// Studio lighting: a white light over the viewer's left shoulder, under which a top face that
    /// is not in shadow has exactly its material's colour.
    fn studio(camera: &Camera) -> Self {
        let direction =
            -Camera { yaw: camera.yaw + 58.0, pitch: -46.0, ..*camera }.forward().as_vec3();
        Self {
            direction,
            colour: Vec3::splat((1.0 - STUDIO_AMBIENT) / direction.y),
            zenith: Vec3::new(0.26, 0.45, 0.8),
            horizon: Vec3::new(0.7, 0.78, 0.88),
            glow: Vec3::ZERO,
            exposure: 1.0,
            night: 0.0,
            mist: 0.0,
            shafts: 0.0,
            is_studio: true,
        }
    }

    /// The daylight at an hour from 0 to 24. The sun rises towards +x at 6, crosses the +z half of
    /// the sky, and sets at 18.
    pub fn at_hour(hour: f32) -> Self {
        let (west, high) = ((hour - 12.0) * 15.0).to_radians().sin_cos();
        let sun = Vec3::new(-west, 0.82 * high, 0.3 + 0.3 * high).normalize();
        let after =
            KEYFRAMES.iter().position(|key| key.0 > sun.y).unwrap_or(KEYFRAMES.len() - 1).max(1);
        let from = KEYFRAMES[after - 1];
        let to = KEYFRAMES[after];
        let share = ((sun.y - from.0) / (to.0 - from.0)).clamp(0.0, 1.0);
        let [colour, zenith, horizon, glow] =
            [0, 1, 2, 3].map(|part| Vec3::from(from.1[part]).lerp(to.1[part].into(), share));
        let is_night = after == 1;
        let lowness = (1.0 - 2.2 * sun.y.max(0.0)).max(0.0);
        let morning = 0.5 - 0.5 * west;
        Self {
            direction: if is_night { Vec3::new(-sun.x, -sun.y, 0.45).normalize() } else { sun },
            colour,
            zenith,
            horizon,
            glow,
            exposure: from.2 + (to.2 - from.2) * share,
            night: if is_night { 1.0 - share } else { 0.0 },
            mist: 0.00022 + 0.0034 * lowness * (0.2 + 0.8 * morning),
            shafts: 0.5 * lowness * (0.6 + 0.4 * morning),
            is_studio: false,
        }
    }

    /// The light on a face with the given normal: ambient light from sky and ground in xyz, and the
    /// sun's N·L in w.
    pub fn face_light(&self, normal: Vec3) -> Vec4 {
        let n_dot_l = normal.dot(self.direction).max(0.0);
        if self.is_studio {
            let sideways = 0.06 * normal.xz().dot(self.direction.xz().perp()) - 0.04;
            return Vec3::splat(
                STUDIO_AMBIENT + if normal.y == 0.0 { sideways } else { 0.07 * (normal.y - 1.0) },
            )
            .extend(n_dot_l);
        }
        let sky = 0.74 * self.zenith.lerp(self.horizon, 0.62) + 0.12 * self.glow;
        let sunlit_ground = self.colour * Vec3::new(0.13, 0.12, 0.08) * self.direction.y.max(0.15);
        // Faces that point towards the sun are a little brighter, so that no two sides of a voxel
        // are equally bright.
        let lean = 1.0
            + 0.2 * normal.xz().dot(self.direction.xz())
            + 0.2 * (normal.x.abs() - normal.z.abs());
        let ambient = (1.3 * sunlit_ground + 0.5 * sky).lerp(sky, 0.5 + 0.5 * normal.y) * lean;
        ambient.extend(n_dot_l)
    }

    /// The colour that deep water scatters towards the camera.
    pub fn water_colour(&self) -> Vec3 {
        let above = self.face_light(Vec3::Y);
        (above.truncate() + 0.5 * above.w * self.colour) * Vec3::new(0.008, 0.085, 0.15)
    }
}
