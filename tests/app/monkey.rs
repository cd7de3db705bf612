//! Random keys, clicks, drags, resizes, focus changes and teleports in the real window.
//! `BITVOX_MONKEY_ACTIONS` sets how many, and `BITVOX_MONKEY_SEED` which run.

use crate::desktop::Desktop;

/// The memory budget is left alone, or memory could rightly grow.
const SLIDERS: [&str; 6] = ["distance", "detail", "time of day", "field of view", "speed", "mouse"];
const SWITCHES: [&str; 7] =
    ["vsync", "freeze", "occlusion culling", "shadows", "light  ", "clouds", "smoothing"];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn resident_mib(desktop: &Desktop) -> u64 {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", desktop.app.as_ref().unwrap().0.id()))
            .unwrap();
    let (_, line) =
        status.split_once("VmRSS:").unwrap_or_else(|| panic!("it has ended:\n{}", desktop.log()));
    line.split_whitespace().next().unwrap().parse::<u64>().unwrap() >> 10
}

impl Desktop {
    /// Frees the mouse, in a window that has room for all the settings.
    fn tidy(&mut self) {
        self.xdotool("windowsize --sync WINDOW 880 520");
        self.refocus();
        self.sync();
    }

    fn enter_seed(&mut self, digit: u8) {
        self.tidy();
        self.point_at("TextInput", "");
        self.xdotool("click 1");
        self.sync();
        self.xdotool(&format!("key ctrl+a {digit} Return"));
        assert_eq!(self.wait_for("Seed "), digit.to_string());
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_monkey_cannot_break_it() {
    const KEYS: &str = "w a s d space shift ctrl f m o v g z y 1 5 8 9 bracketleft bracketright bracketright F11 Tab c n l b Home Left period";
    let (mut desktop, mut random) =
        (Desktop::new(), fastrand::Rng::with_seed(setting("BITVOX_MONKEY_SEED", 1)));
    let mut command = desktop.command("--memory-budget 16");
    command.env("WGPU_VALIDATION", "1");
    desktop.start(command);
    desktop.tidy();
    desktop.point_at("DisclosureTriangle", "Settings");
    desktop.xdotool("click 1");
    desktop.enter_seed(7);

    let mut memory = Vec::new();
    for _ in 0..setting("BITVOX_MONKEY_ACTIONS", 40) {
        let (key, button) =
            (random.choice(KEYS.split(' ').collect::<Vec<_>>()).unwrap(), random.u8(1..=5));
        let sky = "mousemove --window WINDOW 450 400";
        let (begin, end) = match random.u8(..21) {
            0..9 => (format!("keydown {key}"), format!("keyup {key}")),
            9..13 => {
                (format!("{sky} mousedown {button}"), format!("mouseup {button} click {button}"))
            }
            13 | 14 => (
                format!(
                    "mousemove_relative -- {} {}",
                    random.i32(-400..400),
                    random.i32(-200..300)
                ),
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
                continue;
            }
        };
        desktop.xdotool(&begin);
        desktop.sync();
        desktop.xdotool(&end);
        memory.push(resident_mib(&desktop));
    }
    let quarters: Vec<u64> =
        memory.chunks(memory.len().div_ceil(4)).map(|part| *part.iter().max().unwrap()).collect();
    let count = |text| desktop.log().matches(text).count();
    println!(
        "{} actions, {} edits, {} seeds; most MiB in each quarter: {quarters:?}",
        memory.len(),
        count("Paint("),
        count("Seed ")
    );
    assert!(quarters.iter().all(|&mebibytes| mebibytes < 1500));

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
