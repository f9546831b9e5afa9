//! Compiles users' hooks into the shaders that call them.

use std::collections::BTreeMap;

use gleaner_assets::Hook;
use gleaner_shaders::{BLEND_LAYERS, HookKind, PLUMES_FRAGMENT, SHADE, Shader, hooks_glsl};
use gleaner_world::World;

use crate::gpu::{Commands, Pipelines};
use crate::{RenderError, Result};

const CALLERS: [(HookKind, &[&Shader]); 2] =
    [(HookKind::Material, &[&SHADE, &BLEND_LAYERS]), (HookKind::Plume, &[&PLUMES_FRAGMENT])];

/// The hashes of the hooks that the shaders have, for materials and for plumes.
#[derive(Default)]
pub(crate) struct Hooks([Vec<u32>; 2]);

impl Hooks {
    /// Whether the plumes' shader suits `world` as it is.
    pub fn has_plumes_of(&self, world: &World) -> bool {
        self.0[1].iter().eq(world.plume_hooks().keys())
    }

    /// Compiles only if a hook is new. A shader that needs none goes back to its own code, which is smaller.
    pub fn require(&mut self, commands: &mut Commands, pipelines: &mut Pipelines, world: &World) -> Result<()> {
        let models =
            world.model_table().entries().iter().flat_map(|entry| entry.regular.iter().chain(&entry.low_detail));
        let of_materials: BTreeMap<u32, Hook> =
            models.flat_map(|model| model.hooks()).map(|hook| (hook.hash(), hook.clone())).collect();
        let wanted = [&of_materials, world.plume_hooks()];
        for ((compiled, wanted), (kind, shaders)) in self.0.iter_mut().zip(wanted).zip(CALLERS) {
            if wanted.keys().all(|hash| compiled.contains(hash)) && wanted.is_empty() == compiled.is_empty() {
                continue;
            }
            let text = hooks_glsl(kind, wanted.iter().map(|(&hash, hook)| (hash, hook.name(), hook.source())));
            let text = text.map_err(RenderError::Shader)?;
            let defines = &["HOOKS", "BINDLESS"][..1 + usize::from(commands.device().adapter.bindless)];
            // Forgotten first, so that after a failure half way all are compiled again.
            *compiled = vec![0];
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
pub(crate) fn first_error(log: String) -> RenderError {
    RenderError::Shader(
        log.lines().find(|line| line.contains(": error") || line.contains(": warning")).unwrap_or(log.trim()).into(),
    )
}
