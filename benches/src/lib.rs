//! Measures how well foliage survives distance. The tests run small versions of what the suite runs.

mod capture;
mod forest;
mod species;

pub use capture::{full_detail, whole_capture};
pub use forest::{Forest, ForestFidelity, Outlook};
pub use species::{Fidelity, FlyAway, Species};
