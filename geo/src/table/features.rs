//! The points of a GeoJSON file.

use std::collections::BTreeSet;
use std::path::Path;

use geojson::{Feature, Geometry, GeometryValue, Position};
use glam::DVec2;
use gleaner_assets::Cause;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::columns::Header;
use super::faults::Faults;
use super::numbers::{DecimalMark, Reading, without_metres};
use super::rows::{Coordinates, Row, Table, TableOptions};
use crate::crs::Crs;
use crate::limits;

/// So many names of properties are kept, for a message that lists them.
const MOST_NAMES: usize = 100;

/// The outermost object. Its features are parsed one at a time, so that a faulty one costs only itself.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(rename = "type")]
    kind: String,
    /// The member that GeoJSON had until 2016, which GDAL still writes.
    #[serde(default)]
    crs: Value,
    #[serde(borrow, default)]
    features: Vec<&'a RawValue>,
}

pub(super) fn read(path: &Path, text: &str, options: &TableOptions) -> Result<Table, Cause> {
    if options.east.is_some() {
        return Err("GeoJSON takes no `east` and `north`, since its geometries hold the coordinates".into());
    }
    let malformed = |error| Cause::malformed(format!("not valid GeoJSON: {error}"));
    let document: Document = serde_json::from_str(text).map_err(malformed)?;
    gleaner_assets::limits::check(document.features.len() as u64, limits::TABLE_ROWS, "features")?;
    let coordinates = match &options.crs {
        Some(coordinates) => Some(coordinates.clone()),
        None => Some(Coordinates::Map(stated_crs(&document.crs)?)),
    };
    let mut reader = FeatureReader {
        table: Table::new(path, coordinates, Faults::new("feature")),
        height: options.height.as_deref().map(Property::new),
        kind: options.model_column.as_deref().map(Property::new),
    };
    match document.kind.as_str() {
        "FeatureCollection" => {
            for (number, text) in (1..).zip(document.features) {
                match serde_json::from_str(text.get()) {
                    Ok(feature) => reader.add(number, &feature)?,
                    Err(error) => {
                        reader.table.faults.leave_out("for not being valid GeoJSON", number, &error.to_string())
                    }
                }
            }
        }
        "Feature" => reader.add(1, &serde_json::from_str(text).map_err(malformed)?)?,
        _ => reader.add(1, &serde_json::from_str::<Geometry>(text).map_err(malformed)?.into())?,
    }
    if !reader.table.rows.is_empty() {
        reader.height.iter().chain(&reader.kind).try_for_each(Property::check_found)?;
    }
    Ok(reader.table)
}

fn stated_crs(member: &Value) -> Result<Crs, Cause> {
    let properties = &member["properties"];
    match (&properties["name"], &properties["code"]) {
        _ if member.is_null() => Ok(Crs::wgs84()),
        (Value::String(name), _) => name.parse(),
        (_, Value::Number(code)) => format!("EPSG:{code}").parse(),
        _ => Err(Cause::unsupported("its member \"crs\" names no system; the table's key `crs` can")),
    }
}

struct FeatureReader<'a> {
    table: Table,
    height: Option<Property<'a>>,
    kind: Option<Property<'a>>,
}

impl FeatureReader<'_> {
    fn add(&mut self, number: u32, feature: &Feature) -> Result<(), Cause> {
        let points: &[Position] = match feature.geometry.as_ref().map(|geometry| &geometry.value) {
            Some(GeometryValue::Point { coordinates }) => std::slice::from_ref(coordinates),
            Some(GeometryValue::MultiPoint { coordinates }) => coordinates,
            Some(other) => {
                self.table.faults.leave_out("for not being a point", number, other.type_name());
                return Ok(());
            }
            None => &[],
        };
        if points.is_empty() || points.iter().any(|point| point.len() < 2) {
            self.table.faults.leave_out("for want of coordinates", number, "");
            return Ok(());
        }
        let height = self.height.as_mut().and_then(|property| {
            let text = property.text_in(feature);
            let mark = if text.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
            self.table.height_of(number, &text, Reading::of(without_metres(&text)).value(mark))
        });
        let kind = self.kind.as_mut().and_then(|property| self.table.kind_of(&property.text_in(feature)));
        let row_at = |point: &Position| Row { number, position: DVec2::from_slice(point.as_slice()), height, kind };
        points.iter().try_for_each(|point| self.table.push(row_at(point)))
    }
}

/// A property that the options name. Features need not all have it.
struct Property<'a> {
    name: &'a str,
    is_found: bool,
    /// The names that were seen until it was.
    others: BTreeSet<String>,
}

impl<'a> Property<'a> {
    fn new(name: &'a str) -> Self {
        Self { name, is_found: false, others: BTreeSet::new() }
    }

    /// Empty if the feature lacks it.
    fn text_in(&mut self, feature: &Feature) -> String {
        let all = || feature.properties.iter().flatten();
        let in_any_case =
            || all().find_map(|(name, value)| name.trim().eq_ignore_ascii_case(self.name).then_some(value));
        let value = feature.property(self.name).or_else(in_any_case);
        self.is_found |= value.is_some();
        if !self.is_found && self.others.len() < MOST_NAMES {
            self.others.extend(all().map(|(name, _)| name.clone()));
        }
        match value {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.trim().into(),
            // A code is the same whether it is written 1 or 1.0.
            Some(other) => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
        }
    }

    fn check_found(&self) -> Result<(), Cause> {
        if self.is_found {
            return Ok(());
        }
        let others = Header::new(self.others.iter().map(String::as_str));
        Err(format!("no feature has a property \"{}\"; they have [{others}]", self.name).into())
    }
}
