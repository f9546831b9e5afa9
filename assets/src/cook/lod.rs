//! A cluster's place in the simplification hierarchy.

use glam::Vec3;

use super::soup::Soup;

/// How far a level of detail strays from the full mesh, and a sphere to measure the viewer's distance to.
/// Both only grow towards the root, so that exactly one level is chosen along any path.
#[derive(Clone, Copy)]
pub(super) struct Lod {
    pub center: Vec3,
    pub radius: f32,
    pub error: f32,
}

impl Lod {
    /// With the greatest of their errors, and a sphere around `center` that holds all of theirs.
    pub fn around(center: Vec3, lods: impl Iterator<Item = Lod>) -> Self {
        let mut whole = Self { center, radius: 0.0, error: 0.0 };
        for lod in lods {
            whole.radius = whole.radius.max((lod.center.distance(center) + lod.radius) * 1.0001);
            whole.error = whole.error.max(lod.error);
        }
        whole
    }
}

/// A cluster, with its place in the hierarchy.
pub(super) struct LodCluster {
    pub soup: Soup,
    pub lod: Lod,
    /// The index of the group that it was simplified from.
    pub finer_group: Option<usize>,
}
