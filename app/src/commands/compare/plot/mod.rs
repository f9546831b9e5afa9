//! Line and bar plots, as SVG.
//!
//! They are not drawn with the crate plotters, because that cannot give a bar a tooltip. `docs/development.md` has the
//! comparison.

mod axis;
mod bars;
mod lines;
mod svg;

pub use bars::{BarPlot, BarRow, BarStyle};
pub use lines::{LinePlot, Series};
pub use svg::figure;
