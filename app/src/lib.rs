//! Gleaner draws huge instanced maps with Vulkan. The GPU decides what is drawn; the CPU pays only for what changed.
//!
//! Fill a [`World`], or load a [`Scene`], and hand it to a [`Renderer`]:
//!
//! ```no_run
//! use gleaner::{LoadOptions, Renderer, RendererOptions, Scene, Settings};
//!
//! let mut scene = Scene::load("demo:valley", &LoadOptions::default(), |_| {})?;
//! let camera = scene.camera(None, 16.0 / 9.0);
//! let mut renderer = Renderer::new(&RendererOptions::default())?;
//! let picture = renderer.capture(&mut scene.world, &camera, &Settings::default())?;
//! assert_eq!(picture.colors.len(), 1920 * 1080);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What this page lists is the stable API. The `gleaner-*` crates behind it, and anything hidden, may change.

#![recursion_limit = "256"]

// The program is written against the public API, under its public name.
extern crate self as gleaner;

mod api;
mod camera_path;
mod cli;
mod commands;
mod culling;
#[doc(hidden)]
pub mod difference;
#[doc(hidden)]
pub mod measure;
mod output;
mod program;
mod quality;
mod report;
mod stage;
mod terminal;
mod trace;
mod viewer;
mod watch;

pub use api::*;
pub use gleaner_renderer::{
    Candidate, CullShader, CullTests, Culler, DeviceInfo, Diagram, Draws, Extent, FrameStats, Funnel, Hit, Picture,
    Plan, PlumeCounts, PlumeSettings, Raster, RenderError, Renderer, RendererOptions, Selection, Settings, Strategy,
    Survey, Window, devices,
};
pub use program::run;
