//! Runs work on a thread of its own, so that the caller's thread can let go of the GIL and still hear Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;

use crate::errors::{GleanerError, as_exception};

/// Between looks at the signals.
const PATIENCE: Duration = Duration::from_millis(50);
/// For interrupted work to end its frame. Work that takes longer, as loading may, ends unwatched.
const GRACE: Duration = Duration::from_secs(2);
/// As a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// `work` is given a flag, which is set if it should stop.
pub fn run<T: Send + 'static>(
    python: Python<'_>,
    work: impl FnOnce(Arc<AtomicBool>) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let flag = is_interrupted.clone();
    let (sender, mut receiver) = mpsc::channel();
    // Nobody listens once the caller has been interrupted.
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || _ = sender.send(work(flag)))?;
    let mut wait = |timeout: Duration| {
        let receiver = &mut receiver;
        python.detach(move || receiver.recv_timeout(timeout))
    };
    loop {
        match wait(PATIENCE) {
            Ok(result) => return result.map_err(as_exception),
            Err(RecvTimeoutError::Disconnected) => return Err(GleanerError::new_err("Gleaner has panicked")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(signal) = python.check_signals() {
            is_interrupted.store(true, Ordering::Relaxed);
            _ = wait(GRACE);
            return Err(signal);
        }
    }
}
