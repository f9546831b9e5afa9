//! Decides what to read and what to evict, from what a frame wanted. It runs as a job, on a copy of what is resident.

use std::collections::VecDeque;

use super::item::{Item, Load};
use super::situation::{Situation, Sweep};
use super::{image_plan, page_plan};
use crate::stats::Shortfall;

#[derive(Default)]
pub(super) struct Plan {
    pub evictions: Vec<Item>,
    /// What the evictions amount to.
    pub sweep: Sweep,
    /// By falling need, with each page after its parents.
    pub loads: VecDeque<Item>,
    /// Those that it had no time for.
    pub later_loads: usize,
    pub shortfall: Shortfall,
}

/// It remembers when each page and each image was last wanted.
#[derive(Default)]
pub(super) struct Planner {
    round: u32,
    page_uses: Vec<u32>,
    image_uses: Vec<u32>,
}

impl Planner {
    pub fn plan(&mut self, situation: &Situation) -> Plan {
        self.round = self.round.wrapping_add(1);
        self.page_uses.resize(situation.pages.places.len(), 0);
        self.image_uses.resize(situation.images.mips.len(), 0);
        let pages = page_plan::Choice::new(situation, &mut self.page_uses, self.round);
        let images = image_plan::Choice::new(situation, &mut self.image_uses, self.round);

        let mut loads: Vec<Load> = pages.loads().chain(images.loads()).collect();
        // It is stable, and no page's need is greater than its parents'.
        loads.sort_by(|a, b| b.need.total_cmp(&a.need));
        let all_loads = loads.len();
        let mut cost = 0u64;
        loads.retain(|load| {
            let has_time = cost < situation.most_cost;
            cost = cost.saturating_add(load.item.cost());
            has_time
        });
        let (of_pages, of_images): (Vec<&Load>, Vec<&Load>) =
            loads.iter().partition(|load| matches!(load.item, Item::Page { .. }));
        let mut evictions = pages.evictions(&of_pages);
        let image_plan::Savings { evictions: evicted_images, trims } = images.savings(&of_images);
        evictions.extend(evicted_images);
        Plan {
            evictions,
            sweep: situation.sweep,
            later_loads: all_loads - loads.len(),
            loads: trims.into_iter().chain(loads.into_iter().map(|load| load.item)).collect(),
            shortfall: Shortfall {
                error_pixels: pages.error_pixels,
                dropped_mips: images.dropped_mips,
                lacks_impostors: pages.lacks_impostors,
            },
        }
    }
}
