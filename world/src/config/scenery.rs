//! What a scene has besides models and instances. A config and a packed world both store it in this form.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::modest;
use crate::fittings::Fittings;
use crate::weather::is_modest;
use crate::{Camera, Fog, Sun, Wind, World, WorldError};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Scenery {
    pub wind: Option<WindTable>,
    pub fog: Option<FogTable>,
    pub player: Option<Player>,
    pub sun: Option<SunTable>,
    /// Those that follow no instance, and the offset of each tile that has them.
    pub effects: Fittings,
    pub tiles: Vec<DVec3>,
}

impl Scenery {
    pub fn install(&self, world: &mut World) -> Result<(), WorldError> {
        if let Some(WindTable { direction, speed, strength, gusts }) = self.wind {
            world.set_wind(Wind { direction, speed, strength, gusts })?;
        }
        if let Some(SunTable { azimuth, elevation }) = self.sun {
            world.set_sun(Sun::at(azimuth, elevation))?;
        }
        self.tiles.iter().try_for_each(|&offset| self.effects.install(world, None, offset))?;
        self.fog.map_or(Ok(()), |fog| world.set_fog(fog.0))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WindTable {
    direction: f32,
    #[serde(deserialize_with = "modest")]
    speed: f32,
    #[serde(deserialize_with = "modest")]
    pub strength: f32,
    #[serde(deserialize_with = "modest")]
    gusts: f32,
}

impl Default for WindTable {
    fn default() -> Self {
        let Wind { direction, speed, strength, gusts } = Wind::default();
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

/// Linear. It is written as three numbers, or as sRGB in the form `#rrggbb`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "ColorKeys")]
pub(crate) struct Color(pub Vec3);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a colour: \"#rrggbb\", or three linear numbers")]
enum ColorKeys {
    Linear(Vec3),
    Hex(String),
}

impl TryFrom<ColorKeys> for Color {
    type Error = &'static str;

    fn try_from(keys: ColorKeys) -> Result<Self, Self::Error> {
        let color = match keys {
            ColorKeys::Linear(color) => Some(color).filter(|color| color.to_array().into_iter().all(is_modest)),
            ColorKeys::Hex(text) => {
                let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
                digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(gleaner_assets::srgb)
            }
        };
        color.map(Self).ok_or("expected a colour: \"#rrggbb\", or three linear numbers that are not negative")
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
        let usual = Fog::default();
        let fog =
            Fog { color: color.map_or(usual.color, |color| color.0), density: density.unwrap_or(usual.density), range };
        fog.is_valid()
            .then_some(Self(fog))
            .ok_or("the fog's range must rise, and it and the density be from 0 to a million")
    }
}

impl From<FogTable> for FogKeys {
    fn from(FogTable(Fog { color, density, range }): FogTable) -> Self {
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
}

impl TryFrom<PlayerKeys> for Player {
    type Error = &'static str;

    fn try_from(PlayerKeys { eye, target, fov, near }: PlayerKeys) -> Result<Self, Self::Error> {
        let mut camera = Camera::look_at(eye, target);
        camera.fov_degrees = fov.unwrap_or(camera.fov_degrees);
        camera.near = near.unwrap_or(camera.near);
        camera.fault().map_or(Ok(Self(camera)), Err)
    }
}

impl From<Player> for PlayerKeys {
    fn from(Player(camera): Player) -> Self {
        let near = Some(camera.near).filter(|&near| near != Camera::look_at(camera.eye, camera.target).near);
        Self { eye: camera.eye, target: camera.target, fov: Some(camera.fov_degrees), near }
    }
}
