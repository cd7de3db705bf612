//! The icons, as lines on a grid of 24 by 24. Both hosts draw the same lines.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Serialize, Serializer};

/// A small picture on a button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Icon {
    Open,
    Fly,
    Walk,
    Orbit,
    Map,
    Select,
    Export,
    Settings,
    Help,
    Pin,
    Explain,
    Close,
    Up,
    Down,
}

fn line(points: &[[u8; 2]]) -> Vec<Vec2> {
    points.iter().map(|point| Vec2::from(point.map(f32::from))).collect()
}

fn ellipse(centre: [u8; 2], radii: Vec2) -> Vec<Vec2> {
    let centre = Vec2::from(centre.map(f32::from));
    (0..=20u8).map(|step| centre + radii * Vec2::from_angle(TAU * f32::from(step) / 20.0)).collect()
}

fn circle(centre: [u8; 2], radius: f32) -> Vec<Vec2> {
    ellipse(centre, Vec2::splat(radius))
}

impl Icon {
    /// The side of the grid.
    pub const SIZE: f32 = 24.0;

    /// The icon's polylines.
    #[rustfmt::skip]
    pub fn lines(self) -> Vec<Vec<Vec2>> {
        match self {
            Self::Open => vec![line(&[[3, 5], [9, 5], [11, 8], [21, 8], [21, 19], [3, 19], [3, 5]])],
            Self::Fly => vec![line(&[[21, 3], [3, 11], [10, 14], [13, 21], [21, 3]]), line(&[[10, 14], [21, 3]])],
            Self::Walk => vec![
                circle([13, 4], 1.7),
                line(&[[12, 8], [11, 14], [15, 17], [15, 22]]),
                line(&[[11, 14], [7, 22]]),
                line(&[[6, 12], [8, 9], [12, 8], [15, 11], [18, 12]]),
            ],
            Self::Orbit => vec![ellipse([12, 12], Vec2::new(10.0, 5.5)), circle([12, 12], 2.0)],
            Self::Map => vec![
                line(&[[3, 6], [9, 4], [15, 6], [21, 4], [21, 18], [15, 20], [9, 18], [3, 20], [3, 6]]),
                line(&[[9, 4], [9, 18]]),
                line(&[[15, 6], [15, 20]]),
            ],
            Self::Select => vec![
                line(&[[4, 9], [4, 4], [9, 4]]),
                line(&[[15, 4], [20, 4], [20, 9]]),
                line(&[[20, 15], [20, 20], [15, 20]]),
                line(&[[9, 20], [4, 20], [4, 15]]),
            ],
            Self::Export => vec![
                line(&[[12, 3], [12, 15]]),
                line(&[[7, 10], [12, 15], [17, 10]]),
                line(&[[4, 16], [4, 20], [20, 20], [20, 16]]),
            ],
            Self::Settings => vec![
                line(&[[3, 7], [6, 7]]), circle([9, 7], 2.7), line(&[[12, 7], [21, 7]]),
                line(&[[3, 17], [12, 17]]), circle([15, 17], 2.7), line(&[[18, 17], [21, 17]]),
            ],
            Self::Help => vec![
                circle([12, 12], 9.5),
                line(&[[9, 10], [10, 8], [12, 7], [14, 8], [15, 10], [12, 12], [12, 14]]),
                circle([12, 17], 0.3),
            ],
            Self::Pin => vec![
                line(&[[12, 22], [6, 13], [5, 9], [6, 6], [9, 3], [15, 3], [18, 6], [19, 9], [18, 13], [12, 22]]),
                circle([12, 10], 2.3),
            ],
            Self::Explain => vec![
                line(&[[4, 4], [20, 4], [20, 20], [4, 20], [4, 4]]),
                line(&[[4, 13], [20, 13]]),
                line(&[[13, 4], [13, 13]]),
                line(&[[9, 13], [9, 20]]),
            ],
            Self::Close => vec![line(&[[6, 6], [18, 18]]), line(&[[18, 6], [6, 18]])],
            Self::Up => vec![line(&[[6, 15], [12, 9], [18, 15]])],
            Self::Down => vec![line(&[[6, 9], [12, 15], [18, 9]])],
        }
    }
}

/// An icon is serialised as the data of an SVG path.
impl Serialize for Icon {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut path = String::new();
        for line in self.lines() {
            path.push('M');
            path.extend(line.iter().map(|point| format!("{:.1} {:.1} ", point.x, point.y)));
        }
        serializer.serialize_str(&path)
    }
}
