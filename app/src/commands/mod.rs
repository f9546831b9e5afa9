//! The commands that need no window.

mod bench;
mod devices;
mod inspect;
mod pack;
mod render;

pub use bench::bench;
pub use devices::devices;
pub use inspect::inspect;
pub use pack::pack;
pub use render::render;

/// The last frame, if it did not fit.
fn warn_of_overflow(last: Option<&gleaner::FrameStats>) {
    if let Some(stats) = last.filter(|stats| stats.overflow) {
        log::warn!("a list overflowed: the frame was drawn with a LOD error of {} pixels", stats.lod_error_pixels);
    }
}
