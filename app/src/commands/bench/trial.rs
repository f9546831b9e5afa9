//! One run along a path: it is timed, and then walked again to count what each model costs.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use gleaner::measure::{Cue, Movers, Pacing, Run, TIME_STEP, Timing};
use gleaner::{ModelId, Renderer};
use serde_json::{Value, json};

use super::budget;
use crate::camera_path::CameraPath;
use crate::cli::BenchArgs;
use crate::commands::shortfalls::warn_of_shortfalls;
use crate::costs::{FrameCosts, PathCosts, Tally};
use crate::report;
use crate::stage::Stage;
use crate::terminal::grouped;

/// Runs take up to this many turns each, so that a machine's drift falls on all alike.
const TURNS: usize = 4;
/// A turn warms up afresh, so it is not cut shorter than this.
const LEAST_TURN_FRAMES: usize = 8;

pub struct Trial<'a> {
    pub stage: &'a mut Stage,
    pub renderer: &'a mut Renderer,
    pub run: Run,
    /// Once they have been counted.
    pub counts: Option<PathCosts>,
    /// Each frame's, if a table of them is wanted.
    pub costs_by_frame: Vec<FrameCosts>,
    /// How it is over the scene's budget.
    pub excesses: Vec<String>,
    args: &'a BenchArgs,
    path: CameraPath,
    frames: usize,
    movers: Movers,
    last_costs: FrameCosts,
    is_always_out_of_range: bool,
}

pub fn time_in_turns(trials: &mut [Trial]) -> Result<()> {
    let fewest_frames = trials.iter().map(|trial| trial.frames).min().unwrap_or(0);
    let turns = if trials.len() > 1 { turns_for(fewest_frames) } else { 1 };
    for turn in 0..turns {
        for trial in trials.iter_mut() {
            let part = trial.time(frames_of_turn(turn, turns, trial.frames))?;
            trial.run.frame_ms.extend(part.frame_ms);
            trial.run.stats.extend(part.stats);
        }
    }
    for trial in trials {
        trial.last_costs = FrameCosts::of_last_frame(trial.renderer, &trial.stage.scene.world)?;
    }
    Ok(())
}

fn turns_for(frames: usize) -> usize {
    (frames / LEAST_TURN_FRAMES).clamp(1, TURNS)
}

fn frames_of_turn(turn: usize, turns: usize, frames: usize) -> Range<usize> {
    turn * frames / turns..(turn + 1) * frames / turns
}

impl<'a> Trial<'a> {
    pub fn new(args: &'a BenchArgs, stage: &'a mut Stage, renderer: &'a mut Renderer) -> Result<Self> {
        let path = CameraPath::choose(&args.camera_path, stage)?;
        let frames = args.frames.map_or(path.frames(), |frames| frames as usize);
        stage.camera = path.camera(0, frames);
        stage.settle(|_| {})?;
        stage.warn(budget::idle_limits(stage))?;
        Ok(Self {
            movers: Movers::choose(&stage.scene.world, args.moving)?,
            run: Run::default(),
            counts: None,
            costs_by_frame: Vec::new(),
            excesses: Vec::new(),
            last_costs: FrameCosts::default(),
            is_always_out_of_range: true,
            stage,
            renderer,
            args,
            path,
            frames,
        })
    }

    pub fn name(&self) -> String {
        let mut name = format!("{}, tile {}", self.stage.settings.strategy.name(), self.stage.args.scene.tile[0]);
        if let Some(sweep) = &self.args.sweep {
            name += &format!(", {} {}", sweep.option, sweep.values[0]);
        }
        if self.args.against.is_some() {
            name += &format!(", {}", self.stage.args.scene.path.display());
        }
        name
    }

    fn time(&mut self, turn: Range<usize>) -> Result<Run> {
        let Self { stage, renderer, args, path, frames, movers, is_always_out_of_range, .. } = self;
        Run::of(renderer, &mut **stage, turn.len(), args.streaming, |stage, frame| {
            stage.camera = path.camera((turn.start + frame).saturating_sub(1), *frames);
            stage.settings.time = f64::from(stage.args.time) + (turn.start + frame) as f64 * TIME_STEP;
            stage.settings.count_models = turn.start + frame == *frames;
            let mut waited = Duration::ZERO;
            // A turn may start far from where the last one ended.
            if !stage.advance()? && (args.streaming == Pacing::Settled || frame == 0) {
                let began = Instant::now();
                stage.settle(|_| {})?;
                waited = began.elapsed();
            }
            *is_always_out_of_range &= stage.is_out_of_range();
            movers.step(&mut stage.scene.world)?;
            anyhow::Ok(Cue { waited, ..stage.cue() })
        })
    }

    /// Does all that follows the timing, and returns the report. The path is counted if that `is_reported`, or if
    /// anything else needs its counts.
    pub fn conclude(&mut self, is_reported: bool) -> Result<Value> {
        self.warn()?;
        let mut report = self.timed_report()?;
        let has_budget = self.stage.scene.catalog().manifest.budget().is_some();
        if is_reported || has_budget || self.args.hide_dearest > 0 {
            let mut counts = self.count()?;
            self.time_hiding(&mut counts)?;
            let gpu_bytes = report["memory"]["gpu_bytes"].as_u64().unwrap_or(0);
            self.excesses = budget::excesses(self.stage, &counts, self.run.frame().median, gpu_bytes);
            report["counts"] = json!(counts);
            report["over_budget"] = json!(self.excesses);
            self.counts = Some(counts);
        }
        report["warnings"] = json!(self.stage.warnings);
        Ok(report)
    }

    fn warn(&mut self) -> Result<()> {
        if self.is_always_out_of_range {
            self.stage.warn_of_range()?;
        }
        let behind = self.run.stats.iter().filter(|stats| stats.missing > 0).count();
        if behind > 0 && self.args.streaming == Pacing::Live {
            let most = grouped(self.run.missing());
            log::warn!("streaming was behind in {behind} of {} frames, by up to {most} requests", self.frames);
        }
        warn_of_shortfalls(self.stage, &self.run.stats)
    }

    fn timed_report(&mut self) -> Result<Value> {
        let Self { stage, renderer, args, path, frames, run, last_costs, .. } = self;
        let mut report = report::frames(stage, renderer, run, last_costs);
        let settings = &mut report["settings"];
        settings["moving"] = report::as_typed(args.moving);
        settings["streaming"] = json!(args.streaming);
        settings["path"] = args.camera_path.to_string_lossy().into();
        settings["camera"] = report::eye_and_target(&path.camera(0, *frames)).into();
        if let Some(sweep) = args.swept_setting() {
            settings["sweep"] = sweep;
        }
        report["samples"] = report::samples(run).into();
        // Counting costs a little, so the last frame is drawn again for it.
        let mut counting = stage.settings.clone();
        counting.count_funnel = true;
        renderer.draw(&stage.scene.world, &stage.camera, &counting)?;
        renderer.finish()?;
        if let Some(funnel) = renderer.take_stats().pop().and_then(|stats| stats.funnel) {
            report["funnel"] = json!({
                "in_kept_chunks": funnel.in_kept_chunks,
                "in_range": funnel.in_range,
                "in_frustum": funnel.in_frustum,
                "large_enough": funnel.large_enough,
                "selected_triangles": funnel.selected_triangles,
                "framed_triangles": funnel.framed_triangles,
            });
        }
        Ok(report)
    }

    /// Each frame waits for all that it needs, and has no jitter, so that no count depends on how fast anything ran.
    fn count(&mut self) -> Result<PathCosts> {
        let Self { stage, renderer, args, path, frames, movers, costs_by_frame, .. } = self;
        let mut tally = Tally::default();
        for frame in 0..*frames {
            path.go_to(stage, frame, *frames);
            stage.settle(|_| {})?;
            movers.step(&mut stage.scene.world)?;
            let mut settings = stage.settings.clone();
            settings.count_models = true;
            settings.antialiasing = false;
            settings.ambient_occlusion = false;
            settings.bloom = false;
            if frame == 0 {
                // It gives the first frame the depth of one like it. That one then draws its shadow maps whole.
                renderer.settle(&stage.scene.world, &stage.camera, &settings)?;
                settings.keep_shadows = false;
            }
            renderer.draw(&stage.scene.world, &stage.camera, &settings)?;
            renderer.finish()?;
            if renderer.take_stats().pop().is_some_and(|stats| stats.overflow) || renderer.is_paging() {
                renderer.settle(&stage.scene.world, &stage.camera, &settings)?;
            }
            let costs = FrameCosts::of_last_frame(renderer, &stage.scene.world)?;
            tally.add(&costs);
            costs_by_frame.extend(args.models_csv.as_ref().map(|_| costs));
        }
        Ok(tally.finish())
    }

    /// The whole scene and the scene without each of the dearest models take turns. Each frame is set against its own.
    fn time_hiding(&mut self, counts: &mut PathCosts) -> Result<()> {
        let dearest = self.args.hide_dearest.min(counts.models.len());
        let mut savings = vec![Vec::new(); dearest];
        let turns = if dearest > 0 { turns_for(self.frames) } else { 0 };
        for turn in 0..turns {
            let frames = frames_of_turn(turn, turns, self.frames);
            let whole = self.time(frames.clone())?;
            for (model, saved) in counts.models.iter().zip(&mut savings) {
                let without = self.time_without(&model.name, frames.clone())?;
                saved.extend(whole.frame_ms.iter().zip(without.frame_ms).map(|(whole, without)| whole - without));
            }
        }
        for (model, saved) in counts.models.iter_mut().zip(savings) {
            model.hiding_saves_ms = Some(Timing::of(saved).median);
        }
        Ok(())
    }

    fn time_without(&mut self, name: &str, frames: Range<usize>) -> Result<Run> {
        let named = self.stage.scene.world.models().filter(|&(_, other)| other == name);
        let models: Vec<ModelId> = named.map(|(model, _)| model).collect();
        let set_hidden = |stage: &mut Stage, hidden: bool| {
            models.iter().try_for_each(|&model| stage.scene.world.set_model_hidden(model, hidden))
        };
        set_hidden(self.stage, true)?;
        let run = self.time(frames);
        set_hidden(self.stage, false)?;
        run
    }
}
