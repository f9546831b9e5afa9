//! From the options to a strategy: one that is built in or offered, with or without a shader from a file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use gleaner::{CullShader, Culler, Plan, Strategy, Survey};
use gleaner_assets::limits;

use crate::cli::CullArgs;
use crate::watch::Watch;

static OFFERED: OnceLock<Vec<Strategy>> = OnceLock::new();

pub fn offer(strategies: Vec<Strategy>) {
    OFFERED.get_or_init(|| strategies);
}

/// Those that have names.
pub fn all() -> impl Iterator<Item = &'static Strategy> {
    OFFERED.get().into_iter().flatten().chain(Strategy::ALL)
}

pub fn is_file(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl"))
}

struct WithShader {
    name: String,
    base: Strategy,
    shader: CullShader,
}

impl Culler for WithShader {
    fn name(&self) -> &str {
        &self.name
    }

    fn plan(&self, survey: &Survey) -> Plan {
        let mut plan = self.base.plan(survey);
        // The CPU's own draws could not call it.
        plan.shader = Some(self.shader.clone());
        plan.draws = Default::default();
        plan
    }
}

/// The strategy in use, and what it was made from.
pub struct Culling {
    pub strategy: Strategy,
    name: String,
    watch: Watch,
}

impl Culling {
    pub fn new(args: &CullArgs) -> Result<Self> {
        let name = args.strategy[0].clone();
        let watch = Watch::new(shader_file(args).as_slice());
        Ok(Self { strategy: strategy(args)?, name, watch })
    }

    /// Follows a change of name or a saved shader, and returns whether there was one. After an error it is as it was.
    pub fn refresh(&mut self, args: &CullArgs) -> Result<bool> {
        if self.name != args.strategy[0] {
            self.name = args.strategy[0].clone();
            self.watch = Watch::new(shader_file(args).as_slice());
        } else if !self.watch.was_saved() {
            return Ok(false);
        }
        self.strategy = strategy(args)?;
        Ok(true)
    }
}

/// Of options that would have no effect, or another than they seem to.
pub fn warn_of_surprises(args: &CullArgs) {
    let files = || args.strategy.iter().filter(|name| is_file(name));
    if args.cull_shader.is_some() {
        files().for_each(|file| log::warn!("{file} is a strategy's only test, so --cull-shader is not added to it"));
        let classic = [Strategy::PerObject, Strategy::Instanced, Strategy::Chunked];
        for name in args.strategy.iter().filter(|name| classic.iter().any(|one| one.name() == *name)) {
            log::warn!("with --cull-shader, {name} draws indirectly and with LOD, as the GPU's strategies do");
        }
    } else if !args.cull_param.is_empty() && files().next().is_none() {
        log::warn!("--cull-param has no effect without a shader");
    }
}

/// The options for one strategy of the list. A parameter that only the others' shaders name is left out.
pub fn narrowed(list: &CullArgs, name: &str) -> CullArgs {
    let only = |name: &str| CullArgs { strategy: vec![name.into()], ..list.clone() };
    let names = |strategy: &str, parameter: &str| {
        let source = shader_file(&only(strategy)).and_then(|path| limits::read_text(&path, limits::TEXT_BYTES).ok());
        source.is_some_and(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == parameter))
    };
    let mut own = only(name);
    if list.strategy.len() > 1 {
        own.cull_param.retain(|(key, _)| names(name, key) || !list.strategy.iter().any(|other| names(other, key)));
    }
    own
}

fn shader_file(args: &CullArgs) -> Option<PathBuf> {
    Some(&args.strategy[0]).filter(|name| is_file(name)).map(PathBuf::from).or(args.cull_shader.clone())
}

fn strategy(args: &CullArgs) -> Result<Strategy> {
    let name = &args.strategy[0];
    let base = all().find(|strategy| strategy.name() == name).cloned().unwrap_or(Strategy::None);
    let Some(path) = shader_file(args) else { return Ok(base) };
    let file = path.display().to_string();
    let source = limits::read_text(&path, limits::TEXT_BYTES).map_err(|cause| anyhow!("{file}: {cause}"))?;
    let shader = CullShader::new(&file, &source, &args.cull_param)?;
    let name = if is_file(name) { file } else { format!("{name}+{file}") };
    Ok(Strategy::Custom(Arc::new(WithShader { name, base, shader })))
}
