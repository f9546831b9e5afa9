//! Rigs: the nodes, joints, morph targets and clips that move a mesh, and what follows from them on the CPU.

mod binder;
mod clip;
mod envelope;
mod extents;
mod pose;
mod rig;

pub(crate) use binder::{Binder, Influence};
pub(crate) use clip::{Channel, Interpolation, Keys, RigClip};
pub(crate) use envelope::envelope;
pub(crate) use extents::{BoundPoint, Extents};
pub(crate) use pose::{Bent, Pose};
pub use rig::{Circuit, Habit, Rig};
pub(crate) use rig::{Joint, MOST_RIG_BYTES, MorphOffset, Property, RigNode};

/// The source of what poses meshes while they are cooked. It is part of every cache key.
pub(crate) const SOURCE: &[&str] = &[
    include_str!("clip.rs"),
    include_str!("envelope.rs"),
    include_str!("extents.rs"),
    include_str!("pose.rs"),
    include_str!("rig.rs"),
];
