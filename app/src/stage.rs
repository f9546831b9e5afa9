//! From the command line's options to a scene, a camera and settings.

use anyhow::{Result, ensure};
use glam::DVec3;
use gleaner::{
    Camera, LoadOptions, ModelId, Preset, Progress, Renderer, RendererOptions, Scene, Settings, Streaming, World,
};

use crate::cli::{DrawArgs, SceneArgs, Textures};
use crate::culling::Culling;
use crate::quality::{Effect, Quality};
use crate::terminal;

/// Shadows reach this far into a scene at most, unless more is asked for.
const SHADOWED_METRES: f64 = 500.0;

/// All that a frame needs but the renderer.
pub struct Stage {
    pub scene: Scene,
    pub camera: Camera,
    pub settings: Settings,
    pub streaming: Streaming,
    pub quality: Quality,
    pub culling: Culling,
    pub args: DrawArgs,
    /// What is loaded lies around this. It stays behind while the culling is frozen.
    streamed_eye: DVec3,
}

impl Stage {
    /// For a command with no window, with its progress on the terminal.
    pub fn offscreen(args: &DrawArgs) -> Result<(Self, Renderer)> {
        let renderer = Renderer::new(&args.renderer_options())?;
        let size = args.size.unwrap_or([1920, 1080]);
        let quality = Quality::default().overridden(args);
        Ok((Self::load(&args.suited_to(&renderer), quality, size, terminal::progress_bar())?, renderer))
    }

    /// Loads what the camera needs of the scene, and logs its warnings.
    pub fn load(args: &DrawArgs, quality: Quality, size: [u32; 2], mut progress: impl FnMut(Progress)) -> Result<Self> {
        let culling = Culling::new(&args.cull)?;
        let mut options = args.scene.load_options();
        options.compress_textures = args.textures != Textures::Uncompressed;
        options.max_texture_size = args.max_texture_size;
        let mut scene = Scene::open(&args.scene.path, &options, &mut progress)?;
        for name in &args.hide {
            let path = args.scene.path.display();
            ensure!(
                hide(&mut scene.world, name)?,
                "{path}: no family or model is named \"{name}\"; `gleaner inspect` lists them"
            );
        }
        args.look.sun.into_iter().try_for_each(|sun| scene.world.set_sun(sun))?;
        let mut camera =
            args.camera.unwrap_or_else(|| scene.camera(args.fov, size[0].max(1) as f32 / size[1].max(1) as f32));
        camera.fov_degrees = args.fov.unwrap_or(camera.fov_degrees);
        let mut settings = Settings::default();
        settings.size = size;
        settings.time = args.time.into();
        let streaming = Streaming::default();
        let streamed_eye = camera.eye;
        let mut stage = Self { scene, camera, settings, streaming, quality, culling, args: args.clone(), streamed_eye };
        stage.settle(progress)?;
        let Self { scene, settings, .. } = &stage;
        if scene.world.instance_count() == 0 && scene.instance_count() > 0 && scene.memory_horizon().is_none() {
            log::warn!("nothing is within {} m of the camera; try --camera or --debug-camera", settings.view_distance);
        }
        Ok(stage)
    }

    /// Loads all that the camera needs, and puts what moves in its place.
    pub fn settle(&mut self, progress: impl FnMut(Progress)) -> Result<()> {
        self.derive_settings();
        self.scene.settle(self.camera.eye, &self.streaming, progress)?;
        self.scene.animate(self.settings.time)?;
        self.log_warnings();
        Ok(())
    }

    /// One frame's streaming around the camera, and motion.
    pub fn advance(&mut self) -> Result<()> {
        self.derive_settings();
        if !self.settings.freeze_culling {
            self.streamed_eye = self.camera.eye;
        }
        self.scene.stream(self.streamed_eye, &self.streaming)?;
        self.scene.animate(self.settings.time)?;
        self.log_warnings();
        Ok(())
    }

    /// Sets all that follows from the options, the quality and the camera.
    fn derive_settings(&mut self) {
        let Self { scene, camera, settings, streaming, quality, culling, args, .. } = self;
        settings.use_preset(quality.preset);
        settings.view_distance = args.view_distance.unwrap_or(settings.view_distance);
        *streaming = args.view_distance.map_or(quality.preset.into(), Streaming::within);
        if args.debug_camera {
            settings.view_distance = f32::INFINITY;
            *streaming = Preset::Max.into();
        }
        streaming.memory_bytes = u64::from(args.memory_budget) << 20;
        streaming.instance_bytes_per_frame = u64::from(args.upload_budget) << 10;
        settings.fog = (settings.fog || args.fog) && !args.look.plain && !args.debug_camera;
        settings.lod_error_pixels = quality.lod_error;
        settings.light_by_chunk = args.light_by_chunk;
        settings.strategy = culling.strategy.clone();
        settings.cull_tests = args.cull.tests();
        settings.raster = args.raster;
        settings.diagram = args.look.show;
        (settings.render_scale, settings.vsync, settings.plumes) =
            (quality.render_scale, quality.vsync, args.plumes.settings(quality));
        settings.wind = quality.has(Effect::Wind);
        settings.bloom = quality.has(Effect::Bloom);
        settings.atmosphere = quality.has(Effect::Atmosphere);
        settings.leaf_light = quality.has(Effect::LeafLight);
        settings.ambient_occlusion = quality.has(Effect::AmbientOcclusion);
        settings.antialiasing = quality.has(Effect::Antialiasing);

        let [min, max] = scene.bounds();
        let across = min.distance(max).min(SHADOWED_METRES).min(1.5 * f64::from(settings.view_distance));
        // In steps, because shadows crawl while their distance changes.
        let steps = (1.0 + camera.eye.distance(camera.eye.clamp(min, max)) / across.max(1e-6)).log(1.5).round();
        settings.shadow_distance = args.look.shadow_distance.unwrap_or((across * 1.5f64.powf(steps)) as f32).min(1e9);
        settings.shadow_size =
            quality.shadow_size * u32::from(quality.has(Effect::Shadows) && settings.shadow_distance >= 1e-6);
    }

    /// What is at a pixel: its model, and words for the user.
    pub fn identify(&mut self, renderer: &mut Renderer, pixel: [u32; 2]) -> Result<(Option<ModelId>, String)> {
        let Some(hit) = renderer.pick(&mut self.scene.world, &self.camera, &self.settings, pixel)? else {
            return Ok((None, "sky".into()));
        };
        let model = self.scene.world.get(hit.instance)?.model;
        let label = self.scene.label(hit.id)?;
        let parts = [
            ("model", Some(self.scene.world.model_name(model)?)),
            ("node", label.name.as_deref()),
            ("key", label.key.as_deref()),
        ];
        let names: String = parts
            .into_iter()
            .filter_map(|(kind, name)| Some(format!(", {kind} \"{}\"", terminal::printable(name?))))
            .collect();
        Ok((Some(model), format!("id {}{names}, at {:.2}", hit.id, hit.position)))
    }

    fn log_warnings(&mut self) {
        self.scene.warnings.drain(..).for_each(|warning| log::warn!("{warning}"));
    }
}

impl SceneArgs {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.tile = self.tile[0];
        options.models = self.models.clone();
        options.config = self.config.clone();
        options.allow_files = self.allow_files.clone();
        options
    }
}

impl DrawArgs {
    /// With what was left to the device decided.
    pub fn suited_to(&self, renderer: &Renderer) -> Self {
        let automatic =
            if renderer.device().kind == "software" { Textures::Uncompressed } else { Textures::Compressed };
        Self { textures: if self.textures == Textures::Auto { automatic } else { self.textures }, ..self.clone() }
    }

    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        options.device = self.device;
        options.validate = self.validate;
        options.pipeline_cache = LoadOptions::default().cache.map(|folder| folder.join("pipelines"));
        options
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
