//! The options of `gleaner selftest`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::values::size;

#[derive(Args, Clone)]
pub struct SelftestArgs {
    /// Where to write the report
    #[arg(long, value_name = "FILE", default_value = "gleaner-selftest.json")]
    pub json: PathBuf,
    /// Draw only these demos [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub demo: Vec<Demo>,
    /// In pixels [default: 1280x720; 320x180 on a software driver]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Which GPU, as `gleaner devices` counts them [default: the fastest kind]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// Run under the Vulkan validation layers, and fail on any message of theirs
    #[arg(long)]
    pub validate: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Demo {
    Arena,
    Riverhurst,
    Squadron,
    Valley,
    City,
}
