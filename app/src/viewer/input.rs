//! Keys, mouse and gamepad, as what the player wants.

use std::collections::HashSet;

use gilrs::{Axis, Button, EventType, Gilrs};
use glam::{DVec2, DVec3};
use gleaner::Preset;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

pub const HELP: &[(&str, &str)] = &[
    ("Drag", "look, or orbit"),
    ("W A S D", "move"),
    ("Q, E", "sink and rise"),
    ("Space", "rise, or jump"),
    ("Shift", "hurry"),
    ("Wheel", "set the speed, or zoom"),
    ("C", "fly, orbit or walk"),
    ("Click", "identify an object"),
    ("X", "hide its family; with Shift, show all"),
    ("1 to 5", "preset, from low to max"),
    ("V", "next view"),
    ("G", "next culling strategy"),
    ("F", "freeze culling"),
    ("R", "record a camera path"),
    ("P", "screenshot"),
    ("Tab", "panels"),
    ("F11", "fullscreen"),
    ("F1, H", "this help"),
    ("Esc", "quit"),
    ("Gamepad", "sticks move and look; A jumps, Y changes camera, bumpers sink and rise"),
    ("Drop a file", "open it"),
];

const RADIANS_PER_PIXEL: f64 = 0.004;
const STICK_RADIANS_PER_SECOND: f64 = 2.5;
/// A press that moves farther is a drag.
const CLICK_PIXELS: f64 = 4.0;
/// For a touchpad, which scrolls by pixels.
const PIXELS_PER_NOTCH: f64 = 40.0;

/// What is asked for once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    NextCamera,
    Pick([u32; 2]),
    HidePicked,
    ShowAll,
    Preset(Preset),
    NextView,
    NextStrategy,
    Freeze,
    Record,
    Screenshot,
    Panels,
    Fullscreen,
    Help,
    Quit,
}

impl Action {
    /// Whether it is done even while a game has the other keys.
    pub fn is_for_the_window(self) -> bool {
        matches!(self, Self::Panels | Self::Fullscreen | Self::Quit)
    }
}

/// How the camera should move in one frame.
#[derive(Clone, Copy, Default)]
pub struct Intent {
    /// Right, up and forward, each from -1 to 1.
    pub motion: DVec3,
    /// Right and up, in radians.
    pub turn: DVec2,
    pub wheel_notches: f64,
    pub hurry: bool,
}

#[derive(Default)]
pub struct Input {
    pub actions: Vec<Action>,
    /// The keys that have gone down since the last frame.
    pub pressed: Vec<KeyCode>,
    gamepads: Option<Gilrs>,
    /// By their place on the keyboard, whatever its layout.
    held: HashSet<KeyCode>,
    cursor: DVec2,
    /// How far the cursor has moved since a button was pressed, while it is.
    dragged: Option<f64>,
    turn: DVec2,
    wheel_notches: f64,
}

impl Input {
    pub fn new() -> Self {
        let gamepads = Gilrs::new().inspect_err(|error| log::warn!("gamepads cannot be used: {error}")).ok();
        Self { gamepads, ..Self::default() }
    }

    /// If a panel has `taken` the event, only a release counts.
    pub fn handle(&mut self, event: &WindowEvent, taken: bool) {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. } => match event.physical_key {
                PhysicalKey::Code(key) if !event.state.is_pressed() => _ = self.held.remove(&key),
                PhysicalKey::Code(key) if !taken && self.held.insert(key) && !is_synthetic => {
                    self.pressed.push(key);
                    self.actions.extend(self.action(key));
                }
                _ => {}
            },
            WindowEvent::MouseInput { state, button, .. } => {
                let has_stayed = self.dragged.is_some_and(|pixels| pixels < CLICK_PIXELS);
                self.dragged = (state.is_pressed() && !taken).then_some(0.0);
                if button == MouseButton::Left && !state.is_pressed() && has_stayed {
                    self.actions.push(Action::Pick(self.cursor.as_uvec2().into()));
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                let step = DVec2::new(position.x, position.y) - self.cursor;
                self.cursor += step;
                if let Some(pixels) = &mut self.dragged {
                    *pixels += step.length();
                    self.turn += step.with_y(-step.y) * RADIANS_PER_PIXEL;
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } if !taken => {
                self.wheel_notches += f64::from(lines)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } if !taken => {
                self.wheel_notches += pixels.y / PIXELS_PER_NOTCH
            }
            WindowEvent::Focused(false) => {
                self.held.clear();
                self.dragged = None;
            }
            _ => {}
        }
    }

    pub fn held(&self) -> impl Iterator<Item = &KeyCode> {
        self.held.iter()
    }

    fn holds(&self, keys: [KeyCode; 2]) -> bool {
        keys.iter().any(|key| self.held.contains(key))
    }

    fn action(&self, key: KeyCode) -> Option<Action> {
        use KeyCode::*;
        Some(match key {
            KeyC => Action::NextCamera,
            KeyX if self.holds([ShiftLeft, ShiftRight]) => Action::ShowAll,
            KeyX => Action::HidePicked,
            KeyV => Action::NextView,
            KeyG => Action::NextStrategy,
            KeyF => Action::Freeze,
            KeyR => Action::Record,
            KeyP => Action::Screenshot,
            Tab => Action::Panels,
            F11 => Action::Fullscreen,
            F1 | KeyH => Action::Help,
            Escape => Action::Quit,
            _ => {
                let place = [Digit1, Digit2, Digit3, Digit4, Digit5].iter().position(|&digit| digit == key)?;
                Action::Preset(Preset::ALL[place])
            }
        })
    }

    /// For a frame of this length.
    pub fn intent(&mut self, seconds: f64) -> Intent {
        use KeyCode::*;
        let axis = |more, less| f64::from(self.holds(more)) - f64::from(self.holds(less));
        let mut intent = Intent {
            motion: DVec3::new(
                axis([KeyD, ArrowRight], [KeyA, ArrowLeft]),
                axis([KeyE, Space], [KeyQ, ControlLeft]),
                axis([KeyW, ArrowUp], [KeyS, ArrowDown]),
            ),
            hurry: self.holds([ShiftLeft, ShiftRight]),
            turn: std::mem::take(&mut self.turn),
            wheel_notches: std::mem::take(&mut self.wheel_notches),
        };
        self.add_gamepads(&mut intent, seconds);
        intent
    }

    fn add_gamepads(&mut self, intent: &mut Intent, seconds: f64) {
        let Some(gamepads) = &mut self.gamepads else { return };
        while let Some(event) = gamepads.next_event() {
            self.actions.extend(match event.event {
                EventType::ButtonPressed(Button::North, _) => Some(Action::NextCamera),
                EventType::ButtonPressed(Button::Start, _) => Some(Action::Panels),
                _ => None,
            });
        }
        for (_, pad) in gamepads.gamepads() {
            let stick = |axis: Axis| f64::from(pad.value(axis));
            let button = |button: Button| f64::from(pad.is_pressed(button));
            let rise = button(Button::South).max(button(Button::RightTrigger)) - button(Button::LeftTrigger);
            intent.motion += DVec3::new(stick(Axis::LeftStickX), rise, stick(Axis::LeftStickY));
            intent.turn +=
                DVec2::new(stick(Axis::RightStickX), stick(Axis::RightStickY)) * STICK_RADIANS_PER_SECOND * seconds;
            intent.hurry |= pad.is_pressed(Button::LeftThumb) || pad.is_pressed(Button::RightTrigger2);
        }
    }
}
