//! What the viewer holds, and one of its frames.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use glam::DVec3;
use gleaner::{Camera, FrameStats, ModelId, RenderError, Renderer, Settings, Strategy, World};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::KeyCode;
use winit::window::Window;

use super::input::Input;
use super::loading::Loading;
use super::pilot::{Mode, Pilot};
use super::saved::Saved;
use super::{paint, panels};
use crate::camera_path::CameraPath;
use crate::cli::{DrawArgs, ViewArgs};
use crate::quality::Quality;
use crate::stage::Stage;
use crate::terminal;
use crate::watch::Watch;

const WINDOW_SIZE: [u32; 2] = [1280, 720];
/// Frames in the plot.
pub const PLOTTED_FRAMES: usize = 120;

/// A scene that is being shown.
pub struct Shown {
    pub stage: Stage,
    pub pilot: Pilot,
    pub picked: Option<ModelId>,
    watch: Watch,
}

pub struct Viewer {
    pub renderer: Renderer,
    pub window: Arc<Window>,
    pub input: Input,
    pub shown: Option<Shown>,
    pub loading: Option<Loading>,
    pub recording: Option<CameraPath>,
    /// Why the last thing that was tried failed, until it is dismissed.
    pub error: Option<String>,
    /// The last thing that was said, and when.
    pub notice: Option<(String, Instant)>,
    pub stats: FrameStats,
    pub frame_ms: VecDeque<f32>,
    pub shows_panels: bool,
    pub shows_help: bool,
    pub quits: bool,
    /// Of a scene.
    pub frames: u32,
    gui: egui_winit::State,
    saved: Saved,
    /// What the first scene is opened with.
    first: (DrawArgs, Quality),
    /// Drawn while there is no scene.
    nothing: World,
    last_frame: Instant,
}

impl Viewer {
    pub fn open(events: &ActiveEventLoop, ViewArgs { draw, .. }: &ViewArgs) -> Result<Self> {
        let size = draw.size.unwrap_or(WINDOW_SIZE);
        let attributes =
            Window::default_attributes().with_title("Gleaner").with_inner_size(PhysicalSize::<u32>::from(size));
        let window = Arc::new(events.create_window(attributes)?);
        let renderer = Renderer::for_window(window.clone(), &draw.renderer_options())?;
        let draw = &draw.suited_to(&renderer);
        let is_software = renderer.device().kind == "software";
        let defaults = if is_software { Quality::for_software(size) } else { Quality::default() };
        let (saved, quality) = Saved::open(&defaults).unwrap_or_else(|error| {
            log::warn!("{error:#}; the file is neither used nor changed");
            (Saved::default(), defaults)
        });
        let quality = quality.overridden(draw);
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        let mut viewer = Self {
            gui: egui_winit::State::new(context, egui::ViewportId::ROOT, &window, None, None, Some(2048)),
            input: Input::new(),
            shown: None,
            loading: Some(Loading::start(draw.clone(), quality.clone(), size, false)),
            recording: None,
            error: None,
            notice: None,
            stats: FrameStats::default(),
            frame_ms: VecDeque::new(),
            shows_panels: true,
            shows_help: false,
            quits: false,
            frames: 0,
            first: (draw.clone(), quality),
            nothing: World::new(),
            last_frame: Instant::now(),
            renderer,
            window,
            saved,
        };
        log::info!("Drag to look, and move with W, A, S and D. F1 lists every key.");
        if is_software {
            let Quality { render_scale, shadow_size, .. } = viewer.first.1;
            viewer.say(format!("This is a software driver, so the render scale is {render_scale} and shadow maps have {shadow_size} texels. The Quality panel has the rest."));
        }
        Ok(viewer)
    }

    /// In the window and on the terminal.
    pub fn say(&mut self, text: String) {
        log::info!("{text}");
        self.notice = Some((terminal::printable(&text), Instant::now()));
    }

    /// Shows an error that the viewer can go on after. One of the device's is passed on.
    pub fn survive(&mut self, result: Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        if error.downcast_ref().is_some_and(|error| {
            !matches!(error, RenderError::Shader(_) | RenderError::Overflow(_) | RenderError::InvalidInput(_))
        }) {
            return Err(error);
        }
        let text = terminal::printable(&format!("{error:#}"));
        if self.error.as_ref() != Some(&text) {
            log::warn!("{text}");
        }
        self.error = Some(text);
        Ok(())
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        // egui would take Tab to move between its widgets.
        let is_tab = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.physical_key == KeyCode::Tab);
        let taken = !is_tab && self.gui.on_window_event(&self.window, event).consumed;
        self.input.handle(event, taken);
        match event {
            WindowEvent::CloseRequested => self.quits = true,
            WindowEvent::DroppedFile(path) => self.load(Some(path)),
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => self.window.request_redraw(),
            WindowEvent::RedrawRequested => self.frame()?,
            _ => {}
        }
        Ok(())
    }

    /// Another scene, or else the same one again.
    fn load(&mut self, path: Option<&Path>) {
        let (mut args, quality) = self
            .shown
            .as_ref()
            .map_or(self.first.clone(), |Shown { stage, .. }| (stage.args.clone(), stage.quality.clone()));
        args.hide = Vec::new();
        args.camera = self.shown.as_ref().map(|shown| shown.stage.camera);
        if self.shown.is_some() {
            // The strategy in use is kept, so a shader that is broken just now must not stop the load.
            args.cull.strategy = vec![Strategy::default().name().into()];
            args.cull.cull_shader = None;
        }
        if let Some(path) = path {
            args.scene.path = path.into();
            args.scene.tile = vec![1];
            args.scene.models = None;
            args.scene.config = None;
            args.camera = None;
        }
        self.loading = Some(Loading::start(args, quality, self.window.inner_size().into(), path.is_none()));
    }

    fn finish_loading(&mut self) -> Result<()> {
        let Some(loading) = self.loading.take_if(|loading| loading.has_ended()) else { return Ok(()) };
        let is_reload = loading.is_reload;
        let name = loading.name.clone();
        let mut stage = match loading.result() {
            Err(error) if self.shown.is_some() => return self.survive(Err(error)),
            other => other?,
        };
        // Hooks are compiled when they are first drawn, and one pixel is enough for that.
        if let Some(old) = &mut self.shown
            && let Err(error @ RenderError::Shader(_)) =
                self.renderer.pick(&mut stage.scene.world, &stage.camera, &stage.settings, [0, 0])
        {
            if is_reload {
                old.watch = Watch::new(&stage.scene.catalog().files);
            }
            return self.survive(Err(error.into()));
        }
        let mut mode = Mode::Fly;
        let is_first = self.shown.is_none();
        if let Some(old) = self.shown.take() {
            stage.quality = old.stage.quality.clone();
            stage.settings.time = old.stage.settings.time;
            stage.culling = old.stage.culling;
            stage.args.cull = old.stage.args.cull;
            if is_reload {
                stage.camera = old.stage.camera;
                mode = old.pilot.mode;
                super::actions::hide_alike(&old.stage.scene.world, &mut stage.scene.world)?;
            }
            self.say(format!("{} {name}", if is_reload { "Reloaded" } else { "Opened" }));
        }
        if let (true, Some((_, since))) = (is_first, &mut self.notice) {
            *since = Instant::now();
        }
        let pilot = Pilot::new(&stage.scene, &stage.camera, mode);
        let watch = Watch::new(&stage.scene.catalog().files);
        self.shown = Some(Shown { stage, pilot, picked: None, watch });
        self.error = None;
        self.window.set_title(&format!("{name} - Gleaner"));
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let size: [u32; 2] = self.window.inner_size().into();
        // A minimised window rests until it is resized.
        if size.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        self.finish_loading()?;
        if self.loading.is_none() && self.shown.as_mut().is_some_and(|shown| shown.watch.was_saved()) {
            self.load(None);
        }
        self.take_input()?;
        let refreshed = self.refresh_culling();
        self.survive(refreshed)?;
        let drawn = self.draw(size, seconds);
        self.survive(drawn)?;
        self.stats = self.renderer.take_stats().pop().unwrap_or_else(|| std::mem::take(&mut self.stats));
        self.frame_ms.push_back(seconds as f32 * 1e3);
        self.frame_ms.drain(..self.frame_ms.len().saturating_sub(PLOTTED_FRAMES));
        Ok(())
    }

    fn refresh_culling(&mut self) -> Result<()> {
        let Some(Shown { stage, .. }) = &mut self.shown else { return Ok(()) };
        if stage.culling.refresh(&stage.args.cull)? {
            let text = format!("Strategy: {}", stage.culling.strategy.name());
            self.error = None;
            self.say(text);
        }
        Ok(())
    }

    /// Runs the panels and the actions, and saves what they changed of the quality.
    fn take_input(&mut self) -> Result<()> {
        let before = self.shown.as_ref().map(|shown| shown.stage.quality.clone());
        let context = self.gui.egui_ctx().clone();
        let raw = self.gui.take_egui_input(&self.window);
        let mut output = context.run_ui(raw, |ui| panels::show(ui.ctx(), self));
        self.gui.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        paint::paint(&context, output, self.renderer.canvas());
        for action in std::mem::take(&mut self.input.actions) {
            let done = self.act(action);
            self.survive(done)?;
        }
        let changed = before.zip(self.shown.as_ref()).filter(|(before, shown)| *before != shown.stage.quality);
        let saved = changed.map_or(Ok(()), |(before, shown)| self.saved.remember(&before, &shown.stage.quality));
        self.survive(saved)
    }

    fn draw(&mut self, size: [u32; 2], seconds: f64) -> Result<()> {
        let intent = self.input.intent(seconds);
        let mut result = Ok(());
        if let Some(Shown { stage, pilot, .. }) = &mut self.shown {
            stage.settings.size = size;
            stage.settings.count_funnel = self.shows_panels;
            stage.settings.time += seconds;
            result = pilot.advance(&mut stage.camera, intent, seconds).map_err(Into::into).and(stage.advance());
            self.recording.iter_mut().for_each(|path| path.add(stage.settings.time, &stage.camera));
            self.frames += 1;
            match self.renderer.draw(&mut stage.scene.world, &stage.camera, &stage.settings) {
                Ok(()) => return result,
                Err(error) => result = Err(error.into()),
            }
        }
        // The sky alone, so that there is something to show progress or an error over.
        let mut settings = Settings::default();
        settings.size = size;
        settings.render_scale = 0.25;
        result.and(
            self.renderer
                .draw(&mut self.nothing, &Camera::look_at(DVec3::ZERO, DVec3::new(0.0, 0.7, -1.0)), &settings)
                .map_err(Into::into),
        )
    }
}
