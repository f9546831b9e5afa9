//! What a player bumps into. It reads the scene itself, so hiding, detail and streaming change nothing.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use gleaner_assets::{Bvh, is_foliage};
use rustc_hash::FxHashMap;

use super::model_loader::Sizes;
use super::selector::{ParcelSelector, Request, distance};
use crate::catalog::Catalog;
use crate::error::LoadError;

/// Instances are gathered this far around a ray's origin, and again when a ray starts half as far from there.
const GATHERED_METRES: f64 = 12.0;

/// The solid instances of a scene at rest: all but foliage, and what sways or moves.
pub struct Collider {
    catalog: Arc<Catalog>,
    sizes: Arc<Sizes>,
    /// By model; nothing for one that is not solid.
    shapes: FxHashMap<u32, Option<Arc<Bvh>>>,
    center: Option<DVec2>,
    /// Each with the way from world space into its own.
    near: Vec<(Arc<Bvh>, DAffine3)>,
}

impl Collider {
    pub(super) fn new(catalog: Arc<Catalog>, sizes: Arc<Sizes>) -> Self {
        Self { catalog, sizes, shapes: FxHashMap::default(), center: None, near: Vec::new() }
    }

    /// How many `direction`s from `origin` the first solid is, if fewer than `limit`. It looks 6 m sideways at least.
    pub fn cast(&mut self, origin: DVec3, direction: DVec3, limit: f64) -> Result<Option<f64>, LoadError> {
        if self.center.is_none_or(|center| center.distance(origin.xz()) > GATHERED_METRES / 2.0) {
            self.gather(origin.xz())?;
        }
        let hits = self.near.iter().filter_map(|(shape, inwards)| {
            shape.cast(
                inwards.transform_point3(origin).as_vec3(),
                inwards.transform_vector3(direction).as_vec3(),
                limit as f32,
            )
        });
        Ok(hits.min_by(f32::total_cmp).map(f64::from))
    }

    fn gather(&mut self, eye: DVec2) -> Result<(), LoadError> {
        let request = Request { eye, load: GATHERED_METRES, unload: GATHERED_METRES, memory: u64::MAX, sizes_known: 0 };
        self.center = Some(eye);
        self.near = Vec::new();
        let parcels = ParcelSelector::new(self.catalog.clone(), self.sizes.clone()).select(&request).added;
        // Streaming warns of those that are damaged.
        for record in parcels.iter().flat_map(|parcel| self.catalog.parcel(parcel.tile, &parcel.entry)).flatten() {
            let model = &self.catalog.manifest.models[record.model as usize];
            let matrix = record.transform.matrix();
            let middle = matrix.transform_point3(model.center.as_dvec3()).xz();
            let reach = (matrix.matrix3.abs() * model.half_size.as_dvec3()).xz();
            if model.sway > 0.0
                || model.attachments.motion.is_some()
                || distance(eye, [middle - reach, middle + reach]) > GATHERED_METRES
            {
                continue;
            }
            if !self.shapes.contains_key(&record.model) {
                let mesh = self.catalog.mesh(record.model as usize, 0)?;
                self.shapes.insert(record.model, (!is_foliage(&mesh)).then(|| Arc::new(Bvh::new(mesh.positions()))));
            }
            self.near
                .extend(self.shapes[&record.model].clone().zip(Some(matrix.inverse()).filter(DAffine3::is_finite)));
        }
        Ok(())
    }
}
