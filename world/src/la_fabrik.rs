//! The numbers that the game La-Fabrik (La Fabrik Durable, MIT) chose, and that Gleaner's presets, defaults and map
//! rules follow. Nothing else in the engine depends on their values.

use glam::Vec3;

/// The side of the squares in which the game changes all of a model's instances to low detail together.
pub const CHUNK_METRES: f32 = 35.0;

/// One of the game's graphics presets. Distances are horizontal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// What is nearer is loaded and drawn.
    pub view_metres: f32,
    /// What is farther is unloaded.
    pub unload_metres: f32,
    /// What is farther is drawn with its low-detail version. It is negative where everything is.
    pub regular_metres: f32,
    /// Whether fog hides the end of the view.
    pub fog: bool,
}

/// The preset `low`.
pub const LOW: Quality = Quality { view_metres: 10.0, unload_metres: 18.0, regular_metres: -1.0, fog: true };
/// The preset `medium`.
pub const MEDIUM: Quality = Quality { view_metres: 20.0, unload_metres: 30.0, regular_metres: -1.0, fog: true };
/// The preset `high`.
pub const HIGH: Quality = Quality { view_metres: 35.0, unload_metres: 45.0, regular_metres: 10.0, fog: false };
/// The preset `ultra`.
pub const ULTRA: Quality = Quality { view_metres: 50.0, unload_metres: 65.0, regular_metres: 20.0, fog: false };
/// The preset `max`.
pub const MAX: Quality =
    Quality { view_metres: f32::INFINITY, unload_metres: f32::INFINITY, regular_metres: f32::INFINITY, fog: false };

/// Where the wind blows to, in radians from +X towards +Z.
pub const WIND_DIRECTION: f32 = 0.5584;
/// How fast plants swing, in radians a second.
pub const WIND_SPEED: f32 = 0.8;
/// Multiplies each model's sway.
pub const WIND_STRENGTH: f32 = 1.5;
/// How close the gusts follow each other, in radians a metre.
pub const WIND_GUSTS: f32 = 0.8;

/// The fog's colour, linear.
pub const FOG_COLOR: Vec3 = Vec3::new(0.921, 0.772, 0.571);
/// The fog's density, for each metre.
pub const FOG_DENSITY: f32 = 0.032;

/// The least alpha that vegetation is drawn at.
pub const LEAF_CUTOFF: f32 = 0.35;
/// A scale whose sides differ by less than this counts as uniform.
pub const UNIFORM_SCALE_TOLERANCE: f32 = 0.001;
/// Added to the name of a model's folder, it names the folder of the low-detail version.
pub const LOW_DETAIL_SUFFIX: &str = "-LOD";
