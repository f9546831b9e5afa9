//! Applies a config's rules for animation, which become part of each model's rig.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use gleaner_assets::{Cause, Circuit, FileError, Mesh, Rig};

use crate::blueprint::{AuthoredModel, Blueprint};
use crate::config::{CircuitTable, Config, ModelRules};

/// `rules` are those of each model. `source` is the config's file.
pub(super) fn apply(
    blueprint: &mut Blueprint,
    rules: &[ModelRules],
    config: &Config,
    source: &Path,
) -> Result<(), FileError> {
    let in_source = |cause: Cause| FileError::new(source, cause);
    let Blueprint { models, warnings, .. } = blueprint;
    if let Some(clip) = &config.nodes.clip {
        check_clip(clip, "no model has", models.iter()).map_err(in_source)?;
    }
    for (model, rules) in models.iter().zip(rules) {
        if let Some(clip) = &rules.clip {
            let namesakes = models.iter().filter(|other| other.name == model.name);
            check_clip(clip, &format!("\"{}\" does not have", model.name), namesakes).map_err(in_source)?;
        }
    }
    for (model, rules) in models.iter_mut().zip(rules) {
        let clip = rules.clip.as_ref().or(config.nodes.clip.as_ref());
        let within_model = |cause: Cause| in_source(cause.within(format_args!("\"{}\"", model.name)));
        for mesh in [&mut model.mesh].into_iter().chain(&mut model.low_detail) {
            apply_to_mesh(mesh, rules, clip).map_err(within_model)?;
        }
    }
    let parts: BTreeSet<&String> = rules.iter().flat_map(|rules| &rules.parts).map(|part| &part.model).collect();
    for model in models.iter().filter(|model| model.mesh.rig().is_some() && parts.contains(&model.name)) {
        warnings.push(format!("{}: \"{}\" stays at rest wherever it is a part", source.display(), model.name));
    }
    Ok(())
}

/// Fails unless one of the models has a clip of this name. `lack` starts the message.
fn check_clip<'a>(clip: &str, lack: &str, models: impl Iterator<Item = &'a AuthoredModel>) -> Result<(), Cause> {
    let rigs = models.flat_map(|model| model.mesh.rig());
    let names: BTreeSet<&str> = rigs.flat_map(|rig| rig.clips()).map(|(name, _)| name).collect();
    if names.contains(clip) {
        return Ok(());
    }
    let quoted: Vec<String> = names.iter().map(|name| format!("\"{name}\"")).collect();
    let known = if quoted.is_empty() { "none".into() } else { quoted.join(", ") };
    Err(format!("{lack} a clip \"{clip}\"; there are {known}").into())
}

/// A mesh that lacks the `clip` stays at rest.
fn apply_to_mesh(mesh: &mut Arc<Mesh>, rules: &ModelRules, clip: Option<&String>) -> Result<(), Cause> {
    if !rules.animated {
        if mesh.rig().is_some() {
            *mesh = Arc::new(mesh.without_rig());
        }
        return Ok(());
    }
    let changes_habit = clip.is_some() || rules.changes_rig();
    if rules.circuit.is_none() && !(changes_habit && mesh.rig().is_some()) {
        return Ok(());
    }
    let mut rig = mesh.rig().map_or_else(Rig::default, |rig| Rig::clone(rig));
    if let Some(clip) = clip {
        let index = rig.clips().position(|(name, _)| name == clip);
        rig.habit.clip = index.map(|index| index as u32);
    }
    rig.habit.speed = rules.clip_speed.unwrap_or(rig.habit.speed);
    rig.habit.stagger = rules.clip_stagger.unwrap_or(rig.habit.stagger);
    if let Some(CircuitTable { length, radius, speed }) = rules.circuit {
        rig.circuit = Some(Circuit { length, radius, speed });
    }
    Arc::make_mut(mesh).set_rig(rig)
}
