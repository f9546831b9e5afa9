//! Compiles users' hooks into the shaders that call them.

use std::collections::BTreeMap;

use gleaner_assets::Hook;
use gleaner_shaders::{HookKind, PLUMES_FRAGMENT, SHADE, Shader, hooks_glsl};

use crate::gpu::{Commands, Pipelines};
use crate::{RenderError, Result};

const CALLERS: [(HookKind, &[&Shader]); 2] = [(HookKind::Material, &[&SHADE]), (HookKind::Plume, &[&PLUMES_FRAGMENT])];

/// The hashes of the hooks that the shaders have, for materials and for plumes.
#[derive(Default)]
pub(crate) struct Hooks([Vec<u32>; 2]);

impl Hooks {
    /// Compiles only if a hook is new. A shader that needs none goes back to its own code, which is smaller.
    pub fn require(
        &mut self,
        commands: &mut Commands,
        pipelines: &mut Pipelines,
        wanted: [&BTreeMap<u32, Hook>; 2],
    ) -> Result<()> {
        for ((compiled, wanted), (kind, shaders)) in self.0.iter_mut().zip(wanted).zip(CALLERS) {
            if wanted.keys().all(|hash| compiled.contains(hash)) && wanted.is_empty() == compiled.is_empty() {
                continue;
            }
            let text = hooks_glsl(kind, wanted.iter().map(|(&hash, hook)| (hash, hook.name(), hook.source())));
            let text = text.map_err(RenderError::Shader)?;
            let defines = &["HOOKS", "BINDLESS"][..1 + usize::from(commands.device().adapter.bindless)];
            for shader in shaders {
                let code = (!wanted.is_empty()).then(|| shader.compile_with(defines, &[("hooks.glsl", &text)]));
                commands.retire(pipelines.replace(shader, code.transpose().map_err(first_error)?));
            }
            *compiled = wanted.keys().copied().collect();
        }
        Ok(())
    }
}

/// The later ones mostly follow from it.
fn first_error(log: String) -> RenderError {
    RenderError::Shader(
        log.lines().find(|line| line.contains(": error") || line.contains(": warning")).unwrap_or(log.trim()).into(),
    )
}
