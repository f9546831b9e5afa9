//! Finds columns by their names.

use gleaner_assets::Cause;

use super::rows::{Coordinates, TableOptions};

/// Names are compared in lower case, with only their letters and digits, and without a unit in brackets.
const LONGITUDES: &[&str] = &[
    "longitude",
    "lon",
    "lng",
    "long",
    "decimallongitude",
    "longitudedd",
    "londd",
    "lonwgs84",
    "longitudewgs84",
    "wgs84lon",
    "gpslon",
    "gpslongitude",
    "längengrad",
    "laengengrad",
    "longitud",
    "longitudine",
];
const LATITUDES: &[&str] = &[
    "latitude",
    "lat",
    "decimallatitude",
    "latitudedd",
    "latdd",
    "latwgs84",
    "latitudewgs84",
    "wgs84lat",
    "gpslat",
    "gpslatitude",
    "breitengrad",
    "latitud",
    "latitudine",
];
const EASTINGS: &[&str] = &[
    "easting",
    "east",
    "utmx",
    "xutm",
    "utme",
    "utmeast",
    "utmeasting",
    "rechtswert",
    "x",
    "pointx",
    "xcoord",
    "coordx",
    "xcoordinate",
    "xm",
];
const NORTHINGS: &[&str] = &[
    "northing",
    "north",
    "utmy",
    "yutm",
    "utmn",
    "utmnorth",
    "utmnorthing",
    "hochwert",
    "y",
    "pointy",
    "ycoord",
    "coordy",
    "ycoordinate",
    "ym",
];
const WELL_KNOWN_TEXTS: &[&str] = &["wkt", "geometry", "geom", "thegeom", "wktgeom", "shape", "point"];
const LATITUDES_WITH_LONGITUDES: &[&str] = &["geopoint2d", "geopoint", "latlon", "latlng", "latlong"];

/// So many names are listed in a message.
const MOST_LISTED: usize = 30;

/// Where a row has its coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PositionColumns {
    Pair {
        east: usize,
        north: usize,
        are_degrees: bool,
    },
    /// Such as `POINT (9.16 47.73)`.
    WellKnownText(usize),
    /// Such as `47.73, 9.16`.
    LatitudeWithLongitude(usize),
}

/// The names of a table's columns.
pub(super) struct Header {
    names: Vec<String>,
    simplified: Vec<String>,
}

impl Header {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names: Vec<String> = names.map(|name| name.trim().into()).collect();
        Self { simplified: names.iter().map(|name| simplified(name)).collect(), names }
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    pub fn name(&self, column: usize) -> &str {
        &self.names[column]
    }

    /// The column that a config names, in its exact spelling if there is one.
    pub fn find(&self, name: &str) -> Result<usize, Cause> {
        let exact = self.only(|column| self.names[column] == name.trim())?;
        let wanted = simplified(name);
        let alike = || self.only(|column| !wanted.is_empty() && self.simplified[column] == wanted);
        let found = if exact.is_some() { exact } else { alike()? };
        found.ok_or_else(|| format!("it has no column \"{name}\"; its columns are {self}").into())
    }

    /// Longitudes and latitudes are preferred, unless the options say that the table is in other coordinates.
    pub fn find_position(&self, options: &TableOptions) -> Result<PositionColumns, Cause> {
        if let (Some(east), Some(north)) = (&options.east, &options.north) {
            let east = self.find(east)?;
            let north = self.find(north)?;
            let is_angle =
                |column: usize| LONGITUDES.iter().chain(LATITUDES).any(|&name| name == self.simplified[column]);
            return Ok(PositionColumns::Pair { east, north, are_degrees: is_angle(east) && is_angle(north) });
        }
        let wants_degrees = match &options.crs {
            Some(Coordinates::World) => false,
            Some(Coordinates::Map(crs)) => crs.is_in_degrees(),
            None => true,
        };
        for are_degrees in [wants_degrees, !wants_degrees] {
            let [easts, norths] = if are_degrees { [LONGITUDES, LATITUDES] } else { [EASTINGS, NORTHINGS] };
            if let (Some(east), Some(north)) = (self.first_of(easts)?, self.first_of(norths)?) {
                return Ok(PositionColumns::Pair { east, north, are_degrees });
            }
        }
        let joined = self.first_of(LATITUDES_WITH_LONGITUDES)?.map(PositionColumns::LatitudeWithLongitude);
        joined.or(self.first_of(WELL_KNOWN_TEXTS)?.map(PositionColumns::WellKnownText)).ok_or_else(|| {
            format!("it has no columns of coordinates among {self}; `east` and `north` name them").into()
        })
    }

    fn first_of(&self, usual_names: &[&str]) -> Result<Option<usize>, Cause> {
        let found = |&name: &&str| self.only(|column| self.simplified[column] == name).transpose();
        usual_names.iter().find_map(found).transpose()
    }

    fn only(&self, matches: impl Fn(usize) -> bool) -> Result<Option<usize>, Cause> {
        let mut columns = (0..self.width()).filter(|&column| matches(column));
        match [columns.next(), columns.next()] {
            [Some(first), Some(second)] => {
                let name = &self.names[first];
                Err(format!("columns {} and {} are both \"{name}\"; rename one", first + 1, second + 1).into())
            }
            [first, _] => Ok(first),
        }
    }
}

fn simplified(name: &str) -> String {
    let without_unit = name.split(['(', '[']).next().unwrap_or(name);
    let composed = gleaner_assets::paths::composed(without_unit);
    composed.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl std::fmt::Display for Header {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let listed: Vec<String> = self.names.iter().take(MOST_LISTED).map(|name| format!("\"{name:.40}\"")).collect();
        write!(formatter, "{}{}", listed.join(", "), if self.width() > MOST_LISTED { " and others" } else { "" })
    }
}
