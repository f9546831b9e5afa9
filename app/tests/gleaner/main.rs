//! Everything that draws, in one binary. All of it runs under the validation layers, and fails without Vulkan.

mod arena;
mod assemblies;
mod command_line;
mod culling;
mod foliage;
mod forged;
mod frame;
mod hostile;
mod la_fabrik;
mod lab;
mod lighting;
mod limits;
mod load_errors;
mod maps;
mod materials;
mod outputs;
mod packed;
mod plumes;
mod rasterisers;
mod references;
mod reports;
mod samples;
mod streaming;
mod support;
mod weather;
mod window;
