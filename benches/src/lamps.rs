//! What ten thousand lamps cost beside the hundred of them that are nearest to the camera.

use std::io::Write;

use anyhow::Result;
use glam::{DVec3, Vec3};
use gleaner::measure::Run;
use gleaner::{Camera, FrameStats, Light, LoadOptions, Mount, Renderer, Scene, Settings, Transform, World};

use crate::meters::{frames, pass_ms};
use crate::table::{heading, ms, row};

const FEW: usize = 100;
/// The numbers of lamps take turns, so that whatever else the machine does slows them alike.
const TURNS: usize = 3;
const FRAMES_A_TURN: u32 = 3;
/// Of a lamp above its post's foot. This and its light are those of `demo:crowd`.
const LANTERN: DVec3 = DVec3::new(0.0, 4.2, 0.0);

/// One of the table's columns.
struct Trial {
    name: &'static str,
    camera: Camera,
    settings: Settings,
}

/// The frames of one trial.
#[derive(Default)]
struct Runs {
    none: Run,
    few: Run,
    all: Run,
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

/// It has no walkers and no posts, whose cost would hide that of the light.
fn town_lit_from(places: &[DVec3]) -> Result<Scene> {
    let mut town = town_without(&["walker", "lamp"])?;
    for &place in places {
        town.world.add_light(Mount::at(Transform::at(place)), street_lamp())?;
    }
    Ok(town)
}

/// Adds some frames to `run`.
fn time(renderer: &mut Renderer, town: &mut Scene, trial: &Trial, run: &mut Run) -> Result<()> {
    let count = frames(renderer, FRAMES_A_TURN) as usize;
    let turn = Run::still(renderer, &mut town.world, &trial.camera, &trial.settings, count)?;
    run.frame_ms.extend(turn.frame_ms);
    run.stats.extend(turn.stats);
    Ok(())
}

fn measure(renderer: &mut Renderer, posts: &World, trial: &Trial) -> Result<Runs> {
    let places = lanterns(posts, trial.camera.eye)?;
    let mut unlit = town_lit_from(&[])?;
    let mut near_the_camera = town_lit_from(&places[..FEW])?;
    let mut everywhere = town_lit_from(&places)?;
    let mut runs = Runs::default();
    for _ in 0..TURNS {
        time(renderer, &mut unlit, trial, &mut runs.none)?;
        time(renderer, &mut near_the_camera, trial, &mut runs.few)?;
        time(renderer, &mut everywhere, trial, &mut runs.all)?;
    }
    Ok(runs)
}

pub fn table(renderer: &mut Renderer) -> Result<()> {
    let posts = town_without(&["walker"])?;
    let street = posts.camera(None, 16.0 / 9.0);
    let above = Camera::look_at(DVec3::new(30.0, 220.0, 750.0), DVec3::new(30.0, 0.0, 350.0));
    let trials = [
        Trial { name: "Street, `--plain`", camera: street, settings: Settings::default() },
        Trial { name: "Street", camera: street, settings: Settings::full() },
        Trial { name: "Above, `--plain`", camera: above, settings: Settings::default() },
        Trial { name: "Above", camera: above, settings: Settings::full() },
    ];
    let columns = trials.iter().map(|trial| measure(renderer, &posts.world, trial)).collect::<Result<Vec<Runs>>>()?;

    heading(["100 → 10,000 lamps"].into_iter().chain(trials.iter().map(|trial| trial.name)));
    let compare = |name: &str, figure: &dyn Fn(&Run) -> String| {
        row(name, columns.iter().map(|runs| format!("{} → {}", figure(&runs.few), figure(&runs.all))));
    };
    let most = |run: &Run, count: fn(&FrameStats) -> u64| run.stats.iter().map(count).max().unwrap_or(0).to_string();
    row("Frame with no lamp", columns.iter().map(|runs| ms(runs.none.frame().median)));
    compare("Frame", &|run| ms(run.frame().median));
    let ratio = |runs: &Runs| format!("{:.2}×", runs.all.frame().median / runs.few.frame().median);
    row("10,000 over 100", columns.iter().map(ratio));
    compare("Lamps drawn", &|run| most(run, |stats| stats.lights.drawn.into()));
    compare("Bytes uploaded a frame", &|run| most(run, |stats| stats.instance_upload_bytes));
    for pass in ["lights", "light shadows", "shade"] {
        compare(&format!("of which {pass}"), &|run| ms(pass_ms(run, pass)));
    }
    Ok(())
}
