//! `[[table]]`: a file that lists where things stand.

use std::path::{Path, PathBuf};

use gleaner_geo::{Coordinates, TableOptions};
use serde::Deserialize;

/// What stands at each row of a table that is opened without a config.
const DEFAULT_MODEL: &str = "demo:broadleaf";

#[derive(Debug, Deserialize)]
#[serde(try_from = "TableKeys")]
pub(crate) struct PlacementTable {
    pub file: PathBuf,
    /// For each row that the column of models gives none.
    pub model: Option<String>,
    pub options: TableOptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TableKeys {
    file: PathBuf,
    east: Option<String>,
    north: Option<String>,
    crs: Option<String>,
    model: Option<String>,
    model_column: Option<String>,
    height: Option<String>,
}

impl PlacementTable {
    pub fn bare(file: &Path) -> Self {
        Self { file: file.into(), model: Some(DEFAULT_MODEL.into()), options: TableOptions::default() }
    }
}

impl TryFrom<TableKeys> for PlacementTable {
    type Error = String;

    fn try_from(TableKeys { file, east, north, crs, model, model_column, height }: TableKeys) -> Result<Self, String> {
        if model.is_none() && model_column.is_none() {
            return Err("a table needs a `model` or a `model_column`".into());
        }
        if east.is_some() != north.is_some() {
            return Err("a table names both `east` and `north`, or neither".into());
        }
        if east.is_some() && east == north {
            return Err("a table's `east` and `north` must be different columns".into());
        }
        let crs = match crs.as_deref() {
            None => None,
            Some("world") => Some(Coordinates::World),
            Some(name) => Some(Coordinates::Map(name.parse().map_err(|cause| format!("{cause}"))?)),
        };
        Ok(Self { file, model, options: TableOptions { east, north, height, model_column, crs } })
    }
}
