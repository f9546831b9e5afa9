//! Gleaner against itself: with and without its techniques, at several sizes, cold and warm.

use std::time::Instant;

use anyhow::Result;
use gleaner::measure::Run;
use gleaner::{LoadOptions, Raster, Renderer, Scene, Settings, Strategy};

use crate::map::Map;
use crate::{heading, ms, row};

pub fn speed(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let mut world = map.load(1)?;
    let mut settings = Settings::default();
    let default = map.time(renderer, &mut world, &settings)?;
    heading(map.columns("Frame"));
    row("Default", default.iter().map(|run| ms(run.frame().median)));
    for (pass, (name, _)) in default.iter().take(1).flat_map(Run::passes).enumerate() {
        row(&format!("of which {name}"), default.iter().map(|run| ms(run.passes()[pass].1.median)));
    }
    let mut compare = |name: &str, change: fn(&mut Settings)| -> Result<()> {
        change(&mut settings);
        row(name, against(&map.time(renderer, &mut world, &settings)?, &default));
        Ok(())
    };
    compare("`--raster hardware`", |settings| settings.raster = Raster::Hardware)?;
    compare("and `--strategy none --lod-error 0`", |settings| {
        (settings.strategy, settings.lod_error_pixels) = (Strategy::None, 0.0)
    })
}

pub fn against<'a>(runs: &'a [Run], base: &'a [Run]) -> impl Iterator<Item = String> + 'a {
    let medians = runs.iter().zip(base).map(|(run, base)| (run.frame().median, base.frame().median));
    medians.map(|(time, base)| format!("{} ({:.1}×)", ms(time), time / base))
}

/// Ratios, and the memory that each instance adds, are against the first of `tiles`.
pub fn scale(map: &Map, tiles: &[u32]) -> Result<()> {
    heading(map.columns("`--tile`").chain(["Instances", "Main thread", "GPU bytes an instance"]));
    let mut first: Option<(Vec<Run>, u64, u64)> = None;
    for &tile in tiles {
        let mut world = map.load(tile)?;
        let mut renderer = crate::renderer()?;
        let runs = map.time(&mut renderer, &mut world, &Settings::default())?;
        let bytes = renderer.gpu_bytes();
        let instances = world.instance_count();
        let (base, base_bytes, base_instances) = first.get_or_insert_with(|| (runs.clone(), bytes, instances));
        let added = (bytes.saturating_sub(*base_bytes)).checked_div(instances.saturating_sub(*base_instances));
        let main_thread = runs.iter().map(|run| run.cpu().median).fold(0.0, f64::max);
        let rest = [instances.to_string(), ms(main_thread), added.map_or(String::new(), |bytes| bytes.to_string())];
        row(&tile.to_string(), against(&runs, base).chain(rest));
    }
    Ok(())
}

pub fn load(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let camera = map.views.cameras.first().unwrap_or(&map.views.far_camera).camera();
    let settings = Settings::default();
    // So that the driver has compiled the shaders.
    renderer.settle(&mut map.load(1)?, &camera, &settings)?;
    let folder = tempfile::tempdir()?;
    let mut options = LoadOptions::default();
    options.cache = Some(folder.path().into());
    heading(["Model cache", "Loaded", "First picture"]);
    for name in ["cold", "warm"] {
        let started = Instant::now();
        let mut scene = Scene::load(&map.path, &options, |_| {})?;
        let loaded = started.elapsed();
        renderer.capture(&mut scene.world, &camera, &settings)?;
        row(name, [loaded, started.elapsed()].map(|time| format!("{:.2} s", time.as_secs_f64())));
    }
    Ok(())
}
