//! Lets Ctrl-C interrupt a long call. Python handles signals only on its main thread, and only when asked.

use std::panic::resume_unwind;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

/// How often the waiting thread looks for a signal.
const POLL_INTERVAL: Duration = Duration::from_millis(40);

/// Runs `work` on another thread, without the GIL. If a signal handler raises an exception meanwhile, it
/// calls `cancel`, which must make `work` return soon, and then passes that exception on.
pub fn interruptible<T: Send>(
    py: Python,
    cancel: impl FnOnce() + Send,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        thread::scope(|scope| {
            // Nothing is sent. The channel closes when the work ends, even if it panics.
            let (sender, receiver) = channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _sender = sender;
                work()
            })?;
            while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Some(Err(exception)) = Python::try_attach(|py| py.check_signals()) {
                    cancel();
                    return Err(exception);
                }
            }
            Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    })
}
