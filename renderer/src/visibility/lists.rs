//! The lists that the camera's culling passes hand to each other and to the rasterisers.

use gleaner_gpu::{Append, Consumer, GROUP_SIZE, Graph, List, ListSize, OpenList};
use gleaner_layout::{CLUSTER_TRIANGLES, DrawCluster, NODE_LANES};

use super::leftovers::{Leftovers, OpenLeftovers};
use super::pieces::{OpenPieces, Pieces, RUNS};
use super::sizes::{
    ALPHA_CLUSTERS, CHUNKS, ListScale, ONE_INVOCATION_A_SLOT, ONE_INVOCATION_EACH, ONE_WORKGROUP_EACH, OPAQUE_CLUSTERS,
};
use crate::error::Result;
use crate::residency::GpuScene;
use crate::settings::Raster;

const NODES: ListSize = ListSize { contents: "nodes", initial: 1 << 12, limit: 16_000_000 };
const RETRIED_INSTANCES: ListSize = ListSize { contents: "instances", initial: 1 << 18, limit: 64_000_000 };

/// The camera's, from frame to frame.
pub(crate) struct Lists {
    chunks: List<u32>,
    pieces: Pieces,
    /// The places of the opaque ones, and of the alpha-tested ones.
    clusters: List<u32, 2>,
    opaque_leftovers: Leftovers,
    alpha_leftovers: Leftovers,
    retried_nodes: List<u32>,
    retried_chunks: List<u32>,
    retried_instances: List<u32>,
    retried_clusters: List<DrawCluster>,
}

/// What one phase of occlusion culling fills, and then works through.
pub(super) struct PhaseLists {
    pub chunks: OpenList<u32>,
    pub pieces: OpenPieces,
    pub opaque: RasterLists,
    pub alpha_tested: RasterLists,
}

/// What the rasterisers draw of one kind of material.
pub(super) struct RasterLists {
    /// Their places.
    pub clusters: OpenList<u32>,
    pub leftovers: OpenLeftovers,
}

/// What the last frame's depth hid in the early phase.
pub(super) struct Retries {
    pub nodes: OpenList<u32>,
    pub chunks: OpenList<u32>,
    pub slots: OpenList<u32>,
    pub clusters: OpenList<DrawCluster>,
}

/// The two halves of occlusion culling.
#[derive(Clone, Copy)]
pub(super) enum Phase<'a> {
    /// Draws what the last frame's depth does not hide. If a late phase will follow, it lists the rest for that.
    Early(Option<&'a Retries>),
    /// Draws what was hidden wrongly.
    Late(&'a Retries),
}

impl Lists {
    pub fn new(scale: ListScale) -> Self {
        Self {
            chunks: List::new("kept chunks", scale.apply(CHUNKS)),
            pieces: Pieces::new(scale),
            clusters: List::with_parts("listed clusters", [scale.apply(OPAQUE_CLUSTERS), scale.apply(ALPHA_CLUSTERS)]),
            opaque_leftovers: Leftovers::new(scale, "large triangles"),
            alpha_leftovers: Leftovers::new(scale, "large alpha-tested triangles"),
            retried_nodes: List::new("retries", scale.apply(NODES)),
            retried_chunks: List::new("retries", scale.apply(CHUNKS)),
            retried_instances: List::new("retries", scale.apply(RETRIED_INSTANCES)),
            retried_clusters: List::new("retries", scale.apply(RUNS)),
        }
    }

    /// Makes room for meshes that the CPU draws itself, or fails if there can be none.
    pub fn require_draws(&self, count: u64) -> Result<()> {
        Ok(self.pieces.draws.require(count)?)
    }

    /// Likewise for their clusters.
    pub fn require_clusters(&self, count: u64) -> Result<()> {
        Ok(self.clusters.require(count)?)
    }

    pub(super) fn open_early(&mut self, graph: &mut Graph, scene: &GpuScene, raster: Raster) -> Result<PhaseLists> {
        let for_clusters = match raster {
            Raster::Hardware => Consumer::Instances { vertices: 3 * CLUSTER_TRIANGLES },
            Raster::Hybrid | Raster::Compute | Raster::Mesh => ONE_WORKGROUP_EACH,
        };
        let [opaque, alpha_tested] = self.clusters.open_parts(graph, [for_clusters; 2])?;
        Ok(PhaseLists {
            chunks: self.chunks.open(graph, ONE_INVOCATION_A_SLOT)?,
            pieces: self.pieces.open(graph, scene)?,
            opaque: RasterLists { clusters: opaque, leftovers: self.opaque_leftovers.open(graph, raster)? },
            alpha_tested: RasterLists { clusters: alpha_tested, leftovers: self.alpha_leftovers.open(graph, raster)? },
        })
    }

    pub(super) fn open_retries(&mut self, graph: &mut Graph) -> Result<Retries> {
        Ok(Retries {
            nodes: self.retried_nodes.open(graph, Consumer::Workgroups { entries_each: GROUP_SIZE / NODE_LANES })?,
            chunks: self.retried_chunks.open(graph, ONE_INVOCATION_EACH)?,
            slots: self.retried_instances.open(graph, ONE_INVOCATION_EACH)?,
            clusters: self.retried_clusters.open(graph, ONE_INVOCATION_EACH)?,
        })
    }
}

impl PhaseLists {
    /// The late phase's, whose entries follow these in the same buffers.
    pub fn continued(&self, graph: &mut Graph) -> Result<Self> {
        Ok(Self {
            chunks: self.chunks.continued(graph)?,
            pieces: self.pieces.continued(graph)?,
            opaque: self.opaque.continued(graph)?,
            alpha_tested: self.alpha_tested.continued(graph)?,
        })
    }
}

impl RasterLists {
    fn continued(&self, graph: &mut Graph) -> Result<Self> {
        Ok(Self { clusters: self.clusters.continued(graph)?, leftovers: self.leftovers.clone() })
    }
}

impl<'a> Phase<'a> {
    pub fn is_late(self) -> bool {
        matches!(self, Self::Late(_))
    }

    /// Where a pass puts what it leaves to the late phase. It names no list if none will follow.
    pub fn deferring<T: bytemuck::Pod>(self, choose: impl FnOnce(&'a Retries) -> &'a OpenList<T>) -> Append<T> {
        match self {
            Self::Early(Some(retries)) => choose(retries).append(),
            Self::Early(None) | Self::Late(_) => Append::default(),
        }
    }
}
