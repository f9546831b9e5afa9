//! Which of a file's nodes move, and what each hangs from.

use glam::DMat4;
use rustc_hash::FxHashMap;

use super::clips::{Clips, NodeChannel};
use super::document::Document;
use super::nodes::{PlacedNode, local_transform};

/// Where a space lies. Whatever stands still between it and a node that moves is one matrix.
#[derive(Clone, Copy)]
pub(super) struct Hanging {
    /// The nearest node that a clip moves. With none it hangs from the world.
    pub anchor: Option<usize>,
    pub anchor_from_own: DMat4,
}

/// A node of the default scene.
#[derive(Clone, Copy)]
pub(super) struct NodePlace {
    /// Of its parent's space.
    pub base: Hanging,
    /// Of its own space. It is its own anchor if a clip moves it.
    pub own: Hanging,
    /// From the node to the world, at rest.
    pub at_rest: DMat4,
}

pub(super) struct Movement {
    pub clips: Clips,
    /// By node. It is empty if there are no clips.
    pub places: FxHashMap<usize, NodePlace>,
}

impl Movement {
    /// `nodes` are depth first.
    pub fn of(document: &Document, nodes: &[PlacedNode], clips: Clips) -> Self {
        let mut movement = Self { clips, places: FxHashMap::default() };
        if movement.clips.channels.is_empty() {
            return movement;
        }
        let mut bases: FxHashMap<usize, Hanging> = FxHashMap::default();
        for PlacedNode { node, transform, .. } in nodes {
            let base =
                bases.remove(&node.index()).unwrap_or(Hanging { anchor: None, anchor_from_own: DMat4::IDENTITY });
            let own = match movement.channels(node.index()).any(|channel| channel.property.is_some()) {
                true => Hanging { anchor: Some(node.index()), anchor_from_own: DMat4::IDENTITY },
                false => Hanging { anchor_from_own: base.anchor_from_own * local_transform(document, node), ..base },
            };
            bases.extend(node.children().map(|child| (child.index(), own)));
            movement.places.insert(node.index(), NodePlace { base, own, at_rest: *transform });
        }
        movement
    }

    pub fn channels(&self, node: usize) -> impl Iterator<Item = &NodeChannel> {
        self.clips.channels.get(&node).into_iter().flatten()
    }

    /// Whether a clip changes the weights of the node's morph targets.
    pub fn is_morphed(&self, node: &gltf::Node) -> bool {
        self.channels(node.index()).any(|channel| channel.property.is_none())
    }

    /// The node's skin, if all its joints are in the scene.
    pub fn skin_of<'a>(&self, node: &gltf::Node<'a>) -> Option<gltf::Skin<'a>> {
        let is_whole = |skin: &gltf::Skin| skin.joints().all(|joint| self.places.contains_key(&joint.index()));
        node.skin().filter(|skin| skin.joints().next().is_some() && is_whole(skin))
    }

    /// Whether any clip moves the mesh of a node.
    pub fn moves(&self, node: &gltf::Node) -> bool {
        let has_anchor = |node: &gltf::Node| self.places.get(&node.index()).is_some_and(|it| it.own.anchor.is_some());
        match self.skin_of(node) {
            _ if self.is_morphed(node) => true,
            Some(skin) => skin.joints().any(|joint| has_anchor(&joint)),
            None => has_anchor(node),
        }
    }
}
