//! The real window on an X server of its own, driven through `xdotool`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use bitvox::internal::Picture;
use tempfile::TempDir;

use crate::command::{bitvox, read_png};
use crate::rig::until;

/// A process that ends with the test.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, number: i32) {
        let kill = format!("kill -{number} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

/// A widget's role, its name and its middle in the window.
pub type Widget = (String, String, [i32; 2]);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

pub struct Desktop {
    pub app: Option<Process>,
    pub folder: TempDir,
    pub window: String,
    pub display: String,
    /// How much of the app's log has been waited for.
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
        let (folder, display) = (TempDir::new().unwrap(), format!(":{}", number.trim()));
        Self { app: None, folder, window: String::new(), display, read: 0, _server: server }
    }

    /// The command for a small window on this desktop.
    pub fn command(&self, flags: &str) -> Command {
        let small = "--size 400x300 --quality low --view-distance 400 --detail 48";
        self.bare_command(&format!("{small} {flags}"))
    }

    /// The same, with no flags of its own.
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

    /// The same, and gives it the keyboard.
    pub fn start(&mut self, command: Command) {
        self.launch(command);
        self.window = self.run("xdotool search --name bitvox$");
        self.xdotool("windowfocus --sync WINDOW mousemove --window WINDOW 200 290");
    }

    pub fn with_app(flags: &str) -> Self {
        let mut desktop = Self::new();
        desktop.start(desktop.command(flags));
        desktop
    }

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

    /// `WINDOW` stands for the app's.
    pub fn xdotool(&self, commands: &str) {
        self.run(&format!("xdotool {}", commands.replace("WINDOW", &self.window)));
    }

    /// It may end in the middle of a character that is being written.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("log")).unwrap()).into_owned()
    }

    /// Waits for the app to log a text, and returns the rest of that line.
    pub fn wait_for(&mut self, text: &str) -> String {
        let mut rest = String::new();
        until(text, || {
            let ended = self.app.as_mut().unwrap().0.try_wait().unwrap();
            let log = self.log();
            let found =
                log[self.read..].split_once(text).and_then(|(_, after)| after.split_once('\n'));
            assert!(found.is_some() || ended.is_none(), "it ended before saying {text:?}:\n{log}");
            found
                .inspect(|(line, after)| {
                    (rest, self.read) = (line.to_string(), log.len() - after.len())
                })
                .is_some()
        });
        rest
    }

    /// Waits until the app has handled all input so far and drawn frames since. Returns the HUD.
    pub fn sync(&mut self) -> Vec<Widget> {
        self.xdotool("key F10");
        serde_json::from_str(&self.wait_for("widgets ")).unwrap()
    }

    /// Moves the mouse onto the widget with this role whose name starts with a text.
    pub fn point_at(&mut self, role: &str, name: &str) {
        let widgets = self.sync();
        let found = widgets.iter().find(|widget| widget.0 == role && widget.1.starts_with(name));
        let [x, y] = found.unwrap_or_else(|| panic!("no {role} {name} in {widgets:?}")).2;
        self.xdotool(&format!("mousemove --window WINDOW {x} {y}"));
        self.sync();
    }

    /// Takes the focus away and gives it back, which frees the mouse and the keys.
    pub fn refocus(&self) {
        let root = self.run("xdotool search --maxdepth 0 --name ^$");
        self.xdotool(&format!("windowfocus --sync {root} windowfocus --sync WINDOW"));
    }

    /// Presses F2, and returns the camera's x, y, z, yaw and pitch, and the picture.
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

    /// Presses Esc with the mouse free, which must end the app cleanly.
    pub fn quit(&mut self) {
        self.xdotool("key Escape");
        assert!(self.wait_for_exit().success(), "{}", self.log());
    }
}
