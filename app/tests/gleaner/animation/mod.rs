//! Clips play as glTF defines, and all that depends on where a surface is follows the pose.

mod following;
mod loading;
mod poses;
mod puppet;
mod specification;

use std::path::Path;

use gleaner::{Camera, LoadError, LoadOptions, Mesh, Picture, Scene, Settings};
use gleaner_reference::{Placed, agreement, cast};

use crate::support::*;

/// `config` is written to a file of its own, unless it is empty.
fn try_load(scene: &Path, config: &str) -> Result<Scene, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    let mut options = LoadOptions::default();
    options.max_texture_size = Some(64);
    if !config.is_empty() {
        std::fs::write(options.config.insert(folder.path().join("rules.toml")), config).unwrap();
    }
    Scene::load(scene, &options, |_| {})
}

fn load(scene: &Path, config: &str) -> Scene {
    try_load(scene, config).unwrap()
}

fn at_time(settings: &Settings, seconds: f64) -> Settings {
    with(settings, |settings| settings.time = seconds)
}

/// It sees all of the puppet in any pose.
fn puppet_camera() -> Camera {
    look([1.5, 2.5, 6.0], [0.5, 1.3, 0.0])
}

/// Fails unless the picture has the silhouette and the depths of these meshes, but for a hundredth of their pixels.
#[track_caller]
fn assert_shows(picture: &Picture, meshes: &[Mesh], camera: &Camera, what: &str) {
    let placed: Vec<Placed> = meshes.iter().map(|mesh| Placed { mesh, transform: at([0.0; 3]) }).collect();
    let share = agreement(picture, &cast(&placed, camera, picture.size)).depths;
    let wrong = ((1.0 - share) * picture.ids.len() as f64).round() as usize;
    assert!(covered(picture) > 100 && wrong <= covered(picture) / 100, "{what}: {wrong} of {}", covered(picture));
}
