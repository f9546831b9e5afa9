//! A glTF file as a scene: each mesh is a model, and each node that has one an instance.

use std::path::Path;

use glam::{Affine3A, DAffine3, DMat4, Mat3};
use gleaner_assets::{Cause, FileError, Mesh, gltf, limits};
use gleaner_world::{Camera, Transform};
use rayon::prelude::*;

use crate::blueprint::{AuthoredModel, Blueprint, Label, Placement};
use crate::config::{Player, SunTable};
use crate::options::LoadOptions;

/// Matrices that were written to three or four decimals shear by less, and their nodes should still share a mesh.
const SHARED_SHEAR: f64 = 2e-3;
/// A mesh with one node costs nothing to copy, so only a float's own rounding is ignored.
const SINGLE_SHEAR: f64 = 1e-5;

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
    let tolerance = |mesh: usize| if users[mesh] > 1 { SHARED_SHEAR } else { SINGLE_SHEAR };
    let transforms: Vec<Option<Transform>> =
        scene.placements.par_iter().map(|node| decompose(&node.transform, tolerance(node.mesh))).collect();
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
    let axes = Affine3A::from_mat3(Mat3::from_mat4(node.transform.as_mat4()));
    let mut copy = Mesh::default();
    if !(copy.append(&original.mesh, axes) && copy.positions().all(limits::is_within_reach)) {
        return None;
    }
    models.push(AuthoredModel::new(original.name.clone(), copy));
    Some(Placement::new(models.len() - 1, Transform::at(node.transform.w_axis.truncate())))
}

fn camera_of(gltf::Lens { eye, forward, fov_degrees, near }: gltf::Lens, blueprint: &Blueprint) -> Camera {
    // It looks as far as the middle of the scene, which is then what it orbits.
    let [min, max] = blueprint.bounds();
    let distance = eye.distance((min + max) / 2.0).max(min.distance(max) / 10.0).max(1e-3);
    let mut camera = Camera::look_at(eye, eye + forward * distance);
    camera.fov_degrees = fov_degrees;
    // A farther plane is there for a depth buffer's sake, which ours does not need.
    if near.is_normal() && near > 0.0 {
        camera.near = camera.near.min(near);
    }
    camera
}

/// The matrix as scale, rotation and translation, if that moves no axis by more than this share of its length.
fn decompose(matrix: &DMat4, tolerance: f64) -> Option<Transform> {
    let affine = DAffine3::from_mat4(*matrix);
    if affine.matrix3.determinant() == 0.0 {
        return None;
    }
    let (scale, rotation, position) = affine.to_scale_rotation_translation();
    let transform = Transform { position, rotation: rotation.normalize().as_quat(), scale: scale.as_vec3() };
    let again = transform.matrix().matrix3;
    (0..3).all(|i| again.col(i).distance(affine.matrix3.col(i)) <= tolerance * scale[i].abs()).then_some(transform)
}
