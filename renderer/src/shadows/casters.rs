//! Finds what casts a shadow, and draws it into the dirty pages: all cascades in one run, and depth alone.

use gleaner_gpu::{Buffer, Graph, In, List, ListSize, OpenList, Over, Ticket};
use gleaner_layout::{CasterStrip, MASKED, NODE_LANES, VisibleCluster};
use gleaner_shaders::residency::{Gusts, Scene};
use gleaner_shaders::shadows::{
    CullCasters, FindChunks, PlaceCasters, RasterCasters, RasterImpostorCasters, RasterStrips, Survey,
};
use gleaner_shaders::visibility::{Detail, Drawn};

use super::PASS;
use super::cascades::SunView;
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::settings::Settings;
use crate::visibility::ListScale;
use crate::visibility::pieces::{ImpostorList, MeshList, OpenPieces, Pieces};
use crate::visibility::sizes::{ALPHA_CLUSTERS, CHUNKS, ONE_INVOCATION_A_SLOT, ONE_WORKGROUP_EACH, OPAQUE_CLUSTERS};
use crate::visibility::slices::{self, Rows};

const STRIPS: ListSize = ListSize { contents: "large triangles in shadows", initial: 1 << 17, limit: 60_000_000 };

/// From frame to frame.
pub(super) struct CasterLists {
    chunks: List<u32>,
    pieces: Pieces,
    /// The opaque ones and the alpha-tested ones.
    clusters: List<VisibleCluster, 2>,
    strips: [List<CasterStrip>; 2],
}

/// Those of one frame.
pub(super) struct Casters<'a> {
    settings: &'a Settings,
    scene: &'a GpuScene,
    /// The scene's, with the wind's phases at the anchor.
    buffers: Scene,
    sun: &'a SunView,
    chunks: OpenList<u32>,
    pieces: OpenPieces,
    opaque: Kind,
    alpha_tested: Kind,
}

/// What is drawn of one kind of material.
struct Kind {
    clusters: OpenList<VisibleCluster>,
    strips: OpenList<CasterStrip>,
    alpha_test: bool,
}

/// What casters are drawn into.
pub(super) struct DirtyPages<'a> {
    /// A bit for each.
    pub rows: &'a Buffer<u32>,
    pub texels: Buffer<u32>,
}

impl CasterLists {
    pub fn new(scale: ListScale) -> Self {
        Self {
            chunks: List::new("casters' chunks", scale.apply(CHUNKS)),
            pieces: Pieces::new(scale),
            clusters: List::with_parts(
                "casters' clusters",
                [OPAQUE_CLUSTERS, ALPHA_CLUSTERS].map(|size| scale.apply(size)),
            ),
            strips: std::array::from_fn(|_| List::new("strips", scale.apply(STRIPS))),
        }
    }

    /// Empties them for this frame.
    pub fn open<'a>(
        &mut self,
        graph: &mut Graph,
        request: &Request<'a>,
        scene: &'a GpuScene,
        sun: &'a SunView,
    ) -> Result<Casters<'a>> {
        let phases = request.world.wind().phases(sun.anchor, request.settings.time);
        let [opaque, alpha_tested] = self.clusters.open_parts(graph, [ONE_WORKGROUP_EACH; 2])?;
        let mut kind = |clusters: OpenList<VisibleCluster>, alpha_test: bool| -> Result<Kind> {
            let strips = self.strips[usize::from(alpha_test)].open(graph, ONE_WORKGROUP_EACH)?;
            Ok(Kind { clusters, strips, alpha_test })
        };
        Ok(Casters {
            opaque: kind(opaque, false)?,
            alpha_tested: kind(alpha_tested, true)?,
            chunks: self.chunks.open(graph, ONE_INVOCATION_A_SLOT)?,
            pieces: self.pieces.open(graph, scene)?,
            buffers: Scene { gusts: Gusts { phases, ..scene.buffers.gusts }, ..scene.buffers.clone() },
            settings: request.settings,
            scene,
            sun,
        })
    }
}

impl Casters<'_> {
    /// Lists every instance that lies in a cascade, and adds it to the signatures of the pages that it touches.
    pub fn survey(&self, graph: &mut Graph, signature_steps: &Buffer<u32>) -> Result<()> {
        let [chunks, nodes] = &self.scene.tree;
        let view_distance = self.settings.view_distance.min(f32::MAX);
        let detail = Detail { eye: self.sun.eye.into(), view_distance, ..Detail::default() };
        let find = FindChunks {
            view: self.sun.view,
            grid: self.sun.grid,
            detail,
            nodes: nodes.nodes.clone(),
            node_count: nodes.count,
            chunks: chunks.nodes.clone(),
            chunk_count: chunks.count,
            kept: self.chunks.append(),
        };
        graph.compute(PASS, Over::items(nodes.count * NODE_LANES), &find)?;
        let survey = Survey {
            view: self.sun.view,
            scene: self.buffers.clone(),
            is_animated: self.scene.is_animated(),
            grid: self.sun.grid,
            detail,
            low_detail: self.scene.low_detail.rule,
            near_squares: self.scene.low_detail.near_squares.clone(),
            chunks: self.chunks.entries(),
            uses_impostors: self.settings.impostors,
            signature_steps: signature_steps.atomic(),
            pieces: self.pieces.for_listing(),
        };
        Ok(graph.compute(PASS, self.chunks.workgroups(), &survey)?)
    }

    /// Returns the claim to how many triangles that takes.
    pub fn draw(&self, graph: &mut Graph, pages: &DirtyPages) -> Result<Ticket<u64>> {
        let triangles = self.list_clusters(graph, pages)?;
        self.draw_impostors(graph, pages)?;
        self.draw_triangles(graph, pages, &self.opaque)?;
        if self.scene.has_material(MASKED) {
            self.draw_triangles(graph, pages, &self.alpha_tested)?;
        }
        Ok(triangles)
    }

    fn list_clusters(&self, graph: &mut Graph, pages: &DirtyPages) -> Result<Ticket<u64>> {
        for MeshList { list, are_part_runs } in self.pieces.meshes() {
            let place = PlaceCasters {
                view: self.sun.view,
                scene: self.buffers.clone(),
                is_animated: self.scene.is_animated(),
                grid: self.sun.grid,
                dirty_rows: pages.rows.read(),
                pieces: list.entries(),
                are_part_runs,
                lists: self.pieces.for_placing(),
            };
            graph.compute(PASS, list.workgroups(), &place)?;
        }
        let triangles = graph.counters("casters' triangles", 0)?;
        let cull = CullCasters {
            scene: self.buffers.clone(),
            is_animated: self.scene.is_animated(),
            grid: self.sun.grid,
            dirty_rows: pages.rows.read(),
            draws: self.pieces.draws.buffer().read(),
            motions: self.pieces.read_motions(),
            runs: self.pieces.runs.entries(),
            triangles: triangles.buffer.atomic(),
            opaque: self.opaque.clusters.append(),
            alpha_tested: self.alpha_tested.clusters.append(),
        };
        graph.compute(PASS, self.pieces.runs.workgroups(), &cull)?;
        Ok(triangles.ticket)
    }

    fn draw_impostors(&self, graph: &mut Graph, pages: &DirtyPages) -> Result<()> {
        for ImpostorList { list, large } in self.pieces.impostors() {
            let pass = RasterImpostorCasters {
                view: self.sun.view,
                scene: self.buffers.clone(),
                is_animated: self.scene.is_animated(),
                grid: self.sun.grid,
                dirty_rows: pages.rows.read(),
                texels: pages.texels.atomic(),
                pieces: list.entries(),
                large,
            };
            graph.compute(PASS, list.workgroups(), &pass)?;
        }
        Ok(())
    }

    fn draw_triangles(&self, graph: &mut Graph, pages: &DirtyPages, kind: &Kind) -> Result<()> {
        let drawn = Drawn {
            draws: self.pieces.draws.buffer().read(),
            motions: self.pieces.read_motions(),
            clusters: kind.clusters.buffer().read(),
            impostors: In::default(),
        };
        let is_long = slices::count(&kind.clusters, self.settings) > 1;
        let mut index = 0;
        while let Some(slice) = slices::slice(graph, PASS, &kind.clusters, Rows::OfWorkgroups, index, self.settings)? {
            let small = RasterCasters {
                view: self.sun.view,
                scene: self.buffers.clone(),
                is_animated: self.scene.is_animated(),
                drawn: drawn.clone(),
                grid: self.sun.grid,
                dirty_rows: pages.rows.read(),
                texels: pages.texels.atomic(),
                clusters: kind.clusters.entries(),
                first_cluster: slice.first,
                strips: kind.strips.append(),
                textures: self.scene.textures.clone(),
                alpha_test: kind.alpha_test,
            };
            graph.apart(is_long, |graph| graph.compute(PASS, Over::indirect(&slice.command), &small))?;
            index += 1;
        }
        let large = RasterStrips {
            view: self.sun.view,
            scene: self.buffers.clone(),
            is_animated: self.scene.is_animated(),
            drawn,
            grid: self.sun.grid,
            dirty_rows: pages.rows.read(),
            texels: pages.texels.atomic(),
            strips: kind.strips.entries(),
            textures: self.scene.textures.clone(),
            alpha_test: kind.alpha_test,
        };
        Ok(graph.compute(PASS, kind.strips.workgroups(), &large)?)
    }
}
