//! A file's animations, decoded.

use std::collections::BTreeSet;

use glam::Vec4;
use gltf::accessor::Dimensions;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::Result;
use super::accessor::Elements;
use super::document::Document;
use crate::animation::{Interpolation, Property};
use crate::error::Cause;
use crate::limits;

/// Of all of a file's channels together. Many may share one accessor, so the file's size does not bound them.
const MOST_VALUES: u64 = 1 << 25;

#[derive(Deserialize)]
struct Animation {
    name: Option<String>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    #[serde(default)]
    interpolation: Interpolation,
}

/// One of a file's animations.
pub(super) struct FileClip {
    /// Its own, or else its index.
    pub name: String,
    pub seconds: f32,
    /// Whether it plays unasked, which it does unless an earlier one that does moves any of its nodes.
    pub is_usual: bool,
}

/// What one clip does to one node.
pub(super) struct NodeChannel {
    pub clip: usize,
    /// With none it changes the weights of the node's morph targets.
    pub property: Option<Property>,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    /// For weights, each holds one in its x, and each target has one in turn.
    pub values: Vec<Vec4>,
}

#[derive(Default)]
pub(super) struct Clips {
    pub all: Vec<FileClip>,
    /// By node.
    pub channels: FxHashMap<usize, Vec<NodeChannel>>,
    value_count: u64,
}

/// How many morph targets a node's mesh has.
pub(super) fn target_count(node: &gltf::Node) -> usize {
    let primitives = node.mesh().into_iter().flat_map(|mesh| mesh.primitives());
    primitives.map(|primitive| primitive.morph_targets().len()).max().unwrap_or(0)
}

impl Clips {
    /// An animation that is faulty is left out with a warning.
    pub fn read(document: &Document, warnings: &mut BTreeSet<String>) -> Self {
        let mut clips = Self::default();
        let mut taken_nodes = FxHashSet::default();
        for (index, animation) in document.animations.iter().enumerate() {
            if let Err(cause) = clips.add(document, index, animation, &mut taken_nodes, warnings) {
                warnings.insert(format!("animation {index} is left out: {cause}"));
            }
        }
        clips
    }

    /// `taken_nodes` are those that the usual clips so far move.
    fn add(
        &mut self,
        document: &Document,
        index: usize,
        animation: &Value,
        taken_nodes: &mut FxHashSet<usize>,
        warnings: &mut BTreeSet<String>,
    ) -> Result<()> {
        let animation = Animation::deserialize(animation).map_err(Cause::malformed)?;
        let mut read = Vec::new();
        let mut targets = FxHashSet::default();
        for Channel { sampler, target } in &animation.channels {
            let property = match target.path.as_str() {
                "translation" => Some(Property::Translation),
                "rotation" => Some(Property::Rotation),
                "scale" => Some(Property::Scale),
                "weights" => None,
                other => {
                    warnings.insert(format!("animation channels with the path \"{other}\" are ignored"));
                    continue;
                }
            };
            let Some(node) = target.node else { continue };
            let node = document.gltf.nodes().nth(node).ok_or_else(|| format!("there is no node {node}"))?;
            let sampler = animation.samplers.get(*sampler).ok_or_else(|| format!("it has no sampler {sampler}"))?;
            if !targets.insert((node.index(), &target.path)) {
                return Err(format!("two channels change the {} of node {}", target.path, node.index()).into());
            }
            read.push((node.index(), self.read_channel(document, &node, property, sampler)?));
        }
        let is_usual = read.iter().all(|(node, _)| !taken_nodes.contains(node));
        let seconds = read.iter().flat_map(|(_, channel)| channel.times.last().copied()).fold(0.0, f32::max);
        self.all.push(FileClip { name: animation.name.unwrap_or_else(|| index.to_string()), seconds, is_usual });
        for (node, channel) in read {
            taken_nodes.extend(is_usual.then_some(node));
            self.channels.entry(node).or_default().push(channel);
        }
        Ok(())
    }

    fn read_channel(
        &mut self,
        document: &Document,
        node: &gltf::Node,
        property: Option<Property>,
        sampler: &Sampler,
    ) -> Result<NodeChannel> {
        let elements = |index: usize, dimensions: Dimensions| {
            let accessor =
                document.gltf.accessors().nth(index).ok_or_else(|| format!("there is no accessor {index}"))?;
            Elements::shaped(document, &accessor, dimensions)
        };
        let times = elements(sampler.input, Dimensions::Scalar)?;
        let values = match property {
            Some(Property::Rotation) => elements(sampler.output, Dimensions::Vec4)?,
            Some(_) => elements(sampler.output, Dimensions::Vec3)?,
            None => elements(sampler.output, Dimensions::Scalar)?,
        };
        let values_a_key = sampler.interpolation.values_a_key() * property.map_or(target_count(node), |_| 1);
        if values.count == 0 || values.count != times.count * values_a_key {
            return Err(format!("node {} has {} values for {} keys", node.index(), values.count, times.count).into());
        }
        self.value_count += values.count as u64;
        limits::check(self.value_count, MOST_VALUES, "keys or more")?;
        let times: Vec<f32> = (0..times.count).map(|key| times.vector(key).x).collect();
        let mut values: Vec<Vec4> = (0..values.count).map(|index| values.vector(index)).collect();
        if !(times.is_sorted() && times.iter().all(|time| time.is_finite()) && values.iter().all(|it| it.is_finite())) {
            return Err(format!("the keys of node {} are out of order or not finite", node.index()).into());
        }
        if property == Some(Property::Rotation) && sampler.interpolation != Interpolation::CubicSpline {
            values.iter_mut().for_each(|value| *value = value.normalize_or(Vec4::W));
        }
        Ok(NodeChannel { clip: self.all.len(), property, interpolation: sampler.interpolation, times, values })
    }
}
