//! Keeps the parcels near the eye in a world, and never makes a frame wait for them.
//!
//! Jobs plan, read and cook. The calling thread only takes what has ended, and adds or removes as much as one frame's
//! budget allows.

mod collider;
mod model_loader;
mod selector;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use glam::{DVec2, DVec3};
use gleaner_jobs::{Job, Jobs};
use gleaner_layout::{CHUNK_SLOTS, Node, TREE_LEVELS};
use gleaner_world::{Instance, InstanceHandle, Preset, Transform, World};
use rustc_hash::FxHashMap;

use crate::catalog::{Catalog, InstanceRecord};
use crate::config::Motion;
use crate::error::LoadError;
use crate::options::Progress;
pub use collider::Collider;
pub(crate) use model_loader::CookSettings;
use model_loader::ModelLoader;
use selector::{Key, Parcel, ParcelSelector, Request, ResidencyChange, distance};

/// One chunk's instances and its node.
const CHUNK_BYTES: u64 = 36 * CHUNK_SLOTS as u64 + size_of::<Node>() as u64;
/// The most that a change to one chunk can upload: that, the nodes above it, and an index for each value.
const CHUNK_UPLOAD_BYTES: u64 = (36 + 4 * 4) * CHUNK_SLOTS as u64 + (size_of::<Node>() as u64 + 4) * TREE_LEVELS as u64;
/// Parcels that are read ahead of their turn.
const READ_AHEAD: usize = 256;
/// Reads that one frame starts.
const READS_PER_FRAME: usize = 32;

/// How much of a scene is kept loaded, and how fast that may change. Distances are horizontal, to a parcel's bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Streaming {
    /// What is this near is loaded.
    pub load_distance: f32,
    /// What is loaded stays until it is farther than this.
    pub unload_distance: f32,
    /// What adding and removing instances may upload in a frame; 2 KiB at least.
    pub instance_bytes_per_frame: u64,
    /// The same for models and their textures, on average: each is uploaded whole, and later frames make up for it.
    pub model_bytes_per_frame: u64,
    /// GPU memory for instances, models and textures. What does not fit is left out or evicted, the farthest first.
    pub memory_bytes: u64,
}

impl Default for Streaming {
    fn default() -> Self {
        Preset::Max.into()
    }
}

impl From<Preset> for Streaming {
    fn from(preset: Preset) -> Self {
        Self {
            load_distance: preset.view_distance(),
            unload_distance: preset.unload_distance(),
            instance_bytes_per_frame: 128 << 10,
            model_bytes_per_frame: 4 << 20,
            memory_bytes: 1 << 30,
        }
    }
}

impl Streaming {
    /// Loads within `metres`, and unloads 30% farther out.
    pub fn within(metres: f32) -> Self {
        Self { load_distance: metres, unload_distance: metres * 1.3, ..Self::default() }
    }
}

/// Whether a frame is waiting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Nearest first, within the budgets.
    Frame,
    /// All at once, in the order of the index, which keeps neighbours together in the world's tree.
    Blocking,
}

/// A parcel that is being read or added.
struct Arrival {
    parcel: Parcel,
    read: Option<Job<Result<Vec<InstanceRecord>, String>>>,
    records: std::vec::IntoIter<InstanceRecord>,
    handles: Vec<InstanceHandle>,
}

/// An instance that moves by itself.
pub(crate) struct Mover {
    pub handle: InstanceHandle,
    pub motion: Motion,
    pub home: Transform,
    pub id: u32,
}

pub(crate) struct Streamer {
    /// Some may have been removed.
    pub movers: Vec<Mover>,
    pub catalog: Arc<Catalog>,
    models: ModelLoader,
    /// Apart from the cooks, so that nothing here waits for a model.
    readers: Jobs,
    /// It is away while it plans.
    selector: Option<ParcelSelector>,
    planning: Option<(Request, Job<(ParcelSelector, ResidencyChange)>)>,
    /// What the last plan was for, and whether it wanted the whole scene.
    planned: Option<(Request, bool)>,
    /// The next to be read is last.
    waiting: Vec<Parcel>,
    arriving: VecDeque<Arrival>,
    resident: FxHashMap<Key, Vec<InstanceHandle>>,
    leaving: Vec<InstanceHandle>,
    /// The distance at which the last plan ran out of memory.
    pub cut: Option<f64>,
    warned_of_memory: bool,
    /// The offsets of the parcels that have been found damaged.
    damaged: Vec<u64>,
}

impl Streamer {
    pub fn new(catalog: Catalog, cook_settings: CookSettings, world: &mut World) -> Result<Self, LoadError> {
        let pool = |name: &'static str, threads: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| name.into()).build();
            pool.map(Jobs::on).map_err(|error| catalog.error(error))
        };
        let readers = pool("reader", 2)?;
        let cooks = pool("cook", 0)?;
        let catalog = Arc::new(catalog);
        let models =
            ModelLoader::new(catalog.clone(), cook_settings, cooks, world).map_err(|error| catalog.error(error))?;
        let (planning, planned, waiting, arriving, resident, leaving, warned_of_memory, damaged) = Default::default();
        let selector = Some(ParcelSelector::new(catalog.clone(), models.sizes.clone()));
        Ok(Self {
            movers: Vec::new(),
            cut: None,
            catalog,
            models,
            readers,
            selector,
            planning,
            planned,
            waiting,
            arriving,
            resident,
            leaving,
            warned_of_memory,
            damaged,
        })
    }

    /// Returns whether all that should be loaded is, and nothing else.
    pub fn step(
        &mut self,
        world: &mut World,
        eye: DVec2,
        limits: &Streaming,
        pace: Pace,
        warnings: &mut Vec<String>,
    ) -> Result<bool, LoadError> {
        if !eye.is_finite() || !(0.0..=f32::INFINITY).contains(&limits.load_distance) {
            return Err(self
                .catalog
                .error("the eye must be finite, and the load distance a number that is not negative"));
        }
        self.take_plan(eye, pace)?;
        self.start_plan(eye, limits, pace);
        let paced = |bytes: u64| if pace == Pace::Frame { bytes } else { u64::MAX };
        let mut chunks = (paced(limits.instance_bytes_per_frame) / CHUNK_UPLOAD_BYTES).max(1);
        if !self.leaving.is_empty() {
            self.remove(world, &mut chunks);
            self.movers.retain(|mover| world.chunk_of(mover.handle).is_some());
        }
        let sizes_known = self.planned.map_or(0, |(request, _)| request.sizes_known);
        self.models.update(world, paced(limits.model_bytes_per_frame).max(1), sizes_known)?;
        let busy = !(self.arriving.is_empty() && self.waiting.is_empty());
        self.add(world, chunks, pace, warnings)?;
        self.start_reads(pace);
        // Until the models' sizes are known, a plan's cut means little.
        let sized = self.models.pending == 0
            && self
                .planned
                .is_some_and(|(request, _)| request.sizes_known >= self.models.sizes.known.load(Ordering::Acquire));
        if let Some(metres) = self.cut.filter(|_| sized && !std::mem::replace(&mut self.warned_of_memory, true)) {
            let budget = limits.memory_bytes as f64 / f64::from(1 << 20);
            let cause = format!(
                "the memory budget of {budget:.0} MiB is full, so what lies beyond {metres:.0} m is left out; \
                 --memory-budget or --max-texture-size makes room"
            );
            warnings.push(self.catalog.error(cause).to_string());
        }
        Ok(!busy && self.planning.is_none() && self.leaving.is_empty() && self.models.pending == 0)
    }

    pub fn collider(&self) -> Collider {
        Collider::new(self.catalog.clone(), self.models.sizes.clone())
    }

    /// Blocks for a moment if there is nothing to do yet, and says how far loading has come.
    pub fn rest(&self) -> Progress {
        const MOMENT: Duration = Duration::from_millis(50);
        if let Some((_, job)) = &self.planning {
            job.ends_within(MOMENT);
        } else if self.models.pending > 0 {
            std::thread::sleep(Duration::from_micros(500));
        } else if let Some(job) = self.arriving.front().and_then(|arrival| arrival.read.as_ref()) {
            job.ends_within(MOMENT);
        }
        let placing = (self.resident.len(), self.resident.len() + self.arriving.len() + self.waiting.len());
        let (stage, (done, total)) =
            if self.models.pending > 0 { ("cooking", self.models.progress()) } else { ("placing", placing) };
        Progress { stage, done, total }
    }

    fn start_plan(&mut self, eye: DVec2, limits: &Streaming, pace: Pace) {
        let load = f64::from(limits.load_distance);
        let unload = f64::from(limits.unload_distance.max(limits.load_distance));
        let sizes_known =
            if limits.memory_bytes == u64::MAX { u64::MAX } else { self.models.sizes.known.load(Ordering::Acquire) };
        let request = Request { eye, load, unload, memory: limits.memory_bytes, sizes_known };
        let still_good = self.planned.is_some_and(|(old, complete)| {
            let leeway = if pace == Pace::Frame { (load / 100.0).min(16.0) } else { 0.0 };
            Request { eye, ..old } == request && (old.eye.distance(eye) <= leeway || (complete && load.is_infinite()))
        });
        if let Some(mut selector) = self.selector.take_if(|_| !still_good) {
            let job = self.readers.job("planning").priority(i64::MAX).spawn(move |_| {
                let plan = selector.select(&request);
                Ok((selector, plan))
            });
            self.planning = Some((request, job));
        }
    }

    fn take_plan(&mut self, eye: DVec2, pace: Pace) -> Result<(), LoadError> {
        let Some((request, job)) = self.planning.take_if(|(_, job)| job.has_ended()) else { return Ok(()) };
        let (selector, ResidencyChange { added, mut dropped, cut, complete, fault }) = job.wait()?;
        self.selector = Some(selector);
        self.planned = Some((request, complete));
        dropped.retain(|key| self.resident.remove(key).map(|handles| self.leaving.extend(handles)).is_none());
        if !dropped.is_empty() {
            self.cancel(|key| dropped.contains(key));
        }
        for parcel in &added {
            // In a rush the largest is cooked first, so that none is left to run alone at the end.
            let nearness = -(distance(eye, parcel.bounds) as i64);
            self.models.claim(&parcel.entry.models, |model| {
                if pace == Pace::Blocking { model.regular.triangles as i64 } else { nearness }
            });
        }
        self.waiting.extend(added);
        match pace {
            Pace::Frame => self.waiting.sort_by_cached_key(|parcel| Reverse(distance(eye, parcel.bounds).to_bits())),
            Pace::Blocking => self.waiting.sort_unstable_by_key(|parcel| Reverse(parcel.key)),
        }
        self.cut = cut;
        fault.map_or(Ok(()), |cause| Err(self.catalog.error(cause)))
    }

    /// Gives up parcels that have not wholly arrived.
    fn cancel(&mut self, is_dropped: impl Fn(&Key) -> bool) {
        for parcel in self.waiting.extract_if(.., |parcel| is_dropped(&parcel.key)) {
            self.models.release(&parcel.entry.models);
        }
        self.arriving.retain_mut(|Arrival { parcel, read, handles, .. }| {
            if is_dropped(&parcel.key) {
                read.iter().for_each(Job::cancel);
                self.leaving.append(handles);
                self.models.release(&parcel.entry.models);
            }
            !is_dropped(&parcel.key)
        });
    }

    fn start_reads(&mut self, pace: Pace) {
        let room =
            (READ_AHEAD - self.arriving.len()).min(if pace == Pace::Frame { READS_PER_FRAME } else { READ_AHEAD });
        for parcel in self.waiting.drain(self.waiting.len().saturating_sub(room)..).rev() {
            let catalog = self.catalog.clone();
            let tile = parcel.tile;
            let entry = parcel.entry.clone();
            let read = self.readers.job("reading a parcel").spawn(move |_| Ok(catalog.parcel(tile, &entry)));
            self.arriving.push_back(Arrival {
                parcel,
                read: Some(read),
                records: Default::default(),
                handles: Vec::new(),
            });
        }
    }

    /// Changes no more than `chunks` chunks, and counts them off.
    fn remove(&mut self, world: &mut World, chunks: &mut u64) {
        let mut current = None;
        while let Some(&handle) = self.leaving.last() {
            let chunk = world.chunk_of(handle);
            if chunk.is_some() && chunk != current {
                let Some(left) = chunks.checked_sub(1) else { return };
                *chunks = left;
                current = chunk;
            }
            // The caller may have removed it already.
            world.remove(handle).unwrap_or_default();
            self.leaving.pop();
        }
    }

    /// Changes no more than `chunks` chunks. None are left until all that is leaving has gone.
    fn add(
        &mut self,
        world: &mut World,
        mut chunks: u64,
        pace: Pace,
        warnings: &mut Vec<String>,
    ) -> Result<(), LoadError> {
        let mut next = 0;
        while let Some(arrival) = self.arriving.get_mut(next).filter(|_| chunks > 0) {
            let entry = &arrival.parcel.entry;
            if !self.models.has(&entry.models) || arrival.read.as_ref().is_some_and(|job| !job.has_ended()) {
                next = if pace == Pace::Frame { next + 1 } else { usize::MAX };
                continue;
            }
            match arrival.read.take().map(Job::wait).transpose()? {
                Some(Ok(records)) => {
                    (arrival.handles, arrival.records) = (Vec::with_capacity(records.len()), records.into_iter())
                }
                Some(Err(cause)) if !self.damaged.contains(&entry.block.offset) => {
                    self.damaged.push(entry.block.offset);
                    warnings.push(self.catalog.skipped(entry, &cause));
                }
                _ => {}
            }
            let mut current = None;
            while let Some(&InstanceRecord { model, id, transform }) = arrival.records.as_slice().first() {
                let chunk = world.slots().open_chunk_at(transform.position);
                if chunk.is_none() || chunk != current {
                    let Some(left) = chunks.checked_sub(1) else { return Ok(()) };
                    chunks = left;
                }
                let handle = world
                    .add(Instance::new(self.models.id(model), transform, id))
                    .map_err(|error| self.catalog.error(error))?;
                current = world.chunk_of(handle);
                let attachments = &self.catalog.manifest.models[model as usize].attachments;
                attachments.install(world, Some(handle), DVec3::ZERO).map_err(|error| self.catalog.error(error))?;
                self.movers.extend(attachments.motion.map(|motion| Mover { handle, motion, home: transform, id }));
                arrival.handles.push(handle);
                arrival.records.next();
            }
            if let Some(Arrival { parcel, handles, .. }) = self.arriving.remove(next) {
                self.models.release(&parcel.entry.models);
                self.resident.insert(parcel.key, handles);
            }
        }
        Ok(())
    }
}
