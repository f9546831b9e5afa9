//! From the command line's options to a scene, a camera and settings.

use anyhow::{Result, ensure};
use gleaner::{Camera, LoadOptions, ModelId, Preset, Renderer, RendererOptions, Scene, Settings, Streaming, World};

use crate::cli::{DrawArgs, SceneArgs};
use crate::terminal;

/// All that a frame needs but the renderer.
pub struct Stage {
    pub scene: Scene,
    pub camera: Camera,
    pub settings: Settings,
    pub streaming: Streaming,
}

impl Stage {
    /// One frame's streaming around the camera, and motion.
    pub fn advance(&mut self) -> Result<()> {
        self.scene.stream(self.camera.eye, &self.streaming)?;
        self.scene.animate(self.settings.time)?;
        self.log_warnings();
        Ok(())
    }

    /// What is at a pixel, in words.
    pub fn identify(&mut self, renderer: &mut Renderer, pixel: [u32; 2]) -> Result<String> {
        let Some(hit) = renderer.pick(&mut self.scene.world, &self.camera, &self.settings, pixel)? else {
            return Ok("sky".into());
        };
        let (model, label) = (self.scene.world.get(hit.instance)?.model, self.scene.label(hit.id)?);
        let parts = [
            ("model", Some(self.scene.world.model_name(model)?)),
            ("node", label.name.as_deref()),
            ("key", label.key.as_deref()),
        ];
        let names: String = parts
            .into_iter()
            .filter_map(|(kind, name)| Some(format!(", {kind} \"{}\"", terminal::printable(name?))))
            .collect();
        Ok(format!("id {}{names}, at {:.2}", hit.id, hit.position))
    }

    fn log_warnings(&mut self) {
        self.scene.warnings.drain(..).for_each(|warning| log::warn!("{warning}"));
    }
}

impl SceneArgs {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        (options.tile, options.models, options.config) = (self.tile, self.models.clone(), self.config.clone());
        options
    }
}

impl DrawArgs {
    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        (options.device, options.validate) = (self.device, self.validate);
        options
    }

    /// Sets what depends on the preset, the view distance and the kind of camera. Returns how to stream for it.
    pub fn apply_view(&self, settings: &mut Settings) -> Streaming {
        settings.use_preset(self.preset);
        settings.view_distance = self.view_distance.unwrap_or(settings.view_distance);
        let mut streaming = self.view_distance.map_or(self.preset.into(), Streaming::within);
        if self.debug_camera {
            (settings.view_distance, streaming) = (f32::INFINITY, Preset::Max.into());
        }
        settings.fog = (settings.fog || self.fog) && !self.plain && !self.debug_camera;
        streaming.memory_bytes = u64::from(self.memory_budget) << 20;
        streaming.instance_bytes_per_frame = u64::from(self.upload_budget) << 10;
        streaming
    }

    /// Loads what the camera needs of the scene, and logs its warnings.
    pub fn stage(&self, default_size: [u32; 2]) -> Result<Stage> {
        let mut settings = Settings::default();
        settings.size = self.size.unwrap_or(default_size);
        (settings.lod_error_pixels, settings.light_by_chunk) = (self.lod_error, self.light_by_chunk);
        (settings.strategy, settings.raster) = (self.strategy, self.raster);
        (settings.wind, settings.time, settings.plumes) = (!self.plain, self.time.into(), self.plumes.settings());
        let streaming = self.apply_view(&mut settings);

        let mut progress = terminal::progress_bar();
        let mut scene = Scene::open(&self.scene.path, &self.scene.load_options(), &mut progress)?;
        for name in &self.hide {
            let path = self.scene.path.display();
            ensure!(
                hide(&mut scene.world, name)?,
                "{path}: no family or model is named \"{name}\"; `gleaner inspect` lists them"
            );
        }
        let mut camera =
            self.camera.unwrap_or_else(|| scene.camera(self.fov, settings.size[0] as f32 / settings.size[1] as f32));
        camera.fov_degrees = self.fov.unwrap_or(camera.fov_degrees);
        scene.settle(camera.eye, &streaming, progress)?;
        scene.animate(settings.time)?;
        if scene.world.instance_count() == 0 && scene.instance_count() > 0 && scene.memory_horizon().is_none() {
            log::warn!("nothing is within {} m of the camera; try --camera or --debug-camera", settings.view_distance);
        }
        let mut stage = Stage { scene, camera, settings, streaming };
        stage.log_warnings();
        Ok(stage)
    }
}

/// Returns whether anything has that name.
fn hide(world: &mut World, name: &str) -> Result<bool> {
    let in_family =
        |model: ModelId| world.families(model).is_ok_and(|families| families.iter().any(|family| family == name));
    let is_family = world.models().any(|(model, _)| in_family(model));
    let models: Vec<ModelId> = world.models().filter(|model| model.1 == name).map(|model| model.0).collect();
    world.set_family_hidden(name, true);
    models.iter().try_for_each(|&model| world.set_model_hidden(model, true))?;
    Ok(is_family || !models.is_empty())
}
