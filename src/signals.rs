//! Ctrl-C and SIGTERM.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::files::abandon_unfinished;

/// The signal that has come, if any. From now on, one no longer ends the process by itself.
pub(crate) struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    pub fn watch() -> Result<Self> {
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)
                .context("cannot watch for signals")?;
        }
        Ok(Self(signal))
    }

    pub fn take(&self) -> Option<i32> {
        Some(self.0.swap(0, Ordering::Relaxed) as i32).filter(|&number| number != 0)
    }
}

/// Makes a signal delete the unfinished files, and then end the process as it would have.
pub(crate) fn die_cleanly() -> Result<()> {
    let interruption = Interruption::watch()?;
    let watch = move || {
        loop {
            std::thread::sleep(Duration::from_millis(20));
            if let Some(signal) = interruption.take() {
                let _no_more_files = abandon_unfinished();
                drop(signal_hook::low_level::emulate_default_handler(signal));
            }
        }
    };
    std::thread::Builder::new()
        .name("signals".to_owned())
        .spawn(watch)
        .context("cannot start a thread")?;
    Ok(())
}
