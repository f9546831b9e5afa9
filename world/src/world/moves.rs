//! Where instances were a frame ago, which anti-aliasing needs in order to follow them.

use std::sync::{Arc, Weak};

use glam::DVec3;
use gleaner_layout::{Affine, Moved};
use rustc_hash::FxHashMap;

use super::{World, WorldId};
use crate::handles::InstanceHandle;
use crate::lock::Lock;
use crate::transform::Transform;

/// For each instance that has moved, where it was before its first move.
type Origins = Lock<FxHashMap<InstanceHandle, Transform>>;

/// The trackers that follow a world. One that is dropped is forgotten at the next move.
#[derive(Debug, Default)]
pub(super) struct Trackers(Lock<Vec<Weak<Origins>>>);

/// Gathers the moves of one world's instances, for one reader. Each tracker adds to the cost of a move while it lives.
#[derive(Debug)]
pub struct MoveTracker {
    world: WorldId,
    origins: Arc<Origins>,
}

impl MoveTracker {
    /// Whether it was made by this world.
    pub fn follows(&self, world: &World) -> bool {
        self.world == world.id
    }

    /// The instances that have moved since the last call, by ascending slot. There are none in any other world.
    pub fn take(&mut self, world: &World) -> Vec<Moved> {
        if !self.follows(world) {
            return Vec::new();
        }
        let origins = std::mem::take(&mut *self.origins.lock());
        let mut moves: Vec<Moved> =
            origins.into_iter().filter_map(|(handle, before)| moved(world, handle, before)).collect();
        moves.sort_unstable_by_key(|record| record.slot);
        moves
    }
}

/// Nothing if the instance has been removed, or is so flat that its move cannot be undone.
fn moved(world: &World, handle: InstanceHandle, before: Transform) -> Option<Moved> {
    let slot = world.handles.slot(handle).ok()?;
    let now = world.slots.transform(slot);
    // Both are relative to where the instance is now.
    let before_from_model = Transform { position: before.position - now.position, ..before }.matrix();
    let now_from_model = Transform { position: DVec3::ZERO, ..now }.matrix();
    let before_from_now = (before_from_model * now_from_model.inverse()).as_affine3a();
    let record = Moved { before: Affine::from_columns(before_from_now.to_cols_array_2d()), slot };
    before_from_now.is_finite().then_some(record)
}

impl World {
    /// Starts to gather moves. Not part of the stable API.
    #[doc(hidden)]
    pub fn track_moves(&self) -> MoveTracker {
        let origins = Arc::default();
        let mut trackers = self.trackers.0.lock();
        trackers.retain(|tracker| tracker.strong_count() > 0);
        trackers.push(Arc::downgrade(&origins));
        MoveTracker { world: self.id, origins }
    }

    /// Tells each tracker where these instances are, before they move.
    pub(super) fn note_moves(&mut self, moves: &[(InstanceHandle, Transform)]) {
        self.trackers.0.get_mut().retain(|tracker| {
            let Some(origins) = tracker.upgrade() else { return false };
            let mut origins = origins.lock();
            for &(handle, _) in moves {
                if let Ok(slot) = self.handles.slot(handle) {
                    origins.entry(handle).or_insert_with(|| self.slots.transform(slot));
                }
            }
            // A tracker that nobody empties must not fill up with instances that are gone.
            if origins.len() > 2 * self.handles.count() {
                origins.retain(|&handle, _| self.handles.slot(handle).is_ok());
            }
            true
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::tests::{at, row_of_cubes};

    /// The record of an instance that was `x` metres from where it is now.
    fn shifted(slot: u32, x: f32) -> Moved {
        let before = glam::Affine3A::from_translation(glam::Vec3::X * x);
        Moved { before: Affine::from_columns(before.to_cols_array_2d()), slot }
    }

    #[test]
    fn each_tracker_hears_of_the_moves_since_its_own_last_look() {
        let (mut world, handles) = row_of_cubes(3);
        let mut often = world.track_moves();
        let mut seldom = world.track_moves();
        world.set_transform(handles[1], at(5.0)).unwrap();
        assert_eq!(often.take(&world), [shifted(1, -4.0)]);
        world.set_transforms(&[(handles[2], at(3.0)), (handles[1], at(7.0)), (handles[0], at(9.0))]).unwrap();
        world.remove(handles[0]).unwrap();
        assert_eq!(often.take(&world), [shifted(1, -2.0), shifted(2, -1.0)]);
        assert_eq!(seldom.take(&world), [shifted(1, -6.0), shifted(2, -1.0)]);
        assert_eq!(seldom.take(&world), []);
    }

    #[test]
    fn a_tracker_follows_one_world_which_forgets_it_once_it_is_dropped() {
        let (mut world, handles) = row_of_cubes(1);
        let (other, _) = row_of_cubes(1);
        let mut tracker = world.track_moves();
        world.set_transform(handles[0], at(1.0)).unwrap();
        assert!(tracker.follows(&world) && !tracker.follows(&other));
        assert_eq!(tracker.take(&other), []);
        drop(tracker);
        world.set_transform(handles[0], at(2.0)).unwrap();
        assert!(world.trackers.0.lock().is_empty());
    }
}
