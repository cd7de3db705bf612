//! Random keys, clicks, drags, resizes, focus changes and teleports in the real window.
//! `BITVOX_MONKEY_ACTIONS` sets how many in a round, and `BITVOX_MONKEY_SEED` which run.
//!
//! It does the same things in each of four rounds, so whatever grows after the second is a leak.

use std::path::PathBuf;

use crate::desktop::Desktop;
use crate::rig::until;

/// The memory budget is left alone, or memory could rightly grow.
const SLIDERS: [&str; 6] = ["distance", "detail", "time of day", "field of view", "speed", "mouse"];
const SWITCHES: [&str; 7] =
    ["vsync", "freeze", "occlusion culling", "shadows", "light", "clouds", "smoothing"];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// What the app's process holds.
#[derive(Debug)]
struct Holdings {
    mebibytes: usize,
    threads: usize,
    files: Vec<PathBuf>,
}

impl Holdings {
    fn of(desktop: &Desktop) -> Self {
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

    /// The allocator keeps some of what is freed, and each new setting has its pipelines.
    fn is_within(&self, earlier: &Self) -> bool {
        self.mebibytes <= earlier.mebibytes + 96
            && self.threads <= earlier.threads
            && self.files.len() <= earlier.files.len()
    }
}

impl Desktop {
    /// Frees the mouse, in a window that has room for all the settings.
    fn tidy(&mut self) {
        self.xdotool("windowsize --sync WINDOW 880 520");
        self.refocus();
        self.sync();
    }

    fn enter_seed(&mut self, seed: u8) {
        self.tidy();
        self.point_at("TextInput", "");
        self.xdotool("click 1");
        self.sync();
        let digits = Vec::from_iter(seed.to_string().chars().map(String::from)).join(" ");
        self.xdotool(&format!("key ctrl+a {digits} Return"));
        assert_eq!(self.wait_for("Seed "), seed.to_string());
    }

    /// Goes to a world that has no edits. Scenes are closed in turn, so the monkey's is gone by then.
    fn rest(&mut self) {
        for seed in [10, 11] {
            self.enter_seed(seed);
            self.wait_for("view complete");
        }
    }
}

fn act(desktop: &mut Desktop, random: &mut fastrand::Rng) {
    const KEYS: &str = "w a s d space shift ctrl f m o v g z y 1 5 8 9 bracketleft bracketright bracketright F11 Tab c n l b Home Left period";
    let (key, button) =
        (random.choice(KEYS.split(' ').collect::<Vec<_>>()).unwrap(), random.u8(1..=5));
    let sky = "mousemove --window WINDOW 450 400";
    let (begin, end) = match random.u8(..21) {
        0..9 => (format!("keydown {key}"), format!("keyup {key}")),
        9..13 => (format!("{sky} mousedown {button}"), format!("mouseup {button} click {button}")),
        13 | 14 => (
            format!("mousemove_relative -- {} {}", random.i32(-400..400), random.i32(-200..300)),
            "key shift".to_owned(),
        ),
        15 | 16 => {
            desktop.tidy();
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
            desktop.tidy();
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
fn a_monkey_cannot_break_it() {
    let mut desktop = Desktop::new();
    let mut command = desktop.command("--memory-budget 16");
    command.env("WGPU_VALIDATION", "1");
    desktop.start(command);
    desktop.tidy();
    desktop.point_at("DisclosureTriangle", "Settings");
    desktop.xdotool("click 1");

    let mut rounds: Vec<Holdings> = Vec::new();
    for _ in 0..4 {
        // An edit to the world in which it rests would give that a file.
        desktop.enter_seed(7);
        let mut random = fastrand::Rng::with_seed(setting("BITVOX_MONKEY_SEED", 1));
        (0..setting("BITVOX_MONKEY_ACTIONS", 20)).for_each(|_| act(&mut desktop, &mut random));
        desktop.rest();
        if let Some(second) = rounds.get(1) {
            let what = format!("{:?} to fall to {second:?}", Holdings::of(&desktop));
            until(&what, || Holdings::of(&desktop).is_within(second));
        }
        rounds.push(Holdings::of(&desktop));
    }
    println!("{} edits; after each round: {rounds:?}", desktop.log().matches("Paint(").count());

    desktop.tidy();
    desktop.xdotool("mousemove --window WINDOW 450 400");
    desktop.sync();
    desktop.xdotool("click 1");
    desktop.wait_for("mouse taken");
    desktop.sync();
    desktop.xdotool("key Escape");
    desktop.wait_for("mouse freed");
    desktop.quit();
    assert!(!desktop.log().contains("panicked"));
}
