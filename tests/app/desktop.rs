//! Runs the real window on a private X server (Xvfb), and sends it input through `xdotool`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use bitvox::internal::Picture;
use tempfile::TempDir;

use crate::command::{bitvox, read_png};
use crate::stream_harness::until;

/// A child process that is killed when this value is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, number: i32) {
        let kill = format!("kill -{number} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

/// A widget's accessibility role, its label, and the position of its centre in window pixels.
pub type Widget = (String, String, [i32; 2]);

impl Drop for Process {
    fn drop(&mut self) {
        // Either call fails only if the process has already ended.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A private X server, a temporary folder, and the app that runs in them.
pub struct Desktop {
    pub app: Option<Process>,
    pub folder: TempDir,
    pub window: String,
    pub display: String,
    /// The byte offset in the app's log at which the next `wait_for` starts searching.
    read: usize,
    _server: Process,
}

impl Desktop {
    pub fn new() -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -noreset -nolisten tcp -screen 0 2600x900x24".split(' '));
        let mut server = Process(
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"),
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let folder = TempDir::new().unwrap();
        let display = format!(":{}", number.trim());
        Self { app: None, folder, window: String::new(), display, read: 0, _server: server }
    }

    /// Builds a `bitvox` command for a small, low-quality window on this X server.
    pub fn command(&self, flags: &str) -> Command {
        let small = "--size 400x300 --quality low --view-distance 400 --detail 48";
        self.bare_command(&format!("{small} {flags}"))
    }

    /// Builds a `bitvox` command for this X server, with only the given arguments.
    pub fn bare_command(&self, arguments: &str) -> Command {
        let mut command = bitvox(self.folder.path(), arguments);
        command.env("DISPLAY", &self.display).env("BITVOX_TEST_KEYS", "1");
        command
    }

    /// Starts the app, and waits until its view is complete.
    pub fn launch(&mut self, mut command: Command) {
        let log = File::create(self.folder.path().join("log")).unwrap();
        self.app =
            Some(Process(command.env("RUST_LOG", "bitvox=info").stderr(log).spawn().unwrap()));
        self.read = 0;
        self.wait_for("view complete");
    }

    /// Starts the app, waits until its view is complete, and gives its window the keyboard focus.
    pub fn start(&mut self, command: Command) {
        self.launch(command);
        self.window = self.run("xdotool search --name bitvox$");
        self.xdotool("windowfocus --sync WINDOW mousemove --window WINDOW 396 4");
    }

    pub fn with_app(flags: &str) -> Self {
        let mut desktop = Self::new();
        desktop.start(desktop.command(flags));
        desktop
    }

    /// Runs a command line on this X server, asserts that it succeeds, and returns its output.
    pub fn run(&self, line: &str) -> String {
        let words: Vec<&str> = line.split(' ').collect();
        let output = Command::new(words[0])
            .args(&words[1..])
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {output:?}\n{}", self.log());
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Runs `xdotool` commands, in which the word `WINDOW` stands for the id of the app's window.
    pub fn xdotool(&self, commands: &str) {
        self.run(&format!("xdotool {}", commands.replace("WINDOW", &self.window)));
    }

    /// The app's log so far. It is decoded lossily, because the app may be halfway through writing
    /// a UTF-8 character.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("log")).unwrap()).into_owned()
    }

    /// Waits for the app to log `text`, and returns the rest of that log line.
    pub fn wait_for(&mut self, text: &str) -> String {
        let mut rest = String::new();
        until(text, || {
            let ended = self.app.as_mut().unwrap().0.try_wait().unwrap();
            let log = self.log();
            let found =
                log[self.read..].split_once(text).and_then(|(_, after)| after.split_once('\n'));
            assert!(found.is_some() || ended.is_none(), "it ended before saying {text:?}:\n{log}");
            let Some((line, after)) = found else { return false };
            rest = line.to_string();
            self.read = log.len() - after.len();
            true
        });
        rest
    }

    /// Waits until the app has handled all input so far and drawn new frames. Returns the widgets
    /// of the interface.
    pub fn sync(&mut self) -> Vec<Widget> {
        self.xdotool("key F10");
        serde_json::from_str(&self.wait_for("widgets ")).unwrap()
    }

    /// Moves the mouse onto the widget that has this `role` and whose label starts with `name`.
    pub fn point_at(&mut self, role: &str, name: &str) {
        let widgets = self.sync();
        let found = widgets.iter().find(|widget| widget.0 == role && widget.1.starts_with(name));
        let [x, y] = found.unwrap_or_else(|| panic!("no {role} {name} in {widgets:?}")).2;
        self.xdotool(&format!("mousemove --window WINDOW {x} {y}"));
        self.sync();
    }

    /// Clicks the widget that has this `role` and whose label starts with `name`.
    pub fn press(&mut self, role: &str, name: &str) {
        self.point_at(role, name);
        self.xdotool("click 1");
    }

    /// Makes the file dialogs of `command` answer with the text of the file `chosen`. With no XDG desktop
    /// portal, a dialog falls back to `zenity`, which a script fakes.
    pub fn fake_dialogs(&self, command: &mut Command) {
        let folder = self.folder.path();
        let script = folder.join("zenity");
        fs::write(&script, format!("#!/bin/sh\n/bin/cat {}/chosen", folder.display())).unwrap();
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
        let no_bus = format!("unix:path={}/none", folder.display());
        command.env("PATH", folder).env("DBUS_SESSION_BUS_ADDRESS", no_bus);
    }

    /// Makes the next fake dialog choose the file of this name in the app's folder, and returns its path.
    pub fn will_choose(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(self.folder.path().join("chosen"), format!("{}\n", path.display())).unwrap();
        path
    }

    /// Takes the focus from the window and gives it back, which releases the mouse and held keys.
    pub fn refocus(&self) {
        let root = self.run("xdotool search --maxdepth 0 --name ^$");
        self.xdotool(&format!("windowfocus --sync {root} windowfocus --sync WINDOW"));
    }

    /// Presses F2 for a screenshot. Returns the camera's x, y, z, yaw and pitch, and the picture.
    pub fn snapshot(&mut self) -> ([f64; 5], Picture) {
        self.xdotool("key F2");
        let camera = self.wait_for("camera ");
        let numbers: Vec<f64> =
            camera.split([' ', ',', '(', ')']).filter_map(|word| word.parse().ok()).collect();
        let name = self.wait_for("Saved ");
        (*numbers.first_chunk().unwrap(), read_png(&self.folder.path().join(name)))
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let app = &mut self.app.as_mut().unwrap().0;
        until("the app to end", || app.try_wait().unwrap().is_some());
        app.wait().unwrap()
    }

    /// Presses Esc and asserts that the app exits cleanly. The mouse must not be captured.
    pub fn quit(&mut self) {
        self.xdotool("key Escape");
        assert!(self.wait_for_exit().success(), "{}", self.log());
    }
}
