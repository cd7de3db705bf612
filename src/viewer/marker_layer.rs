//! The markers of a view: which groups are on, and how high the ground is under those that have no
//! height of their own.

use std::collections::HashMap;
use std::task::Poll;

use anyhow::Result;
use glam::{DVec3, IVec2, Vec3Swizzles};

use super::explain::Rgb;
use super::query::Query;
use super::session::Session;
use super::travel::Pin;
use crate::markers::{Marker, MarkerGroup, Markers, Vertex};
use crate::render::Surroundings;
use crate::stream::{PendingQuery, QueryPriority};

/// The colours of the groups that name none.
const COLOURS: [Rgb; 6] = [
    [72, 176, 255],
    [255, 140, 200],
    [255, 205, 70],
    [200, 130, 255],
    [80, 220, 160],
    [255, 150, 70],
];
/// The ground is looked up within this many voxels of the camera. Farther markers lie at sea level.
const GROUND_REACH: f64 = 600.0;
/// The most columns in one query.
const BATCH_SIZE: usize = 8;
/// The most heights that are remembered. Moving markers, such as players, keep asking for new ones.
const MAX_HEIGHTS: usize = 1 << 18;

/// Some columns whose heights a worker is looking up.
struct HeightQuery {
    columns: Vec<IVec2>,
    answer: PendingQuery<Vec<Option<i32>>>,
}

/// The markers, and the state of their groups.
#[derive(Default)]
pub struct MarkerLayer {
    markers: Markers,
    /// Why the latest file was refused, if it was.
    pub error: Option<String>,
    /// The groups that the user has switched on or off, by name.
    switched: HashMap<String, bool>,
    /// The colour of each group, by name. A group keeps it when the file is rewritten.
    colours: HashMap<String, Rgb>,
    /// The y of the highest voxel in each column that has been looked up.
    heights: HashMap<IVec2, Option<i32>>,
    pending: Option<HeightQuery>,
}

fn column(vertex: &Vertex) -> IVec2 {
    vertex.xz.floor().as_ivec2()
}

impl MarkerLayer {
    /// Shows the markers of a new file. If the file is bad, the last markers stay.
    pub fn update(&mut self, markers: &Result<Markers>) {
        self.error = markers.as_ref().err().map(|error| format!("{error:#}"));
        if let Ok(markers) = markers {
            self.markers = markers.clone();
            self.assign_colours();
        }
    }

    /// Gives each new group with no colour of its own the one that is least like those in use.
    fn assign_colours(&mut self) {
        let groups = &self.markers.groups;
        self.colours.retain(|name, _| groups.iter().any(|group| group.name.0 == *name));
        let own = groups.iter().filter_map(|group| Some((group.name.0.clone(), group.colour?.0)));
        self.colours.extend(own);
        for group in groups {
            let nearest = |colour: &Rgb| {
                let distance =
                    |other: &Rgb| (0..3).map(|it| u32::from(colour[it].abs_diff(other[it]))).sum();
                let distances = self.colours.values().chain([&Pin::COLOUR]).map(distance);
                distances.fold(u32::MAX, u32::min)
            };
            let farthest = COLOURS.into_iter().max_by_key(nearest).unwrap_or_default();
            self.colours.entry(group.name.0.clone()).or_insert(farthest);
        }
    }

    /// Each group, with its colour.
    pub fn groups(&self) -> impl Iterator<Item = (&MarkerGroup, Rgb)> {
        self.markers.groups.iter().map(|group| (group, self.colours[&group.name.0]))
    }

    /// Whether a group is shown.
    pub fn is_on(&self, group: &MarkerGroup) -> bool {
        self.switched.get(&group.name.0).copied().unwrap_or(!group.hidden)
    }

    /// Shows or hides the group of this name.
    pub fn switch(&mut self, name: String, is_on: bool) {
        self.switched.insert(name, is_on);
    }

    /// The markers to draw in the session's dimension, each with its colour.
    pub fn shown<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = (&'a Marker, Rgb)> {
        let dimension = session.scene().dimension_name();
        let groups = self.groups().filter(|(group, _)| self.is_on(group));
        let all =
            groups.flat_map(|(group, colour)| group.markers.iter().map(move |it| (it, colour)));
        all.filter(move |(marker, _)| marker.dimension == dimension)
    }

    /// Where a vertex is drawn.
    pub fn position(&self, vertex: &Vertex, session: &Session) -> DVec3 {
        let ground = || Some(f64::from((*self.heights.get(&column(vertex))?)?) + 1.0);
        let sea = match session.scene().surroundings {
            Surroundings::Land(sea) => sea,
            Surroundings::Model(_) | Surroundings::Void => 0.0,
        };
        DVec3::new(vertex.xz.x, vertex.y.or_else(ground).unwrap_or(sea), vertex.xz.y)
    }

    pub(super) fn forget_heights(&mut self) {
        self.heights.clear();
        self.pending = None;
    }

    pub(super) fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Looks up the ground under the nearby markers, a few at a time. A map needs no heights.
    pub(super) fn follow(&mut self, session: &Session) {
        if let Some(HeightQuery { columns, answer }) = &self.pending {
            let Poll::Ready(heights) = answer.poll() else { return };
            self.heights.extend(columns.iter().copied().zip(heights.unwrap_or_default()));
            self.pending = None;
        }
        if session.options().map.is_some() {
            return;
        }
        if self.heights.len() > MAX_HEIGHTS {
            self.heights.clear();
        }
        let eye = session.camera().position.xz();
        let is_wanted = |vertex: &Vertex| {
            vertex.y.is_none()
                && vertex.xz.distance(eye) < GROUND_REACH
                && !self.heights.contains_key(&column(vertex))
        };
        let vertices = self
            .shown(session)
            .flat_map(|(marker, _)| marker.vertices.iter().copied().chain([marker.anchor()]));
        let columns =
            Vec::from_iter(vertices.filter(is_wanted).map(|it| column(&it)).take(BATCH_SIZE));
        if !columns.is_empty() {
            let answer = session.ask(&Query::Heights(columns.clone()), QueryPriority::Background);
            self.pending = Some(HeightQuery { columns, answer });
        }
    }
}
