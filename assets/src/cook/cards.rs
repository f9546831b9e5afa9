//! Keeps a small plant of alpha-tested cards from changing all at once.
//!
//! A coarser level shifts a card's texture by less than a pixel, but that is enough for each of its pixels to pass or
//! fail the alpha test afresh. Where one group is much of a plant of a few hundred pixels, the plant's coverage jumps.
//! Such a level saves few triangles, so it waits until the impostor has taken over.

use super::hierarchy::Group;
use super::soup::{CookedMaterial, Soup};

/// A group is much of its plant if its cards have more than this share of the plant's area.
const MOST_SHARE: f32 = 0.1;
/// A plant is small below this many times the width at which it is an impostor.
const SMALL_PLANT: f32 = 3.0;
/// The fade into an impostor is over before this many times its error is allowed, unless perspective delays it.
const AFTER_FADE: f32 = 1.06;

/// Raises the errors of such levels, and of all that are made from them. `groups` start with the finest, and have
/// these `materials`. `plant` has the model's parts too.
pub(super) fn hold_back_levels(groups: &mut [Group], materials: &[CookedMaterial], plant: &Soup, impostor_error: f32) {
    let is_card = |soup: &Soup, triangle: &[u32; 3]| materials[soup.material(triangle) as usize].is_cutout();
    let whole_area: f32 = plant.triangles.iter().map(|triangle| plant.area(triangle)).sum();
    for index in 0..groups.len() {
        let (finer, rest) = groups.split_at_mut(index);
        let Group { clusters, parent } = &mut rest[0];
        let mut card_area = 0.0;
        for cluster in clusters {
            if let Some(finer_group) = cluster.finer_group {
                cluster.lod.error = finer[finer_group].parent.error;
            }
            parent.error = parent.error.max(cluster.lod.error);
            let cards = cluster.soup.triangles.iter().filter(|triangle| is_card(&cluster.soup, triangle));
            card_area += cards.map(|triangle| cluster.soup.area(triangle)).sum::<f32>();
        }
        if card_area > MOST_SHARE * whole_area && parent.error * SMALL_PLANT > impostor_error {
            parent.error = parent.error.max(impostor_error * AFTER_FADE);
        }
    }
}
