//! Where an instance stands, and how that is stored.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DAffine3, DVec3, IVec3, Quat, Vec3, Vec4};
use gleaner_layout::CELL_SIZE;

use crate::error::WorldError;
use crate::limits::MAX_COORDINATE;

/// Scale, then rotation, then translation. Metres, right-handed, +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In double precision, so that a world can be large.
    pub position: DVec3,
    /// Need not be normalised.
    pub rotation: Quat,
    /// Negative components mirror.
    pub scale: Vec3,
}

impl Transform {
    /// Unturned and at the model's own size.
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// From the model's space to the world's.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(
            self.scale.as_dvec3(),
            self.rotation.as_dquat().normalize(),
            self.position,
        )
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), WorldError> {
        if self.is_valid() { Ok(()) } else { Err(WorldError::InvalidTransform) }
    }

    /// Whether a world would accept it.
    #[doc(hidden)]
    #[inline]
    pub fn is_valid(&self) -> bool {
        let within = |vector: DVec3| vector.abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
        within(self.position) && within(self.scale.as_dvec3()) && self.rotation.length_squared().is_normal()
    }
}

/// The cell whose centre is nearest to `position`, and the offset from that centre.
#[inline]
pub fn split_position(position: DVec3) -> (IVec3, Vec3) {
    let cell = (position / f64::from(CELL_SIZE) + 0.5).floor();
    (cell.as_ivec3(), (position - cell * f64::from(CELL_SIZE)).as_vec3())
}

/// The offset that [`split_position`] gives, if `position` lies in this cell. It is quicker, as it rounds nothing.
#[inline]
pub(crate) fn offset_in_cell(position: DVec3, cell: IVec3) -> Option<Vec3> {
    let in_cells = position / f64::from(CELL_SIZE) + 0.5;
    let cell = cell.as_dvec3();
    let is_inside = in_cells.cmpge(cell).all() && in_cells.cmplt(cell + 1.0).all();
    is_inside.then(|| (position - cell * f64::from(CELL_SIZE)).as_vec3())
}

const COMPONENT_BITS: usize = 20;
/// A component's bits are offset by this, so that zero is exact.
const ZERO: f32 = 524_287.0;

/// A rotation in two words, low then high: three components of 20 bits, and above them the index of the largest, which
/// the others imply. The error is about a millionth of a radian.
#[inline]
pub fn encode_rotation(rotation: Quat) -> [u32; 2] {
    let components = Vec4::from(rotation.normalize());
    let sizes = components.abs();
    let largest = sizes.cmpeq(Vec4::splat(sizes.max_element())).bitmask().trailing_zeros() as usize % 4;
    let values = components * components.to_array()[largest].signum() / FRAC_1_SQRT_2;
    // None is negative, so adding a half and truncating rounds them.
    let quantized = (values.clamp(Vec4::NEG_ONE, Vec4::ONE) * ZERO + ZERO + 0.5).to_array();
    let mut bits = (largest as u64) << (3 * COMPONENT_BITS);
    for i in 0..3 {
        bits |= (quantized[(largest + 1 + i) % 4] as i32 as u64) << (COMPONENT_BITS * i);
    }
    [bits as u32, (bits >> 32) as u32]
}

/// Undoes [`encode_rotation`].
#[inline]
pub fn decode_rotation([low, high]: [u32; 2]) -> Quat {
    let bits = u64::from(low) | u64::from(high) << 32;
    let component = |i: usize| {
        let quantized = bits >> (COMPONENT_BITS * i) & ((1 << COMPONENT_BITS) - 1);
        (quantized as f32 - ZERO) * (FRAC_1_SQRT_2 / ZERO)
    };
    let small = Vec3::new(component(0), component(1), component(2));
    let largest = (bits >> (3 * COMPONENT_BITS) & 3) as usize;
    let mut components = [(1.0 - small.length_squared()).sqrt(), small.x, small.y, small.z];
    components.rotate_right(largest);
    Quat::from_array(components)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotations_survive_encoding() {
        assert_eq!(decode_rotation(encode_rotation(Quat::IDENTITY)), Quat::IDENTITY);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let rotation = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            assert!((decode_rotation(encode_rotation(rotation)) * Vec3::ONE).distance(rotation * Vec3::ONE) < 1e-5);
        }
    }

    #[test]
    fn far_positions_keep_their_precision() {
        let (cell, offset) = split_position(DVec3::new(100_000.000_1, -0.1, -6_400_032.5));
        assert_eq!(cell, IVec3::new(1563, 0, -100_001));
        assert!(offset.abs_diff_eq(Vec3::new(-31.9999, -0.1, 31.5), 4e-6));
    }
}
