//! A glTF scene's camera, sun and lights.

use std::collections::BTreeSet;

use glam::DVec3;
use gltf::camera::Projection;

use super::document::Document;
use super::lights::{self, NodeLight};
use super::nodes::PlacedNode;
use crate::light::PlacedLight;
use crate::limits;

/// From the vertical, in radians: well above a float's rounding, and a tenth of a pixel.
const LEAST_TILT: f64 = 1e-4;

/// The first camera and the first sun, depth first, and every other light.
#[derive(Debug, Default)]
pub struct Staging {
    /// A perspective one.
    pub camera: Option<Lens>,
    /// The way to a directional light.
    pub sun: Option<DVec3>,
    /// Point lights and spot lights.
    pub lights: Vec<PlacedLight>,
}

/// A camera that keeps +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// Where it stands.
    pub eye: DVec3,
    /// The way that it looks. It is never quite vertical, so that it has a heading.
    pub forward: DVec3,
    /// Vertical.
    pub fov_degrees: f32,
    /// Nothing nearer is drawn.
    pub near: f32,
}

impl Staging {
    pub(super) fn find(document: &Document, nodes: &[PlacedNode], warnings: &mut BTreeSet<String>) -> Self {
        let mut staging = Self::default();
        for PlacedNode { node, transform } in nodes {
            // Both point along their node's -Z.
            let Some(back) = transform.z_axis.truncate().try_normalize() else { continue };
            match node.camera().as_ref().map(gltf::Camera::projection) {
                Some(Projection::Perspective(lens)) if staging.camera.is_none() => {
                    let eye = transform.w_axis.truncate();
                    let up = transform.y_axis.truncate().normalize_or_zero();
                    let is_vertical = back.with_y(0.0).length() < LEAST_TILT;
                    let forward = if is_vertical { (up * LEAST_TILT - DVec3::Y) * back.y.signum() } else { -back };
                    let level_up = forward.cross(DVec3::Y).normalize_or_zero().cross(forward);
                    if level_up.dot(up) < 1f64.to_radians().cos() {
                        warnings.insert("its camera's roll is not used".into());
                    }
                    staging.camera =
                        Some(Lens { eye, forward, fov_degrees: lens.yfov().to_degrees(), near: lens.znear() });
                }
                Some(Projection::Orthographic(_)) => _ = warnings.insert("orthographic cameras are not used".into()),
                _ => {}
            }
            let position = transform.w_axis.truncate();
            let mut leave_out =
                |cause: &str| warnings.insert(format!("node {}'s light is left out: {cause}", node.index()));
            match lights::of_node(document, node) {
                Ok(None) => {}
                Ok(Some(NodeLight::Directional)) => {
                    if *staging.sun.get_or_insert(back) != back {
                        warnings.insert("only the first directional light is used".into());
                    }
                }
                Ok(Some(NodeLight::Local(light))) if limits::is_within_reach(position.as_vec3()) => {
                    staging.lights.push(PlacedLight { light, position, direction: -back.as_vec3() });
                }
                Ok(Some(NodeLight::Local(_))) => _ = leave_out("it lies beyond a billion"),
                Err(cause) => _ = leave_out(&cause),
            }
        }
        if staging.sun.is_some_and(|way| way.y < 0.0) {
            warnings.insert("its directional light shines upwards, so the sun is below the horizon".into());
        }
        staging
    }
}
