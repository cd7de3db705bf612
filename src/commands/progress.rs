//! Progress bars. A command is given one, so a window can watch it as a terminal does.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, if that is a terminal. It leaves nothing behind.
pub(super) fn on_the_terminal() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
        .expect("the template is valid");
    ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Starts the next stage of the work.
pub(super) fn begin(bar: &ProgressBar, stage: &'static str, steps: u64) {
    bar.set_position(0);
    bar.set_length(steps);
    bar.set_message(stage);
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
