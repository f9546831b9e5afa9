//! The options for culling.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gleaner::{CullTests, Strategy};

use crate::{input, strategies};

#[derive(Args, Clone, PartialEq)]
#[command(next_help_heading = "Culling")]
pub struct CullArgs {
    #[arg(long, value_name = "NAME", default_value = "gpu-occlusion", value_delimiter = ',', value_parser = strategy,
        help = format!("{}, or a FILE.glsl as the only test; none is the reference. bench and verify take a list", strategy_names()))]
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

    /// The shader of the first strategy, if it has one.
    pub fn shader_file(&self) -> Option<PathBuf> {
        self.shader_file_of(&self.strategy[0])
    }

    pub fn shader_file_of(&self, strategy: &str) -> Option<PathBuf> {
        if strategies::is_file(strategy) { Some(strategy.into()) } else { self.cull_shader.clone() }
    }

    /// The options for one strategy of the list. A parameter that only the others' shaders use is left out.
    pub fn for_strategy(&self, strategy: &str) -> Self {
        let mut own = Self { strategy: vec![strategy.into()], ..self.clone() };
        if self.strategy.len() > 1 {
            let any_uses = |parameter: &str| self.strategy.iter().any(|other| self.shader_uses(other, parameter));
            own.cull_param.retain(|(parameter, _)| self.shader_uses(strategy, parameter) || !any_uses(parameter));
        }
        own
    }

    fn shader_uses(&self, strategy: &str, parameter: &str) -> bool {
        let Some(Ok(source)) = self.shader_file_of(strategy).map(|path| input::read_shader(&path)) else {
            return false;
        };
        let mut words = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.any(|word| word == parameter)
    }

    /// Warns of options that would have no effect, or another than they seem to.
    pub fn warn_of_surprises(&self) {
        let baselines = [Strategy::PerObject, Strategy::Instanced, Strategy::Chunked];
        if self.cull_shader.is_some() {
            for name in &self.strategy {
                if strategies::is_file(name) {
                    log::warn!("{name} is a strategy's only test, so --cull-shader is not added to it");
                } else if baselines.iter().any(|baseline| baseline.name() == name) {
                    log::warn!("with --cull-shader, {name} draws indirectly and with LOD, as the GPU's strategies do");
                }
            }
        } else if !self.cull_param.is_empty() && !self.strategy.iter().any(|name| strategies::is_file(name)) {
            log::warn!("--cull-param has no effect without a shader");
        }
    }
}

fn strategy_names() -> String {
    strategies::names().join(", ")
}

fn strategy(text: &str) -> Result<String, String> {
    if strategies::is_file(text) || strategies::named(text).is_some() {
        Ok(text.into())
    } else {
        Err(format!("expected one of {}, or a .glsl file", strategy_names()))
    }
}

fn parameter(text: &str) -> Result<(String, f32), &'static str> {
    const EXPECTED: &str = "expected a name and a number, such as RADIUS=200";
    let (name, value) = text.split_once('=').ok_or(EXPECTED)?;
    Ok((name.trim().into(), value.trim().parse().or(Err(EXPECTED))?))
}
