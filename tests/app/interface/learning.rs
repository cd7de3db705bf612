//! Tests of what a learner sees: the first screen, the timings, the table of meshers, and Explain.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::stream_harness::gated;

#[test]
fn the_first_screen_has_the_toolbar_the_timings_the_switches_and_how_to_land() {
    let mut screen = Screen::terrain();
    let toolbar = ["Open", "Camera: Flying", "Map", "Select", "Export", "Settings", "Help"];
    assert_eq!(screen.toolbar(), toolbar);
    for widget in screen.app.interface().widgets() {
        if let Widget::Button(button) = widget {
            assert!(button.key.is_some() && !button.help.is_empty(), "{button:?}");
        }
    }
    for text in ["frame time", "mesh time", "Occlusion", "Wireframe", "C to land and walk"] {
        screen.assert_shows(text);
    }
    let triangles = |screen: &mut Screen| {
        screen.settle();
        screen.text().lines().find(|line| line.ends_with(" triangles")).unwrap().to_owned()
    };
    let greedy = triangles(&mut screen);
    screen.press("Mesher: binary-greedy");
    assert_ne!(triangles(&mut screen), greedy);

    let levels = [(); 3].map(|()| {
        screen.key(Key::KeyH);
        ["frame time", "reserved"].map(|text| screen.text().contains(text))
    });
    assert_eq!(levels, [[true, true], [false, false], [true, false]]);
}

#[test]
fn a_tap_brings_a_hidden_interface_back() {
    let mut screen = Screen::terrain();
    screen.app.hud = HudLevel::Hidden;
    assert_eq!(screen.text(), "");
    screen.app.finger(1, FingerPhase::Down, MIDDLE);
    screen.app.finger(1, FingerPhase::Up, MIDDLE);
    screen.press("Show the controls");
    screen.assert_shows("Settings");
}

#[test]
fn the_first_view_says_that_it_is_loading() {
    let is_open = Arc::new(AtomicBool::new(false));
    let gate = is_open.clone();
    let source = gated(source_from_fn(|voxel| u8::from(voxel.y < 0)), move |_| {
        until("the gate", || gate.load(Ordering::SeqCst));
        Ok(())
    });
    let start = Start { position: Some(Position::Exactly(5.0 * DVec3::Y)), look: None };
    let mut screen = Screen::new(Scene::new(source), SceneRequest::default(), start);
    screen.frame();
    let text = screen.text();
    is_open.store(true, Ordering::SeqCst);
    screen.settle();
    assert!(text.contains("Loading the view") && !screen.text().contains("Loading"), "{text}");
}

#[test]
fn the_position_is_the_voxel_that_the_camera_is_in() {
    let mut screen = Screen::above_flat_ground([-2.5, 7.9, -0.2]);
    screen.key(Key::KeyH);
    screen.assert_shows("Position | -3, 7, -1");
}

#[test]
fn there_is_one_table_and_it_is_measured_again_only_for_other_chunks() {
    let mut screen = Screen::above_flat_ground([0.0, 5.0, 0.0]);
    screen.key(Key::KeyT);
    screen.wait_for("measured round the camera");
    screen.assert_shows("times faster than ordinary greedy");
    let rows = |screen: &mut Screen| {
        let text = screen.text();
        Vec::from_iter(text.lines().filter(|line| line.contains("× |")).map(str::to_owned))
    };
    let first = rows(&mut screen);
    assert_eq!(first.len(), 10);
    for key in [Key::KeyM, Key::KeyO, Key::KeyF] {
        screen.key(key);
        screen.settle();
        assert_eq!(rows(&mut screen), first);
    }
    // The mesh time beside the frame time is the table's own.
    let row = first.iter().filter(|row| row.starts_with("binary-culled"));
    let times = Vec::from_iter(row.map(|row| row.split(" | ").nth(1).unwrap()));
    let text = screen.text();
    assert!(times.iter().any(|time| text.contains(&format!("{time} mesh time"))), "{text}");

    let session = &mut screen.app.viewer.session;
    session.move_to(Camera { position: DVec3::Y * 400.0, ..session.camera() }, DVec3::ZERO);
    screen.frame();
    screen.assert_shows("Hold still");
    screen.wait_for("measured round the camera");
    assert_ne!(rows(&mut screen), first);
}

#[test]
fn explain_steps_through_both_algorithms_over_the_ground() {
    let mut screen = Screen::terrain();
    screen.press("Explain");
    screen.settle();
    let mut text = String::new();
    let mut most_digits = 0;
    loop {
        screen.assert_shows("Step ");
        text += &screen.text();
        most_digits = most_digits.max(screen.labels().len());
        let widgets = screen.app.interface().panel.unwrap().widgets;
        assert!(widgets.iter().any(|widget| matches!(widget, Widget::Bits { .. })), "{text}");
        let Widget::Row { children, .. } = &widgets[1] else { panic!("{widgets:?}") };
        if matches!(&children[1], Widget::Button(next) if next.is_disabled) {
            break;
        }
        screen.key(Key::Period);
    }
    for title in ["Shift a column", "Sort into planes", "Join faces into runs", "The result"] {
        assert!(text.contains(title), "{title}");
    }
    assert!(most_digits > 20);
    screen.key(Key::Escape);
    assert!(screen.app.interface().panel.is_none() && !screen.app.host.has_quit);
}

#[test]
fn each_shape_of_brush_has_its_own_size_and_every_step_changes_it() {
    let mut tool = Tool::default();
    let sizes = [(); 4].map(|()| {
        tool.resize(-9);
        let smallest = tool.radius();
        tool.resize(1);
        let sizes = [smallest, tool.radius()];
        tool.resize(2);
        tool.next_brush();
        sizes
    });
    assert_eq!((sizes, tool.radius()), ([[0, 1], [0, 1], [0, 1], [3, 4]], 3));
}
