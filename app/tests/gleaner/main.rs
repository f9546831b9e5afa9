//! Everything that draws, in one binary. All of it runs under the validation layers, and fails without Vulkan.

mod arena;
mod assemblies;
mod command_line;
mod culling;
mod foliage;
mod la_fabrik;
mod limits;
mod maps;
mod materials;
mod packed;
mod plumes;
mod rasterisers;
mod reference;
mod streaming;
mod support;
mod weather;
mod window;
