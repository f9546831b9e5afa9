//! Loads a scene's models when they are first needed, and frees them when their last user goes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gleaner_assets::{Cache, Model, TextureOptions, procedural};
use gleaner_jobs::{Job, Jobs};
use gleaner_world::{ModelId, World, WorldError};

use crate::catalog::{Catalog, ModelFacts};
use crate::error::LoadError;

/// What each model takes on the GPU without its textures, which only cooking can tell. 0 until then.
pub(super) struct Sizes {
    pub bytes: Vec<AtomicU64>,
    pub known: AtomicU64,
}

/// How models are cooked.
pub(crate) struct CookSettings {
    pub cache: Option<Cache>,
    pub textures: TextureOptions,
}

struct Cooked {
    /// The regular one, then any light one.
    versions: Vec<Arc<Model>>,
    /// A plan has counted this model if it knew of this many sizes.
    sizes_known: u64,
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

pub(super) struct ModelLoader {
    catalog: Arc<Catalog>,
    cook_settings: Arc<CookSettings>,
    jobs: Jobs,
    pub sizes: Arc<Sizes>,
    models: Vec<TrackedModel>,
    /// Models that are wanted but not loaded.
    pub pending: usize,
    /// The world's revisions when the models were last updated, unless a claim has changed since.
    updated: Option<[u64; 2]>,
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
    pub fn new(
        catalog: Arc<Catalog>,
        cook_settings: CookSettings,
        jobs: Jobs,
        world: &mut World,
    ) -> Result<Self, WorldError> {
        let all = &catalog.manifest.models;
        let tracked =
            |facts| Ok(TrackedModel { id: register(world, facts)?, state: State::Absent, claims: 0, priority: 0 });
        let models = all.iter().map(tracked).collect::<Result<_, WorldError>>()?;
        let sizes =
            Arc::new(Sizes { bytes: all.iter().map(|_| AtomicU64::new(0)).collect(), known: AtomicU64::new(0) });
        Ok(Self {
            catalog,
            cook_settings: Arc::new(cook_settings),
            jobs,
            sizes,
            models,
            pending: 0,
            updated: None,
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
                self.updated = None;
            }
        }
    }

    pub fn release(&mut self, models: &[u32]) {
        for &model in models {
            self.models[model as usize].claims -= 1;
            self.updated = self.updated.filter(|_| self.models[model as usize].claims > 0);
        }
    }

    pub fn has(&self, models: &[u32]) -> bool {
        models.iter().all(|&model| matches!(self.models[model as usize].state, State::Loaded))
    }

    pub fn id(&self, model: u32) -> ModelId {
        self.models[model as usize].id
    }

    /// How many models have been cooked, of how many.
    pub fn progress(&self) -> (usize, usize) {
        let (done, total) = self.jobs.progress();
        (done / 2, total / 2)
    }

    /// One frame's work. A model enters the world once a plan that knew `sizes_known` sizes has found room for it.
    /// One that cannot be read is an error, once, and a placeholder from then on.
    pub fn update(&mut self, world: &mut World, bytes_per_frame: u64, sizes_known: u64) -> Result<(), LoadError> {
        self.debt = self.debt.saturating_sub(bytes_per_frame);
        let revisions = |world: &World| Some([world.model_table().revision, world.model_table().use_revision]);
        if self.pending == 0 && self.updated == revisions(world) {
            return Ok(());
        }
        let mut result = Ok(());
        let refused = |error: WorldError| LoadError(error.to_string());
        self.pending = 0;
        for index in 0..self.models.len() {
            let tracked = &mut self.models[index];
            let facts = &self.catalog.manifest.models[index];
            if world.model_table().get(tracked.id).is_err() {
                tracked.id = register(world, facts).map_err(refused)?;
                tracked.state = State::Absent;
            }
            let id = tracked.id;
            let priority = tracked.priority;
            let wanted = tracked.claims > 0 || world.model_table().get(id).is_ok_and(|entry| entry.instances > 0);
            let state = match std::mem::replace(&mut tracked.state, State::Absent) {
                State::Absent if wanted => State::Cooking(self.cook(index, priority)),
                State::Cooking(job) if !wanted => {
                    job.cancel();
                    State::Absent
                }
                State::Cooking(job) if job.has_ended() => State::Cooked(job.wait().unwrap_or_else(|error| {
                    result = Err(error.into());
                    Cooked { versions: vec![Arc::new(Model::cook(&procedural::placeholder()))], sizes_known: 0 }
                })),
                State::Cooked(_) | State::Loaded if !wanted => {
                    world.set_versions(id, None, None).map_err(refused)?;
                    State::Absent
                }
                State::Cooked(cooked) if self.debt < bytes_per_frame && cooked.sizes_known <= sizes_known => {
                    let images = cooked
                        .versions
                        .iter()
                        .flat_map(|version| version.textures())
                        .map(|texture| self.cook_settings.textures.bytes(texture.image.bytes()));
                    self.debt += cooked.versions.iter().map(|version| version.bytes()).chain(images).sum::<u64>();
                    let mut versions = cooked.versions.into_iter();
                    world.set_versions(id, versions.next(), versions.next()).map_err(refused)?;
                    State::Loaded
                }
                unchanged => unchanged,
            };
            self.pending += usize::from(matches!(state, State::Cooking(_) | State::Cooked(_)));
            self.models[index].state = state;
        }
        self.updated = revisions(world);
        result
    }

    fn cook(&self, index: usize, priority: i64) -> Job<Cooked> {
        let catalog = self.catalog.clone();
        let cook_settings = self.cook_settings.clone();
        let sizes = self.sizes.clone();
        let name = &self.catalog.manifest.models[index].name;
        let read = self.jobs.job(format!("reading {name}")).priority(priority).spawn(move |_| {
            let versions = 0..catalog.manifest.models[index].versions().count();
            Ok(versions.map(|version| catalog.mesh(index, version)).collect::<Result<Vec<_>, _>>()?)
        });
        self.jobs.job(format!("cooking {name}")).priority(priority).then(read, move |_, meshes| {
            let cook = |mesh| Model::cook_cached(mesh, cook_settings.cache.as_ref());
            let versions: Vec<Arc<Model>> = meshes.iter().map(|mesh| Arc::new(cook(mesh))).collect();
            for texture in versions.iter().flat_map(|version| version.textures()) {
                texture.image.prepare(cook_settings.textures, cook_settings.cache.as_ref());
            }
            let new =
                sizes.bytes[index].swap(versions.iter().map(|version| version.bytes()).sum(), Ordering::Relaxed) == 0;
            Ok(Cooked { versions, sizes_known: sizes.known.fetch_add(new.into(), Ordering::AcqRel) + u64::from(new) })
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
