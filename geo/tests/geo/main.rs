//! The readers of map data, on files that the tests write and on real ones.

mod heightmaps;
mod layouts;
mod overlays;
mod real_rasters;
mod real_tables;
mod support;
mod tables;
