//! `gleaner view`: a window with a fly camera.

mod fly;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use gleaner::Renderer;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::cli::ViewArgs;
use crate::output::grouped;
use crate::stage::Stage;
use fly::Fly;

const WINDOW_SIZE: [u32; 2] = [1280, 720];
const TITLE_PERIOD: Duration = Duration::from_millis(500);

pub fn run(args: &ViewArgs) -> Result<()> {
    let stage = args.draw.stage(WINDOW_SIZE)?;
    let events =
        EventLoop::new().map_err(|_| anyhow!("there is no display to open a window on; try `gleaner render`"))?;
    log::info!("{}", fly::HELP);
    let fly = Fly::new(&stage.camera);
    let now = Instant::now();
    let mut viewer =
        Viewer { args, stage, fly, open: None, frames: 0, last_frame: now, last_title: (now, 0), result: Ok(()) };
    events.run_app(&mut viewer)?;
    viewer.result
}

struct Viewer<'a> {
    args: &'a ViewArgs,
    stage: Stage,
    fly: Fly,
    open: Option<(Renderer, Arc<Window>)>,
    frames: u32,
    last_frame: Instant,
    /// When the title was last set, and how many frames had been drawn by then.
    last_title: (Instant, u32),
    result: Result<()>,
}

impl Viewer<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes().with_title("Gleaner");
        let size = PhysicalSize::<u32>::from(self.stage.settings.size);
        let window = Arc::new(events.create_window(attributes.with_inner_size(size))?);
        self.open = Some((Renderer::for_window(window.clone(), &self.args.draw.renderer_options())?, window));
        Ok(())
    }

    fn draw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((renderer, window)) = &mut self.open else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.fly.advance(&mut self.stage.camera, elapsed);
        self.stage.advance()?;
        let Stage { scene, camera, settings, .. } = &mut self.stage;
        settings.time += elapsed.as_secs_f64();
        settings.size = window.inner_size().into();
        // A minimised window rests until it is resized.
        if settings.size.contains(&0) || events.exiting() {
            return Ok(());
        }
        renderer.draw(&mut scene.world, camera, settings)?;
        self.frames += 1;
        let (since, frames_then) = self.last_title;
        if let Some(stats) = renderer.take_stats().pop().filter(|_| since.elapsed() > TITLE_PERIOD) {
            let rate = f64::from(self.frames - frames_then) / since.elapsed().as_secs_f64();
            let [instances, triangles] = [stats.instances, stats.triangles].map(grouped);
            let gpu_ms = stats.gpu_ms;
            window.set_title(&format!(
                "Gleaner: {rate:.0} FPS, GPU {gpu_ms:.1} ms, {instances} instances, {triangles} triangles"
            ));
            self.last_title = (Instant::now(), self.frames);
        }
        if Some(self.frames) == self.args.frames {
            events.exit();
        }
        window.request_redraw();
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let result = self.open(events);
            self.stop_on_error(events, result);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested
            | WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. }, ..
            } => events.exit(),
            WindowEvent::Resized(_) => self.open.iter().for_each(|(_, window)| window.request_redraw()),
            WindowEvent::RedrawRequested => {
                let result = self.draw(events);
                self.stop_on_error(events, result);
            }
            other => self.fly.handle(&other),
        }
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        if let Some((mut renderer, _)) = self.open.take() {
            let result = renderer.finish().map_err(Into::into);
            self.stop_on_error(events, result);
        }
    }
}
