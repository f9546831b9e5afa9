//! Turns elevation files into ground that is measured in metres.

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};
use gleaner_assets::{Cause, FileError};

use crate::crs::Crs;
use crate::frame::MapFrame;
use crate::heightfield::Heightfield;
use crate::limits;
use crate::raster::{self, Georeference, Mosaic, Raster, Values};

const DEFAULT_CELL_METRES: f64 = 10.0;
/// Without a range, white is as high as this share of the terrain's longer side.
const DEFAULT_RELIEF: f64 = 0.15;
/// Many files mark missing data with one of these, and do not say so.
const USUAL_NODATA: [f32; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];

/// What a file may leave unsaid. Each is the key of that name in a config's `[terrain]`.
#[derive(Clone, Debug, Default)]
pub struct HeightmapOptions {
    /// Metres from one column to the next, and from one row to the next.
    pub cell_size: Option<DVec2>,
    /// Metres at the least and the greatest value of the format.
    pub height_range: Option<[f32; 2]>,
    /// Metres for each unit of height, in place of the file's own unit.
    pub height_unit: Option<f64>,
    /// The columns and rows of a raw file.
    pub size: Option<UVec2>,
    /// In place of the file's own.
    pub crs: Option<Crs>,
}

/// The ground that one or more elevation files describe.
#[derive(Debug)]
pub struct Heightmap {
    /// Its shape.
    pub heightfield: Heightfield,
    /// Where it lies, if the files say.
    pub frame: Option<MapFrame>,
}

impl Heightmap {
    /// Whether the name is that of a file of a format that [`read`](Self::read) knows.
    pub fn has_known_extension(path: &Path) -> bool {
        raster::is_raster(path)
    }

    /// Reads one file, or several that are tiles of one grid.
    pub fn read(tiles: &[PathBuf], options: &HeightmapOptions, warnings: &mut Vec<String>) -> Result<Self, FileError> {
        let Some((first, others)) = tiles.split_first() else {
            return Err(FileError::new("heightmap".as_ref(), "no file is named"));
        };
        let mut mosaic = Mosaic::new(Reader { path: first, options, warnings }.read_tile()?);
        for path in others {
            let tile = Reader { path, options, warnings }.read_tile()?;
            mosaic.add(tile).map_err(|cause| FileError::new(path, cause))?;
        }
        Reader { path: first, options, warnings }.measure(mosaic.join()).map_err(|cause| FileError::new(first, cause))
    }
}

struct Reader<'a> {
    path: &'a Path,
    options: &'a HeightmapOptions,
    warnings: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn warn(&mut self, message: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {message}", self.path.display()));
    }

    /// With its heights in metres.
    fn read_tile(&mut self) -> Result<Raster<f32>, FileError> {
        let read = raster::read_values(self.path, self.options.size);
        let mut values = read.map_err(|cause| FileError::new(self.path, cause))?;
        let size = values.raster.size;
        if self.options.size.is_some_and(|stated| stated != size) {
            self.warn(format!("`terrain.size` is ignored, since the file says that it has {} × {}", size.x, size.y));
        }
        if values.are_from_colors {
            self.warn("it is an image in colour or of several bands, and its brightness is taken for the height");
        } else if values.white == Some(u8::MAX.into()) {
            self.warn("it has only 256 levels of height, so slopes will show steps; 16 bits are better");
        }
        self.remove_unstated_nodata(&mut values.raster.cells);
        let HeightScale { factor, offset } = self.height_scale(&values);
        for height in &mut values.raster.cells {
            *height = (f64::from(*height) * factor + offset) as f32;
        }
        Ok(values.raster)
    }

    fn remove_unstated_nodata(&mut self, cells: &mut [f32]) {
        let lowest = cells.iter().copied().fold(f32::INFINITY, f32::min);
        let mark = Some(lowest).filter(|lowest| USUAL_NODATA.contains(lowest));
        let mut count = 0;
        let mut example = 0.0;
        for cell in cells.iter_mut().filter(|cell| cell.abs() > limits::ELEVATION || Some(**cell) == mark) {
            count += 1;
            example = std::mem::replace(cell, f32::NAN);
        }
        if count > 0 {
            self.warn(format!("the value {example:?} is taken to mark missing data; cells without ground: {count}"));
        }
    }

    fn height_scale(&mut self, values: &Values) -> HeightScale {
        let white = f64::from(values.white.unwrap_or(1.0));
        let has_position = values.raster.georeference.is_some();
        match self.options.height_range.map(|range| range.map(f64::from)) {
            Some([low, high]) if values.are_shades || (values.white.is_some() && !has_position) => {
                return HeightScale { factor: (high - low) / white, offset: low };
            }
            Some(_) => self.warn("`terrain.height_range` is ignored, since the file holds the heights themselves"),
            None => {}
        }
        let factor = match self.options.height_unit.or(values.metres_per_unit) {
            Some(metres) => metres,
            None if values.are_shades => self.default_relief(values.raster.size) / white,
            None => self.unstated_unit(values),
        };
        HeightScale { factor, offset: 0.0 }
    }

    fn default_relief(&mut self, size: UVec2) -> f64 {
        let cell_size = self.options.cell_size.unwrap_or(DVec2::splat(DEFAULT_CELL_METRES));
        let relief = (((size - 1).as_dvec2() * cell_size).max_element() * DEFAULT_RELIEF).ceil();
        self.warn(format!("it does not say how high it is, so `terrain.height_range` is taken to be [0, {relief}]"));
        relief
    }

    /// Heights are in metres, except on a map in feet.
    fn unstated_unit(&mut self, values: &Values) -> f64 {
        let own_crs = values.raster.georeference.as_ref().and_then(|georeference| georeference.crs.as_ref());
        let horizontal = self.options.crs.as_ref().or(own_crs).and_then(Crs::nominal_metres);
        let Some(foot) = horizontal.filter(|metres| (0.30..0.31).contains(metres)) else { return 1.0 };
        self.warn("its heights are taken to be in feet, as its map is; `terrain.height_unit` is 0.3048 for that, or 1");
        foot
    }

    fn measure(&mut self, Raster { size, cells, georeference }: Raster<f32>) -> Result<Heightmap, Cause> {
        if size.min_element() < 2 {
            return Err(format!("it has {} × {} cells, and a terrain needs 2 × 2", size.x, size.y).into());
        }
        if cells.iter().all(|height| height.is_nan()) {
            return Err("none of its cells has data".into());
        }
        if cells.iter().any(|height| height.abs() > limits::ELEVATION) {
            return Err(Cause::too_large(format!("its heights reach beyond {} m", limits::ELEVATION)));
        }
        let frame = georeference.as_ref().map(|georeference| self.frame(georeference, size)).transpose()?;
        let cell_size = match frame.as_ref().zip(georeference) {
            Some((frame, georeference)) => georeference.step.abs() * frame.metres_per_unit,
            None => self.cell_size_without_a_map(),
        };
        let extent = cell_size * size.as_dvec2();
        if !(cell_size.min_element() >= limits::LEAST_CELL_SIDE && extent.max_element() <= limits::TERRAIN_SIDE) {
            let sides = format!("its cells measure {:?} × {:?} m", cell_size.x, cell_size.y);
            return Err(format!("{sides}, which is no size for a terrain; is `terrain.crs` needed?").into());
        }
        Ok(Heightmap { heightfield: Heightfield::new(size, cell_size, cells), frame })
    }

    fn cell_size_without_a_map(&mut self) -> DVec2 {
        if self.options.crs.is_some() {
            self.warn("`terrain.crs` is ignored, since the file has no coordinates");
        }
        self.options.cell_size.unwrap_or_else(|| {
            let default = DEFAULT_CELL_METRES;
            self.warn(format!("it does not say how large it is, so `terrain.cell_size` is taken to be {default}"));
            DVec2::splat(default)
        })
    }

    fn frame(&mut self, georeference: &Georeference, size: UVec2) -> Result<MapFrame, Cause> {
        let centre = georeference.centre(size);
        let Some(crs) = self.options.crs.clone().or(georeference.crs.clone()) else {
            let guess = if georeference.looks_like_degrees(size) { Crs::wgs84() } else { Crs::unnamed(1.0) };
            let mut frame = MapFrame::new(guess, centre);
            if let Some(cell_size) = self.options.cell_size {
                frame.metres_per_unit = cell_size / georeference.step.abs();
            }
            return Ok(frame);
        };
        if crs.is_in_degrees() && centre.y.abs() >= 90.0 {
            return Err(format!("it is said to be in degrees, but its centre is at latitude {:?}", centre.y).into());
        }
        let frame = MapFrame::new(crs, centre);
        let own = georeference.step.abs() * frame.metres_per_unit;
        if self.options.cell_size.is_some_and(|stated| !(stated / own).abs_diff_eq(DVec2::ONE, 0.01)) {
            self.warn(format!("`terrain.cell_size` is ignored, since the file says {:.2} × {:.2} m", own.x, own.y));
        }
        Ok(frame)
    }
}

/// From a stored value to metres.
struct HeightScale {
    factor: f64,
    offset: f64,
}
