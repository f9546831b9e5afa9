//! What ten thousand lamps cost beside the hundred of them that are nearest to the camera.

use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use glam::{DVec3, Vec3};
use gleaner::measure::{Run, Timing};
use gleaner::{FrameStats, Light, LoadOptions, Mount, Renderer, RendererOptions, Scene, Transform, World};

use crate::meters::{frames, pass_ms};
use crate::table::{heading, ms, row};
use crate::town_trials::Trial;

const FEW: usize = 100;
/// The numbers of lamps take turns frame by frame, so that whatever else the machine does slows them alike.
const TURNS: u32 = 25;
/// Of a lamp above its post's foot. This and its light are those of `demo:crowd`.
const LANTERN: DVec3 = DVec3::new(0.0, 4.2, 0.0);

/// The frames of one trial.
struct Runs {
    none: Run,
    few: Run,
    all: Run,
}

/// A town with a renderer of its own, which keeps its shadows from turn to turn.
struct Contestant {
    town: Scene,
    renderer: Renderer,
    run: Run,
}

fn street_lamp() -> Light {
    let mut light = Light::point(Vec3::new(1.0, 0.62, 0.3), 1500.0);
    light.range = Some(14.0);
    light.radius = 0.5;
    light
}

/// The town of `demo:crowd`, without the models of these names.
fn town_without(models: &[&str]) -> Result<Scene> {
    let mut file = tempfile::NamedTempFile::new()?;
    write!(file, "nodes.ignore = {models:?}")?;
    let mut options = LoadOptions::default();
    options.config = Some(file.path().into());
    Ok(Scene::load("demo:crowd", &options, |_| {})?)
}

/// Those nearest to `eye` come first.
fn lanterns(world: &World, eye: DVec3) -> Result<Vec<DVec3>> {
    let mut places = Vec::new();
    for handle in world.handles() {
        let instance = world.get(handle)?;
        if world.model_name(instance.model)? == "lamp" {
            places.push(instance.transform.position + LANTERN);
        }
    }
    places.sort_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)));
    Ok(places)
}

impl Contestant {
    /// Its town has no walkers and no posts, whose cost would hide that of the light.
    fn lit_from(places: &[DVec3], trial: &Trial) -> Result<Self> {
        let mut town = town_without(&["walker", "lamp"])?;
        for &place in places {
            town.world.add_light(Mount::at(Transform::at(place)), street_lamp())?;
        }
        let mut renderer = Renderer::new(&RendererOptions::default())?;
        // It warms up, and its one timed frame is not kept.
        Run::still(&mut renderer, &mut town.world, &trial.camera, &trial.settings, 1)?;
        Ok(Self { town, renderer, run: Run::default() })
    }

    fn time_a_frame(&mut self, trial: &Trial) -> Result<()> {
        let began = Instant::now();
        self.renderer.draw(&self.town.world, &trial.camera, &trial.settings)?;
        self.renderer.finish()?;
        self.run.frame_ms.push(began.elapsed().as_secs_f64() * 1e3);
        self.run.stats.extend(self.renderer.take_stats());
        Ok(())
    }
}

fn measure(posts: &World, trial: &Trial, turns: u32) -> Result<Runs> {
    let places = lanterns(posts, trial.camera.eye)?;
    let mut none = Contestant::lit_from(&[], trial)?;
    let mut few = Contestant::lit_from(&places[..FEW], trial)?;
    let mut all = Contestant::lit_from(&places, trial)?;
    for _ in 0..turns {
        for contestant in [&mut none, &mut few, &mut all] {
            contestant.time_a_frame(trial)?;
        }
    }
    Ok(Runs { none: none.run, few: few.run, all: all.run })
}

/// The median of each turn's ratio.
fn ratio(runs: &Runs) -> String {
    let ratios = runs.all.frame_ms.iter().zip(&runs.few.frame_ms).map(|(all, few)| all / few);
    format!("{:.2}×", Timing::of(ratios).median)
}

pub fn table(renderer: &Renderer) -> Result<()> {
    let posts = town_without(&["walker"])?;
    let trials = Trial::all_in(&posts);
    let turns = frames(renderer, TURNS);
    let columns = trials.iter().map(|trial| measure(&posts.world, trial, turns)).collect::<Result<Vec<Runs>>>()?;

    heading(["100 → 10,000 lamps"].into_iter().chain(trials.iter().map(|trial| trial.name)));
    let compare = |name: &str, figure: &dyn Fn(&Run) -> String| {
        row(name, columns.iter().map(|runs| format!("{} → {}", figure(&runs.few), figure(&runs.all))));
    };
    let most = |run: &Run, count: fn(&FrameStats) -> u64| run.stats.iter().map(count).max().unwrap_or(0).to_string();
    row("Frame with no lamp", columns.iter().map(|runs| ms(runs.none.frame().median)));
    compare("Frame", &|run| ms(run.frame().median));
    row("10,000 over 100", columns.iter().map(ratio));
    compare("Lamps drawn", &|run| most(run, |stats| stats.lights.drawn.into()));
    compare("Bytes uploaded a frame", &|run| most(run, |stats| stats.instance_upload_bytes));
    for pass in ["lights", "light shadows", "shade"] {
        compare(&format!("of which {pass}"), &|run| ms(pass_ms(run, pass)));
    }
    Ok(())
}
