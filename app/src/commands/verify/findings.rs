//! What `verify` gathers over the frames of one strategy, and how it tells the user.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use anyhow::Result;
use gleaner::difference::Difference;
use gleaner::{FrameStats, Picture};
use serde::Serialize;

use crate::report;
use crate::stage::Stage;
use crate::terminal::{grouped, printable};

/// Lost instances that are listed on the terminal. The report has all.
const LISTED: usize = 10;

#[derive(Default)]
pub struct Findings {
    pub wrong_pixels_by_frame: Vec<u64>,
    /// By id.
    pub lost: BTreeMap<u32, LostInstance>,
    pub waste: Waste,
    pub redrawn_frames: u64,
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
    pub fn add_frame(&mut self, picture: &Picture, stats: &FrameStats, triangles_seen: u64) {
        let ids_seen: HashSet<&u32> = picture.ids.iter().filter(|&&id| id != 0).collect();
        self.instances_drawn += stats.instances;
        self.instances_seen += ids_seen.len() as u64;
        self.triangles_drawn += stats.triangles;
        self.triangles_seen += triangles_seen;
    }
}

impl Findings {
    pub fn wrong_pixels(&self) -> u64 {
        self.wrong_pixels_by_frame.iter().sum()
    }

    /// Adds the next frame, which was drawn from the stage as it is now.
    pub fn add_frame(&mut self, stage: &Stage, difference: &Difference) -> Result<()> {
        let frame = self.wrong_pixels_by_frame.len();
        self.wrong_pixels_by_frame.push(difference.count());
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
        let frames = self.wrong_pixels_by_frame.len() as u64;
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
