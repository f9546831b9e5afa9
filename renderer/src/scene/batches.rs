//! What the CPU has chosen: slots for the GPU to go on with, or indexed draws of whole meshes at full detail.

use glam::{DVec3, Vec3Swizzles};
use gleaner_assets::Model;
use gleaner_layout::{self as layout, Batch, Cluster, LightRule, NO_PART, Piece, VisibleCluster};
use gleaner_world::{DrawnModel, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Growing;
use super::geometry::Geometry;
use crate::gpu::Commands;
use crate::lists::Lists;
use crate::{Draws, Plan, Result};

/// The opaque, or the alpha-tested, clusters of one mesh.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    pub first_index: u32,
    pub index_count: u32,
    pub clusters: u32,
    first_template: u32,
}

/// One instanced draw.
pub(crate) struct Call {
    pub shape: Shape,
    pub masked: bool,
    pub first_cluster: u32,
    pub instances: u32,
}

#[derive(Default)]
pub(crate) struct Batches {
    /// Slots, or else [`Piece`]s, and how many.
    pub chosen: (Growing, u32),
    pub table: Growing,
    pub indices: Growing,
    pub templates: Growing,
    /// The opaque ones first.
    pub calls: Vec<Call>,
    pub clusters: u32,
    pub instances: u64,
    pub triangles: u64,
    /// By digest. Empty if the models have changed.
    shapes: FxHashMap<u128, [Shape; 2]>,
    /// What the calls were made for: each slot, with twice its model's index, plus one if it is light.
    versions: Option<Vec<[u32; 2]>>,
}

impl Batches {
    pub fn forget_models(&mut self) {
        (self.shapes, self.versions) = Default::default();
    }

    /// Calls are made anew only if the choice has changed, as a renderer of static batches would have it.
    pub(super) fn prepare(
        &mut self,
        commands: &mut Commands,
        (world, geometry): (&World, &Geometry),
        plan: &Plan,
        light: &LightChoice,
        lists: &mut Lists,
    ) -> Result<()> {
        let slot_count = world.slots().ids.len() as u32;
        let slots: Vec<u32> = match &plan.selection {
            Some(selection) => selection.0.iter().copied().filter(|&slot| slot < slot_count).collect(),
            None if plan.draws == Draws::Indirect => return Ok(()),
            None => (0..slot_count).collect(),
        };
        if plan.draws == Draws::Indirect {
            (self.versions, self.chosen.1) = (None, slots.len() as u32);
            return self.chosen.0.write(commands, &slots).map(drop);
        }
        let versions = light.versions(world, slots);
        self.versions.take_if(|old| *old != versions);
        if self.versions.is_none() {
            if self.shapes.is_empty() {
                self.upload_shapes(commands, world, geometry)?;
            }
            self.gather(commands, world, &versions, lists)?;
            self.versions = Some(versions);
        }
        lists.require(layout::LIST_DRAWS, self.chosen.1.into())?;
        lists.require(layout::LIST_CLUSTERS, self.clusters.into())
    }

    fn upload_shapes(&mut self, commands: &mut Commands, world: &World, geometry: &Geometry) -> Result<()> {
        let (mut indices, mut templates) = (Vec::new(), Vec::new());
        let models =
            world.model_table().entries().iter().flat_map(|entry| entry.regular.iter().chain(&entry.low_detail));
        for model in models.flat_map(|model| model.parts().iter().chain([model])) {
            let shape =
                |masked: bool| append_shape(model, geometry.offset(model), masked, &mut indices, &mut templates);
            self.shapes.entry(model.digest()).or_insert_with(|| [false, true].map(shape));
        }
        self.indices.write(commands, &indices).and(self.templates.write(commands, &templates)).map(drop)
    }

    fn gather(
        &mut self,
        commands: &mut Commands,
        world: &World,
        versions: &[[u32; 2]],
        lists: &mut Lists,
    ) -> Result<()> {
        let mut sorted = versions.to_vec();
        sorted.sort_unstable_by_key(|&[slot, version]| (version, slot));
        let (mut by_mesh, mut count) = (FxHashMap::<u128, Vec<Piece>>::default(), 0);
        for group in sorted.chunk_by(|a, b| a[1] == b[1]) {
            let (entry, light) = (&world.model_table().entries()[group[0][1] as usize / 2], group[0][1] % 2);
            let Some(model) = [&entry.regular, &entry.low_detail][light as usize] else { continue };
            let header = model.header();
            let parts: &[layout::Part] = records(model, header.parts, header.part_count);
            let meshes = (0..).zip(parts).map(|(index, part)| (index, &model.parts()[part.model as usize]));
            for (part, mesh) in meshes.chain((header.cluster_count > 0).then_some((NO_PART, model))) {
                count += group.len() as u64;
                lists.require(layout::LIST_DRAWS, count)?;
                let pieces = group.iter().map(|&[slot, _]| Piece { slot, part: part | light << 31 });
                by_mesh.entry(mesh.digest()).or_default().extend(pieces);
            }
        }
        let (mut table, mut clusters) = (Vec::new(), 0);
        (self.calls, self.instances, self.triangles) = (Vec::new(), versions.len() as u64, 0);
        for masked in [false, true] {
            let mut first_piece = 0;
            for (digest, pieces) in &by_mesh {
                let (shape, instances) = (self.shapes[digest][usize::from(masked)], pieces.len() as u32);
                if shape.clusters > 0 {
                    let Shape { first_template, clusters: template_count, .. } = shape;
                    table.push(Batch { first_cluster: clusters as u32, first_piece, first_template, template_count });
                    self.calls.push(Call { shape, masked, first_cluster: clusters as u32, instances });
                    clusters += u64::from(shape.clusters) * u64::from(instances);
                    self.triangles += u64::from(shape.index_count / 3) * u64::from(instances);
                }
                first_piece += instances;
            }
        }
        lists.require(layout::LIST_CLUSTERS, clusters)?;
        (self.clusters, self.chosen.1) = (clusters as u32, count as u32);
        let pieces: Vec<Piece> = by_mesh.into_values().flatten().collect();
        self.chosen.0.write(commands, &pieces).and(self.table.write(commands, &table)).map(drop)
    }
}

fn records<T: bytemuck::Pod>(model: &Model, offset: u32, count: u32) -> &[T] {
    bytemuck::cast_slice(&model.words()[offset as usize..][..count as usize * layout::words_of::<T>()])
}

/// An index names a corner: three times the triangle's payload within the mesh, plus 0, 1 or 2. A triangle's first
/// index must be its own, since that carries the payload. The other two reuse a corner that was shaded before.
fn append_shape(
    model: &Model,
    offset: u32,
    masked: bool,
    indices: &mut Vec<u32>,
    templates: &mut Vec<VisibleCluster>,
) -> Shape {
    let (first_index, first_template) = (indices.len() as u32, templates.len() as u32);
    let clusters: &[Cluster] = records(model, model.header().clusters, model.header().cluster_count);
    let finest =
        clusters.iter().filter(|cluster| cluster.error == 0.0 && (cluster.shape & layout::MASKED != 0) == masked);
    for (place, &Cluster { geometry, shape, material, .. }) in (0u32..).zip(finest) {
        templates.push(VisibleCluster { draw: 0, geometry: offset + geometry, shape, material: offset + material });
        let mut named = [None; layout::CLUSTER_VERTICES as usize];
        for (triangle, word) in (0..).zip(records::<u32>(model, geometry + 4 * (shape & 255), shape >> 8 & 255)) {
            for (corner, vertex) in (0..3).zip(word.to_le_bytes()) {
                let known = &mut named[usize::from(vertex)];
                known.take_if(|_| corner == 0);
                indices.push(*known.get_or_insert((place << 7 | triangle) * 3 + corner));
            }
        }
    }
    Shape {
        first_index,
        first_template,
        index_count: indices.len() as u32 - first_index,
        clusters: templates.len() as u32 - first_template,
    }
}

/// The CPU's version of the rule by which the GPU turns a model light.
pub(crate) struct LightChoice {
    pub eye: DVec3,
    pub rule: LightRule,
    pub by_square: bool,
}

impl LightChoice {
    fn versions(&self, world: &World, slots: Vec<u32>) -> Vec<[u32; 2]> {
        // Whether it is near, and its model with its square.
        let locate = |slot: u32| {
            let DrawnModel { id: model, entry } =
                world.drawn_model(slot).filter(|model| model.entry.low_detail.is_some())?;
            let origin = (world.slot_bounds(slot, entry).origin - self.eye).xz().as_vec2();
            let square = ((origin + glam::Vec2::from(self.rule.eye)) / self.rule.square_size).floor().as_ivec2();
            Some((origin.length() <= self.rule.distance, (model, square)))
        };
        let everywhere = (0..world.slots().ids.len() as u32).take_while(|_| self.by_square);
        let near_squares: FxHashSet<_> =
            everywhere.filter_map(locate).filter(|found| found.0).map(|found| found.1).collect();
        let is_light = |slot: u32| {
            self.rule.distance < f32::MAX
                && locate(slot).is_some_and(|(near, square)| !near && !near_squares.contains(&square))
        };
        let version = |slot: u32| {
            let model = world.drawn_model(slot)?.id;
            Some([slot, 2 * model.index() + u32::from(is_light(slot))])
        };
        slots.into_iter().filter_map(version).collect()
    }
}
