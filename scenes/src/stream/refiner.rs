//! Keeps a cut through a tree of tiles in a world: each as coarse as it can be without its error showing.
//!
//! A tile is shown until all that replaces it has arrived, so a cut never has a hole. Each step first *plans*, from the
//! root down, what every tile should do, and then *applies* that to the world.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use gleaner_assets::{Cause, LoadErrorKind};
use gleaner_jobs::{Job, Jobs};
use gleaner_world::{World, WorldError};

use super::model_loader::ModelLoader;
use super::options::Pace;
use crate::area::Area;
use crate::hierarchy::{Refinement, TileFacts};

/// Between frames, a tile that is refined stays so until its error is this share of what is allowed.
const HYSTERESIS: f64 = 0.85;
/// A cut has no more tiles, however small they are.
const MOST_TILES: u64 = 8192;
/// While a cut is too large, the error grows by this factor in each step.
const COARSENING_STEP: f64 = 1.25;
/// It grows from this much a metre away, if less was asked for.
const LEAST_COARSENED_ERROR: f64 = 1e-5;
/// A frame adds tiles until it has added this many bytes.
const BYTES_PER_FRAME: u64 = 256 << 10;

/// What the tiles of a tree hold, and how that gets into a world.
pub(super) trait TileKind: Send + Sync + 'static {
    /// What a job makes of a tile.
    type Loaded: Send + 'static;
    /// What is kept of that while it is in a world.
    type Resident: Send + Sync;

    /// Frames that a tile waits after it is added, for the GPU to take it in.
    const RIPENING_FRAMES: u32;

    fn root(&self) -> TileFacts;

    fn children(&self, tile: &TileFacts) -> Result<Vec<TileFacts>, Cause>;

    fn load(&self, tile: &TileFacts) -> Result<Self::Loaded, Cause>;

    /// On the GPU.
    fn bytes(loaded: &Self::Loaded) -> u64;

    /// It starts hidden.
    fn add(loaded: Self::Loaded, stage: &mut Stage) -> Result<Self::Resident, WorldError>;

    fn show(resident: &mut Self::Resident, is_shown: bool, world: &mut World) -> Result<(), WorldError>;

    /// It has been hidden.
    fn remove(resident: Self::Resident, world: &mut World);
}

/// What tiles are added to.
pub(super) struct Stage<'a> {
    pub world: &'a mut World,
    pub models: &'a ModelLoader,
    pub warnings: &'a mut Vec<String>,
}

/// What a cut is chosen for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Demand {
    pub eye: DVec3,
    pub error_per_metre: f64,
    /// Horizontal. Tiles beyond it are left out.
    pub view_metres: f64,
    pub memory_bytes: u64,
    pub pace: Pace,
}

/// What is drawn of a tile.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Role {
    shows_own: bool,
    shows_children: bool,
    /// Its content is kept or loaded, even if it is not shown yet.
    needs_own: bool,
    /// Likewise.
    needs_children: bool,
    /// Whether what it shows leaves no hole.
    is_whole: bool,
}

enum Children<K: TileKind> {
    Unread,
    Reading(Job<Result<Vec<TileFacts>, Cause>>),
    Read(Vec<Tile<K>>),
}

struct Content<K: TileKind> {
    /// Nothing if it could not be loaded.
    resident: Option<K::Resident>,
    age_frames: u32,
    is_shown: bool,
}

struct Tile<K: TileKind> {
    facts: TileFacts,
    role: Role,
    children: Children<K>,
    content: Option<Content<K>>,
    /// It may run while there is a content, if that is out of date.
    loading: Option<Job<Result<K::Loaded, Cause>>>,
    is_out_of_date: bool,
}

pub(super) struct Refiner<K: TileKind> {
    kind: Arc<K>,
    jobs: Jobs,
    root: Tile<K>,
    /// That of the last step, if nothing was left to do after it.
    met: Option<Demand>,
    /// What the error is multiplied by for the cut to fit.
    coarsening: f64,
    loaded: Totals,
    missing: u64,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    tiles: u64,
    bytes: u64,
}

/// One step's walk over the tree.
struct Walk<'a, 'b, K: TileKind> {
    kind: &'a Arc<K>,
    jobs: &'a Jobs,
    stage: &'a mut Stage<'b>,
    demand: Demand,
    added: Totals,
    needed_tiles: u64,
    /// Reads that have not been taken in, and tiles that are ripening.
    missing: u64,
}

impl<K: TileKind> Refiner<K> {
    pub fn new(kind: K, jobs: Jobs) -> Self {
        let root = Tile::new(kind.root());
        Self { kind: Arc::new(kind), jobs, root, met: None, coarsening: 1.0, loaded: Totals::default(), missing: 0 }
    }

    /// Returns whether the cut is as it should be.
    pub fn step(&mut self, stage: &mut Stage, demand: Demand) -> Result<bool, WorldError> {
        if self.met.take() == Some(demand) {
            self.met = Some(demand);
            return Ok(true);
        }
        let least_error = if self.is_coarsened() { LEAST_COARSENED_ERROR } else { 0.0 };
        let error_per_metre = demand.error_per_metre.max(least_error) * self.coarsening;
        let mut walk = Walk {
            kind: &self.kind,
            jobs: &self.jobs,
            stage,
            demand: Demand { error_per_metre, ..demand },
            added: Totals::default(),
            needed_tiles: 0,
            missing: 0,
        };
        walk.plan(&mut self.root)?;
        let Walk { added, needed_tiles, missing, .. } = walk;
        self.root.apply(true, stage.world)?;
        self.loaded = Totals { tiles: self.loaded.tiles + added.tiles, bytes: self.loaded.bytes + added.bytes };
        self.missing = missing;
        let is_done = !self.refit(needed_tiles, demand.memory_bytes) && missing == 0;
        self.met = is_done.then_some(demand);
        Ok(is_done)
    }

    /// Whether the cut is coarser than it was asked to be, for lack of memory.
    pub fn is_coarsened(&self) -> bool {
        self.coarsening > 1.0
    }

    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// Has the tiles over an area loaded again.
    pub fn outdate(&mut self, area: Area) {
        self.met = None;
        self.root.outdate(area);
    }

    /// Takes every tile out of the world.
    pub fn clear(&mut self, world: &mut World) -> Result<(), WorldError> {
        self.met = None;
        self.missing = 0;
        self.root.role = Role::default();
        self.root.apply(false, world)
    }

    /// Changes the coarsening if the cut is too large or could be much larger, and returns whether it did.
    fn refit(&mut self, needed_tiles: u64, memory_bytes: u64) -> bool {
        let mean_bytes = self.loaded.bytes.checked_div(self.loaded.tiles).unwrap_or(0).max(1);
        let room = (memory_bytes / mean_bytes).clamp(16, MOST_TILES);
        let before = self.coarsening;
        if needed_tiles > room && before < 1e12 {
            self.coarsening *= COARSENING_STEP;
        } else if self.missing == 0 && needed_tiles * 5 < room {
            self.coarsening = (before / COARSENING_STEP).max(1.0);
        }
        self.coarsening != before
    }
}

/// How long to wait between steps that block, while jobs run.
pub(super) const PAUSE: Duration = Duration::from_millis(3);

impl<K: TileKind> Walk<'_, '_, K> {
    /// Gives a tile and those below it their roles, starts the jobs that they need and takes in those that have ended.
    fn plan(&mut self, tile: &mut Tile<K>) -> Result<(), WorldError> {
        let Demand { eye, error_per_metre, view_metres, pace, .. } = self.demand;
        let TileFacts { bounds: [min, max], error, refinement, has_content, .. } = tile.facts;
        if Area::under([min, max]).distance(eye.xz()) > view_metres {
            tile.role = Role { is_whole: true, ..Role::default() };
            return Ok(());
        }
        let before = tile.role;
        let distance = eye.distance(eye.clamp(min, max));
        let share = if before.needs_children && pace == Pace::Frame { HYSTERESIS } else { 1.0 };
        let is_too_coarse = error > share * error_per_metre * distance;
        // The coarsest errors are mended first.
        let priority = (1e6 * error.max(1e-3) / distance.max(1.0)) as i64;
        let children = if is_too_coarse { self.plan_children(tile, priority)? } else { Below::Nothing };

        // Once the children have taken over they stay, even while something far below them is missing.
        let had_taken_over = before.shows_children && before.is_whole;
        let is_replaced = refinement == Refinement::Replace
            && (children == Below::Whole || had_taken_over && children == Below::Partial);
        let can_be_skipped = pace == Pace::Blocking && refinement == Refinement::Replace && children == Below::Partial;
        let needs_own = has_content && !is_replaced && !can_be_skipped;
        let has_own = needs_own && self.plan_content(tile, priority)?;
        tile.role = match children {
            // What was shown below stays until the tile itself can take its place.
            Below::Nothing if needs_own && !has_own => Role { needs_own, ..before },
            Below::Nothing => Role { shows_own: has_own, needs_own, is_whole: true, ..Role::default() },
            Below::Partial | Below::Whole => Role {
                shows_own: has_own,
                shows_children: refinement == Refinement::Add || !has_own,
                needs_own,
                needs_children: true,
                is_whole: has_own || is_replaced || !has_content && children == Below::Whole,
            },
        };
        Ok(())
    }

    fn plan_children(&mut self, tile: &mut Tile<K>, priority: i64) -> Result<Below, WorldError> {
        tile.children = match std::mem::replace(&mut tile.children, Children::Unread) {
            Children::Unread => Children::Reading(self.spawn("listing tiles", tile.facts, priority, K::children)),
            Children::Reading(job) if job.has_ended() => {
                Children::Read(self.take(job).into_iter().flatten().map(Tile::new).collect())
            }
            unchanged => unchanged,
        };
        let Children::Read(children) = &mut tile.children else {
            self.missing += 1;
            return Ok(Below::Partial);
        };
        children.iter_mut().try_for_each(|child| self.plan(child))?;
        Ok(match &children[..] {
            [] => Below::Nothing,
            children if children.iter().all(|child| child.role.is_whole) => Below::Whole,
            _ => Below::Partial,
        })
    }

    /// Returns whether the tile's own content can be shown.
    fn plan_content(&mut self, tile: &mut Tile<K>, priority: i64) -> Result<bool, WorldError> {
        self.needed_tiles += 1;
        let is_in_a_frame = self.demand.pace == Pace::Frame;
        let has_time = !is_in_a_frame || self.added.bytes < BYTES_PER_FRAME;
        if let Some(job) = tile.loading.take_if(|job| has_time && job.has_ended()) {
            let loaded = self.take(job);
            self.added =
                Totals { tiles: self.added.tiles + 1, bytes: self.added.bytes + loaded.as_ref().map_or(0, K::bytes) };
            let resident = loaded.map(|loaded| K::add(loaded, self.stage)).transpose()?;
            let age_frames = tile.content.as_ref().map_or(0, |old| old.age_frames);
            if let Some(old) = tile.content.replace(Content { resident, age_frames, is_shown: false }) {
                old.remove(self.stage.world)?;
            }
        }
        if tile.loading.is_none() && (std::mem::take(&mut tile.is_out_of_date) || tile.content.is_none()) {
            tile.loading = Some(self.spawn("loading a tile", tile.facts, priority, K::load));
        }
        let is_ripe = tile.content.as_mut().is_some_and(|content| {
            content.age_frames = if is_in_a_frame { content.age_frames.saturating_add(1) } else { u32::MAX };
            content.age_frames > K::RIPENING_FRAMES
        });
        self.missing += u64::from(!is_ripe || tile.loading.is_some());
        Ok(is_ripe)
    }

    fn spawn<T: Send + 'static>(
        &self,
        name: &'static str,
        tile: TileFacts,
        priority: i64,
        work: fn(&K, &TileFacts) -> Result<T, Cause>,
    ) -> Job<Result<T, Cause>> {
        let kind = self.kind.clone();
        self.jobs.job(name).priority(priority).spawn(move |_| Ok(work(&kind, &tile)))
    }

    /// What a job that has ended gives, or else nothing and a warning.
    fn take<T>(&mut self, job: Job<Result<T, Cause>>) -> Option<T> {
        let result = job.wait().unwrap_or_else(|error| Err(Cause::new(LoadErrorKind::Internal, error)));
        result.map_err(|cause| self.stage.warnings.push(format!("{cause}; a tile is left out"))).ok()
    }
}

/// What a tile's children can show.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Below {
    /// It has none, or needs none.
    Nothing,
    Partial,
    Whole,
}

impl<K: TileKind> Content<K> {
    fn show(&mut self, is_shown: bool, world: &mut World) -> Result<(), WorldError> {
        let has_changed = std::mem::replace(&mut self.is_shown, is_shown) != is_shown;
        self.resident.as_mut().filter(|_| has_changed).map_or(Ok(()), |resident| K::show(resident, is_shown, world))
    }

    fn remove(mut self, world: &mut World) -> Result<(), WorldError> {
        self.show(false, world)?;
        self.resident.into_iter().for_each(|resident| K::remove(resident, world));
        Ok(())
    }
}

impl<K: TileKind> Tile<K> {
    fn new(facts: TileFacts) -> Self {
        Self {
            facts,
            role: Role::default(),
            children: Children::Unread,
            content: None,
            loading: None,
            is_out_of_date: false,
        }
    }

    /// Shows, hides and frees what the roles say. Nothing is shown unless the tiles above leave it `is_visible`.
    fn apply(&mut self, is_visible: bool, world: &mut World) -> Result<(), WorldError> {
        let Role { shows_own, shows_children, needs_own, needs_children, .. } = self.role;
        if !needs_own {
            self.loading.take().inspect(Job::cancel);
            self.content.take().map_or(Ok(()), |content| content.remove(world))?;
        } else if let Some(content) = &mut self.content {
            content.show(is_visible && shows_own, world)?;
        }
        if let Children::Read(children) = &mut self.children {
            for child in children.iter_mut() {
                if !needs_children {
                    child.role = Role::default();
                }
                child.apply(is_visible && shows_children, world)?;
            }
            // That there are none is worth remembering.
            if !needs_children && !children.is_empty() {
                self.children = Children::Unread;
            }
        }
        Ok(())
    }

    fn outdate(&mut self, area: Area) {
        if !Area::under(self.facts.bounds).touches(area) {
            return;
        }
        self.is_out_of_date = self.content.is_some() || self.loading.is_some();
        if let Children::Read(children) = &mut self.children {
            children.iter_mut().for_each(|child| child.outdate(area));
        }
    }
}

impl<K: TileKind> Drop for Tile<K> {
    fn drop(&mut self) {
        self.loading.as_ref().inspect(|job| job.cancel());
    }
}
