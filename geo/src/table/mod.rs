//! Tables of things that stand somewhere, from CSV and GeoJSON.

mod columns;
mod delimited;
mod faults;
mod features;
mod numbers;
mod placing;
mod rows;
mod systems;

use std::borrow::Cow;
use std::path::Path;

use gleaner_assets::{Cause, FileError};

use crate::limits;
pub use faults::Faults;
pub use placing::{Ground, PlacedTable, place_tables};
pub use rows::{Coordinates, Row, Table, TableOptions};

impl Table {
    /// Whether the name is one that only a table would have.
    pub fn has_known_extension(path: &Path) -> bool {
        matches!(path.extension().unwrap_or_default().to_ascii_lowercase().to_str(), Some("csv" | "tsv" | "geojson"))
    }

    /// Reads CSV or GeoJSON, whichever the file holds. At least one row has coordinates.
    pub fn read(path: &Path, options: &TableOptions) -> Result<Self, FileError> {
        Self::read_file(path, options).map_err(|cause| FileError::new(path, cause))
    }

    fn read_file(path: &Path, options: &TableOptions) -> Result<Self, Cause> {
        let bytes = gleaner_assets::limits::read(path, limits::TABLE_BYTES)?;
        let text = decode(&bytes)?;
        let table = match text.trim_start().chars().next() {
            None => return Err("it is empty".into()),
            Some('{') => features::read(path, &text, options)?,
            Some(_) => delimited::read(path, &text, options)?,
        };
        if table.rows.is_empty() {
            return Err(table.faults.why_no_row_is_left());
        }
        Ok(table)
    }
}

/// Text that has no byte-order mark and is not UTF-8 is in the encoding that Excel uses in the West.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Cause> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let text = encoding.decode(bytes).0;
    if text.contains('\0') {
        return Err(Cause::unsupported("it is not text in a known encoding; save it as CSV or GeoJSON, in UTF-8"));
    }
    Ok(text)
}
