//! Times frames, for the command line and the benchmarks.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Quat};
use serde::Serialize;

use crate::{Camera, FrameStats, InstanceHandle, RenderError, Renderer, Settings, Shot, Transform, World, WorldError};

/// Frames drawn after the lists have settled and before the clock starts. They compile the late phase's pipelines
/// and fill the queue.
const WARM_UP_FRAMES: usize = 3;

/// Seconds from one measured frame to the next, however long they really take.
pub const TIME_STEP: f64 = 1.0 / 60.0;
/// A LOD error at which nothing is simplified, but what lies between pixel centres is still culled, which changes no pixel.
pub const FULL_DETAIL: f32 = 1e-12;

/// Instances, spread evenly through a world, that walk in circles as a crowd would. They are the same share of those
/// that are loaded, however streaming changes those.
pub struct Movers {
    fraction: f32,
    /// In the order of the world's handles.
    moves: Vec<(InstanceHandle, Transform)>,
    /// Of the world, when they were chosen.
    population_revision: u64,
    steps: u32,
}

impl Movers {
    pub fn choose(world: &World, fraction: f32) -> Result<Self, WorldError> {
        let mut movers = Self { fraction, moves: Vec::new(), population_revision: 0, steps: 0 };
        movers.choose_again(world)?;
        Ok(movers)
    }

    /// An instance's place in the table of handles decides, so one that moves goes on moving.
    fn choose_again(&mut self, world: &World) -> Result<(), WorldError> {
        self.population_revision = world.population_revision();
        if self.fraction == 0.0 {
            return Ok(());
        }
        let mut earlier = std::mem::take(&mut self.moves).into_iter().peekable();
        let mut turns = (0u32..).map(|turn| (f64::from(turn) / f64::from(self.fraction)).round() as u64).peekable();
        for handle in world.handles() {
            let index = u64::from(handle.index());
            while turns.next_if(|&turn| turn < index).is_some() {}
            if turns.peek() != Some(&index) {
                continue;
            }
            while earlier.next_if(|(other, _)| other.index() < handle.index()).is_some() {}
            match earlier.next_if(|&(other, _)| other == handle) {
                Some(mover) => self.moves.push(mover),
                None => self.moves.push((handle, world.get(handle)?.transform)),
            }
        }
        Ok(())
    }

    /// Each turns by a hundredth of a radian and goes 2 cm forward, which makes a circle 4 m wide.
    pub fn step(&mut self, world: &mut World) -> Result<(), WorldError> {
        if self.population_revision != world.population_revision() {
            self.choose_again(world)?;
        }
        self.steps += 1;
        let forward = DVec2::from_angle(-0.01 * f64::from(self.steps)) * 0.02;
        for (_, transform) in &mut self.moves {
            transform.position += DVec3::new(forward.x, 0.0, forward.y);
            transform.rotation = (Quat::from_rotation_y(0.01) * transform.rotation).normalize();
        }
        world.set_transforms(&self.moves)
    }
}

/// A summary of milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Timing {
    pub median: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

impl Timing {
    /// By nearest rank, so each figure is one that was measured.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let percentile = |percent: usize| {
            let rank = (values.len() * percent).div_ceil(100);
            values.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
        };
        Self { median: percentile(50), p90: percentile(90), p99: percentile(99), max: percentile(100) }
    }
}

/// What a frame does about content that has not arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Pacing {
    /// Wait for streaming before each timed frame
    Settled,
    /// Time streaming as a player would meet it
    Live,
}

/// One frame that is ready to be drawn.
pub struct Cue<'a> {
    pub world: &'a World,
    pub shot: Shot,
    /// For streaming, while it was readied. That does not count as its time.
    pub waited: Duration,
    /// Parcels that it should have and has not.
    pub missing: u64,
}

impl<'a> Cue<'a> {
    pub fn new(world: &'a World, camera: Camera, settings: Settings) -> Self {
        Self { world, shot: Shot { camera, settings }, waited: Duration::ZERO, missing: 0 }
    }
}

/// What is known of a frame from readying it.
struct Readied {
    ms: f64,
    missing: u64,
    /// Whether the GPU may have run dry before it, through no fault of its own.
    follows_pause: bool,
}

/// The frames of one measurement.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// From the end of the frame before to each one's end. For one that was held back until streaming had ended, it is
    /// the longer of its times on the GPU and on the main thread.
    pub frame_ms: Vec<f64>,
    pub stats: Vec<FrameStats>,
}

impl Run {
    /// Warms up, then draws `frames` frames as fast as the device takes them.
    pub fn still(
        renderer: &mut Renderer,
        world: &mut World,
        camera: &Camera,
        settings: &Settings,
        frames: usize,
    ) -> Result<Self, RenderError> {
        Self::of(renderer, world, frames, Pacing::Settled, |world, _| Ok(Cue::new(world, *camera, settings.clone())))
    }

    /// The same for frames that differ. `advance` readies the frame of this number, which is 0 while warming up. Its
    /// time counts as the main thread's.
    pub fn of<S, E: From<RenderError>>(
        renderer: &mut Renderer,
        state: &mut S,
        frames: usize,
        pacing: Pacing,
        mut advance: impl FnMut(&mut S, usize) -> Result<Cue, E>,
    ) -> Result<Self, E> {
        let mut last = None;
        for _ in 0..2 {
            let Cue { world, shot, .. } = advance(state, 0)?;
            let mut once = shot.settings.clone();
            once.antialiasing = false;
            renderer.settle(world, &shot.camera, &once)?;
            last = Some(shot);
        }
        let mut run = Self::default();
        let mut readied = Vec::new();
        for frame in 1..=WARM_UP_FRAMES + frames {
            let began = Instant::now();
            let Cue { world, shot, waited, missing } = advance(state, frame.saturating_sub(WARM_UP_FRAMES))?;
            let ms = began.elapsed().saturating_sub(waited).as_secs_f64() * 1e3;
            let waits_for_pages = pacing == Pacing::Settled && renderer.is_paging();
            match last.as_ref().filter(|_| waits_for_pages) {
                Some(last) => renderer.draw_with_pages(world, &shot, last)?,
                None => renderer.draw(world, &shot.camera, &shot.settings)?,
            }
            readied.push(Readied { ms, missing, follows_pause: waits_for_pages || !waited.is_zero() });
            run.stats.extend(renderer.take_stats());
            last = Some(shot);
        }
        renderer.finish()?;
        run.stats.extend(renderer.take_stats());
        run.frame_ms = intervals(&run.stats[run.stats.len().saturating_sub(frames + 1)..]);
        run.stats.drain(..run.stats.len().saturating_sub(frames));
        for ((stats, frame_ms), readied) in run.stats.iter_mut().zip(&mut run.frame_ms).zip(&readied[WARM_UP_FRAMES..])
        {
            stats.cpu_ms += readied.ms;
            stats.missing += readied.missing;
            if readied.follows_pause {
                *frame_ms = stats.gpu_ms.max(stats.cpu_ms);
            }
        }
        Ok(run)
    }

    /// The most requests that any frame had unmet.
    pub fn missing(&self) -> u64 {
        self.stats.iter().map(|stats| stats.missing).max().unwrap_or(0)
    }

    pub fn frame(&self) -> Timing {
        Timing::of(self.frame_ms.iter().copied())
    }

    pub fn gpu(&self) -> Timing {
        Timing::of(self.stats.iter().map(|stats| stats.gpu_ms))
    }

    pub fn cpu(&self) -> Timing {
        Timing::of(self.stats.iter().map(|stats| stats.cpu_ms))
    }

    /// The last frame's passes, in order, each over the frames that ran it.
    pub fn passes(&self) -> Vec<(&'static str, Timing)> {
        let all = || self.stats.iter().flat_map(|stats| &stats.passes);
        let timing = |name: &str| Timing::of(all().filter(|(pass, _)| *pass == name).map(|&(_, ms)| ms));
        self.last().passes.iter().map(|&(name, _)| (name, timing(name))).collect()
    }

    pub fn last(&self) -> FrameStats {
        self.stats.last().cloned().unwrap_or_default()
    }

    pub fn overflowed(&self) -> bool {
        self.stats.iter().any(|stats| stats.overflow)
    }
}

/// From each frame's end to the next one's, by the GPU's clock. The CPU learns of an end only two frames later, so its
/// clock would charge a slow frame to another.
fn intervals(frames: &[FrameStats]) -> Vec<f64> {
    let end = |stats: &FrameStats| stats.timeline.gpu_start_ms + stats.gpu_ms;
    let interval = |[last, next]: &[FrameStats; 2]| {
        let ms = end(next) - end(last);
        // Some devices' clocks start again every hour.
        if ms >= 0.0 { ms } else { next.gpu_ms }
    };
    frames.array_windows().map(interval).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_charged_its_own_work_and_the_wait_before_it() {
        let frames = [(100.0, 5.0), (105.0, 40.0), (148.0, 5.0), (2.0, 6.0)].map(|(start_ms, gpu_ms)| {
            let mut stats = FrameStats::default();
            stats.timeline.gpu_start_ms = start_ms;
            stats.gpu_ms = gpu_ms;
            stats
        });
        assert_eq!(intervals(&frames), [40.0, 8.0, 6.0]);
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        assert_eq!(
            Timing::of((1..=200).rev().map(f64::from)),
            Timing { median: 100.0, p90: 180.0, p99: 198.0, max: 200.0 }
        );
        assert_eq!(Timing::of([7.0]), Timing { median: 7.0, p90: 7.0, p99: 7.0, max: 7.0 });
    }
}
