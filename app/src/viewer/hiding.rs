//! Carries what the user has hidden from one world to another.

use std::collections::HashSet;

use anyhow::Result;
use gleaner::{ModelId, World};

/// Hides the families and models of `world` whose namesakes are hidden in `pattern`, and shows the others.
pub fn hide_alike(pattern: &World, world: &mut World) -> Result<()> {
    let table = pattern.model_table();
    let hidden_models = pattern.models().filter(|&(model, _)| table.is_hidden(model));
    let hidden_names: HashSet<&str> = hidden_models.map(|(_, name)| name).collect();
    let models: Vec<ModelId> = world.models().map(|(model, _)| model).collect();
    for model in models {
        let is_hidden = hidden_names.contains(world.model_name(model)?);
        world.set_model_hidden(model, is_hidden)?;
        for family in world.families(model)?.to_vec() {
            world.set_family_hidden(&family, !table.is_family_shown(&family));
        }
    }
    Ok(())
}
