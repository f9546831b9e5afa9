//! The commands that need no window.

mod bench;
mod compare;
mod devices;
mod hotspots;
mod inspect;
mod pack;
mod render;
mod selftest;
mod shortfalls;
mod verify;

pub use bench::{bench, bench_stage};
pub use compare::compare;
pub use devices::devices;
pub use hotspots::hotspots;
pub use inspect::inspect;
pub use pack::pack;
pub use render::render;
pub use selftest::selftest;
pub use shortfalls::warn_of_shortfalls;
pub use verify::{verify, verify_stage};
