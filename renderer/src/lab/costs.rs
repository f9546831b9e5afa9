//! Counts what a frame draws of each model.

use gleaner_gpu::{Buffer, Graph, Over, Span};
use gleaner_layout::{COUNTED_RUN, Identity, ModelCounts};
use gleaner_shaders::lab::CountPixels;
use gleaner_shaders::residency::{ModelCosts, Scene};
use gleaner_world::ModelId;

use crate::error::Result;
use crate::request::Request;
use crate::residency::{GpuScene, UPLOAD};
use crate::settings::Diagram;
use crate::stats::ModelCost;

/// What one frame counts into. Each array has a value for every entry of the world's table.
pub(crate) struct CostCounters {
    /// Each model's own, or that of the model that it is a tile of.
    owner_ids: Vec<ModelId>,
    pub owners: Buffer<u32>,
    pub counts: Buffer<ModelCounts>,
}

/// Has all passes that draw `scene` count for its models, if the settings ask for that.
pub(crate) fn count_models(graph: &mut Graph, request: &Request, scene: &mut GpuScene) -> Result<Option<CostCounters>> {
    if !request.settings.count_models && request.settings.diagram != Some(Diagram::Cost) {
        return Ok(None);
    }
    let table = request.world.model_table();
    let owner_ids: Vec<ModelId> = (0..table.entries().len() as u32).map(|index| table.owner_of(index)).collect();
    let indices: Vec<u32> = owner_ids.iter().map(|owner| owner.index()).collect();
    let owners = graph.buffer("models' owners", indices.len().max(1))?;
    graph.upload(UPLOAD, &owners, &[Span { first: 0, values: &indices }])?;
    let counts = graph.buffer("models' counts", indices.len().max(1))?;
    graph.clear("clear", &counts);
    scene.buffers.costs = ModelCosts { enabled: true, owners: owners.read(), counts: counts.atomic() };
    Ok(Some(CostCounters { owner_ids, owners, counts }))
}

/// The identities of a frame's pixels, and the picture that they are scaled to.
pub(crate) struct CountedPicture<'a> {
    pub identities: &'a Buffer<Identity>,
    pub drawn_size: [u32; 2],
    pub size: [u32; 2],
}

impl CostCounters {
    /// Starts from what the CPU draws itself, given for each entry of the world's table.
    pub fn start_from(&self, graph: &mut Graph, drawn: &[ModelCounts]) -> Result<()> {
        let mut by_owner = vec![ModelCounts::default(); self.owner_ids.len()];
        for (owner, drawn) in self.owner_ids.iter().zip(drawn) {
            by_owner[owner.index() as usize].instances += drawn.instances;
            by_owner[owner.index() as usize].triangles += drawn.triangles;
        }
        graph.upload(UPLOAD, &self.counts, &[Span { first: 0, values: &by_owner }])?;
        Ok(())
    }

    pub fn count_pixels(&self, graph: &mut Graph, scene: &Scene, picture: CountedPicture) -> Result<Buffer<u32>> {
        let CountedPicture { identities, drawn_size, size } = picture;
        let pixels = graph.buffer("models' pixels", self.counts.len())?;
        graph.clear("clear", &pixels);
        let pass = CountPixels {
            size,
            drawn_size,
            identities: identities.read(),
            slot_models: scene.models.clone(),
            owners: self.owners.read(),
            pixels: pixels.atomic(),
        };
        graph.compute("count pixels", Over::items(size[0].div_ceil(COUNTED_RUN) * size[1]), &pass)?;
        Ok(pixels)
    }

    /// Of the models that cost anything.
    pub fn costs(&self, counts: &[ModelCounts], pixels: &[u32]) -> Vec<ModelCost> {
        let mut costs = Vec::new();
        for ((&model, counts), &pixels) in self.owner_ids.iter().zip(counts).zip(pixels) {
            if pixels > 0 || *counts != ModelCounts::default() {
                let &ModelCounts { instances, triangles, shadow_triangles } = counts;
                costs.push(ModelCost { model, instances, triangles, pixels: pixels.into(), shadow_triangles });
            }
        }
        costs
    }
}
