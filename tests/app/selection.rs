//! Tests in the real window of box selection, its buttons, the clipboard and the file dialog.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::command::{bitvox, read_png, statistics};
use crate::desktop::Desktop;
use crate::minecraft::{red_stone_pack, two_dimensions};

impl Desktop {
    /// Presses a button of the Export panel, and saves under `file_name`. Returns the equivalent command
    /// line that the app logs, and the path of the file.
    fn job(&mut self, name: &str, file_name: &str) -> (String, std::path::PathBuf) {
        let path = self.will_choose(file_name);
        self.press("Button", name);
        let command = self.wait_for("running ");
        self.wait_for("Wrote ");
        (command, path)
    }

    /// Puts `text` on the clipboard, where it stays until the returned process is dropped.
    fn copy(&self, text: &str) -> crate::desktop::Process {
        let mut command = Command::new("xclip");
        command.args(["-quiet", "-selection", "clipboard"]).env("DISPLAY", &self.display);
        let mut owner = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        owner.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        crate::stream_harness::until("the clipboard", || self.clipboard() == text);
        crate::desktop::Process(owner)
    }

    fn clipboard(&self) -> String {
        let mut command = Command::new("xclip");
        let output =
            command.args(["-o", "-selection", "clipboard"]).env("DISPLAY", &self.display).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn two_clicks_select_and_each_button_does_what_its_command_does() {
    let mut desktop = Desktop::new();
    fs::copy("examples/cottage.schem", desktop.folder.path().join("my hut.schem")).unwrap();
    let mut command = desktop.bare_command("--size 640x400 --effects none");
    desktop.fake_dialogs(command.arg("my hut.schem"));
    desktop.start(command);
    desktop.xdotool("key x");
    desktop.sync();
    desktop.xdotool(
        "mousemove --window WINDOW 270 270 click 1 mousemove --window WINDOW 340 150 click 1",
    );
    desktop.wait_for("selected ");
    desktop.xdotool("windowsize --sync WINDOW 900 600");
    desktop.press("Button", "Export");
    for (name, file_name) in
        [("Picture", "a.png"), ("Mesh", "a.glb"), ("Print", "a.stl"), ("Materials", "a.csv")]
    {
        let (line, file) = desktop.job(name, file_name);
        let made = fs::read(&file).unwrap();
        fs::remove_file(&file).unwrap();
        statistics(bitvox(desktop.folder.path(), "").args(&shlex::split(&line).unwrap()[1..]));
        assert!(line.contains("--box") && made == fs::read(&file).unwrap(), "{line}");
    }
    // The first Esc closes the panel, and the second clears the selection. Neither quits.
    for is_selected in [true, false] {
        desktop.xdotool("key Escape");
        assert_eq!(desktop.sync().iter().any(|widget| widget.1 == "Selection"), is_selected);
    }
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_job_has_the_edits_of_a_world_that_is_open_and_a_corner_digs_nothing() {
    let mut desktop = Desktop::new();
    let flags = "--size 640x400 --view-distance 200 --detail 48 --world a.bitvox --position 0,0 --look 0,-90";
    let mut command = desktop.bare_command(flags);
    desktop.fake_dialogs(&mut command);
    desktop.start(command);
    desktop.xdotool("mousemove --window WINDOW 320 200 click 1");
    desktop.wait_for("mouse taken");
    desktop.xdotool("key 7 click 3");
    desktop.wait_for("edit shown");
    desktop.xdotool("key x click 1 click 1");
    desktop.wait_for("selected ");
    desktop.wait_for("mouse freed");
    desktop.xdotool("key e");
    let (_, list) = desktop.job("Materials", "a.csv");
    assert_eq!(fs::read_to_string(list).unwrap(), "material,count\nlamp,1\n");
    let (_, picture) = desktop.job("Picture", "a.png");
    assert!(read_png(&picture).pixels[200 * 640 + 320][0] > 200);
}

#[test]
#[ignore = "needs Xvfb, xdotool, xclip and a graphics adapter"]
fn the_games_place_is_pasted_in_its_dimension_and_the_view_is_copied_as_a_command() {
    let mut desktop = Desktop::new();
    two_dimensions(&desktop.folder.path().join("w"));
    desktop.start(desktop.command("w --pack none"));
    let _owner =
        desktop.copy("/execute in minecraft:the_nether run tp @s 3.50 40.00 -7.50 -90.00 15.00");
    desktop.xdotool("key ctrl+v");
    desktop.wait_for("At 3, 41, -8");
    assert_eq!(desktop.snapshot().0, [3.5, 41.62, -7.5, 90.0, -15.0]);
    desktop.xdotool("key ctrl+c");
    let line = desktop.wait_for("Copied ");
    crate::stream_harness::until("the command", || desktop.clipboard() == line);
    let rest = "/w --pack none --dimension nether --position 3.5,41.62,-7.5 --fov 70 --look 90,-15 --quality low";
    assert!(line.starts_with("bitvox /") && line.contains(rest), "{line}");

    let _owner = desktop.copy("8 8");
    desktop.xdotool("key ctrl+v");
    desktop.wait_for("At 8, 31, 8");
    let _owner = desktop.copy("over there");
    desktop.xdotool("key ctrl+v");
    desktop.wait_for("no place to go");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_dialog_opens_what_is_chosen_and_a_pack_is_applied_where_the_camera_is() {
    let mut desktop = Desktop::new();
    let folder = desktop.folder.path().to_owned();
    two_dimensions(&folder.join("w"));
    red_stone_pack(&folder.join("red.zip"));
    let mut command = desktop.command("--no-hud");
    desktop.fake_dialogs(&mut command);
    desktop.start(command);
    let choose = |desktop: &mut Desktop, name: &str, outcome: &str| {
        desktop.will_choose(name);
        desktop.xdotool("key ctrl+o");
        desktop.wait_for(outcome);
        desktop.wait_for("view complete");
        desktop.snapshot()
    };
    let before = choose(&mut desktop, "w/level.dat", "Opened");
    let after = choose(&mut desktop, "red.zip", "Applied");
    let reds = |picture: &bitvox::internal::Picture| {
        picture.pixels.iter().filter(|[red, green, _]| *red > 60 && *green < red / 3).count()
    };
    assert!(before.0 == after.0 && reds(&before.1) == 0 && reds(&after.1) > 500);
}
