//! The GPU's copy of a world's far field.

use gleaner_gpu::{Graph, GrowingBuffer, Span};
use gleaner_layout::{Look, Node, Proxy, Surface};
use gleaner_shaders::far_field::{Looks, Proxies};
use gleaner_world::{FarModel, World};

use crate::error::Result;
use crate::residency::{Mirror, UPLOAD};

/// As a range, it says that a model's proxies are not drawn.
const HIDDEN: f32 = -1.0;

/// It follows one world.
pub(crate) struct FarFieldCopy {
    blocks: Mirror<Node>,
    proxies: Mirror<Proxy>,
    records: GrowingBuffer<Look>,
    points: GrowingBuffer<u32>,
    surfaces: GrowingBuffer<Surface>,
    /// A world only ever gains them.
    uploaded_looks: usize,
}

impl Default for FarFieldCopy {
    fn default() -> Self {
        Self {
            blocks: Mirror::new("proxies"),
            proxies: Mirror::new("proxies"),
            records: GrowingBuffer::new("looks"),
            points: GrowingBuffer::new("looks"),
            surfaces: GrowingBuffer::new("looks"),
            uploaded_looks: 0,
        }
    }
}

impl FarFieldCopy {
    /// Uploads what has changed. Returns the proxies, if the world shows any.
    pub fn update(&mut self, graph: &mut Graph, world: &World) -> Result<Option<Proxies>> {
        let field = world.far_field();
        if field.blocks.values().is_empty() {
            return Ok(None);
        }
        self.blocks.update(graph, &field.blocks)?;
        self.proxies.update(graph, &field.proxies)?;
        self.upload_looks(graph, field.models())?;
        if !field.is_shown() {
            return Ok(None);
        }
        Ok(Some(Proxies {
            blocks: self.blocks.read(),
            block_count: self.blocks.count(),
            proxies: self.proxies.read(),
            looks: Looks { records: self.records.read(), points: self.points.read(), surfaces: self.surfaces.read() },
            ranges: graph.stage("ranges of looks", &ranges(world))?.read(),
        }))
    }

    fn upload_looks(&mut self, graph: &mut Graph, models: &[FarModel]) -> Result<()> {
        for (index, model) in models.iter().enumerate().skip(self.uploaded_looks) {
            let place = Place { index, count: models.len() };
            place.upload(graph, &mut self.records, &[model.record()])?;
            place.upload(graph, &mut self.points, &model.look.points)?;
            place.upload(graph, &mut self.surfaces, &model.look.surfaces)?;
        }
        self.uploaded_looks = models.len();
        Ok(())
    }
}

/// Of one look among all.
#[derive(Clone, Copy)]
struct Place {
    index: usize,
    count: usize,
}

impl Place {
    /// Every look has as many `values`.
    fn upload<T: bytemuck::Pod>(self, graph: &mut Graph, to: &mut GrowingBuffer<T>, values: &[T]) -> Result<()> {
        let buffer = to.reserve(graph, UPLOAD, self.count * values.len())?;
        graph.upload(UPLOAD, &buffer, &[Span { first: self.index * values.len(), values }])?;
        Ok(())
    }
}

/// For each look, its model's range.
pub(super) fn ranges(world: &World) -> Vec<f32> {
    let table = world.model_table();
    let field = world.far_field();
    let range = |model: &FarModel| match table.get(model.id) {
        Ok(entry) if table.is_shown(entry) => field.ranges.values()[model.id.index() as usize],
        _ => HIDDEN,
    };
    field.models().iter().map(range).collect()
}
