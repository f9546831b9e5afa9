//! Reading and setting the sun, wind and fog.

use super::World;
use crate::error::WorldError;
use crate::weather::{Fog, Sun, Wind};

impl World {
    /// What blows when the settings have wind on.
    pub fn wind(&self) -> Wind {
        self.wind
    }

    /// A change of strength refits every chunk's bounds; other changes cost nothing.
    pub fn set_wind(&mut self, wind: Wind) -> Result<(), WorldError> {
        if !wind.is_valid() {
            return Err(WorldError::OutOfRange("the wind"));
        }
        if wind.strength != self.wind.strength {
            // The GPU holds each model's sway already multiplied by the strength.
            self.models.revision += 1;
            self.tree.touch_all(&self.slots);
        }
        self.wind = wind;
        Ok(())
    }

    /// What is drawn when the settings have fog on.
    pub fn fog(&self) -> Fog {
        self.fog
    }

    /// Replaces the fog.
    pub fn set_fog(&mut self, fog: Fog) -> Result<(), WorldError> {
        if !fog.is_valid() {
            return Err(WorldError::OutOfRange("the fog"));
        }
        self.fog = fog;
        Ok(())
    }

    /// What lights the world and colours its sky.
    pub fn sun(&self) -> Sun {
        self.sun
    }

    /// Moves the sun. This uploads nothing.
    pub fn set_sun(&mut self, sun: Sun) -> Result<(), WorldError> {
        if !sun.is_valid() {
            return Err(WorldError::OutOfRange("the sun"));
        }
        self.sun = sun;
        Ok(())
    }
}
