//! The warnings about frames that were drawn with less than was asked for.

use anyhow::Result;
use gleaner::{FrameStats, ResidencyStats};

use crate::stage::Stage;

/// Warns if any of these frames did not fit its lists or the memory budget.
pub fn warn_of_shortfalls(stage: &mut Stage, frames: &[FrameStats]) -> Result<()> {
    let overflow = overflow(frames, stage.settings.lod_error_pixels);
    stage.warn(overflow.into_iter().chain(lowered_detail(frames)))
}

fn overflow(frames: &[FrameStats], asked_error_pixels: f32) -> Option<String> {
    let drawn_error_pixels = frames.iter().rfind(|stats| stats.overflow)?.lod_error_pixels;
    Some(if drawn_error_pixels > asked_error_pixels {
        format!("a list overflowed: the frame was drawn with a LOD error of {drawn_error_pixels} pixels")
    } else {
        "a list overflowed: something may be missing, such as some blended surfaces where very many overlap".into()
    })
}

fn lowered_detail(frames: &[FrameStats]) -> Option<String> {
    let short = || frames.iter().map(|stats| stats.residency).filter(ResidencyStats::is_short);
    let mebibytes = short().next()?.budget_bytes >> 20;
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
    Some(format!("the view does not fit the memory budget of {mebibytes} MiB, so {}", losses.join(" and ")))
}
