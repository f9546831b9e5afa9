//! Compiles users' hooks into the shaders that call them.

use std::collections::BTreeMap;
use std::sync::Arc;

use gleaner_assets::Hook;
use gleaner_shaders::lighting::Shade;
use gleaner_shaders::plumes::Plumes;
use gleaner_shaders::transparency::BlendLayers;
use gleaner_shaders::{File, HookKind, HookSource, Source, hooks_glsl};
use gleaner_world::{World, WorldId};

use crate::error::{RenderError, Result};

/// A shader that calls hooks of one kind.
#[derive(Default)]
pub(crate) struct Hooked {
    /// Of the hooks that `code` has.
    hashes: Vec<u32>,
    /// `None` while there is no hook to call. The shader's own code is smaller.
    code: Option<Arc<[u32]>>,
}

#[derive(Clone, Copy, PartialEq)]
struct ModelsVersion {
    world: WorldId,
    revision: u64,
}

/// The shaders that call hooks.
#[derive(Default)]
pub(crate) struct Hooks {
    pub shade: Hooked,
    pub blend_layers: Hooked,
    pub plumes: Hooked,
    /// The models whose materials' hooks the shaders have.
    models: Option<ModelsVersion>,
}

/// The hooks that a shader must have.
struct Wanted<'a> {
    kind: HookKind,
    by_hash: &'a BTreeMap<u32, Hook>,
    bindless: bool,
}

impl Hooks {
    /// Gives the shaders every hook of `world`. It compiles only if a hook is new.
    pub fn update(&mut self, world: &World, bindless: bool) -> Result<()> {
        let table = world.model_table();
        let version = ModelsVersion { world: world.id(), revision: table.revision };
        if self.models != Some(version) {
            self.models = None;
            let by_hash =
                table.versions().flat_map(|model| model.hooks()).map(|hook| (hook.hash(), hook.clone())).collect();
            let wanted = Wanted { kind: HookKind::Material, by_hash: &by_hash, bindless };
            self.shade.update(Shade::SOURCE, &wanted)?;
            self.blend_layers.update(BlendLayers::SOURCE, &wanted)?;
            self.models = Some(version);
        }
        self.plumes.update(Plumes::SOURCE, &Wanted { kind: HookKind::Plume, by_hash: world.plume_hooks(), bindless })
    }
}

impl Hooked {
    /// To run in place of the shader's own.
    pub fn code(&self) -> Option<Arc<[u32]>> {
        self.code.clone()
    }

    fn update(&mut self, source: Source, wanted: &Wanted) -> Result<()> {
        if wanted.by_hash.is_empty() {
            *self = Self::default();
        } else if !wanted.by_hash.keys().all(|hash| self.hashes.contains(hash)) {
            self.code = Some(wanted.compile(source)?);
            self.hashes = wanted.by_hash.keys().copied().collect();
        }
        Ok(())
    }
}

impl Wanted<'_> {
    fn compile(&self, source: Source) -> Result<Arc<[u32]>> {
        let hooks =
            self.by_hash.iter().map(|(&hash, hook)| HookSource { hash, name: hook.name(), source: hook.source() });
        let text = hooks_glsl(self.kind, hooks).map_err(RenderError::Shader)?;
        let defines: &[&str] = if self.bindless { &["HOOKS", "BINDLESS"] } else { &["HOOKS"] };
        source.compile_with(defines, File { name: "hooks.glsl", text: &text }).map_err(RenderError::from_compiler_log)
    }
}
