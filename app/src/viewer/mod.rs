//! `gleaner view`: the window, and its events.
//!
//! `state.rs` has all that the viewer holds, and `frame.rs` what it does in each frame.

mod actions;
mod frame;
mod frame_time;
mod hiding;
mod input;
mod loading;
mod opening;
mod paint;
mod panels;
mod pilot;
mod playing;
mod saved;
mod state;
mod walker;

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::cli::ViewArgs;
use crate::game::Game;
use state::Viewer;

pub fn run(args: &ViewArgs, game: Option<Box<dyn Game>>) -> Result<()> {
    let events =
        EventLoop::new().map_err(|_| anyhow!("there is no display to open a window on; try `gleaner render`"))?;
    let mut application = Application { args, game, viewer: None, result: Ok(()) };
    events.run_app(&mut application)?;
    application.result
}

struct Application<'a> {
    args: &'a ViewArgs,
    /// Until the viewer has it.
    game: Option<Box<dyn Game>>,
    viewer: Option<Viewer>,
    result: Result<()>,
}

impl Application<'_> {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.viewer.is_none() {
            let result = Viewer::open(events, self.args, self.game.take()).map(|viewer| self.viewer = Some(viewer));
            self.stop_on_error(events, result);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        let result = viewer.handle(&event);
        if viewer.quits || Some(viewer.frames) == self.args.frames {
            events.exit();
        }
        self.stop_on_error(events, result);
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        if let Some(mut viewer) = self.viewer.take() {
            self.stop_on_error(events, viewer.stop_recording());
            self.stop_on_error(events, viewer.renderer.finish().map_err(Into::into));
        }
    }
}
