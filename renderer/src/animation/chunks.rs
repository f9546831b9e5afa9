//! Keeps track of the chunks that hold an instance of a rigged model, since only those get stances.

use gleaner_layout::{CHUNK_SLOTS, NOT_DRAWN};
use gleaner_world::{Column, ModelEntry, Revision, World};

/// The place of a chunk that has no such instance.
const NO_PLACE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct RiggedChunks {
    /// The first `count` are those chunks, in any order.
    pub listed: Column<u32>,
    pub count: u32,
    /// For each chunk, its place among them.
    pub places: Column<u32>,
    /// Whether any low-detail version has a rig.
    pub has_low_detail: bool,
    /// For each entry of the world's table, whether either version has one.
    is_rigged: Vec<bool>,
    /// Of that table and of the slots' models, when they were last looked at.
    table_revision: Option<u64>,
    slot_revision: Option<Revision>,
}

impl RiggedChunks {
    /// It looks only at the chunks that have changed, unless the rigged models have.
    pub fn follow(&mut self, world: &World) {
        let table = world.model_table();
        if self.table_revision.replace(table.revision) != Some(table.revision) {
            self.follow_models(table.entries());
        }
        let slots = &world.slots().models;
        let every_slot = 0..slots.values().len() as u32;
        self.places.grow_to(world.slots().chunk_count(), NO_PLACE);
        let changed = self.slot_revision.replace(slots.revision()).and_then(|last| slots.changed_since(last));
        for range in changed.unwrap_or_else(|| Vec::from([every_slot])) {
            for chunk in range.start / CHUNK_SLOTS..range.end.div_ceil(CHUNK_SLOTS) {
                let words = &slots.values()[(chunk * CHUNK_SLOTS) as usize..][..CHUNK_SLOTS as usize];
                self.set(chunk, words.iter().any(|&word| self.is_rigged_slot(word)));
            }
        }
    }

    fn follow_models(&mut self, entries: &[ModelEntry]) {
        let has_rigged_low_detail = |entry: &ModelEntry| entry.low_detail.iter().any(|model| model.rig().is_some());
        let has_rig = |entry: &ModelEntry| entry.regular.iter().chain(&entry.low_detail).any(|it| it.rig().is_some());
        self.has_low_detail = entries.iter().any(has_rigged_low_detail);
        let is_rigged: Vec<bool> = entries.iter().map(has_rig).collect();
        self.is_rigged.resize(is_rigged.len(), false);
        if is_rigged != self.is_rigged {
            self.is_rigged = is_rigged;
            self.slot_revision = None;
        }
    }

    fn is_rigged_slot(&self, word: u32) -> bool {
        word & NOT_DRAWN == 0 && self.is_rigged[(word % (1 << gleaner_layout::MODEL_BITS)) as usize]
    }

    fn set(&mut self, chunk: u32, is_listed: bool) {
        let place = self.places.values()[chunk as usize];
        if is_listed && place == NO_PLACE {
            self.listed.grow_to(self.count as usize + 1, chunk);
            self.listed.set(self.count, chunk);
            self.places.set(chunk, self.count);
            self.count += 1;
        } else if !is_listed && place != NO_PLACE {
            self.count -= 1;
            let last = self.listed.values()[self.count as usize];
            self.listed.set(place, last);
            self.places.set(last, place);
            self.places.set(chunk, NO_PLACE);
        }
    }
}
