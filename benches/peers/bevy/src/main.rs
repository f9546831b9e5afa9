//! Draws a map offscreen with Bevy and reports frame times, so that Gleaner can be compared with it.
//!
//! Bevy gets the fastest settings that still draw the whole map. They are listed, with their reasons, where they are
//! applied: [`engine`] (device and plugins), [`scene`] (meshes, light and camera) and [`model`] (merging). Where the
//! better choice depends on the device, [`bench`] times each and reports the best.

mod args;
mod bench;
mod engine;
mod guard;
mod map;
mod model;
mod pacing;
mod readiness;
mod scene;
mod target;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    let args = args::Args::parse();
    guard::exit_on_panic();
    if let Err(error) = bench::run(&args) {
        guard::fail(error);
    }
}
