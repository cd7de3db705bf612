//! Random keys, clicks, drags, resizes, focus changes and teleports in the real window.
//! `BITVOX_MONKEY_SECONDS` sets how long, and `BITVOX_MONKEY_SEED` which run.

use std::time::{Duration, Instant};

use crate::desktop::Desktop;

/// The y of each row of the settings. The memory budget is left alone, or memory could rightly grow.
const SLIDERS: [u32; 6] = [54, 73, 111, 130, 149, 168];
const SWITCHES: [u32; 7] = [186, 203, 228, 245, 262, 279, 296];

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

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_monkey_cannot_break_it() {
    const KEYS: &str = "w a s d space shift ctrl f m o v g z y 1 5 8 9 bracketleft bracketright bracketright F11 Tab";
    let (mut desktop, mut random) =
        (Desktop::new(), fastrand::Rng::with_seed(setting("BITVOX_MONKEY_SEED", 1)));
    let mut command = desktop.command("--memory-budget 16");
    command.env("WGPU_VALIDATION", "1");
    desktop.start(command);
    let root = desktop.run("xdotool search --maxdepth 0 --name ^$");
    // The settings are at the top right of a window of this size.
    let settle =
        format!("windowfocus {root} windowsize WINDOW 900 560 windowfocus WINDOW sleep 0.3");
    desktop
        .xdotool(&format!("{settle} sleep 0.7 mousemove --window WINDOW 650 23 click 1 sleep 1"));
    let enter_seed = |digit: u8| {
        format!(
            "{settle} mousemove --window WINDOW 700 35 sleep 0.2 click 1 sleep 0.4 key ctrl+a {digit} Return"
        )
    };
    // This also shows that the settings are open, and where the monkey expects them.
    desktop.xdotool(&enter_seed(7));
    assert_eq!(desktop.wait_for("Seed "), "7");

    let (start, length) =
        (Instant::now(), Duration::from_secs(setting("BITVOX_MONKEY_SECONDS", 20)));
    let mut memory = Vec::new();
    while start.elapsed() < length {
        let key = random.choice(KEYS.split(' ').collect::<Vec<_>>()).unwrap();
        let (x, button) = (random.u32(588..730), random.u8(1..=5));
        let (slider, switch) = (random.choice(SLIDERS).unwrap(), random.choice(SWITCHES).unwrap());
        desktop.xdotool(&match random.u8(..21) {
            0..6 => format!("key {key}"),
            6..9 => format!("keydown {key} sleep 0.2 keyup {key}"),
            9..13 => format!("mousemove --window WINDOW 450 400 mousedown {button} sleep 0.1 mouseup {button} click {button}"),
            13 | 14 => format!("mousemove_relative -- {} {}", random.i32(-400..400), random.i32(-200..300)),
            15 | 16 => format!("{settle} mousemove --window WINDOW {x} {slider} mousedown 1 mousemove_relative -- {} 0 sleep 0.1 mouseup 1", random.i32(-60..30)),
            17 => format!("windowsize WINDOW {} {}", random.u32(1..900), random.u32(1..700)),
            18 => format!("{settle} mousemove --window WINDOW 450 400 click --repeat 40 --delay 1 4 keydown w sleep 0.3 keyup w click --repeat 34 --delay 1 5"),
            19 => format!("{settle} mousemove --window WINDOW 595 {switch} click 1"),
            _ => enter_seed(random.u8(..10)),
        });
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

    desktop.xdotool(&format!(
        "{settle} mousemove --window WINDOW 450 400 sleep 1 click 1 sleep 1 key Escape"
    ));
    desktop.quit();
    assert!(!desktop.log().contains("panicked"));
}
