//! An image that says how densely plants grow.

use std::path::Path;

use glam::{DVec2, UVec2};
use gleaner_assets::FileError;

use super::bilinear::interpolate;
use super::warp::Warp;
use crate::heightmap::Heightmap;
use crate::raster::{self, Values};

/// A mask gets a warning if it has a density above the first on less than the second share of the terrain.
const NEGLIGIBLE_DENSITY: f32 = 0.01;
const NEGLIGIBLE_SHARE: f64 = 0.001;

/// Where plants may grow.
pub struct Mask {
    size: UVec2,
    /// 255 is the full density.
    densities: Vec<u8>,
    warp: Warp,
}

impl Mask {
    /// White is the full density, and so is 1 in a raster of other numbers. Where there is no data, nothing grows.
    pub fn read(path: &Path, ground: &Heightmap, warnings: &mut Vec<String>) -> Result<Self, FileError> {
        let in_file = |cause| FileError::new(path, cause);
        let Values { raster, white, .. } = raster::read_values(path, None).map_err(in_file)?;
        let mut remarks = Vec::new();
        let warp = Warp::new(&raster, ground, &mut remarks).map_err(in_file)?;
        // A GIS writes "true" as 1, whatever the type of the samples.
        let is_boolean = raster.cells.iter().all(|&value| value.is_nan() || value <= 1.0);
        let full = white.filter(|_| !is_boolean).unwrap_or(1.0);
        // The cast clamps, and turns NaN into 0.
        let densities = raster.cells.iter().map(|value| (value / full * 255.0 + 0.5) as u8).collect();
        let mask = Self { size: raster.size, densities, warp };
        if mask.warp.share_where(|place| mask.density_at(place) > NEGLIGIBLE_DENSITY) < NEGLIGIBLE_SHARE {
            remarks.push(format!("this mask is zero on nearly all of the terrain; the full density is {full}"));
        }
        warnings.extend(remarks.iter().map(|remark| format!("{}: {remark}", path.display())));
        Ok(mask)
    }

    /// From 0 to 1. It is the same on every machine.
    #[inline]
    pub fn density_at(&self, place: DVec2) -> f32 {
        let Some(pixel) = self.warp.pixel_at(place) else { return 0.0 };
        interpolate(self.size, pixel, |share| share as f32, |index| f32::from(self.densities[index])) / 255.0
    }
}

impl std::fmt::Debug for Mask {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Mask({:?})", self.warp)
    }
}
