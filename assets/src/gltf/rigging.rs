//! Builds the rig of some of a file's nodes, with only the nodes and the clips that move those.

use std::collections::BTreeMap;

use glam::{Affine3A, DMat4, DVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Result;
use super::clips::{NodeChannel, target_count};
use super::document::Document;
use super::movement::{Hanging, Movement};
use crate::animation::{Channel, Joint, Keys, MOST_RIG_BYTES, Rig, RigClip, RigNode};
use crate::limits;

/// The morph targets of one node.
struct Morphed {
    node: usize,
    target_count: usize,
    /// Its first property, counted from the first that holds weights.
    first_group: usize,
}

pub(super) struct Rigging<'a> {
    document: &'a Document,
    movement: &'a Movement,
    /// Of the model, in the world.
    origin: DVec3,
    /// It has no clips and no weights until it is finished.
    pub rig: Rig,
    /// From a file's node to the rig's.
    node_places: FxHashMap<usize, u32>,
    /// The other way.
    file_nodes: Vec<usize>,
    morphed: Vec<Morphed>,
    weights_at_rest: Vec<Vec4>,
}

pub(super) fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

/// Four of `weights` from `first` on, and zeros where there are too few.
fn group_of<T>(weights: &[T], first: usize, weight: impl Fn(&T) -> f32) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|i| weights.get(first + i).map_or(0.0, &weight)))
}

impl<'a> Rigging<'a> {
    pub fn new(document: &'a Document, movement: &'a Movement, origin: DVec3) -> Self {
        Self {
            document,
            movement,
            origin,
            rig: Rig::default(),
            node_places: FxHashMap::default(),
            file_nodes: Vec::new(),
            morphed: Vec::new(),
            weights_at_rest: Vec::new(),
        }
    }

    /// From a node to the model, at rest.
    pub fn at_rest(&self, node: usize) -> DMat4 {
        DMat4::from_translation(-self.origin) * self.movement.places[&node].at_rest
    }

    /// Returns the index of a new joint that follows a node.
    pub fn add_joint(&mut self, node: usize, node_from_mesh: DMat4) -> usize {
        let hanging = self.movement.places[&node].own;
        self.add_nodes(hanging.anchor);
        let node = hanging.anchor.map(|anchor| self.node_places[&anchor]);
        self.rig.joints.push(Joint { node, node_from_mesh: affine(self.towards_anchor(hanging) * node_from_mesh) });
        self.rig.joints.len() - 1
    }

    /// Returns the index of the first weight of a node's morph targets.
    pub fn add_weights(&mut self, node: &gltf::Node, at_rest: &[f32]) -> usize {
        let morphed =
            Morphed { node: node.index(), target_count: target_count(node), first_group: self.weights_at_rest.len() };
        let groups = (0..morphed.target_count).step_by(4).map(|first| group_of(at_rest, first, |&weight| weight));
        self.weights_at_rest.extend(groups);
        4 * self.morphed.push_mut(morphed).first_group
    }

    fn towards_anchor(&self, hanging: Hanging) -> DMat4 {
        match hanging.anchor {
            Some(_) => hanging.anchor_from_own,
            None => DMat4::from_translation(-self.origin) * hanging.anchor_from_own,
        }
    }

    /// Adds a node that moves and those above it, as far as they are new.
    fn add_nodes(&mut self, lowest: Option<usize>) {
        let upwards = std::iter::successors(lowest, |node| self.movement.places[node].base.anchor);
        let new: Vec<usize> = upwards.take_while(|node| !self.node_places.contains_key(node)).collect();
        for node in new.into_iter().rev().filter_map(|index| self.document.gltf.nodes().nth(index)) {
            let base = self.movement.places[&node.index()].base;
            let parent = base.anchor.map(|anchor| self.node_places[&anchor]);
            self.node_places.insert(node.index(), self.rig.nodes.len() as u32);
            self.file_nodes.push(node.index());
            self.rig.nodes.push(RigNode { parent, parent_from_base: affine(self.towards_anchor(base)) });
            let (translation, rotation, scale) = node.transform().decomposed();
            let [translation, scale] = [translation, scale].map(|vector| Vec3::from(vector).extend(1.0));
            self.rig.rest.extend([translation, Vec4::from(rotation).normalize_or(Vec4::W), scale]);
        }
    }

    /// Adds the clips that move any of its nodes or weights.
    pub fn finish(mut self) -> Result<Rig> {
        let mut channels: BTreeMap<usize, Vec<Channel>> = BTreeMap::new();
        let mut add = |rig: &mut Rig, source: &NodeChannel, property: usize, values: &[Vec4]| {
            let keys = Keys { interpolation: source.interpolation, times: &source.times, values };
            channels.entry(source.clip).or_default().push(rig.add_keys(property, keys));
        };
        for (place, &node) in self.file_nodes.iter().enumerate() {
            for source in self.movement.channels(node) {
                if let Some(property) = source.property {
                    add(&mut self.rig, source, property.of_node(place), &source.values);
                }
            }
        }
        for &Morphed { node, target_count, first_group } in &self.morphed {
            for source in self.movement.channels(node).filter(|source| source.property.is_none()) {
                for first in (0..target_count).step_by(4) {
                    let of_keys = source.values.chunks(target_count);
                    let values: Vec<Vec4> = of_keys.map(|weights| group_of(weights, first, |value| value.x)).collect();
                    let property = self.rig.first_weights() + first_group + first / 4;
                    add(&mut self.rig, source, property, &values);
                }
            }
        }
        self.rig.rest.append(&mut self.weights_at_rest);
        let all = &self.movement.clips.all;
        self.rig.habit.clip = channels.keys().position(|&clip| all[clip].is_usual).map(|place| place as u32);
        for (clip, channels) in channels {
            self.rig.clips.push(RigClip { name: all[clip].name.clone(), seconds: all[clip].seconds, channels });
        }
        self.rig.check()?;
        Ok(self.rig)
    }

    /// Fails once the rig is too large, before more memory is taken for it.
    pub fn check_size(&self) -> Result<()> {
        limits::check(self.rig.bytes(), MOST_RIG_BYTES, "bytes of animation or more")
    }
}
