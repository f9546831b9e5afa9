//! The slope of the ground, without the creases between its triangles.

use glam::{DVec2, UVec2, Vec2};

use crate::heightfield::Heightfield;

impl Heightfield {
    /// The rise for each metre along x and z at a sample, from its neighbours that have data.
    #[inline]
    pub fn gradient_at_sample(&self, at: UVec2) -> Vec2 {
        let here = self.sample(at);
        let rise = |step: UVec2| {
            let beyond = |other: UVec2| if other.cmplt(self.size()).all() { self.sample(other) } else { f32::NAN };
            let behind = here - beyond(at.wrapping_sub(step));
            let ahead = beyond(at + step) - here;
            [(behind + ahead) / 2.0, behind, ahead].into_iter().find(|rise| !rise.is_nan()).unwrap_or(0.0)
        };
        Vec2::new(rise(UVec2::X), rise(UVec2::Y)) / self.cell_size().as_vec2()
    }

    /// The same anywhere, blended between the four samples around.
    pub fn smooth_gradient_at(&self, place: DVec2) -> Vec2 {
        let position = self.grid_position(place);
        let corner = position.as_uvec2().min(self.size() - 2);
        let within = (position - corner.as_dvec2()).as_vec2();
        let along_row = |west: UVec2| {
            self.gradient_at_sample(west) * (1.0 - within.x) + self.gradient_at_sample(west + UVec2::X) * within.x
        };
        along_row(corner) * (1.0 - within.y) + along_row(corner + UVec2::Y) * within.y
    }
}
