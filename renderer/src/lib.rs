//! Gleaner's GPU-driven Vulkan renderer. `frame.rs` lists the passes of a frame.

mod camera_rig;
mod canvas;
mod constants;
mod error;
mod frame;
#[allow(unsafe_code, reason = "the Vulkan layer")]
mod gpu;
mod history;
mod hooks;
mod lists;
mod overlays;
mod passes;
mod picture;
mod plume_settings;
mod renderer;
mod scene;
mod screen;
mod settings;
mod shadows;
mod sky;
mod stats;
mod strategy;
mod view;

#[doc(hidden)]
pub use canvas::Canvas;
pub use error::RenderError;
pub use gpu::{DeviceInfo, Window, devices};
pub use picture::Picture;
pub use plume_settings::PlumeSettings;
pub use renderer::{Hit, Renderer};
pub use settings::{Diagram, Raster, RendererOptions, Settings};
pub use stats::{FrameStats, Funnel, PlumeCounts};
pub use strategy::{Candidate, CullShader, CullTests, Culler, Draws, Extent, Plan, Selection, Strategy, Survey};

type Result<T> = std::result::Result<T, RenderError>;
