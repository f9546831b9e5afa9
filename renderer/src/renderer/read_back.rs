//! Brings a frame's pixels back to the CPU.

use gleaner_gpu::{Commands, Finished, Graph, Transients};
use gleaner_layout::{FIRST_IMPOSTOR_PAYLOAD, Identity, PlumeRank, PlumeVerdict};
use gleaner_world::{Camera, World};
use rustc_hash::FxHashSet;

use super::{Renderer, Rig};
use crate::error::{RenderError, Result};
use crate::lab::{self, Identify};
use crate::picture::{Picture, RawPicture};
use crate::settings::Settings;
use crate::stats::FrameStats;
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
        self.finish()?;
        let frame = self.rig.last.as_ref().ok_or_else(no_picture)?;
        let commands = &mut self.slots[self.next_slot].commands;
        let mut transients = Transients::default();
        let mut graph = Graph::begin(PASS, commands, &mut self.pipelines, &mut transients)?;
        let identities = lab::identify(&mut graph, &frame.seen, &frame.looks, frame.fragments.read(), what)?;
        let identities = graph.download(PASS, &identities)?;
        let colors = graph.download(PASS, &frame.picture.pixels)?;
        graph.submit()?;
        let finished = wait(commands)?;
        Ok(RawPicture {
            size: frame.picture.size,
            colors: colors.values(&finished).to_vec(),
            bgra: frame.picture.bgra,
            drawn_size: frame.seen.view.size,
            identities: identities.values(&finished).to_vec(),
        })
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
