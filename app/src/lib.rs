//! Gleaner draws huge instanced maps with Vulkan. The GPU decides what is drawn, and only what changed is uploaded.
//!
//! Fill a [`World`], or load a [`Scene`], and hand it to a [`Renderer`]:
//!
//! ```no_run
//! use gleaner::{LoadOptions, Renderer, RendererOptions, Scene, Settings};
//!
//! let mut scene = Scene::load("demo:valley", &LoadOptions::default(), |_| {})?;
//! let camera = scene.camera(None, 16.0 / 9.0);
//! let mut renderer = Renderer::new(&RendererOptions::default())?;
//! let picture = renderer.capture(&scene.world, &camera, &Settings::default())?;
//! assert_eq!(picture.colors.len(), 1920 * 1080);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What this page lists is the stable API. The `gleaner-*` crates behind it, and anything hidden, may change.
//!
//! # Cargo features
//!
//! Both are on by default. A program that only renders can leave them out with `default-features = false`.
//!
//! - `cli`: the function `run`, and with it the `gleaner` program's commands.
//! - `viewer`: also the program's window, with its panels and gamepads, and the function `play`.

#![recursion_limit = "256"]
// Some of the program's code is there only for the viewer.
#![cfg_attr(not(feature = "viewer"), allow(dead_code))]

// The program is written against the public API, under its public name.
extern crate self as gleaner;

mod api;
#[doc(hidden)]
pub mod difference;
#[doc(hidden)]
pub mod measure;

#[cfg(feature = "cli")]
mod camera_path;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod costs;
#[cfg(feature = "cli")]
mod culling;
#[cfg(feature = "viewer")]
mod game;
#[cfg(feature = "cli")]
mod input;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
mod plot;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "cli")]
mod quality;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod scripting;
#[cfg(feature = "cli")]
mod stage;
#[cfg(feature = "cli")]
mod strategies;
#[cfg(feature = "cli")]
mod terminal;
#[cfg(feature = "cli")]
mod trace;
#[cfg(feature = "viewer")]
mod viewer;
#[cfg(feature = "cli")]
mod watch;

pub use api::*;
#[cfg(feature = "viewer")]
pub use game::{Anchor, CameraMode, Game, GameFrame, GameResult, Hud};
pub use gleaner_renderer::{
    Candidate, CullShader, CullTests, Culler, DeviceInfo, Diagram, Draws, Extent, FrameStats, Funnel, Hit, LightCounts,
    ModelCost, OrientedBox, Picture, Plan, PlumeCounts, PlumeSettings, Raster, RenderError, Renderer, RendererOptions,
    Selection, Settings, Strategy, Survey, Window, devices,
};
#[doc(hidden)]
pub use gleaner_renderer::{ResidencyStats, Shot};
#[cfg(feature = "viewer")]
pub use program::play;
#[cfg(feature = "cli")]
pub use program::run;
