//! `KHR_lights_punctual`: what a node's light is.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use serde::Deserialize;

use super::document::Document;
use crate::light::{Cone, Light};

const EXTENSION: &str = "KHR_lights_punctual";

pub(super) enum NodeLight {
    Directional,
    Local(Light),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Directional,
    Point,
    Spot,
}

#[derive(Deserialize)]
struct LightKeys {
    #[serde(rename = "type")]
    kind: Kind,
    color: Option<Vec3>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: SpotKeys,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpotKeys {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

/// `None` if the node has none.
pub(super) fn of_node(document: &Document, node: &gltf::Node) -> Result<Option<NodeLight>, String> {
    let Some(reference) = node.extension_value(EXTENSION) else { return Ok(None) };
    let index = reference["light"].as_u64();
    let value = index.and_then(|index| document.gltf.extension_value(EXTENSION)?["lights"].get(index as usize));
    let keys = LightKeys::deserialize(value.ok_or("it does not exist")?).map_err(|error| error.to_string())?;
    let cone = match keys.kind {
        Kind::Directional => return Ok(Some(NodeLight::Directional)),
        Kind::Point => None,
        Kind::Spot => Some(Cone {
            inner: keys.spot.inner_cone_angle.unwrap_or(0.0),
            outer: keys.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
        }),
    };
    // Some exporters write 0 for no range.
    let range = keys.range.filter(|&range| range != 0.0);
    let light = Light { range, cone, ..Light::point(keys.color.unwrap_or(Vec3::ONE), keys.intensity.unwrap_or(1.0)) };
    match light.fault() {
        Some(part) => Err(format!("{part} is out of range")),
        None => Ok(Some(NodeLight::Local(light))),
    }
}
