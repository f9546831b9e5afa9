//! The order in which instances are stored, so that each chunk and node is compact.

use glam::{UVec2, Vec3Swizzles};
use gleaner_layout::CELL_SIZE;

use crate::transform::{Transform, split_position};

/// An instance's place in the order. The fields are compared from first to last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    /// The cell's x and z, along a Z-order curve.
    pub cell_xz: u64,
    /// The cell's y.
    pub cell_y: i32,
    /// The same for sizes within a factor of four.
    size_class: u32,
    /// The x and z within the cell, along a Z-order curve.
    within_cell: u32,
}

/// The key of an instance of a model with this `radius`.
pub fn sort_key(transform: &Transform, radius: f32) -> SortKey {
    let (cell, offset) = split_position(transform.position);
    let within_cell = ((offset.xz() / CELL_SIZE + 0.5) * 1023.0).as_uvec2();
    let size = radius * transform.scale.abs().max_element();
    SortKey {
        // With their sign bits flipped, signed numbers sort as unsigned ones.
        cell_xz: morton((cell.xz() ^ i32::MIN).as_uvec2()),
        cell_y: cell.y,
        // The float's exponent, halved.
        size_class: size.to_bits() >> 24,
        within_cell: morton(within_cell) as u32,
    }
}

/// The place of `point` along a Z-order curve.
pub fn morton(point: UVec2) -> u64 {
    spread_bits(point.x) | spread_bits(point.y) << 1
}

/// Moves bit `i` to bit `2 i`.
fn spread_bits(value: u32) -> u64 {
    let mut bits = u64::from(value);
    bits = (bits | bits << 16) & 0x0000_ffff_0000_ffff;
    bits = (bits | bits << 8) & 0x00ff_00ff_00ff_00ff;
    bits = (bits | bits << 4) & 0x0f0f_0f0f_0f0f_0f0f;
    bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
    (bits | bits << 1) & 0x5555_5555_5555_5555
}
