//! From the command line's options to a scene, a camera and settings.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use glam::DVec3;
use gleaner::measure::Cue;
use gleaner::{Camera, ModelId, Preset, Progress, Renderer, Scene, Settings, Streaming, World, WorldError};
use gleaner_assets::paths::composed;

use crate::cli::DrawArgs;
use crate::culling::Culling;
use crate::output::Outputs;
use crate::quality::{Effect, Quality};
use crate::terminal::{self, printable};

pub const OFFSCREEN_SIZE: [u32; 2] = [1920, 1080];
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
    /// Those that have been logged.
    pub warnings: Vec<String>,
    /// Another thread sets this, to make the next step fail.
    pub is_interrupted: Arc<AtomicBool>,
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
        let scene = Scene::open(&args.scene.path, &args.load_options(), &mut progress)?;
        outputs.protect(&scene.catalog().files)?;
        let mut stage = Self::of(scene, culling, args, quality, size)?;
        stage.settle(progress)?;
        Ok(stage)
    }

    /// With nothing loaded yet.
    pub fn of(mut scene: Scene, culling: Culling, args: &DrawArgs, quality: Quality, size: [u32; 2]) -> Result<Self> {
        set_hidden(&mut scene.world, args, true)?;
        if args.far_field.as_choice() == Some(true) && !scene.catalog().can_merge() {
            scene
                .warnings
                .push("--far-field on changes nothing, because no model of this scene can have proxies".into());
        }
        if let Some(sun) = args.look.sun {
            scene.world.set_sun(sun)?;
        }
        if let Some(path) = &args.look.environment {
            scene.world.set_environment(Some(gleaner::load_environment(path)?));
        }
        scene.world.set_look(args.look.applied_to(scene.world.look()))?;
        let camera = camera_for(&scene, args, size);
        let mut settings = Settings::default();
        settings.size = size;
        settings.time = args.time.into();
        Ok(Self {
            streaming: Streaming::default(),
            streamed_eye: camera.eye,
            args: args.clone(),
            warnings: Vec::new(),
            is_interrupted: Arc::default(),
            scene,
            camera,
            settings,
            quality,
            culling,
        })
    }

    /// Takes other options for the same scene, with no window. What they say of loading and of the look is left aside.
    pub fn reconfigure(&mut self, args: DrawArgs) -> Result<()> {
        if args.hide != self.args.hide {
            set_hidden(&mut self.scene.world, &self.args, false)?;
            self.args.hide.clone_from(&args.hide);
            set_hidden(&mut self.scene.world, &args, true)?;
        }
        self.settings.size = args.size.unwrap_or(OFFSCREEN_SIZE);
        self.settings.time = args.time.into();
        self.camera = camera_for(&self.scene, &args, self.settings.size);
        self.quality = args.applied_to(Quality::default());
        self.args = args;
        Ok(())
    }

    /// Loads all that the camera needs, and puts what moves in its place.
    pub fn settle(&mut self, progress: impl FnMut(Progress)) -> Result<()> {
        self.derive_settings();
        self.scene.settle(self.camera.eye, &self.streaming, progress)?;
        self.end_step()
    }

    /// One frame's streaming around the camera, and motion. Returns whether all that is in range is loaded.
    pub fn advance(&mut self) -> Result<bool> {
        self.derive_settings();
        if !self.settings.freeze_culling {
            self.streamed_eye = self.camera.eye;
        }
        let is_loaded = self.scene.stream(self.streamed_eye, &self.streaming)?;
        self.end_step()?;
        Ok(is_loaded)
    }

    fn end_step(&mut self) -> Result<()> {
        ensure!(!self.is_interrupted.load(Ordering::Relaxed), "interrupted");
        self.scene.animate(self.settings.time)?;
        let warnings = std::mem::take(&mut self.scene.warnings);
        self.warn(warnings)
    }

    /// Logs those that are new, and keeps them for the report. With `--strict` that is an error.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) -> Result<()> {
        let known = self.warnings.len();
        for warning in warnings {
            if !self.warnings[..known].contains(&warning) {
                log::warn!("{warning}");
                self.warnings.push(warning);
            }
        }
        self.args.scene.allow_warnings(self.warnings.len() - known)
    }

    /// Whether the scene has instances, and the view distance leaves them all out.
    pub fn is_out_of_range(&self) -> bool {
        let Self { scene, .. } = self;
        let is_empty = scene.world.instance_count() == 0 && !scene.world.far_field().is_shown();
        is_empty && scene.instance_count() > 0 && scene.memory_horizon().is_none()
    }

    /// For when that was so wherever the camera stood.
    pub fn warn_of_range(&mut self) -> Result<()> {
        let metres = self.settings.view_distance;
        self.warn([format!("nothing is within {metres} m of the camera; try --camera or --debug-camera")])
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
}

fn camera_for(scene: &Scene, args: &DrawArgs, size: [u32; 2]) -> Camera {
    let [width, height] = size.map(|side| side.max(1) as f32);
    let mut camera = args.camera.unwrap_or_else(|| scene.camera(args.fov, width / height));
    camera.fov_degrees = args.fov.unwrap_or(camera.fov_degrees);
    camera
}

/// Far enough to reach the scene from the camera, and then across it.
fn fitted_shadow_distance(scene: &Scene, camera: &Camera, view_distance: f32) -> f32 {
    let [min, max] = scene.bounds();
    let most = if scene.catalog().is_vast() { VAST_SHADOWED_METRES } else { SHADOWED_METRES };
    let across = min.distance(max).min(most).min(1.5 * f64::from(view_distance));
    let to_scene = camera.front().distance(camera.front().clamp(min, max));
    // It grows in steps, because shadows crawl while their distance changes.
    let steps = (1.0 + to_scene / across.max(1e-6)).log(1.5).round();
    (across * 1.5f64.powf(steps)) as f32
}

/// Hides or shows the families and the models that `--hide` names.
fn set_hidden(world: &mut World, args: &DrawArgs, hidden: bool) -> Result<()> {
    for name in &args.hide {
        let wanted = composed(name);
        let mut families = BTreeSet::new();
        let mut namesakes = Vec::new();
        for (model, model_name) in world.models() {
            families.extend(world.families(model)?.iter().filter(|&family| composed(family) == wanted).cloned());
            if composed(model_name) == wanted {
                namesakes.push(model);
            }
        }
        let path = args.scene.path.display();
        let is_known = !(families.is_empty() && namesakes.is_empty());
        ensure!(is_known || !hidden, "{path}: no family or model is named \"{name}\"; `gleaner inspect` lists them");
        for family in &families {
            world.set_family_hidden(family, hidden);
        }
        for &model in &namesakes {
            world.set_model_hidden(model, hidden)?;
        }
    }
    Ok(())
}
