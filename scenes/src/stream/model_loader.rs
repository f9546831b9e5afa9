//! Loads a scene's models when they are first needed, and frees them when their last user goes.

use std::sync::Arc;

use gleaner_assets::{Cooker, Model, procedural};
use gleaner_jobs::{Job, Jobs};
use gleaner_world::{ModelId, World, WorldError};
use rustc_hash::FxHashMap;

use super::budget::ModelSizes;
use crate::catalog::{Catalog, Detail, ModelFacts};
use crate::error::LoadError;
use crate::options::Progress;

struct Cooked {
    regular: Arc<Model>,
    low_detail: Option<Arc<Model>>,
    /// A selection has counted this model if it knew of this many sizes.
    sizes_known: u64,
}

impl Cooked {
    fn placeholder() -> Self {
        Self { regular: Arc::new(Model::cook(&procedural::placeholder())), low_detail: None, sizes_known: 0 }
    }

    fn versions(&self) -> impl Iterator<Item = &Arc<Model>> {
        [&self.regular].into_iter().chain(&self.low_detail)
    }

    /// What the GPU always holds of it.
    fn base_bytes(&self) -> u64 {
        self.versions().flat_map(|version| version.parts().iter().chain([version])).map(|it| it.base_bytes()).sum()
    }
}

enum State {
    Absent,
    Cooking(Job<Cooked>),
    Cooked(Cooked),
    Loaded,
}

struct TrackedModel {
    id: ModelId,
    state: State,
    /// Parcels that are on their way and use it.
    claims: u32,
    priority: i64,
}

/// It changes whenever a world's models do, or which of them are in use.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ModelRevisions {
    table: u64,
    uses: u64,
}

impl ModelRevisions {
    fn of(world: &World) -> Self {
        Self { table: world.model_table().revision, uses: world.model_table().use_revision }
    }
}

pub(super) struct ModelLoader {
    catalog: Arc<Catalog>,
    cooker: Arc<Cooker>,
    jobs: Jobs,
    pub sizes: Arc<ModelSizes>,
    models: Vec<TrackedModel>,
    /// Models that are wanted but not loaded.
    pending: usize,
    /// The world's revisions when the models were last updated, unless a claim has changed since.
    updated_at: Option<ModelRevisions>,
    /// Bytes of models that frames to come must make up for.
    debt: u64,
}

fn register(world: &mut World, facts: &ModelFacts) -> Result<ModelId, WorldError> {
    let id = world.add_unloaded_model(facts.name.clone());
    world.set_families(id, facts.families.clone())?;
    world.set_sway(id, facts.sway)?;
    world.set_always_in_range(id, facts.always_in_range)?;
    Ok(id)
}

impl ModelLoader {
    /// Gives `world` every model's name and rules, but loads none.
    pub fn new(catalog: Arc<Catalog>, cooker: Arc<Cooker>, jobs: Jobs, world: &mut World) -> Result<Self, LoadError> {
        let mut models = Vec::new();
        for facts in &catalog.manifest.models {
            let id = register(world, facts).map_err(|error| catalog.refused(error))?;
            models.push(TrackedModel { id, state: State::Absent, claims: 0, priority: 0 });
        }
        Ok(Self {
            catalog,
            cooker,
            jobs,
            sizes: Arc::new(ModelSizes::unknown(models.len())),
            models,
            pending: 0,
            updated_at: None,
            debt: 0,
        })
    }

    /// `priority` counts for a model that nothing else has claimed.
    pub fn claim(&mut self, models: &[u32], priority: impl Fn(&ModelFacts) -> i64) {
        for &model in models {
            let tracked = &mut self.models[model as usize];
            tracked.claims += 1;
            if tracked.claims == 1 {
                tracked.priority = priority(&self.catalog.manifest.models[model as usize]);
                self.updated_at = None;
            }
        }
    }

    pub fn release(&mut self, models: &[u32]) {
        for &model in models {
            let tracked = &mut self.models[model as usize];
            tracked.claims -= 1;
            if tracked.claims == 0 {
                self.updated_at = None;
            }
        }
    }

    pub fn has(&self, models: &[u32]) -> bool {
        models.iter().all(|&model| matches!(self.models[model as usize].state, State::Loaded))
    }

    pub fn id(&self, model: u32) -> ModelId {
        self.models[model as usize].id
    }

    /// The index in the manifest of each model, by its id in the world.
    pub fn indices(&self) -> FxHashMap<ModelId, u32> {
        self.models.iter().map(|tracked| tracked.id).zip(0..).collect()
    }

    /// Whether a model is wanted but not loaded.
    pub fn is_busy(&self) -> bool {
        self.pending > 0
    }

    pub fn progress(&self) -> Progress {
        let jobs = self.jobs.progress();
        Progress { stage: "cooking", done: jobs.ended, total: jobs.spawned }
    }

    /// One frame's work. The selection in force knew `sizes_counted` sizes, and a model enters the world only once
    /// its own was among them. One that cannot be read is an error, once, and a placeholder from then on.
    pub fn update(&mut self, world: &mut World, bytes_per_frame: u64, sizes_counted: u64) -> Result<(), LoadError> {
        self.debt = self.debt.saturating_sub(bytes_per_frame);
        if !self.is_busy() && self.updated_at == Some(ModelRevisions::of(world)) {
            return Ok(());
        }
        let catalog = self.catalog.clone();
        let refused = |error: WorldError| catalog.refused(error);
        let mut result = Ok(());
        self.pending = 0;
        for (index, facts) in catalog.manifest.models.iter().enumerate() {
            let tracked = &mut self.models[index];
            // The caller may have removed it from the world.
            if world.model_table().get(tracked.id).is_err() {
                tracked.id = register(world, facts).map_err(refused)?;
                tracked.state = State::Absent;
            }
            let id = tracked.id;
            let is_wanted = tracked.claims > 0 || world.model_table().get(id).is_ok_and(|entry| entry.instances > 0);
            let state = match std::mem::replace(&mut tracked.state, State::Absent) {
                State::Absent if is_wanted => State::Cooking(self.start_cooking(index)),
                State::Cooking(job) if !is_wanted => {
                    job.cancel();
                    State::Absent
                }
                State::Cooking(job) if job.has_ended() => State::Cooked(job.wait().unwrap_or_else(|error| {
                    result = Err(catalog.job_failed(error));
                    Cooked::placeholder()
                })),
                State::Cooked(_) | State::Loaded if !is_wanted => {
                    world.set_versions(id, None, None).map_err(refused)?;
                    State::Absent
                }
                State::Cooked(cooked) if self.debt < bytes_per_frame && cooked.sizes_known <= sizes_counted => {
                    self.debt += cooked.base_bytes();
                    world.set_versions(id, Some(cooked.regular), cooked.low_detail).map_err(refused)?;
                    State::Loaded
                }
                unchanged => unchanged,
            };
            self.pending += usize::from(matches!(state, State::Cooking(_) | State::Cooked(_)));
            self.models[index].state = state;
        }
        if !self.is_busy() {
            self.cooker.rest();
        }
        self.updated_at = Some(ModelRevisions::of(world));
        result
    }

    fn start_cooking(&self, index: usize) -> Job<Cooked> {
        let catalog = self.catalog.clone();
        let cooker = self.cooker.clone();
        let sizes = self.sizes.clone();
        let facts = &self.catalog.manifest.models[index];
        let has_low_detail = facts.low_detail.is_some();
        self.jobs.job(format!("cooking {}", facts.name)).priority(self.models[index].priority).spawn(move |_| {
            let version = |detail: Detail| catalog.model(index, detail, &cooker).map(Arc::new);
            let mut cooked = Cooked {
                regular: version(Detail::Regular)?,
                low_detail: has_low_detail.then(|| version(Detail::Low)).transpose()?,
                sizes_known: 0,
            };
            cooked.sizes_known = sizes.learn(index, cooked.base_bytes());
            Ok(cooked)
        })
    }
}

impl Drop for ModelLoader {
    fn drop(&mut self) {
        for tracked in &self.models {
            if let State::Cooking(job) = &tracked.state {
                job.cancel();
            }
        }
    }
}
