//! An instance is scaled, turned and moved, but cannot shear or flatten its mesh.

use glam::{Affine3A, DAffine3, DMat4, Mat3};
use gleaner_assets::{Mesh, limits};
use gleaner_world::Transform;

/// Matrices that were written to three or four decimals shear by less, and their nodes should still share a mesh.
const SHARED_SHEAR: f64 = 2e-3;
/// A mesh with one node costs nothing to copy, so only a float's own rounding is ignored.
const SINGLE_SHEAR: f64 = 1e-5;

/// The matrix as scale, rotation and translation, unless it shears too much for a mesh that has so many `users`.
pub(crate) fn decompose(matrix: &DMat4, users: usize) -> Option<Transform> {
    // The share of its length by which an axis may move.
    let tolerance = if users > 1 { SHARED_SHEAR } else { SINGLE_SHEAR };
    let affine = DAffine3::from_mat4(*matrix);
    if affine.matrix3.determinant() == 0.0 {
        return None;
    }
    let (scale, rotation, position) = affine.to_scale_rotation_translation();
    let transform = Transform { position, rotation: rotation.normalize().as_quat(), scale: scale.as_vec3() };
    let again = transform.matrix().matrix3;
    (0..3).all(|i| again.col(i).distance(affine.matrix3.col(i)) <= tolerance * scale[i].abs()).then_some(transform)
}

/// A copy of `mesh` with all of `matrix` but its translation applied. Nothing if that would be out of reach.
pub(crate) fn bake(mesh: &Mesh, matrix: &DMat4) -> Option<Mesh> {
    let axes = Affine3A::from_mat3(Mat3::from_mat4(matrix.as_mat4()));
    let mut copy = Mesh::default();
    (copy.append(mesh, axes) && copy.positions().all(limits::is_within_reach)).then_some(copy)
}
