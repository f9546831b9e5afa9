//! What each instance of a model carries, and how it moves. A config and a packed world both store it in this form.

use std::path::Path;

use glam::{DVec3, Vec3};
use gleaner_assets::{FileError, Hook, limits};
use gleaner_world::limits::is_valid_magnitude;
use gleaner_world::{InstanceHandle, Mount, Transform, World, WorldError};
use serde::{Deserialize, Serialize};

use super::light::LightTable;
use super::motion::Motion;
use super::nozzle::NozzleTable;
use super::values::magnitude;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Attachments {
    pub plumes: Vec<NozzleTable>,
    pub fires: Vec<FireTable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<LightTable>,
    pub motion: Option<Motion>,
}

impl Attachments {
    pub fn is_empty(&self) -> bool {
        self.plumes.is_empty() && self.fires.is_empty() && self.lights.is_empty() && self.motion.is_none()
    }

    /// Adds the nozzles, fires and lights to an instance, or else to the world, moved by `offset`.
    pub fn install(
        &self,
        world: &mut World,
        instance: Option<InstanceHandle>,
        offset: DVec3,
    ) -> Result<(), WorldError> {
        let mount = |transform: Transform| {
            let mut mount = Mount::at(Transform { position: transform.position + offset, ..transform });
            mount.instance = instance;
            mount
        };
        if matches!(self.motion, Some(Motion::Spin(axis)) if !is_valid_magnitude(axis.length())) {
            return Err(WorldError::OutOfRange("the spin"));
        }
        for nozzle in &self.plumes {
            world.add_nozzle(mount(nozzle.transform), nozzle.plume.clone(), nozzle.throttle)?;
        }
        for fire in &self.fires {
            world.add_fire(mount(Transform { scale: Vec3::splat(fire.scale), ..Transform::at(fire.position) }))?;
        }
        for table in &self.lights {
            world.add_light(mount(table.transform()), table.0.light)?;
        }
        Ok(())
    }

    /// Reads the files that the plumes' hooks name.
    pub fn read_hooks(&mut self, folder: &Path) -> Result<(), FileError> {
        let hooks = self.plumes.iter_mut().filter_map(|nozzle| nozzle.plume.hook.as_mut());
        for hook in hooks.filter(|hook| hook.source().is_empty()) {
            *hook = read_hook(folder, hook.name())?;
        }
        Ok(())
    }
}

pub(crate) fn read_hook(folder: &Path, name: &str) -> Result<Hook, FileError> {
    let path = folder.join(name);
    let source = limits::read_text(&path, limits::TEXT_BYTES).map_err(|error| FileError::new(&path, error))?;
    Ok(Hook::new(&path.to_string_lossy(), &source))
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FireTable {
    pub position: DVec3,
    #[serde(default = "one", deserialize_with = "magnitude")]
    pub scale: f32,
}

fn one() -> f32 {
    1.0
}
