//! Finds what casts a light's shadow, and draws it into the dirty faces: all cubes in one run, and depth alone.

use glam::{Mat3, Vec3};
use gleaner_gpu::{Buffer, Graph, In, List, OpenList, Over, Ticket};
use gleaner_layout::{MASKED, NODE_LANES, VisibleCluster};
use gleaner_shaders::common::View;
use gleaner_shaders::lights::{CullLitClusters, FindLitChunks, LampCasting, PlaceLitMeshes, RasterCubes, SurveyCubes};
use gleaner_shaders::visibility::{Detail, Drawn};

use super::SHADOW_PASS;
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::view::affine;
use crate::visibility::ListScale;
use crate::visibility::pieces::{MeshList, OpenPieces, Pieces};
use crate::visibility::sizes::{ALPHA_CLUSTERS, CHUNKS, ONE_INVOCATION_A_SLOT, ONE_WORKGROUP_EACH, OPAQUE_CLUSTERS};

/// A few lights see far less than the camera does, so their lists start this many times smaller.
const SHRINK: u32 = 8;

/// From frame to frame.
pub(super) struct CasterLists {
    chunks: List<u32>,
    pieces: Pieces,
    /// The opaque ones and the alpha-tested ones.
    clusters: List<VisibleCluster, 2>,
}

/// Those of one frame.
pub(super) struct Casters<'a> {
    scene: &'a GpuScene,
    /// At the eye, along the world's axes.
    view: View,
    detail: Detail,
    casting: LampCasting,
    chunks: OpenList<u32>,
    pieces: OpenPieces,
    opaque: OpenList<VisibleCluster>,
    alpha_tested: OpenList<VisibleCluster>,
}

/// What casters are drawn into.
pub(super) struct DirtyFaces {
    /// For each cube, a bit for each face.
    pub bits: Buffer<u32>,
    pub texels: Buffer<u32>,
}

impl CasterLists {
    pub fn new(scale: ListScale) -> Self {
        let scale = ListScale { shrink: scale.shrink * SHRINK, ..scale };
        let cluster_sizes = [OPAQUE_CLUSTERS, ALPHA_CLUSTERS].map(|size| scale.apply(size));
        Self {
            chunks: List::new("lit chunks", scale.apply(CHUNKS)),
            pieces: Pieces::new(scale),
            clusters: List::with_parts("lit clusters", cluster_sizes),
        }
    }

    /// Empties them for this frame.
    pub fn open<'a>(
        &mut self,
        graph: &mut Graph,
        request: &Request,
        scene: &'a GpuScene,
        casting: LampCasting,
    ) -> Result<Casters<'a>> {
        let [opaque, alpha_tested] = self.clusters.open_parts(graph, [ONE_WORKGROUP_EACH; 2])?;
        Ok(Casters {
            scene,
            view: View { view_from_world: affine(Mat3::IDENTITY, Vec3::ZERO), ..request.view },
            detail: Detail { view_distance: request.settings.view_distance.min(f32::MAX), ..Detail::default() },
            casting,
            chunks: self.chunks.open(graph, ONE_INVOCATION_A_SLOT)?,
            pieces: self.pieces.open(graph, scene)?,
            opaque,
            alpha_tested,
        })
    }
}

impl Casters<'_> {
    /// Lists every instance that is in a light's range, and adds it to the signatures of the faces that it touches.
    pub fn survey(&self, graph: &mut Graph, signatures: &Buffer<u32>) -> Result<()> {
        let [chunks, nodes] = &self.scene.tree;
        let find = FindLitChunks {
            view: self.view,
            casting: self.casting.clone(),
            detail: self.detail,
            nodes: nodes.nodes.clone(),
            node_count: nodes.count,
            chunks: chunks.nodes.clone(),
            chunk_count: chunks.count,
            kept: self.chunks.append(),
        };
        graph.compute(SHADOW_PASS, Over::items(nodes.count * NODE_LANES), &find)?;
        let survey = SurveyCubes {
            view: self.view,
            scene: self.scene.buffers.clone(),
            is_animated: self.scene.is_animated(),
            casting: self.casting.clone(),
            detail: self.detail,
            low_detail: self.scene.low_detail.rule,
            near_squares: self.scene.low_detail.near_squares.clone(),
            chunks: self.chunks.entries(),
            signatures: signatures.atomic(),
            pieces: self.pieces.for_listing(),
        };
        Ok(graph.compute(SHADOW_PASS, self.chunks.workgroups(), &survey)?)
    }

    /// Returns the claim to how many triangles that takes.
    pub fn draw(&self, graph: &mut Graph, faces: &DirtyFaces) -> Result<Ticket<u64>> {
        let triangles = self.list_clusters(graph, faces)?;
        self.draw_clusters(graph, faces, false)?;
        if self.scene.has_material(MASKED) {
            self.draw_clusters(graph, faces, true)?;
        }
        Ok(triangles)
    }

    fn list_clusters(&self, graph: &mut Graph, faces: &DirtyFaces) -> Result<Ticket<u64>> {
        for MeshList { list, are_part_runs } in self.pieces.meshes() {
            let place = PlaceLitMeshes {
                view: self.view,
                scene: self.scene.buffers.clone(),
                is_animated: self.scene.is_animated(),
                casting: self.casting.clone(),
                dirty: faces.bits.read(),
                pieces: list.entries(),
                are_part_runs,
                lists: self.pieces.for_placing(),
            };
            graph.compute(SHADOW_PASS, list.workgroups(), &place)?;
        }
        let triangles = graph.counters("lit triangles", 0)?;
        let cull = CullLitClusters {
            scene: self.scene.buffers.clone(),
            is_animated: self.scene.is_animated(),
            casting: self.casting.clone(),
            dirty: faces.bits.read(),
            draws: self.pieces.draws.buffer().read(),
            motions: self.pieces.read_motions(),
            runs: self.pieces.runs.entries(),
            triangles: triangles.buffer.atomic(),
            opaque: self.opaque.append(),
            alpha_tested: self.alpha_tested.append(),
        };
        graph.compute(SHADOW_PASS, self.pieces.runs.workgroups(), &cull)?;
        Ok(triangles.ticket)
    }

    fn draw_clusters(&self, graph: &mut Graph, faces: &DirtyFaces, alpha_test: bool) -> Result<()> {
        let clusters = if alpha_test { &self.alpha_tested } else { &self.opaque };
        let pass = RasterCubes {
            view: self.view,
            scene: self.scene.buffers.clone(),
            is_animated: self.scene.is_animated(),
            drawn: Drawn {
                draws: self.pieces.draws.buffer().read(),
                motions: self.pieces.read_motions(),
                clusters: clusters.buffer().read(),
                impostors: In::default(),
            },
            casting: self.casting.clone(),
            dirty: faces.bits.read(),
            texels: faces.texels.atomic(),
            clusters: clusters.entries(),
            textures: self.scene.textures.clone(),
            alpha_test,
        };
        Ok(graph.compute(SHADOW_PASS, clusters.workgroups(), &pass)?)
    }
}
