//! Tests of the map, and of going to coordinates and links.

use glam::{DVec2, Vec3Swizzles};
use tempfile::TempDir;

use super::*;
use crate::minecraft::two_dimensions;

#[track_caller]
fn assert_pin_in_view(screen: &mut Screen, place: [i32; 2]) {
    assert_eq!(screen.app.viewer.pin.as_ref().unwrap().voxel.xz().to_array(), place);
    let at = screen.pin_on_screen().expect("the pin is in view");
    assert!(at.distance(MIDDLE) < 60.0, "{at}");
}

#[test]
fn a_place_comes_into_view_with_a_pin() {
    let mut screen = Screen::terrain();
    screen.key(Key::KeyJ);
    screen.enter("Place", "600 -300");
    screen.settle();
    assert_pin_in_view(&mut screen, [600, -300]);
    screen.assert_shows("x 600");
}

#[test]
fn the_games_position_is_of_the_feet_and_a_doubtful_comma_is_asked_about() {
    let mut screen = Screen::terrain();
    screen.go_to("XYZ: 600.5 / 964.0 / -297.3");
    assert!(screen.position().distance([600.5, 965.62, -297.3].into()) < 1e-9);
    screen.go_to("1,200 -300");
    screen.assert_shows("Which do you mean?\n\nx 1200, z -300\nx 1, y 200, z -300");
    screen.press("x 1200, z -300");
    screen.settle();
    assert_pin_in_view(&mut screen, [1200, -300]);
}

#[test]
fn where_there_is_no_land_the_camera_stays() {
    let folder = TempDir::new().unwrap();
    two_dimensions(folder.path());
    let mut screen = Screen::file(folder.path());
    let start = screen.position();
    screen.go_to("5000 5000");
    assert_eq!(screen.problems(), "There is no land at x 5000, z 5000");
    assert_eq!(screen.position(), start);
}

#[test]
fn the_map_pans_zooms_about_the_cursor_and_lands_at_its_pin() {
    let mut screen = Screen::terrain();
    screen.go_to("100 900 200");
    screen.press("Map");
    let camera = screen.app.viewer.session.camera();
    assert_eq!((screen.app.viewer.choices.map, camera.yaw, camera.pitch), (Some(1.5), 0.0, -90.0));
    let assert_at = |screen: &Screen, expected: DVec2| {
        assert!(screen.position().xz().distance(expected) < 0.01, "{}", screen.position());
    };
    screen.drag(MIDDLE + Vec2::new(30.0, -60.0), MIDDLE + Vec2::new(195.0, 0.0));
    assert_at(&screen, [-10.0, 160.0].into());
    screen.app.scroll(Scroll::Lines(1.0));
    assert_at(&screen, [20.0, 160.0].into());

    screen.click(MIDDLE + 1.95 * Vec2::new(50.5, -70.5));
    screen.press("Land here");
    screen.settle();
    assert_eq!(screen.app.viewer.mode(), CameraMode::Fly);
    assert_pin_in_view(&mut screen, [70, 89]);
}

#[test]
fn a_small_world_and_a_model_are_framed_on_the_map() {
    let folder = TempDir::new().unwrap();
    two_dimensions(folder.path());
    let mut screen = Screen::file(folder.path());
    screen.press("Map");
    // The world is 48 blocks wide, and takes four fifths of the view's height.
    assert_eq!(screen.app.viewer.choices.map, Some(12.0));
    for _ in 0..40 {
        screen.app.scroll(Scroll::Lines(-1.0));
    }
    assert_eq!(screen.app.viewer.choices.map, Some(7.5));

    screen.press("Open");
    screen.press("Cottage");
    let bounds = screen.app.viewer.session.scene().object_bounds().unwrap();
    let filled = screen.app.viewer.choices.map.unwrap() * bounds.size().xz().as_dvec2();
    assert!((0.5..1.0).contains(&(filled / SIZE.as_dvec2()).max_element()), "{filled}");
}

#[test]
fn a_link_brings_its_seed_its_time_and_its_camera() {
    let mut screen = Screen::terrain();
    screen.go_to("https://a.example/?seed=9&time=7&position=4%2C900%2C-6&look=10,-20&orbit=30");
    let viewer = &screen.app.viewer;
    assert_eq!((viewer.session.scene().seed(), viewer.choices.hour), (Some(9), Some(7.0)));
    assert_eq!((screen.position(), viewer.mode()), ([4.0, 900.0, -6.0].into(), CameraMode::Orbit));

    let query = screen.app.query();
    screen.go_to("https://a.example/?seed=3&map=2&position=0,0,0");
    assert_eq!(screen.app.viewer.choices.map, Some(2.0));
    screen.go_to(&format!("https://a.example/?{query}"));
    assert_eq!(screen.app.query(), query);
}
