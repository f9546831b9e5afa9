//! Reading and setting the sky, wind, fog and the look.

use std::sync::Arc;

use gleaner_assets::EnvironmentMap;

use super::World;
use crate::error::WorldError;
use crate::look::Look;
use crate::weather::{Fog, Moon, Sun, Wind};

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

    /// What lights the world at night.
    pub fn moon(&self) -> Moon {
        self.moon
    }

    /// Moves the moon.
    pub fn set_moon(&mut self, moon: Moon) -> Result<(), WorldError> {
        if !moon.as_sun().is_valid() {
            return Err(WorldError::OutOfRange("the moon"));
        }
        self.moon = moon;
        Ok(())
    }

    /// The image that takes the place of the sky, the sun and the moon, if there is one.
    pub fn environment(&self) -> Option<&Arc<EnvironmentMap>> {
        self.environment.as_ref()
    }

    /// Lights the world by an image, or with `None` by the sky again.
    pub fn set_environment(&mut self, environment: Option<Arc<EnvironmentMap>>) {
        self.environment = environment;
    }

    /// Its exposure, haze and tone map.
    pub fn look(&self) -> Look {
        self.look
    }

    /// Replaces the look.
    pub fn set_look(&mut self, look: Look) -> Result<(), WorldError> {
        if !look.is_valid() {
            return Err(WorldError::OutOfRange("the exposure or the haze"));
        }
        self.look = look;
        Ok(())
    }

    /// Where the parallel light comes from: an environment's sun, the sun or the moon. Not part of the stable API.
    #[doc(hidden)]
    pub fn key_light(&self) -> Sun {
        match &self.environment {
            Some(environment) => {
                let way = environment.sun.direction;
                Sun::at(way.z.atan2(way.x).to_degrees(), way.y.clamp(-1.0, 1.0).asin().to_degrees())
            }
            None if self.sun.elevation_degrees < Sun::NIGHTFALL_DEGREES => self.moon.as_sun(),
            None => self.sun,
        }
    }
}
