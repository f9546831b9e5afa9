//! Loads a scene's models when they are first needed, and frees them when their last user goes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gleaner_assets::{Cache, Model, TextureOptions, procedural};
use gleaner_jobs::{Job, Jobs};

use crate::{Catalog, LoadError, ModelFacts, ModelId, World, WorldError};

/// What each model takes on the GPU without its textures, which only cooking can tell. 0 until then.
pub(super) struct Sizes {
    pub bytes: Vec<AtomicU64>,
    pub known: AtomicU64,
}

/// How models are cooked.
pub(crate) struct Kitchen {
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

struct Shelf {
    id: ModelId,
    state: State,
    /// Parcels that are on their way and use it.
    claims: u32,
    priority: i64,
}

pub(super) struct Library {
    catalog: Arc<Catalog>,
    kitchen: Arc<Kitchen>,
    jobs: Jobs,
    pub sizes: Arc<Sizes>,
    shelves: Vec<Shelf>,
    /// Models that are wanted but not loaded.
    pub pending: usize,
    /// The world's revisions when the shelves were last tended, unless a claim has changed since.
    tended: Option<[u64; 2]>,
    /// Bytes of models that frames to come must make up for.
    debt: u64,
}

fn register(world: &mut World, facts: &ModelFacts) -> Result<ModelId, WorldError> {
    let id = world.models.add(facts.name.clone());
    world.set_families(id, facts.families.clone())?;
    world.set_sway(id, facts.sway)?;
    world.set_always_in_range(id, facts.always_in_range)?;
    Ok(id)
}

impl Library {
    /// Gives `world` every model's name and rules, but loads none.
    pub fn new(catalog: Arc<Catalog>, kitchen: Kitchen, jobs: Jobs, world: &mut World) -> Result<Self, WorldError> {
        let models = &catalog.manifest.models;
        let shelf = |facts| Ok(Shelf { id: register(world, facts)?, state: State::Absent, claims: 0, priority: 0 });
        let shelves = models.iter().map(shelf).collect::<Result<_, WorldError>>()?;
        let sizes =
            Arc::new(Sizes { bytes: models.iter().map(|_| AtomicU64::new(0)).collect(), known: AtomicU64::new(0) });
        Ok(Self { catalog, kitchen: Arc::new(kitchen), jobs, sizes, shelves, pending: 0, tended: None, debt: 0 })
    }

    /// `priority` counts for a model that nothing else has claimed.
    pub fn claim(&mut self, models: &[u32], priority: impl Fn(&ModelFacts) -> i64) {
        for &model in models {
            let shelf = &mut self.shelves[model as usize];
            shelf.claims += 1;
            if shelf.claims == 1 {
                shelf.priority = priority(&self.catalog.manifest.models[model as usize]);
                self.tended = None;
            }
        }
    }

    pub fn release(&mut self, models: &[u32]) {
        for &model in models {
            self.shelves[model as usize].claims -= 1;
            self.tended = self.tended.filter(|_| self.shelves[model as usize].claims > 0);
        }
    }

    pub fn has(&self, models: &[u32]) -> bool {
        models.iter().all(|&model| matches!(self.shelves[model as usize].state, State::Loaded))
    }

    pub fn id(&self, model: u32) -> ModelId {
        self.shelves[model as usize].id
    }

    /// How many models have been cooked, of how many.
    pub fn progress(&self) -> (usize, usize) {
        let (done, total) = self.jobs.progress();
        (done / 2, total / 2)
    }

    /// One frame's work. A model enters the world once a plan that knew `sizes_known` sizes has found room for it.
    /// One that cannot be read is an error, once, and a placeholder from then on.
    pub fn tend(&mut self, world: &mut World, bytes_per_frame: u64, sizes_known: u64) -> Result<(), LoadError> {
        self.debt = self.debt.saturating_sub(bytes_per_frame);
        let revisions = |world: &World| Some([world.models.revision, world.models.use_revision]);
        if self.pending == 0 && self.tended == revisions(world) {
            return Ok(());
        }
        let mut result = Ok(());
        let refused = |error: WorldError| LoadError(error.to_string());
        self.pending = 0;
        for index in 0..self.shelves.len() {
            let shelf = &mut self.shelves[index];
            let facts = &self.catalog.manifest.models[index];
            if world.models.get(shelf.id).is_err() {
                shelf.id = register(world, facts).map_err(refused)?;
                shelf.state = State::Absent;
            }
            let id = shelf.id;
            let priority = shelf.priority;
            let wanted = shelf.claims > 0 || world.models.get(id).is_ok_and(|entry| entry.instances > 0);
            let state = match std::mem::replace(&mut shelf.state, State::Absent) {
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
                        .map(|texture| self.kitchen.textures.bytes(texture.image.bytes()));
                    self.debt += cooked.versions.iter().map(|version| version.bytes()).chain(images).sum::<u64>();
                    let mut versions = cooked.versions.into_iter();
                    world.set_versions(id, versions.next(), versions.next()).map_err(refused)?;
                    State::Loaded
                }
                unchanged => unchanged,
            };
            self.pending += usize::from(matches!(state, State::Cooking(_) | State::Cooked(_)));
            self.shelves[index].state = state;
        }
        self.tended = revisions(world);
        result
    }

    fn cook(&self, index: usize, priority: i64) -> Job<Cooked> {
        let catalog = self.catalog.clone();
        let kitchen = self.kitchen.clone();
        let sizes = self.sizes.clone();
        let name = &self.catalog.manifest.models[index].name;
        let read = self.jobs.job(format!("reading {name}")).priority(priority).spawn(move |_| {
            let versions = 0..catalog.manifest.models[index].versions().count();
            Ok(versions.map(|version| catalog.mesh(index, version)).collect::<Result<Vec<_>, _>>()?)
        });
        self.jobs.job(format!("cooking {name}")).priority(priority).then(read, move |_, meshes| {
            let cook = |mesh| Model::cook_cached(mesh, kitchen.cache.as_ref());
            let versions: Vec<Arc<Model>> = meshes.iter().map(|mesh| Arc::new(cook(mesh))).collect();
            for texture in versions.iter().flat_map(|version| version.textures()) {
                texture.image.prepare(kitchen.textures, kitchen.cache.as_ref());
            }
            let new =
                sizes.bytes[index].swap(versions.iter().map(|version| version.bytes()).sum(), Ordering::Relaxed) == 0;
            Ok(Cooked { versions, sizes_known: sizes.known.fetch_add(new.into(), Ordering::AcqRel) + u64::from(new) })
        })
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        for shelf in &self.shelves {
            if let State::Cooking(job) = &shelf.state {
                job.cancel();
            }
        }
    }
}
