//! What a scene has besides models and instances. A config and a packed world both store it in this form.

use glam::DVec3;
use gleaner_world::{Camera, Fog, Moon, Sun, Wind, World, WorldError};
use serde::{Deserialize, Serialize};

use super::attachments::Attachments;
use super::budget::Budget;
use super::look::{EnvironmentFile, LookTable};
use super::values::{Color, magnitude};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Environment {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    pub wind: Option<WindTable>,
    pub fog: Option<FogTable>,
    pub player: Option<Player>,
    pub sun: Option<SunTable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moon: Option<MoonTable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<LookTable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<EnvironmentFile>,
    /// Those that follow no instance, and the offset of each tile that has them.
    pub effects: Attachments,
    pub tiles: Vec<DVec3>,
}

impl Environment {
    /// Adds another scene's plumes, fires and lights, and whatever else it sets that this does not. This must not be tiled.
    pub fn add(&mut self, other: Self) {
        self.budget = self.budget.take().or(other.budget);
        self.wind = self.wind.or(other.wind);
        self.fog = self.fog.or(other.fog);
        self.player = self.player.or(other.player);
        self.sun = self.sun.or(other.sun);
        self.moon = self.moon.or(other.moon);
        self.look = self.look.take().or(other.look);
        self.image = self.image.take().or(other.image);
        self.tiles = vec![DVec3::ZERO];
        for offset in other.tiles {
            let mut effects = other.effects.clone();
            effects.plumes.iter_mut().for_each(|nozzle| nozzle.transform.position += offset);
            effects.fires.iter_mut().for_each(|fire| fire.position += offset);
            effects.lights.iter_mut().for_each(|table| table.0.position += offset);
            self.effects.lights.extend(effects.lights);
            self.effects.plumes.extend(effects.plumes);
            self.effects.fires.extend(effects.fires);
        }
    }

    pub fn install(&self, world: &mut World) -> Result<(), WorldError> {
        if let Some(WindTable { direction, speed, strength, gusts }) = self.wind {
            let mut wind = Wind::default();
            wind.direction = direction;
            wind.speed = speed;
            wind.strength = strength;
            wind.gusts = gusts;
            world.set_wind(wind)?;
        }
        if let Some(SunTable { azimuth, elevation }) = self.sun {
            world.set_sun(Sun::at(azimuth, elevation))?;
        }
        if let Some(MoonTable { azimuth, elevation }) = self.moon {
            world.set_moon(Moon::at(azimuth, elevation))?;
        }
        if let Some(table) = &self.look {
            world.set_look(table.look())?;
        }
        world.set_environment(self.image.as_ref().map(|file| file.map.clone()));
        for &offset in &self.tiles {
            self.effects.install(world, None, offset)?;
        }
        self.fog.map_or(Ok(()), |fog| world.set_fog(fog.0))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WindTable {
    direction: f32,
    #[serde(deserialize_with = "magnitude")]
    speed: f32,
    #[serde(deserialize_with = "magnitude")]
    pub strength: f32,
    #[serde(deserialize_with = "magnitude")]
    gusts: f32,
}

impl Default for WindTable {
    fn default() -> Self {
        let Wind { direction, speed, strength, gusts, .. } = Wind::default();
        Self { direction, speed, strength, gusts }
    }
}

/// In degrees.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SunTable {
    pub azimuth: f32,
    pub elevation: f32,
}

impl Default for SunTable {
    fn default() -> Self {
        Self { azimuth: Sun::default().azimuth_degrees, elevation: Sun::default().elevation_degrees }
    }
}

/// In degrees.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MoonTable {
    pub azimuth: f32,
    pub elevation: f32,
}

impl Default for MoonTable {
    fn default() -> Self {
        Self { azimuth: Moon::default().azimuth_degrees, elevation: Moon::default().elevation_degrees }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "FogKeys", into = "FogKeys")]
pub(crate) struct FogTable(Fog);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct FogKeys {
    color: Option<Color>,
    density: Option<f32>,
    range: Option<[f32; 2]>,
}

impl TryFrom<FogKeys> for FogTable {
    type Error = &'static str;

    fn try_from(FogKeys { color, density, range }: FogKeys) -> Result<Self, Self::Error> {
        let mut fog = Fog::default();
        fog.color = color.map_or(fog.color, |color| color.0);
        fog.density = density.unwrap_or(fog.density);
        fog.range = range;
        fog.is_valid()
            .then_some(Self(fog))
            .ok_or("the fog's range must rise, and it and the density be from 0 to a million")
    }
}

impl From<FogTable> for FogKeys {
    fn from(FogTable(Fog { color, density, range, .. }): FogTable) -> Self {
        Self { color: Some(Color(color)), density: Some(density), range }
    }
}

/// Where the scene is first seen from.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "PlayerKeys", into = "PlayerKeys")]
pub(crate) struct Player(pub Camera);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct PlayerKeys {
    eye: DVec3,
    target: DVec3,
    fov: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    roll: Option<f32>,
}

impl TryFrom<PlayerKeys> for Player {
    type Error = &'static str;

    fn try_from(PlayerKeys { eye, target, fov, near, roll }: PlayerKeys) -> Result<Self, Self::Error> {
        let mut camera = Camera::look_at(eye, target);
        camera.fov_degrees = fov.unwrap_or(camera.fov_degrees);
        camera.near = near.unwrap_or(camera.near);
        camera.roll_degrees = roll.unwrap_or_default();
        camera.fault().map_or(Ok(Self(camera)), Err)
    }
}

impl From<Player> for PlayerKeys {
    fn from(Player(camera): Player) -> Self {
        let near = Some(camera.near).filter(|&near| near != Camera::look_at(camera.eye, camera.target).near);
        let roll = Some(camera.roll_degrees).filter(|&roll| roll != 0.0);
        Self { roll, eye: camera.eye, target: camera.target, fov: Some(camera.fov_degrees), near }
    }
}
