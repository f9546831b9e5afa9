//! Works out a blueprint's manifest.

use std::sync::Arc;

use glam::Vec3;
use gleaner_assets::{Bounds, Image, Mesh};
use rustc_hash::FxHashMap;

use super::manifest::{Manifest, MeshFacts, ModelFacts};
use crate::blueprint::{AuthoredModel, Blueprint};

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
        environment: blueprint.environment.clone(),
    }
}

/// The distinct images that have been met so far.
#[derive(Default)]
struct Images {
    indices: FxHashMap<Arc<Image>, u32>,
    bytes: Vec<u64>,
}

impl Images {
    fn index_of(&mut self, image: Arc<Image>) -> u32 {
        *self.indices.entry(image).or_insert_with_key(|image| {
            self.bytes.push(image.bytes());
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
    ModelFacts {
        name: model.name.clone(),
        instances: 0,
        families: model.families.clone(),
        sway: model.sway,
        always_in_range: model.always_in_range,
        attachments: model.attachments.clone(),
        center: bounds.center(),
        half_size: bounds.half_size(),
        regular: mesh_facts(&model.mesh, images),
        low_detail: model.low_detail.as_ref().map(|mesh| mesh_facts(mesh, images)),
    }
}

fn mesh_facts(mesh: &Mesh, images: &mut Images) -> MeshFacts {
    let mut used: Vec<u32> = mesh.textures().into_iter().map(|texture| images.index_of(texture.image)).collect();
    used.sort_unstable();
    used.dedup();
    let in_parts: usize = mesh.parts().iter().map(|part| part.mesh.source_primitives()).sum();
    MeshFacts {
        triangles: mesh.triangle_count(),
        source_primitives: mesh.source_primitives() + in_parts,
        merged_primitives: mesh.materials().count(),
        images: used,
    }
}
