//! Paging: brings in the pages and mips that frames want, and evicts others to make room.
//!
//! A frame's `feedback` leads to a `plan`, whose `reads` arrive in later frames. The calling thread only takes what has
//! ended, as far as its allowance goes, unless the frame is one that waits.

mod feedback;
mod image_plan;
mod item;
mod page_plan;
mod plan;
mod reads;
mod situation;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use gleaner_assets::FileError;
use gleaner_gpu::{Finished, Graph};
use gleaner_jobs::Job;
use rustc_hash::FxHashSet;

use super::budget::Room;
use super::models::Models;
use crate::error::Result;
use crate::stats::Shortfall;
pub(crate) use feedback::{Feedback, FeedbackTickets};
use item::Item;
use plan::{Plan, Planner};
use reads::{Content, JOBS, Read, Reads};
use situation::{Situation, Sweep, Wanted};

/// A frame that does not wait takes in no more than this, which is what the upload ring holds for it.
const MOST_BYTES_PER_FRAME: u64 = 12 << 20;
/// It also stops once each byte of its allowance has had this long, because a busy processor copies slowly.
const SECONDS_PER_BYTE: f64 = 1.2e-10;
/// The reads in flight would take this many frames to upload, and a plan's loads this many.
const FRAMES_IN_READING: u64 = 3;
const FRAMES_PLANNED: u64 = 8;
/// In flight for each thread, while a frame waits.
const WAITING_BYTES: u64 = 16 << 20;

/// How a frame treats what is on its way.
#[derive(Clone, Copy)]
pub(super) enum Pace {
    /// It takes so many bytes on average, of what has been read.
    Live { bytes_per_frame: u64 },
    /// It waits for all that has been planned. If the GPU `is_idle`, what is evicted is freed at once.
    Waiting { is_idle: bool },
}

#[derive(Default)]
pub(super) struct Pager {
    /// Nothing while the world is held whole.
    room: Option<Room>,
    /// A default one while the real one is away in `planning`.
    planner: Planner,
    planning: Option<Job<(Planner, Plan)>>,
    /// What is left of the one in force.
    plan: Plan,
    reads: Reads,
    /// By the last frame that ended, unless that has been planned for.
    wanted: Option<Wanted>,
    /// In a world that is held whole, whether there may be more to read than the plan has.
    is_stale: bool,
    /// The pools that have been emptied for the frame that is settling.
    emptied: Sweep,
    /// Bytes that frames to come must make up for.
    debt: u64,
    /// Each damaged file gets one warning.
    damaged_files: FxHashSet<PathBuf>,
}

impl Pager {
    pub fn is_paging(&self) -> bool {
        self.room.is_some()
    }

    pub fn shortfall(&self) -> Shortfall {
        self.plan.shortfall
    }

    /// In a world that is held whole, how many pages and images have yet to come.
    pub fn unread(&self) -> u64 {
        let planned = self.plan.loads.len() + self.plan.later_loads + self.reads.count();
        planned.max((self.is_stale || self.planning.is_some()).into()) as u64
    }

    /// Before each frame. `room` is nothing if the world is held whole.
    pub fn prepare(&mut self, room: Option<Room>, has_new_models: bool) {
        if self.room.is_some() != room.is_some() {
            self.drop_plans();
        }
        self.room = room;
        self.is_stale = room.is_none() && (self.is_stale || has_new_models);
    }

    /// Learns from a frame that has ended.
    pub fn note(&mut self, feedback: &FeedbackTickets, frame: &Finished) {
        if self.is_paging() && self.planning.as_ref().is_none_or(Job::has_ended) {
            self.wanted = Some(feedback.wanted(frame));
        }
    }

    /// Gives up all that is planned or being read.
    pub fn drop_plans(&mut self) {
        if let Some(Ok((planner, _))) = self.planning.take().map(Job::wait) {
            self.planner = planner;
        }
        self.plan = Plan::default();
        self.reads = Reads::default();
        self.wanted = None;
        self.emptied = Sweep::default();
        self.is_stale = true;
    }

    /// Plans at once for the last frame that ended. Returns whether the next one that waits will have other pages.
    pub fn settle(&mut self, models: &mut Models) -> bool {
        let Some(wanted) = self.wanted.take() else { return false };
        self.empty_crowded_pools(models);
        let situation = Situation { settling: Some(self.plan.shortfall), ..self.situation(models, wanted, u64::MAX) };
        self.plan = self.planner.plan(&situation);
        !(self.plan.loads.is_empty() && self.plan.evictions.is_empty())
    }

    /// One frame's work. Returns how long it waited.
    pub fn update(&mut self, graph: &mut Graph, models: &mut Models, pace: Pace) -> Result<Duration> {
        match pace {
            Pace::Live { bytes_per_frame } => {
                self.update_live(graph, models, bytes_per_frame.clamp(1, MOST_BYTES_PER_FRAME))?;
                Ok(Duration::ZERO)
            }
            Pace::Waiting { .. } if self.unread() == 0 && self.plan.evictions.is_empty() => Ok(Duration::ZERO),
            Pace::Waiting { is_idle } => {
                let began = Instant::now();
                self.update_waiting(graph, models, is_idle)?;
                Ok(began.elapsed())
            }
        }
    }

    fn start_planning(&mut self, situation: Situation) {
        let mut planner = std::mem::take(&mut self.planner);
        self.planning = Some(JOBS.job("planning pages").priority(1).spawn(move |_| {
            let plan = planner.plan(&situation);
            Ok((planner, plan))
        }));
    }

    /// What is wanted is then read again with no gaps, so that what fits does not depend on the frames before.
    fn empty_crowded_pools(&mut self, Models { geometry, textures, .. }: &mut Models) {
        if geometry.pool.is_crowded() && !std::mem::replace(&mut self.emptied.pages, true) {
            geometry.evict_all();
            geometry.pool.end_sweep();
        }
        if textures.store.pool.is_crowded() && !std::mem::replace(&mut self.emptied.images, true) {
            textures.evict_all();
            textures.store.pool.end_sweep();
        }
    }

    fn update_live(&mut self, graph: &mut Graph, models: &mut Models, bytes_per_frame: u64) -> Result<()> {
        if let Some(job) = self.planning.take_if(|job| job.has_ended()) {
            (self.planner, self.plan) = job.wait()?;
        }
        self.evict(models);
        self.debt = self.debt.saturating_sub(bytes_per_frame);
        let deadline = Instant::now() + Duration::from_secs_f64(bytes_per_frame as f64 * SECONDS_PER_BYTE);
        while self.debt < bytes_per_frame
            && let Some(reads) = self.reads.take(false)?
        {
            self.debt += reads.iter().map(|read| read.item.cost()).sum::<u64>();
            self.take_in(graph, models, reads)?;
            if Instant::now() > deadline {
                break;
            }
        }
        self.reads.start(&mut self.plan.loads, FRAMES_IN_READING * bytes_per_frame, |item| is_needed(models, item));

        if self.planning.is_none() && (self.wanted.is_some() || self.is_stale) {
            // A world that is held whole needs one plan, for everything.
            let most_cost = if self.is_paging() { FRAMES_PLANNED * bytes_per_frame } else { u64::MAX };
            let wanted = self.wanted.take().unwrap_or_default();
            self.start_planning(self.situation(models, wanted, most_cost));
            self.is_stale = false;
        }
        Ok(())
    }

    fn update_waiting(&mut self, graph: &mut Graph, models: &mut Models, is_idle: bool) -> Result<()> {
        if self.planning.is_some() || self.reads.count() > 0 {
            self.drop_plans();
        }
        loop {
            if std::mem::take(&mut self.is_stale) && !self.is_paging() {
                self.plan = self.planner.plan(&self.situation(models, Wanted::default(), u64::MAX));
            }
            self.evict(models);
            models.upload(graph, is_idle)?;
            let most_bytes = WAITING_BYTES * rayon::current_num_threads() as u64;
            loop {
                self.reads.start(&mut self.plan.loads, most_bytes, |item| is_needed(models, item));
                let Some(reads) = self.reads.take(true)? else { break };
                self.take_in(graph, models, reads)?;
                models.upload(graph, is_idle)?;
            }
            if !self.is_stale {
                return Ok(());
            }
        }
    }

    fn situation(&self, models: &Models, wanted: Wanted, most_cost: u64) -> Situation {
        let images = models.textures.census.clone();
        let sweep = Sweep { pages: models.geometry.pool.is_crowded(), images: models.textures.store.pool.is_crowded() };
        Situation { pages: models.geometry.census(), images, room: self.room, wanted, sweep, settling: None, most_cost }
    }

    fn evict(&mut self, models: &mut Models) {
        for item in self.plan.evictions.drain(..) {
            match item {
                Item::Page { model, page } => models.geometry.evict(&model, page),
                Item::Mips { image, .. } => models.textures.evict(image.digest),
            }
        }
        let sweep = std::mem::take(&mut self.plan.sweep);
        if sweep.pages {
            models.geometry.pool.end_sweep();
        }
        if sweep.images {
            models.textures.store.pool.end_sweep();
        }
    }

    fn take_in(&mut self, graph: &mut Graph, models: &mut Models, reads: Vec<Read>) -> Result<()> {
        let may_grow = !self.is_paging();
        for Read { item, content } in reads {
            match (item, content) {
                (Item::Page { model, page }, Ok(Content::Words(words))) => {
                    models.geometry.arrive(&model, page, words, may_grow);
                }
                (Item::Mips { image, first }, Ok(Content::Mips(new))) => {
                    models.textures.arrive(graph, &image, first, &new, may_grow)?;
                }
                (item, Err(error)) => self.note_damage(models, &item, error),
                (_, Ok(_)) => unreachable!("an item is read as its own kind"),
            }
        }
        Ok(())
    }

    fn note_damage(&mut self, models: &mut Models, item: &Item, error: FileError) {
        match item {
            Item::Page { model, page } => models.geometry.note_damage(model, *page),
            Item::Mips { image, first } => models.textures.note_damage(image.digest, *first),
        }
        self.is_stale |= !self.is_paging();
        if self.damaged_files.insert(error.path.clone()) {
            log::warn!("{error}; a coarser level is drawn wherever a page of this file cannot be read");
        }
    }
}

/// The plan may be older than the last arrivals.
fn is_needed(models: &Models, item: &Item) -> bool {
    match item {
        Item::Page { model, page } => models.geometry.place(model, *page).is_none(),
        Item::Mips { image, first } => {
            models.textures.state(image.digest).is_some_and(|it| u32::from(it.resident) != *first)
        }
    }
}
