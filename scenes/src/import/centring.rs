//! Brings a mesh whose vertices hold map coordinates to its own origin.
//!
//! Far from there, a float cannot hold the products that place a vertex, even if it holds the vertex exactly.

use std::sync::Arc;

use glam::Vec3;
use gleaner_assets::Bounds;
use rayon::prelude::*;

use crate::blueprint::{AuthoredModel, Blueprint};

/// A mesh is moved if its middle is more than this many times its own size from its origin.
const MOST_SIZES_AWAY: f32 = 256.0;

/// Its instances move the other way, so nothing changes its place.
pub(super) fn centre_far_meshes(Blueprint { models, placements, landscape, .. }: &mut Blueprint) {
    let is_scattered = |index: usize| landscape.iter().flat_map(|it| &it.rules).any(|rule| rule.model == index);
    let centre = |(index, model): (usize, &mut AuthoredModel)| centre(model, is_scattered(index)).unwrap_or_default();
    let middles: Vec<Vec3> = models.par_iter_mut().enumerate().map(centre).collect();
    for placement in placements.iter_mut().filter(|placement| middles[placement.model] != Vec3::ZERO) {
        placement.transform.position =
            placement.transform.matrix().transform_point3(middles[placement.model].as_dvec3());
    }
}

/// Returns where its middle was, if it is moved.
fn centre(model: &mut AuthoredModel, is_scattered: bool) -> Option<Vec3> {
    // All of these are given relative to the origin that it has.
    let needs_origin = is_scattered || model.low_detail.is_some() || !model.attachments.is_empty();
    if needs_origin || model.shelved.is_some() || model.mesh.rig().is_some() {
        return None;
    }
    let bounds = Bounds::of(model.mesh.positions());
    let is_far = !bounds.is_empty() && bounds.center().length() > MOST_SIZES_AWAY * 2.0 * bounds.half_size().length();
    let middle = is_far.then(|| bounds.center())?;
    model.mesh = Arc::new(model.mesh.fitted(1.0, -middle)?);
    Some(middle)
}
