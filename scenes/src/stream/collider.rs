//! What a player bumps into. It reads the scene itself, so hiding, detail and streaming change nothing.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use gleaner_assets::{Bvh, Cooker, TextureOptions, is_foliage};
use rustc_hash::FxHashMap;

use super::budget::ModelSizes;
use super::selector::{ParcelSelector, Request};
use crate::area::Area;
use crate::catalog::{Catalog, Content, Detail};
use crate::error::LoadError;
use crate::hierarchy::{Hierarchy, Refinement, TileFacts};

/// Instances are gathered this far around a ray's origin, and again when a ray starts half as far from there.
const GATHERED_METRES: f64 = 12.0;

/// The solid instances of a scene at rest: all but foliage, and what sways or moves.
pub struct Collider {
    catalog: Arc<Catalog>,
    sizes: Arc<ModelSizes>,
    /// By model; nothing for one that is not solid.
    shapes: FxHashMap<u32, Option<Arc<Bvh>>>,
    center: Option<DVec2>,
    near: Vec<Solid>,
}

struct Solid {
    shape: Arc<Bvh>,
    model_from_world: DAffine3,
}

impl Collider {
    pub(super) fn new(catalog: Arc<Catalog>, sizes: Arc<ModelSizes>) -> Self {
        Self { catalog, sizes, shapes: FxHashMap::default(), center: None, near: Vec::new() }
    }

    /// How many `direction`s from `origin` the first solid is, if fewer than `limit`. It looks 6 m sideways at least.
    pub fn cast(&mut self, origin: DVec3, direction: DVec3, limit: f64) -> Result<Option<f64>, LoadError> {
        if self.center.is_none_or(|center| center.distance(origin.xz()) > GATHERED_METRES / 2.0) {
            self.gather(origin.xz())?;
        }
        let hits = self.near.iter().filter_map(|Solid { shape, model_from_world }| {
            let origin = model_from_world.transform_point3(origin).as_vec3();
            let direction = model_from_world.transform_vector3(direction).as_vec3();
            shape.cast(origin, direction, limit as f32)
        });
        Ok(hits.min_by(f32::total_cmp).map(f64::from))
    }

    fn gather(&mut self, eye: DVec2) -> Result<(), LoadError> {
        let request = Request {
            eye: eye.extend(0.0).xzy(),
            far_error: None,
            load_metres: GATHERED_METRES,
            unload_metres: GATHERED_METRES,
            memory_bytes: u64::MAX,
            sizes_known: 0,
        };
        self.center = Some(eye);
        self.near = Vec::new();
        let catalog = self.catalog.clone();
        let parcels = ParcelSelector::new(catalog.clone(), self.sizes.clone()).select(&request).added;
        for tiled in &catalog.generated.tiled {
            self.gather_tiles(&*tiled.hierarchy, eye);
        }
        // Streaming warns of those that are damaged.
        for record in parcels.iter().flat_map(|parcel| catalog.parcel(parcel.tile, &parcel.entry)).flatten() {
            let model = &catalog.manifest.models[record.model as usize];
            let world_from_model = record.transform.matrix();
            let center = world_from_model.transform_point3(model.center.as_dvec3()).xz();
            let reach = (world_from_model.matrix3.abs() * model.half_size.as_dvec3()).xz();
            let is_at_rest = model.sway == 0.0 && model.attachments.motion.is_none();
            if !is_at_rest || Area::around(center, reach).distance(eye) > GATHERED_METRES {
                continue;
            }
            let model_from_world = world_from_model.inverse();
            if model_from_world.is_finite()
                && let Some(shape) = self.shape(record.model)?
            {
                self.near.push(Solid { shape, model_from_world });
            }
        }
        Ok(())
    }

    /// At full detail. Streaming warns of those that cannot be read.
    fn gather_tiles(&mut self, hierarchy: &dyn Hierarchy, eye: DVec2) {
        let is_near = |tile: &TileFacts| Area::under(tile.bounds).distance(eye) <= GATHERED_METRES;
        let mut stack = vec![hierarchy.root()];
        while let Some(tile) = stack.pop() {
            let children = hierarchy.children(&tile).unwrap_or_default();
            let is_drawn = tile.has_content && (children.is_empty() || tile.refinement == Refinement::Add);
            let content = is_drawn.then(|| hierarchy.content(&tile).ok()).flatten().unwrap_or_default();
            for part in content.meshes {
                let shape = Arc::new(Bvh::new(part.mesh.positions()));
                let inverses =
                    part.copies.iter().map(|copy| copy.transform.matrix().inverse()).filter(DAffine3::is_finite);
                self.near.extend(inverses.map(|model_from_world| Solid { shape: shape.clone(), model_from_world }));
            }
            stack.extend(children.into_iter().filter(is_near));
        }
    }

    fn shape(&mut self, model: u32) -> Result<Option<Arc<Bvh>>, LoadError> {
        if !self.shapes.contains_key(&model) {
            let cooker = Cooker::new(None, TextureOptions::PLAIN);
            let shape = match self.catalog.content(model as usize, Detail::Regular, &cooker)? {
                Content::Authored(mesh) => (!is_foliage(&mesh)).then(|| Bvh::new(mesh.positions())),
                // The renderer warns of pages that are damaged.
                Content::Cooked(model) if model.is_foliage() => None,
                Content::Cooked(model) => model.positions().ok().map(|positions| Bvh::new(positions.into_iter())),
            };
            self.shapes.insert(model, shape.map(Arc::new));
        }
        Ok(self.shapes[&model].clone())
    }
}
