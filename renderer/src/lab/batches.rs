//! Gathers the instances that the CPU has chosen into one instanced draw for each mesh.

use gleaner_gpu::{GROUP_SIZE, Graph, GrowingBuffer, OpenList};
use gleaner_layout::{Batch, LOW_DETAIL_PIECE, MODEL_BITS, ModelCounts, NO_PART, Piece};
use gleaner_world::World;
use rustc_hash::FxHashMap;

use super::costs::CostCounters;
use super::shapes::{Revision, Shapes};
use super::versions::{self, ChosenVersion};
use crate::error::Result;
use crate::request::Request;
use crate::residency::{Geometry, UPLOAD};
use crate::visibility::{Call, DirectDraws, Lists};

/// By the mesh's digest.
type PiecesByMesh = FxHashMap<u128, Vec<Piece>>;

/// What all the calls draw together.
#[derive(Clone, Copy, Default)]
pub(crate) struct BatchTotals {
    pub instances: u64,
    pub clusters: u64,
    pub triangles: u64,
    pieces: u64,
}

pub(super) struct Batches {
    pub totals: BatchTotals,
    /// The same for each entry of the world's table.
    by_model: Vec<ModelCounts>,
    shapes: Option<Shapes>,
    /// What the calls were made for.
    versions: Option<Vec<ChosenVersion>>,
    /// The opaque ones first.
    calls: Vec<Call>,
    /// One for each call.
    table: GrowingBuffer<Batch>,
    pieces: GrowingBuffer<Piece>,
}

impl Default for Batches {
    fn default() -> Self {
        Self {
            totals: BatchTotals::default(),
            by_model: Vec::new(),
            shapes: None,
            versions: None,
            calls: Vec::new(),
            table: GrowingBuffer::new("batches"),
            pieces: GrowingBuffer::new("pieces"),
        }
    }
}

impl Batches {
    /// The draws of `slots`, with room made for them in `lists`. The calls are made anew only if the choice has
    /// changed, as a renderer of static batches would have it.
    pub fn prepare(
        &mut self,
        graph: &mut Graph,
        request: &Request,
        slots: Vec<u32>,
        geometry: &Geometry,
        lists: &Lists,
        costs: Option<&CostCounters>,
    ) -> Result<DirectDraws<'_>> {
        let world = request.world;
        let shapes = match self.shapes.take().filter(|shapes| shapes.revision == Revision::of(world, geometry)) {
            Some(shapes) => shapes,
            None => {
                self.versions = None;
                Shapes::upload(graph, world, geometry)?
            }
        };
        let versions = versions::choose(request, slots);
        if self.versions.as_ref() != Some(&versions) {
            let by_mesh = pieces_by_mesh(world, versions.clone(), lists)?;
            self.make_calls(graph, &by_mesh, &shapes)?;
            self.by_model = counts_by_model(world, &versions, &by_mesh, &shapes);
            self.totals.instances = versions.len() as u64;
            self.versions = Some(versions);
        }
        lists.require_draws(self.totals.pieces)?;
        lists.require_clusters(self.totals.clusters)?;
        if let Some(costs) = costs {
            costs.start_from(graph, &self.by_model)?;
        }

        let shapes = self.shapes.insert(shapes);
        let pieces = self.pieces.reserve(graph, UPLOAD, self.totals.pieces as usize)?;
        Ok(DirectDraws {
            pieces: OpenList::filled(graph, &pieces, self.totals.pieces as u32, GROUP_SIZE)?,
            batches: self.table.read(),
            templates: shapes.templates.read(),
            indices: shapes.indices.clone(),
            cluster_count: self.totals.clusters as u32,
            calls: &self.calls,
            one_by_one: false,
        })
    }

    fn make_calls(&mut self, graph: &mut Graph, by_mesh: &PiecesByMesh, shapes: &Shapes) -> Result<()> {
        let mut table = Vec::new();
        let mut totals = BatchTotals::default();
        self.calls.clear();
        for alpha_tested in [false, true] {
            let mut first_piece = 0;
            for (&digest, pieces) in by_mesh {
                let shape = shapes.get(digest, alpha_tested);
                let instances = pieces.len() as u32;
                let first_cluster = totals.clusters as u32;
                if shape.cluster_count > 0 {
                    table.push(Batch {
                        first_cluster,
                        first_piece,
                        first_template: shape.first_template,
                        template_count: shape.cluster_count,
                    });
                    self.calls.push(Call {
                        alpha_tested,
                        first_index: shape.first_index,
                        index_count: shape.index_count,
                        first_cluster,
                        clusters_per_instance: shape.cluster_count,
                        instances,
                    });
                    totals.clusters += u64::from(shape.cluster_count) * u64::from(instances);
                    totals.triangles += u64::from(shape.index_count / 3) * u64::from(instances);
                }
                first_piece += instances;
            }
        }
        let pieces: Vec<Piece> = by_mesh.values().flatten().copied().collect();
        self.totals = BatchTotals { pieces: pieces.len() as u64, ..totals };
        self.pieces.replace(graph, UPLOAD, &pieces)?;
        self.table.replace(graph, UPLOAD, &table)?;
        Ok(())
    }
}

fn counts_by_model(
    world: &World,
    versions: &[ChosenVersion],
    by_mesh: &PiecesByMesh,
    shapes: &Shapes,
) -> Vec<ModelCounts> {
    let mut counts = vec![ModelCounts::default(); world.model_table().entries().len()];
    for chosen in versions {
        counts[chosen.model_index as usize].instances += 1;
    }
    let slot_models = world.slots().models.values();
    for (&digest, pieces) in by_mesh {
        let indices = shapes.get(digest, false).index_count + shapes.get(digest, true).index_count;
        for piece in pieces {
            let model_index = slot_models[piece.slot as usize] % (1 << MODEL_BITS);
            counts[model_index as usize].triangles += u64::from(indices / 3);
        }
    }
    counts
}

/// It fails as soon as there are more pieces than `lists` can ever hold.
fn pieces_by_mesh(world: &World, mut versions: Vec<ChosenVersion>, lists: &Lists) -> Result<PiecesByMesh> {
    versions.sort_unstable();
    let mut by_mesh = PiecesByMesh::default();
    let mut piece_count = 0;
    for group in versions.chunk_by(|a, b| a.model_index == b.model_index && a.is_low_detail == b.is_low_detail) {
        let ChosenVersion { model_index, is_low_detail, .. } = group[0];
        let entry = &world.model_table().entries()[model_index as usize];
        let version = if is_low_detail { &entry.low_detail } else { &entry.regular };
        let version_bit = if is_low_detail { LOW_DETAIL_PIECE } else { 0 };
        let Some(model) = version else { continue };
        let part_meshes =
            (0..).zip(model.part_records()).map(|(index, part)| (index, &model.parts()[part.model as usize]));
        let own_mesh = (model.header().page_count > 0).then_some((NO_PART, model));
        for (part_index, mesh) in part_meshes.chain(own_mesh) {
            piece_count += group.len() as u64;
            lists.require_draws(piece_count)?;
            let pieces =
                group.iter().map(|chosen| Piece { slot: chosen.slot, word: part_index | version_bit, pages: 0 });
            by_mesh.entry(mesh.digest()).or_default().extend(pieces);
        }
    }
    Ok(by_mesh)
}
