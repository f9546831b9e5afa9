//! Which of a scene's models merge into proxies from afar, and where that begins.

use std::cmp::Reverse;

use glam::{Vec3, Vec3Swizzles};
use gleaner_layout::{HANDOVER_START, MOST_LOOKS};

use super::manifest::{Manifest, ModelFacts, Typical};
use crate::proxy::FINEST_LEVEL;

/// A model's instances are drawn singly until the side of a square with the area of its box is this many pixels, at one
/// pixel of allowed error. A plant then covers about four.
const SINGLE_PIXELS: f64 = 3.5;
/// A proxy's cell is at most this many pixels wide, likewise.
pub(crate) const PROXY_PIXELS: f64 = 12.0;
/// A pixel's width a metre away, at 1080 rows and 60°.
pub(crate) const USUAL_PIXEL: f64 = 1.0 / 935.0;
/// A scene with more has a far field unasked.
const MOST_WITHOUT_FAR_FIELD: u64 = 2_000_000;
/// A model with fewer costs less as single instances.
const FEWEST_INSTANCES: u64 = 1024;
/// In metres. What is larger is seen from as far as any horizon, and may be the ground itself.
const LARGEST_SIZE: f32 = 100.0;
/// The class of the models that do not merge, and of all in a small scene.
const UNSORTED: Class = Class(i32::MAX);

/// In a large scene, each class has parcels and index pages of its own, so that far houses load without their lawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class(i32);

/// A model that has proxies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merged {
    /// Its place among those that do.
    pub look: u32,
    pub typical: Typical,
    /// Its proxies need no finer cells.
    pub finest_level: i32,
    size: f64,
    view_distance: Option<f32>,
}

#[derive(Debug)]
pub(crate) struct Merging {
    by_model: Vec<Option<Merged>>,
    /// The models that merge, in the order of their looks.
    pub models: Vec<u32>,
    /// Whether the scene has a far field unless it is told not to.
    pub is_usual: bool,
    /// Whether that is for a rule of its own, and not only for its size.
    pub is_asked_for: bool,
    is_large: bool,
}

impl Merged {
    fn of(model: &ModelFacts) -> Option<Self> {
        let typical = model.typical?;
        let sides: Vec3 = 2.0 * model.half_size * typical.scale;
        // A pole has little area, but must not dissolve while it is many pixels tall.
        let size = (sides * sides.yzx()).max_element().sqrt().max(sides.max_element() / 3.0);
        let is_worth_it = model.view_distance.is_some() || model.instances >= FEWEST_INSTANCES && size < LARGEST_SIZE;
        let can_merge = !model.always_in_range && model.attachments.is_empty() && size.is_normal();
        let mut merged =
            Self { look: 0, typical, finest_level: 0, size: size.into(), view_distance: model.view_distance };
        let first_cell = f64::from(HANDOVER_START) * merged.range(USUAL_PIXEL) * USUAL_PIXEL * PROXY_PIXELS;
        merged.finest_level = (first_cell.log2().floor() as i32).max(FINEST_LEVEL);
        (model.is_scattered || is_worth_it && can_merge).then_some(merged)
    }

    /// How far its single instances are drawn, if an error of so many metres is allowed a metre away.
    pub fn range(&self, error_per_metre: f64) -> f64 {
        self.view_distance.map_or(self.size / (SINGLE_PIXELS * error_per_metre), f64::from).max(1e-3)
    }
}

impl Merging {
    /// `manifest` is that of all tiles.
    pub fn of(manifest: &Manifest) -> Self {
        let facts = |model: &u32| &manifest.models[*model as usize];
        let mut models: Vec<u32> = (0..manifest.models.len() as u32).collect();
        models.retain(|model| Merged::of(facts(model)).is_some());
        models.sort_by_key(|model| Reverse((facts(model).is_scattered, facts(model).instances)));
        models.truncate(MOST_LOOKS as usize);
        let mut by_model = vec![None; manifest.models.len()];
        for (look, model) in (0..).zip(&models) {
            by_model[*model as usize] = Merged::of(facts(model)).map(|merged| Merged { look, ..merged });
        }
        let is_large = manifest.instances() > MOST_WITHOUT_FAR_FIELD;
        let asks_for_it = |model: &u32| facts(model).is_scattered || facts(model).view_distance.is_some();
        let is_asked_for = models.iter().any(asks_for_it);
        let is_usual = is_asked_for || is_large && !models.is_empty();
        Self { by_model, models, is_usual, is_asked_for, is_large }
    }

    pub fn get(&self, model: u32) -> Option<&Merged> {
        self.by_model[model as usize].as_ref()
    }

    /// Each model that merges, in the order of their looks.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Merged)> {
        self.models.iter().filter_map(|&model| Some((model, self.get(model)?)))
    }

    /// Models of a class have ranges within a factor of two.
    pub fn class_of(&self, model: u32) -> Class {
        let merged = self.get(model).filter(|_| self.is_large);
        merged.map_or(UNSORTED, |merged| Class(merged.range(USUAL_PIXEL).log2().floor() as i32))
    }

    /// What the top page of a class lists, ascending. It is empty if a range cannot be told from them.
    pub fn members(&self, class: Class) -> Vec<u32> {
        let mut members = self.models.clone();
        members.retain(|&model| class != UNSORTED && self.class_of(model) == class);
        members.sort_unstable();
        members
    }
}
