//! A smooth flight through some views, at an even pace.
//!
//! The camera follows a centripetal Catmull-Rom spline, which makes no loops. Its angles and the light follow
//! monotone cubics in time, which never overshoot a view.

use std::path::PathBuf;

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The number of straight steps with which the spline between two views is measured.
const STEPS: usize = 256;
/// Two views that are nearer than this, in voxels, are at the same place.
const SAME_PLACE: f64 = 0.02;

/// One view of a flight. A field that is `None` has the value that the picture would have without a flight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// The camera's position.
    pub position: DVec3,
    /// The camera's yaw and pitch, in degrees.
    pub look: (f64, f64),
    /// The vertical field of view, in degrees.
    pub fov: Option<f64>,
    /// The time of day, from 0 to 24.
    pub hour: Option<f32>,
    /// How far the sun's path is turned, in degrees.
    pub sun: Option<f32>,
    /// The exposure, in stops.
    pub exposure: Option<f32>,
}

/// An animation that passes through some views.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flight {
    /// The file that the views were read from.
    pub file: PathBuf,
    /// At least two views.
    pub views: Vec<Waypoint>,
    /// How long the flight takes.
    pub seconds: f64,
    /// The number of frames in a second.
    pub fps: u16,
    /// Whether each frame is a numbered file in a folder.
    pub is_to_folder: bool,
}

/// The way from one view to the next, as points that are evenly spaced along the spline's parameter.
struct Leg {
    points: Vec<DVec3>,
    /// The distance along the way to each point.
    distances: Vec<f64>,
}

impl Leg {
    /// The leg from `start` to `end`. `before` and `after` are the places next to those.
    fn new([before, start, end, after]: [DVec3; 4]) -> Self {
        // With no place before or after, or the same one, the spline runs straight on.
        let before = if before.distance(start) < SAME_PLACE { 2.0 * start - end } else { before };
        let after = if after.distance(end) < SAME_PLACE { 2.0 * end - start } else { after };
        let knot = |from: DVec3, to: DVec3| from.distance(to).sqrt().max(1e-9);
        let tangent = |a: DVec3, b: DVec3, c: DVec3| {
            let [first, second] = [knot(a, b), knot(b, c)];
            ((b - a) / first - (c - a) / (first + second) + (c - b) / second) * knot(start, end)
        };
        let tangents = [tangent(before, start, end), tangent(start, end, after)];
        let points = Vec::from_iter((0..=STEPS).map(|step| {
            let [to_end, by_first, by_second] = hermite_weights(step as f64 / STEPS as f64);
            start.lerp(end, to_end) + by_first * tangents[0] + by_second * tangents[1]
        }));
        let distances = running_sums(points.windows(2).map(|pair| pair[0].distance(pair[1])));
        Self { points, distances }
    }

    fn length(&self) -> f64 {
        self.distances[STEPS]
    }

    /// The point that is a `share` of the leg's length along it.
    fn point(&self, share: f64) -> DVec3 {
        let (step, share) = locate(&self.distances, share * self.length());
        self.points[step].lerp(self.points[step + 1], share)
    }
}

/// The weights of a cubic Hermite curve's end, and of its tangents at the start and at the end.
fn hermite_weights(t: f64) -> [f64; 3] {
    [t * t * (3.0 - 2.0 * t), t * (1.0 - t) * (1.0 - t), t * t * (t - 1.0)]
}

/// 0, and then the sum of the lengths up to each.
fn running_sums(lengths: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0];
    for length in lengths {
        sums.push(sums[sums.len() - 1] + length);
    }
    sums
}

/// The interval of some ascending `marks` that has `value`, and how far through that it is, from 0 to 1.
fn locate(marks: &[f64], value: f64) -> (usize, f64) {
    let index = marks.partition_point(|&mark| mark <= value).clamp(1, marks.len() - 1) - 1;
    (index, ((value - marks[index]) / (marks[index + 1] - marks[index]).max(1e-300)).min(1.0))
}

/// The value at `time` of a monotone cubic that has the `values` at the `times`.
fn ease(times: &[f64], values: &[f64], time: f64) -> f64 {
    let slope = |leg: usize| (values[leg + 1] - values[leg]) / (times[leg + 1] - times[leg]);
    let tangent = |view: usize| {
        let [before, after] = [slope(view.saturating_sub(1)), slope(view.min(times.len() - 2))];
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let (leg, share) = locate(times, time);
    let [to_end, by_first, by_second] = hermite_weights(share);
    let duration = times[leg + 1] - times[leg];
    values[leg]
        + to_end * (values[leg + 1] - values[leg])
        + duration * (by_first * tangent(leg) + by_second * tangent(leg + 1))
}

/// Adds whole periods to each value, so that it is reached from the one before by the shorter way round.
fn unwrapped(mut values: Vec<f64>, period: f64) -> Vec<f64> {
    for index in 1..values.len() {
        let periods = (values[index] - values[index - 1]) / period;
        // Exactly half a period goes forwards, as from 6 o'clock to 18.
        values[index] -= period * (periods - 0.5).ceil();
    }
    values
}

impl Flight {
    /// The view of each frame, with no field `None`. The first and the last are the flight's own. `defaults`
    /// has a value for every field.
    pub(super) fn frames(&self, defaults: Waypoint) -> Vec<Waypoint> {
        let place = |index: usize| self.views[index.min(self.views.len() - 1)].position;
        let legs = Vec::from_iter(
            (0..self.views.len() - 1)
                .map(|leg| Leg::new([leg.saturating_sub(1), leg, leg + 1, leg + 2].map(place))),
        );
        // A turn on the spot takes as long as a leg that moves does on average.
        let moves =
            Vec::from_iter(legs.iter().map(Leg::length).filter(|&length| length >= SAME_PLACE));
        let mean =
            if moves.is_empty() { 1.0 } else { moves.iter().sum::<f64>() / moves.len() as f64 };
        let times = running_sums(
            legs.iter().map(|leg| if leg.length() < SAME_PLACE { mean } else { leg.length() }),
        );

        let values = |field: fn(&Waypoint) -> Option<f64>| {
            Vec::from_iter(
                self.views.iter().map(|view| field(view).or(field(&defaults)).unwrap_or_default()),
            )
        };
        let curves = [
            unwrapped(values(|view| Some(view.look.0)), 360.0),
            values(|view| Some(view.look.1)),
            values(|view| view.fov),
            unwrapped(values(|view| view.hour.map(f64::from)), 24.0),
            unwrapped(values(|view| view.sun.map(f64::from)), 360.0),
            values(|view| view.exposure.map(f64::from)),
        ];
        let count = (self.seconds * f64::from(self.fps)).round().max(2.0) as u32;
        let frame = |frame: u32| {
            let time = times[legs.len()] * f64::from(frame) / f64::from(count - 1);
            let (leg, share) = locate(&times, time);
            let [yaw, pitch, fov, hour, sun, exposure] =
                curves.each_ref().map(|values| ease(&times, values, time));
            Waypoint {
                position: legs[leg].point(share),
                look: (yaw.rem_euclid(360.0), pitch),
                fov: Some(fov),
                hour: Some(hour.rem_euclid(24.0) as f32),
                sun: Some(sun as f32),
                exposure: Some(exposure as f32),
            }
        };
        (0..count).map(frame).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(position: [f64; 3], yaw: f64, hour: f32) -> Waypoint {
        Waypoint {
            position: position.into(),
            look: (yaw, -10.0),
            fov: None,
            hour: Some(hour),
            sun: None,
            exposure: None,
        }
    }

    fn frames(views: &[Waypoint]) -> Vec<Waypoint> {
        let flight = Flight {
            file: PathBuf::new(),
            views: views.to_vec(),
            seconds: 10.0,
            fps: 100,
            is_to_folder: false,
        };
        flight.frames(Waypoint { fov: Some(50.0), ..views[0] })
    }

    #[test]
    fn the_camera_passes_every_view_at_an_even_pace_and_with_no_kink() {
        let places = [[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [200.0, 30.0, 80.0], [210.0, 30.0, 150.0]];
        let frames = frames(&places.map(|place| view(place, 0.0, 12.0)));
        let steps =
            Vec::from_iter(frames.windows(2).map(|pair| pair[1].position - pair[0].position));
        assert!(
            frames[0].position == DVec3::ZERO
                && frames[999].position.abs_diff_eq(places[3].into(), 1e-9)
        );
        for pair in steps.windows(2) {
            assert!((pair[1].length() / steps[0].length() - 1.0).abs() < 0.002);
            assert!(pair[0].angle_between(pair[1]) < 0.05);
        }
        for place in places.map(DVec3::from) {
            assert!(frames.iter().any(|frame| frame.position.distance(place) < steps[0].length()));
        }
    }

    #[test]
    fn a_turn_on_the_spot_and_the_clock_take_the_shorter_way_round() {
        let frames = frames(&[view([5.0; 3], 350.0, 23.0), view([5.0; 3], 30.0, 3.0)]);
        let middle = frames[500];
        assert!((middle.look.0 - 10.0).abs() < 0.1 && (middle.hour.unwrap() - 1.0).abs() < 0.01);
        assert!(
            frames
                .iter()
                .all(|it| it.position.abs_diff_eq(DVec3::splat(5.0), 1e-9) && it.fov == Some(50.0))
        );
    }
}
