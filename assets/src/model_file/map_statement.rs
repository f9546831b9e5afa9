//! What follows `map_Kd` and its like in an MTL file: options, and then a name that may have spaces.

use glam::{Affine2, Vec2};

use super::text::Statement;
use crate::texture::Wrap;

/// A texture as an MTL file gives it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct MapStatement<'a> {
    pub file: &'a str,
    /// For coordinates whose v runs down the image.
    pub transform: Affine2,
    pub wrap: Wrap,
    pub bump_multiplier: f32,
}

impl<'a> MapStatement<'a> {
    pub fn parse(mut text: &'a str) -> Self {
        let mut scale = [1.0; 3];
        let mut offset = [0.0; 3];
        let mut bump_multiplier = [1.0];
        let mut wrap = Wrap::Repeat;
        loop {
            let Statement { keyword: option, rest } = Statement::of(text);
            let word = Statement::of(rest);
            text = match option {
                "-s" => take_numbers(rest, &mut scale),
                "-o" => take_numbers(rest, &mut offset),
                "-bm" => take_numbers(rest, &mut bump_multiplier),
                "-t" | "-mm" | "-boost" | "-texres" => take_numbers(rest, &mut [0.0; 3]),
                "-clamp" if word.keyword == "on" => {
                    wrap = Wrap::Clamp;
                    word.rest
                }
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => word.rest,
                _ => break,
            };
        }
        let scale = Vec2::from_slice(&scale);
        let offset = Vec2::new(offset[0], 1.0 - scale.y - offset[1]);
        let transform = Affine2::from_scale_angle_translation(scale, 0.0, offset);
        Self { file: text, transform, wrap, bump_multiplier: bump_multiplier[0] }
    }
}

/// Fills as many `numbers` as `text` starts with, and returns the rest of it.
fn take_numbers<'a>(mut text: &'a str, numbers: &mut [f32]) -> &'a str {
    for number in numbers {
        let word = Statement::of(text);
        match word.keyword.parse::<f32>() {
            Ok(value) if value.is_finite() && !word.rest.is_empty() => *number = value,
            _ => break,
        }
        text = word.rest;
    }
    text
}
