//! Models made by code, for the demos and for placeholders.

mod buildings;
mod plants;
mod shapes;

pub use buildings::{house, placeholder, tower, turbine};
pub use plants::Plant;
pub use shapes::{add_box, add_grid, add_sphere, add_tube};
