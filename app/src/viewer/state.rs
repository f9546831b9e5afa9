//! What the viewer holds, and how it speaks to the user.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use gleaner::{FrameStats, ModelId, RenderError, Renderer, World};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::frame_time::ScaleController;
use super::input::Input;
use super::loading::{Loading, Request};
use super::pilot::Pilot;
use super::saved::SavedSettings;
use crate::camera_path::CameraPath;
use crate::cli::ViewArgs;
use crate::game::{Game, Hud};
use crate::quality::Quality;
use crate::stage::Stage;
use crate::terminal;
use crate::watch::Watch;

const WINDOW_SIZE: [u32; 2] = [1280, 720];
/// The longest side of egui's font atlas.
const ATLAS_SIDE: usize = 2048;
/// Frames in the plot.
pub const PLOTTED_FRAMES: usize = 120;

/// A scene that is being shown.
pub struct Shown {
    pub stage: Stage,
    pub pilot: Pilot,
    pub picked: Option<ModelId>,
    /// Of the scene's files.
    pub watch: Watch,
    /// Whether a game has been told of it.
    pub has_started: bool,
}

/// A line of text that is shown for a while.
pub struct Notice {
    pub text: String,
    pub since: Instant,
}

pub struct Viewer {
    pub renderer: Renderer,
    pub window: Arc<Window>,
    pub input: Input,
    pub shown: Option<Shown>,
    pub loading: Option<Loading>,
    pub game: Option<Box<dyn Game>>,
    pub hud: Hud,
    pub recording: Option<CameraPath>,
    /// Why the last thing that was tried failed, until it is dismissed.
    pub error: Option<String>,
    /// The last thing that was said.
    pub notice: Option<Notice>,
    pub stats: FrameStats,
    pub frame_ms: VecDeque<f32>,
    pub scale_controller: ScaleController,
    pub shows_panels: bool,
    pub shows_help: bool,
    pub quits: bool,
    /// Those that showed a scene.
    pub frames: u32,
    pub gui: egui_winit::State,
    pub saved: SavedSettings,
    /// What the first scene is opened with.
    pub first_request: Request,
    /// Drawn while there is no scene.
    pub empty_world: World,
    pub last_frame: Instant,
}

impl Viewer {
    pub fn open(events: &ActiveEventLoop, args: &ViewArgs, game: Option<Box<dyn Game>>) -> Result<Self> {
        let ViewArgs { draw, frame_time, .. } = args;
        let size = draw.size.unwrap_or(WINDOW_SIZE);
        let attributes =
            Window::default_attributes().with_title("Gleaner").with_inner_size(PhysicalSize::<u32>::from(size));
        let window = Arc::new(events.create_window(attributes)?);
        let renderer = Renderer::for_window(window.clone(), &draw.renderer_options())?;
        let draw = &draw.suited_to(&renderer);
        let is_software = renderer.device().kind == "software";
        let defaults = if is_software { Quality::for_software(size) } else { Quality::default() };
        let (saved, quality) = SavedSettings::open(&defaults).unwrap_or_else(|error| {
            log::warn!("{error:#}; the file is neither used nor changed");
            (SavedSettings::default(), defaults)
        });
        let mut quality = draw.applied_to(quality);
        if let Some(target_ms) = *frame_time {
            quality.frame_time_ms = (target_ms > 0.0).then_some(target_ms);
        }
        let request = Request { args: draw.clone(), quality };
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        let mut viewer = Self {
            gui: egui_winit::State::new(context, egui::ViewportId::ROOT, &window, None, None, Some(ATLAS_SIDE)),
            input: Input::new(),
            shown: None,
            loading: Some(Loading::start(request.clone(), size, false)),
            recording: None,
            error: None,
            notice: None,
            stats: FrameStats::default(),
            frame_ms: VecDeque::new(),
            scale_controller: ScaleController::new(),
            shows_panels: game.is_none(),
            game,
            hud: Hud::default(),
            shows_help: false,
            quits: false,
            frames: 0,
            first_request: request,
            empty_world: World::new(),
            last_frame: Instant::now(),
            renderer,
            window,
            saved,
        };
        log::info!("Drag to look, and move with W, A, S and D. F1 lists every key.");
        if is_software {
            let Quality { render_scale, shadow_size, .. } = viewer.first_request.quality;
            viewer.say(format!(
                "This is a software driver, so the render scale is {render_scale} and shadow maps have {shadow_size} \
                 texels. The Quality panel has the rest."
            ));
        }
        Ok(viewer)
    }

    /// In the window and on the terminal.
    pub fn say(&mut self, text: String) {
        log::info!("{text}");
        self.notice = Some(Notice { text: terminal::printable(&text), since: Instant::now() });
    }

    /// Shows an error that the viewer can go on after. One of the device's is passed on.
    pub fn survive(&mut self, result: Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        let is_survivable = matches!(
            error.downcast_ref(),
            None | Some(RenderError::Shader(_) | RenderError::Overflow(_) | RenderError::InvalidInput(_))
        );
        if !is_survivable {
            return Err(error);
        }
        let text = terminal::printable(&format!("{error:#}"));
        if self.error.as_ref() != Some(&text) {
            log::warn!("{text}");
        }
        self.error = Some(text);
        Ok(())
    }
}
