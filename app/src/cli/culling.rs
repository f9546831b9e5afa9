//! The options for culling.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gleaner::CullTests;

use crate::culling;

#[derive(Args, Clone)]
#[command(next_help_heading = "Culling")]
pub struct CullArgs {
    #[arg(long, value_name = "NAME", default_value = "gpu-occlusion", value_delimiter = ',', value_parser = strategy,
        help = format!("{}, or a FILE.glsl as the only test; none is the reference. bench and verify take a list", names()))]
    pub strategy: Vec<String>,
    /// GLSL that defines keep(), which is asked about all that the strategy keeps
    #[arg(long, value_name = "FILE")]
    pub cull_shader: Option<PathBuf>,
    /// Gives the shader a number, as a macro; may be repeated
    #[arg(long, value_name = "NAME=NUMBER", value_delimiter = ',', value_parser = parameter)]
    pub cull_param: Vec<(String, f32)>,
    /// The GPU's tests to switch off, or levels at which to make none
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub cull_off: Vec<Test>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    Frustum,
    Size,
    Occlusion,
    Chunks,
    Instances,
    Clusters,
}

impl CullArgs {
    pub fn tests(&self) -> CullTests {
        let mut tests = CullTests::ALL;
        let on = |test: Test| !self.cull_off.contains(&test);
        tests.frustum = on(Test::Frustum);
        tests.size = on(Test::Size);
        tests.occlusion = on(Test::Occlusion);
        tests.chunks = on(Test::Chunks);
        tests.instances = on(Test::Instances);
        tests.clusters = on(Test::Clusters);
        tests
    }
}

fn names() -> String {
    culling::all().map(|strategy| strategy.name()).collect::<Vec<_>>().join(", ")
}

fn strategy(text: &str) -> Result<String, String> {
    let is_known = culling::is_file(text) || culling::all().any(|strategy| strategy.name() == text);
    is_known.then(|| text.into()).ok_or_else(|| format!("expected one of {}, or a .glsl file", names()))
}

fn parameter(text: &str) -> Result<(String, f32), &'static str> {
    let pair = text.split_once('=').and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    pair.ok_or("expected a name and a number, such as RADIUS=200")
}
