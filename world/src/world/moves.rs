//! Where instances were a frame ago, which anti-aliasing needs in order to follow them.

use std::sync::{Arc, Weak};

use glam::{Affine3A, Mat3A, Vec4};
use gleaner_layout::{Affine, Moved};
use rayon::prelude::*;

use super::{World, WorldId};
use crate::handles::InstanceHandle;
use crate::lock::Lock;
use crate::transform::Transform;

/// Moves that are worth handing to another thread.
const BATCH: usize = 4096;

/// Where an instance was before a move.
#[derive(Clone, Copy, Debug)]
struct Origin {
    handle: InstanceHandle,
    transform: Transform,
}

/// In the order of the moves, so the first of an instance is where it was before them all.
type Origins = Lock<Vec<Origin>>;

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
        let moved = |origin: &Origin| moved(world, origin);
        let mut moves: Vec<Moved> = if origins.len() < 2 * BATCH {
            origins.iter().filter_map(moved).collect()
        } else {
            origins.par_iter().with_min_len(BATCH).filter_map(moved).collect()
        };
        // This sort is stable, so the first move of each instance stays the first.
        moves.sort_by_cached_key(|record| record.slot);
        moves.dedup_by_key(|record| record.slot);
        moves.retain(|record| is_finite(record.before));
        moves
    }
}

fn is_finite(Affine { x, y, z }: Affine) -> bool {
    [x, y, z].into_iter().all(|row| Vec4::from(row).is_finite())
}

/// Nothing if the instance has been removed. It is not finite if the instance is too flat for its move to be undone.
fn moved(world: &World, &Origin { handle, transform: before }: &Origin) -> Option<Moved> {
    let slot = world.handles.slot(handle).ok()?;
    let now = world.slots.transform(slot);
    let rescale = Mat3A::from_diagonal(before.scale / now.scale);
    // Both sides are relative to where the instance is now.
    let before_from_now = Affine3A {
        matrix3: Mat3A::from_quat(before.rotation) * rescale * Mat3A::from_quat(now.rotation).transpose(),
        translation: (before.position - now.position).as_vec3a(),
    };
    Some(Moved { before: Affine::from_columns(before_from_now.to_cols_array_2d()), slot })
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
            origins.reserve(moves.len());
            origins.extend(moves.iter().filter_map(|&(handle, _)| {
                let slot = self.handles.slot(handle).ok()?;
                Some(Origin { handle, transform: self.slots.transform(slot) })
            }));
            // A tracker that nobody empties must not fill up with later moves, or with instances that are gone.
            if origins.len() > 2 * self.handles.count() {
                origins.retain(|origin| self.handles.slot(origin.handle).is_ok());
                origins.sort_by_key(|origin| origin.handle.index());
                origins.dedup_by_key(|origin| origin.handle);
            }
            true
        });
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Quat, Vec3};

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
    fn a_record_undoes_a_turn_and_a_stretch_however_many_moves_came_between() {
        let (mut world, handles) = row_of_cubes(2);
        let turned = |angle: f32, scale: Vec3| Transform {
            rotation: Quat::from_axis_angle(Vec3::ONE.normalize(), angle),
            scale,
            ..at(angle.into())
        };
        let before = turned(1.0, Vec3::new(1.0, -2.0, 3.0));
        let now = turned(9.0, Vec3::new(9.0, 1.0, 2.0));
        world.set_transform(handles[0], before).unwrap();
        let mut tracker = world.track_moves();
        for step in 2..9 {
            world.set_transform(handles[0], turned(step as f32, Vec3::ONE)).unwrap();
        }
        world.set_transforms(&[(handles[0], now), (handles[1], turned(1.0, Vec3::X))]).unwrap();
        assert!(tracker.origins.lock().len() <= 4);

        let [record] = tracker.take(&world)[..] else { panic!("only the instance that is not flat has a record") };
        let corner = |transform: Transform| (transform.matrix().transform_point3(DVec3::ONE) - now.position).as_vec3();
        let rows = [record.before.x, record.before.y, record.before.z];
        let undone = Vec3::from(rows.map(|row| Vec4::from(row).dot(corner(now).extend(1.0))));
        assert!(undone.distance(corner(before)) < 1e-3, "{undone}");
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
