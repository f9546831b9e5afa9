//! Opens another scene, or the same one again, and keeps the old one if that fails.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use gleaner::{RenderError, Strategy};

use super::hiding::hide_alike;
use super::loading::{Loading, Request};
use super::pilot::Pilot;
use super::state::{Shown, Viewer};
use crate::game::CameraMode;
use crate::watch::Watch;

impl Viewer {
    pub fn open_scene(&mut self, path: &Path) {
        let mut request = self.current_request();
        request.args.scene.path = path.into();
        request.args.scene.tile = vec![1];
        request.args.scene.models = None;
        request.args.scene.config = None;
        request.args.camera = None;
        self.loading = Some(Loading::start(request, self.window.inner_size().into(), false));
    }

    pub fn reload_scene(&mut self) {
        self.loading = Some(Loading::start(self.current_request(), self.window.inner_size().into(), true));
    }

    /// For the scene as it is shown now, but with nothing hidden.
    fn current_request(&self) -> Request {
        let mut request = self.first_request.clone();
        if let Some(Shown { stage, .. }) = &self.shown {
            request = Request { args: stage.args.clone(), quality: stage.quality.clone() };
            request.args.camera = Some(stage.camera);
            // The strategy in use is kept, so a shader that is broken just now must not stop the load.
            request.args.cull.strategy = vec![Strategy::default().name().into()];
            request.args.cull.cull_shader = None;
        }
        request.args.hide.clear();
        request
    }

    /// Shows the scene that was being loaded, if it is ready.
    pub fn finish_loading(&mut self) -> Result<()> {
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
                self.renderer.pick(&stage.scene.world, &stage.camera, &stage.settings, [0, 0])
        {
            if is_reload {
                old.watch = Watch::new(&stage.scene.catalog().files);
            }
            return self.survive(Err(error.into()));
        }
        let mut mode = CameraMode::Fly;
        if let Some(old) = self.shown.take() {
            stage.quality = old.stage.quality.clone();
            stage.settings.time = old.stage.settings.time;
            stage.culling = old.stage.culling;
            stage.args.cull = old.stage.args.cull;
            if is_reload {
                stage.camera = old.stage.camera;
                mode = old.pilot.mode;
                hide_alike(&old.stage.scene.world, &mut stage.scene.world)?;
            }
            self.say(format!("{} {name}", if is_reload { "Reloaded" } else { "Opened" }));
        } else if let Some(notice) = &mut self.notice {
            // What was said at the start is still to be read once there is a picture.
            notice.since = Instant::now();
        }
        let pilot = Pilot::new(&stage.scene, &stage.camera, mode);
        let watch = Watch::new(&stage.scene.catalog().files);
        self.shown = Some(Shown { stage, pilot, picked: None, watch, has_started: false });
        self.error = None;
        self.window.set_title(&format!("{name} - Gleaner"));
        Ok(())
    }
}
