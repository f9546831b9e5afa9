//! Reads the parcels that are wanted, and moves their instances into and out of the world.
//!
//! A parcel is first waiting, then arriving, and then resident. Once it is dropped, its instances are leaving.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use gleaner_assets::Cause;
use gleaner_jobs::{Job, Jobs};
use gleaner_world::{Instance, InstanceHandle, Transform, World, WorldError, split_position};
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::UploadBudget;
use super::model_loader::ModelLoader;
use super::options::Pace;
use super::selector::{Key, TiledEntry};
use crate::catalog::{Catalog, InstanceRecord, ModelFacts};
use crate::config::Motion;
use crate::error::LoadError;
use crate::options::Progress;

/// Parcels that are read ahead of their turn.
const READ_AHEAD: usize = 256;
/// Reads that one frame starts.
const READS_PER_FRAME: usize = 32;

/// A parcel that is being read or added.
struct Arrival {
    parcel: TiledEntry,
    read: Option<Job<Result<Vec<InstanceRecord>, Cause>>>,
    /// Those that are yet to be added.
    records: VecDeque<InstanceRecord>,
    handles: Vec<InstanceHandle>,
}

impl Arrival {
    fn is_ready(&self, models: &ModelLoader) -> bool {
        models.has(&self.parcel.entry.models) && self.read.as_ref().is_none_or(Job::has_ended)
    }
}

/// An instance that moves by itself.
struct Mover {
    handle: InstanceHandle,
    motion: Motion,
    home: Transform,
    id: u32,
}

pub(super) struct ParcelLoader {
    catalog: Arc<Catalog>,
    readers: Jobs,
    /// The next to be read is last.
    waiting: Vec<TiledEntry>,
    arriving: VecDeque<Arrival>,
    resident: FxHashMap<Key, Vec<InstanceHandle>>,
    leaving: Vec<InstanceHandle>,
    /// Whether the instances of models that merge are given proxies.
    pub has_far_field: bool,
    /// Those that were edited while they had proxies. They stay in the world when their parcels leave.
    kept: FxHashSet<InstanceHandle>,
    /// The caller may have removed some.
    movers: Vec<Mover>,
    /// The offsets of the parcels that have been found damaged. Each gets one warning.
    damaged: FxHashSet<u64>,
}

impl ParcelLoader {
    pub fn new(catalog: Arc<Catalog>, readers: Jobs) -> Self {
        Self {
            catalog,
            readers,
            waiting: Vec::new(),
            arriving: VecDeque::new(),
            resident: FxHashMap::default(),
            leaving: Vec::new(),
            has_far_field: false,
            kept: FxHashSet::default(),
            movers: Vec::new(),
            damaged: FxHashSet::default(),
        }
    }

    pub fn has_more_to_add(&self) -> bool {
        !(self.waiting.is_empty() && self.arriving.is_empty())
    }

    pub fn missing(&self) -> usize {
        self.waiting.len() + self.arriving.len()
    }

    /// Those that are wanted, and not yet whole in the world.
    pub fn on_their_way(&self) -> impl Iterator<Item = &TiledEntry> {
        self.waiting.iter().chain(self.arriving.iter().map(|arrival| &arrival.parcel))
    }

    /// Leaves an instance in the world for good.
    pub fn keep(&mut self, handle: InstanceHandle) {
        self.kept.insert(handle);
    }

    pub fn give_up_all(&mut self, models: &mut ModelLoader) {
        let keys = self.on_their_way().map(|parcel| parcel.key).chain(self.resident.keys().copied()).collect();
        self.give_up(keys, models);
    }

    pub fn has_more_to_remove(&self) -> bool {
        !self.leaving.is_empty()
    }

    pub fn progress(&self) -> Progress {
        let done = self.resident.len();
        Progress { stage: "placing", done, total: done + self.arriving.len() + self.waiting.len() }
    }

    /// Blocks until the next parcel has been read, or `timeout` has passed.
    pub fn wait_for_read(&self, timeout: Duration) {
        if let Some(job) = self.arriving.front().and_then(|arrival| arrival.read.as_ref()) {
            job.ends_within(timeout);
        }
    }

    /// Where the instances that move by themselves are at this time.
    pub fn moves_at(&self, world: &World, seconds: f64) -> Vec<(InstanceHandle, Transform)> {
        let live = self.movers.iter().filter(|mover| world.chunk_of(mover.handle).is_some());
        live.map(|mover| (mover.handle, mover.motion.at(mover.home, mover.id, seconds))).collect()
    }

    /// Queues parcels, and claims their models.
    pub fn want(&mut self, parcels: Vec<TiledEntry>, eye: DVec3, pace: Pace, models: &mut ModelLoader) {
        for parcel in &parcels {
            let nearness = -(parcel.area.distance(eye.xz()) as i64);
            let priority = |model: &ModelFacts| match pace {
                Pace::Frame => nearness,
                // The largest is cooked first, so that none is left to run alone at the end.
                Pace::Blocking => model.regular.triangles as i64,
            };
            models.claim(&parcel.entry.models, priority);
        }
        self.waiting.extend(parcels);
        match pace {
            Pace::Frame => self.waiting.sort_by_cached_key(|parcel| Reverse(parcel.remoteness(eye).to_bits())),
            Pace::Blocking => self.waiting.sort_unstable_by_key(|parcel| Reverse(parcel.key)),
        }
    }

    /// Gives up parcels, however far they have come.
    pub fn give_up(&mut self, mut keys: FxHashSet<Key>, models: &mut ModelLoader) {
        keys.retain(|key| {
            let Some(handles) = self.resident.remove(key) else { return true };
            self.leaving.extend(handles);
            false
        });
        if keys.is_empty() {
            return;
        }
        for parcel in self.waiting.extract_if(.., |parcel| keys.contains(&parcel.key)) {
            models.release(&parcel.entry.models);
        }
        self.arriving.retain_mut(|arrival| {
            if !keys.contains(&arrival.parcel.key) {
                return true;
            }
            if let Some(job) = &arrival.read {
                job.cancel();
            }
            self.leaving.append(&mut arrival.handles);
            models.release(&arrival.parcel.entry.models);
            false
        });
    }

    pub fn start_reads(&mut self, pace: Pace) {
        let mut room = READ_AHEAD - self.arriving.len();
        if pace == Pace::Frame {
            room = room.min(READS_PER_FRAME);
        }
        for parcel in self.waiting.drain(self.waiting.len().saturating_sub(room)..).rev() {
            let catalog = self.catalog.clone();
            let TiledEntry { tile, entry, .. } = parcel.clone();
            let read = self.readers.job("reading a parcel").spawn(move |_| Ok(catalog.parcel(tile, &entry)));
            self.arriving.push_back(Arrival {
                parcel,
                read: Some(read),
                records: VecDeque::new(),
                handles: Vec::new(),
            });
        }
    }

    /// Removes as many of the instances that are leaving as the budget allows.
    pub fn remove(&mut self, world: &mut World, budget: &mut UploadBudget) {
        if self.leaving.is_empty() {
            return;
        }
        let mut paid_for = None;
        while let Some(&handle) = self.leaving.last() {
            let chunk = world.chunk_of(handle);
            if chunk.is_some() && chunk != paid_for {
                if !budget.spend_removal() {
                    break;
                }
                paid_for = chunk;
            }
            if !self.kept.remove(&handle) {
                // The caller may have removed it already.
                _ = world.unload(handle);
            }
            self.leaving.pop();
        }
        self.movers.retain(|mover| world.chunk_of(mover.handle).is_some());
    }

    /// Adds as many instances as the budget allows, of the parcels that have been read and whose models are loaded.
    pub fn add(
        &mut self,
        world: &mut World,
        models: &mut ModelLoader,
        budget: &mut UploadBudget,
        pace: Pace,
        warnings: &mut Vec<String>,
    ) -> Result<(), LoadError> {
        let mut next = 0;
        while next < self.arriving.len() && !budget.is_spent() {
            if !self.arriving[next].is_ready(models) {
                if pace == Pace::Blocking {
                    break;
                }
                next += 1;
                continue;
            }
            self.take_read(next, warnings)?;
            self.add_instances(next, world, models, budget).map_err(|error| self.catalog.refused(error))?;
            if self.arriving[next].records.is_empty()
                && let Some(Arrival { parcel, handles, .. }) = self.arriving.remove(next)
            {
                models.release(&parcel.entry.models);
                self.resident.insert(parcel.key, handles);
            }
        }
        Ok(())
    }

    /// A parcel that could not be read arrives empty.
    fn take_read(&mut self, index: usize, warnings: &mut Vec<String>) -> Result<(), LoadError> {
        let arrival = &mut self.arriving[index];
        let Some(job) = arrival.read.take() else { return Ok(()) };
        match job.wait().map_err(|error| self.catalog.job_failed(error))? {
            Ok(records) => {
                arrival.handles.reserve_exact(records.len());
                arrival.records = records.into();
            }
            Err(cause) => {
                let entry = &arrival.parcel.entry;
                if self.damaged.insert(entry.block.offset) {
                    warnings.push(self.catalog.skipped(entry, &cause));
                }
            }
        }
        Ok(())
    }

    /// Adds an arrival's instances until there are no more, or the budget is spent.
    fn add_instances(
        &mut self,
        index: usize,
        world: &mut World,
        models: &ModelLoader,
        budget: &mut UploadBudget,
    ) -> Result<(), WorldError> {
        let arrival = &mut self.arriving[index];
        let mut paid_for = None;
        // How many of the next records lie in one cell.
        let mut in_cell = 0;
        while let Some(&InstanceRecord { model, id, transform }) = arrival.records.front() {
            if in_cell == 0 {
                in_cell = leading_in_one_cell(&arrival.records);
            }
            let coming = in_cell;
            let chunk = world.slots().open_chunk_at(transform.position, coming);
            let is_paid_for = chunk.is_some() && chunk == paid_for;
            if !is_paid_for && !budget.spend_chunk() {
                break;
            }
            // It is taken first, so that an instance that the world refuses is not tried again in every frame.
            arrival.records.pop_front();
            in_cell -= 1;
            let handle = world.add_first_of(Instance::new(models.id(model), transform, id), coming)?;
            arrival.handles.push(handle);
            if self.has_far_field && self.catalog.merging.get(model).is_some() {
                world.give_proxy(handle)?;
            }
            paid_for = world.chunk_of(handle);
            let attachments = &self.catalog.manifest.models[model as usize].attachments;
            attachments.install(world, Some(handle), DVec3::ZERO)?;
            if let Some(motion) = attachments.motion {
                self.movers.push(Mover { handle, motion, home: transform, id });
            }
        }
        Ok(())
    }
}

/// How many records lie in the cell of the first, before one lies in another.
fn leading_in_one_cell(records: &VecDeque<InstanceRecord>) -> usize {
    let cell_of = |record: &InstanceRecord| split_position(record.transform.position).0;
    let first = records.front().map(cell_of);
    records.iter().take_while(|record| Some(cell_of(record)) == first).count()
}
