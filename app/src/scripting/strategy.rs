//! Adds a script's shader and mask to a strategy, and compiles nothing twice.

use std::sync::Arc;

use anyhow::{Result, ensure};
use gleaner::{CullShader, Scene, Strategy};

use super::usage::WrongUsage;
use crate::cli::CullArgs;
use crate::culling::{Culling, Extended};
use crate::stage::Stage;

/// What a script adds to the strategy that its options name.
#[derive(Default)]
pub struct Additions {
    /// The source of a culling shader.
    pub shader: Option<String>,
    /// The words of that shader's own buffers, by their names.
    pub buffers: Vec<(String, Vec<u32>)>,
    /// For each id, whether its instance may be drawn.
    pub mask: Option<Vec<bool>>,
}

struct Compiled {
    source: String,
    parameters: Vec<(String, f32)>,
    shader: CullShader,
}

/// What the last call was given.
pub(super) struct Strategies {
    args: CullArgs,
    base: Strategy,
    compiled: Option<Compiled>,
}

impl Strategies {
    pub fn new(stage: &Stage) -> Self {
        Self { args: stage.args.cull.clone(), base: stage.culling.strategy.clone(), compiled: None }
    }

    pub fn choose(&mut self, args: &CullArgs, additions: Additions, scene: &Scene) -> Result<Strategy> {
        let Additions { shader, buffers, mask } = additions;
        let wrong = |message: &str| WrongUsage(message.into());
        ensure!(shader.is_none() || args.shader_file().is_none(), wrong("a strategy has one shader, not two"));
        ensure!(
            shader.is_some() || buffers.is_empty(),
            wrong("buffers need the source of a shader that declares them")
        );
        let ids = scene.catalog().listed_instances() as usize + 1;
        if let Some(length) = mask.as_ref().map(Vec::len).filter(|&length| length < ids) {
            return Err(
                wrong(&format!("a mask is indexed by id from 0, so it needs {ids} values, not {length}")).into()
            );
        }
        if *args != self.args {
            self.base = Culling::new(args)?.strategy;
            self.args = args.clone();
        }
        if shader.is_none() && mask.is_none() {
            return Ok(self.base.clone());
        }
        let mut name = self.base.name().to_owned();
        name.extend(mask.is_some().then_some("+mask"));
        name.extend(shader.is_some().then_some("+shader"));
        let mut shader = shader.map(|source| self.compile(source)).transpose()?;
        for (buffer, words) in buffers {
            shader = shader.map(|shader| shader.with_contents(&buffer, words)).transpose()?;
        }
        Ok(Strategy::Custom(Arc::new(Extended { name, base: self.base.clone(), shader, mask })))
    }

    fn compile(&mut self, source: String) -> Result<CullShader> {
        let parameters = self.args.cull_param.clone();
        let known = self.compiled.take().filter(|last| last.source == source && last.parameters == parameters);
        let shader = match known {
            Some(last) => last.shader,
            None => CullShader::new("shader", &source, &parameters)?,
        };
        Ok(self.compiled.insert(Compiled { source, parameters, shader }).shader.clone())
    }
}
