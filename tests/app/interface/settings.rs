//! Tests of the Settings and Help panels, and of the messages about the view.

use super::*;

#[test]
fn a_switch_changes_nothing_else_and_a_seed_must_be_a_number() {
    let mut screen = Screen::terrain();
    screen.press("Settings");
    assert!(!screen.text().contains("Clouds"));
    screen.press("Effects");
    let mut expected = screen.app.viewer.choices.clone();
    expected.preferences.effects.set(Effect::Clouds, true);
    screen.press("Clouds");
    assert_eq!(screen.app.viewer.choices, expected);
    assert!(screen.app.viewer.session.options().settings.has(Effect::Clouds));

    screen.enter("Seed", " 42 ");
    screen.enter("Seed", "-1");
    assert_eq!(screen.app.viewer.session.scene().seed(), Some(42));
    screen.assert_shows("whole number");
    screen.press("Dismiss");
    assert_eq!(screen.problems(), "");
}

#[test]
fn a_preset_sets_the_distance_the_detail_and_the_effects() {
    let mut screen = Screen::above_flat_ground([0.0, 5.0, 0.0]);
    for label in ["Settings", "Effects", "Clouds"] {
        screen.press(label);
    }
    for (name, expected) in [
        ("High", (131_072.0, 384.0, true)),
        ("Medium", (32_768.0, 192.0, true)),
        ("Low", (16_384.0, 64.0, false)),
    ] {
        screen.choose("Quality", name);
        let Options { range, settings, .. } = screen.app.viewer.session.options();
        assert_eq!((range.distance, range.detail, settings.has(Effect::Clouds)), expected);
    }
}

#[test]
fn a_model_has_no_timings_and_only_the_settings_that_apply() {
    let mut screen = Screen::open(SceneLocation::Example(Example::Lighthouse));
    screen.press("Settings");
    screen.assert_shows("Studio light");
    for text in ["Seed", "View distance", "frame time"] {
        assert!(!screen.text().contains(text), "{text}");
    }
}

#[test]
fn escape_closes_what_is_open_before_it_quits() {
    let mut screen = Screen::terrain();
    screen.press("Help");
    screen.press("Wireframe");
    screen.click(MIDDLE);
    assert!(screen.app.viewer.choices.wireframe && screen.app.host.is_mouse_captured);
    let states = [(); 3].map(|()| {
        screen.key(Key::Escape);
        let has_panel = screen.app.interface().panel.is_some();
        [screen.app.host.is_mouse_captured, has_panel, screen.app.host.has_quit]
    });
    assert_eq!(states, [[false, true, false], [false, false, false], [false, false, true]]);
}

#[test]
fn shift_does_not_dive_while_a_panel_is_open() {
    let mut screen = Screen::above_flat_ground([0.0, 50.0, 0.0]);
    screen.settle();
    screen.press("Settings");
    screen.key(Key::ShiftLeft);
    assert_eq!(screen.position().y, 50.0);
}

#[test]
fn a_key_that_is_pressed_and_released_between_two_frames_moves_the_camera() {
    let mut screen = Screen::above_flat_ground([0.0, 50.0, 0.0]);
    screen.settle();
    screen.key(Key::KeyD);
    assert!(screen.position().x > 0.05, "{}", screen.position());
}

#[test]
fn a_view_that_is_coarsened_empty_or_impossible_says_so() {
    let mut screen = Screen::terrain();
    let choices = &mut screen.app.viewer.choices;
    choices.preferences.budget = Some(1);
    choices.distance = Some(600.0);
    choices.detail = Some(200.0);
    screen.wait_for("Note: far detail is left out");
    screen.app.viewer.choices.preferences.budget = Some(0);
    screen.wait_for("even the coarsest view does not fit");

    let empty = Scene::new(source_from_fn(|_| 0));
    let start = Start { position: Some(Position::Exactly(DVec3::ZERO)), look: None };
    Screen::new(empty, SceneRequest::default(), start).wait_for("there are no blocks to show");
}

#[test]
fn an_adapter_with_no_compute_shaders_says_that_it_has_no_photo_mode() {
    let mut screen = Screen::terrain();
    screen.key(Key::KeyU);
    screen.frame();
    screen.assert_shows("There is no Photo mode: this graphics adapter cannot path trace");
    assert!(screen.app.viewer.choices.trace.is_none());
}
