//! What a hundred thousand walkers cost beside the same crowd at rest.

use std::io::Write;

use anyhow::Result;
use gleaner::measure::{Cue, Pacing, Run, TIME_STEP};
use gleaner::{LoadOptions, Renderer, Scene};

use crate::meters::{frames, pass_ms};
use crate::table::{heading, ms, row};
use crate::town_trials::Trial;

/// The two crowds take turns, so that whatever else the machine does slows both alike.
const TURNS: usize = 3;
const FRAMES_A_TURN: u32 = 4;

/// The frames of one trial.
#[derive(Default)]
struct Runs {
    at_rest: Run,
    walking: Run,
}

fn load(config: &str) -> Result<Scene> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(config.as_bytes())?;
    let mut options = LoadOptions::default();
    options.config = Some(file.path().into());
    Ok(Scene::load("demo:crowd", &options, |_| {})?)
}

/// Adds some frames to `run`, while the clock goes on.
fn time(renderer: &mut Renderer, scene: &mut Scene, trial: &Trial, run: &mut Run) -> Result<()> {
    let mut settings = trial.settings.clone();
    let count = frames(renderer, FRAMES_A_TURN) as usize;
    let turn = Run::of(renderer, &mut scene.world, count, Pacing::Settled, |world, _| {
        settings.time += TIME_STEP;
        anyhow::Ok(Cue::new(world, trial.camera, settings.clone()))
    })?;
    run.frame_ms.extend(turn.frame_ms);
    run.stats.extend(turn.stats);
    Ok(())
}

pub fn table(renderer: &mut Renderer) -> Result<()> {
    let mut walking = load("")?;
    // These have no rig at all, so none of animation's passes or code is in their frames.
    let mut at_rest = load("models.walker.animated = false")?;
    let trials = Trial::all_in(&walking);
    let mut columns = Vec::new();
    for trial in &trials {
        let mut runs = Runs::default();
        for _ in 0..TURNS {
            time(renderer, &mut at_rest, trial, &mut runs.at_rest)?;
            time(renderer, &mut walking, trial, &mut runs.walking)?;
        }
        columns.push(runs);
    }

    heading(["At rest → walking"].into_iter().chain(trials.iter().map(|trial| trial.name)));
    let compare = |name: &str, figure: &dyn Fn(&Run) -> String| {
        row(name, columns.iter().map(|runs| format!("{} → {}", figure(&runs.at_rest), figure(&runs.walking))));
    };
    let most = |run: &Run, count: fn(&gleaner::FrameStats) -> u64| run.stats.iter().map(count).max().unwrap_or(0);
    compare("Frame", &|run| ms(run.frame().median));
    let ratio = |runs: &Runs| format!("{:.2}×", runs.walking.frame().median / runs.at_rest.frame().median);
    row("Walking over at rest", columns.iter().map(ratio));
    compare("Main thread", &|run| ms(run.cpu().median));
    compare("Bytes uploaded a frame", &|run| most(run, |stats| stats.instance_upload_bytes).to_string());
    compare("Meshes", &|run| most(run, |stats| stats.instances - stats.impostors).to_string());
    compare("Impostors", &|run| most(run, |stats| stats.impostors).to_string());
    compare("Triangles", &|run| most(run, |stats| stats.triangles).to_string());
    compare("Shadow triangles", &|run| most(run, |stats| stats.shadow_triangles).to_string());
    for pass in ["pose", "cull instances", "raster compute", "raster impostors", "shadows", "shade"] {
        compare(&format!("of which {pass}"), &|run| ms(pass_ms(run, pass)));
    }
    Ok(())
}
