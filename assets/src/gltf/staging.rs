//! A glTF scene's camera, sun and lights.

use std::collections::BTreeSet;

use glam::{DMat4, DVec3};
use gltf::camera::Projection;

use super::document::Document;
use super::lights::{self, NodeLight};
use super::nodes::PlacedNode;
use crate::light::PlacedLight;
use crate::limits;

/// From the vertical, in radians: well above a float's rounding, and a tenth of a pixel.
const LEAST_TILT: f64 = 1e-4;
/// In half heights of its picture. Nearer, rays would be less parallel, and farther, depths would be less exact.
const ORTHOGRAPHIC_RETREAT: f32 = 2000.0;

/// The first camera and the first sun, depth first, and every other light.
#[derive(Debug, Default)]
pub struct Staging {
    /// Of either kind.
    pub camera: Option<Lens>,
    /// The way to a directional light.
    pub sun: Option<DVec3>,
    /// Point lights and spot lights.
    pub lights: Vec<PlacedLight>,
}

/// A perspective camera. An orthographic one becomes one that stands very far back.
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
    /// How far it is turned about the way that it looks, anticlockwise as seen from behind it.
    pub roll_degrees: f32,
}

impl Lens {
    /// `back` is the direction of the node's +Z.
    fn of(camera: &gltf::Camera, transform: &DMat4, back: DVec3) -> Self {
        let up = transform.y_axis.truncate().normalize_or_zero();
        let is_vertical = back.with_y(0.0).length() < LEAST_TILT;
        let forward = if is_vertical { (up * LEAST_TILT - DVec3::Y) * back.y.signum() } else { -back };
        let level_right = forward.cross(DVec3::Y).normalize_or_zero();
        let roll = (-level_right.dot(up)).atan2(level_right.cross(forward).dot(up));
        let roll_degrees = if roll.abs() < LEAST_TILT { 0.0 } else { roll.to_degrees() as f32 };
        let eye = transform.w_axis.truncate();
        match camera.projection() {
            Projection::Perspective(lens) => {
                Self { eye, forward, fov_degrees: lens.yfov().to_degrees(), near: lens.znear(), roll_degrees }
            }
            Projection::Orthographic(lens) => {
                let retreat = ORTHOGRAPHIC_RETREAT * lens.ymag().abs();
                let fov_degrees = 2.0 * ORTHOGRAPHIC_RETREAT.recip().atan().to_degrees();
                let eye = eye - forward * f64::from(retreat);
                Self { eye, forward, fov_degrees, near: retreat + lens.znear(), roll_degrees }
            }
        }
    }
}

impl Staging {
    pub(super) fn find(document: &Document, nodes: &[PlacedNode], warnings: &mut BTreeSet<String>) -> Self {
        let mut staging = Self::default();
        for PlacedNode { node, transform, is_visible } in nodes {
            // Both point along their node's -Z.
            let Some(back) = transform.z_axis.truncate().try_normalize() else { continue };
            if let Some(camera) = node.camera().filter(|_| staging.camera.is_none()) {
                staging.camera = Some(Lens::of(&camera, transform, back));
            }
            if !is_visible {
                continue;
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
