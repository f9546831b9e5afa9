//! Keeps a world's far field: its proxies, each model's range, and the edits that the proxies must leave out.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use gleaner_assets::Cooker;
use gleaner_jobs::{Job, Jobs};
use gleaner_layout::CELL_SIZE;
use gleaner_world::{Departure, World, split_position};
use rustc_hash::FxHashSet;

use super::model_loader::ModelLoader;
use super::options::Streaming;
use super::parcel_loader::ParcelLoader;
use super::proxy_tiles::ProxyTiles;
use super::refiner::{Demand, Refiner, Stage};
use super::selector::LOAD_MARGIN;
use crate::area::Area;
use crate::catalog::{Catalog, InstanceRecord, USUAL_PIXEL};
use crate::error::LoadError;

/// With no error allowed, ranges are as long as memory allows. They are still in proportion to the models' sizes.
const LEAST_RANGE_ERROR: f64 = 1e-7;
/// Proxies reach all around the eye, so they get no finer than this however far a camera zooms in.
const LEAST_PROXY_ERROR: f64 = USUAL_PIXEL / 1.5;

enum Proxies {
    Unprepared,
    Preparing(Job<ProxyTiles>),
    Ready(Box<Refiner<ProxyTiles>>),
    /// The failure has been reported.
    Failed,
}

/// What is known to be loaded of the instances that have proxies.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    /// Where the selection in force was made.
    pub eye: DVec3,
    pub error_per_metre: f64,
    /// The share of their ranges that it reaches to, if it ran out of room.
    pub cut_short_at: Option<f64>,
}

pub(super) struct FarFieldLoader {
    catalog: Arc<Catalog>,
    cooker: Arc<Cooker>,
    jobs: Jobs,
    proxies: Proxies,
}

impl FarFieldLoader {
    pub fn new(catalog: Arc<Catalog>, cooker: Arc<Cooker>, jobs: Jobs) -> Self {
        Self { catalog, cooker, jobs, proxies: Proxies::Unprepared }
    }

    /// The error that the models' ranges follow from, if there is to be a far field.
    pub fn error_for(&self, limits: &Streaming) -> Option<f64> {
        let Catalog { merging, generated, .. } = &*self.catalog;
        let is_needed = limits.load_distance.is_infinite() && limits.error_per_metre > 0.0;
        let is_usual = merging.is_asked_for || merging.is_usual && is_needed;
        let is_wanted = !generated.scatters.is_empty() || limits.far_field.unwrap_or(is_usual);
        (is_wanted && !merging.models.is_empty()).then(|| f64::from(limits.error_per_metre).max(LEAST_RANGE_ERROR))
    }

    pub fn missing(&self) -> u64 {
        match &self.proxies {
            Proxies::Ready(refiner) => refiner.missing(),
            Proxies::Preparing(_) => 1,
            Proxies::Unprepared | Proxies::Failed => 0,
        }
    }

    /// Takes the instances that have been edited since the last step out of the scene and its proxies.
    pub fn follow_edits(&mut self, world: &mut World, models: &ModelLoader, parcels: &mut ParcelLoader) {
        let departures = world.take_departures();
        if departures.is_empty() {
            return;
        }
        let indices = models.indices();
        let mut cells = FxHashSet::default();
        for Departure { handle, instance } in departures {
            let Some(&model) = indices.get(&instance.model) else { continue };
            self.catalog.edits.add(InstanceRecord { model, id: instance.id, transform: instance.transform });
            parcels.keep(handle);
            cells.insert(split_position(instance.transform.position).0.xz());
        }
        if let Proxies::Ready(refiner) = &mut self.proxies {
            let side = f64::from(CELL_SIZE);
            cells.iter().for_each(|cell| refiner.outdate(Area::around(cell.as_dvec2() * side, DVec2::splat(side))));
        }
    }

    /// Keeps the proxies for a demand, or takes them away if there is none. Returns whether all is done.
    pub fn step(&mut self, stage: &mut Stage, demand: Option<Demand>) -> Result<bool, LoadError> {
        let refused = |error| self.catalog.refused(error);
        let Some(demand) = demand else {
            if let Proxies::Ready(refiner) = &mut self.proxies {
                refiner.clear(stage.world).map_err(refused)?;
            }
            return Ok(true);
        };
        self.prepare(stage)?;
        let demand = Demand { error_per_metre: demand.error_per_metre.max(LEAST_PROXY_ERROR), ..demand };
        match &mut self.proxies {
            Proxies::Ready(refiner) => refiner.step(stage, demand).map_err(|error| self.catalog.refused(error)),
            Proxies::Unprepared | Proxies::Preparing(_) => Ok(false),
            Proxies::Failed => Ok(true),
        }
    }

    /// Gives each model its range, or as much of that as its instances are loaded to. Proxies draw the rest.
    pub fn set_ranges(&self, world: &mut World, eye: DVec3, loaded: Option<Loaded>, sources: Sources) {
        let Sources { models, parcels } = sources;
        let merging = &self.catalog.merging;
        let mut ranges = vec![0.0; merging.models.len()];
        if let Some(Loaded { eye: selected_at, error_per_metre, cut_short_at }) = loaded {
            let share = cut_short_at.map_or(LOAD_MARGIN, |share| share.min(LOAD_MARGIN));
            for (range, (_, merged)) in ranges.iter_mut().zip(merging.iter()) {
                let whole = merged.range(error_per_metre);
                *range = (whole * share - eye.distance(selected_at)).clamp(0.0, whole);
            }
        }
        for parcel in parcels.on_their_way() {
            let distance = parcel.distance(eye);
            for merged in parcel.entry.models.iter().filter_map(|&model| merging.get(model)) {
                ranges[merged.look as usize] = ranges[merged.look as usize].min(distance);
            }
        }
        for (&model, range) in merging.models.iter().zip(ranges) {
            world.far_field_mut().set_range(models.id(model), range as f32);
        }
    }

    fn prepare(&mut self, stage: &mut Stage) -> Result<(), LoadError> {
        self.proxies = match std::mem::replace(&mut self.proxies, Proxies::Failed) {
            Proxies::Unprepared => {
                let catalog = self.catalog.clone();
                let cooker = self.cooker.clone();
                let job = self.jobs.job("preparing the far field").priority(i64::MAX);
                Proxies::Preparing(job.spawn(move |_| Ok(ProxyTiles::prepare(catalog, &cooker)?)))
            }
            Proxies::Preparing(job) if job.has_ended() => {
                let tiles = job.wait().map_err(|error| self.catalog.job_failed(error))?;
                for (&model, look) in self.catalog.merging.models.iter().zip(&tiles.looks) {
                    stage.world.far_field_mut().add_model(stage.models.id(model), look.clone());
                }
                Proxies::Ready(Box::new(Refiner::new(tiles, self.jobs.clone())))
            }
            unchanged => unchanged,
        };
        Ok(())
    }
}

/// What loads the single instances.
pub(super) struct Sources<'a> {
    pub models: &'a ModelLoader,
    pub parcels: &'a ParcelLoader,
}
