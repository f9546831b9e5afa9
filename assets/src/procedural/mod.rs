//! Models made by code, for the demos and for placeholders.

mod buildings;
mod conifer;
mod craft;
mod grass;
mod plants;
mod shapes;
mod walker;

pub use buildings::{TURBINE_HUB, house, placeholder, rotor, tower, turbine};
pub use conifer::conifer;
pub use craft::{fighter, rocket};
pub use grass::grass;
pub use plants::{Plant, leaf_spray};
pub use shapes::{Cylinder, Ring, add_box, add_cylinder, add_grid, add_lathe, add_polygon, add_sphere, add_tube, ring};
pub use walker::{Outfit, WALKING_SPEED, walker};
