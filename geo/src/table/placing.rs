//! Puts the rows of tables in the world.

use std::path::PathBuf;

use glam::{DVec2, Vec2Swizzles};
use gleaner_assets::{Cause, FileError, limits};

use super::faults::Faults;
use super::rows::{Coordinates, Row, Table};
use super::systems::fits_the_globe;
use crate::crs::{Crs, metres_per_degree, wrap_longitude};
use crate::frame::MapFrame;
use crate::heightfield::Heightfield;
use crate::heightmap::Heightmap;

/// A row that is further than this from the middle of its table is a mistake, and would move the origin.
const REACH_METRES: f64 = 3_000_000.0;

/// What the rows stand on.
#[derive(Clone, Copy, Debug)]
pub enum Ground<'a> {
    /// Rows that it has no ground for are left out.
    Heightmap(&'a Heightmap),
    /// Something that is in the world already, and has no position on a map.
    Model,
    /// Nothing, so the centre of the tables' bounds becomes the origin.
    None,
}

/// A table whose rows have their places in the world.
#[derive(Debug)]
pub struct PlacedTable {
    /// The file that it was read from.
    pub path: PathBuf,
    /// There is at least one.
    pub rows: Vec<Row>,
    /// Each distinct value of the column of models.
    pub kinds: Vec<String>,
    /// The rows that are left out or are incomplete.
    pub faults: Faults,
}

/// The tables stay in their order.
pub fn place_tables(
    tables: Vec<Table>,
    ground: Ground,
    warnings: &mut Vec<String>,
) -> Result<Vec<PlacedTable>, FileError> {
    let mut located = Vec::new();
    for mut table in tables {
        let coordinates = table.coordinates.take().unwrap_or_else(|| guess(&table, ground, warnings));
        remove_strays(&mut table, &coordinates, ground).map_err(|cause| FileError::new(&table.path, cause))?;
        located.push(Located { table, coordinates });
    }
    let site = match ground {
        Ground::Heightmap(ground) => Site { heightfield: Some(&ground.heightfield), frame: ground.frame.clone() },
        Ground::Model => Site { heightfield: None, frame: None },
        Ground::None => Site { heightfield: None, frame: frame_around(&located) },
    };
    let place = |located: Located| {
        let path = located.table.path.clone();
        site.place(located).map_err(|cause| FileError::new(&path, cause))
    };
    located.into_iter().map(place).collect()
}

/// A table of which it is known what its coordinates mean.
struct Located {
    table: Table,
    coordinates: Coordinates,
}

impl Located {
    fn crs(&self) -> Option<&Crs> {
        match &self.coordinates {
            Coordinates::World => None,
            Coordinates::Map(crs) => Some(crs),
        }
    }
}

fn guess(table: &Table, ground: Ground, warnings: &mut Vec<String>) -> Coordinates {
    match ground {
        Ground::Heightmap(Heightmap { heightfield, frame: Some(frame) }) => table.guess_on_map(heightfield, frame),
        _ => table.guess_without_map(warnings),
    }
}

/// Leaves out the rows whose coordinates cannot be meant. A heightmap has bounds of its own for those that are far off.
fn remove_strays(table: &mut Table, coordinates: &Coordinates, ground: Ground) -> Result<(), Cause> {
    let are_degrees = matches!(coordinates, Coordinates::Map(crs) if crs.is_in_degrees());
    let middle = table.middle();
    if are_degrees && !table.holds_for_most(fits_the_globe) {
        let advice = if fits_the_globe(middle.yx()) { "they seem to be swapped" } else { "`crs` names their system" };
        return Err(format!(
            "coordinates such as {:?} are not a longitude and a latitude; {advice}",
            middle.to_array()
        )
        .into());
    }
    let metres_from_middle = |point: DVec2| match point - middle {
        offset if are_degrees => (offset.with_x(wrap_longitude(offset.x)) * metres_per_degree(middle.y)).length(),
        offset => offset.length(),
    };
    let has_bounds = matches!(ground, Ground::Heightmap(_));
    let Table { rows, faults, .. } = table;
    rows.retain(|row| {
        let cause = match row.position {
            point if are_degrees && !fits_the_globe(point) => "for a longitude or a latitude that is out of range",
            point if !limits::is_within_reach(point.as_vec2().extend(0.0)) => "for coordinates beyond a billion",
            DVec2::ZERO if are_degrees && middle.length() > 1.0 => "for want of coordinates",
            point if !has_bounds && metres_from_middle(point) > REACH_METRES => "for lying over 3,000 km from the rest",
            _ => return true,
        };
        faults.leave_out(cause, row.number, &format!("{:?}, {:?}", row.position.x, row.position.y));
        false
    });
    if rows.is_empty() { Err(faults.why_no_row_is_left()) } else { Ok(()) }
}

/// In the first table's system, or on a tangent plane if that is in degrees.
fn frame_around(tables: &[Located]) -> Option<MapFrame> {
    let first = tables.iter().find(|located| located.crs().is_some())?;
    let crs = first.crs()?;
    let middle = first.table.middle();
    let mut least = DVec2::INFINITY;
    let mut greatest = DVec2::NEG_INFINITY;
    for located in tables {
        for mut point in located.table.rows.iter().filter_map(|row| located.crs()?.convert(row.position, crs)) {
            if crs.is_in_degrees() {
                point.x = middle.x + wrap_longitude(point.x - middle.x);
            }
            least = least.min(point);
            greatest = greatest.max(point);
        }
    }
    let centre = least.midpoint(greatest);
    if !crs.is_in_degrees() {
        return Some(MapFrame::new(crs.clone(), centre));
    }
    let plane = Crs::tangent_plane(crs.convert(centre, &Crs::wgs84())?)?;
    Some(MapFrame::new(plane, DVec2::ZERO))
}

struct Site<'a> {
    heightfield: Option<&'a Heightfield>,
    frame: Option<MapFrame>,
}

impl Site<'_> {
    fn place(&self, located: Located) -> Result<PlacedTable, Cause> {
        self.check_system(&located)?;
        self.check_overlap(&located)?;
        let Located { table: Table { path, mut rows, kinds, mut faults, .. }, coordinates } = located;
        rows.retain_mut(|row| {
            let cause = match (self.place_of(row.position, &coordinates), self.heightfield) {
                (None, _) => "for lying outside the coordinate system",
                (Some(place), Some(ground)) if !ground.covers(place) => "for lying outside the terrain",
                (Some(place), Some(ground)) if ground.standing_height(place).is_none() => {
                    "for lying in a hole of the terrain"
                }
                (Some(place), _) => {
                    row.position = place;
                    return true;
                }
            };
            faults.leave_out(cause, row.number, "");
            false
        });
        if rows.is_empty() { Err(faults.why_no_row_is_left()) } else { Ok(PlacedTable { path, rows, kinds, faults }) }
    }

    fn place_of(&self, point: DVec2, coordinates: &Coordinates) -> Option<DVec2> {
        match (coordinates, &self.frame) {
            (Coordinates::Map(crs), Some(frame)) => frame.place_of(point, crs),
            _ => Some(DVec2::new(point.x, -point.y)),
        }
    }

    fn check_system(&self, located: &Located) -> Result<(), Cause> {
        let Some(crs) = located.crs() else { return Ok(()) };
        let is_among_degrees = |frame: &MapFrame| frame.crs().is_in_degrees() || frame.crs().is_tangent_plane();
        let problem = match &self.frame {
            None if crs.is_known() => {
                "the terrain has no position on a map; `crs = \"world\"` reads metres from its centre"
            }
            Some(frame) if !crs.is_known() && is_among_degrees(frame) => {
                "the rest of the scene is in degrees; `crs` names the table's system"
            }
            Some(frame) if !crs.converts_to(frame.crs()) && self.heightfield.is_some() => {
                "the terrain does not name its system; `terrain.crs` can"
            }
            Some(frame) if !crs.converts_to(frame.crs()) => "the first table does not name its system; its `crs` can",
            _ => return Ok(()),
        };
        Err(format!("its coordinates are in {crs}, but {problem}").into())
    }

    fn check_overlap(&self, Located { table, coordinates }: &Located) -> Result<(), Cause> {
        let Some(ground) = self.heightfield else { return Ok(()) };
        let is_on_terrain = |point| self.place_of(point, coordinates).is_some_and(|place| ground.covers(place));
        if table.rows.iter().any(|row| is_on_terrain(row.position)) {
            return Ok(());
        }
        let centre = match (coordinates, &self.frame) {
            (Coordinates::Map(crs), Some(frame)) => frame.point_at(DVec2::ZERO, crs).unwrap_or(frame.origin),
            _ => DVec2::ZERO,
        };
        let advice = if table.sample().any(|point| is_on_terrain(point.yx())) {
            "east and north seem to be swapped"
        } else {
            "if they are in another system, `crs` names it, or is \"world\" for metres from the terrain's centre"
        };
        let positions = format!("they are around {:.4}, and its centre is at {centre:.4}", table.middle());
        Err(format!("all its rows lie outside the terrain: {positions}; {advice}").into())
    }
}
