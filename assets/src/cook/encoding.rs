//! Directions in the words that the GPU reads.

use glam::{Vec2, Vec3, Vec3Swizzles};
use gleaner_layout as layout;

/// Folds a direction onto the square from -1 to 1, with +Y at the centre (Cigolle et al. 2014).
pub(super) fn to_octahedron(direction: Vec3) -> Vec2 {
    let flat = direction.xz() / direction.abs().element_sum();
    if direction.y >= 0.0 { flat } else { (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat) }
}

pub(super) fn from_octahedron(point: Vec2) -> Vec3 {
    let y = 1.0 - point.abs().element_sum();
    let flat = point - Vec2::splat((-y).max(0.0)).copysign(point);
    Vec3::new(flat.x, y, flat.y).normalize()
}

pub(super) fn encode_direction(direction: Vec3) -> u32 {
    let Some(direction) = direction.try_normalize() else { return layout::NO_NORMAL };
    bytemuck::cast(to_octahedron(direction).to_array().map(|value| (value * 32_767.0).round() as i16))
}

/// Zero for `NO_NORMAL`.
pub(super) fn decode_direction(word: u32) -> Vec3 {
    let point = Vec2::from(bytemuck::cast::<u32, [i16; 2]>(word).map(f32::from)) / 32_767.0;
    if word == layout::NO_NORMAL { Vec3::ZERO } else { from_octahedron(point) }
}
