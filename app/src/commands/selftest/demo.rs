//! A demo, ready to be checked.

use anyhow::Result;
use gleaner::{Camera, LoadOptions, Scene, Settings};
use gleaner_scenes::Blueprint;
use image::RgbImage;

use crate::cli::Demo;

/// The time of the stored pictures. It is not 0, so that what moves has left its place.
const SECONDS: f64 = 1.5;
/// Of the stored pictures.
const STORED_SIZE: [u32; 2] = [160, 90];

/// The name of a demo, and the picture of it that the tests hold the renderer to.
macro_rules! source {
    ($name:literal) => {
        Source {
            name: concat!("demo:", $name),
            stored_png: include_bytes!(concat!("../../../tests/stored/references/demo-", $name, ".png")),
        }
    };
}

struct Source {
    name: &'static str,
    stored_png: &'static [u8],
}

pub struct LoadedDemo {
    pub name: &'static str,
    pub scene: Scene,
    /// The same scene as plain meshes.
    pub blueprint: Blueprint,
    pub camera: Camera,
    /// With no effect.
    pub plain: Settings,
    /// With every effect.
    pub full: Settings,
    /// Its colours are at the top, and were drawn with `stored_settings`.
    pub stored: RgbImage,
    pub stored_settings: Settings,
}

impl LoadedDemo {
    pub fn new(demo: Demo, size: [u32; 2]) -> Result<Self> {
        let Source { name, stored_png } = match demo {
            Demo::Valley => source!("valley"),
            Demo::Riverhurst => source!("riverhurst"),
            Demo::Arena => source!("arena"),
            Demo::Squadron => source!("squadron"),
            Demo::City => source!("city"),
        };
        let options = LoadOptions::default();
        let mut scene = Scene::load(name, &options, |_| {})?;
        scene.animate(SECONDS)?;
        let sized = |mut settings: Settings, size: [u32; 2]| {
            settings.size = size;
            settings.time = SECONDS;
            settings
        };
        let mut stored_settings = sized(Settings::full(), STORED_SIZE);
        stored_settings.shadow_size = 256;
        Ok(Self {
            name,
            blueprint: Blueprint::read(name.as_ref(), &options, &mut |_| {})?,
            camera: scene.camera(None, 16.0 / 9.0),
            scene,
            plain: sized(Settings::default(), size),
            full: sized(Settings::full(), size),
            stored: image::load_from_memory(stored_png)?.into_rgb8(),
            stored_settings,
        })
    }
}
