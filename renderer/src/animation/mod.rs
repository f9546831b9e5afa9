//! Animation: poses each instance of a rigged model, from its clip and the clock, before anything is culled.
//!
//! The result is a *stance* for each such instance, which the camera's passes, the shadows and shading all read.
//! Nothing is uploaded while clips play.

mod chunks;

use gleaner_gpu::{Consumer, Graph, List, ListSize, Over};
use gleaner_layout::{CHUNK_SLOTS, Playing, PoseCell, PoseTask, ticks_of};
use gleaner_shaders::animation::{ChooseStances, ComposeJoints, SampleNodes, Stances};

use crate::error::Result;
use crate::request::Request;
use crate::residency::{GpuScene, Mirror};
use crate::visibility::ListScale;
use crate::visibility::sizes::ONE_WORKGROUP_EACH;
use chunks::RiggedChunks;

const PASS: &str = "pose";

// An instance that does not fit takes a baked pose. A figure of 20 joints has about 120 cells of 16 bytes.
const CELLS: ListSize = ListSize { contents: "poses", initial: 1 << 18, limit: 32_000_000 };
const TASKS: ListSize = ListSize { contents: "poses", initial: 1 << 13, limit: 4_000_000 };

/// The GPU's copy of who plays what. It serves one world.
pub(crate) struct Players {
    chunks: RiggedChunks,
    listed_chunks: Mirror<u32>,
    chunk_places: Mirror<u32>,
    playing_of_slot: Mirror<u32>,
    playings: Mirror<Playing>,
}

/// One camera's lists of exact poses, from frame to frame.
pub(crate) struct Poses {
    cells: List<PoseCell>,
    tasks: List<PoseTask>,
}

impl Players {
    pub fn new() -> Self {
        Self {
            chunks: RiggedChunks::default(),
            listed_chunks: Mirror::new("rigged chunks"),
            chunk_places: Mirror::new("rigged chunks"),
            playing_of_slot: Mirror::new("playbacks"),
            playings: Mirror::new("playbacks"),
        }
    }

    /// Returns how many bytes have changed.
    fn upload(&mut self, graph: &mut Graph, request: &Request) -> Result<u64> {
        self.chunks.follow(request.world);
        let mut bytes = self.chunk_places.update(graph, &self.chunks.places)?;
        bytes += self.listed_chunks.update(graph, &self.chunks.listed)?;
        let playings = &request.world.slots().playings;
        bytes += self.playing_of_slot.update(graph, &playings.of_slot)?;
        Ok(bytes + self.playings.update(graph, &playings.records)?)
    }
}

impl Poses {
    pub fn new(scale: ListScale) -> Self {
        Self { cells: List::new("poses", scale.apply(CELLS)), tasks: List::new("pose tasks", scale.apply(TASKS)) }
    }
}

/// Gives `scene` its stances, if any of its models has a rig.
pub(crate) fn pose(
    graph: &mut Graph,
    request: &Request,
    mut scene: GpuScene,
    players: &mut Players,
    poses: &mut Poses,
) -> Result<GpuScene> {
    if !scene.is_animated() {
        return Ok(scene);
    }
    scene.uploaded_bytes += players.upload(graph, request)?;
    let versions = 1 + u32::from(players.chunks.has_low_detail);
    let stance_count = players.chunks.count * CHUNK_SLOTS * versions;
    // Its size seldom changes, so that it takes over the last frame's memory while instances stream.
    let stances = graph.buffer("stances", stance_count.next_power_of_two() as usize)?;
    let cells = poses.cells.open(graph, Consumer::Lookup)?;
    let tasks = poses.tasks.open(graph, ONE_WORKGROUP_EACH)?;

    let time = request.settings.time;
    let choose = ChooseStances {
        view: request.view,
        scene: scene.buffers.clone(),
        chunks: players.listed_chunks.read(),
        stance_count,
        versions,
        playing_of_slot: players.playing_of_slot.read(),
        playing_slots: players.playing_of_slot.count(),
        playings: players.playings.read(),
        now: ticks_of(time),
        last_frame: ticks_of(request.temporal.as_ref().map_or(time, |temporal| temporal.last.time)),
        error_per_metre: request.settings.lod_error_pixels / request.view.focal,
        stances: stances.write(),
        cells: cells.append(),
        tasks: tasks.append(),
    };
    graph.compute(PASS, Over::items(stance_count), &choose)?;
    let sample = SampleNodes { scene: scene.buffers.clone(), tasks: tasks.entries(), cells: cells.buffer().write() };
    graph.compute(PASS, tasks.workgroups(), &sample)?;
    let compose = ComposeJoints { scene: scene.buffers.clone(), tasks: tasks.entries(), cells: cells.buffer().write() };
    graph.compute(PASS, tasks.workgroups(), &compose)?;

    scene.buffers.stances = Stances {
        chunk_places: players.chunk_places.read(),
        entries: stances.read(),
        versions,
        cells: cells.buffer().read(),
    };
    Ok(scene)
}
