//! The cooked models on the GPU. Each distinct one has its head and its base pages there for as long as the world has
//! it, and its other pages come and go.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_layout::{self as layout, ModelHeader};
use gleaner_world::Column;
use range_alloc::RangeAllocator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::Pool;
use super::textures::Textures;

/// After a model's pages of clusters, the table of places has one for its impostor and one for its stamp.
const EXTRA_PLACES: u32 = 2;

struct Held {
    model: Arc<Model>,
    users: u32,
    /// In the table of places.
    first_page: u32,
    /// The ids of the model's textures.
    textures: Vec<u32>,
    /// Of its head and its base pages, once they have been placed.
    words: Option<Range<usize>>,
    is_part: bool,
}

/// Which pages there are, and which are resident. It is cheap to copy for a job.
#[derive(Clone, Default)]
pub(super) struct PageCensus {
    /// By their first pages.
    pub models: Arc<BTreeMap<u32, Arc<Model>>>,
    /// As the GPU has them.
    pub places: Vec<u32>,
    /// Those that could not be read.
    pub damaged: Arc<FxHashSet<u32>>,
}

/// In bytes, of all the models.
#[derive(Clone, Copy, Default)]
pub(super) struct GeometrySizes {
    pub base: u64,
    pub whole: u64,
    /// Base pages included.
    pub resident: u64,
}

pub(crate) struct Geometry {
    pub(super) pool: Pool,
    /// For each page its offset in the pool, or 0.
    pub(super) places: Column<u32>,
    pub(super) sizes: GeometrySizes,
    /// Counts the pages that have arrived or gone.
    pub revision: u32,
    /// Counts the pages of parts that have arrived. An assembly's own stamp does not show those.
    pub(super) part_arrivals: u32,
    /// By digest.
    held: FxHashMap<u128, Held>,
    /// Parts come before their assemblies.
    unplaced: Vec<u128>,
    page_ids: RangeAllocator<u32>,
    /// For each page, how many resident ones have it as a parent.
    children: Vec<u32>,
    by_first_page: Arc<BTreeMap<u32, Arc<Model>>>,
    damaged: Arc<FxHashSet<u32>>,
    /// For each flag, how many materials have it.
    flag_counts: [u32; 32],
}

impl Default for Geometry {
    fn default() -> Self {
        Self {
            pool: Pool::new("geometry"),
            places: Column::default(),
            sizes: GeometrySizes::default(),
            revision: 0,
            part_arrivals: 0,
            held: FxHashMap::default(),
            unplaced: Vec::new(),
            page_ids: RangeAllocator::new(0..0),
            children: Vec::new(),
            by_first_page: Arc::default(),
            damaged: Arc::default(),
            flag_counts: [0; 32],
        }
    }
}

impl Geometry {
    /// In words, of the head of a model that has been placed.
    pub fn offset(&self, model: &Model) -> u32 {
        self.held[&model.digest()].words.as_ref().map_or(0, |words| words.start as u32)
    }

    /// In words, of one of a model's pages, if that is resident.
    pub fn place(&self, model: &Model, page: usize) -> Option<u32> {
        let held = self.held.get(&model.digest())?;
        Some(self.places.values()[held.first_page as usize + page]).filter(|&place| place != 0)
    }

    /// Of all materials together.
    pub(super) fn material_flags(&self) -> u32 {
        (0..).zip(self.flag_counts).map(|(bit, count)| u32::from(count > 0) << bit).sum()
    }

    pub(super) fn census(&self) -> PageCensus {
        let places = self.places.values().to_vec();
        PageCensus { models: self.by_first_page.clone(), places, damaged: self.damaged.clone() }
    }

    /// Adds a user of a model.
    pub(super) fn hold(&mut self, model: &Arc<Model>, textures: &mut Textures) {
        if let Some(held) = self.held.get_mut(&model.digest()) {
            held.users += 1;
            return;
        }
        for part in model.parts() {
            self.hold(part, textures);
            self.held.entry(part.digest()).and_modify(|held| held.is_part = true);
        }
        let first_page = self.take_page_ids(model.header().page_count + EXTRA_PLACES);
        let textures = model.textures().iter().map(|texture| textures.hold(texture)).collect();
        let held = Held { model: model.clone(), users: 1, first_page, textures, words: None, is_part: false };
        self.held.insert(model.digest(), held);
        self.unplaced.push(model.digest());
        Arc::make_mut(&mut self.by_first_page).insert(first_page, model.clone());
        self.count(model, 1);
    }

    /// Takes a user away, and frees the model with its last.
    pub(super) fn release(&mut self, model: &Model, textures: &mut Textures) {
        let Some(held) = self.held.get_mut(&model.digest()) else { return };
        held.users -= 1;
        if held.users > 0 {
            return;
        }
        self.evict_pages_of(model);
        let Some(held) = self.held.remove(&model.digest()) else { return };
        let pages = held.first_page..held.first_page + model.header().page_count + EXTRA_PLACES;
        for page in pages.clone() {
            self.places.set(page, 0);
        }
        if !self.damaged.is_empty() {
            Arc::make_mut(&mut self.damaged).retain(|page| !pages.contains(page));
        }
        self.page_ids.free_range(pages);
        Arc::make_mut(&mut self.by_first_page).remove(&held.first_page);
        if let Some(words) = held.words {
            self.pool.free(words);
        }
        for texture in held.textures {
            textures.release(texture);
        }
        self.count(model, -1);
        for part in model.parts() {
            self.release(part, textures);
        }
    }

    /// Puts the heads and the base pages of the new models into the pool. Returns whether there were any.
    pub(super) fn place_new(&mut self) -> bool {
        let unplaced = std::mem::take(&mut self.unplaced);
        for digest in &unplaced {
            let Some(held) = self.held.get(digest).filter(|held| held.words.is_none()) else { continue };
            let mut words = self.linked_head(held);
            let mut offsets = Vec::new();
            for page in held.model.base_pages() {
                offsets.push(words.len());
                words.extend_from_slice(page);
            }
            let range = self.pool.insert(words, true).expect("a pool that may grow has room");
            for (page, offset) in (held.first_page..).zip(offsets) {
                self.places.set(page, (range.start + offset) as u32);
            }
            self.held.entry(*digest).and_modify(|held| held.words = Some(range));
        }
        !unplaced.is_empty()
    }

    /// Makes a page resident, unless its model has gone, one of its parents is missing, or there is no room.
    pub(super) fn arrive(&mut self, model: &Model, page: usize, words: Vec<u32>, may_grow: bool) {
        let Some(&Held { first_page, is_part, .. }) = self.held.get(&model.digest()) else { return };
        let facts = model.page(page);
        let is_resident = |page: u32| self.places.values()[(first_page + page) as usize] != 0;
        if is_resident(page as u32) || !facts.parents.iter().all(|&parent| is_resident(parent)) {
            return;
        }
        let Some(range) = self.pool.insert(words, may_grow) else { return };
        self.places.set(first_page + page as u32, range.start as u32);
        for &parent in facts.parents {
            self.children[(first_page + parent) as usize] += 1;
        }
        self.sizes.resident += 4 * u64::from(facts.words);
        self.revision = self.revision.wrapping_add(1);
        self.part_arrivals = self.part_arrivals.wrapping_add(is_part.into());
        self.places.set(first_page + model.header().page_count + 1, self.revision);
    }

    /// Frees a page that is no base page, unless a resident one has it as a parent.
    pub(super) fn evict(&mut self, model: &Model, page: usize) {
        let Some(place) = self.place(model, page) else { return };
        let first_page = self.held[&model.digest()].first_page;
        if self.children[first_page as usize + page] > 0 {
            return;
        }
        let facts = model.page(page);
        self.pool.free(place as usize..(place + facts.words) as usize);
        self.places.set(first_page + page as u32, 0);
        for &parent in facts.parents {
            self.children[(first_page + parent) as usize] -= 1;
        }
        self.sizes.resident -= 4 * u64::from(facts.words);
        self.revision = self.revision.wrapping_add(1);
    }

    /// Frees all but the base pages.
    pub(super) fn evict_all(&mut self) {
        for model in self.by_first_page.clone().values() {
            self.evict_pages_of(model);
        }
    }

    fn evict_pages_of(&mut self, model: &Model) {
        for page in (model.base_pages().len()..model.page_count()).rev() {
            self.evict(model, page);
        }
    }

    /// It is not asked for again while its model is held.
    pub(super) fn note_damage(&mut self, model: &Model, page: usize) {
        if let Some(held) = self.held.get(&model.digest()) {
            Arc::make_mut(&mut self.damaged).insert(held.first_page + page as u32);
        }
    }

    fn take_page_ids(&mut self, count: u32) -> u32 {
        loop {
            if let Ok(range) = self.page_ids.allocate_range(count) {
                return range.start;
            }
            let end = self.page_ids.initial_range().end + count;
            self.page_ids.grow_to(end);
            self.places.grow_to(end as usize, 0);
            self.children.resize(end as usize, 0);
        }
    }

    /// Adds a model to the totals, or takes it from them.
    fn count(&mut self, model: &Model, sign: i32) {
        let change = |total: &mut u64, bytes: u64| *total = total.wrapping_add_signed(i64::from(sign) * bytes as i64);
        change(&mut self.sizes.base, model.base_bytes());
        change(&mut self.sizes.resident, model.base_bytes());
        change(&mut self.sizes.whole, model.bytes());
        for material in model.materials() {
            for (bit, count) in self.flag_counts.iter_mut().enumerate() {
                *count = count.wrapping_add_signed(sign * (material.flags >> bit & 1) as i32);
            }
        }
    }

    /// With the renderer's own names for its textures, parts and pages.
    fn linked_head(&self, Held { model, first_page, textures, .. }: &Held) -> Vec<u32> {
        let mut words = Vec::with_capacity(model.base_bytes() as usize / 4);
        words.extend_from_slice(bytemuck::cast_slice(&[ModelHeader { first_page: *first_page, ..*model.header() }]));
        for mut material in model.materials().iter().copied() {
            for used in &mut material.textures {
                used.texture = textures.get(used.texture as usize).copied().unwrap_or(layout::NO_TEXTURE);
            }
            words.extend_from_slice(bytemuck::cast_slice(&[material]));
        }
        for mut part in model.part_records() {
            part.model = self.offset(&model.parts()[part.model as usize]);
            words.extend_from_slice(bytemuck::cast_slice(&[part]));
        }
        words.extend_from_slice(bytemuck::cast_slice(&model.nodes()));
        words.extend_from_slice(model.rig_words());
        words
    }
}
