//! A point light or a spot light, as a config and a packed world spell it.

use glam::{Affine3A, DVec3, Quat, Vec3};
use gleaner_assets::{Cone, Light, PlacedLight};
use gleaner_world::Transform;
use serde::{Deserialize, Serialize};

use super::values::Color;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "LightKeys", into = "LightKeys")]
pub(crate) struct LightTable(pub PlacedLight);

impl LightTable {
    /// A spot light shines straight down.
    pub fn new(light: Light, position: DVec3) -> Self {
        Self(PlacedLight { light, position, direction: Vec3::NEG_Y })
    }

    /// That of its mount.
    pub fn transform(&self) -> Transform {
        Transform { rotation: Quat::from_rotation_arc(Vec3::Z, self.0.direction), ..Transform::at(self.0.position) }
    }

    /// Where it is once what it belongs to has been placed so.
    pub fn placed(self, transform: Affine3A) -> Self {
        let position = transform.as_daffine3().transform_point3(self.0.position);
        let direction = transform.transform_vector3(self.0.direction).normalize_or(self.0.direction);
        Self(PlacedLight { position, direction, ..self.0 })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct LightKeys {
    #[serde(default)]
    position: DVec3,
    intensity: f32,
    color: Option<Color>,
    range: Option<f32>,
    /// The inner and the outer angle, in degrees from the axis.
    cone: Option<[f32; 2]>,
    direction: Option<Vec3>,
    shadows: Option<bool>,
    radius: Option<f32>,
}

impl TryFrom<LightKeys> for LightTable {
    type Error = String;

    fn try_from(keys: LightKeys) -> Result<Self, String> {
        let mut light = Light::point(keys.color.map_or(Vec3::ONE, |color| color.0), keys.intensity);
        light.range = keys.range;
        light.cone = keys.cone.map(|[inner, outer]| Cone { inner: inner.to_radians(), outer: outer.to_radians() });
        light.shadows = keys.shadows.unwrap_or(light.shadows);
        light.radius = keys.radius.unwrap_or(light.radius);
        if let Some(part) = light.fault() {
            return Err(format!("{part} is out of range"));
        }
        if keys.direction.is_some() && keys.cone.is_none() {
            return Err("a light with a direction needs a cone, such as `cone = [20, 30]`".into());
        }
        let direction =
            keys.direction.unwrap_or(Vec3::NEG_Y).try_normalize().ok_or("a light's direction has no length")?;
        let table = Self(PlacedLight { light, position: keys.position, direction });
        if table.transform().is_valid() { Ok(table) } else { Err("a light's position is out of range".into()) }
    }
}

impl From<LightTable> for LightKeys {
    fn from(LightTable(PlacedLight { light, position, direction }): LightTable) -> Self {
        Self {
            position,
            intensity: light.intensity,
            color: Some(Color(light.color)),
            range: light.range,
            cone: light.cone.map(|cone| [cone.inner, cone.outer].map(f32::to_degrees)),
            direction: light.cone.map(|_| direction),
            shadows: Some(light.shadows),
            radius: Some(light.radius),
        }
    }
}
