//! When each job ran, and on which thread, for a profiler's timeline. It is off until it is started.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::ThreadId;
use std::time::Instant;

static IS_ON: AtomicBool = AtomicBool::new(false);
static SPANS: Mutex<Vec<Span>> = Mutex::new(Vec::new());

/// One job's run.
#[derive(Clone, Debug)]
pub struct Span {
    /// The job's.
    pub name: String,
    /// That it ran on.
    pub thread: ThreadId,
    /// Its start and end.
    pub times: [Instant; 2],
}

/// Records the jobs of every graph from now on.
pub fn start() {
    IS_ON.store(true, Ordering::Relaxed);
}

/// Stops, and returns the jobs that have ended.
pub fn stop() -> Vec<Span> {
    IS_ON.store(false, Ordering::Relaxed);
    std::mem::take(&mut SPANS.lock().unwrap_or_else(PoisonError::into_inner))
}

pub(crate) fn record<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let started = IS_ON.load(Ordering::Relaxed).then(Instant::now);
    let result = work();
    if let Some(started) = started {
        let span = Span { name: name.into(), thread: std::thread::current().id(), times: [started, Instant::now()] };
        SPANS.lock().unwrap_or_else(PoisonError::into_inner).push(span);
    }
    result
}
