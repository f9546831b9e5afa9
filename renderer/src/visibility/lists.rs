//! The lists that one view's culling passes hand to each other and to the rasterisers.

use gleaner_gpu::{Append, Consumer, GROUP_SIZE, Graph, List, ListSize, OpenList};
use gleaner_layout::{
    CHUNK_SLOTS, CLUSTER_TRIANGLES, Draw, DrawCluster, Impostor, RUN_CLUSTERS, TREE_LEVELS, VisibleCluster,
};

use crate::error::Result;
use crate::residency::GpuScene;
use crate::settings::Raster;

// The two lists of clusters together fill the 31 million that a payload can name. The other limits keep each list at
// about half a gigabyte or less.
const NODES: [ListSize; TREE_LEVELS as usize] = [
    ListSize { contents: "chunks", initial: 1 << 16, limit: 16_000_000 },
    ListSize { contents: "nodes", initial: 1 << 12, limit: 16_000_000 },
    ListSize { contents: "nodes", initial: 1 << 10, limit: 16_000_000 },
];
const RETRIED_INSTANCES: ListSize = ListSize { contents: "instances", initial: 1 << 18, limit: 64_000_000 };
const DRAWS: ListSize = ListSize { contents: "instances", initial: 1 << 15, limit: 8_000_000 };
const RUNS: ListSize = ListSize { contents: "clusters", initial: 1 << 18, limit: 64_000_000 };
const OPAQUE_CLUSTERS: ListSize = ListSize { contents: "clusters", initial: 1 << 18, limit: 24_000_000 };
const ALPHA_CLUSTERS: ListSize = ListSize { contents: "alpha-tested clusters", initial: 1 << 16, limit: 7_000_000 };
const OPAQUE_TRIANGLES: ListSize = ListSize { contents: "large triangles", initial: 1 << 19, limit: 64_000_000 };
const ALPHA_TRIANGLES: ListSize =
    ListSize { contents: "large alpha-tested triangles", initial: 1 << 18, limit: 64_000_000 };
const SMALL_IMPOSTORS: ListSize = ListSize { contents: "impostors", initial: 1 << 16, limit: 6_000_000 };
const LARGE_IMPOSTORS: ListSize = ListSize { contents: "impostors", initial: 1 << 15, limit: 2_000_000 };

/// Testing this many nodes outright costs less than a pass over the level above them.
const FLAT_NODES: u32 = 4096;

const ONE_INVOCATION_EACH: Consumer = Consumer::Workgroups { entries_each: GROUP_SIZE };
const ONE_WORKGROUP_EACH: Consumer = Consumer::Workgroups { entries_each: 1 };

/// How a view's lists differ from the usual sizes.
#[derive(Clone, Copy)]
pub(crate) struct ListScale {
    /// They start this many times smaller.
    pub shrink: u32,
    /// None holds more entries than this.
    pub limit: Option<u32>,
}

impl ListScale {
    pub fn apply(self, usual: ListSize) -> ListSize {
        let limit = self.limit.map_or(usual.limit, |limit| limit.clamp(1, usual.limit));
        ListSize { initial: usual.initial / self.shrink, limit, ..usual }
    }
}

/// One view's, from frame to frame.
pub(crate) struct Lists {
    nodes: [List<u32>; TREE_LEVELS as usize],
    draws: List<Draw>,
    runs: List<DrawCluster>,
    /// The opaque ones and the alpha-tested ones.
    clusters: List<VisibleCluster, 2>,
    opaque_triangles: List<u32>,
    alpha_triangles: List<u32>,
    /// The small ones and the large ones.
    impostors: List<Impostor, 2>,
    retried_nodes: [List<u32>; TREE_LEVELS as usize],
    retried_instances: List<u32>,
    retried_clusters: List<DrawCluster>,
}

/// What one phase of occlusion culling fills, and then works through.
pub(super) struct PhaseLists {
    /// The nodes that passed, from the chunks up to the level that culling starts at.
    pub nodes: Vec<OpenList<u32>>,
    /// Runs of clusters to choose among.
    pub runs: OpenList<DrawCluster>,
    pub opaque: RasterLists,
    pub alpha_tested: RasterLists,
    pub small_impostors: OpenList<Impostor>,
    pub large_impostors: OpenList<Impostor>,
}

/// What the rasterisers draw of one kind of material.
pub(super) struct RasterLists {
    pub clusters: OpenList<VisibleCluster>,
    /// The payloads of the triangles that compute leaves to the hardware.
    pub large_triangles: OpenList<u32>,
}

/// What the last frame's depth hid in the early phase.
pub(super) struct Retries {
    /// By level.
    pub nodes: Vec<OpenList<u32>>,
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
        let node_lists = |name: &'static str| NODES.map(|size| List::new(name, scale.apply(size)));
        Self {
            nodes: node_lists("kept nodes"),
            draws: List::new("draws", scale.apply(DRAWS)),
            runs: List::new("runs of clusters", scale.apply(RUNS)),
            clusters: List::with_parts("visible clusters", [scale.apply(OPAQUE_CLUSTERS), scale.apply(ALPHA_CLUSTERS)]),
            opaque_triangles: List::new("large triangles", scale.apply(OPAQUE_TRIANGLES)),
            alpha_triangles: List::new("large triangles", scale.apply(ALPHA_TRIANGLES)),
            impostors: List::with_parts("impostors", [scale.apply(SMALL_IMPOSTORS), scale.apply(LARGE_IMPOSTORS)]),
            retried_nodes: node_lists("retries"),
            retried_instances: List::new("retries", scale.apply(RETRIED_INSTANCES)),
            retried_clusters: List::new("retries", scale.apply(RUNS)),
        }
    }

    /// Makes room for meshes that the CPU draws itself, or fails if there can be none.
    pub fn require_draws(&self, count: u64) -> Result<()> {
        Ok(self.draws.require(count)?)
    }

    /// Likewise for their clusters.
    pub fn require_clusters(&self, count: u64) -> Result<()> {
        Ok(self.clusters.require(count)?)
    }

    /// Both phases append to this one.
    pub(super) fn open_draws(&mut self, graph: &mut Graph) -> Result<OpenList<Draw>> {
        Ok(self.draws.open(graph, Consumer::Lookup)?)
    }

    pub(super) fn open_early(&mut self, graph: &mut Graph, scene: &GpuScene, raster: Raster) -> Result<PhaseLists> {
        let for_clusters = match raster {
            Raster::Hardware => Consumer::Instances { vertices: 3 * CLUSTER_TRIANGLES },
            Raster::Hybrid | Raster::Compute => ONE_WORKGROUP_EACH,
        };
        let [opaque_clusters, alpha_clusters] = self.clusters.open_parts(graph, [for_clusters; 2])?;
        let [small_impostors, large_impostors] =
            self.impostors.open_parts(graph, [ONE_INVOCATION_EACH, ONE_WORKGROUP_EACH])?;
        let for_children = Consumer::Workgroups { entries_each: GROUP_SIZE / CHUNK_SLOTS };
        Ok(PhaseLists {
            nodes: open_levels(graph, scene, &mut self.nodes, for_children)?,
            runs: self.runs.open(graph, Consumer::Workgroups { entries_each: GROUP_SIZE / RUN_CLUSTERS })?,
            opaque: RasterLists {
                clusters: opaque_clusters,
                large_triangles: self.opaque_triangles.open(graph, Consumer::Triangles)?,
            },
            alpha_tested: RasterLists {
                clusters: alpha_clusters,
                large_triangles: self.alpha_triangles.open(graph, Consumer::Triangles)?,
            },
            small_impostors,
            large_impostors,
        })
    }

    pub(super) fn open_retries(&mut self, graph: &mut Graph, scene: &GpuScene) -> Result<Retries> {
        Ok(Retries {
            nodes: open_levels(graph, scene, &mut self.retried_nodes, ONE_INVOCATION_EACH)?,
            slots: self.retried_instances.open(graph, ONE_INVOCATION_EACH)?,
            clusters: self.retried_clusters.open(graph, ONE_INVOCATION_EACH)?,
        })
    }
}

/// Opens a list for each level of the tree up to the lowest that is small enough to start from.
fn open_levels(
    graph: &mut Graph,
    scene: &GpuScene,
    lists: &mut [List<u32>],
    consumer: Consumer,
) -> Result<Vec<OpenList<u32>>> {
    let top = scene.tree.iter().position(|level| level.count <= FLAT_NODES).unwrap_or(scene.tree.len() - 1);
    lists[..=top].iter_mut().map(|list| Ok(list.open(graph, consumer)?)).collect()
}

impl PhaseLists {
    /// The late phase's, whose entries follow these in the same buffers.
    pub fn continued(&self, graph: &mut Graph) -> Result<Self> {
        Ok(Self {
            nodes: self.nodes.iter().map(|list| Ok(list.continued(graph)?)).collect::<Result<_>>()?,
            runs: self.runs.continued(graph)?,
            opaque: self.opaque.continued(graph)?,
            alpha_tested: self.alpha_tested.continued(graph)?,
            small_impostors: self.small_impostors.continued(graph)?,
            large_impostors: self.large_impostors.continued(graph)?,
        })
    }
}

impl RasterLists {
    fn continued(&self, graph: &mut Graph) -> Result<Self> {
        Ok(Self { clusters: self.clusters.continued(graph)?, large_triangles: self.large_triangles.continued(graph)? })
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
