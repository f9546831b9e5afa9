//! The lists that lead from the instances that are kept to the clusters that may be drawn. The camera and the sun each
//! have a set.

use gleaner_gpu::{Buffer, Consumer, GROUP_SIZE, Graph, In, List, ListSize, OpenList};
use gleaner_layout::{Draw, DrawCluster, ImpostorPiece, Motion, Piece, RUN_CLUSTERS, RUN_PARTS};
use gleaner_shaders::visibility::{DrawLists, PieceLists};

use super::sizes::{ListScale, ONE_INVOCATION_EACH, ONE_WORKGROUP_EACH};
use crate::error::Result;
use crate::residency::GpuScene;

// The limits keep each list at about half a gigabyte or less.
const MESHES: ListSize = ListSize { contents: "instances", initial: 1 << 17, limit: 40_000_000 };
const PART_RUNS: ListSize = ListSize { contents: "instances", initial: 1 << 14, limit: 8_000_000 };
const SMALL_IMPOSTORS: ListSize = ListSize { contents: "impostors", initial: 1 << 16, limit: 6_000_000 };
const LARGE_IMPOSTORS: ListSize = ListSize { contents: "impostors", initial: 1 << 15, limit: 2_000_000 };
const DRAWS: ListSize = ListSize { contents: "instances", initial: 1 << 15, limit: 8_000_000 };
pub(super) const RUNS: ListSize = ListSize { contents: "clusters", initial: 1 << 18, limit: 64_000_000 };

/// From frame to frame.
pub(crate) struct Pieces {
    meshes: List<Piece>,
    part_runs: List<Piece>,
    small_impostors: List<ImpostorPiece>,
    large_impostors: List<ImpostorPiece>,
    pub(super) draws: List<Draw>,
    runs: List<DrawCluster>,
}

/// In one frame, or in one phase of it.
pub(crate) struct OpenPieces {
    meshes: OpenList<Piece>,
    part_runs: OpenList<Piece>,
    small_impostors: OpenList<ImpostorPiece>,
    large_impostors: OpenList<ImpostorPiece>,
    /// The meshes that are drawn as triangles, in view space.
    pub draws: OpenList<Draw>,
    /// One for each draw, if the wind blows.
    pub motions: Option<Buffer<Motion>>,
    /// Runs of clusters to choose among.
    pub runs: OpenList<DrawCluster>,
}

/// One of the two lists of meshes.
pub(crate) struct MeshList<'a> {
    pub list: &'a OpenList<Piece>,
    pub are_part_runs: bool,
}

/// One of the two lists of impostors.
pub(crate) struct ImpostorList<'a> {
    pub list: &'a OpenList<ImpostorPiece>,
    pub large: bool,
}

impl Pieces {
    pub fn new(scale: ListScale) -> Self {
        Self {
            meshes: List::new("pieces", scale.apply(MESHES)),
            part_runs: List::new("pieces", scale.apply(PART_RUNS)),
            small_impostors: List::new("impostor pieces", scale.apply(SMALL_IMPOSTORS)),
            large_impostors: List::new("impostor pieces", scale.apply(LARGE_IMPOSTORS)),
            draws: List::new("draws", scale.apply(DRAWS)),
            runs: List::new("runs of clusters", scale.apply(RUNS)),
        }
    }

    /// Empties them for this frame.
    pub fn open(&mut self, graph: &mut Graph, scene: &GpuScene) -> Result<OpenPieces> {
        let draws = self.draws.open(graph, Consumer::Lookup)?;
        let is_windy = scene.buffers.gusts.blow;
        Ok(OpenPieces {
            meshes: self.meshes.open(graph, ONE_INVOCATION_EACH)?,
            part_runs: self.part_runs.open(graph, Consumer::Workgroups { entries_each: GROUP_SIZE / RUN_PARTS })?,
            small_impostors: self.small_impostors.open(graph, ONE_INVOCATION_EACH)?,
            large_impostors: self.large_impostors.open(graph, ONE_WORKGROUP_EACH)?,
            motions: is_windy.then(|| graph.buffer("motions", draws.capacity() as usize)).transpose()?,
            draws,
            runs: self.runs.open(graph, Consumer::Workgroups { entries_each: GROUP_SIZE / RUN_CLUSTERS })?,
        })
    }
}

impl OpenPieces {
    /// The late phase's. Both phases append to one list of draws.
    pub(super) fn continued(&self, graph: &mut Graph) -> Result<Self> {
        Ok(Self {
            meshes: self.meshes.continued(graph)?,
            part_runs: self.part_runs.continued(graph)?,
            small_impostors: self.small_impostors.continued(graph)?,
            large_impostors: self.large_impostors.continued(graph)?,
            draws: self.draws.clone(),
            motions: self.motions.clone(),
            runs: self.runs.continued(graph)?,
        })
    }

    /// For the pass that keeps instances.
    pub fn for_listing(&self) -> PieceLists {
        PieceLists {
            meshes: self.meshes.append(),
            part_runs: self.part_runs.append(),
            small_impostors: self.small_impostors.append(),
            large_impostors: self.large_impostors.append(),
        }
    }

    /// For the pass that places meshes.
    pub fn for_placing(&self) -> DrawLists {
        DrawLists {
            draws: self.draws.append(),
            motions: self.motions.as_ref().map(Buffer::write_part).unwrap_or_default(),
            runs: self.runs.append(),
        }
    }

    pub fn read_motions(&self) -> In<Motion> {
        self.motions.as_ref().map(Buffer::read).unwrap_or_default()
    }

    pub fn meshes(&self) -> [MeshList<'_>; 2] {
        [MeshList { list: &self.meshes, are_part_runs: false }, MeshList { list: &self.part_runs, are_part_runs: true }]
    }

    pub fn impostors(&self) -> [ImpostorList<'_>; 2] {
        [
            ImpostorList { list: &self.large_impostors, large: true },
            ImpostorList { list: &self.small_impostors, large: false },
        ]
    }
}
