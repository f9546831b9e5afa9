//! A box that holds a rigged mesh whatever it plays.
//!
//! It is not sampled, since a blend of two clips may reach where neither does. It goes from the leaves of the tree to
//! its roots, and takes a node that turns at all to turn every way.

use glam::{Affine3A, Vec3};

use super::extents::{Extents, Span, farthest, moved, spans, stretch};
use super::pose::rotation_of;
use super::rig::{Circuit, Property, Rig};
use crate::bounds::Bounds;

/// It must hold the bounds of every pose, which have some slack of their own.
const SLACK: f32 = 1e-3;

/// What holds all that hangs from a node, in that node's space.
#[derive(Clone, Copy)]
struct Volume {
    bounds: Bounds,
    /// Around the node's origin.
    radius: f32,
}

impl Volume {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, radius: 0.0 };

    fn add(&mut self, bounds: Bounds, radius: f32) {
        self.bounds = self.bounds.union(bounds);
        self.radius = self.radius.max(radius.min(farthest(bounds)));
    }
}

/// Where a rigged mesh may be.
pub(crate) struct Envelope {
    /// While it stands at its origin.
    pub in_place: Bounds,
    /// Anywhere on its circuit.
    pub travelling: Bounds,
}

pub(crate) fn envelope(rig: &Rig, extents: &Extents) -> Envelope {
    let spans = spans(rig);
    let mut whole = Volume::EMPTY;
    let mut volumes = vec![Volume::EMPTY; rig.nodes.len()];
    for (joint, bounds) in extents.used() {
        let joint = &rig.joints[joint];
        let volume = joint.node.map_or(&mut whole, |node| &mut volumes[node as usize]);
        volume.add(moved(&joint.node_from_mesh, bounds), f32::MAX);
    }
    for (index, node) in rig.nodes.iter().enumerate().rev() {
        if volumes[index].bounds.is_empty() {
            continue;
        }
        let scaled = scaled(volumes[index], spans[Property::Scale.of_node(index)]);
        let turned = turned(scaled, spans[Property::Rotation.of_node(index)]);
        let Span { least, most } = spans[Property::Translation.of_node(index)];
        let origins = moved(&node.parent_from_base, Bounds { min: least.truncate(), max: most.truncate() });
        let radius = scaled.radius * stretch(node.parent_from_base.matrix3);
        let around = moved(&Affine3A::from_mat3(node.parent_from_base.matrix3.into()), turned);
        let bounds = Bounds {
            min: origins.min + around.min.max(Vec3::splat(-radius)),
            max: origins.max + around.max.min(Vec3::splat(radius)),
        };
        let parent = node.parent.map_or(&mut whole, |parent| &mut volumes[parent as usize]);
        parent.add(bounds, farthest(origins) + radius);
    }
    let bounds = if whole.bounds.is_empty() { Bounds::of([Vec3::ZERO]) } else { whole.bounds };
    let in_place = Bounds::around(bounds.center(), bounds.half_size() + SLACK * farthest(bounds));
    Envelope { in_place, travelling: rig.circuit.map_or(in_place, |circuit| along(circuit, in_place)) }
}

fn scaled(Volume { bounds, radius }: Volume, scale: Span) -> Volume {
    let ends = [scale.least, scale.most].map(|end| end.truncate());
    Volume {
        bounds: Bounds::of(ends.into_iter().flat_map(|end| [bounds.min * end, bounds.max * end])),
        radius: radius * ends[0].abs().max(ends[1].abs()).max_element(),
    }
}

fn turned(volume: Volume, rotation: Span) -> Bounds {
    match rotation.least == rotation.most {
        true => moved(&Affine3A::from_quat(rotation_of(rotation.least)), volume.bounds),
        false => Bounds::around(Vec3::ZERO, Vec3::splat(volume.radius)),
    }
}

fn along(circuit: Circuit, body: Bounds) -> Bounds {
    let sideways = circuit.radius + body.min.abs().max(body.max.abs()).with_y(0.0).length();
    Bounds::around(Vec3::Y * body.center().y, Vec3::new(sideways, body.half_size().y, sideways + circuit.length / 2.0))
}
