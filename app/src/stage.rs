//! From the command line's options to a world, a camera and settings.

use anyhow::{Result, bail};
use gleaner::{Camera, LoadOptions, ModelId, RendererOptions, Scene, Settings, World};

use crate::cli::{DrawArgs, SceneArgs};
use crate::terminal;

/// All that a frame needs but the renderer.
pub struct Stage {
    pub world: World,
    pub camera: Camera,
    pub settings: Settings,
}

impl SceneArgs {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        (options.tile, options.models) = (self.tile, self.models.clone());
        options
    }
}

impl DrawArgs {
    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        (options.device, options.validate) = (self.device, self.validate);
        options
    }

    /// Loads the scene, and logs its warnings.
    pub fn stage(&self, default_size: [u32; 2]) -> Result<Stage> {
        let mut settings = Settings::default();
        settings.size = self.size.unwrap_or(default_size);
        settings.lod_error_pixels = self.lod_error;
        settings.view_distance = self.view_distance.unwrap_or(self.preset.view_distance());
        (settings.strategy, settings.raster) = (self.strategy, self.raster);

        let mut scene = Scene::load(&self.scene.path, &self.scene.load_options(), terminal::progress_bar())?;
        scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        for name in &self.hide {
            let named = scene.world.models().filter(|model| model.1 == name);
            let models: Vec<ModelId> = named.map(|model| model.0).collect();
            if models.is_empty() {
                bail!("{}: no model is named \"{name}\"; `gleaner inspect` lists them", self.scene.path.display());
            }
            models.into_iter().try_for_each(|model| scene.world.set_model_hidden(model, true))?;
        }
        let aspect = settings.size[0] as f32 / settings.size[1] as f32;
        let mut camera = self.camera.unwrap_or_else(|| scene.camera(self.fov, aspect));
        camera.fov_degrees = self.fov;
        Ok(Stage { world: scene.world, camera, settings })
    }
}
