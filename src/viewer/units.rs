//! Formats counts, sizes and times for display.

use std::time::Duration;

/// Formats a number with commas between the thousands.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Converts a duration to milliseconds.
pub fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1e3
}

/// Formats `value` to three significant digits, using the smallest of `units` that brings the
/// number below 1,000. Each unit is `step` times the one before.
fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {}", units[unit])
}

/// Formats a size in memory.
pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64 / 1024.0, 1024.0, &["KiB", "MiB", "GiB"])
}

/// Formats a time that is given in microseconds.
pub fn time(microseconds: f32) -> String {
    scaled(microseconds.into(), 1000.0, &["µs", "ms", "s"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_separators_and_a_unit_that_fits() {
        assert_eq!([0, 999, 1000, 12_034_005].map(count), ["0", "999", "1,000", "12,034,005"]);
        assert_eq!(
            [512, 1023 << 10, 25 << 20, 3 << 30].map(bytes),
            ["0.50 KiB", "1.00 MiB", "25.0 MiB", "3.00 GiB"]
        );
        assert_eq!(
            [31.26, 999.7, 4100.0, 2e6].map(time),
            ["31.3 µs", "1.00 ms", "4.10 ms", "2.00 s"]
        );
    }
}
