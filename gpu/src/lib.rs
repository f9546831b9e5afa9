//! The Vulkan layer and the frame graph. It knows nothing of what is drawn.
//!
//! A frame is recorded into a [`Graph`], one pass after another. A pass is a value whose fields are its shader's
//! parameters, and a buffer can only get into those fields as an [`In`], an [`Out`] or an [`Atomic`]. The graph learns
//! from them what each pass reads and writes, and derives the order and the barriers. It also times and labels each pass
//! under its name, and keeps all that a frame uses alive until the frame has ended.
//!
//! Shaders reach memory by address, and are trusted to stay within the buffers that they were given.

#![allow(unsafe_code, reason = "this is the Vulkan layer")]

mod adapter;
mod buffer;
mod descriptors;
mod device;
mod error;
mod graph;
mod image;
mod instance;
mod memory;
mod pipeline;
mod pipeline_cache;
mod pipelines;
mod profile;
mod sampler;
mod statistics;
mod surface;
mod swapchain;
mod texture_table;

pub use adapter::{Capabilities, DeviceInfo, devices};
pub use buffer::Buffer;
pub use device::{Device, DeviceOptions};
pub use error::{Error, Result};
pub use graph::*;
pub use image::{Image, TexelFormat, TextureShape, WorkFormat};
pub use pipeline::{Code, Constants, Output, Recipe, Shaders};
pub use pipelines::Pipelines;
pub use profile::Profile;
pub use sampler::{Sampler, SamplerOptions, Wrap};
pub use statistics::{ShaderStatistics, Statistic};
pub use surface::{Surface, Window};
pub use swapchain::{Swapchain, SwapchainOptions};
pub use texture_table::TextureTable;
