//! How large map data may be. `docs/map-data.md` lists the same figures.

/// Cells of a raster or an image, and of a terrain's tiles together.
pub const RASTER_CELLS: u64 = 1 << 28;
/// Bytes of a raster once it is decoded, with all its bands.
pub const RASTER_BYTES: u64 = 2 << 30;
/// Metres along a side of a terrain.
pub const TERRAIN_SIDE: f64 = 50_000_000.0;
/// Metres along a side of a terrain's cell, at least.
pub const LEAST_CELL_SIDE: f64 = 0.001;
/// Metres above or below zero. A sample beyond this is taken for a mark of missing data.
pub const ELEVATION: f32 = 1_000_000.0;
/// Bytes of a table.
pub const TABLE_BYTES: u64 = 1 << 30;
/// Rows of a table.
pub const TABLE_ROWS: u64 = gleaner_assets::limits::INSTANCES;
