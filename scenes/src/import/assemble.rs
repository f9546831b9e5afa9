//! Builds the models that a config makes of other models.

use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use gleaner_assets::{Cause, Mesh, MeshSize};

use crate::blueprint::AuthoredModel;
use crate::config::{Config, PartTable};

#[derive(Clone, Copy)]
struct Assembly<'a> {
    name: &'a str,
    parts: &'a [PartTable],
}

/// Adds each model's parts to it, inner assemblies first.
pub(super) fn assemble(models: &mut [AuthoredModel], config: &Config) -> Result<(), Cause> {
    let all = config.models.iter().map(|(name, rules)| Assembly { name, parts: &rules.parts });
    let mut waiting: Vec<Assembly> = all.filter(|assembly| !assembly.parts.is_empty()).collect();
    while let Some(first) = waiting.first() {
        let is_waiting = |part: &PartTable| waiting.iter().any(|assembly| assembly.name == part.model);
        let Some(next) = waiting.iter().position(|assembly| !assembly.parts.iter().any(is_waiting)) else {
            return Err(format!("\"{}\", or one of its parts, is a part of itself", first.name).into());
        };
        add_parts(models, waiting.remove(next))?;
    }
    Ok(())
}

fn add_parts(models: &mut [AuthoredModel], Assembly { name, parts }: Assembly) -> Result<(), Cause> {
    let Some(whole) = models.iter().position(|model| model.name == name) else { return Ok(()) };
    let mut mesh = Mesh::clone(&models[whole].mesh);
    let mut lights = Vec::new();
    for table in parts {
        let part_name = &table.model;
        let Some(part) = models.iter().find(|model| model.name == *part_name) else {
            return Err(format!("\"{name}\" has a part \"{part_name}\", which is no model").into());
        };
        if !mesh.add_part(&part.mesh, transform_of(table)) {
            let most = Mesh::MAX_PARTS;
            let message = format!("has more than {most} parts, or \"{part_name}\" is flattened or out of range");
            return Err(format!("\"{name}\" {message}").into());
        }
        lights.extend(part.attachments.lights.iter().map(|light| light.placed(transform_of(table))));
    }
    MeshSize::of_mesh(&mesh).check().map_err(|cause| cause.within(format_args!("\"{name}\", with its parts")))?;
    models[whole].mesh = Arc::new(mesh);
    models[whole].attachments.lights.append(&mut lights);
    Ok(())
}

fn transform_of(part: &PartTable) -> Affine3A {
    let Vec3 { x, y, z } = part.rotation.unwrap_or_default();
    let rotation = Quat::from_euler(EulerRot::XYZ, x, y, z);
    Affine3A::from_scale_rotation_translation(
        part.scale.unwrap_or(Vec3::ONE),
        rotation,
        part.position.unwrap_or_default(),
    )
}
