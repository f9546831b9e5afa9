//! The viewer's events, and one of its frames.

use std::time::Instant;

use anyhow::Result;
use glam::DVec3;
use gleaner::{Camera, FrameStats, Settings};
use winit::event::WindowEvent;
use winit::keyboard::KeyCode;

use super::frame_time::Goal;
use super::state::{PLOTTED_FRAMES, Shown, Viewer};
use super::{paint, panels};
use crate::quality::Quality;

/// The pass that hands the picture to the window.
const PRESENT_PASS: &str = "present";

impl Viewer {
    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        // egui would take Tab to move between its widgets.
        let is_tab = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.physical_key == KeyCode::Tab);
        let taken = !is_tab && self.gui.on_window_event(&self.window, event).consumed;
        self.input.handle(event, taken);
        match event {
            WindowEvent::CloseRequested => self.quits = true,
            WindowEvent::DroppedFile(path) => self.open_scene(path),
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => self.window.request_redraw(),
            WindowEvent::RedrawRequested => self.frame()?,
            _ => {}
        }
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
            self.reload_scene();
        }
        let steered = self.steer(seconds);
        self.survive(steered)?;
        let updated = self.update_game(size, seconds);
        self.survive(updated)?;
        self.take_input()?;
        let refreshed = self.refresh_culling();
        self.survive(refreshed)?;
        // On Wayland this holds the next frame back for as long as the window is hidden.
        self.window.pre_present_notify();
        let drawn = self.draw(size);
        self.survive(drawn)?;
        for stats in self.renderer.take_stats() {
            self.scale_controller.observe(drawing_ms(&stats));
            self.stats = stats;
        }
        self.frame_ms.push_back(seconds as f32 * 1e3);
        self.frame_ms.drain(..self.frame_ms.len().saturating_sub(PLOTTED_FRAMES));
        Ok(())
    }

    /// Moves the clock and the camera on.
    fn steer(&mut self, seconds: f64) -> Result<()> {
        let intent = self.input.intent(seconds);
        let Some(Shown { stage, pilot, .. }) = &mut self.shown else { return Ok(()) };
        stage.settings.time += seconds;
        Ok(pilot.advance(&mut stage.camera, intent, seconds)?)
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
        let quality_before = self.shown.as_ref().map(|shown| shown.stage.quality.clone());
        let context = self.gui.egui_ctx().clone();
        let raw_input = self.gui.take_egui_input(&self.window);
        let mut output = context.run_ui(raw_input, |ui| panels::show(ui.ctx(), self));
        self.gui.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        paint::paint(&context, output, self.renderer.canvas());
        for action in std::mem::take(&mut self.input.actions) {
            let done = self.act(action);
            self.survive(done)?;
        }
        let saved = self.save_changes(quality_before);
        self.survive(saved)
    }

    fn save_changes(&mut self, before: Option<Quality>) -> Result<()> {
        match (before, &self.shown) {
            (Some(before), Some(Shown { stage, .. })) if before != stage.quality => {
                let inputs = [&stage.args.named_files()[..], &stage.scene.catalog().files].concat();
                self.saved.remember(&before, &stage.quality, &inputs)
            }
            _ => Ok(()),
        }
    }

    /// Something is drawn even after an error, so that the error can be shown.
    fn draw(&mut self, size: [u32; 2]) -> Result<()> {
        let Some(Shown { stage, .. }) = &mut self.shown else { return self.draw_sky(size) };
        stage.settings.size = size;
        stage.settings.count_funnel = self.shows_panels;
        let streamed = stage.advance();
        let goal = Goal { frame_ms: stage.quality.frame_time_ms, highest_scale: stage.quality.render_scale };
        stage.settings.render_scale = self.scale_controller.scale_for(goal);
        if let Some(path) = &mut self.recording {
            path.add(stage.settings.time, &stage.camera);
        }
        self.frames += 1;
        if let Err(error) = self.renderer.draw(&stage.scene.world, &stage.camera, &stage.settings) {
            // The scene's error says more than one of the sky's would.
            let _ = self.draw_sky(size);
            return Err(error.into());
        }
        streamed.map(drop)
    }

    /// A backdrop for progress or an error.
    fn draw_sky(&mut self, size: [u32; 2]) -> Result<()> {
        let camera = Camera::look_at(DVec3::ZERO, DVec3::new(0.0, 0.7, -1.0));
        let mut settings = Settings::default();
        settings.size = size;
        settings.render_scale = 0.25;
        Ok(self.renderer.draw(&self.empty_world, &camera, &settings)?)
    }
}

/// The GPU's time without presenting, which under vsync can include a wait for the display.
fn drawing_ms(stats: &FrameStats) -> f64 {
    stats.passes.iter().filter(|(name, _)| *name != PRESENT_PASS).map(|(_, ms)| ms).sum()
}
