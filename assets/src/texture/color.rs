//! Between colours in bytes and linear values.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

/// Of the linear range, in [`SRGB`].
const STEPS: f32 = 8191.0;

/// The sRGB byte of each step.
static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let curve = |value: f32| if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (0..=STEPS as u32).map(|step| (curve(step as f32 / STEPS) * 255.0 + 0.5) as u8).collect()
});

/// The linear colour of `0xrrggbb`.
pub fn srgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    decode([red, green, blue, 0], true).truncate()
}

/// Alpha is linear either way.
#[inline]
pub(super) fn decode(texel: [u8; 4], is_srgb: bool) -> Vec4 {
    let plain = Vec4::from(texel.map(f32::from)) / 255.0;
    if !is_srgb {
        return plain;
    }
    let linear = |channel: usize| LINEAR[texel[channel] as usize];
    Vec4::new(linear(0), linear(1), linear(2), plain.w)
}

#[inline]
pub(super) fn encode(value: Vec4, is_srgb: bool) -> [u8; 4] {
    let mut bytes = value.to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
    if is_srgb {
        for channel in 0..3 {
            bytes[channel] = SRGB[(value[channel].clamp(0.0, 1.0) * STEPS + 0.5) as usize];
        }
    }
    bytes
}

/// The square roots of red, green and blue, and then alpha, in a byte each.
pub(crate) fn encode_color(color: Vec4) -> u32 {
    let color = color.clamp(Vec4::ZERO, Vec4::ONE);
    let channels = [color.x.sqrt(), color.y.sqrt(), color.z.sqrt(), color.w];
    u32::from_le_bytes(channels.map(|value| (value * 255.0 + 0.5) as u8))
}

pub(crate) fn decode_color(word: u32) -> Vec4 {
    let stored = Vec4::from(word.to_le_bytes().map(f32::from)) / 255.0;
    stored * stored.with_w(1.0)
}
