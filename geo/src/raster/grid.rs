//! A raster in memory, whatever its format was.

use glam::{DVec2, UVec2};
use gleaner_assets::Cause;

use crate::crs::Crs;
use crate::limits;

/// Cells in rows, from the north-west.
pub(crate) struct Raster<T> {
    /// Columns and rows.
    pub size: UVec2,
    pub cells: Vec<T>,
    pub georeference: Option<Georeference>,
}

/// Where a raster lies on a map.
#[derive(Clone, Debug)]
pub(crate) struct Georeference {
    /// The centre of the first cell.
    pub first: DVec2,
    /// From one column to the next, and from one row to the next. Northings fall from row to row.
    pub step: DVec2,
    /// Nothing if the file does not even name the unit.
    pub crs: Option<Crs>,
}

/// A raster of numbers, and what its format says about them.
pub(crate) struct Values {
    pub raster: Raster<f32>,
    /// The greatest value of a format of 8 or 16 unsigned bits.
    pub white: Option<f32>,
    /// Whether they are shades, which say nothing of heights in metres.
    pub are_shades: bool,
    /// Whether they are the brightness of an image in colour.
    pub are_from_colors: bool,
    /// The length of their unit, if the file names it.
    pub metres_per_unit: Option<f64>,
}

impl Values {
    /// Numbers that stand for themselves.
    pub fn plain(raster: Raster<f32>) -> Self {
        Self { raster, white: None, are_shades: false, are_from_colors: false, metres_per_unit: None }
    }
}

impl<T> Raster<T> {
    /// Reverses the rows or the columns of a raster that starts in the south or in the east.
    pub fn turned_north_up(mut self) -> Result<Self, Cause> {
        let Some(Georeference { first, step, .. }) = &mut self.georeference else { return Ok(self) };
        let last = *first + *step * (self.size - 1).as_dvec2();
        if !last.is_finite() || step.cmpeq(DVec2::ZERO).any() {
            return Err("its position or the size of its cells is not a usable number".into());
        }
        let starts_in_the_south = step.y > 0.0;
        let starts_in_the_east = step.x < 0.0;
        if starts_in_the_south {
            self.cells.reverse();
        }
        if starts_in_the_south != starts_in_the_east {
            self.cells.chunks_exact_mut(self.size.x as usize).for_each(<[T]>::reverse);
        }
        *first = DVec2::new(first.x.min(last.x), first.y.max(last.y));
        *step = DVec2::new(step.x.abs(), -step.y.abs());
        Ok(self)
    }
}

impl Georeference {
    /// The middle of a raster of this size.
    pub fn centre(&self, size: UVec2) -> DVec2 {
        self.first + self.step * (size - 1).as_dvec2() / 2.0
    }

    /// For a file that names no system: a cell of under 5 cm at coordinates that fit the globe is in degrees.
    pub fn looks_like_degrees(&self, size: UVec2) -> bool {
        let centre = self.centre(size);
        self.step.abs().max_element() < 0.05 && (-180.0..=360.0).contains(&centre.x) && centre.y.abs() < 90.0
    }
}

/// Refuses a size that is empty or too large, before anything of that size is made.
pub(crate) fn check_size(columns: u64, rows: u64) -> Result<UVec2, Cause> {
    let count = columns.saturating_mul(rows);
    if count == 0 {
        return Err("it has no cells".into());
    }
    if count > limits::RASTER_CELLS {
        let limit = limits::RASTER_CELLS;
        let advice = "crop it or make it coarser";
        return Err(Cause::too_large(format!("it has {columns} × {rows} cells, and the limit is {limit}; {advice}")));
    }
    gleaner_assets::limits::check_memory(count * size_of::<f32>() as u64, "cells")?;
    Ok(UVec2::new(columns as u32, rows as u32))
}

/// Of an sRGB colour, in the scale of its channels. A grey keeps its value exactly.
pub(crate) fn brightness([red, green, blue]: [f32; 3]) -> f32 {
    green + 0.2126 * (red - green) + 0.0722 * (blue - green)
}
