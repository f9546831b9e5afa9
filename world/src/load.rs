//! From a scene's name to a world that can be drawn.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, UVec2};
use gleaner_assets::{Cache, FileError, Model};
use gleaner_jobs::{Job, JobError, Jobs};

use crate::world::morton;
use crate::{Blueprint, Camera, Instance, ModelId, Transform, World};

/// How to load a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The folder of a map's models. By default, `models` beside the map.
    pub models: Option<PathBuf>,
    /// The scene is repeated this many times along x and along z, as real, separate instances. By default, 1.
    pub tile: u32,
    /// Where cooked models are kept, if anywhere. By default, the folder that `GLEANER_CACHE` names, or else
    /// `gleaner/models` in the user's cache folder.
    pub cache: Option<PathBuf>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        let named = std::env::var_os("GLEANER_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Self { models: None, tile: 1, cache: named.or_else(|| Some(dirs::cache_dir()?.join("gleaner").join("models"))) }
    }
}

/// How far one stage of loading has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// A word for the stage, such as "cooking".
    pub stage: &'static str,
    /// Steps that have ended.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
}

/// Why a scene could not be loaded. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub(crate) String);

impl From<FileError> for LoadError {
    fn from(error: FileError) -> Self {
        Self(error.to_string())
    }
}

impl From<JobError> for LoadError {
    fn from(error: JobError) -> Self {
        Self(error.to_string())
    }
}

/// A loaded scene. Each instance's id is 1 plus its place in the file, tile after tile.
#[derive(Debug)]
#[non_exhaustive]
pub struct Scene {
    /// Its models and instances.
    pub world: World,
    /// What is not drawn as authored, and why.
    pub warnings: Vec<String>,
    bounds: [DVec3; 2],
    camera: Option<Camera>,
}

impl Scene {
    /// Loads a `.gltf` or `.glb` file, a map (`.json`) or `demo:NAME`, on all cores.
    pub fn load(
        scene: impl AsRef<Path>,
        options: &LoadOptions,
        mut progress: impl FnMut(Progress),
    ) -> Result<Self, LoadError> {
        let blueprint = Blueprint::read(scene.as_ref(), options, &mut progress)?;
        Self::build(blueprint, options, &mut progress).map_err(|cause| FileError::new(scene.as_ref(), cause).into())
    }

    /// Cooks the models of `blueprint` and places its tiles.
    #[doc(hidden)]
    pub fn build(
        blueprint: Blueprint,
        options: &LoadOptions,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self, LoadError> {
        let tiles = options.tile;
        blueprint.instance_count(tiles)?;
        let (jobs, cache) = (Jobs::new(), Arc::new(options.cache.clone().map(Cache::new)));
        let cooks = blueprint.models.iter().map(|(name, mesh)| {
            let (mesh, cache) = (mesh.clone(), cache.clone());
            // The largest first, so that none is left to run alone at the end.
            jobs.job(format!("cooking {name}")).priority(mesh.triangle_count() as i64).spawn(move |_| {
                Ok(cache.as_ref().as_ref().map_or_else(|| Model::cook(&mesh), |cache| Model::cook_cached(&mesh, cache)))
            })
        });
        let cooks: Vec<Job<Model>> = cooks.collect();
        let bounds = blueprint.bounds();
        let cooked = blueprint.models.iter().zip(wait_for_all(&jobs, cooks, "cooking", progress)?);
        let mut world = World::new();
        let models: Vec<ModelId> = cooked.map(|((name, _), model)| world.add_model(name, model)).collect();

        // Neighbouring tiles are added together, so that they share nodes of the tree.
        let mut order: Vec<u32> = (0..tiles * tiles).collect();
        order.sort_by_key(|index| morton(UVec2::new(index % tiles, index / tiles)));
        for (done, &tile) in order.iter().enumerate() {
            progress(Progress { stage: "placing", done, total: order.len() });
            let offset = Blueprint::tile_offset(bounds, tiles, tile);
            let ids = 1 + tile * blueprint.placements.len() as u32..;
            let instances = blueprint.placements.iter().zip(ids).map(|(placement, id)| {
                let transform = Transform { position: placement.transform.position + offset, ..placement.transform };
                Instance::new(models[placement.model], transform, id)
            });
            world.add_all(&instances.collect::<Vec<_>>()).map_err(|error| LoadError(error.to_string()))?;
        }
        world.refit();
        let bounds = Blueprint::tiled_bounds(bounds, tiles);
        Ok(Self { world, warnings: blueprint.warnings, bounds, camera: blueprint.camera })
    }

    /// A camera that frames the scene, in a picture `aspect` times as wide as high.
    pub fn camera(&self, fov_degrees: f32, aspect: f32) -> Camera {
        let framing = || Camera::framing(self.bounds[0], self.bounds[1], fov_degrees, aspect);
        self.camera.map_or_else(framing, |camera| Camera { fov_degrees, ..camera })
    }
}

/// The jobs' values in order. If one fails, the rest are cancelled.
pub(crate) fn wait_for_all<T>(
    jobs: &Jobs,
    mut pending: Vec<Job<T>>,
    stage: &'static str,
    progress: &mut dyn FnMut(Progress),
) -> Result<Vec<T>, JobError> {
    let mut values = Vec::with_capacity(pending.len());
    pending.reverse();
    while let Some(job) = pending.pop() {
        // One of the pool's own threads must not sleep here: `wait` has it run the jobs.
        while rayon::current_thread_index().is_none() && !job.ends_within(Duration::from_millis(50)) {
            let (done, total) = jobs.progress();
            progress(Progress { stage, done, total });
        }
        values.push(job.wait().inspect_err(|_| pending.iter().for_each(Job::cancel))?);
    }
    Ok(values)
}
