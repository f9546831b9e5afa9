//! The order in which instances are stored, so that each chunk and node is compact.

use glam::{UVec2, Vec3Swizzles};
use gleaner_layout::CELL_SIZE;

use crate::{Transform, split_position};

/// Cell along a Z-order curve, the cell's height, size class, and place within the cell.
pub(crate) type SortKey = (u64, i32, u32, u32);

/// For an instance of a model with this `radius`.
pub(crate) fn sort_key(transform: &Transform, radius: f32) -> SortKey {
    let (cell, offset) = split_position(transform.position);
    let within = ((offset.xz() / CELL_SIZE + 0.5) * 1023.0).as_uvec2();
    // The float's exponent, halved: sizes within a factor of four.
    let size_class = (radius * transform.scale.abs().max_element()).to_bits() >> 24;
    (morton((cell.xz() ^ i32::MIN).as_uvec2()), cell.y, size_class, morton(within) as u32)
}

/// The place of `point` along a Z-order curve.
pub(crate) fn morton(point: UVec2) -> u64 {
    let spread = |value: u32| {
        let masks = [
            0x0000_ffff_0000_ffff,
            0x00ff_00ff_00ff_00ff,
            0x0f0f_0f0f_0f0f_0f0f,
            0x3333_3333_3333_3333,
            0x5555_5555_5555_5555,
        ];
        masks
            .into_iter()
            .zip([16, 8, 4, 2, 1])
            .fold(u64::from(value), |bits, (mask, shift): (u64, u32)| (bits | bits << shift) & mask)
    };
    spread(point.x) | spread(point.y) << 1
}
