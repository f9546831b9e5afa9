//! What each model costs, by its name.

use std::collections::BTreeMap;

use anyhow::Result;
use gleaner::{ModelCost, Renderer, World};
use serde::{Deserialize, Serialize};

/// Of one model or of all, in one frame or summed over several.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Cost {
    pub instances: u64,
    pub triangles: u64,
    pub pixels: u64,
    pub shadow_triangles: u64,
}

impl Cost {
    fn combined(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            instances: combine(self.instances, other.instances),
            triangles: combine(self.triangles, other.triangles),
            pixels: combine(self.pixels, other.pixels),
            shadow_triangles: combine(self.shadow_triangles, other.shadow_triangles),
        }
    }

    fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add)
    }

    fn greatest(self, other: Self) -> Self {
        self.combined(other, u64::max)
    }

    /// What models are ranked by. Pixels count for least, since what lies behind a model would be shaded in its place.
    fn weight(self) -> u64 {
        let triangles = self.triangles.saturating_add(self.shadow_triangles);
        triangles.saturating_add(self.instances.saturating_mul(8)).saturating_add(self.pixels / 8)
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct NamedCost {
    pub name: String,
    #[serde(flatten)]
    pub cost: Cost,
}

/// One frame's, from the dearest model. Models of one name count as one.
#[derive(Clone, Default, Serialize)]
pub struct FrameCosts(pub Vec<NamedCost>);

impl FrameCosts {
    /// The frame must have counted for its models.
    pub fn of_last_frame(renderer: &mut Renderer, world: &World) -> Result<Self> {
        let mut by_name = BTreeMap::<&str, Cost>::new();
        for ModelCost { model, instances, triangles, pixels, shadow_triangles, .. } in renderer.model_costs()? {
            let sum = by_name.entry(world.model_name(model)?).or_default();
            *sum = sum.plus(Cost { instances, triangles, pixels, shadow_triangles });
        }
        Ok(Self::ranked(by_name))
    }

    /// With the pixels of `other` in place of its own.
    pub fn with_pixels_of(&self, other: &Self) -> Self {
        let mut by_name: BTreeMap<&str, Cost> =
            self.0.iter().map(|model| (model.name.as_str(), Cost { pixels: 0, ..model.cost })).collect();
        for model in other.0.iter().filter(|model| model.cost.pixels > 0) {
            by_name.entry(&model.name).or_default().pixels = model.cost.pixels;
        }
        Self::ranked(by_name)
    }

    fn ranked(by_name: BTreeMap<&str, Cost>) -> Self {
        let mut models: Vec<_> =
            by_name.into_iter().map(|(name, cost)| NamedCost { name: name.into(), cost }).collect();
        models.sort_by_key(|model| std::cmp::Reverse(model.cost.weight()));
        Self(models)
    }

    pub fn total(&self) -> Cost {
        self.0.iter().map(|model| model.cost).fold(Cost::default(), Cost::plus)
    }
}

/// Over all the frames of a path.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Summed {
    #[serde(flatten)]
    pub sum: Cost,
    /// Each count's greatest in one frame.
    #[serde(default)]
    pub most: Cost,
}

impl Summed {
    fn add(&mut self, frame: Cost) {
        self.sum = self.sum.plus(frame);
        self.most = self.most.greatest(frame);
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct ModelOnPath {
    pub name: String,
    #[serde(flatten)]
    pub counts: Summed,
    /// Of the median frame, if that was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hiding_saves_ms: Option<f64>,
}

/// The `counts` of a report.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct PathCosts {
    pub frames: u64,
    #[serde(flatten)]
    pub total: Summed,
    /// From the dearest.
    pub models: Vec<ModelOnPath>,
}

/// Sums up frames as they come.
#[derive(Default)]
pub struct Tally {
    frames: u64,
    total: Summed,
    by_name: BTreeMap<String, Summed>,
}

impl Tally {
    pub fn add(&mut self, frame: &FrameCosts) {
        self.frames += 1;
        self.total.add(frame.total());
        for NamedCost { name, cost } in &frame.0 {
            self.by_name.entry(name.clone()).or_default().add(*cost);
        }
    }

    pub fn finish(self) -> PathCosts {
        let on_path = |(name, counts): (String, Summed)| ModelOnPath { name, counts, hiding_saves_ms: None };
        let mut models: Vec<ModelOnPath> = self.by_name.into_iter().map(on_path).collect();
        models.sort_by_key(|model| std::cmp::Reverse(model.counts.sum.weight()));
        PathCosts { frames: self.frames, total: self.total, models }
    }
}

impl PathCosts {
    pub const COLUMNS: [&str; 6] = ["model", "instances", "triangles", "shadow triangles", "pixels", "hiding saves"];

    pub fn model(&self, name: &str) -> Option<&ModelOnPath> {
        self.models.iter().find(|model| model.name == name)
    }

    /// A sum's share in the mean frame.
    pub fn per_frame(&self, sum: u64) -> f64 {
        sum as f64 / self.frames.max(1) as f64
    }

    /// For each model, the means of a frame.
    pub fn rows(&self) -> impl Iterator<Item = [String; Self::COLUMNS.len()]> {
        let mean = |sum: u64| crate::terminal::grouped(self.per_frame(sum).round() as u64);
        self.models.iter().map(move |ModelOnPath { name, counts: Summed { sum, .. }, hiding_saves_ms }| {
            let saved = hiding_saves_ms.map(|ms| format!("{ms:.2} ms")).unwrap_or_default();
            [
                name.clone(),
                mean(sum.instances),
                mean(sum.triangles),
                mean(sum.shadow_triangles),
                mean(sum.pixels),
                saved,
            ]
        })
    }
}
