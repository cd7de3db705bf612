//! Progress bars.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, if that is a terminal. It leaves nothing behind.
pub(super) fn progress(stage: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
        .with_message(stage)
}

/// Moves a bar to so many steps of so many.
pub(super) fn follow(bar: &ProgressBar) -> impl Fn(u64, u64) + Sync {
    |done, steps| {
        if bar.length() != Some(steps) {
            bar.set_length(steps);
        }
        bar.set_position(done);
    }
}
