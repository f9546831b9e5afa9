//! The instances that a program has taken out of a scene with a far field, by moving, hiding or removing them.

use std::sync::RwLock;

use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

use super::parcels::InstanceRecord;
use crate::area::Area;

/// A world rounds a position by less, and two instances that share an id are farther apart.
const SAME_PLACE_METRES: f64 = 1.0;

/// Each as it stood, by its id. They are neither loaded again nor counted in a proxy.
#[derive(Default)]
pub(crate) struct Edits(RwLock<FxHashMap<u32, InstanceRecord>>);

impl Edits {
    pub fn add(&self, record: InstanceRecord) {
        self.0.write().unwrap_or_else(|poisoned| poisoned.into_inner()).insert(record.id, record);
    }

    /// Drops those that have been taken out.
    pub(super) fn apply(&self, records: &mut Vec<InstanceRecord>) {
        let gone = self.0.read().unwrap_or_else(|poisoned| poisoned.into_inner());
        let is_gone = |record: &InstanceRecord| {
            let stood_here = |old: &InstanceRecord| old.transform.position.distance(record.transform.position);
            gone.get(&record.id).is_some_and(|old| stood_here(old) < SAME_PLACE_METRES)
        };
        if !gone.is_empty() {
            records.retain(|record| !is_gone(record));
        }
    }

    pub(super) fn within(&self, area: Area) -> Vec<InstanceRecord> {
        let gone = self.0.read().unwrap_or_else(|poisoned| poisoned.into_inner());
        gone.values().filter(|record| area.holds(record.transform.position.xz())).copied().collect()
    }
}
