//! Going to what the user has typed or pasted: coordinates, a link, a command, or a marker.

use anyhow::anyhow;
use glam::{DVec2, DVec3};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::destination::{Destination, Place};
use super::interface::PanelKind;
use super::opening::{Arrival, Goal};
use super::{App, Host, Platform};
use crate::flags::Address;
use crate::jobs::shown_scene;
use crate::markers::Marker;
use crate::scene::{SceneLocation, SceneRequest};
use crate::viewer::{OptionOverrides, Pin, Position, Start};

/// Text in lower case and without its accents.
fn searchable(text: &str) -> String {
    text.to_lowercase().nfd().filter(|&letter| !is_combining_mark(letter)).collect()
}

impl<H: Host> App<H> {
    /// Goes to the coordinates, the link, the command or the marker in some text.
    pub fn go_to(&mut self, text: &str) {
        self.wake();
        self.state.question.clear();
        if let Some(address) = Address::from_text(text) {
            self.open_view(address);
            return;
        }
        let mut readings = Destination::parse(text);
        if readings.len() > 1 {
            self.state.question = readings;
            self.open_panel(PanelKind::GoTo);
        } else if let Some(destination) = readings.pop() {
            self.go_to_destination(destination);
        } else if let Some(marker) = self.find_markers(text).first().copied().cloned() {
            self.go_to_marker(&marker);
        } else if self.viewer.markers.groups().next().is_some() {
            let error = anyhow!("No marker has that name. You can also give X Z, X Y Z or a link");
            self.viewer.notices.set_errors([error]);
        } else {
            self.viewer.notices.set_errors([anyhow!(
                "That is no place to go to. Give X Z or X Y Z, a link, or what F3+C copies in the game"
            )]);
        }
    }

    /// The markers whose names contain some text, in any case and with any accents. Those that start with it come first.
    pub(super) fn find_markers(&self, text: &str) -> Vec<&Marker> {
        let text = searchable(text.trim());
        let markers = self.viewer.markers.groups().flat_map(|(group, _)| &group.markers);
        let ranked = markers.filter(|it| !text.is_empty() && self.has_dimension(&it.dimension));
        let mut ranked = Vec::from_iter(ranked.filter_map(|marker| {
            let name = searchable(&marker.name.0);
            Some(((name.find(&text)? > 0, name.len()), marker))
        }));
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, marker)| marker).collect()
    }

    /// Whether the scene is in this dimension, or its world has it.
    pub(super) fn has_dimension(&self, name: &str) -> bool {
        let scene = self.viewer.session.scene();
        scene.dimension_name() == name
            || scene.dimensions.iter().any(|(_, all)| all.iter().any(|other| other == name))
    }

    pub(super) fn go_to_marker(&mut self, marker: &Marker) {
        let anchor = marker.anchor();
        let name = marker.name.to_string();
        let place = match anchor.y {
            Some(y) => Place::Point(DVec3::new(anchor.xz.x, y, anchor.xz.y), name),
            None => Place::Ground(anchor.xz, name),
        };
        self.go_to_destination(Destination { place, dimension: Some(marker.dimension.clone()) });
    }

    pub(super) fn go_to_destination(&mut self, Destination { place, dimension }: Destination) {
        self.state.question.clear();
        self.state.panel.take_if(|&mut panel| panel == PanelKind::GoTo);
        let scene = self.viewer.session.scene();
        let has_dimensions = scene.dimensions.as_ref().is_some_and(|(_, all)| !all.is_empty());
        match dimension.filter(|_| has_dimensions).and_then(|it| self.request.for_dimension(&it)) {
            Some(request) => self.open(Goal::Scene(Arrival::Place(place)), request),
            None => {
                self.viewer.notices.set_errors([]);
                self.go_to_place(place);
            }
        }
    }

    pub(super) fn go_to_place(&mut self, place: Place) {
        match place {
            Place::Ground(xz, name) => self.viewer.visit(xz, name),
            Place::Point(point, name) => self.viewer.visit_point(point, name),
            Place::Eye(position, look) => {
                self.viewer.go_to(Start { position: Some(Position::Exactly(position)), look })
            }
        }
    }

    /// Flies to the pin, and leaves the map.
    pub(super) fn go_to_pin(&mut self) {
        if let Some(Pin { voxel, name }) = self.viewer.pin.clone() {
            self.viewer.land(DVec2::new(voxel.x.into(), voxel.z.into()), name);
        }
    }

    /// Shows the view in a link or a command, after opening its scene if that is another.
    fn open_view(&mut self, address: Address) {
        self.state.panel.take_if(|&mut panel| panel == PanelKind::GoTo);
        self.viewer.notices.set_errors([]);
        match self.scene_of(&address.request) {
            Some(request) => self.open(Goal::Scene(Arrival::View(Box::new(address))), request),
            None => self.show_view(address),
        }
    }

    /// The request for the scene that a link or a command has `asked` for, or `None` if that is the
    /// present scene.
    fn scene_of(&self, asked: &SceneRequest) -> Option<SceneRequest> {
        let scene = self.viewer.session.scene();
        let shown = shown_scene(&self.request, &self.viewer, None);
        let location = match &asked.location {
            _ if self.is_visitor => None,
            SceneLocation::Terrain => asked
                .seed
                .filter(|&seed| Some(seed) != scene.seed())
                .map(|_| SceneLocation::Terrain),
            // A page cannot open a path, so the view is applied to the scene that it has.
            SceneLocation::File(path) if H::PLATFORM == Platform::Web || !path.exists() => None,
            other => Some(other.clone()).filter(|_| asked.path() != shown.path()),
        };
        let is_other = location.is_some();
        let mut request =
            self.request.for_location(location.unwrap_or(self.request.location.clone()));
        request.crop = asked.crop;
        if is_other {
            request.seed = asked.seed;
            request.dimension = asked.dimension.clone();
            request.frame = asked.frame;
            request.spacing = asked.spacing;
            return Some(request);
        }
        // The window has its terrain's file locked, and so cannot open it twice.
        if scene.can_edit {
            return None;
        }
        request.seed = scene.seed();
        request.dimension = asked.dimension.clone().filter(|_| scene.dimensions.is_some());
        request.frame = asked.frame.filter(|_| scene.poses.is_some());
        request.spacing = asked.spacing.filter(|_| scene.contents.array.is_some());
        let is_same = self.request.is_in_dimension(request.dimension.as_deref())
            && (request.frame, request.crop) == (self.request.frame, self.request.crop)
            && request.spacing == self.request.spacing;
        (!is_same).then_some(request)
    }

    /// Takes the camera and the look of the picture from an address. What only affects speed stays.
    pub(super) fn show_view(&mut self, Address { setup, stance, pin, problems, .. }: Address) {
        let own = &self.viewer.choices;
        self.viewer.choices = OptionOverrides {
            preferences: own.preferences.clone().overridden_by(&setup.choices.preferences),
            distance: setup.choices.distance.or(own.distance),
            detail: setup.choices.detail.or(own.detail),
            scale: own.scale,
            speed: own.speed,
            ..setup.choices
        };
        self.viewer.selection.clear();
        self.viewer.start_at(setup.start, stance);
        self.viewer.resume(stance);
        self.viewer.pin = pin.map(|voxel| Pin { voxel, name: String::new() });
        if !problems.is_empty() {
            self.viewer.notices.set_errors(problems.into_iter().map(anyhow::Error::msg));
        }
        log::info!("view applied");
    }
}
