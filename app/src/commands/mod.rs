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

/// Warns if this frame did not fit its lists.
fn warn_of_overflow(frame: Option<&gleaner::FrameStats>) {
    if let Some(stats) = frame.filter(|stats| stats.overflow) {
        log::warn!("a list overflowed: the frame was drawn with a LOD error of {} pixels", stats.lod_error_pixels);
    }
}
