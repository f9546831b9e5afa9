//! Builds the models that a config makes of other models.

use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use gleaner_assets::Mesh;

use crate::blueprint::AuthoredModel;
use crate::config::{Config, PartTable};

/// Adds each model's parts to it, inner assemblies first.
pub(super) fn assemble(models: &mut [AuthoredModel], config: &Config) -> Result<(), String> {
    let mut waiting: Vec<(&String, &[PartTable])> = config
        .models
        .iter()
        .map(|(name, rules)| (name, &rules.parts[..]))
        .filter(|(_, parts)| !parts.is_empty())
        .collect();
    while let Some(&(first, _)) = waiting.first() {
        let is_ready =
            |parts: &[PartTable]| parts.iter().all(|part| waiting.iter().all(|(name, _)| **name != part.model));
        let next = waiting.iter().position(|(_, parts)| is_ready(parts));
        let (name, parts) =
            waiting.remove(next.ok_or(format!("\"{first}\", or one of its parts, is a part of itself"))?);
        let Some(whole) = models.iter().position(|model| model.name == *name) else { continue };
        let mut mesh = Mesh::clone(&models[whole].mesh);
        for PartTable { model, position, rotation, scale } in parts {
            let part = models
                .iter()
                .find(|other| other.name == *model)
                .ok_or(format!("\"{name}\" has a part \"{model}\", which is no model"))?;
            let Vec3 { x, y, z } = rotation.unwrap_or_default();
            let turn = Quat::from_euler(EulerRot::XYZ, x, y, z);
            if !mesh.add_part(
                &part.mesh,
                Affine3A::from_scale_rotation_translation(
                    scale.unwrap_or(Vec3::ONE),
                    turn,
                    position.unwrap_or_default(),
                ),
            ) {
                return Err(format!(
                    "\"{name}\" has more than {} parts, or \"{model}\" is flattened or out of range",
                    Mesh::MAX_PARTS
                ));
            }
        }
        models[whole].mesh = Arc::new(mesh);
    }
    Ok(())
}
