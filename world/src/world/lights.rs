//! Adding, changing and removing point lights and spot lights.

use gleaner_assets::Light;
use gleaner_layout::LampRecord;

use super::World;
use crate::column::Column;
use crate::error::WorldError;
use crate::mounts::{LightHandle, Mount};

impl World {
    /// Adds a light. It costs the CPU nothing until it is changed, or the instance that it follows is.
    pub fn add_light(&mut self, mount: Mount, light: Light) -> Result<LightHandle, WorldError> {
        self.check_mount(&mount)?;
        let record = checked_record(&light)?;
        let handle = self.lights.add(mount)?;
        self.lamp_records.grow_to(handle.slot as usize + 1, record);
        self.lamp_records.set(handle.slot, record);
        Ok(LightHandle(handle))
    }

    /// Changes what a light gives.
    pub fn set_light(&mut self, handle: LightHandle, light: Light) -> Result<(), WorldError> {
        self.lamp_records.set(self.lights.slot(handle.0)?, checked_record(&light)?);
        Ok(())
    }

    /// Moves a light.
    pub fn move_light(&mut self, handle: LightHandle, mount: Mount) -> Result<(), WorldError> {
        self.check_mount(&mount)?;
        self.lights.set(handle.0, mount)
    }

    /// Removes a light.
    pub fn remove_light(&mut self, handle: LightHandle) -> Result<(), WorldError> {
        self.lights.remove(handle.0)
    }

    /// How many lights there are. Fires and nozzles are not counted.
    pub fn light_count(&self) -> usize {
        self.lights.count()
    }

    /// By slot, free slots included. Not part of the stable API.
    #[doc(hidden)]
    pub fn lamp_records(&self) -> &Column<LampRecord> {
        &self.lamp_records
    }
}

fn checked_record(light: &Light) -> Result<LampRecord, WorldError> {
    match light.fault() {
        Some(part) => Err(WorldError::OutOfRange(part)),
        None => Ok(light.record()),
    }
}
