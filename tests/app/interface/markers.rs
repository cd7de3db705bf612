//! Tests of markers, and of what the visitor of a site sees.

use glam::IVec3;
use tempfile::TempDir;

use super::*;
use crate::minecraft::two_dimensions;

const MARKERS: &str = r#"{ "groups": [
    { "name": "Towns", "markers": [
        { "name": "<b>Market</b>", "point": [10, 10] },
        { "name": "Old town", "area": [[30, 30], [44, 30], [44, 44], [30, 44]] },
        { "name": "Café at sea", "point": [900, 0] },
        { "name": "Hub", "dimension": "nether", "point": [8, 8] } ] },
    { "name": "Rails", "hidden": true, "markers": [{ "name": "Line 1", "line": [[2, 40], [20, 40]] }] }
] }"#;

fn visit() -> (Screen, TempDir) {
    let folder = TempDir::new().unwrap();
    two_dimensions(folder.path());
    let mut screen = Screen::file(folder.path());
    screen.app.is_visitor = true;
    screen.app.viewer.markers.update(&Markers::parse(MARKERS));
    (screen, folder)
}

fn marker_names(screen: &mut Screen) -> Vec<String> {
    let names = screen.labels().into_iter().map(|(name, _)| name);
    let mut names = Vec::from_iter(names.filter(|name| MARKERS.contains(name)));
    names.sort();
    names
}

#[test]
fn a_visitor_has_four_controls_and_clicks_for_coordinates() {
    let (mut screen, _folder) = visit();
    assert_eq!(screen.toolbar(), ["Map", "Go to", "Dimension", "Help"]);
    assert!(!screen.text().contains("frame time"));
    screen.go_to("20 20");
    screen.press("Remove the pin");
    screen.click(MIDDLE);
    screen.assert_shows("y 31");
    assert!(!screen.app.host.is_mouse_captured);
    screen.key(Key::KeyH);
    screen.assert_shows("frame time");
}

#[test]
fn markers_show_by_group_and_dimension_and_outlast_a_bad_update() {
    let (mut screen, _folder) = visit();
    screen.press("Map");
    assert_eq!(marker_names(&mut screen), ["<b>Market</b>", "Old town"]);
    for label in ["Go to", "Rails", "Towns"] {
        screen.press(label);
    }
    assert_eq!(marker_names(&mut screen), ["Line 1"]);
    let colours =
        |screen: &Screen| Vec::from_iter(screen.app.viewer.markers.groups().map(|it| it.1));
    let before = colours(&screen);
    let with_players = MARKERS.replacen('[', r#"[{ "name": "Players", "markers": [] },"#, 1);
    screen.app.viewer.markers.update(&Markers::parse(&with_players));
    assert!(colours(&screen)[1..] == before && !before.contains(&colours(&screen)[0]));
    screen.app.viewer.markers.update(&Markers::parse(&MARKERS[..90]));
    assert_eq!(marker_names(&mut screen), ["Line 1"]);
    screen.assert_shows("line 3");
}

#[test]
fn a_marker_is_found_by_name_in_any_dimension_and_lies_on_the_ground() {
    let (mut screen, _folder) = visit();
    screen.press("Go to");
    screen.set("Place", ControlValue::Typed("mark".to_owned()));
    assert!(!screen.text().contains("Old town"));
    screen.press("<b>Market</b>");
    screen.settle();
    assert_eq!(screen.app.viewer.pin.as_ref().unwrap().voxel, IVec3::new(10, 31, 10));
    let (_, label) = screen.labels().into_iter().find(|it| it.0 == "<b>Market</b>").unwrap();
    assert!(label.distance(screen.pin_on_screen().unwrap() - 26.0 * Vec2::Y) < 20.0);

    screen.go_to("CAFE");
    assert_eq!((screen.app.viewer.pin.as_ref().unwrap().voxel.x, &*screen.problems()), (900, ""));
    screen.go_to("hub");
    assert_eq!(screen.app.viewer.session.scene().dimension_name(), "nether");
    assert_eq!(marker_names(&mut screen), ["Hub"]);
}
