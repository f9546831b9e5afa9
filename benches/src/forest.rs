//! How well the far field keeps a forest's cover and colour.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use glam::{DVec3, Vec2};
use gleaner::{Camera, LoadOptions, Renderer, Scene, Settings, Streaming};

use crate::capture::{Covered, full_detail, whole_capture};

/// Of a pixel at 1080 rows and 60°. The pictures are windows on such a one.
const FOCAL_PIXELS: f64 = 935.3;
const PICTURE_SIZE: [u32; 2] = [192, 144];
/// Along a side of the heightmap.
const SAMPLES: u32 = 65;
/// Without placements, the terrain's.
const TERRAIN_ID: u32 = 1;
/// The multiples of these, less their whole parts, spread evenly over a square (Roberts 2018).
const PLASTIC_FRACTIONS: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);

/// Round hills, whose upper parts are wooded.
pub struct Forest {
    /// As a scatter rule names it.
    pub model: String,
    /// Likewise.
    pub per_hectare: f64,
    /// Of the square that the hills fill.
    pub side_metres: f64,
}

/// Where a forest is seen from.
#[derive(Clone, Copy)]
pub struct Outlook {
    /// To its middle.
    pub metres: f64,
    /// Above the horizon.
    pub elevation_degrees: f64,
}

/// A picture against single instances at full detail.
#[derive(Clone, Copy, Debug)]
pub struct ForestFidelity {
    /// Of the plants' pixels.
    pub coverage: f64,
    /// How far their mean linear colour lies from the truth, as a share of that one's length.
    pub color_error: f64,
    /// The share of those pixels that proxies drew.
    pub by_proxies: f64,
}

impl Outlook {
    fn camera(self) -> Camera {
        let (up, level) = self.elevation_degrees.to_radians().sin_cos();
        let mut camera = Camera::look_at(DVec3::new(0.6 * level, up, 0.8 * level) * self.metres, DVec3::ZERO);
        camera.fov_degrees = (2.0 * (f64::from(PICTURE_SIZE[1]) / 2.0 / FOCAL_PIXELS).atan().to_degrees()) as f32;
        camera
    }
}

impl Forest {
    /// The truth has so many `samples` along each side of a pixel. The picture is the mean of as many again, each shifted
    /// by a part of a pixel.
    pub fn fidelity(&self, renderer: &mut Renderer, outlook: Outlook, samples: u32) -> Result<ForestFidelity> {
        let camera = outlook.camera();
        let mut merged = self.open(None)?;
        merged.settle(camera.eye, &Streaming::default(), |_| {})?;
        let drawn = plants(renderer, &merged, &camera, &usual_settings(), samples * samples)?;

        let mut single = self.open(Some(1e6))?;
        let mut streaming = Streaming::default();
        streaming.error_per_metre = 0.0;
        single.settle(camera.eye, &streaming, |_| {})?;
        // Shifted pictures would not do: a rasteriser snaps vertices to 1/256 of a pixel, which is 8 cm at 20 km.
        let mut settings = full_detail(&usual_settings());
        settings.size = PICTURE_SIZE.map(|side| side * samples);
        let truth = plants(renderer, &single, &camera, &settings, 1)?;
        ensure!(truth.by_proxies == 0.0 && truth.covered.pixels > 0.0, "the truth is not of single instances");
        let true_color = truth.covered.mean_color();
        Ok(ForestFidelity {
            coverage: drawn.covered.pixels / truth.covered.pixels,
            color_error: drawn.covered.mean_color().distance(true_color) / true_color.length(),
            by_proxies: drawn.by_proxies / drawn.covered.pixels,
        })
    }

    /// The largest change in the plants' coverage from one frame to the next, beyond what perspective explains. The
    /// camera flies from `from` to so many metres away, each frame nearer by the share `step`.
    pub fn largest_step(&self, renderer: &mut Renderer, from: Outlook, to_metres: f64, step: f64) -> Result<f64> {
        let mut scene = self.open(None)?;
        let mut largest: f64 = 0.0;
        let mut outlook = from;
        while outlook.metres > to_metres {
            // Both are drawn from one place, with what is loaded for this frame and for the last.
            scene.settle(outlook.camera().eye, &Streaming::default(), |_| {})?;
            outlook.metres *= 1.0 - step;
            let before = plants(renderer, &scene, &outlook.camera(), &usual_settings(), 2)?.covered.pixels;
            scene.settle(outlook.camera().eye, &Streaming::default(), |_| {})?;
            let after = plants(renderer, &scene, &outlook.camera(), &usual_settings(), 2)?.covered.pixels;
            largest = largest.max((after / before - 1.0).abs());
        }
        Ok(largest)
    }

    fn open(&self, view_distance: Option<f64>) -> Result<Scene> {
        let folder = tempfile::tempdir()?;
        self.write_heightmap(&folder.path().join("hills.asc"))?;
        let Self { model, per_hectare, side_metres } = self;
        let mut config = format!(
            "[terrain]\nheightmap = 'hills.asc'\n[[scatter]]\nmodel = '{model}'\nper_hectare = {per_hectare}\n\
             scale = [0.8, 1.2]\nelevation = [{}, {side_metres}]\n",
            -0.01 * side_metres
        );
        if let Some(metres) = view_distance {
            writeln!(config, "[models.'{model}']\nview_distance = {metres}")?;
        }
        let path = folder.path().join("forest.toml");
        std::fs::write(&path, config)?;
        let mut options = LoadOptions::default();
        options.cache = None;
        Ok(Scene::open(path, &options, |_| {})?)
    }

    fn write_heightmap(&self, path: &Path) -> Result<()> {
        let cell = self.side_metres / f64::from(SAMPLES - 1);
        let mut text =
            format!("ncols {SAMPLES}\nnrows {SAMPLES}\nxllcorner 500000\nyllcorner 4000000\ncellsize {cell}\n");
        for index in 0..SAMPLES * SAMPLES {
            let [x, z] = [index % SAMPLES, index / SAMPLES].map(|sample| f64::from(sample) / f64::from(SAMPLES - 1));
            let height = 0.04 * (9.0 * x).sin() * (7.0 * z + 1.0).cos() + 0.008 * (23.0 * x + 17.0 * z).sin();
            writeln!(text, "{:.3}", height * self.side_metres)?;
        }
        Ok(std::fs::write(path, text)?)
    }
}

#[derive(Default)]
struct Plants {
    covered: Covered,
    /// In pixels.
    by_proxies: f64,
}

fn usual_settings() -> Settings {
    let mut settings = Settings::default();
    settings.size = PICTURE_SIZE;
    settings
}

/// Summed over so many pictures.
fn plants(
    renderer: &mut Renderer,
    scene: &Scene,
    camera: &Camera,
    settings: &Settings,
    pictures: u32,
) -> Result<Plants> {
    let mut plants = Plants::default();
    for index in 0..pictures {
        let mut shifted = *camera;
        shifted.shift_pixels = (PLASTIC_FRACTIONS * index as f32 + 0.5).fract() - 0.5;
        let mut picture = whole_capture(renderer, &scene.world, &shifted, settings)?;
        picture.ids.iter_mut().filter(|id| **id == TERRAIN_ID).for_each(|id| *id = 0);
        plants.covered += Covered::of(&picture);
        plants.by_proxies += picture.ids.iter().filter(|&&id| id > 4_000_000_000).count() as f64;
    }
    Ok(plants)
}
