//! Tests of the interface that the window and the page share, with no window and no GPU. They use its
//! controls by their labels, as a user does.

mod learning;
mod markers;
mod places;
mod scenes;
mod selecting;
mod settings;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bitvox::internal::interface::{ControlInput, ControlValue, Shape, Widget};
use bitvox::internal::*;
use glam::{DVec3, Vec2};

use crate::stream_harness::{source_from_fn, until, workers};

const SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const MIDDLE: Vec2 = Vec2::new(640.0, 360.0);

/// A host that opens scenes at once, and records what else it is asked to do.
#[derive(Default)]
struct TestHost {
    jobs: Vec<JobSpec>,
    has_cancelled: bool,
    clipboard: String,
    is_mouse_captured: bool,
    has_quit: bool,
}

impl Host for TestHost {
    const PLATFORM: Platform = Platform::Desktop;

    fn open_scene(&mut self, task: OpenTask) -> Option<OpenOutcome> {
        Some(task.run(|request, _| Scene::open(request)))
    }

    fn scene_shown(&mut self, _: Transition, _: &SceneRequest, _: &mut Viewer) {}

    fn start_job(&mut self, job: JobSpec, _: &Viewer) {
        self.jobs.push(job);
    }

    fn cancel_job(&mut self) {
        self.has_cancelled = true;
    }

    fn write_clipboard(&mut self, text: String) {
        self.clipboard = text;
    }

    fn is_mouse_captured(&self) -> bool {
        self.is_mouse_captured
    }

    fn capture_mouse(&mut self) {
        self.is_mouse_captured = true;
    }

    fn release_mouse(&mut self) {
        self.is_mouse_captured = false;
    }

    fn quit(&mut self, _: &mut Viewer) {
        self.has_quit = true;
    }
}

/// The application, and a user's ways of working it.
struct Screen {
    app: App<TestHost>,
}

/// A request like the page's, which writes nothing and uses no installed game.
fn request_for(location: SceneLocation) -> SceneRequest {
    let packs = Packs { game: Some(false), paths: Vec::new() };
    SceneRequest { location, packs, files: Some(Arc::new(Disk)), ..SceneRequest::default() }
}

/// A control's label and its id.
fn label_and_id(widget: &Widget) -> Option<(&str, &str)> {
    Some(match widget {
        Widget::Button(button) => (button.name.as_ref().unwrap_or(&button.label), &button.id),
        Widget::Switch { label, id, .. }
        | Widget::Number { label, id, .. }
        | Widget::Fold { label, id, .. } => (label, id),
        Widget::Choice { label, id, .. }
        | Widget::Slider { label, id, .. }
        | Widget::Field { label, id, .. } => (label, id),
        _ => return None,
    })
}

/// The text that a widget shows.
fn text_of(widget: &Widget) -> String {
    match widget {
        Widget::Text { text, .. } | Widget::Progress { text, .. } => text.clone(),
        Widget::Figure { label, value, .. } => format!("{value} {label}"),
        Widget::Hint { keys, text } => format!("{keys} {text}"),
        Widget::Table { rows, .. } => {
            String::from_iter(rows.iter().map(|row| row.cells.join(" | ") + "\n"))
        }
        _ => label_and_id(widget).unwrap_or_default().0.to_owned(),
    }
}

impl Screen {
    fn new(scene: Scene, request: SceneRequest, start: Start) -> Self {
        let choices = OptionOverrides {
            distance: Some(200.0),
            detail: Some(16.0),
            ..OptionOverrides::default()
        };
        let setup = Setup { choices, start, size: SIZE.as_uvec2(), workers: workers(2) };
        let viewer = Viewer::new(Gpu::noop(), scene, setup).unwrap();
        let environment = Environment { size: SIZE, has_touch: false, can_capture_mouse: true };
        Self { app: App::new(TestHost::default(), viewer, request, environment) }
    }

    fn open(location: SceneLocation) -> Self {
        let request = request_for(location);
        let mut screen = Self::new(Scene::open(&request).unwrap(), request, Start::default());
        screen.settle();
        screen
    }

    fn terrain() -> Self {
        Self::open(SceneLocation::Terrain)
    }

    fn file(path: &Path) -> Self {
        Self::open(SceneLocation::File(path.to_owned()))
    }

    /// A view straight down on flat ground, whose top voxels are at y = −1. From a height of 20, one
    /// voxel is 25.7 pixels wide.
    fn above_flat_ground(position: [f64; 3]) -> Self {
        let scene = Scene::new(source_from_fn(|voxel| u8::from(voxel.y < 0)));
        let position = Some(Position::Exactly(position.into()));
        Self::new(scene, SceneRequest::default(), Start { position, look: Some((0.0, -90.0)) })
    }

    fn frame(&mut self) {
        self.app.begin_frame(SIZE.as_uvec2()).unwrap();
        self.app.interface();
        self.app.end_frame(Duration::ZERO);
    }

    fn settle(&mut self) {
        self.frame();
        until("a complete view", || {
            self.frame();
            !self.app.viewer.is_loading()
        });
    }

    /// Everything that the interface says, with a line for each widget.
    fn text(&mut self) -> String {
        let interface = self.app.interface();
        String::from_iter(interface.widgets().into_iter().map(|widget| text_of(widget) + "\n"))
    }

    #[track_caller]
    fn assert_shows(&mut self, expected: &str) {
        let text = self.text();
        assert!(text.contains(expected), "no {expected:?} in:\n{text}");
    }

    fn wait_for(&mut self, expected: &str) {
        until(expected, || {
            self.frame();
            self.text().contains(expected)
        });
    }

    /// The labels that are drawn over the scene, and where they are.
    fn labels(&mut self) -> Vec<(String, Vec2)> {
        let label = |shape| match shape {
            Shape::Label { text, at, .. } => Some((text, at)),
            _ => None,
        };
        self.app.interface().overlay.into_iter().filter_map(label).collect()
    }

    /// The first control that has this label.
    #[track_caller]
    fn control(&mut self, label: &str) -> Widget {
        let interface = self.app.interface();
        let is_it = |widget: &&Widget| label_and_id(widget).is_some_and(|it| it.0 == label);
        let found = interface.widgets().into_iter().find(is_it).cloned();
        found.unwrap_or_else(|| panic!("no control {label:?} in:\n{}", self.text()))
    }

    #[track_caller]
    fn set(&mut self, label: &str, value: ControlValue) {
        let id = label_and_id(&self.control(label)).unwrap().1.to_owned();
        self.app.use_control(ControlInput { id, value });
        self.frame();
    }

    /// Presses a button, or flips a checkbox or a fold.
    #[track_caller]
    fn press(&mut self, label: &str) {
        let value = match self.control(label) {
            Widget::Switch { is_on, .. } | Widget::Fold { is_open: is_on, .. } => {
                ControlValue::Switch(!is_on)
            }
            _ => ControlValue::Press,
        };
        self.set(label, value);
    }

    #[track_caller]
    fn choose(&mut self, label: &str, option: &str) {
        let Widget::Choice { options, .. } = self.control(label) else { panic!("no choice") };
        self.set(label, ControlValue::Index(options.iter().position(|it| it == option).unwrap()));
    }

    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.set(label, ControlValue::Submitted(text.to_owned()));
    }

    fn key(&mut self, key: Key) {
        for is_pressed in [true, false] {
            self.app.handle_key(KeyInput { key, text: None, is_pressed, is_repeat: false });
        }
        self.frame();
    }

    fn drag(&mut self, from: Vec2, to: Vec2) {
        self.app.mouse_moved(Some(from));
        self.app.mouse_button(Button::Left, true);
        self.app.mouse_moved(Some(to));
        self.app.mouse_button(Button::Left, false);
        self.settle();
    }

    fn click(&mut self, at: Vec2) {
        self.drag(at, at);
    }

    fn drop_files(&mut self, paths: &[&Path]) {
        let paths = paths.iter().map(|&path| path.to_owned()).collect();
        self.app.open_files(paths, self.app.request().clone());
        self.settle();
    }

    fn go_to(&mut self, text: &str) {
        self.app.go_to(text);
        self.settle();
    }

    fn position(&self) -> DVec3 {
        self.app.viewer.session.camera().position
    }

    fn problems(&self) -> String {
        Vec::from_iter(self.app.viewer.notices.problems().cloned()).join("\n")
    }

    /// Where the tip of the pin is on the screen, if it is in view.
    fn pin_on_screen(&mut self) -> Option<Vec2> {
        let head = |shape| match shape {
            Shape::Dot { at, radius: 8.0, .. } => Some(at + 26.0 * Vec2::Y),
            _ => None,
        };
        self.app.interface().overlay.into_iter().find_map(head)
    }

    fn toolbar(&mut self) -> Vec<String> {
        self.app.interface().toolbar.iter().map(text_of).collect()
    }
}
