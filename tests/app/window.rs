//! Tests of the real window: keys, mouse, focus, resizing, minimising and saved settings.

use crate::command::statistics;
use crate::desktop::{Desktop, Process};
use crate::render_harness::difference;
use crate::stream_harness::until;

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn keys_switch_the_mesher_occlusion_form_wireframe_and_view() {
    let mut desktop = Desktop::with_app("--look 0,-50");
    let (_, first) = desktop.snapshot();
    for mesher in ["BinaryCulled", "PlaneGreedy", "NaiveGreedy", "NaiveCulled", "BinaryGreedy"] {
        desktop.xdotool("key m");
        assert!(desktop.wait_for("view complete").contains(mesher));
    }
    desktop.xdotool("key v");
    assert!(desktop.wait_for("view complete").contains("Vertices"));
    assert_eq!(difference(&desktop.snapshot().1, &first, 1), 0.0);

    desktop.xdotool("key o");
    assert!(desktop.wait_for("view complete").contains("ao: false"));
    let mut before = first;
    for key in ["h", "f", "g", "g", "g"] {
        desktop.xdotool(&format!("key {key}"));
        let (_, after) = desktop.snapshot();
        assert!(difference(&before, &after, 4) > 0.02, "{key}");
        before = after;
    }
    assert!(before.pixels.iter().all(|&pixel| pixel == [255; 3]));
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn keys_fly_by_position_and_the_mouse_turns_only_while_it_is_taken() {
    let mut desktop = Desktop::new();
    desktop.run("setxkbmap fr");
    let mut command = desktop.command("--position 0,900,0 --look 0,0 --no-hud --no-vsync");
    command.env("WGPU_BACKEND", "gl");
    desktop.start(command);
    // 25 and 38 are the key codes of W and A, which this layout labels Z and Q.
    desktop.xdotool("keydown 25 keydown 38 keydown space");
    until("the camera to move", || {
        let ([x, y, z, ..], _) = desktop.snapshot();
        x < -1.0 && y > 901.0 && z < -1.0
    });
    desktop.xdotool("keyup 25 keyup 38 keyup space mousemove_relative -- -50 20");
    assert_eq!(desktop.snapshot().0[3], 0.0);

    desktop.xdotool("click 1");
    desktop.wait_for("mouse taken");
    desktop.xdotool("mousemove_relative -- 100 -50");
    let ([.., yaw, pitch], _) = desktop.snapshot();
    assert_eq!((yaw, pitch), (12.0, 6.0));
    desktop.xdotool("key Escape");
    desktop.wait_for("mouse freed");
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn losing_focus_stops_the_camera() {
    let mut desktop = Desktop::with_app("--position 0,900,0 --look 0,0");
    let root = desktop.run("xdotool search --maxdepth 0 --name ^$");
    desktop.xdotool("keydown w");
    until("the camera to move", || desktop.snapshot().0[2] < -1.0);
    desktop.xdotool(&format!("mousemove 1300 800 windowfocus --sync {root} keyup w"));
    desktop.xdotool("windowfocus --sync WINDOW");
    let (stopped, _) = desktop.snapshot();
    desktop.sync();
    assert_eq!(desktop.snapshot().0, stopped);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_window_survives_any_resizing() {
    let mut desktop = Desktop::with_app("");
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..40 {
        let [width, height] =
            [(); 2].map(|()| if random.u8(..4) == 0 { 1 } else { random.u32(1..900) });
        desktop.xdotool(&format!("windowsize WINDOW {width} {height}"));
        if random.u8(..4) == 0 {
            desktop.sync();
        }
    }
    for [width, height] in [[1, 1], [321, 123]] {
        desktop.xdotool(&format!("windowsize --sync WINDOW {width} {height}"));
        desktop.sync();
        assert_eq!(desktop.snapshot().1.size, [width, height].into());
    }
    desktop.quit();
}

/// Xvfb has no window manager, so the test itself sets the property that marks a window as
/// minimised.
#[test]
#[ignore = "needs Xvfb, xdotool, xprop and a graphics adapter"]
fn a_minimised_window_rests_and_comes_back() {
    let mut desktop = Desktop::with_app("--no-vsync");
    let property = format!("xprop -id {} -f _NET_WM_STATE 32a", desktop.window);
    desktop.run(&format!("{property} -set _NET_WM_STATE _NET_WM_STATE_HIDDEN"));
    desktop.wait_for("window hidden");
    // The hidden window must sleep and must not draw. If it drew, it would finish the remeshing
    // that the O key starts, and log `ao: false`.
    let sleep_count = |desktop: &Desktop| {
        let status = std::fs::read_to_string(format!(
            "/proc/{}/status",
            desktop.app.as_ref().unwrap().0.id()
        ))
        .unwrap();
        status
            .split_once("\nvoluntary_ctxt_switches:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let before = sleep_count(&desktop);
    let since = std::time::Instant::now();
    desktop.xdotool("key o");
    until("sixty naps", || sleep_count(&desktop) > before + 60);
    assert!(since.elapsed().as_millis() > 100 && !desktop.log().contains("ao: false"));

    desktop.run(&format!("{property} -remove _NET_WM_STATE"));
    desktop.wait_for("ao: false");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn at_a_scale_factor_the_hud_grows_and_every_pixel_is_drawn() {
    let mut desktop = Desktop::new();
    let mut command = desktop.command("");
    command.env("WINIT_X11_SCALE_FACTOR", "1.5");
    desktop.start(command);
    desktop.xdotool("windowsize --sync WINDOW 1300 800");
    desktop.sync();
    desktop.xdotool("mousemove --window WINDOW 450 30 click 1");
    assert_eq!(desktop.snapshot().1.size, [1300, 800].into());
    // At a scale factor of 1 the timings' panel would end at x = 368, so the click would miss the
    // panel and capture the mouse.
    assert!(!desktop.log().contains("mouse taken"));
}

#[test]
#[ignore = "needs Weston and a graphics adapter"]
fn the_window_runs_on_wayland_and_only_vsync_holds_it_back() {
    let mut desktop = Desktop::new();
    let mut weston = std::process::Command::new("weston");
    weston.args([
        "--backend=headless-backend.so",
        "--socket=wayland",
        "--no-config",
        "--log=/dev/null",
    ]);
    let _weston = Process(
        weston.env("XDG_RUNTIME_DIR", desktop.folder.path()).spawn().expect("Weston is installed"),
    );
    until("Weston's socket", || desktop.folder.path().join("wayland").exists());
    // With vsync, the app requests a Wayland frame callback, which delays the next frame.
    let [paced, uncapped] = ["", "--no-vsync"].map(|flags| {
        let mut command = desktop.command(flags);
        command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", "wayland").env("WAYLAND_DEBUG", "1");
        desktop.launch(command);
        drop(desktop.app.take());
        let log = desktop.log();
        log.matches(".frame(").count() as f64 / log.matches(".attach(").count() as f64
    });
    assert!(paced > uncapped + 0.5, "{paced} and {uncapped} callbacks a frame");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_wide_window_has_a_surface_of_its_own_size_from_the_start() {
    let mut desktop = Desktop::new();
    desktop.launch(desktop.bare_command("--size 2500x40 --view-distance 100 --no-vsync"));
    let log = desktop.log();
    let surfaces = Vec::from_iter(log.lines().filter(|line| line.starts_with("surface ")));
    assert!(
        !surfaces.is_empty() && surfaces.iter().all(|&line| line == "surface 2500x40, vsync false")
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_mouse_is_kept_all_round_the_cameras_but_for_the_orbit() {
    let mut desktop = Desktop::with_app("--no-hud");
    desktop.xdotool("key c c c");
    desktop.wait_for("Flying");
    desktop.sync();
    assert!(!desktop.log().contains("mouse taken"));

    desktop.xdotool("click 1");
    desktop.wait_for("mouse taken");
    desktop.xdotool("key c c c");
    for text in ["Orbiting", "mouse freed", "Flying", "mouse taken"] {
        desktop.wait_for(text);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_title_names_the_file() {
    let mut desktop = Desktop::with_app("--world hut.bitvox");
    let title =
        |desktop: &Desktop| desktop.run(&format!("xdotool getwindowname {}", desktop.window));
    assert_eq!(title(&desktop), "hut.bitvox - bitvox");
    std::fs::copy("examples/lighthouse.vox", desktop.folder.path().join("dropped.vox")).unwrap();
    desktop.xdotool("key F6");
    desktop.wait_for("Opened");
    until("the new title", || title(&desktop) == "dropped.vox - bitvox");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn settings_are_remembered_under_the_flags_and_only_by_the_window() {
    let mut desktop = Desktop::new();
    let small = "--size 880x600 --view-distance 100 --detail 16";
    desktop.start(desktop.bare_command(&format!("{small} --memory-budget 77")));
    let file = desktop.folder.path().join("config/bitvox/settings.json");
    desktop.press("Button", "Settings");
    for (fold, switch) in [("Performance", "Vsync"), ("Effects", "Mist")] {
        desktop.press("DisclosureTriangle", fold);
        desktop.press("CheckBox", switch);
    }
    desktop.xdotool("key Escape");
    desktop.sync();
    desktop.quit();
    let stored: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert!(stored["vsync"] == false && stored["effects"] == serde_json::json!({ "mist": true }));
    assert!(stored["budget"].is_null() && stored["quality"].is_null(), "{stored}");

    for (flag, vsync) in [("", false), ("--vsync", true)] {
        desktop.launch(desktop.bare_command(&format!("{small} {flag}")));
        assert!(desktop.log().contains(&format!("vsync {vsync}")));
        drop(desktop.app.take());
    }

    let picture = |desktop: &Desktop| {
        statistics(&mut desktop.bare_command("screenshot a.png --size 32x32 --view-distance 300"));
        std::fs::read(desktop.folder.path().join("a.png")).unwrap()
    };
    let first = picture(&desktop);
    std::fs::write(&file, r#"{ "quality": "high", "budget": 1 }"#).unwrap();
    assert!(picture(&desktop) == first);

    // An invalid settings file is reported and left unchanged.
    let broken = r#"{ "budget": 0 }"#;
    std::fs::write(&file, broken).unwrap();
    desktop.start(desktop.bare_command(small));
    assert!(desktop.log().contains("or deleted, it is ignored: the budget is not from 1"));
    desktop.press("Button", "Settings");
    desktop.press("DisclosureTriangle", "Performance");
    desktop.press("CheckBox", "Vsync");
    desktop.wait_for("cannot keep the settings");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), broken);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn frame_times_in_the_table_are_all_of_one_kind_of_picture() {
    let mut desktop = Desktop::new();
    desktop.start(desktop.bare_command("--size 900x600 --view-distance 100 --detail 16"));
    desktop.xdotool("key t");
    desktop.wait_for("meshers compared");
    let mut timed_after = |keys: &str, expected: &[&str]| {
        desktop.xdotool(&format!("key {keys}"));
        until("the frame times", || {
            let labels = desktop.sync().into_iter().filter(|widget| widget.0 == "Label");
            let mut labels = Vec::from_iter(labels.map(|(_, text, [x, y])| (y, x, text)));
            labels.sort();
            // A row of the table has a relative time, and ends with its frame time.
            let rows = labels.chunk_by(|a, b| a.0 == b.0).filter(|row| {
                row.iter().any(|cell| cell.2.ends_with('×')) && row[row.len() - 1].2 != "-"
            });
            let mut names = Vec::from_iter(rows.map(|row| row[0].2.clone()));
            names.sort();
            names == expected
        });
    };
    timed_after("shift", &["binary-greedy"]);
    timed_after("m", &["binary-culled", "binary-greedy"]);
    timed_after("f", &["binary-culled"]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn typing_goes_to_the_field_that_the_user_means_however_fast_it_comes() {
    let mut desktop = Desktop::with_app("--seed 1");
    desktop.xdotool("windowsize --sync WINDOW 900 600 key --delay 0 k Tab ctrl+a 4 2 Return");
    assert_eq!(desktop.wait_for("Seed "), "42");
    desktop.xdotool("key --delay 0 j 6 space 9 0 0 space 7 Return");
    desktop.wait_for("At 6, 900, 7");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_model_and_a_map_at_rest_draw_no_frames_and_markers_follow_their_file() {
    let mut desktop = Desktop::new();
    let markers = desktop.folder.path().join("m.json");
    let write = |name: &str| {
        let marker = serde_json::json!({ "name": name, "point": [1, 2, 3] });
        let file = serde_json::json!({ "groups": [{ "name": "Places", "markers": [marker] }] });
        std::fs::write(&markers, file.to_string()).unwrap();
    };
    write("Door");
    std::fs::copy("examples/lighthouse.vox", desktop.folder.path().join("a.vox")).unwrap();
    desktop.start(desktop.command("a.vox --markers m.json"));
    desktop.wait_for("at rest");
    desktop.xdotool("key p");
    desktop.sync();
    desktop.wait_for("at rest");

    write("Gate");
    desktop.wait_for("markers read");
    desktop.xdotool("key j");
    until("the new marker", || desktop.sync().iter().any(|widget| widget.1.starts_with("Gate")));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn photo_mode_traces_the_view_and_leaving_it_brings_the_first_picture_back() {
    let mut desktop = Desktop::with_app("--look 0,-50 --no-hud");
    let (_, drawn) = desktop.snapshot();
    desktop.xdotool("key u");
    until("a traced picture", || difference(&desktop.snapshot().1, &drawn, 8) > 0.2);
    desktop.xdotool("key u");
    until("the first picture", || difference(&desktop.snapshot().1, &drawn, 8) < 0.01);
    desktop.quit();
}
