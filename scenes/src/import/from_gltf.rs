//! A glTF file as a scene: each mesh is a model, and each node that has one an instance.

use std::path::Path;

use glam::{Affine3A, DAffine3, DMat4, DVec3};
use gleaner_assets::{FileError, Mesh, gltf, limits};
use gleaner_world::{Camera, Transform};
use rayon::prelude::*;

use crate::blueprint::{AuthoredModel, Blueprint, Label, Placement};
use crate::config::{Player, SunTable};
use crate::options::LoadOptions;

/// Matrices that were written to three or four decimals shear by less, and their nodes should still share a mesh.
const ROUNDING: f64 = 2e-3;

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<Blueprint, FileError> {
    let scene = gltf::load(path, &options.allow_files)?;
    let mut users = vec![0; scene.meshes.len()];
    scene.placements.iter().for_each(|placement| users[placement.0] += 1);
    let tolerance = |mesh: usize| if users[mesh] > 1 { ROUNDING } else { 1e-5 };
    let transforms: Vec<Option<Transform>> =
        scene.placements.par_iter().map(|(mesh, matrix, _)| decompose(matrix, tolerance(*mesh))).collect();
    let sheared = scene.placements.iter().zip(&transforms).filter(|(_, transform)| transform.is_none());
    let sheared: Vec<usize> = sheared.map(|(placement, _)| placement.0).collect();
    let copied = scene.check_copies(sheared.iter().copied());
    copied.map_err(|cause| FileError::new(path, format!("with a copy of its mesh for each sheared node, {cause}")))?;
    let gltf::Scene { meshes, placements, warnings, files, staging } = scene;
    let mut blueprint = Blueprint {
        models: meshes.into_iter().map(|(name, mesh)| AuthoredModel::new(name, mesh)).collect(),
        warnings: warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect(),
        files,
        ..Blueprint::default()
    };
    if let count @ 1.. = sheared.iter().filter(|&&mesh| users[mesh] > 1).count() {
        let cause = "shear or flatten a mesh that others use, and each has a copy of its own";
        blueprint.lints.push(format!("{}: {count} nodes {cause}", path.display()));
    }
    blueprint.placements.reserve_exact(placements.len());
    for ((mut model, matrix, name), transform) in placements.into_iter().zip(transforms) {
        let transform = transform.unwrap_or_else(|| {
            // An instance cannot shear or flatten, so this one gets a mesh of its own that already has.
            let original = &blueprint.models[model];
            let mut copy = Mesh::default();
            let fits = copy.append(&original.mesh, Affine3A::from_mat3(glam::Mat3::from_mat4(matrix.as_mat4())));
            let fits = fits && copy.positions().all(limits::is_within_reach);
            blueprint.models.push(AuthoredModel::new(original.name.clone(), copy));
            model = blueprint.models.len() - 1;
            Transform::at(if fits { matrix.w_axis.truncate() } else { DVec3::INFINITY })
        });
        if !transform.is_valid() {
            let name = &blueprint.models[model].name;
            return Err(FileError::new(path, format!("mesh \"{name}\" has a position or scale beyond a billion")));
        }
        blueprint.placements.push(Placement { model, transform, label: Label { name, key: None } });
    }
    blueprint.environment.sun = staging.sun.map(|way| SunTable {
        azimuth: way.z.atan2(way.x).to_degrees() as f32,
        elevation: way.y.clamp(-1.0, 1.0).asin().to_degrees() as f32,
    });
    if let Some(gltf::Lens { eye, forward, fov_degrees, near }) = staging.camera {
        // It looks as far as the middle of the scene, which is then what it orbits.
        let [min, max] = blueprint.bounds();
        let distance = eye.distance((min + max) / 2.0).max(min.distance(max) / 10.0).max(1e-3);
        let mut camera = Camera::look_at(eye, eye + forward * distance);
        camera.fov_degrees = fov_degrees;
        // A farther plane is there for a depth buffer's sake, which ours does not need.
        camera.near = if near.is_normal() && near > 0.0 { near.min(camera.near) } else { camera.near };
        match camera.fault() {
            None => blueprint.environment.player = Some(Player(camera)),
            Some(fault) => blueprint.warnings.push(format!("{}: its camera is not used: {fault}", path.display())),
        }
    }
    Ok(blueprint)
}

/// The matrix as scale, rotation and translation, if that moves no axis by more than this share of its length.
fn decompose(matrix: &DMat4, tolerance: f64) -> Option<Transform> {
    let affine = DAffine3::from_mat4(*matrix);
    let (scale, rotation, position) =
        Some(affine).filter(|a| a.matrix3.determinant() != 0.0)?.to_scale_rotation_translation();
    let transform = Transform { position, rotation: rotation.normalize().as_quat(), scale: scale.as_vec3() };
    let again = transform.matrix().matrix3;
    (0..3).all(|i| again.col(i).distance(affine.matrix3.col(i)) <= tolerance * scale[i].abs()).then_some(transform)
}
