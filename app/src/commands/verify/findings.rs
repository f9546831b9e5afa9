//! What `verify` gathers over the frames of one strategy, and how it tells the user.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use anyhow::Result;
use gleaner::FrameStats;
use gleaner::difference::Difference;
use serde::Serialize;

use crate::report;
use crate::stage::Stage;
use crate::terminal::{grouped, printable};

/// Lost instances that are listed on the terminal. The report has all.
const LISTED: usize = 10;

#[derive(Default)]
pub struct Findings {
    pub frames: Vec<FrameFindings>,
    /// By id.
    pub lost: BTreeMap<u32, LostInstance>,
    pub waste: Waste,
    pub redrawn_frames: u64,
}

#[derive(Serialize)]
pub struct FrameFindings {
    pub wrong_pixels: u64,
    #[serde(flatten)]
    visible_set: VisibleSet,
}

/// The instances that a strategy keeps, against those that reach a pixel of the reference.
#[derive(Clone, Copy, Default, Serialize)]
pub struct VisibleSet {
    drawn: u64,
    visible: u64,
    /// Drawn, and not visible.
    false_positives: u64,
    /// Visible, and lost whole.
    false_negatives: u64,
}

impl VisibleSet {
    /// Both sets are of slots: those `seen` in the strategy's picture, and those `visible` in the reference.
    pub fn of(stats: &FrameStats, seen: &HashSet<u32>, visible: &HashSet<u32>, difference: &Difference) -> Self {
        // Two instances may tie for a pixel, and then either is right.
        let false_negatives = visible.difference(seen).count().min(difference.missing.len()) as u64;
        let visible = visible.len() as u64;
        let false_positives = (stats.instances + false_negatives).saturating_sub(visible);
        Self { drawn: stats.instances, visible, false_positives, false_negatives }
    }
}

/// An instance that the reference shows where the strategy does not, in the frame where it loses most.
#[derive(Serialize)]
pub struct LostInstance {
    id: u32,
    model: String,
    frame: usize,
    camera: Vec<f64>,
    fov: f32,
    time: f64,
    pixels: u64,
    /// The frames in which it loses any.
    frames: u64,
}

/// What was drawn, and how much of that reached a pixel, summed over the frames.
#[derive(Default, Serialize)]
pub struct Waste {
    instances_drawn: u64,
    instances_seen: u64,
    triangles_drawn: u64,
    triangles_seen: u64,
}

impl Waste {
    pub fn add_frame(&mut self, stats: &FrameStats, instances_seen: u64, triangles_seen: u64) {
        self.instances_drawn += stats.instances;
        self.instances_seen += instances_seen;
        self.triangles_drawn += stats.triangles;
        self.triangles_seen += triangles_seen;
    }
}

impl Findings {
    pub fn wrong_pixels(&self) -> u64 {
        self.frames.iter().map(|frame| frame.wrong_pixels).sum()
    }

    /// Summed over the frames.
    pub fn visible_set(&self) -> VisibleSet {
        let sum = |count: fn(&VisibleSet) -> u64| self.frames.iter().map(|frame| count(&frame.visible_set)).sum();
        VisibleSet {
            drawn: sum(|set| set.drawn),
            visible: sum(|set| set.visible),
            false_positives: sum(|set| set.false_positives),
            false_negatives: sum(|set| set.false_negatives),
        }
    }

    /// Adds the next frame, which was drawn from the stage as it is now.
    pub fn add_frame(&mut self, stage: &Stage, difference: &Difference, visible_set: VisibleSet) -> Result<()> {
        let frame = self.frames.len();
        self.frames.push(FrameFindings { wrong_pixels: difference.count(), visible_set });
        if difference.missing.is_empty() {
            return Ok(());
        }
        let models = stage.model_names_by_id()?;
        for (&id, &pixels) in &difference.missing {
            let now = LostInstance {
                id,
                model: models.get(&id).copied().unwrap_or_default().into(),
                frame,
                camera: report::eye_and_target(&stage.camera),
                fov: stage.camera.fov_degrees,
                time: stage.settings.time,
                pixels,
                frames: 1,
            };
            let worst = match self.lost.remove(&id) {
                None => now,
                Some(before) if before.pixels >= pixels => LostInstance { frames: before.frames + 1, ..before },
                Some(before) => LostInstance { frames: before.frames + 1, ..now },
            };
            self.lost.insert(id, worst);
        }
        Ok(())
    }

    pub fn describe(&self, strategy: &str) -> Result<String> {
        let frames = self.frames.len() as u64;
        let wrong = grouped(self.wrong_pixels());
        let mut text = format!("{}: {wrong} wrong pixels in {frames} frames\n", printable(strategy));
        let mut lost: Vec<&LostInstance> = self.lost.values().collect();
        lost.sort_by_key(|instance| Reverse(instance.pixels));
        for instance in lost.iter().take(LISTED) {
            writeln!(text, "  wrongly culled: {}", instance.describe())?;
        }
        if lost.len() > LISTED {
            writeln!(text, "  and {} more, which --json lists", lost.len() - LISTED)?;
        }
        if self.redrawn_frames > 0 {
            writeln!(text, "  {} frames overflowed a list, and were drawn again", self.redrawn_frames)?;
        }
        let set = self.visible_set();
        let [visible, false_positives, false_negatives] =
            [set.visible, set.false_positives, set.false_negatives].map(|sum| grouped(sum.div_ceil(frames)));
        let errors = format!("{false_positives} false positives and {false_negatives} false negatives");
        writeln!(text, "visible set: {visible} instances, with {errors}, in the mean frame and rounded up")?;
        let waste_line = |kind: &str, drawn: u64, seen: u64| {
            let wasted = 100.0 * drawn.saturating_sub(seen) as f64 / drawn.max(1) as f64;
            let drawn = grouped(drawn / frames);
            let seen = grouped(seen / frames);
            format!("waste: {drawn} {kind} drawn a frame, of which {seen} reach a pixel ({wasted:.1}% wasted)\n")
        };
        text += &waste_line("instances", self.waste.instances_drawn, self.waste.instances_seen);
        text += &waste_line("triangles", self.waste.triangles_drawn, self.waste.triangles_seen);
        Ok(text)
    }
}

impl LostInstance {
    /// With the options that show it.
    fn describe(&self) -> String {
        let Self { id, frame, fov, pixels, .. } = self;
        let model = printable(&self.model);
        let camera: Vec<String> = self.camera.iter().map(|&value| (value as f32).to_string()).collect();
        let options = format!("--camera {} --fov {fov} --time {}", camera.join(","), self.time as f32);
        format!("id {id}, model \"{model}\", {pixels} pixels in frame {frame}, {options}")
    }
}
