//! What a demo's pictures are checked against.

use std::fmt;

use anyhow::Result;
use glam::{DQuat, Vec3};
use gleaner::difference::Difference;
use gleaner::{Camera, Picture, Raster, Renderer, Settings, Strategy};
use serde::Serialize;

use super::demo::LoadedDemo;
use super::rays;

/// A ray and the rasteriser agree if their depths differ by less than this share.
const DEPTH_TOLERANCE: f32 = 2e-3;
/// Snapping vertices to the sub-pixel grid gives a few pixels on edges to the other side.
const STRAY_RAYS: f64 = 0.02;
/// Where two surfaces cross, the rasterisers may round their depths differently.
const STRAY_PIXELS: f64 = 0.001;
/// Colours are compared as means over blocks with this side, since devices filter textures differently.
const BLOCK_SIDE: u32 = 10;
/// For a block's mean, in each channel, of 255.
const COLOR_TOLERANCE: f32 = 8.0;
/// Between the two frames that occlusion culling is checked on.
const TURN_RADIANS: f64 = 0.05;

/// The result of one check.
#[derive(Serialize)]
pub struct Finding {
    pub check: String,
    pub passed: bool,
    /// Pixels, or rays or blocks of pixels.
    pub compared: u64,
    pub wrong: u64,
    pub allowed: u64,
}

impl Finding {
    fn new(check: impl Into<String>, compared: usize, wrong: usize, allowed_share: f64) -> Self {
        let allowed = (compared as f64 * allowed_share) as u64;
        let wrong = wrong as u64;
        Self { check: check.into(), passed: wrong <= allowed, compared: compared as u64, wrong, allowed }
    }

    fn between(check: impl Into<String>, picture: &Picture, reference: &Picture, allowed_share: f64) -> Self {
        Self::new(check, reference.ids.len(), Difference::between(picture, reference).count() as usize, allowed_share)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { check, compared, wrong, allowed, .. } = self;
        let verdict = if self.passed { "ok" } else { "FAILED" };
        write!(formatter, "{verdict:6} {check:36} {wrong} wrong of {compared}; {allowed} allowed")
    }
}

/// Hands each finding to `found` as soon as there is one.
pub fn run_all(renderer: &mut Renderer, demo: &LoadedDemo, found: &mut dyn FnMut(Finding) -> Result<()>) -> Result<()> {
    let mut rasters = Raster::available(renderer.device());
    // The others are compared with the first.
    rasters.sort_by_key(|&raster| raster != Raster::Hardware);
    let mut draw = |camera: &Camera, settings: &Settings| renderer.capture(&demo.scene.world, camera, settings);
    let camera = &demo.camera;
    found(against_stored(&draw(camera, &demo.stored_settings)?, &demo.stored))?;

    let mut exact = demo.plain.clone();
    exact.lod_error_pixels = 0.0;
    exact.raster = Raster::Hardware;
    let reference = draw(camera, &with_strategy(&exact, Strategy::None))?;
    found(against_rays(&reference, &rays::cast(demo)?))?;
    for strategy in Strategy::ALL.iter().filter(|&strategy| *strategy != Strategy::None) {
        let picture = draw(camera, &with_strategy(&exact, strategy.clone()))?;
        found(Finding::between(format!("strategy {}", strategy.name()), &picture, &reference, 0.0))?;
    }

    let mut by_hardware = None;
    for raster in rasters {
        let mut settings = demo.plain.clone();
        settings.raster = raster;
        let reference = draw(camera, &with_strategy(&settings, Strategy::None))?;
        draw(&turned(camera), &settings)?;
        let picture = draw(camera, &settings)?;
        found(Finding::between(format!("culling after a turn, {}", raster.name()), &picture, &reference, 0.0))?;
        match &by_hardware {
            None => by_hardware = Some(reference),
            Some(other) => {
                found(Finding::between(format!("raster {}", raster.name()), &reference, other, STRAY_PIXELS))?
            }
        }
    }

    // A missing barrier or a race seldom gives the same picture twice.
    let first = draw(camera, &demo.full)?;
    found(Finding::between("every effect, drawn twice", &draw(camera, &demo.full)?, &first, 0.0))?;
    let mut afresh = demo.full.clone();
    afresh.keep_shadows = false;
    found(Finding::between("kept shadows against fresh ones", &first, &draw(camera, &afresh)?, 0.0))
}

fn with_strategy(settings: &Settings, strategy: Strategy) -> Settings {
    let mut settings = settings.clone();
    settings.strategy = strategy;
    settings
}

/// Moved around its target, so that its depth pyramid hides what `camera` sees.
fn turned(camera: &Camera) -> Camera {
    let mut turned = *camera;
    turned.eye = camera.target + DQuat::from_rotation_y(TURN_RADIANS) * (camera.eye - camera.target);
    turned
}

fn against_rays(picture: &Picture, samples: &[rays::Sample]) -> Finding {
    let agrees = |sample: &&rays::Sample| {
        let drawn = picture.depths[sample.pixel];
        drawn == sample.depth || (drawn - sample.depth).abs() < DEPTH_TOLERANCE * drawn.min(sample.depth)
    };
    let wrong = samples.len() - samples.iter().filter(agrees).count();
    Finding::new("depths against the CPU's rays", samples.len(), wrong, STRAY_RAYS)
}

fn against_stored(picture: &Picture, stored: &image::RgbImage) -> Finding {
    let [width, height] = picture.size;
    let columns = width.div_ceil(BLOCK_SIDE);
    let mut errors = vec![Vec3::ZERO; (columns * height.div_ceil(BLOCK_SIDE)) as usize];
    for (&[red, green, blue, _], (x, y, texel)) in picture.colors.iter().zip(stored.enumerate_pixels()) {
        let error = Vec3::from([red, green, blue].map(f32::from)) - Vec3::from(texel.0.map(f32::from));
        errors[(y / BLOCK_SIDE * columns + x / BLOCK_SIDE) as usize] += error / BLOCK_SIDE.pow(2) as f32;
    }
    let wrong = errors.iter().filter(|error| error.abs().max_element() > COLOR_TOLERANCE).count();
    Finding::new("colours against the stored picture", errors.len(), wrong, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_block_of_the_wrong_colour_fails_and_noise_does_not() {
        let stored = image::RgbImage::from_pixel(20, 30, image::Rgb([100; 3]));
        let wrong_blocks = |red: fn(usize) -> u8| {
            let mut picture = Picture::default();
            picture.size = [20, 10];
            picture.colors = (0..200).map(|pixel| [red(pixel), 100, 100, 255]).collect();
            let finding = against_stored(&picture, &stored);
            assert_eq!(finding.passed, finding.wrong == 0);
            finding.wrong
        };
        assert_eq!(wrong_blocks(|pixel| if pixel % 2 == 0 { 80 } else { 120 }), 0);
        assert_eq!(wrong_blocks(|pixel| if pixel % 20 < 10 { 100 } else { 110 }), 1);
    }
}
