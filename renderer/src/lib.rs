//! Gleaner's GPU-driven Vulkan renderer. `frame.rs` lists the passes of a frame.

mod error;
mod frame;
#[allow(unsafe_code, reason = "the Vulkan layer")]
mod gpu;
mod lists;
mod passes;
mod picture;
mod renderer;
mod scene;
mod settings;
mod stats;
mod view;

pub use error::RenderError;
pub use gpu::{DeviceInfo, Window, devices};
pub use picture::Picture;
pub use renderer::Renderer;
pub use settings::{Raster, RendererOptions, Settings, Strategy};
pub use stats::FrameStats;

type Result<T> = std::result::Result<T, RenderError>;
