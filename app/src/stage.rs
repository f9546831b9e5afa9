//! From the command line's options to a scene, a camera and settings.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::DVec3;
use gleaner::measure::Cue;
use gleaner::{Camera, ModelId, Preset, Progress, Renderer, Scene, Settings, Streaming, World, WorldError};

use crate::cli::{DrawArgs, Textures};
use crate::culling::Culling;
use crate::output::Outputs;
use crate::quality::{Effect, Quality};
use crate::terminal::{self, printable};

const OFFSCREEN_SIZE: [u32; 2] = [1920, 1080];
/// Shadows reach this far into a scene at most, unless more is asked for.
const SHADOWED_METRES: f64 = 500.0;
/// The same for a scene that is made to be seen to the horizon.
const VAST_SHADOWED_METRES: f64 = 1000.0;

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

/// What is at a pixel.
pub struct Picked {
    /// None for the sky.
    pub model: Option<ModelId>,
    /// For the user.
    pub description: String,
}

impl Stage {
    /// For a command with no window, with its progress on the terminal.
    pub fn offscreen(args: &DrawArgs, outputs: &Outputs) -> Result<(Self, Renderer)> {
        let renderer = Renderer::new(&args.renderer_options())?;
        let size = args.size.unwrap_or(OFFSCREEN_SIZE);
        let quality = args.applied_to(Quality::default());
        let stage = Self::load(&args.suited_to(&renderer), quality, size, outputs, terminal::progress_bar())?;
        Ok((stage, renderer))
    }

    /// Loads what the camera needs of the scene, and logs its warnings. None of its files may be among the `outputs`.
    pub fn load(
        args: &DrawArgs,
        quality: Quality,
        size: [u32; 2],
        outputs: &Outputs,
        mut progress: impl FnMut(Progress),
    ) -> Result<Self> {
        let culling = Culling::new(&args.cull)?;
        let mut options = args.scene.load_options();
        options.compress_textures = args.textures != Textures::Uncompressed;
        options.max_texture_size = args.max_texture_size;
        let mut scene = Scene::open(&args.scene.path, &options, &mut progress)?;
        outputs.protect(&scene.catalog().files)?;
        for name in &args.hide {
            let path = args.scene.path.display();
            ensure!(
                hide(&mut scene.world, name)?,
                "{path}: no family or model is named \"{name}\"; `gleaner inspect` lists them"
            );
        }
        if args.far_field.as_choice() == Some(true) && !scene.catalog().can_merge() {
            log::warn!("--far-field on changes nothing, because no model of this scene can have proxies");
        }
        if let Some(sun) = args.look.sun {
            scene.world.set_sun(sun)?;
        }
        if let Some(path) = &args.look.environment {
            scene.world.set_environment(Some(gleaner::load_environment(path)?));
        }
        scene.world.set_look(args.look.applied_to(scene.world.look()))?;
        let [width, height] = size.map(|side| side.max(1) as f32);
        let mut camera = args.camera.unwrap_or_else(|| scene.camera(args.fov, width / height));
        camera.fov_degrees = args.fov.unwrap_or(camera.fov_degrees);
        let mut settings = Settings::default();
        settings.size = size;
        settings.time = args.time.into();
        let streaming = Streaming::default();
        let streamed_eye = camera.eye;
        let mut stage = Self { scene, camera, settings, streaming, quality, culling, args: args.clone(), streamed_eye };
        stage.settle(progress)?;
        let Self { scene, settings, .. } = &stage;
        let is_empty = scene.world.instance_count() == 0 && !scene.world.far_field().is_shown();
        if is_empty && scene.instance_count() > 0 && scene.memory_horizon().is_none() {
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

    /// One frame's streaming around the camera, and motion. Returns whether all that is in range is loaded.
    pub fn advance(&mut self) -> Result<bool> {
        self.derive_settings();
        if !self.settings.freeze_culling {
            self.streamed_eye = self.camera.eye;
        }
        let is_loaded = self.scene.stream(self.streamed_eye, &self.streaming)?;
        self.scene.animate(self.settings.time)?;
        self.log_warnings();
        Ok(is_loaded)
    }

    /// What the next frame shows.
    pub fn cue(&self) -> Cue<'_> {
        Cue { missing: self.scene.missing_parcels(), ..Cue::new(&self.scene.world, self.camera, self.settings.clone()) }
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
        streaming.memory_bytes = args.memory_budget.map_or(u64::MAX, |mebibytes| u64::from(mebibytes) << 20);
        streaming.instance_bytes_per_frame = u64::from(args.upload_budget) << 10;
        streaming.suit(camera, (settings.size[1] as f32 * quality.render_scale.max(1.0)) as u32, quality.lod_error);
        streaming.far_field = args.far_field.as_choice();
        settings.fog = (settings.fog || args.fog) && !args.look.plain && !args.debug_camera;
        settings.lod_error_pixels = quality.lod_error;
        settings.light_by_chunk = args.low_detail_by_chunk;
        settings.strategy = culling.strategy.clone();
        settings.cull_tests = args.cull.tests();
        settings.raster = args.raster;
        settings.diagram = args.look.show;
        settings.render_scale = quality.render_scale;
        settings.vsync = quality.vsync;
        settings.plumes = args.plumes.settings(quality);
        settings.wind = quality.has(Effect::Wind);
        settings.bloom = quality.has(Effect::Bloom);
        settings.atmosphere = quality.has(Effect::Atmosphere);
        settings.leaf_light = quality.has(Effect::LeafLight);
        settings.lamps = quality.has(Effect::Lamps);
        settings.firelight = quality.has(Effect::Firelight);
        settings.ambient_occlusion = quality.has(Effect::AmbientOcclusion);
        settings.antialiasing = quality.has(Effect::Antialiasing);

        let fitted_distance = fitted_shadow_distance(scene, camera, settings.view_distance);
        settings.shadow_distance = args.look.shadow_distance.unwrap_or(fitted_distance).min(1e9);
        let has_shadows = quality.has(Effect::Shadows) && settings.shadow_distance >= 1e-6;
        settings.shadow_size = if has_shadows { quality.shadow_size } else { 0 };
    }

    pub fn identify(&mut self, renderer: &mut Renderer, pixel: [u32; 2]) -> Result<Picked> {
        let Some(hit) = renderer.pick(&self.scene.world, &self.camera, &self.settings, pixel)? else {
            return Ok(Picked { model: None, description: "sky".into() });
        };
        let model = self.scene.world.get(hit.instance)?.model;
        let label = self.scene.label(hit.id)?;
        let mut description = format!("id {}, model \"{}\"", hit.id, printable(self.scene.world.model_name(model)?));
        if let Some(name) = &label.name {
            description += &format!(", node \"{}\"", printable(name));
        }
        if let Some(key) = &label.key {
            description += &format!(", key \"{}\"", printable(key));
        }
        description += &format!(", at {:.2}", hit.position);
        Ok(Picked { model: Some(model), description })
    }

    /// The name of the model of each instance that is loaded.
    pub fn model_names_by_id(&self) -> Result<HashMap<u32, &str>, WorldError> {
        let world = &self.scene.world;
        let mut names = HashMap::new();
        for handle in world.handles() {
            let instance = world.get(handle)?;
            names.insert(instance.id, world.model_name(instance.model)?);
        }
        // Pixels of the far field have these.
        names.extend(world.models().map(|(model, name)| (!model.index(), name)));
        Ok(names)
    }

    fn log_warnings(&mut self) {
        for warning in self.scene.warnings.drain(..) {
            log::warn!("{warning}");
        }
    }
}

/// Far enough to reach the scene from the camera, and then across it.
fn fitted_shadow_distance(scene: &Scene, camera: &Camera, view_distance: f32) -> f32 {
    let [min, max] = scene.bounds();
    let most = if scene.catalog().is_vast() { VAST_SHADOWED_METRES } else { SHADOWED_METRES };
    let across = min.distance(max).min(most).min(1.5 * f64::from(view_distance));
    let to_scene = camera.eye.distance(camera.eye.clamp(min, max));
    // It grows in steps, because shadows crawl while their distance changes.
    let steps = (1.0 + to_scene / across.max(1e-6)).log(1.5).round();
    (across * 1.5f64.powf(steps)) as f32
}

/// Hides the family and the models of this name. Returns whether there are any.
fn hide(world: &mut World, name: &str) -> Result<bool> {
    let mut is_family = false;
    let mut namesakes = Vec::new();
    for (model, model_name) in world.models() {
        is_family |= world.families(model)?.iter().any(|family| family == name);
        if model_name == name {
            namesakes.push(model);
        }
    }
    world.set_family_hidden(name, true);
    for &model in &namesakes {
        world.set_model_hidden(model, true)?;
    }
    Ok(is_family || !namesakes.is_empty())
}
