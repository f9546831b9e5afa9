//! From the options to a strategy, with or without a shader from a file.

use std::sync::Arc;

use anyhow::Result;
use gleaner::{CullShader, Culler, Draws, Plan, Strategy, Survey};

use crate::cli::CullArgs;
use crate::watch::Watch;
use crate::{input, strategies};

/// The strategy in use, and what it was made from.
pub struct Culling {
    pub strategy: Strategy,
    name: String,
    shader_watch: Watch,
}

impl Culling {
    pub fn new(args: &CullArgs) -> Result<Self> {
        let name = args.strategy[0].clone();
        let shader_watch = Watch::new(args.shader_file().as_slice());
        Ok(Self { strategy: strategy(args)?, name, shader_watch })
    }

    /// Follows a change of name or a saved shader, and returns whether there was one. After an error it is as it was.
    pub fn refresh(&mut self, args: &CullArgs) -> Result<bool> {
        if self.name != args.strategy[0] {
            self.name = args.strategy[0].clone();
            self.shader_watch = Watch::new(args.shader_file().as_slice());
        } else if !self.shader_watch.was_saved() {
            return Ok(false);
        }
        self.strategy = strategy(args)?;
        Ok(true)
    }
}

fn strategy(args: &CullArgs) -> Result<Strategy> {
    let name = &args.strategy[0];
    let base = strategies::named(name).cloned().unwrap_or(Strategy::None);
    let Some(path) = args.shader_file() else { return Ok(base) };
    let file = path.display().to_string();
    let shader = CullShader::new(&file, &input::read_shader(&path)?, &args.cull_param)?;
    let name = if strategies::is_file(name) { file } else { format!("{name}+{file}") };
    Ok(Strategy::Custom(Arc::new(Extended { name, base, shader: Some(shader), mask: None })))
}

/// A strategy with more tests added to its own.
pub struct Extended {
    pub name: String,
    pub base: Strategy,
    pub shader: Option<CullShader>,
    /// For each id, whether its instance may be drawn. Those beyond its end may. It takes the place of the base's own
    /// selection.
    pub mask: Option<Vec<bool>>,
}

impl Culler for Extended {
    fn name(&self) -> &str {
        &self.name
    }

    fn plan(&self, survey: &Survey) -> Plan {
        let mut plan = self.base.plan(survey);
        if let Some(mask) = &self.mask {
            plan.selection = Some(survey.select(|_| true, |instance| mask.get(instance.id() as usize) != Some(&false)));
        }
        if let Some(shader) = &self.shader {
            plan.shader = Some(shader.clone());
            // Draws that the CPU records could not ask the shader.
            plan.draws = Draws::Indirect;
        }
        plan
    }
}
