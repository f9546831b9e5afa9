//! Tells whether Bevy is drawing everything yet. It silently skips whatever lacks a pipeline or an asset, and such a
//! frame would look fast.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::pbr::PreparedMaterial;
use bevy::pbr::experimental::meshlet::MeshletMesh;
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::mesh::RenderMesh;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache};
use bevy::render::{Extract, RenderApp};

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Progress {
    compiled_pipelines: usize,
    missing_pipelines: usize,
    missing_assets: usize,
}

impl Progress {
    pub fn is_complete(self) -> bool {
        self.compiled_pipelines > 0 && self.missing_pipelines == 0 && self.missing_assets == 0
    }
}

/// Shared by both worlds, since the render world is out of reach once it has its own thread.
#[derive(Resource, Clone, Default)]
struct Latest(Arc<Mutex<Progress>>);

/// Present in the main world while progress is wanted. Timed frames do not pay for the survey.
#[derive(Resource)]
pub struct Watching;

pub fn plugin(app: &mut App) {
    let latest = Latest::default();
    app.insert_resource(latest.clone());
    let watching = |watching: Extract<Option<Res<Watching>>>| watching.is_some();
    app.sub_app_mut(RenderApp).insert_resource(latest).add_systems(ExtractSchedule, survey.run_if(watching));
}

/// The state in which the frame before the last update left the renderer.
pub fn progress(world: &World) -> Progress {
    *world.resource::<Latest>().0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn survey(
    latest: Res<Latest>,
    cache: Res<PipelineCache>,
    meshes: Extract<Res<Assets<Mesh>>>,
    meshlets: Extract<Option<Res<Assets<MeshletMesh>>>>,
    materials: Extract<Res<Assets<StandardMaterial>>>,
    gpu_meshes: Res<RenderAssets<RenderMesh>>,
    gpu_materials: Res<ErasedRenderAssets<PreparedMaterial>>,
) {
    let compiled = cache.pipelines().filter(|pipeline| matches!(pipeline.state, CachedPipelineState::Ok(_))).count();
    let missing_meshes = meshes.ids().filter(|&id| gpu_meshes.get(id).is_none()).count();
    let missing_materials = materials.ids().filter(|&id| gpu_materials.get(id).is_none()).count();
    // Bevy takes a meshlet mesh out of the main world when it uploads it.
    let missing_meshlets = meshlets.as_ref().map_or(0, |meshlets| meshlets.len());
    *latest.0.lock().unwrap_or_else(PoisonError::into_inner) = Progress {
        compiled_pipelines: compiled,
        missing_pipelines: cache.pipelines().count() - compiled,
        missing_assets: missing_meshes + missing_materials + missing_meshlets,
    };
}
