//! The time to load a map and to its first picture, with a cold model cache and a warm one.

use std::time::Instant;

use anyhow::Result;
use gleaner::{LoadOptions, Renderer, Scene, Settings};

use crate::map::Map;
use crate::table::{heading, row};

pub fn table(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let camera = map.views.cameras.first().unwrap_or(&map.views.far_camera).camera();
    let settings = Settings::default();
    // So that the driver has compiled the shaders.
    renderer.settle(&map.load(1)?, &camera, &settings)?;
    let folder = tempfile::tempdir()?;
    let mut options = LoadOptions::default();
    options.cache = Some(folder.path().into());
    heading(["Model cache", "Loaded", "First picture"]);
    for name in ["cold", "warm"] {
        let started = Instant::now();
        let scene = Scene::load(&map.path, &options, |_| {})?;
        let loaded = started.elapsed();
        renderer.capture(&scene.world, &camera, &settings)?;
        let drawn = started.elapsed();
        row(name, [loaded, drawn].map(|time| format!("{:.2} s", time.as_secs_f64())));
    }
    Ok(())
}
