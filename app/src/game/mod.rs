//! A program's own update and HUD, inside the viewer.

mod hud;

use std::error::Error;

use gleaner::{Camera, Ray, Scene};

pub use hud::{Anchor, Hud};

/// A failure is shown in the window, and the game goes on.
pub type GameResult = Result<(), Box<dyn Error + Send + Sync>>;

/// What [`play`](crate::play) runs in the viewer's window.
pub trait Game {
    /// Called before the first update of each scene, and so again when the scene has been saved and reloaded. Handles
    /// and model ids of the world before are then no longer valid.
    fn start(&mut self, _frame: &mut GameFrame) -> GameResult {
        Ok(())
    }

    /// Called in each frame, after the player has moved the camera and before the scene is streamed and drawn.
    fn update(&mut self, frame: &mut GameFrame) -> GameResult;
}

/// How the player's keys, mouse and gamepad move the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraMode {
    /// Freely.
    Fly,
    /// Around its target.
    Orbit,
    /// On the ground, and not through the scene's walls.
    Walk,
}

/// What a [`Game`] may read and change in one frame.
#[non_exhaustive]
pub struct GameFrame<'a> {
    /// Its `world` may be edited freely.
    pub scene: &'a mut Scene,
    /// The frame is drawn with it. Set it in every frame to steer it yourself.
    pub camera: &'a mut Camera,
    /// It is kept for later frames.
    pub camera_mode: &'a mut CameraMode,
    /// It is empty at the start of each frame.
    pub hud: &'a mut Hud,
    /// The clock of wind, plumes and animations, in seconds.
    pub time: f64,
    /// Since the last frame.
    pub seconds: f64,
    /// Through the place that the player has clicked on since the last frame.
    pub click: Option<Ray>,
    pub(crate) held_keys: Vec<String>,
    pub(crate) pressed_keys: Vec<String>,
}

impl GameFrame<'_> {
    /// Whether a key is down. It is named for its place as in the W3C's UI Events: `"KeyF"`, `"Digit1"` or `"Enter"`.
    pub fn is_held(&self, key: &str) -> bool {
        self.held_keys.iter().any(|held| held == key)
    }

    /// Whether it has gone down since the last frame.
    pub fn was_pressed(&self, key: &str) -> bool {
        self.pressed_keys.iter().any(|pressed| pressed == key)
    }
}
