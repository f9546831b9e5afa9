//! A nozzle and its plume, as a config and a packed world spell them.

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};
use gleaner_assets::Hook;
use gleaner_world::{FULL_THROTTLE, Plume, PlumeParameter, Transform, clamp_throttle};
use serde::{Deserialize, Serialize};

use super::suggest::unknown;
use super::values::Color;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "NozzleKeys", into = "NozzleKeys")]
pub(crate) struct NozzleTable {
    pub transform: Transform,
    pub plume: Plume,
    pub throttle: f32,
}

impl NozzleTable {
    /// At the origin, blowing along +Z.
    pub fn new(plume: Plume, throttle: f32) -> Self {
        Self { transform: Transform::at(DVec3::ZERO), plume, throttle }
    }
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct NozzleKeys {
    preset: Option<String>,
    position: DVec3,
    direction: Option<Vec3>,
    roll: f32,
    throttle: Option<f32>,
    band_color: Option<Color>,
    hook: Option<String>,
    /// In place of the file that `hook` names.
    hook_source: Option<String>,
    #[serde(flatten)]
    numbers: BTreeMap<String, f32>,
}

/// The turn that takes +Z to `direction` and keeps +X level.
fn aim(direction: Vec3) -> Quat {
    Quat::from_rotation_y(direction.x.atan2(direction.z)) * Quat::from_rotation_x(-direction.y.clamp(-1.0, 1.0).asin())
}

impl TryFrom<NozzleKeys> for NozzleTable {
    type Error = String;

    fn try_from(keys: NozzleKeys) -> Result<Self, String> {
        let preset = keys.preset.as_deref().unwrap_or(Plume::PRESETS[0]);
        let mut plume =
            Plume::preset(preset).ok_or_else(|| unknown("preset", preset, Plume::PRESETS.iter().copied()))?;
        for (key, value) in keys.numbers {
            let Some(parameter) = Plume::PARAMETERS.iter().find(|parameter| parameter.name == key) else {
                let numbers = Plume::PARAMETERS.iter().map(|parameter| parameter.name);
                let others = ["preset", "position", "direction", "roll", "throttle", "band_color", "hook"];
                return Err(unknown("key", &key, numbers.chain(others)));
            };
            if !parameter.allows(value) {
                return Err(format!("a plume's {key} must be from {} to {}", parameter.least, parameter.most));
            }
            (parameter.set)(&mut plume, value);
        }
        plume.band_color = keys.band_color.map_or(plume.band_color, |color| color.0);
        plume.hook = keys.hook.map(|name| Hook::new(&name, &keys.hook_source.unwrap_or_default()));
        let direction = keys.direction.unwrap_or(Vec3::Z).try_normalize().ok_or("a plume's direction has no length")?;
        let transform =
            Transform { rotation: aim(direction) * Quat::from_rotation_z(keys.roll), ..Transform::at(keys.position) };
        if !transform.is_valid() {
            return Err("a plume's position or roll is out of range".into());
        }
        Ok(Self { transform, plume, throttle: clamp_throttle(keys.throttle.unwrap_or(FULL_THROTTLE)) })
    }
}

impl From<NozzleTable> for NozzleKeys {
    fn from(NozzleTable { transform, plume, throttle }: NozzleTable) -> Self {
        let direction = transform.rotation * Vec3::Z;
        let across = aim(direction).inverse() * transform.rotation * Vec3::X;
        let number = |parameter: &PlumeParameter| (parameter.name.into(), (parameter.get)(&plume));
        Self {
            preset: None,
            position: transform.position,
            direction: Some(direction),
            roll: across.y.atan2(across.x),
            throttle: Some(throttle),
            band_color: Some(Color(plume.band_color)),
            hook: plume.hook.as_ref().map(|hook| hook.name().into()),
            hook_source: plume.hook.as_ref().map(|hook| hook.source().into()),
            numbers: Plume::PARAMETERS.iter().map(number).collect(),
        }
    }
}
