//! Works out a blueprint's manifest.

use glam::{DVec3, Quat, Vec3};
use gleaner_assets::Bounds;
use rustc_hash::FxHashMap;

use super::generated::Generated;
use super::manifest::{Manifest, MeshFacts, ModelFacts, Typical};
use crate::blueprint::{AuthoredModel, Blueprint, Placement};
use crate::shelf::MeshSummary;

/// What is summed over a model's instances.
#[derive(Clone, Copy, Default)]
struct Census {
    instances: u64,
    squared_scales: DVec3,
    first_rotation: Option<Quat>,
}

impl Census {
    fn add(&mut self, instances: u64, squared_scale: DVec3, rotation: Quat) {
        self.instances += instances;
        self.squared_scales += squared_scale * instances.max(1) as f64;
        self.first_rotation.get_or_insert(rotation.normalize());
    }

    fn typical(&self) -> Option<Typical> {
        let scale = (self.squared_scales / self.instances.max(1) as f64).map(f64::sqrt).as_vec3();
        self.first_rotation.map(|rotation| Typical { scale, rotation }).filter(|_| scale.element_product().is_normal())
    }
}

pub(super) fn manifest_of(blueprint: &Blueprint, generated: &Generated) -> Manifest {
    let mut images = Images::default();
    let mut models: Vec<ModelFacts> = blueprint.models.iter().map(|model| model_facts(model, &mut images)).collect();
    let mut censuses = vec![Census::default(); models.len()];
    for Placement { model, transform, .. } in &blueprint.placements {
        censuses[*model].add(1, transform.scale.as_dvec3().powf(2.0), transform.rotation);
    }
    for scatter in &generated.scatters {
        let squared_scale = DVec3::splat(scatter.mean_squared_scale());
        censuses[scatter.rule.model].add(scatter.estimated_count(), squared_scale, Quat::IDENTITY);
        models[scatter.rule.model].is_scattered = true;
    }
    for (model, census) in models.iter_mut().zip(censuses) {
        model.instances = census.instances;
        model.typical = census.typical();
    }
    for tiled in &generated.tiled {
        let model = &mut models[tiled.model];
        model.is_tiled = true;
        model.instances = tiled.instances;
        model.regular.triangles = tiled.triangles;
        model.always_in_range |= tiled.is_terrain;
    }
    let placed = (!blueprint.placements.is_empty()).then(|| blueprint.bounds());
    let boxes = placed.into_iter().chain(generated.boxes(&models));
    let instances = models.iter().map(|model| model.instances).fold(0, u64::saturating_add);
    Manifest {
        bounds: boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]).unwrap_or_default(),
        models,
        image_bytes: images.bytes,
        warnings: blueprint.warnings.clone(),
        lints: blueprint.lints.clone(),
        nodes: if generated.is_empty() { instances as u32 } else { u32::MAX },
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
        typical: None,
        view_distance: model.view_distance,
        is_scattered: false,
        is_tiled: false,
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
