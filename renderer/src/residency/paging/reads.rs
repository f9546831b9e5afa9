//! Reads and decodes pages and mips on the job graph, and hands them over in the order in which they were asked for.

use std::collections::VecDeque;
use std::sync::LazyLock;

use gleaner_assets::FileError;
use gleaner_jobs::{Job, Jobs};
use rustc_hash::FxHashSet;

use super::super::texel_store::NewMips;
use super::item::Item;
use crate::error::Result;

/// One job reads items until they cost this much.
const BATCH_COST: u64 = 512 << 10;

/// They have threads of their own, so that a frame's parallel work never queues behind a slow disk.
pub(super) static JOBS: LazyLock<Jobs> =
    LazyLock::new(|| Jobs::in_background("pages", Jobs::ALL_CORES).unwrap_or_default());

pub(super) enum Content {
    Words(Vec<u32>),
    Mips(NewMips),
}

pub(super) struct Read {
    pub item: Item,
    pub content: std::result::Result<Content, FileError>,
}

/// An image has one read at a time, whatever its mips.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    digest: u128,
    page: Option<usize>,
}

impl Key {
    fn of(item: &Item) -> Self {
        match item {
            Item::Page { model, page } => Self { digest: model.digest(), page: Some(*page) },
            Item::Mips { image, .. } => Self { digest: image.digest, page: None },
        }
    }
}

/// Items that one job reads.
struct Batch {
    reading: Job<Vec<Read>>,
    bytes: u64,
}

#[derive(Default)]
pub(super) struct Reads {
    batches: VecDeque<Batch>,
    keys: FxHashSet<Key>,
    /// About what the batches take of the host's memory.
    bytes: u64,
}

impl Reads {
    /// Of the items that are being read.
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    /// Starts to read the first of `queue` that are still `needed`, until `most_bytes` are in flight.
    pub fn start(&mut self, queue: &mut VecDeque<Item>, most_bytes: u64, needed: impl Fn(&Item) -> bool) {
        while self.bytes < most_bytes && !queue.is_empty() {
            let mut items = Vec::new();
            let mut bytes = 0;
            while bytes < BATCH_COST.min(most_bytes)
                && let Some(item) = queue.pop_front()
            {
                if needed(&item) && self.keys.insert(Key::of(&item)) {
                    let reading = if let Item::Mips { image, first } = &item { image.reading_bytes(*first) } else { 0 };
                    bytes += item.cost().max(reading);
                    items.push(item);
                }
            }
            if !items.is_empty() {
                let job = JOBS.job("reading pages").spawn(|_| Ok(items.into_iter().map(read).collect()));
                self.batches.push_back(Batch { reading: job, bytes });
                self.bytes += bytes;
            }
        }
    }

    /// The oldest batch, if it has ended or the caller `waits`.
    pub fn take(&mut self, waits: bool) -> Result<Option<Vec<Read>>> {
        let Some(batch) = self.batches.pop_front_if(|batch| waits || batch.reading.has_ended()) else {
            return Ok(None);
        };
        self.bytes -= batch.bytes;
        let reads = batch.reading.wait()?;
        for read in &reads {
            self.keys.remove(&Key::of(&read.item));
        }
        Ok(Some(reads))
    }
}

impl Drop for Reads {
    fn drop(&mut self) {
        for batch in &self.batches {
            batch.reading.cancel();
        }
    }
}

fn read(item: Item) -> Read {
    let content = match &item {
        Item::Page { model, page } => model.read_page(*page).map(Content::Words),
        Item::Mips { image, first } => image.read(*first).map(Content::Mips),
    };
    Read { item, content }
}
