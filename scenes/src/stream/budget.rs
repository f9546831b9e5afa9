//! What parcels cost: in bytes that a frame uploads, and in bytes that the GPU holds.

use std::sync::atomic::{AtomicU64, Ordering};

use gleaner_layout::{CHUNK_BYTES, CHUNK_SLOTS, INSTANCE_BYTES, Node, TREE_LEVELS};
use gleaner_world::FEWEST_IN_OWN_CHUNK;
use rustc_hash::FxHashSet;

use crate::catalog::IndexEntry;

const INSTANCE_COLUMNS: u64 = 5;
const NODE_BYTES: u64 = size_of::<Node>() as u64;
/// A value is uploaded with the index of the place where it goes.
const INDEX_BYTES: u64 = 4;
/// The most that a change to one chunk can upload: its instances, and a node at each level of the tree.
const CHUNK_UPLOAD_BYTES: u64 = (INSTANCE_BYTES + INSTANCE_COLUMNS * INDEX_BYTES) * CHUNK_SLOTS as u64
    + (NODE_BYTES + INDEX_BYTES) * TREE_LEVELS as u64;
/// The same if its instances are only removed, which writes one column.
const REMOVAL_UPLOAD_BYTES: u64 =
    (4 + INDEX_BYTES) * CHUNK_SLOTS as u64 + (NODE_BYTES + INDEX_BYTES) * TREE_LEVELS as u64;

/// What a frame may still upload of instances.
pub(super) struct UploadBudget {
    bytes: u64,
}

impl UploadBudget {
    /// It always allows one chunk, so that streaming cannot stall.
    pub fn of(bytes: u64) -> Self {
        Self { bytes: bytes.max(CHUNK_UPLOAD_BYTES) }
    }

    /// Whether no chunk can be added to.
    pub fn is_spent(&self) -> bool {
        self.bytes < CHUNK_UPLOAD_BYTES
    }

    /// Counts off one chunk that is added to. Returns false if too little was left.
    pub fn spend_chunk(&mut self) -> bool {
        self.spend(CHUNK_UPLOAD_BYTES)
    }

    /// Likewise for one that is removed from.
    pub fn spend_removal(&mut self) -> bool {
        self.spend(REMOVAL_UPLOAD_BYTES)
    }

    fn spend(&mut self, bytes: u64) -> bool {
        let left = self.bytes.checked_sub(bytes);
        self.bytes = left.unwrap_or(self.bytes);
        left.is_some()
    }
}

/// What the GPU always holds of each model, which only cooking can tell.
pub(super) struct ModelSizes {
    /// It is 0 until the model has been cooked.
    bytes: Vec<AtomicU64>,
    known: AtomicU64,
}

impl ModelSizes {
    pub fn unknown(models: usize) -> Self {
        Self { bytes: (0..models).map(|_| AtomicU64::new(0)).collect(), known: AtomicU64::new(0) }
    }

    /// How many models' sizes have been learnt.
    pub fn known(&self) -> u64 {
        self.known.load(Ordering::Acquire)
    }

    /// Returns how many are known with this one.
    pub fn learn(&self, model: usize, bytes: u64) -> u64 {
        let newly_known = u64::from(self.bytes[model].swap(bytes, Ordering::Relaxed) == 0);
        self.known.fetch_add(newly_known, Ordering::AcqRel) + newly_known
    }
}

/// The least GPU memory that some parcels can be drawn with. Each model counts once.
#[derive(Default)]
pub(super) struct MemoryEstimate {
    bytes: u64,
    models: FxHashSet<u32>,
}

impl MemoryEstimate {
    /// Returns the bytes of all the parcels so far.
    pub fn add(&mut self, parcel: &IndexEntry, sizes: &ModelSizes) -> u64 {
        let has_own_chunks = parcel.instances as usize >= FEWEST_IN_OWN_CHUNK;
        let slots = if has_own_chunks { parcel.instances.next_multiple_of(CHUNK_SLOTS) } else { parcel.instances };
        let mut in_buffers = u64::from(slots) * CHUNK_BYTES / u64::from(CHUNK_SLOTS);
        for &model in parcel.models.iter().filter(|&&model| self.models.insert(model)) {
            in_buffers += sizes.bytes[model as usize].load(Ordering::Relaxed);
        }
        // A buffer grows by a quarter at a time.
        self.bytes = self.bytes.saturating_add(in_buffers * 5 / 4);
        self.bytes
    }
}
