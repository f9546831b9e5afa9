//! Where each joint's vertices lie, from which the bounds of a pose follow without looking at a vertex.
//!
//! A vertex is a weighted mean of where its joints take it, so it stays within the box around their moved boxes.

use glam::{Affine3A, Mat3A, Vec3, Vec4};
use gleaner_layout::PoseHead;

use super::pose::Pose;
use super::rig::Rig;
use crate::bounds::Bounds;

/// A pose's bounds must hold its vertices however the GPU rounds them. `compose_joints.comp` has the same share.
const SLACK: f32 = 1e-5;

/// A vertex as it is bound.
#[derive(Clone, Copy)]
pub(crate) struct BoundPoint {
    pub position: Vec3,
    pub binding: u32,
}

/// The least and the greatest value of each number of a property.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub least: Vec4,
    pub most: Vec4,
}

/// What bounds need to know of a rig's mesh.
#[derive(Clone, Debug)]
pub(crate) struct Extents {
    /// For each joint, a box that holds its vertices however they are morphed.
    pub boxes: Vec<Bounds>,
    /// For each morph target, its longest offset.
    longest_offsets: Vec<f32>,
    /// The farthest that all targets together move a vertex.
    pub morph_reach: f32,
}

/// What each property of a rig goes through in all its clips, and so in any blend of them.
pub(super) fn spans(rig: &Rig) -> Vec<Span> {
    let mut spans: Vec<Span> = rig.rest.iter().map(|&value| Span { least: value, most: value }).collect();
    for channel in rig.clips.iter().flat_map(|clip| &clip.channels) {
        let span = &mut spans[channel.property as usize];
        for point in rig.keys(channel).hull() {
            *span = Span { least: span.least.min(point), most: span.most.max(point) };
        }
    }
    spans
}

/// For each binding, a box that holds what its morph targets may add.
fn morph_boxes(rig: &Rig) -> Vec<Bounds> {
    let spans = spans(rig).split_off(rig.first_weights());
    let mut boxes = vec![Bounds::of([Vec3::ZERO]); rig.bindings.len()];
    for (sum, binding) in boxes.iter_mut().zip(&rig.bindings) {
        for offset in rig.offsets_of(binding) {
            let span = spans[offset.target as usize / 4];
            let added =
                Bounds::of([span.least, span.most].map(|end| offset.position * end[offset.target as usize % 4]));
            *sum = Bounds { min: sum.min + added.min, max: sum.max + added.max };
        }
    }
    boxes
}

/// The smallest box that holds `bounds` after `transform`.
pub(super) fn moved(transform: &Affine3A, bounds: Bounds) -> Bounds {
    Bounds::around(transform.transform_point3(bounds.center()), transform.matrix3.abs() * bounds.half_size())
}

/// From the origin to the farthest corner.
pub(super) fn farthest(bounds: Bounds) -> f32 {
    bounds.min.abs().max(bounds.max.abs()).length()
}

/// No direction grows by more than this.
pub(super) fn stretch(axes: Mat3A) -> f32 {
    ((axes.transpose() * axes).abs() * Vec3::ONE).max_element().sqrt()
}

/// How far apart two transforms take a point of `bounds` at most.
fn apart(a: &Affine3A, b: &Affine3A, bounds: Bounds) -> f32 {
    let difference = Affine3A { matrix3: a.matrix3 - b.matrix3, translation: a.translation - b.translation };
    farthest(moved(&difference, bounds))
}

impl Extents {
    pub fn of(rig: &Rig, points: impl Iterator<Item = BoundPoint>) -> Self {
        let morph_boxes = morph_boxes(rig);
        let mut boxes = vec![Bounds::EMPTY; rig.joints.len()];
        for BoundPoint { position, binding } in points {
            let added = morph_boxes[binding as usize];
            for (joint, _) in rig.bindings[binding as usize].influences() {
                boxes[joint] = boxes[joint].union(Bounds { min: position + added.min, max: position + added.max });
            }
        }
        Self::with_boxes(rig, boxes)
    }

    /// There is a box for each joint.
    pub fn with_boxes(rig: &Rig, boxes: Vec<Bounds>) -> Self {
        let mut longest_offsets = vec![0.0f32; 4 * (rig.rest.len() - rig.first_weights())];
        for offset in &rig.offsets {
            let longest = &mut longest_offsets[offset.target as usize];
            *longest = longest.max(offset.position.length());
        }
        Self { boxes, longest_offsets, morph_reach: morph_boxes(rig).into_iter().map(farthest).fold(0.0, f32::max) }
    }

    /// Each joint that has vertices, with their box.
    pub(super) fn used(&self) -> impl Iterator<Item = (usize, Bounds)> {
        self.boxes.iter().copied().enumerate().filter(|(_, bounds)| !bounds.is_empty())
    }

    pub fn head_of(&self, pose: &Pose) -> PoseHead {
        let boxes = self.used().map(|(joint, bounds)| moved(&pose.joints[joint], bounds));
        let Some(bounds) = boxes.reduce(Bounds::union) else { return PoseHead::default() };
        let shifts = self.used().map(|(joint, bounds)| apart(&pose.joints[joint], &Affine3A::IDENTITY, bounds));
        let reach = shifts.fold(0.0, f32::max) + self.morph_reach;
        let slack = SLACK * (farthest(bounds) + reach);
        PoseHead {
            center: bounds.center().into(),
            reach: reach + slack,
            half_size: (bounds.half_size() + slack).into(),
            unused: 0.0,
        }
    }

    /// How far any vertex is at most from itself in another pose.
    pub fn distance(&self, a: &Pose, b: &Pose) -> f32 {
        let by_joints = self.used().map(|(joint, bounds)| apart(&a.joints[joint], &b.joints[joint], bounds));
        let changes = a.weights.iter().zip(&b.weights).map(|(a, b)| (a - b).abs());
        let by_targets: f32 = changes.zip(&self.longest_offsets).map(|(change, longest)| change * longest).sum();
        by_joints.fold(0.0, f32::max) + by_targets * self.stretch(a)
    }

    /// The most that a pose enlarges any part of the mesh.
    pub fn stretch(&self, pose: &Pose) -> f32 {
        self.used().map(|(joint, _)| stretch(pose.joints[joint].matrix3)).fold(0.0, f32::max)
    }

    /// How far a clip strays from the nearest of its poses at so many even `steps`. It is measured between the steps.
    pub fn stepping_error(&self, rig: &Rig, clip: usize, steps: u32) -> f32 {
        // With few steps, a clip may swing out and back between two of them.
        let samples = (128 / steps).max(1) * 2;
        let mut error = 0.0f32;
        let mut start = rig.pose(clip, 0.0);
        for step in 0..steps {
            let end = rig.pose(clip, (step + 1) as f32 / steps as f32);
            for sample in 1..samples {
                let between = rig.pose(clip, (step as f32 + sample as f32 / samples as f32) / steps as f32);
                if 2 * sample <= samples {
                    error = error.max(self.distance(&between, &start));
                }
                if 2 * sample >= samples {
                    error = error.max(self.distance(&between, &end));
                }
            }
            start = end;
        }
        error
    }
}
