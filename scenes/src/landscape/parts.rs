//! What a config says of a landscape, with its files read.

use std::sync::Arc;

use glam::{DVec2, Vec3};
use gleaner_geo::{Drape, Heightfield, Mask};

use crate::area::Area;

/// Beyond this many samples, an area's heights are taken to be those of all the ground.
const MOST_SCANNED_SAMPLES: u32 = 72 * 72;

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

impl Landscape {
    /// Between the outermost samples.
    pub fn area(&self) -> Area {
        Area::around(DVec2::ZERO, self.heightfield.half_extent())
    }

    /// A range that holds the ground's heights in an area. Nothing if it is known to have no ground.
    pub fn heights_in(&self, area: Area) -> Option<[f64; 2]> {
        let field = &self.heightfield;
        let first = field.grid_position(area.min).as_uvec2().min(field.size() - 1);
        let last = field.grid_position(area.max).ceil().as_uvec2().min(field.size() - 1);
        if !area.touches(self.area()) {
            return None;
        } else if (last + 1 - first).as_u64vec2().element_product() > MOST_SCANNED_SAMPLES.into() {
            return Some(field.range().map(f64::from));
        }
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        for row in first.y..=last.y {
            for column in first.x..=last.x {
                let height = field.sample([column, row].into());
                low = low.min(height);
                high = high.max(height);
            }
        }
        (low <= high).then_some([low.into(), high.into()])
    }
}
