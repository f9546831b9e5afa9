//! Decides what to read and what to evict, from what a frame wanted. It runs as a job, on a copy of what is resident.

use std::collections::VecDeque;
use std::sync::Arc;

use gleaner_assets::Model;

use super::super::budget::Room;
use super::super::geometry::PageCensus;
use super::super::textures::{DeviceImage, ImageCensus};
use super::{image_plan, page_plan};

/// What taking in a page costs the main thread besides its bytes, in bytes.
const PAGE_COST: u64 = 8 << 10;
/// Likewise for an image.
const IMAGE_COST: u64 = 64 << 10;

/// What one frame asked for, as `Wants` in `residency/bindings.glsl` has it.
#[derive(Default)]
pub(crate) struct Wanted {
    pub pages: Vec<u32>,
    pub images: Vec<u32>,
}

/// How far detail has been lowered, everywhere alike, for a view to fit the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shortfall {
    /// No page is read that would mend only this much, in pixels.
    pub error_pixels: f32,
    /// Each texture is this many mips coarser than it was sampled.
    pub dropped_mips: u32,
    /// Some models are drawn as meshes, because their impostors do not fit.
    pub lacks_impostors: bool,
}

/// The pools that lose all that is not wanted, to make gaps that are large enough.
#[derive(Clone, Copy, Default)]
pub(super) struct Sweep {
    pub pages: bool,
    pub images: bool,
}

/// What comes and goes as a whole.
#[derive(Clone)]
pub(super) enum Item {
    Page {
        model: Arc<Model>,
        page: usize,
    },
    /// An image's mips from `first` down.
    Mips {
        image: DeviceImage,
        first: u32,
    },
}

impl Item {
    /// Against a frame's allowance.
    pub fn cost(&self) -> u64 {
        match self {
            Self::Page { model, page } => PAGE_COST + 4 * u64::from(model.page(*page).words),
            Self::Mips { image, first } => IMAGE_COST + image.bytes(*first),
        }
    }
}

/// Something to read.
pub(super) struct Load {
    pub item: Item,
    /// About how many pixels wide the error is that it mends.
    pub need: f32,
    /// What it adds to the GPU's memory.
    pub bytes: u64,
    /// Whether none of it is there yet.
    pub is_new: bool,
}

/// All that a plan is made from.
pub(super) struct Situation {
    pub pages: PageCensus,
    pub images: ImageCensus,
    /// Nothing for a world that is held whole, of which all is wanted.
    pub room: Option<Room>,
    pub wanted: Wanted,
    pub sweep: Sweep,
    /// While a frame settles, the shortfall so far. It then only rises, and what it leaves out is evicted, so that the
    /// picture does not depend on the frames before.
    pub settling: Option<Shortfall>,
    /// A plan's loads cost no more than this together. The next will know better what is needed.
    pub most_cost: u64,
}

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
