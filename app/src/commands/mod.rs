//! The commands that need no window.

mod bench;
mod compare;
mod devices;
mod inspect;
mod pack;
mod render;
mod selftest;
mod verify;

pub use bench::bench;
pub use compare::compare;
pub use devices::devices;
pub use inspect::inspect;
pub use pack::pack;
pub use render::render;
pub use selftest::selftest;
pub use verify::verify;

/// Warns if detail was lowered in any of these frames, for its view to fit the memory budget.
fn warn_of_shortfall(frames: &[gleaner::FrameStats]) {
    let short = || frames.iter().map(|stats| stats.residency).filter(gleaner::ResidencyStats::is_short);
    let Some(first) = short().next() else { return };
    let mut losses = Vec::new();
    if let Some(pixels) = short().map(|it| it.shortfall.error_pixels).reduce(f32::max).filter(|&pixels| pixels > 0.0) {
        losses.push(format!("geometry has an error of up to {pixels:.1} pixels"));
    }
    if let Some(mips) = short().map(|it| it.shortfall.dropped_mips).max().filter(|&mips| mips > 0) {
        losses.push(format!("textures are up to {} times coarser", 1u64 << mips));
    }
    if short().any(|it| it.shortfall.lacks_impostors) {
        losses.push("meshes stand in for some impostors".into());
    }
    let mebibytes = first.budget_bytes >> 20;
    log::warn!("the view does not fit the memory budget of {mebibytes} MiB, so {}", losses.join(" and "));
}

/// Warns if this frame did not fit its lists.
fn warn_of_overflow(frame: Option<&gleaner::FrameStats>) {
    if let Some(stats) = frame.filter(|stats| stats.overflow) {
        log::warn!("a list overflowed: the frame was drawn with a LOD error of {} pixels", stats.lod_error_pixels);
    }
}
