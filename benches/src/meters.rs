//! What several benchmarks measure in the same way.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use gleaner::Renderer;
use gleaner::measure::Run;

/// A GPU's frames are short, so many are timed.
const FRAMES_ON_A_GPU: u32 = 200;
/// Of the process's memory.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(5);

/// How many frames to time for one figure.
pub fn frames(renderer: &Renderer, on_software: u32) -> u32 {
    if renderer.device().kind == "software" { on_software } else { FRAMES_ON_A_GPU }
}

/// The median, or 0 if the pass did not run.
pub fn pass_ms(run: &Run, name: &str) -> f64 {
    run.passes().into_iter().find(|&(pass, _)| pass == name).map_or(0.0, |(_, timing)| timing.median)
}

/// The memory that this process has now.
pub fn host_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64)
}

/// The most memory that the process had while `work` ran, sampled from another thread.
pub fn process_peak_during(work: impl FnOnce() -> Result<()>) -> Result<u64> {
    let (working, ended) = mpsc::channel::<()>();
    let sampler = thread::spawn(move || {
        let mut peak = host_bytes();
        while ended.recv_timeout(SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(host_bytes());
        }
        peak.max(host_bytes())
    });
    work()?;
    drop(working);
    sampler.join().map_err(|_| anyhow!("the process's memory could not be sampled"))
}
