//! A table in memory, whatever its format was.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use glam::DVec2;
use gleaner_assets::Cause;
use gleaner_assets::paths::composed;

use super::faults::Faults;
use crate::crs::Crs;
use crate::limits;

/// In metres. Nothing that stands on the ground is taller.
const HEIGHTS: RangeInclusive<f64> = 0.001..=1000.0;

/// How to read a table. Each is the key of that name in a config's `[[table]]`.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// The column of eastings or longitudes, if it has none of the usual names.
    pub east: Option<String>,
    /// That of northings or latitudes.
    pub north: Option<String>,
    /// That of the things' own heights, in metres.
    pub height: Option<String>,
    /// That which says what kind of thing each is.
    pub model_column: Option<String>,
    /// What the coordinates mean, in place of what the file says or suggests.
    pub crs: Option<Coordinates>,
}

/// What a table's coordinates mean.
#[derive(Clone, Debug)]
pub enum Coordinates {
    /// Metres east and north of the world's origin.
    World,
    /// Points on a map.
    Map(Crs),
}

/// One thing that a table lists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// Its line in a CSV file, or its feature in a GeoJSON file, from 1.
    pub number: u32,
    /// East and north as the file has them, until the table is placed. Then it is an x and a z in the world.
    pub position: DVec2,
    /// How tall it is, in metres.
    pub height: Option<f32>,
    /// An index into the table's kinds.
    pub kind: Option<u32>,
}

/// The rows of a file, which are not placed in the world yet.
#[derive(Debug)]
pub struct Table {
    pub(super) path: PathBuf,
    /// Nothing if neither the options nor the file say.
    pub(super) coordinates: Option<Coordinates>,
    pub(super) rows: Vec<Row>,
    pub(super) kinds: Vec<String>,
    /// By each spelling that was met.
    kind_indices: HashMap<String, u32>,
    pub(super) faults: Faults,
}

impl Table {
    pub(super) fn new(path: &Path, coordinates: Option<Coordinates>, faults: Faults) -> Self {
        Self {
            path: path.into(),
            coordinates,
            rows: Vec::new(),
            kinds: Vec::new(),
            kind_indices: HashMap::new(),
            faults,
        }
    }

    /// Those that have coordinates.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(super) fn push(&mut self, row: Row) -> Result<(), Cause> {
        self.rows.push(row);
        gleaner_assets::limits::check(self.rows.len() as u64, limits::TABLE_ROWS, "rows or more")
    }

    /// `metres` is what `text` was read as. A row without a usable height is counted.
    pub(super) fn height_of(&mut self, row_number: u32, text: &str, metres: Option<f64>) -> Option<f32> {
        let usable = metres.filter(|&metres| HEIGHTS.contains(&metres));
        if usable.is_none() {
            self.faults.remark(
                "kept at the model's own size, for want of a height from 1 mm to 1 km",
                row_number,
                text,
            );
        }
        usable.map(|metres| metres as f32)
    }

    /// Values are the same if they differ only in their spaces, or in how their accents are encoded.
    pub(super) fn kind_of(&mut self, text: &str) -> Option<u32> {
        if is_missing(text) {
            return None;
        }
        if let Some(&index) = self.kind_indices.get(text) {
            return Some(index);
        }
        let words: Vec<&str> = text.split_whitespace().collect();
        let kind = composed(words.join(" "));
        let index = *self.kind_indices.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            self.kinds.len() as u32 - 1
        });
        self.kind_indices.insert(text.into(), index);
        Some(index)
    }
}

/// Whether a field is one of the ways in which programs write that there is no value.
pub(super) fn is_missing(text: &str) -> bool {
    ["", "-", "NA", "N/A", "#N/A", "NULL", "<NULL>", "NaN", "\\N"].iter().any(|mark| mark.eq_ignore_ascii_case(text))
}
