//! Brings a frame's pixels back to the CPU.

use std::collections::HashSet;

use gleaner_gpu::{Commands, Finished, Graph, Transients};
use gleaner_layout::{FIRST_IMPOSTOR_PAYLOAD, Identity, MODEL_BITS, PlumeRank, PlumeVerdict};
use gleaner_world::{Camera, World};
use rustc_hash::FxHashSet;

use super::{Renderer, Rig};
use crate::error::{RenderError, Result};
use crate::frame::Frame;
use crate::lab::{self, CostCounters, CountedPicture, Identify};
use crate::picture::{Picture, RawPicture, scaled};
use crate::settings::Settings;
use crate::stats::{FrameStats, ModelCost};
use crate::visibility::ListScale;

const PASS: &str = "read back";

impl Renderer {
    /// Draws as [`settle`](Self::settle) does, and reads the frame back.
    pub fn capture(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<Picture> {
        Ok(self.settle_and_read(world, camera, settings)?.decode(&world.slots().ids))
    }

    /// Waits for the last frame that was drawn, and reads it back. `world` must be as it was then.
    pub fn last_picture(&mut self, world: &World) -> Result<Picture> {
        Ok(self.read(Identify::Slots)?.decode(&world.slots().ids))
    }

    /// Like [`capture`](Self::capture), but the frames before and after know nothing of it. Returns its figures too.
    #[doc(hidden)]
    pub fn capture_aside(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<(Picture, FrameStats)> {
        let mut rig = self.reference_rig.take().unwrap_or_else(|| Rig::new(ListScale { shrink: 1, limit: None }));
        let picture = self.with_rig(&mut rig, |renderer| renderer.capture(world, camera, settings));
        let stats = rig.stats.pop_back().unwrap_or_default();
        self.reference_rig = Some(rig);
        Ok((picture?, stats))
    }

    /// Waits for the last frame, and gives the normal that each of its pixels was shaded with: along the world's axes,
    /// row after row from the top, and zero for sky.
    pub fn last_normals(&mut self) -> Result<Vec<[f32; 3]>> {
        self.read_last(|graph, frame| {
            let payloads = frame.identify(graph, Identify::Payloads)?;
            let normals = lab::normals(graph, &frame.scene, &frame.seen, &frame.looks, &payloads)?;
            let normals = graph.download(PASS, &normals)?;
            let drawn_size = frame.seen.view.size;
            let size = frame.picture.size;
            Ok(move |finished: &Finished, _: &Frame| scaled(normals.values(finished), drawn_size, size))
        })
    }

    /// Waits for the last frame, and says what each model cost in it. Models that cost nothing are left out. The frame
    /// must have had [`Settings::count_models`].
    pub fn model_costs(&mut self) -> Result<Vec<ModelCost>> {
        self.read_last(|graph, frame| {
            let not_counted = || RenderError::InvalidInput("the last frame did not count for its models".into());
            let counters = frame.costs.as_ref().ok_or_else(not_counted)?;
            let identities = frame.identify(graph, Identify::Slots)?;
            let picture =
                CountedPicture { identities: &identities, drawn_size: frame.seen.view.size, size: frame.picture.size };
            let pixels = counters.count_pixels(graph, &frame.scene.buffers, picture)?;
            let pixels = graph.download(PASS, &pixels)?;
            let counts = graph.download(PASS, &counters.counts)?;
            Ok(move |finished: &Finished, frame: &Frame| {
                let costs = |counters: &CostCounters| counters.costs(counts.values(finished), pixels.values(finished));
                frame.costs.as_ref().map(costs).unwrap_or_default()
            })
        })
    }

    /// Waits for the last frame, and gives the words of a buffer that its culling shader has declared.
    pub fn strategy_buffer(&mut self, name: &str) -> Result<Vec<u32>> {
        let own = self.world_state.as_ref().ok_or_else(no_picture)?.lab.own_words(name)?;
        self.read_last(|graph, _| {
            let words = graph.download(PASS, &own.buffer)?;
            Ok(move |finished: &Finished, _: &Frame| words.values(finished)[..own.length].to_vec())
        })
    }

    /// The slots whose instances reach a pixel of the last frame, or of the last that was drawn `aside`.
    #[doc(hidden)]
    pub fn slots_seen(&mut self, aside: bool) -> Result<HashSet<u32>> {
        let picture = match self.reference_rig.take_if(|_| aside) {
            None => self.read(Identify::Slots),
            Some(mut rig) => {
                let picture = self.with_rig(&mut rig, |renderer| renderer.read(Identify::Slots));
                self.reference_rig = Some(rig);
                picture
            }
        };
        let identities = picture?.identities;
        let runs = identities.chunk_by(|a, b| a.source == b.source).map(|run| run[0]);
        let is_instance = |pixel: &Identity| pixel.z.is_finite() && !pixel.source >= 1 << MODEL_BITS;
        Ok(runs.filter(is_instance).map(|pixel| pixel.source).collect())
    }

    /// How many of the last frame's triangles reach a pixel.
    #[doc(hidden)]
    pub fn triangles_seen(&mut self) -> Result<u64> {
        let pixels = self.read(Identify::Payloads)?.identities;
        let is_triangle = |pixel: &&Identity| pixel.source < FIRST_IMPOSTOR_PAYLOAD && pixel.z.is_finite();
        let triangles: FxHashSet<u32> = pixels.iter().filter(is_triangle).map(|pixel| pixel.source).collect();
        Ok(triangles.len() as u64)
    }

    /// The nozzles' slots in the order of the last frame, each with what culling found. For tests.
    #[doc(hidden)]
    pub fn plume_order(&mut self) -> Result<Vec<(u32, PlumeVerdict)>> {
        self.finish()?;
        let Some(order) = &self.rig.state.plumes.order else { return Ok(Vec::new()) };
        let commands = &mut self.slots[self.next_slot].commands;
        let mut transients = Transients::default();
        let mut graph = Graph::begin(PASS, commands, &mut self.pipelines, &mut transients)?;
        let ranks = graph.download(PASS, &order.ranks)?;
        let verdicts = graph.download(PASS, &order.verdicts)?;
        graph.submit()?;
        let finished = wait(commands)?;
        let verdicts = verdicts.values(&finished);
        let with_verdict = |rank: &PlumeRank| (rank.nozzle, verdicts[rank.nozzle as usize]);
        Ok(ranks.values(&finished).iter().map(with_verdict).collect())
    }

    /// Has `work` draw with another rig, and so not to the window.
    pub(super) fn with_rig<T>(&mut self, rig: &mut Rig, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.finish()?;
        std::mem::swap(&mut self.rig, rig);
        let result = work(self);
        let finished = self.finish();
        std::mem::swap(&mut self.rig, rig);
        result.and_then(|value| finished.map(|()| value))
    }

    pub(super) fn settle_and_read(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<RawPicture> {
        if !self.try_settle(world, camera, settings)? {
            return Err(no_picture());
        }
        self.read(Identify::Slots)
    }

    fn read(&mut self, what: Identify) -> Result<RawPicture> {
        self.read_last(|graph, frame| {
            let identities = frame.identify(graph, what)?;
            let identities = graph.download(PASS, &identities)?;
            let colors = graph.download(PASS, &frame.picture.pixels)?;
            Ok(move |finished: &Finished, frame: &Frame| RawPicture {
                size: frame.picture.size,
                colors: colors.values(finished).to_vec(),
                bgra: frame.picture.bgra,
                drawn_size: frame.seen.view.size,
                identities: identities.values(finished).to_vec(),
            })
        })
    }

    /// Runs the passes that `record` adds after the last frame, and then the function that it returns.
    fn read_last<T, Take: FnOnce(&Finished, &Frame) -> T>(
        &mut self,
        record: impl FnOnce(&mut Graph, &Frame) -> Result<Take>,
    ) -> Result<T> {
        self.finish()?;
        let frame = self.rig.last.as_ref().ok_or_else(no_picture)?;
        let commands = &mut self.slots[self.next_slot].commands;
        let mut transients = Transients::default();
        let mut graph = Graph::begin(PASS, commands, &mut self.pipelines, &mut transients)?;
        let take = match record(&mut graph, frame) {
            Ok(take) => take,
            Err(error) => {
                drop(graph);
                commands.discard()?;
                return Err(error);
            }
        };
        graph.submit()?;
        Ok(take(&wait(commands)?, frame))
    }
}

fn wait(submitted: &mut Commands) -> Result<Finished> {
    Ok(submitted.wait()?.expect("the commands were just submitted"))
}

fn no_picture() -> RenderError {
    RenderError::InvalidInput(
        "there is no picture: none was drawn, the size is 0, or the window cannot be drawn to".into(),
    )
}
