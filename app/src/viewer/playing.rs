//! Runs a program's own game in each frame.

use anyhow::{Result, anyhow};
use glam::UVec2;
use gleaner::Ray;

use super::input::Action;
use super::state::{Shown, Viewer};
use crate::game::{GameFrame, Hud};

impl Viewer {
    /// Whether clicks and the keys that are not for moving belong to a game, and not to the viewer.
    pub fn is_playing(&self) -> bool {
        self.game.is_some() && !self.shows_panels
    }

    pub fn update_game(&mut self, size: [u32; 2], seconds: f64) -> Result<()> {
        let key_name = |key: &_| format!("{key:?}");
        let pressed_keys = std::mem::take(&mut self.input.pressed).iter().map(key_name).collect();
        let is_playing = self.is_playing();
        let (Some(game), Some(Shown { stage, pilot, has_started, .. })) = (&mut self.game, &mut self.shown) else {
            return Ok(());
        };
        let mut click = None;
        for action in self.input.actions.extract_if(.., |action| is_playing && !action.is_for_the_window()) {
            if let Action::Pick(pixel) = action {
                click = Some(Ray::through(&stage.camera, size, UVec2::from(pixel).as_vec2() + 0.5));
            }
        }
        let eye_before = stage.camera.eye;
        self.hud = Hud::default();
        let mut frame = GameFrame {
            scene: &mut stage.scene,
            camera: &mut stage.camera,
            camera_mode: &mut pilot.mode,
            hud: &mut self.hud,
            time: stage.settings.time,
            seconds,
            click,
            held_keys: self.input.held().map(key_name).collect(),
            pressed_keys,
        };
        let started = if std::mem::replace(has_started, true) { Ok(()) } else { game.start(&mut frame) };
        let updated = started.and_then(|()| game.update(&mut frame));
        if stage.camera.eye != eye_before {
            pilot.land_again();
        }
        updated.map_err(|error| anyhow!(error))
    }
}
