//! Works out what a table's coordinates mean, where nothing says so.

use glam::DVec2;

use super::rows::{Coordinates, Row, Table};
use crate::crs::Crs;
use crate::frame::MapFrame;
use crate::heightfield::Heightfield;

/// A guess looks at about so many rows.
const SAMPLE_ROWS: usize = 1000;
/// Most rows of a survey in degrees are within so many of its middle.
const USUAL_REACH_DEGREES: f64 = 2.0;

impl Table {
    /// Spread evenly over the rows.
    pub(super) fn sample(&self) -> impl Iterator<Item = DVec2> {
        self.rows.iter().step_by(self.rows.len() / SAMPLE_ROWS + 1).map(|row: &Row| row.position)
    }

    pub(super) fn holds_for_most(&self, test: impl Fn(DVec2) -> bool) -> bool {
        2 * self.sample().filter(|&point| test(point)).count() > self.sample().count()
    }

    /// The median along each axis, which stray rows do not move.
    pub(super) fn middle(&self) -> DVec2 {
        let median = |axis: usize| {
            let mut values: Vec<f64> = self.sample().map(|point| point[axis]).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or_default()
        };
        DVec2::new(median(0), median(1))
    }

    /// On a map, they are the map's own unless they are on the globe and none would be on the terrain.
    pub(super) fn guess_on_map(&self, heightfield: &Heightfield, frame: &MapFrame) -> Coordinates {
        let own = frame.crs();
        let is_on_terrain =
            |row: &Row| frame.place_of(row.position, own).is_some_and(|place| heightfield.covers(place));
        Coordinates::Map(match self.holds_for_most(fits_the_globe) {
            true if own.is_in_degrees() || self.rows.iter().any(is_on_terrain) => own.clone(),
            true => Crs::wgs84(),
            false if own.is_in_degrees() => Crs::unnamed(1.0),
            false => own.clone(),
        })
    }

    /// Without a map, they are degrees if they are as fine and as close together as only degrees would be.
    pub(super) fn guess_without_map(&self, warnings: &mut Vec<String>) -> Coordinates {
        let has_fine_digits = |point: DVec2| (point * 100.0 - (point * 100.0).round()).abs().max_element() > 1e-6;
        if self.holds_for_most(|point| fits_the_globe(point) && has_fine_digits(point)) {
            let middle = self.middle();
            let is_compact = self.holds_for_most(|point| (point - middle).abs().max_element() < USUAL_REACH_DEGREES);
            if is_compact && middle.abs().max_element() > 2.0 * USUAL_REACH_DEGREES {
                return Coordinates::Map(Crs::wgs84());
            }
            let choice = "`crs` is \"EPSG:4326\" for degrees, or \"world\" for metres";
            let path = self.path.display();
            warnings.push(format!("{path}: its coordinates are taken for metres, but may be degrees; {choice}"));
        }
        Coordinates::Map(Crs::unnamed(1.0))
    }
}

/// Whether a point can be a longitude and a latitude.
pub(super) fn fits_the_globe(point: DVec2) -> bool {
    (-180.0..=360.0).contains(&point.x) && point.y.abs() <= 90.0
}
