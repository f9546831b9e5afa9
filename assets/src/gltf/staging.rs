//! A glTF scene's camera and sun.

use std::collections::BTreeSet;

use glam::{DMat4, DVec3};
use gltf::camera::Projection;

use super::Document;

const LIGHTS: &str = "KHR_lights_punctual";

/// The first of each, depth first.
#[derive(Debug, Default)]
pub struct Staging {
    /// A perspective camera's eye, the way that it looks, and its vertical field of view in degrees.
    pub camera: Option<(DVec3, DVec3, f32)>,
    /// The way to a directional light.
    pub sun: Option<DVec3>,
}

impl Staging {
    pub(super) fn find(document: &Document, nodes: &[(gltf::Node, DMat4)], warnings: &mut BTreeSet<String>) -> Self {
        let (mut staging, lights) = (Self::default(), document.gltf.extension_value(LIGHTS));
        for (node, transform) in nodes {
            // Both point along their node's -Z.
            let Some(back) = transform.z_axis.truncate().try_normalize() else { continue };
            match node.camera().as_ref().map(gltf::Camera::projection) {
                Some(Projection::Perspective(lens)) => {
                    staging.camera.get_or_insert((transform.w_axis.truncate(), -back, lens.yfov().to_degrees()));
                }
                Some(Projection::Orthographic(_)) => _ = warnings.insert("orthographic cameras are not used".into()),
                None => {}
            }
            let Some(index) = node.extension_value(LIGHTS).and_then(|light| light["light"].as_u64()) else { continue };
            if !lights.is_some_and(|lights| lights["lights"][index as usize]["type"] == "directional") {
                warnings.insert("point lights and spot lights give no light".into());
            } else if *staging.sun.get_or_insert(back) != back {
                warnings.insert("only the first directional light is used".into());
            }
        }
        staging
    }
}
