//! Works out a blueprint's manifest.

use glam::Vec3;
use gleaner_assets::Bounds;
use rustc_hash::FxHashMap;

use super::manifest::{Manifest, MeshFacts, ModelFacts};
use crate::blueprint::{AuthoredModel, Blueprint};
use crate::shelf::MeshSummary;

pub(super) fn manifest_of(blueprint: &Blueprint) -> Manifest {
    let mut images = Images::default();
    let mut models: Vec<ModelFacts> = blueprint.models.iter().map(|model| model_facts(model, &mut images)).collect();
    for placement in &blueprint.placements {
        models[placement.model].instances += 1;
    }
    Manifest {
        bounds: blueprint.bounds(),
        models,
        image_bytes: images.bytes,
        warnings: blueprint.warnings.clone(),
        lints: blueprint.lints.clone(),
        nodes: blueprint.placements.len() as u32,
        sections: Vec::new(),
        environment: blueprint.environment.clone(),
    }
}

/// The distinct images that have been met so far.
#[derive(Default)]
struct Images {
    indices: FxHashMap<u128, u32>,
    bytes: Vec<u64>,
}

impl Images {
    fn index_of(&mut self, digest: u128, bytes: u64) -> u32 {
        *self.indices.entry(digest).or_insert_with(|| {
            self.bytes.push(bytes);
            self.bytes.len() as u32 - 1
        })
    }
}

fn model_facts(model: &AuthoredModel, images: &mut Images) -> ModelFacts {
    let versions = [&model.mesh].into_iter().chain(&model.low_detail);
    let mut bounds = Bounds::of(versions.flat_map(|mesh| mesh.positions()));
    if bounds.is_empty() {
        bounds = Bounds::of([Vec3::ZERO]);
    }
    let regular = model.shelved.as_ref().map_or_else(|| MeshSummary::of(&model.mesh), |mesh| mesh.summary.clone());
    ModelFacts {
        name: model.name.clone(),
        instances: 0,
        families: model.families.clone(),
        sway: model.sway,
        always_in_range: model.always_in_range,
        attachments: model.attachments.clone(),
        center: bounds.center(),
        half_size: bounds.half_size(),
        regular: mesh_facts(regular, images),
        low_detail: model.low_detail.as_ref().map(|mesh| mesh_facts(MeshSummary::of(mesh), images)),
    }
}

fn mesh_facts(summary: MeshSummary, images: &mut Images) -> MeshFacts {
    let MeshSummary { triangles, source_primitives, merged_primitives, image_bytes } = summary;
    let mut used: Vec<u32> = image_bytes.into_iter().map(|(digest, bytes)| images.index_of(digest, bytes)).collect();
    used.sort_unstable();
    MeshFacts { triangles, source_primitives, merged_primitives, images: used }
}
