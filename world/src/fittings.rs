//! What each instance of a model carries, and how it moves. A config and a packed world both store it in this form.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec3, Quat, Vec3};
use gleaner_assets::{FileError, Hook};
use serde::{Deserialize, Serialize};

use crate::config::{Color, modest, unknown};
use crate::plume::FULL_THROTTLE;
use crate::weather::is_modest;
use crate::{InstanceHandle, Mount, Plume, Transform, World, WorldError};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Fittings {
    pub plumes: Vec<NozzleTable>,
    pub fires: Vec<FireTable>,
    pub motion: Option<Motion>,
}

impl Fittings {
    /// Adds the nozzles and fires to an instance, or else to the world, moved by `offset`.
    pub fn install(
        &self,
        world: &mut World,
        instance: Option<InstanceHandle>,
        offset: DVec3,
    ) -> Result<(), WorldError> {
        let mount = |transform: Transform| Mount {
            instance,
            ..Mount::at(Transform { position: transform.position + offset, ..transform })
        };
        if matches!(self.motion, Some(Motion::Spin(axis)) if !is_modest(axis.length())) {
            return Err(WorldError::OutOfRange("the spin"));
        }
        for nozzle in &self.plumes {
            world.add_nozzle(mount(nozzle.transform), nozzle.plume.clone(), nozzle.throttle)?;
        }
        let place = |fire: &FireTable| Transform { scale: Vec3::splat(fire.scale), ..Transform::at(fire.position) };
        self.fires.iter().try_for_each(|fire| world.add_fire(mount(place(fire))).map(drop))
    }

    /// Reads the files that the plumes' hooks name.
    pub fn read_hooks(&mut self, folder: &Path) -> Result<(), FileError> {
        for hook in self
            .plumes
            .iter_mut()
            .filter_map(|nozzle| nozzle.plume.hook.as_mut())
            .filter(|hook| hook.source().is_empty())
        {
            *hook = read_hook(folder, hook.name())?;
        }
        Ok(())
    }
}

pub(crate) fn read_hook(folder: &Path, name: &str) -> Result<Hook, FileError> {
    let path = folder.join(name);
    let source = gleaner_assets::limits::read_text(&path, gleaner_assets::limits::TEXT_BYTES)
        .map_err(|error| FileError::new(&path, error))?;
    Ok(Hook::new(&path.to_string_lossy(), &source))
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FireTable {
    pub position: DVec3,
    #[serde(default = "one", deserialize_with = "modest")]
    pub scale: f32,
}

fn one() -> f32 {
    1.0
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "NozzleKeys", into = "NozzleKeys")]
pub(crate) struct NozzleTable {
    transform: Transform,
    plume: Plume,
    throttle: f32,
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
            let names = || Plume::NUMBERS.iter().map(|number| number.0);
            let others = ["preset", "position", "direction", "roll", "throttle", "band_color", "hook"];
            let place =
                names().position(|name| name == key).ok_or_else(|| unknown("key", &key, names().chain(others)))?;
            let (_, least, most) = Plume::NUMBERS[place];
            (least..=most)
                .contains(&value)
                .then_some(())
                .ok_or(format!("a plume's {key} must be from {least} to {most}"))?;
            *plume.numbers().swap_remove(place) = value;
        }
        plume.band_color = keys.band_color.map_or(plume.band_color, |color| color.0);
        plume.hook = keys.hook.map(|name| Hook::new(&name, &keys.hook_source.unwrap_or_default()));
        let direction = keys.direction.unwrap_or(Vec3::Z).try_normalize().ok_or("a plume's direction has no length")?;
        let transform =
            Transform { rotation: aim(direction) * Quat::from_rotation_z(keys.roll), ..Transform::at(keys.position) };
        transform.is_valid().then_some(()).ok_or("a plume's position or roll is out of range")?;
        Ok(Self { transform, plume, throttle: crate::plume::held_throttle(keys.throttle.unwrap_or(FULL_THROTTLE)) })
    }
}

impl From<NozzleTable> for NozzleKeys {
    fn from(NozzleTable { transform, mut plume, throttle }: NozzleTable) -> Self {
        let direction = transform.rotation * Vec3::Z;
        let across = aim(direction).inverse() * transform.rotation * Vec3::X;
        Self {
            preset: None,
            position: transform.position,
            direction: Some(direction),
            roll: across.y.atan2(across.x),
            throttle: Some(throttle),
            band_color: Some(Color(plume.band_color)),
            hook: plume.hook.as_ref().map(|hook| hook.name().into()),
            hook_source: plume.hook.as_ref().map(|hook| hook.source().into()),
            numbers: Plume::NUMBERS
                .iter()
                .zip(plume.numbers())
                .map(|(number, value)| (number.0.into(), *value))
                .collect(),
        }
    }
}

/// How an instance moves about its place as time passes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Motion {
    /// About this axis of its own, whose length is the radians a second.
    Spin(Vec3),
    /// Around its place, nose (-Z) first and banked. It starts with its own heading.
    Circle {
        #[serde(deserialize_with = "modest")]
        radius: f32,
        #[serde(deserialize_with = "modest")]
        speed: f32,
    },
    /// Up to this many metres up, down and sideways, as a pilot in formation does.
    Weave(#[serde(deserialize_with = "modest")] f32),
}

impl Motion {
    /// How far from its place the model's origin gets.
    pub fn reach(self) -> f32 {
        match self {
            Self::Spin(_) => 0.0,
            Self::Circle { radius, .. } => radius,
            Self::Weave(metres) => metres,
        }
    }

    /// `id` sets instances out of step.
    pub fn at(self, home: Transform, id: u32, seconds: f64) -> Transform {
        let angle = |rate: f64| ((rate * seconds + f64::from(id) * 2.4) % std::f64::consts::TAU) as f32;
        let (shift, turn) = match self {
            Self::Spin(axis) => {
                (Vec3::ZERO, Quat::from_axis_angle(axis.normalize_or(Vec3::Y), angle(axis.length().into())))
            }
            Self::Circle { radius, speed } => {
                let radius = radius.max(1e-3);
                let heading =
                    Quat::from_rotation_y((f64::from(speed / radius) * seconds % std::f64::consts::TAU) as f32);
                (
                    heading * Vec3::X * radius,
                    heading * Quat::from_rotation_z((speed * speed / (9.81 * radius)).atan().min(1.0)),
                )
            }
            Self::Weave(metres) => (
                Vec3::new(angle(0.5).sin(), 0.5 * angle(0.37).sin(), 0.0) * metres,
                Quat::from_rotation_z(-0.12 * angle(0.5).cos()),
            ),
        };
        let rotation = home.rotation.normalize();
        Transform { position: home.position + (rotation * shift).as_dvec3(), rotation: rotation * turn, ..home }
    }
}
