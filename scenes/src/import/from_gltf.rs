//! A glTF file as a scene: each mesh is a model, and each node that has one an instance.

use std::path::Path;

use glam::Vec3;
use gleaner_assets::{Cause, FileError, gltf};
use gleaner_world::{Camera, Transform};
use rayon::prelude::*;

use crate::blueprint::{AuthoredModel, Blueprint, Label, Placement};
use crate::config::{LightTable, Player, SunTable};
use crate::options::LoadOptions;
use crate::shear;

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<Blueprint, FileError> {
    let scene = gltf::load(path, &options.allow_files)?;
    let mut blueprint = convert(scene).map_err(|cause| FileError::new(path, cause))?;
    for message in blueprint.warnings.iter_mut().chain(&mut blueprint.lints) {
        *message = format!("{}: {message}", path.display());
    }
    Ok(blueprint)
}

fn convert(scene: gltf::Scene) -> Result<Blueprint, Cause> {
    let mut users = vec![0; scene.meshes.len()];
    for placement in &scene.placements {
        users[placement.mesh] += 1;
    }
    let as_transform = |node: &gltf::Placement| match node.is_collapsed() {
        true => Some(Transform { scale: Vec3::ZERO, ..Transform::at(node.transform.w_axis.truncate()) }),
        false => shear::decompose(&node.transform, users[node.mesh]),
    };
    let transforms: Vec<Option<Transform>> = scene.placements.par_iter().map(as_transform).collect();
    let sheared = scene.placements.iter().zip(&transforms).filter(|(_, transform)| transform.is_none());
    let sheared_meshes = sheared.map(|(node, _)| node.mesh);
    scene
        .check_copies(sheared_meshes.clone())
        .map_err(|cause| Cause::new(cause.kind(), format!("with a copy of its mesh for each sheared node, {cause}")))?;
    let unshared = sheared_meshes.filter(|&mesh| users[mesh] > 1).count();

    let mut blueprint = Blueprint {
        models: scene.meshes.into_iter().map(|named| AuthoredModel::new(named.name, named.mesh)).collect(),
        placements: Vec::with_capacity(transforms.len()),
        warnings: Vec::from_iter(scene.warnings),
        files: scene.files,
        ..Blueprint::default()
    };
    if unshared > 0 {
        let cause = "shear or flatten a mesh that others use, and each has a copy of its own";
        blueprint.lints.push(format!("{unshared} nodes {cause}"));
    }
    for (node, transform) in scene.placements.into_iter().zip(transforms) {
        let placement = match transform {
            Some(transform) => Some(Placement::new(node.mesh, transform)),
            None => place_own_copy(&mut blueprint.models, &node),
        };
        let Some(placement) = placement.filter(|placement| placement.transform.is_valid()) else {
            let name = &blueprint.models[node.mesh].name;
            return Err(Cause::too_large(format!("mesh \"{name}\" has a position or scale beyond a billion")));
        };
        blueprint.placements.push(Placement { label: Label { name: node.name, key: None }, ..placement });
    }
    blueprint.environment.sun = scene.staging.sun.map(|way| SunTable {
        azimuth: way.z.atan2(way.x).to_degrees() as f32,
        elevation: way.y.clamp(-1.0, 1.0).asin().to_degrees() as f32,
    });
    blueprint.environment.effects.lights = scene.staging.lights.into_iter().map(LightTable).collect();
    if let Some(lens) = scene.staging.camera {
        let camera = camera_of(lens, &blueprint);
        match camera.fault() {
            None => blueprint.environment.player = Some(Player(camera)),
            Some(fault) => blueprint.warnings.push(format!("its camera is not used: {fault}")),
        }
    }
    Ok(blueprint)
}

/// An instance cannot shear or flatten, so such a node gets a mesh of its own that already has. Nothing if that mesh
/// would be out of reach.
fn place_own_copy(models: &mut Vec<AuthoredModel>, node: &gltf::Placement) -> Option<Placement> {
    let original = &models[node.mesh];
    let copy = shear::bake(&original.mesh, &node.transform)?;
    models.push(AuthoredModel::new(original.name.clone(), copy));
    Some(Placement::new(models.len() - 1, Transform::at(node.transform.w_axis.truncate())))
}

fn camera_of(
    gltf::Lens { eye, forward, fov_degrees, near, roll_degrees }: gltf::Lens,
    blueprint: &Blueprint,
) -> Camera {
    // It looks as far as the middle of the scene, which is then what it orbits.
    let [min, max] = blueprint.bounds();
    let distance = eye.distance((min + max) / 2.0).max(min.distance(max) / 10.0).max(1e-3);
    let mut camera = Camera::look_at(eye, eye + forward * distance);
    camera.fov_degrees = fov_degrees;
    camera.roll_degrees = roll_degrees;
    if near.is_normal() && near > 0.0 {
        camera.near = near;
    }
    camera
}
