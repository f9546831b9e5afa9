//! What the simplifier must know of a rig, so that it keeps the vertices that a limb bends at.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::soup::Soup;
use crate::animation::{Extents, Pose, Rig};

/// Poses that the simplifier looks at. Each gives it three attributes, of which it takes 32.
const POSES: usize = 6;
/// Poses that those are chosen from, of all clips together.
const CANDIDATES: usize = 256;
/// The simplifier sums an attribute's squared error over area and over poses. With this weight over the side of a
/// triangle, that comes to about the distance by which a vertex strays.
const WEIGHT: f32 = 0.3;

/// A rig in the poses that are least like each other.
pub(super) struct Bending {
    rig: Arc<Rig>,
    poses: Vec<Pose>,
    /// The most that any pose enlarges the mesh, and so its errors.
    pub stretch: f32,
}

/// How a group's corners move, as attributes for the simplifier.
#[derive(Default)]
pub(super) struct Shifts {
    /// For each corner, where each pose takes it.
    of_corners: Vec<Vec3>,
    poses: usize,
    pub weight: f32,
}

impl Bending {
    pub fn of(rig: &Arc<Rig>, extents: &Extents) -> Self {
        let steps = (CANDIDATES / rig.clips.len().max(1)).clamp(1, 32);
        let of_clip = |clip: usize| (0..=steps).map(move |step| rig.pose(clip, step as f32 / steps as f32));
        let mut candidates: Vec<Pose> = (0..rig.clips.len()).flat_map(of_clip).chain([rig.rest_pose()]).collect();
        let stretch = candidates.iter().map(|pose| extents.stretch(pose)).fold(1.0, f32::max);

        let mut last = Pose {
            joints: vec![Affine3A::IDENTITY; rig.joints.len()],
            weights: vec![0.0; candidates[0].weights.len()],
        };
        let mut distances = vec![f32::MAX; candidates.len()];
        let mut poses = Vec::new();
        while poses.len() < POSES && !candidates.is_empty() {
            for (distance, candidate) in distances.iter_mut().zip(&candidates) {
                *distance = distance.min(extents.distance(candidate, &last));
            }
            let farthest = (0..distances.len()).max_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0);
            distances.swap_remove(farthest);
            last = candidates.swap_remove(farthest);
            poses.push(last.clone());
        }
        Self { rig: rig.clone(), poses, stretch }
    }

    /// They are measured from one of the group's own joints, so a part that moves as a whole has none.
    pub fn shifts(&self, soup: &Soup) -> Shifts {
        let first_binding = soup.corners[0].binding;
        let joint = usize::from(self.rig.bindings[first_binding as usize].joints[0]);
        let undo = |pose: &Pose| match pose.joints[joint].matrix3.determinant().abs() > 1e-3 {
            true => pose.joints[joint].inverse(),
            false => Affine3A::IDENTITY,
        };
        let undoings: Vec<Affine3A> = self.poses.iter().map(undo).collect();
        let mut of_corners = Vec::with_capacity(soup.corners.len() * self.poses.len());
        for corner in &soup.corners {
            for (pose, undoing) in self.poses.iter().zip(&undoings) {
                let posed = self.rig.bend_point(pose, corner.binding, corner.position);
                of_corners.push(undoing.transform_point3(posed) - corner.position);
            }
        }
        let mean_area =
            soup.triangles.iter().map(|triangle| soup.area(triangle)).sum::<f32>() / soup.triangles.len() as f32;
        Shifts { of_corners, poses: self.poses.len(), weight: WEIGHT / mean_area.sqrt().max(1e-12) }
    }
}

impl Shifts {
    /// How many numbers each corner has.
    pub fn count(&self) -> usize {
        3 * self.poses
    }

    pub fn of(&self, corner: usize) -> &[f32] {
        bytemuck::cast_slice(&self.of_corners[corner * self.poses..][..self.poses])
    }
}
