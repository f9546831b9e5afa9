//! Draws the pictures that coverage is measured in, and counts what they cover.

use std::ops::AddAssign;

use glam::DVec3;
use gleaner::{Camera, Picture, RenderError, Renderer, Settings, World};

/// The picture of an error of 0, drawn faster: nothing is simplified, but what lies between pixel centres is culled.
pub fn full_detail(settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    settings.lod_error_pixels = gleaner::measure::FULL_DETAIL;
    settings
}

/// Fails if the frame was coarsened to fit.
pub fn whole_capture(
    renderer: &mut Renderer,
    world: &World,
    camera: &Camera,
    settings: &Settings,
) -> Result<Picture, RenderError> {
    let picture = renderer.capture(world, camera, settings)?;
    let overflow = renderer.take_stats().pop().is_some_and(|stats| stats.overflow);
    if overflow { Err(RenderError::Overflow("clusters".into())) } else { Ok(picture) }
}

/// The part of one or more pictures that is not sky.
#[derive(Default)]
pub struct Covered {
    pub pixels: f64,
    /// In linear light.
    color_sum: DVec3,
}

impl Covered {
    pub fn of(picture: &Picture) -> Self {
        let linear: [f64; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0));
        let mut covered = Self::default();
        for (&[red, green, blue, _], &id) in picture.colors.iter().zip(&picture.ids) {
            if id != 0 {
                covered.pixels += 1.0;
                covered.color_sum += DVec3::from([red, green, blue].map(|byte| linear[usize::from(byte)]));
            }
        }
        covered
    }

    pub fn mean_color(&self) -> DVec3 {
        self.color_sum / self.pixels
    }
}

impl AddAssign for Covered {
    fn add_assign(&mut self, other: Self) {
        self.pixels += other.pixels;
        self.color_sum += other.color_sum;
    }
}

fn linear_from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
