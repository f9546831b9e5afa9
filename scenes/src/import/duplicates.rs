//! Finds nodes that stand where an earlier one of the same model does, to the millimetre.

use rustc_hash::FxHashSet;

use crate::blueprint::{Blueprint, Placement};

/// Duplicates are named one by one up to this many.
const MOST_LISTED: usize = 20;

/// Adds a lint for each, and removes it if `drop` is set.
pub(super) fn find(Blueprint { models, placements, lints, .. }: &mut Blueprint, drop: bool) {
    let fate = if drop { "dropped" } else { "drawn" };
    let mut seen = FxHashSet::default();
    let mut count = 0;
    placements.retain(|Placement { model, transform, .. }| {
        let millimetres = (transform.position * 1000.0).round().as_i64vec3();
        if seen.insert((*model, millimetres)) {
            return true;
        }
        count += 1;
        if count <= MOST_LISTED {
            let name = &models[*model].name;
            lints.push(format!("a duplicate of \"{name}\" at {:.4} is {fate}", transform.position));
        }
        !drop
    });
    if count > MOST_LISTED {
        lints.push(format!("{} more duplicates", count - MOST_LISTED));
    }
}
