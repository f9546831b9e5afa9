//! Puts nodes on the terrain.

use glam::Vec3;
use gleaner_assets::{Bounds, Bvh, Mesh};
use gleaner_world::Transform;
use gleaner_world::la_fabrik::SNAP_HEIGHT_METRES;
use rayon::prelude::*;

use crate::blueprint::Placement;
use crate::config::Snap;

/// The height in a mesh that is put on the terrain. Nothing if the mesh is not snapped.
pub(super) fn foot_height(mesh: &Mesh, snap: Snap) -> Option<f32> {
    match snap {
        Snap::Base => {
            let bounds = Bounds::of(mesh.positions());
            Some(if bounds.is_empty() { 0.0 } else { bounds.min.y })
        }
        Snap::Origin => Some(0.0),
        Snap::None => None,
    }
}

/// `foot_heights` are by model. A node with no terrain above or below it stays where it is.
pub(super) fn to_terrain(placements: &mut [Placement], foot_heights: &[Option<f32>], terrain: &Mesh, at: Transform) {
    // Turned and scaled, but relative to its own origin, so that a terrain far away is as exact.
    let axes = at.matrix().matrix3.as_mat3();
    let bvh = Bvh::new(terrain.positions().map(|position| axes * position));
    placements.par_iter_mut().for_each(|Placement { model, transform, .. }| {
        let Some(foot_height) = foot_heights[*model] else { return };
        let from = transform.position.with_y(SNAP_HEIGHT_METRES) - at.position;
        if let Some(drop) = bvh.cast(from.as_vec3(), Vec3::NEG_Y, 2.0 * SNAP_HEIGHT_METRES as f32) {
            transform.position.y = SNAP_HEIGHT_METRES - f64::from(drop) - f64::from(foot_height * transform.scale.y);
        }
    });
}
