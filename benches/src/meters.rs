//! What several benchmarks measure in the same way.

use gleaner::Renderer;
use gleaner::measure::Run;

/// A GPU's frames are short, so many are timed.
const FRAMES_ON_A_GPU: u32 = 200;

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
