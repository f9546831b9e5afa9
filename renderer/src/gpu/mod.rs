//! The Vulkan layer. All of the renderer's `unsafe` is here.
//!
//! Every object holds its device and destroys itself when dropped. What this layer cannot check, its callers promise:
//! an object that a submitted frame uses is kept, or handed to [`Commands::retire`], until that frame has ended.

mod adapter;
mod commands;
mod descriptors;
mod device;
mod dispatch;
mod instance;
mod memory;
mod pipeline_cache;
mod pipelines;
mod staging;
mod swapchain;
mod transfer;

pub use adapter::{DeviceInfo, devices};
pub(crate) use commands::Commands;
pub(crate) use descriptors::{DescriptorSet, Sampler};
pub(crate) use device::Device;
pub(crate) use instance::Instance;
pub(crate) use memory::{Buffer, Image, Memory, Texels};
pub(crate) use pipelines::{Pipelines, Program};
pub use swapchain::Window;
pub(crate) use swapchain::{Surface, Swapchain};
