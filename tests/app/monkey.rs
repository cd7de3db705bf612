//! Monkey test: random keys, clicks, drags, resizes, focus changes and teleports in the real
//! window. `BITVOX_MONKEY_ACTIONS` sets the number of actions in a round, and `BITVOX_MONKEY_SEED`
//! the random seed.
//!
//! Four rounds repeat the same actions, so any growth in resource use after the second round is a
//! leak.

use std::path::PathBuf;

use crate::desktop::Desktop;
use crate::stream_harness::until;

/// The sliders that the monkey may drag. The memory budget is not among them, because raising it
/// would let memory grow without a leak.
const SLIDERS: [&str; 6] =
    ["View distance", "Detail", "Time of day", "Sun direction", "Field of view", "Sensitivity"];
const SWITCHES: [&str; 7] =
    ["Vsync", "Freeze", "Occlusion culling", "Shadows", "Light", "Clouds", "Smoothing"];

fn env_number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The resident memory, threads and open files of the app's process.
#[derive(Debug)]
struct ResourceUsage {
    mebibytes: usize,
    threads: usize,
    files: Vec<PathBuf>,
}

impl ResourceUsage {
    fn measure(desktop: &Desktop) -> Self {
        let process = format!("/proc/{}", desktop.app.as_ref().unwrap().0.id());
        let status = std::fs::read_to_string(format!("{process}/status")).unwrap();
        let (_, line) = status
            .split_once("VmRSS:")
            .unwrap_or_else(|| panic!("it has ended:\n{}", desktop.log()));
        let entries = |folder| std::fs::read_dir(format!("{process}/{folder}")).unwrap().flatten();
        let files = entries("fd").filter_map(|entry| entry.path().read_link().ok()).collect();
        let kibibytes: usize = line.split_whitespace().next().unwrap().parse().unwrap();
        Self { mebibytes: kibibytes >> 10, threads: entries("task").count(), files }
    }

    /// Whether usage has not grown since `earlier`. Memory may grow by 96 MiB, because the
    /// allocator keeps some freed memory and each new setting compiles more pipelines.
    fn is_within(&self, earlier: &Self) -> bool {
        self.mebibytes <= earlier.mebibytes + 96
            && self.threads <= earlier.threads
            && self.files.len() <= earlier.files.len()
    }
}

impl Desktop {
    /// Releases the mouse, and shows the settings in a window in which they all fit.
    fn reset_window(&mut self) {
        self.xdotool("windowsize --sync WINDOW 880 900");
        self.refocus();
        if !self.sync().iter().any(|widget| widget.1 == "Seed") {
            self.press("Button", "Settings");
        }
    }

    fn enter_seed(&mut self, seed: u8) {
        self.reset_window();
        self.point_at("TextInput", "");
        self.xdotool("click 1");
        self.sync();
        let digits = Vec::from_iter(seed.to_string().chars().map(String::from)).join(" ");
        self.xdotool(&format!("key ctrl+a {digits} Return"));
        assert_eq!(self.wait_for("Seed "), seed.to_string());
    }

    /// Switches to a world that has no edits. Scenes are closed in order, so after two switches the
    /// scene that the monkey edited has been closed.
    fn go_to_unedited_world(&mut self) {
        for seed in [10, 11] {
            self.enter_seed(seed);
            self.wait_for("view complete");
        }
    }
}

fn act(desktop: &mut Desktop, random: &mut fastrand::Rng) {
    const KEYS: &str = "w a s d space shift ctrl f m o v g z y 1 5 8 9 bracketleft bracketright bracketright F11 Tab c n l b Home Left period";
    let key = random.choice(KEYS.split(' ').collect::<Vec<_>>()).unwrap();
    let button = random.u8(1..=5);
    let sky = "mousemove --window WINDOW 450 400";
    let (begin, end) = match random.u8(..21) {
        0..9 => (format!("keydown {key}"), format!("keyup {key}")),
        9..13 => (format!("{sky} mousedown {button}"), format!("mouseup {button} click {button}")),
        13 | 14 => (
            format!("mousemove_relative -- {} {}", random.i32(-400..400), random.i32(-200..300)),
            "key shift".to_owned(),
        ),
        15 | 16 => {
            desktop.reset_window();
            desktop.point_at("Slider", random.choice(SLIDERS).unwrap());
            (
                "mousedown 1".to_owned(),
                format!("mousemove_relative -- {} 0 mouseup 1", random.i32(-60..10)),
            )
        }
        17 => (
            format!("windowsize WINDOW {} {}", random.u32(1..900), random.u32(1..700)),
            "key shift".to_owned(),
        ),
        18 => (
            format!("{sky} click --repeat 40 --delay 1 4 keydown w"),
            "keyup w click --repeat 34 --delay 1 5".to_owned(),
        ),
        19 => {
            desktop.reset_window();
            desktop.point_at("CheckBox", random.choice(SWITCHES).unwrap());
            ("mousedown 1".to_owned(), "mouseup 1".to_owned())
        }
        _ => {
            desktop.enter_seed(random.u8(..10));
            return;
        }
    };
    desktop.xdotool(&begin);
    desktop.sync();
    desktop.xdotool(&end);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_monkey_cannot_break_the_window() {
    let mut desktop = Desktop::new();
    let mut command = desktop.command("--memory-budget 16");
    command.env("WGPU_VALIDATION", "1");
    desktop.start(command);
    desktop.reset_window();
    for fold in ["Performance", "Effects", "Camera"] {
        desktop.press("DisclosureTriangle", fold);
    }

    let mut rounds: Vec<ResourceUsage> = Vec::new();
    for _ in 0..4 {
        // Leave the unedited world first: an edit would give it a file, which would look like a
        // leak.
        desktop.enter_seed(7);
        let mut random = fastrand::Rng::with_seed(env_number("BITVOX_MONKEY_SEED", 1));
        for _ in 0..env_number("BITVOX_MONKEY_ACTIONS", 20) {
            act(&mut desktop, &mut random);
        }
        desktop.go_to_unedited_world();
        if let Some(second) = rounds.get(1) {
            let what = format!("{:?} to fall to {second:?}", ResourceUsage::measure(&desktop));
            until(&what, || ResourceUsage::measure(&desktop).is_within(second));
        }
        rounds.push(ResourceUsage::measure(&desktop));
    }
    println!("{} edits; after each round: {rounds:?}", desktop.log().matches("Paint(").count());

    desktop.reset_window();
    desktop.xdotool("mousemove --window WINDOW 450 400");
    desktop.sync();
    desktop.xdotool("click 1");
    desktop.wait_for("mouse taken");
    desktop.sync();
    desktop.xdotool("key Escape");
    desktop.wait_for("mouse freed");
    desktop.xdotool("key Escape");
    desktop.quit();
    assert!(!desktop.log().contains("panicked"));
}
