//! One step of streaming: take the last selection, start the next, and load and unload within the budgets.

use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use gleaner_assets::{Cause, Cooker, LoadErrorKind};
use gleaner_jobs::{Job, Jobs};
use gleaner_world::{InstanceHandle, Paging, Transform, World};
use rustc_hash::FxHashSet;

use super::budget::UploadBudget;
use super::collider::Collider;
use super::far_field::{FarFieldLoader, Loaded, Sources};
use super::mesh_tiles::MeshTiles;
use super::model_loader::ModelLoader;
use super::options::{Pace, Streaming};
use super::parcel_loader::ParcelLoader;
use super::refiner::{self, Demand, Refiner, Stage};
use super::selector::{ParcelSelector, Request, ResidencyChange};
use crate::catalog::{Catalog, Tiled};
use crate::error::LoadError;
use crate::options::Progress;

const READER_THREADS: usize = 2;
/// Between frames, the eye may stray from where the selection was made by this share of the load distance.
const LEEWAY_SHARE: f64 = 0.01;
const MOST_LEEWAY_METRES: f64 = 16.0;
/// Likewise, by this share of the shortest range of a model that has proxies.
const RANGE_LEEWAY_SHARE: f64 = 0.02;
/// A tileset is refined where its error would be this many times what is allowed of a model. Its errors are stated far
/// more cautiously, and this is what its format's viewers usually allow.
const TILESET_ERROR_FACTOR: f64 = 16.0;
/// Proxies, and each terrain or tileset, take at most one part in so many of the memory budget.
const BUDGET_PARTS: u64 = 4;

/// A selection that is being made. The job has the selector, and hands it back.
struct PendingSelection {
    request: Request,
    job: Job<(ParcelSelector, ResidencyChange)>,
}

/// The selection that is in force.
#[derive(Clone, Copy)]
struct Selection {
    request: Request,
    is_whole_scene: bool,
    memory_horizon: Option<f64>,
    cut_short_at: Option<f64>,
}

impl Selection {
    /// Whether it will do for another request.
    fn serves(&self, request: Request, pace: Pace, catalog: &Catalog) -> bool {
        let ranges =
            request.far_error.iter().flat_map(|&error| catalog.merging.iter().map(move |(_, it)| it.range(error)));
        let most_leeway = ranges.map(|range| range * RANGE_LEEWAY_SHARE).fold(MOST_LEEWAY_METRES, f64::min);
        let leeway = match pace {
            Pace::Frame => (request.load_metres * LEEWAY_SHARE).min(most_leeway),
            Pace::Blocking => 0.0,
        };
        let only_the_eye_differs = Request { eye: request.eye, ..self.request } == request;
        let suits_any_eye = self.is_whole_scene && request.load_metres.is_infinite() && request.far_error.is_none();
        only_the_eye_differs && (suits_any_eye || self.request.eye.distance(request.eye) <= leeway)
    }
}

/// A terrain or a tileset.
struct TiledContent {
    refiner: Refiner<MeshTiles>,
    is_terrain: bool,
}

pub(crate) struct Streamer {
    pub catalog: Arc<Catalog>,
    models: ModelLoader,
    parcels: ParcelLoader,
    far_field: FarFieldLoader,
    tiled: Vec<TiledContent>,
    /// Those that have been given. A tile may be loaded again and again.
    tile_warnings: FxHashSet<String>,
    /// Apart from the cooks, so that nothing here waits for a model.
    readers: Jobs,
    /// It is away while a selection is pending.
    selector: Option<ParcelSelector>,
    pending: Option<PendingSelection>,
    selection: Option<Selection>,
    has_warned_of_memory: bool,
}

impl Streamer {
    pub fn new(catalog: Catalog, cooker: Cooker, world: &mut World) -> Result<Self, LoadError> {
        let pool = |name: &'static str, threads: usize| {
            Jobs::in_background(name, threads)
                .map_err(|error| catalog.error(Cause::new(LoadErrorKind::Internal, error)))
        };
        let readers = pool("reader", READER_THREADS)?;
        let cooks = pool("cook", Jobs::ALL_CORES)?;
        let catalog = Arc::new(catalog);
        let cooker = Arc::new(cooker);
        let models = ModelLoader::new(catalog.clone(), cooker.clone(), cooks.clone(), world)?;
        let refined = |Tiled { hierarchy, is_terrain, .. }: &Tiled| TiledContent {
            refiner: Refiner::new(MeshTiles { hierarchy: hierarchy.clone(), cooker: cooker.clone() }, cooks.clone()),
            is_terrain: *is_terrain,
        };
        Ok(Self {
            tiled: catalog.generated.tiled.iter().map(refined).collect(),
            tile_warnings: catalog.manifest.warnings.iter().cloned().collect(),
            far_field: FarFieldLoader::new(catalog.clone(), cooker, cooks),
            parcels: ParcelLoader::new(catalog.clone(), readers.clone()),
            selector: Some(ParcelSelector::new(catalog.clone(), models.sizes.clone())),
            catalog,
            models,
            readers,
            pending: None,
            selection: None,
            has_warned_of_memory: false,
        })
    }

    /// Returns whether all that should be loaded is, and nothing else.
    pub fn step(
        &mut self,
        world: &mut World,
        eye: DVec3,
        limits: &Streaming,
        pace: Pace,
        warnings: &mut Vec<String>,
    ) -> Result<bool, LoadError> {
        let is_a_length = |value: f32| (0.0..=f32::INFINITY).contains(&value);
        if !(eye.is_finite() && is_a_length(limits.load_distance) && is_a_length(limits.error_per_metre)) {
            let message = "the eye must be finite, and the load distance and the error numbers that are not negative";
            return Err(self.catalog.error(Cause::new(LoadErrorKind::InvalidOptions, message)));
        }
        let model_allowance = pace.allowance(limits.model_bytes_per_frame).max(1);
        world.set_paging(Paging { memory_bytes: limits.memory_bytes, bytes_per_frame: model_allowance });
        self.far_field.follow_edits(world, &self.models, &mut self.parcels);
        self.take_selection(eye, pace)?;
        self.start_selection(eye, limits, pace);

        // Nothing is added until all that is leaving has gone, because the two share the budget.
        let mut budget = UploadBudget::of(pace.allowance(limits.instance_bytes_per_frame));
        self.parcels.remove(world, &mut budget);
        let sizes_counted = self.selection.map_or(0, |selection| selection.request.sizes_known);
        self.models.update(world, model_allowance, sizes_counted)?;
        // The models of the last parcels are looked at once more, in the step after those have arrived.
        let had_more_to_add = self.parcels.has_more_to_add();
        self.parcels.add(world, &mut self.models, &mut budget, pace, warnings)?;
        self.parcels.start_reads(pace);
        warnings.extend(self.memory_warning(limits));

        let is_refined = self.refine(world, eye, limits, pace, warnings)?;
        let is_busy = had_more_to_add || self.parcels.has_more_to_remove() || self.models.is_busy();
        Ok(is_refined && !is_busy && self.pending.is_none())
    }

    /// One step for all that comes in levels. Returns whether that is done.
    fn refine(
        &mut self,
        world: &mut World,
        eye: DVec3,
        limits: &Streaming,
        pace: Pace,
        warnings: &mut Vec<String>,
    ) -> Result<bool, LoadError> {
        let demand = Demand {
            eye,
            error_per_metre: limits.error_per_metre.into(),
            view_metres: limits.unload_distance.max(limits.load_distance).into(),
            memory_bytes: limits.memory_bytes / BUDGET_PARTS,
            pace,
        };
        let mut given = Vec::new();
        let mut stage = Stage { world, models: &self.models, warnings: &mut given };
        let mut is_done = self.far_field.step(&mut stage, self.parcels.has_far_field.then_some(demand))?;
        for TiledContent { refiner, is_terrain } in &mut self.tiled {
            let demand = match is_terrain {
                true => Demand { view_metres: f64::INFINITY, ..demand },
                false => Demand { error_per_metre: TILESET_ERROR_FACTOR * demand.error_per_metre, ..demand },
            };
            is_done &= refiner.step(&mut stage, demand).map_err(|error| self.catalog.refused(error))?;
            if is_done && refiner.is_coarsened() {
                let cause =
                    "not all of the tiles that the view needs fit, so they are coarser; --memory-budget makes room";
                stage.warnings.push(format!("{}: {cause}", self.catalog.path.display()));
            }
        }
        warnings.extend(given.into_iter().filter(|warning| self.tile_warnings.insert(warning.clone())));
        if self.parcels.has_far_field {
            let loaded = self.selection.and_then(|Selection { request, cut_short_at, .. }| {
                Some(Loaded { eye: request.eye, error_per_metre: request.far_error?, cut_short_at })
            });
            self.far_field.set_ranges(world, eye, loaded, Sources { models: &self.models, parcels: &self.parcels });
        }
        Ok(is_done)
    }

    fn missing_tiles(&self) -> u64 {
        self.far_field.missing() + self.tiled.iter().map(|tiled| tiled.refiner.missing()).sum::<u64>()
    }

    /// Blocks for a moment if there is nothing to do yet, and says how far loading has come.
    pub fn rest(&self) -> Progress {
        const MOMENT: Duration = Duration::from_millis(50);
        if self.missing_tiles() > 0 && !self.parcels.has_more_to_add() {
            std::thread::sleep(refiner::PAUSE);
        } else if self.models.is_busy() {
            // Each step looks at every model, and may start a selection. That must leave the cores to the cooks.
            std::thread::sleep(
                (Duration::from_micros(5) * self.catalog.manifest.models.len() as u32).clamp(MOMENT / 100, MOMENT),
            );
        } else if let Some(pending) = &self.pending {
            pending.job.ends_within(MOMENT);
        } else {
            self.parcels.wait_for_read(MOMENT);
        }
        if self.models.is_busy() || self.missing_tiles() > 0 { self.models.progress() } else { self.parcels.progress() }
    }

    /// The distance at which the memory ran out, if it did.
    pub fn memory_horizon(&self) -> Option<f64> {
        self.selection?.memory_horizon
    }

    /// A selection that is yet to come counts as one.
    pub fn missing_parcels(&self) -> u64 {
        self.parcels.missing().max(self.pending.is_some().into()) as u64 + self.missing_tiles()
    }

    /// Where the instances that move by themselves are at this time.
    pub fn moves_at(&self, world: &World, seconds: f64) -> Vec<(InstanceHandle, Transform)> {
        self.parcels.moves_at(world, seconds)
    }

    pub fn collider(&self) -> Collider {
        Collider::new(self.catalog.clone(), self.models.sizes.clone())
    }

    fn start_selection(&mut self, eye: DVec3, limits: &Streaming, pace: Pace) {
        let far_error = self.far_field.error_for(limits);
        let request = Request {
            // Without a far field, no height changes a selection.
            eye: if far_error.is_some() { eye } else { eye.with_y(0.0) },
            far_error,
            load_metres: limits.load_distance.into(),
            unload_metres: limits.unload_distance.max(limits.load_distance).into(),
            memory_bytes: limits.memory_bytes - far_error.map_or(0, |_| limits.memory_bytes / BUDGET_PARTS),
            // With no limit to the memory, no size can change the selection.
            sizes_known: if limits.memory_bytes == u64::MAX { u64::MAX } else { self.models.sizes.known() },
        };
        if self.selection.is_some_and(|selection| selection.serves(request, pace, &self.catalog)) {
            return;
        }
        let Some(mut selector) = self.selector.take() else { return };
        if std::mem::replace(&mut self.parcels.has_far_field, far_error.is_some()) != far_error.is_some() {
            // An instance is given its proxy as it is loaded.
            self.parcels.give_up_all(&mut self.models);
            selector = ParcelSelector::new(self.catalog.clone(), self.models.sizes.clone());
        }
        let job = self.readers.job("planning").priority(i64::MAX).spawn(move |_| {
            let change = selector.select(&request);
            Ok((selector, change))
        });
        self.pending = Some(PendingSelection { request, job });
    }

    fn take_selection(&mut self, eye: DVec3, pace: Pace) -> Result<(), LoadError> {
        let Some(PendingSelection { request, job }) = self.pending.take_if(|pending| pending.job.has_ended()) else {
            return Ok(());
        };
        let (selector, change) = job.wait().map_err(|error| self.catalog.job_failed(error))?;
        let ResidencyChange { added, dropped, memory_horizon, cut_short_at, is_whole_scene, fault } = change;
        self.selector = Some(selector);
        self.selection = Some(Selection { request, is_whole_scene, memory_horizon, cut_short_at });
        self.parcels.give_up(dropped, &mut self.models);
        self.parcels.want(added, eye, pace, &mut self.models);
        fault.map_or(Ok(()), |cause| Err(self.catalog.error(cause)))
    }

    /// It is given once, and only when the models' sizes are known: until then, the horizon means little.
    fn memory_warning(&mut self, limits: &Streaming) -> Option<String> {
        let selection = self.selection?;
        let metres = selection.memory_horizon?;
        let is_final = !self.models.is_busy() && selection.request.sizes_known >= self.models.sizes.known();
        if self.has_warned_of_memory || !is_final {
            return None;
        }
        self.has_warned_of_memory = true;
        let mebibytes = limits.memory_bytes as f64 / f64::from(1 << 20);
        Some(format!(
            "{}: the memory budget of {mebibytes:.0} MiB is full, so what lies beyond {metres:.0} m is left out; \
             --memory-budget makes room",
            self.catalog.path.display()
        ))
    }
}
