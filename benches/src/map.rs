//! The map under test, with its cameras and the names of its plants.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use gleaner::measure::Run;
use gleaner::{Camera, LoadOptions, Renderer, Scene, Settings, World};
use serde::Deserialize;

use crate::meters;

const FRAMES_ON_SOFTWARE: u32 = 9;

#[derive(Args)]
pub struct MapArgs {
    /// The map, with its models beside it
    path: PathBuf,
    /// Its cameras and plants [default: benches/la-fabrik.json]
    #[arg(long, value_name = "FILE")]
    views: Option<PathBuf>,
    /// Timed frames for each figure [default: 9 on a software driver, else 200]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
}

#[derive(Deserialize)]
pub struct Viewpoint {
    pub name: String,
    pub eye: [f64; 3],
    pub target: [f64; 3],
}

impl Viewpoint {
    pub fn camera(&self) -> Camera {
        Camera::look_at(self.eye.into(), self.target.into())
    }
}

#[derive(Deserialize)]
pub struct Views {
    pub cameras: Vec<Viewpoint>,
    pub far_camera: Viewpoint,
    pub plants: Vec<String>,
}

pub struct Map {
    pub path: PathBuf,
    pub views: Views,
    frames: Option<u32>,
}

impl Map {
    pub fn open(MapArgs { path, views, frames }: MapArgs) -> Result<Self> {
        let read = |file: &PathBuf| -> Result<Views> { Ok(serde_json::from_slice(&std::fs::read(file)?)?) };
        let views = match views {
            Some(file) => read(&file).with_context(|| file.display().to_string())?,
            None => serde_json::from_str(include_str!("../la-fabrik.json"))?,
        };
        Ok(Self { path, views, frames })
    }

    pub fn load(&self, tile: u32) -> Result<World> {
        let mut options = LoadOptions::default();
        options.tile = tile;
        let scene = Scene::load(&self.path, &options, |_| {})?;
        for warning in &scene.warnings {
            eprintln!("warning: {warning}");
        }
        Ok(scene.world)
    }

    pub fn frames(&self, renderer: &Renderer) -> u32 {
        self.frames.unwrap_or(meters::frames(renderer, FRAMES_ON_SOFTWARE))
    }

    /// A run from each camera. An overflow would make it look faster than it is, and so is an error.
    pub fn time(&self, renderer: &mut Renderer, world: &mut World, settings: &Settings) -> Result<Vec<Run>> {
        let frames = self.frames(renderer) as usize;
        let run = |view: &Viewpoint| {
            let run = Run::still(renderer, world, &view.camera(), settings, frames)?;
            anyhow::ensure!(!run.overflowed(), "a list overflowed");
            Ok(run)
        };
        self.views.cameras.iter().map(run).collect()
    }

    /// `first`, then each camera's name.
    pub fn columns<'a>(&'a self, first: &'a str) -> impl Iterator<Item = &'a str> {
        [first].into_iter().chain(self.views.cameras.iter().map(|view| view.name.as_str()))
    }
}
