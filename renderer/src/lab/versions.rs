//! The CPU's copy of the rule by which the GPU chooses between a model and its low-detail version.

use glam::{IVec2, Vec2, Vec3Swizzles};
use gleaner_world::ModelId;
use rustc_hash::FxHashSet;

use crate::request::Request;
use crate::residency::low_detail_rule;

/// A slot, and what it is drawn as. They sort by model and version first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ChosenVersion {
    pub model_index: u32,
    pub is_low_detail: bool,
    pub slot: u32,
}

/// The instances of one model in one square of the rule's grid.
#[derive(PartialEq, Eq, Hash)]
struct Group {
    model: ModelId,
    square: IVec2,
}

/// Where an instance stands, if its model has a low-detail version.
struct Standing {
    is_near: bool,
    group: Group,
}

/// For those of `slots` that are drawn.
pub(super) fn choose(request: &Request, slots: Vec<u32>) -> Vec<ChosenVersion> {
    let world = request.world;
    let rule = low_detail_rule(request.camera, request.settings);
    let standing = |slot: u32| {
        let model = world.drawn_model(slot).filter(|model| model.entry.low_detail.is_some())?;
        let origin = (world.slot_bounds(slot, model.entry).origin - request.camera.eye).xz().as_vec2();
        let square = ((origin + Vec2::from(rule.eye)) / rule.square_size).floor().as_ivec2();
        Some(Standing { is_near: origin.length() <= rule.distance, group: Group { model: model.id, square } })
    };
    let mut near_groups = FxHashSet::default();
    if rule.by_square {
        let all = (0..world.slots().ids.len() as u32).filter_map(standing);
        near_groups.extend(all.filter(|found| found.is_near).map(|found| found.group));
    }
    let is_far = |found: Standing| !found.is_near && !near_groups.contains(&found.group);
    let version = |slot: u32| {
        let model_index = world.drawn_model(slot)?.id.index();
        let is_low_detail = rule.distance < f32::MAX && standing(slot).is_some_and(is_far);
        Some(ChosenVersion { model_index, is_low_detail, slot })
    };
    slots.into_iter().filter_map(version).collect()
}
