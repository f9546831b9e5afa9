//! The world itself. Each file here holds its methods for one kind of thing.

mod animation;
mod bulk_moves;
mod effects;
mod instances;
mod land;
mod lights;
mod models;
mod moves;
mod rays;
mod snapshot;
#[cfg(test)]
mod tests;
mod weather;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gleaner_assets::{EnvironmentMap, Hook};
use gleaner_layout::LampRecord;

pub use instances::Instance;
pub use land::Departure;
pub use moves::MoveTracker;
pub use rays::{Ray, RayHit};
pub use snapshot::{DrawnModel, SlotBounds, Snapshot};

use crate::column::Column;
use crate::handles::Handles;
use crate::lock::Lock;
use crate::look::Look;
use crate::models::Models;
use crate::mounts::Mounts;
use crate::plume::Engines;
use crate::slots::Slots;
use crate::tree::Tree;
use crate::weather::{Fog, Moon, Sun, Wind};

/// Tells worlds apart. The default is one that no other world has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorldId(u64);

impl Default for WorldId {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Models and instances of them, with lights, nozzles, fires and weather.
///
/// It logs what changes, so that each renderer that draws it uploads only what is new to that renderer.
#[derive(Debug, Default)]
pub struct World {
    id: WorldId,
    models: Models,
    slots: Slots,
    handles: Handles,
    tree: Tree,
    trackers: moves::Trackers,
    /// The last moves in bulk. It is kept for its memory, which would cost page faults if it were new each time.
    batch: bulk_moves::Batch,
    wind: Wind,
    fog: Fog,
    sun: Sun,
    moon: Moon,
    look: Look,
    environment: Option<Arc<EnvironmentMap>>,
    lights: Mounts,
    lamp_records: Column<LampRecord>,
    nozzles: Mounts,
    engines: Lock<Engines>,
    plume_hooks: BTreeMap<u32, Hook>,
    fires: Mounts,
    land: land::Land,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }
}
