//! Plots as SVG, and the page that holds them.
//!
//! They are not drawn with the crate plotters, because that cannot give a bar a tooltip. `docs/development.md` has the
//! comparison.

mod axis;
mod bars;
mod heat;
mod lines;
pub mod page;
mod svg;

pub use bars::{BarPlot, BarRow, BarStyle};
pub use heat::{HeatCell, HeatMap};
pub use lines::{LinePlot, Series};
pub use svg::figure;
