//! The part of a plan that is about pages of geometry.

use std::cmp::Reverse;
use std::sync::Arc;

use gleaner_assets::Model;

use super::item::{Item, Load};
use super::situation::Situation;

/// The error that a budget forces rises in this many steps for each doubling, so that it does not waver.
const STEPS_A_DOUBLING: f32 = 4.0;

/// A page that is wanted, or resident, or both.
struct Candidate<'a> {
    model: &'a Arc<Model>,
    page: usize,
    bytes: u64,
    /// It is 0 unless the page is to be resident.
    need: f32,
    is_resident: bool,
    is_impostor: bool,
    /// The round in which it was last wanted.
    last_use: u32,
}

impl Candidate<'_> {
    fn item(&self) -> Item {
        Item::Page { model: self.model.clone(), page: self.page }
    }
}

/// The pages that are to be resident.
pub(super) struct Choice<'a> {
    pub error_pixels: f32,
    pub lacks_impostors: bool,
    situation: &'a Situation,
    /// Each model's in order.
    candidates: Vec<Candidate<'a>>,
    /// Whether any page that is wanted has been left out.
    is_cut: bool,
}

impl<'a> Choice<'a> {
    pub fn new(situation: &'a Situation, uses: &mut [u32], round: u32) -> Self {
        let mut candidates = Vec::new();
        let mut needs = Vec::new();
        for (&first_page, model) in situation.pages.models.iter() {
            find_needs(situation, first_page, model, &mut needs);
            for (page, &need) in needs.iter().enumerate().skip(model.base_pages().len()) {
                let id = first_page as usize + page;
                let is_resident = situation.pages.places[id] != 0;
                if need > 0.0 {
                    uses[id] = round;
                }
                if need > 0.0 || is_resident {
                    let facts = model.page(page);
                    let bytes = 4 * u64::from(facts.words);
                    let is_impostor = facts.clusters == 0;
                    candidates.push(Candidate {
                        model,
                        page,
                        bytes,
                        need,
                        is_resident,
                        is_impostor,
                        last_use: uses[id],
                    });
                }
            }
        }
        let mut choice = Self { error_pixels: 0.0, lacks_impostors: false, situation, candidates, is_cut: false };
        if let Some(room) = situation.room {
            choice.fit(room.page_bytes);
        }
        choice
    }

    pub fn loads(&self) -> impl Iterator<Item = Load> {
        let missing = self.candidates.iter().filter(|page| page.need > 0.0 && !page.is_resident);
        missing.map(|page| Load { item: page.item(), need: page.need, bytes: page.bytes, is_new: true })
    }

    /// Enough to make room for `loads`, each page before its parents.
    pub fn evictions(&self, loads: &[&Load]) -> Vec<Item> {
        let Some(room) = self.situation.room else { return Vec::new() };
        let resident = || self.candidates.iter().filter(|page| page.is_resident);
        let mut bytes: u64 = resident().map(|page| page.bytes).chain(loads.iter().map(|load| load.bytes)).sum();
        let evicts_all = self.situation.sweep.pages || self.is_cut && self.situation.settling.is_some();
        let mut unwanted: Vec<&Candidate> = resident().filter(|page| page.need == 0.0).collect();
        unwanted.sort_by_key(|page| (page.last_use, Reverse(page.page)));
        let mut evictions = Vec::new();
        for page in unwanted {
            if bytes <= room.page_bytes && !evicts_all {
                break;
            }
            bytes -= page.bytes;
            evictions.push(page.item());
        }
        evictions
    }

    /// Impostors may take half of the room, or all that the clusters leave. The clusters then get the rest.
    fn fit(&mut self, room: u64) {
        let impostor_room = (room / 2).max(room.saturating_sub(self.wanted_bytes(false)));
        self.leave_out(true, self.least_need(true, impostor_room));
        self.lacks_impostors = self.is_cut;
        let cluster_room = room - self.wanted_bytes(true);
        let earlier = self.situation.settling.map_or(0.0, |shortfall| shortfall.error_pixels);
        self.error_pixels = self.least_need(false, cluster_room).max(earlier);
        self.leave_out(false, self.error_pixels);
    }

    fn wanted(&self, are_impostors: bool) -> impl Iterator<Item = &Candidate<'a>> {
        self.candidates.iter().filter(move |page| page.need > 0.0 && page.is_impostor == are_impostors)
    }

    fn wanted_bytes(&self, are_impostors: bool) -> u64 {
        self.wanted(are_impostors).map(|page| page.bytes).sum()
    }

    /// The pages with a greater need than this fit into `room`. It is 0 if all do.
    fn least_need(&self, are_impostors: bool, room: u64) -> f32 {
        if self.wanted_bytes(are_impostors) <= room {
            return 0.0;
        }
        let mut wanted: Vec<&Candidate> = self.wanted(are_impostors).collect();
        wanted.sort_unstable_by(|a, b| b.need.total_cmp(&a.need));
        let mut bytes = 0;
        let first_left_out = wanted.into_iter().find(|page| {
            bytes += page.bytes;
            bytes > room
        });
        let need = first_left_out.map_or(0.0, |page| page.need);
        ((need.log2() * STEPS_A_DOUBLING).ceil() / STEPS_A_DOUBLING).exp2().max(need)
    }

    fn leave_out(&mut self, are_impostors: bool, least_need: f32) {
        for page in &mut self.candidates {
            if page.is_impostor == are_impostors && page.need > 0.0 && page.need <= least_need {
                page.need = 0.0;
                self.is_cut = true;
            }
        }
    }
}

/// For each of a model's pages. A page is needed as much as any that has it as a parent, and not at all if it cannot
/// arrive.
fn find_needs(situation: &Situation, first_page: u32, model: &Model, needs: &mut Vec<f32>) {
    let need = |page: usize| match situation.room {
        Some(_) => situation.wanted.pages.get(first_page as usize + page).map_or(0.0, |&bits| f32::from_bits(bits)),
        // Every model gets its coarse pages before any gets its fine ones.
        None if model.page(page).clusters == 0 => 1.0,
        None => 1.0 / (1 + page) as f32,
    };
    needs.clear();
    needs.extend((0..model.page_count()).map(need));
    for page in (0..needs.len()).rev() {
        if needs[page] > 0.0 {
            for &parent in model.page(page).parents {
                needs[parent as usize] = needs[parent as usize].max(needs[page]);
            }
        }
    }
    if !situation.pages.damaged.is_empty() {
        for page in 0..needs.len() {
            let lacks_parent = model.page(page).parents.iter().any(|&parent| needs[parent as usize] == 0.0);
            if lacks_parent || situation.pages.damaged.contains(&(first_page + page as u32)) {
                needs[page] = 0.0;
            }
        }
    }
}
