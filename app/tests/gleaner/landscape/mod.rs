//! Terrains, scatter rules, tilesets and the far field.

mod far_field;
mod scatter;
mod terrain;
mod tilesets;

use std::fmt::Write;
use std::path::Path;

use gleaner::{Camera, LoadOptions, Picture, Scene, Settings, Streaming};

use crate::support::*;

/// Without placements, the terrain's.
const TERRAIN_ID: u32 = 1;
/// Ids above this are the far field's.
const LAST_INSTANCE_ID: u32 = 4_000_000_000;
/// Along a side of the hills' heightmap.
const SAMPLES: u32 = 129;
const CELL_METRES: f64 = 10.0;

/// Hills of 1,280 × 1,280 m, from about 2,950 to 3,050 m high.
fn hill_height(x: f64, z: f64) -> f64 {
    3000.0 + 40.0 * (x / 130.0).sin() * (z / 170.0 + 1.0).cos() + 8.0 * (x / 41.0 + z / 53.0).sin()
}

/// The hills, with more lines for their config.
fn hills(more_config: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    write_hills(folder.path(), more_config);
    open(&folder.path().join("hills.toml"))
}

fn write_hills(folder: &Path, more_config: &str) {
    let mut grid = format!("ncols {SAMPLES}\nnrows {SAMPLES}\nxllcorner 500000\nyllcorner 0\ncellsize {CELL_METRES}\n");
    let place = |sample: u32| (f64::from(sample) - f64::from(SAMPLES / 2)) * CELL_METRES;
    for index in 0..SAMPLES * SAMPLES {
        writeln!(grid, "{:.3}", hill_height(place(index % SAMPLES), place(index / SAMPLES))).unwrap();
    }
    std::fs::write(folder.join("hills.asc"), grid).unwrap();
    std::fs::write(folder.join("hills.toml"), format!("[terrain]\nheightmap = 'hills.asc'\n{more_config}")).unwrap();
}

fn load_options() -> LoadOptions {
    let mut options = LoadOptions::default();
    options.cache = Some(model_cache());
    options
}

fn open(path: &Path) -> Scene {
    Scene::open(path, &load_options(), |_| {}).unwrap()
}

fn streaming_for(camera: &Camera, settings: &Settings) -> Streaming {
    let mut streaming = Streaming::default();
    streaming.suit(camera, settings.size[1], settings.lod_error_pixels);
    streaming
}

/// Loads what the camera needs, and draws that.
fn visit(scene: &mut Scene, camera: &Camera, settings: &Settings) -> Picture {
    scene.settle(camera.eye, &streaming_for(camera, settings), |_| {}).unwrap();
    draw(&scene.world, camera, settings)
}

fn proxy_pixels(picture: &Picture) -> usize {
    picture.ids.iter().filter(|&&id| id > LAST_INSTANCE_ID).count()
}
