//! The parts of a scene that are made when they are needed: a terrain, and the rules that scatter models over it.

use std::sync::Arc;

use glam::Vec3;
use gleaner_geo::{Drape, Heightfield, Mask};

/// Ground, and what grows on it.
#[derive(Clone, Debug)]
pub(crate) struct Landscape {
    pub heightfield: Arc<Heightfield>,
    /// Without one, the ground is not drawn, and only says where the rules apply.
    pub terrain: Option<Terrain>,
    pub rules: Vec<ScatterRule>,
}

/// How the ground is drawn.
#[derive(Clone, Debug)]
pub(crate) struct Terrain {
    /// The index of the model `terrain`, which has an empty mesh and no placement.
    pub model: usize,
    pub drape: Option<Arc<Drape>>,
    /// For a terrain with no drape, from the lowest. With none, it gets meadow, earth, rock and snow.
    pub layers: Vec<GroundLayer>,
}

/// A colour that covers those below it, wherever the ground is within both ranges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroundLayer {
    /// Linear.
    pub color: Vec3,
    pub slope_degrees: [f32; 2],
    /// Either end may be infinite.
    pub elevation: [f32; 2],
}

/// Scatters one model.
#[derive(Clone, Debug)]
pub(crate) struct ScatterRule {
    /// An index into the blueprint's models.
    pub model: usize,
    /// Of map area.
    pub per_hectare: f64,
    pub slope_degrees: [f32; 2],
    /// Either end may be infinite.
    pub elevation: [f32; 2],
    pub mask: Option<Arc<Mask>>,
    /// The least and the greatest, with the model's own rule applied.
    pub scale: [f32; 2],
    /// The height in the model that stands on the ground.
    pub foot_height: f32,
    pub seed: u64,
}
