//! The views of `demo:crowd` that its benchmarks time.

use glam::DVec3;
use gleaner::{Camera, Scene, Settings};

/// One column of a table.
pub struct Trial {
    pub name: &'static str,
    pub camera: Camera,
    pub settings: Settings,
}

impl Trial {
    pub fn all_in(town: &Scene) -> [Self; 4] {
        let street = town.camera(None, 16.0 / 9.0);
        let above = Camera::look_at(DVec3::new(30.0, 220.0, 750.0), DVec3::new(30.0, 0.0, 350.0));
        [
            Self { name: "Street, `--plain`", camera: street, settings: Settings::default() },
            Self { name: "Street", camera: street, settings: Settings::full() },
            Self { name: "Above, `--plain`", camera: above, settings: Settings::default() },
            Self { name: "Above", camera: above, settings: Settings::full() },
        ]
    }
}
