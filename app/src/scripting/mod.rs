//! The program's commands on a scene that stays open, for the Python package. Not part of the stable API.
//!
//! Options are given as the words of a command line, so that they mean just what they mean there.

mod instances;
mod strategy;
mod usage;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use gleaner::{Camera, Picture, Renderer, Scene, Sun};
use gleaner_scenes::Catalog;
use serde_json::{Value, json};

use crate::camera_path::CameraPath;
use crate::cli::{BenchArgs, DrawArgs, VerifyArgs};
use crate::commands;
use crate::costs::FrameCosts;
use crate::culling::Culling;
use crate::quality::Quality;
use crate::stage::{OFFSCREEN_SIZE, Stage};
pub use gleaner_scenes::{AuthoredModel, Blueprint, Placement};
use instances::Handles;
pub use instances::{InstanceRow, Move};
pub use strategy::Additions;
use strategy::Strategies;
pub use usage::WrongUsage;
use usage::parse;

/// What one call is asked for.
pub struct Call {
    /// The scene's own options too.
    pub words: Vec<String>,
    pub additions: Additions,
}

/// One frame of a path.
#[derive(Clone, Copy)]
pub struct View {
    pub camera: Camera,
    pub time: f64,
}

/// What is read of a frame besides its picture, and how it is drawn.
#[derive(Clone, Copy)]
pub struct Wishes {
    pub normals: bool,
    pub costs: bool,
    /// Without it, one frame is drawn, as it would follow the last.
    pub settles: bool,
}

pub struct Rendered {
    pub picture: Picture,
    pub normals: Option<Vec<[f32; 3]>>,
    /// The frame's counts, with those of the `models` if they were wished for.
    pub figures: Value,
}

/// A scene, and the renderer that draws it.
pub struct Workbench {
    stage: Stage,
    renderer: Renderer,
    /// The scene's own.
    sun: Sun,
    strategies: Strategies,
    handles: Handles,
    /// The words that the stage was last given.
    words: Vec<String>,
    given_warnings: usize,
}

impl Workbench {
    /// The scene is that which `words` name, unless it is `built`. Setting `is_interrupted` makes any call fail soon.
    pub fn open(words: &[String], built: Option<Blueprint>, is_interrupted: Arc<AtomicBool>) -> Result<Self> {
        let args: DrawArgs = parse(words)?;
        let renderer = Renderer::new(&args.renderer_options())?;
        let args = single(args)?.suited_to(&renderer);
        let options = args.load_options();
        let scene = match built {
            None => Scene::open(&args.scene.path, &options, |_| {})?,
            Some(blueprint) => Scene::of(Catalog::of(blueprint, &args.scene.path, options.tile)?, &options)?,
        };
        let sun = scene.world.sun();
        let quality = args.applied_to(Quality::default());
        let mut stage =
            Stage::of(scene, Culling::new(&args.cull)?, &args, quality, args.size.unwrap_or(OFFSCREEN_SIZE))?;
        stage.is_interrupted = is_interrupted;
        stage.settle(|_| {})?;
        let strategies = Strategies::new(&stage);
        Ok(Self { stage, renderer, sun, strategies, handles: Handles::default(), words: Vec::new(), given_warnings: 0 })
    }

    /// From now on it is this that interrupts.
    pub fn set_interrupt(&mut self, is_interrupted: Arc<AtomicBool>) {
        self.stage.is_interrupted = is_interrupted;
    }

    /// Its size, its camera, its models and the device.
    pub fn facts(&self) -> Value {
        let Stage { scene, camera, .. } = &self.stage;
        let models = scene.catalog().manifest.models.iter().map(|model| &model.name);
        json!({
            "device": self.renderer.device().name,
            "instance_count": scene.instance_count(),
            "bounds": scene.bounds(),
            "camera": crate::report::eye_and_target(camera),
            "models": models.collect::<Vec<_>>(),
        })
    }

    /// Those that have not been taken yet.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let first = std::mem::replace(&mut self.given_warnings, self.stage.warnings.len());
        self.stage.warnings[first..].to_vec()
    }

    /// `view` takes the place of the camera and the time that the options give.
    pub fn render(&mut self, call: Call, view: Option<View>, wishes: Wishes) -> Result<Rendered> {
        // A loop that changes only the view reads its options once.
        let is_as_before = view.is_some() && call.words == self.words;
        let args = if is_as_before { self.stage.args.clone() } else { parse(&call.words)? };
        self.configure(args, call.additions)?;
        self.words = call.words;
        let Self { stage, renderer, .. } = self;
        if let Some(View { camera, time }) = view {
            stage.camera = camera;
            stage.settings.time = time;
        }
        stage.settings.count_models = wishes.costs;
        stage.settle(|_| {})?;
        let world = &stage.scene.world;
        let mut stats = None;
        if !wishes.settles && !renderer.is_paging() {
            renderer.draw(world, &stage.camera, &stage.settings)?;
            renderer.finish()?;
            stats = renderer.take_stats().pop().filter(|stats| !stats.overflow && stats.missing == 0);
        }
        if stats.is_none() {
            renderer.settle(world, &stage.camera, &stage.settings)?;
            stats = renderer.take_stats().pop();
        }
        let stats = stats.unwrap_or_default();
        let rendered = Rendered {
            picture: renderer.last_picture(world)?,
            normals: wishes.normals.then(|| renderer.last_normals()).transpose()?,
            figures: json!({
                "gpu_ms": stats.gpu_ms,
                "instances": stats.instances,
                "triangles": stats.triangles,
                "shadow_triangles": stats.shadow_triangles,
                "models": wishes.costs.then(|| FrameCosts::of_last_frame(renderer, world)).transpose()?,
            }),
        };
        commands::warn_of_shortfalls(stage, &[stats])?;
        Ok(rendered)
    }

    /// The camera and the time of each frame along a built-in path, or one from a file.
    pub fn views(&mut self, words: &[String], path: &Path, frames: Option<usize>) -> Result<Vec<View>> {
        self.configure(parse(words)?, Additions::default())?;
        let path = CameraPath::choose(path, &self.stage)?;
        let frames = frames.unwrap_or(path.frames());
        let view = |frame: usize| {
            path.go_to(&mut self.stage, frame, frames);
            View { camera: self.stage.camera, time: self.stage.settings.time }
        };
        Ok((0..frames).map(view).collect())
    }

    /// The report of `gleaner bench`.
    pub fn bench(&mut self, call: Call) -> Result<Value> {
        let args: BenchArgs = parse(&call.words)?;
        self.configure(args.draw.clone(), call.additions)?;
        commands::bench_stage(&args, &mut self.stage, &mut self.renderer)
    }

    /// The report of `gleaner verify`.
    pub fn verify(&mut self, call: Call) -> Result<Value> {
        let args: VerifyArgs = parse(&call.words)?;
        self.configure(args.draw.clone(), call.additions)?;
        commands::verify_stage(&args, &mut self.stage, &mut self.renderer)
    }

    /// The words of a buffer that the last frame's culling shader has declared.
    pub fn strategy_buffer(&mut self, name: &str) -> Result<Vec<u32>> {
        Ok(self.renderer.strategy_buffer(name)?)
    }

    /// Those that are loaded, by their ids.
    pub fn instances(&self) -> Result<Vec<InstanceRow>> {
        instances::list(&self.stage.scene)
    }

    /// It moves all, or none.
    pub fn move_instances(&mut self, moves: &[Move]) -> Result<()> {
        self.handles.apply(&mut self.stage.scene.world, moves)
    }

    fn configure(&mut self, args: DrawArgs, additions: Additions) -> Result<()> {
        self.words.clear();
        let args = single(args)?.suited_to(&self.renderer);
        self.stage.culling.strategy = self.strategies.choose(&args.cull, additions, &self.stage.scene)?;
        self.stage.scene.world.set_sun(args.look.sun.unwrap_or(self.sun))?;
        self.stage.reconfigure(args)
    }
}

fn single(args: DrawArgs) -> Result<DrawArgs> {
    let is_single = args.scene.tile.len() == 1 && args.cull.strategy.len() == 1;
    ensure!(is_single, WrongUsage("one call takes one strategy and one tile count".into()));
    Ok(args)
}
