//! `[terrain]`: the ground, which is a heightmap or one of the scene's models.

use std::path::PathBuf;

use glam::{DVec2, UVec2};
use gleaner_geo::{Crs, HeightmapOptions};
use serde::Deserialize;

use super::ranges::{ElevationRange, SlopeRange};
use super::values::Color;

const MOST_LAYERS: usize = 8;

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "TerrainKeys")]
pub(crate) struct Terrain {
    /// The model that the others are snapped to. With one, there is nothing else.
    pub model: Option<String>,
    /// One file, or the tiles of one grid.
    pub heightmap: Vec<PathBuf>,
    pub options: HeightmapOptions,
    pub texture: Option<PathBuf>,
    pub layers: Vec<LayerTable>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LayerTable {
    pub color: Color,
    #[serde(default)]
    pub slope: SlopeRange,
    #[serde(default)]
    pub elevation: ElevationRange,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TerrainKeys {
    model: Option<String>,
    heightmap: Option<Files>,
    cell_size: Option<CellSize>,
    height_range: Option<[f32; 2]>,
    height_unit: Option<f64>,
    size: Option<UVec2>,
    crs: Option<String>,
    texture: Option<PathBuf>,
    #[serde(default)]
    layer: Vec<LayerTable>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a file's name, or a list of them")]
enum Files {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number of metres, or two: east and north")]
enum CellSize {
    Square(f64),
    Sides(DVec2),
}

impl TerrainKeys {
    fn describes_a_heightmap(&self) -> bool {
        let has_measures = self.cell_size.is_some() || self.height_range.is_some() || self.height_unit.is_some();
        let has_looks = self.texture.is_some() || !self.layer.is_empty();
        self.heightmap.is_some() || self.size.is_some() || self.crs.is_some() || has_measures || has_looks
    }

    fn options(&self) -> Result<HeightmapOptions, String> {
        let is_length = |metres: f64| metres > 0.0 && metres <= 1e6;
        let cell_size = self.cell_size.as_ref().map(|size| match *size {
            CellSize::Square(side) => DVec2::splat(side),
            CellSize::Sides(sides) => sides,
        });
        if cell_size.is_some_and(|size| !(is_length(size.x) && is_length(size.y))) {
            return Err("the terrain's `cell_size` must be above 0, and at most a million".into());
        }
        if self.height_unit.is_some_and(|metres| !is_length(metres)) {
            return Err("the terrain's `height_unit` must be above 0, and at most a million".into());
        }
        let reach = gleaner_geo::limits::ELEVATION;
        if self.height_range.is_some_and(|[low, high]| !(-reach <= low && low <= high && high <= reach)) {
            return Err("the terrain's `height_range` must rise, and lie within a million metres of 0".into());
        }
        if self.height_range.is_some() && self.height_unit.is_some() {
            return Err("a terrain has a `height_range` or a `height_unit`, but not both".into());
        }
        if self.size.is_some_and(|size| size.min_element() < 2) {
            return Err("the terrain's `size` must be 2 columns and 2 rows at least".into());
        }
        let crs = self.crs.as_deref().map(str::parse::<Crs>).transpose().map_err(|cause| cause.to_string())?;
        let Self { height_range, height_unit, size, .. } = *self;
        Ok(HeightmapOptions { cell_size, height_range, height_unit, size, crs })
    }
}

impl TryFrom<TerrainKeys> for Terrain {
    type Error = String;

    fn try_from(keys: TerrainKeys) -> Result<Self, String> {
        if keys.model.is_some() && keys.describes_a_heightmap() {
            return Err("a terrain that is a `model` takes no `heightmap`, and no other key".into());
        }
        if keys.layer.len() > MOST_LAYERS {
            return Err(format!("the terrain has {} layers; the limit is {MOST_LAYERS}", keys.layer.len()));
        }
        if keys.texture.is_some() && !keys.layer.is_empty() {
            return Err("a terrain has a `texture` or layers, but not both".into());
        }
        let options = keys.options()?;
        let heightmap = match keys.heightmap {
            Some(Files::One(file)) => vec![file],
            Some(Files::Several(files)) => files,
            None => Vec::new(),
        };
        Ok(Self { model: keys.model, heightmap, options, texture: keys.texture, layers: keys.layer })
    }
}
