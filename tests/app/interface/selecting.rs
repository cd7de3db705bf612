//! Tests of selecting a box, and of the Export panel.

use tempfile::TempDir;

use super::*;
use crate::minecraft::write_schematic;

fn selected(screen: &Screen) -> [[i32; 3]; 2] {
    let bounds = screen.app.viewer.selection.bounds().unwrap();
    [bounds.low, bounds.high - 1].map(Into::into)
}

fn with_a_selection() -> Screen {
    let mut screen = Screen::above_flat_ground([0.5, 20.0, 0.5]);
    screen.press("Select");
    screen.app.mouse_moved(Some(MIDDLE));
    screen.wait_for("material 1 at 0, -1, 0");
    screen.assert_shows("Click a corner");
    screen.click(Vec2::new(563.0, 411.0));
    screen.click(Vec2::new(743.0, 309.0));
    screen.assert_shows("8×1×5");
    screen
}

#[test]
fn the_sides_of_a_selection_are_dragged_or_typed() {
    let mut screen = with_a_selection();
    assert_eq!(selected(&screen), [[-3, -1, -2], [4, -1, 2]]);
    let east_handle = MIDDLE + Vec2::new(4.5 * 25.1, 0.0);
    screen.drag(east_handle, east_handle + Vec2::new(76.0, 30.0));
    assert_eq!(selected(&screen), [[-3, -1, -2], [7, -1, 2]]);
    screen.set("y from", ControlValue::Number(-6.0));
    screen.set("z from", ControlValue::Number(9.0));
    assert_eq!(selected(&screen), [[-3, -6, 9], [7, -1, 9]]);
}

#[test]
fn a_drag_picks_no_corner_and_the_keyboard_alone_can_select() {
    let mut screen = Screen::above_flat_ground([0.5, 20.0, 0.5]);
    screen.key(Key::KeyX);
    screen.drag(MIDDLE, MIDDLE + 40.0 * Vec2::X);
    assert_eq!(screen.app.viewer.selection.first_corner(), None);
    screen.key(Key::Enter);
    screen.go_to("3.5 20 -1.5");
    screen.key(Key::Enter);
    screen.settle();
    assert_eq!(selected(&screen), [[0, -1, -2], [3, -1, 0]]);
}

#[test]
fn only_the_box_shows_while_its_switch_is_on_and_home_frames_it() {
    let mut screen = with_a_selection();
    screen.key(Key::Home);
    assert_eq!(
        screen.app.viewer.session.pivot().unwrap().round(),
        DVec3::new(1.0, -0.5, 0.5).round()
    );
    let voxels = |screen: &mut Screen| {
        screen.settle();
        let mut sampler = VoxelSampler::new(screen.app.viewer.session.world().source());
        [[4, -1, 2], [5, -1, 2], [4, -2, 2]].map(|at| sampler.voxel(at.into()).unwrap())
    };
    screen.press("Only the box");
    assert_eq!(voxels(&mut screen), [1, 0, 0]);
    screen.press("Clear");
    assert_eq!(voxels(&mut screen), [1, 1, 1]);
}

#[test]
fn a_box_on_the_map_has_the_full_height_of_what_stands_there() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("tower.schem");
    let block = |at: [i32; 3]| if matches!(at, [_, 0, _] | [10, _, 10]) { "stone" } else { "air" };
    write_schematic(&path, [21, 90, 21], block);
    let mut screen = Screen::file(&path);
    screen.press("Map");
    screen.press("Select");
    screen.click(MIDDLE - 100.0);
    screen.click(MIDDLE + 100.0);
    let size = screen.app.viewer.selection.bounds().unwrap().size().as_ivec3();
    assert!(size.y == 90 && size.x < 21, "{size}");

    // Select leads from another panel back to the box, and leaving the map frames it.
    for label in ["Export", "Select", "Map"] {
        screen.press(label);
    }
    let centre = screen.app.viewer.selection.bounds().unwrap().centre();
    assert!(screen.app.viewer.session.pivot().unwrap().distance(centre) < 0.01);
    screen.assert_shows("Frame it");
}

#[test]
fn an_export_takes_the_selection_and_its_options_and_can_be_cancelled() {
    let mut screen = with_a_selection();
    for label in ["Export", "Options", "Only the largest piece", "Print"] {
        screen.press(label);
    }
    screen.press("Mesh");
    let [job] = &screen.app.host.jobs[..] else { panic!("one job runs at a time") };
    let command = job.command_line();
    assert!(
        command.contains("--box -3,-1,-2,4,-1,2") && command.contains("--largest"),
        "{command}"
    );
    screen.press("Copy the command");
    assert_eq!(screen.app.host.clipboard, command);
    screen.press("Cancel");
    assert!(screen.app.host.has_cancelled);
    screen.app.finish_job(Err(Cancelled.into()));
    screen.assert_shows("The export was cancelled");
}

#[test]
fn with_no_box_an_export_takes_the_whole_scene_and_its_command_goes_with_that_scene() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("-house.schem");
    write_schematic(&path, [3527, 1, 1], |_| "minecraft:bricks");
    let mut screen = Screen::file(&path);
    screen.press("Export");
    screen.assert_shows("The whole scene");
    screen.press("Materials");
    let mut job = screen.app.host.jobs.pop().unwrap();
    job.set_output(folder.path().join("list.csv"));
    screen.app.finish_job(job.run(workers(1), &Monitor::default()));
    let list = std::fs::read_to_string(folder.path().join("list.csv")).unwrap();
    assert!(list.ends_with("bricks,3527,64,56,3,55,7\n"), "{list}");

    screen.assert_shows("Copy the command");
    for label in ["Open", "Terrain", "Export"] {
        screen.press(label);
    }
    assert!(!screen.text().contains("Copy the command"));
    screen.assert_shows("select a box");
    screen.press("Mesh");
    assert!(screen.app.host.jobs.is_empty());
}
