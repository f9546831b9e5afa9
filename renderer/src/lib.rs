//! Gleaner's GPU-driven Vulkan renderer.
//!
//! `frame.rs` is the place to start: it lists what a frame does, in order. Each feature that it calls has a folder
//! here, and one of the same name in `shaders/glsl/` and `layout/src/`. `docs/architecture.md` explains them.

// The features.
mod lab;
mod lighting;
mod lights;
mod plumes;
mod post;
mod residency;
mod shadows;
mod terrain;
mod transparency;
mod visibility;

// What the features share.
mod animation;
mod color_buffer;
mod hooks;
mod request;
mod temporal;
mod view;

// The frame, and what callers see of it.
mod error;
mod far_field;
mod frame;
mod picture;
mod plan;
mod renderer;
mod settings;
mod state;
mod stats;

pub use error::RenderError;
pub use gleaner_gpu::{DeviceInfo, Window};
pub use picture::Picture;
pub use plan::{CullShader, CullTests, Draws, Plan, Selection};
#[doc(hidden)]
pub use post::Canvas;
pub use renderer::{Hit, Renderer, Shot, devices};
pub use settings::{
    Candidate, Culler, Diagram, Extent, OrientedBox, PlumeSettings, Raster, RendererOptions, Settings, Strategy, Survey,
};
pub use stats::{FrameStats, Funnel, LightCounts, ModelCost, PlumeCounts, ResidencyStats};
