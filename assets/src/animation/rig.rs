//! What moves a mesh. A packed world stores the keys of these structs, which are therefore fixed.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use gleaner_layout::{MOST_INFLUENCES, NODE_PROPERTIES};
use serde::{Deserialize, Serialize};

use super::clip::{Channel, Keys, RigClip};
use crate::error::Cause;
use crate::limits;

/// Of nodes, and of joints. A binding has 16 bits for a joint.
const MOST_JOINTS: u64 = 1 << 16;
/// One invocation walks from a joint to the root.
const DEEPEST_NODE: u64 = 256;
/// Of the keys, the bindings, the morph targets and the clips' tables together.
pub(crate) const MOST_RIG_BYTES: u64 = 128 << 20;
/// What a clip takes at most for each property and each joint: a track, or a matrix in two baked poses.
const TABLE_BYTES: u64 = 96;

/// What moves a mesh: a tree of nodes, joints that hang from those, morph targets, and clips.
///
/// A clip changes *properties*, which have four numbers each. Each node has a translation, a rotation and a scale, and
/// after those come the weights of the morph targets, four to a property.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Rig {
    /// What an instance plays unless it is told otherwise.
    pub habit: Habit,
    /// Where its instances go as they play.
    pub circuit: Option<Circuit>,
    /// A parent comes before its children.
    pub(crate) nodes: Vec<RigNode>,
    /// The first one stands still.
    pub(crate) joints: Vec<Joint>,
    /// Each property's value where no clip changes it.
    pub(crate) rest: Vec<Vec4>,
    pub(crate) clips: Vec<RigClip>,
    #[serde(skip)]
    pub(crate) times: Vec<f32>,
    #[serde(skip)]
    pub(crate) values: Vec<Vec4>,
    /// The first one is that of vertices that stand still.
    #[serde(skip)]
    pub(crate) bindings: Vec<Binding>,
    #[serde(skip)]
    pub(crate) offsets: Vec<MorphOffset>,
}

/// What the instances of a model play by themselves, over and over.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Habit {
    /// With none they are at rest.
    pub clip: Option<u32>,
    /// The clip's seconds in one of the clock's.
    pub speed: f32,
    /// Each instance is ahead by its own share of this many seconds.
    pub stagger: f32,
}

/// A closed track around a model's origin: two straights along Z, joined by half circles. It goes +Z first.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Circuit {
    /// Of each straight.
    pub length: f32,
    /// Of the half circles.
    pub radius: f32,
    /// How far the model gets in a second of its clip.
    pub speed: f32,
}

/// A node that some clip moves.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct RigNode {
    pub parent: Option<u32>,
    /// All that lies between its parent and its own translation, rotation and scale.
    pub parent_from_base: Affine3A,
}

/// What vertices are bound to.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Joint {
    /// With none it hangs from the model itself.
    pub node: Option<u32>,
    pub node_from_mesh: Affine3A,
}

/// One of a node's properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
}

/// How a vertex moves.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Binding {
    pub joints: [u16; MOST_INFLUENCES as usize],
    /// They fall, and add up to `u16::MAX`.
    pub weights: [u16; MOST_INFLUENCES as usize],
    pub first_offset: u32,
    pub offset_count: u32,
}

/// What one morph target adds to one vertex, at a weight of 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct MorphOffset {
    /// The index of its weight.
    pub target: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

impl Property {
    /// Its index among all of a rig's properties.
    pub fn of_node(self, node: usize) -> usize {
        node * NODE_PROPERTIES as usize + self as usize
    }
}

impl Circuit {
    /// How far it is once round.
    pub fn perimeter(&self) -> f32 {
        2.0 * self.length + std::f32::consts::TAU * self.radius
    }
}

impl Binding {
    /// Each joint that has a weight, with that as a fraction.
    pub fn influences(&self) -> impl Iterator<Item = (usize, f32)> {
        let pairs = self.joints.into_iter().zip(self.weights).take_while(|&(_, weight)| weight > 0);
        pairs.map(|(joint, weight)| (joint.into(), f32::from(weight) / f32::from(u16::MAX)))
    }
}

/// It moves nothing.
impl Default for Rig {
    fn default() -> Self {
        Self {
            habit: Habit { clip: None, speed: 1.0, stagger: 0.0 },
            circuit: None,
            nodes: Vec::new(),
            joints: vec![Joint { node: None, node_from_mesh: Affine3A::IDENTITY }],
            rest: Vec::new(),
            clips: Vec::new(),
            times: Vec::new(),
            values: Vec::new(),
            bindings: vec![Binding { weights: [u16::MAX, 0, 0, 0], ..Binding::zeroed() }],
            offsets: Vec::new(),
        }
    }
}

impl Rig {
    /// The name of each clip, and how many seconds it lasts.
    pub fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        self.clips.iter().map(|clip| (clip.name.as_str(), clip.seconds))
    }

    /// The first property that holds weights.
    pub(crate) fn first_weights(&self) -> usize {
        self.nodes.len() * NODE_PROPERTIES as usize
    }

    pub(crate) fn is_rotation(&self, property: usize) -> bool {
        property < self.first_weights() && property % NODE_PROPERTIES as usize == Property::Rotation as usize
    }

    pub(crate) fn offsets_of(&self, binding: &Binding) -> &[MorphOffset] {
        &self.offsets[binding.first_offset as usize..][..binding.offset_count as usize]
    }

    pub(crate) fn keys(&self, channel: &Channel) -> Keys<'_> {
        let count = channel.keys as usize;
        Keys {
            interpolation: channel.interpolation,
            times: &self.times[channel.first_time as usize..][..count],
            values: &self.values[channel.first_value as usize..][..count * channel.interpolation.values_a_key()],
        }
    }

    /// Stores the keys of a property, and returns the channel that leads to them.
    pub(crate) fn add_keys(&mut self, property: usize, keys: Keys) -> Channel {
        let channel = Channel {
            property: property as u32,
            interpolation: keys.interpolation,
            keys: keys.times.len() as u32,
            first_time: self.times.len() as u32,
            first_value: self.values.len() as u32,
        };
        self.times.extend_from_slice(keys.times);
        self.values.extend_from_slice(keys.values);
        channel
    }

    /// Makes it suit its mesh once that has been scaled evenly and moved.
    pub(crate) fn follow(&mut self, transform: Affine3A) {
        for node in self.nodes.iter_mut().filter(|node| node.parent.is_none()) {
            node.parent_from_base = transform * node.parent_from_base;
        }
        for joint in &mut self.joints[1..] {
            let outer = if joint.node.is_none() { transform } else { Affine3A::IDENTITY };
            joint.node_from_mesh = outer * joint.node_from_mesh * transform.inverse();
        }
        for offset in &mut self.offsets {
            offset.position = transform.transform_vector3(offset.position);
        }
    }

    /// About what it takes on the GPU, without the poses that are baked to save time.
    pub(crate) fn bytes(&self) -> u64 {
        let keys = size_of_val(&self.times[..]) + size_of_val(&self.values[..]);
        let vertices = size_of_val(&self.bindings[..]) + size_of_val(&self.offsets[..]);
        let tables = (self.clips.len() as u64 + 1) * (self.rest.len() + self.joints.len()) as u64 * TABLE_BYTES;
        (keys + vertices) as u64 + tables
    }

    /// Whether it is within the limits, and every index in it leads somewhere. Shaders follow them without looking.
    pub(crate) fn check(&self) -> Result<(), Cause> {
        limits::check(self.nodes.len().max(self.joints.len()) as u64, MOST_JOINTS, "joints or moving nodes")?;
        limits::check(self.bytes(), MOST_RIG_BYTES, "bytes of animation")?;
        let mut depths: Vec<u64> = Vec::new();
        for node in &self.nodes {
            let above = node.parent.map_or(Some(0), |parent| depths.get(parent as usize).copied());
            depths.push(above.ok_or("a node's parent is out of range")? + 1);
        }
        limits::check(depths.into_iter().max().unwrap_or(0), DEEPEST_NODE, "moving nodes within each other")?;
        if !self.has_sound_indices() {
            return Err("an index of its animation is out of range".into());
        }
        if self.has_finite_numbers() { Ok(()) } else { Err("a number of its animation is not finite".into()) }
    }

    fn has_sound_indices(&self) -> bool {
        let Some(weight_groups) = self.rest.len().checked_sub(self.first_weights()) else { return false };
        let fits = |first: u32, count: u64, length: usize| u64::from(first) + count <= length as u64;
        let is_sound_channel = |channel: &Channel| {
            let keys = u64::from(channel.keys);
            keys > 0
                && (channel.property as usize) < self.rest.len()
                && fits(channel.first_time, keys, self.times.len())
                && fits(channel.first_value, keys * channel.interpolation.values_a_key() as u64, self.values.len())
        };
        let is_sound_binding = |binding: &Binding| {
            binding.weights[0] > 0
                && binding.joints.iter().all(|&joint| usize::from(joint) < self.joints.len())
                && fits(binding.first_offset, binding.offset_count.into(), self.offsets.len())
        };
        !self.bindings.is_empty()
            && self.bindings.iter().all(is_sound_binding)
            && self.joints.iter().all(|joint| joint.node.is_none_or(|node| (node as usize) < self.nodes.len()))
            && self.clips.iter().all(|clip| clip.channels.len() <= self.rest.len())
            && self.clips.iter().flat_map(|clip| &clip.channels).all(is_sound_channel)
            && self.offsets.iter().all(|offset| (offset.target as usize) < 4 * weight_groups)
            && self.habit.clip.is_none_or(|clip| (clip as usize) < self.clips.len())
    }

    fn has_finite_numbers(&self) -> bool {
        let circuit = self.circuit.iter().flat_map(|circuit| [circuit.length, circuit.radius, circuit.speed]);
        let seconds = self.clips.iter().map(|clip| clip.seconds).chain([self.habit.stagger]);
        circuit.chain(seconds).all(|number| (0.0..=limits::REACH).contains(&number))
            && self.habit.speed.is_finite()
            && self.nodes.iter().all(|node| node.parent_from_base.is_finite())
            && self.joints.iter().all(|joint| joint.node_from_mesh.is_finite())
            && self.times.iter().all(|time| time.is_finite())
            && self.rest.iter().chain(&self.values).all(|value| value.is_finite())
            && self.offsets.iter().all(|offset| offset.position.is_finite() && offset.normal.is_finite())
    }
}
