//! The Go to panel: coordinates, the search for markers, and their groups.

use super::ui::{Field, Ui};
use super::widget::{Button, ButtonStyle, ControlValue, Tone};
use crate::app::actions::Action;
use crate::app::{App, Host};
use crate::markers::Marker;

/// The most markers that are listed at once.
const MAX_LISTED: usize = 40;

impl<H: Host> App<H> {
    pub(super) fn go_to_panel(&mut self, ui: &mut Ui) {
        let has_markers = self.viewer.markers.groups().next().is_some();
        let field = Field {
            label: "Place",
            value: self.state.search.clone(),
            placeholder: if has_markers { "A name, X Z or X Y Z" } else { "X Z, X Y Z or a link" },
            submit: "Go",
            // A phone's keyboard would cover the markers.
            takes_focus: !(has_markers && self.environment.has_touch),
        };
        match ui.field(field) {
            Some(ControlValue::Typed(text)) => self.state.search = text,
            Some(ControlValue::Submitted(text)) => {
                self.go_to(&text);
                self.state.search = if self.state.panel.is_some() { text } else { String::new() };
            }
            _ => {}
        }
        self.ambiguity_question(ui);
        self.marker_warnings(ui);
        if has_markers && !self.state.search.trim().is_empty() {
            self.marker_list(ui);
            return;
        }
        let start = Button { label: "The start".to_owned(), ..self.button_for(Action::Home) };
        if self.viewer.selection.bounds().is_none()
            && ui.button(start.help("Where this scene opens"))
        {
            self.state.panel = None;
            self.perform(Action::Home);
        }
        if has_markers {
            self.group_switches(ui);
            self.marker_list(ui);
        }
    }

    fn marker_warnings(&self, ui: &mut Ui) {
        if let Some(error) = &self.viewer.markers.error {
            ui.text(Tone::Error, format!("The markers are not up to date: {error}"));
        }
        let mut markers = self.viewer.markers.groups().flat_map(|(group, _)| &group.markers);
        if let Some(Marker { name, dimension, .. }) =
            markers.find(|it| !self.has_dimension(&it.dimension))
        {
            ui.text(
                Tone::Dim,
                format!("{name} is not shown, because there is no dimension {dimension} here."),
            );
        }
    }

    fn ambiguity_question(&mut self, ui: &mut Ui) {
        if self.state.question.is_empty() {
            return;
        }
        ui.text(Tone::Accent, "Which do you mean?");
        ui.row(|ui| {
            for reading in self.state.question.clone() {
                if ui.button(Button::new(reading.to_string()).style(ButtonStyle::Primary)) {
                    self.state.search.clear();
                    self.go_to_destination(reading);
                }
            }
        });
    }

    /// The markers that match the search, or else those that are shown.
    fn marker_list(&mut self, ui: &mut Ui) {
        let is_searching = !self.state.search.trim().is_empty();
        let found = if is_searching {
            self.find_markers(&self.state.search)
        } else {
            self.viewer.markers.shown(&self.viewer.session).map(|(marker, _)| marker).collect()
        };
        let mut chosen: Option<Marker> = None;
        for (index, &marker) in found.iter().take(MAX_LISTED).enumerate() {
            let [x, z] = marker.anchor().xz.floor().to_array();
            let mut place = format!("x {x}, z {z}");
            if marker.dimension != self.viewer.session.scene().dimension_name() {
                place += &format!(", in {}", marker.dimension);
            }
            let button = Button::new(marker.name.to_string()).help(place).style(ButtonStyle::Item);
            if ui.button_with_id(&format!("{index} {}", marker.name), button) {
                chosen = Some(marker.clone());
            }
        }
        if found.len() > MAX_LISTED {
            ui.text(
                Tone::Dim,
                format!("Type a name to find any of {} more.", found.len() - MAX_LISTED),
            );
        }
        if let Some(marker) = chosen {
            self.state.search.clear();
            self.go_to_marker(&marker);
        }
    }

    fn group_switches(&mut self, ui: &mut Ui) {
        ui.heading("Markers to show");
        let layer = &mut self.viewer.markers;
        let mut switched = None;
        let groups = ui.collect("groups", |ui| {
            for (group, colour) in layer.groups() {
                let count = group.markers.len().to_string();
                if let Some(is_on) =
                    ui.switch_with_note(&group.name.0, "", layer.is_on(group), count, Some(colour))
                {
                    switched = Some((group.name.0.clone(), is_on));
                }
            }
        });
        for widget in groups {
            ui.add(widget);
        }
        if let Some((name, is_on)) = switched {
            layer.switch(name, is_on);
        }
    }
}
