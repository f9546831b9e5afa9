//! What each nozzle blows, and its throttle, which follows its setting with a lag.

use std::sync::Arc;

use gleaner_layout::Jet;
use rustc_hash::FxHashSet;

use super::jet::jet;
use super::parameters::Plume;
use crate::column::Column;

/// The throttle of full reheat. 0 is idle, and 1 is full thrust without reheat.
pub const FULL_THROTTLE: f32 = 1.1;
/// A throttle closes 63% of the gap to its setting in this many seconds.
const LAG_SECONDS: f32 = 0.25;
/// A throttle that is this near to its setting has arrived.
const ARRIVED: f32 = 1e-4;
/// A frame counts as no longer than this.
const LONGEST_STEP_SECONDS: f64 = 0.1;

/// Holds a throttle to its range. What is not finite reads as idle.
pub fn clamp_throttle(throttle: f32) -> f32 {
    if throttle.is_finite() { throttle.clamp(0.0, FULL_THROTTLE) } else { 0.0 }
}

#[derive(Debug, Default)]
struct Engine {
    plume: Plume,
    /// The throttle that was asked for.
    setting: f32,
    /// The throttle that is drawn.
    drawn: f32,
}

/// A world's engines, by their nozzles' slots.
#[derive(Debug, Default)]
pub(crate) struct Engines {
    engines: Vec<Engine>,
    jets: Arc<Column<Jet>>,
    /// The slots whose throttles are still on their way.
    easing: FxHashSet<u32>,
    /// Of the last frame.
    time: Option<f64>,
    /// Whether a throttle has been set since that frame.
    has_new_setting: bool,
}

impl Engines {
    /// Puts an engine in a slot, already at its throttle.
    pub fn start(&mut self, slot: u32, plume: Plume, throttle: f32) {
        let length = self.engines.len().max(slot as usize + 1);
        self.engines.resize_with(length, Engine::default);
        Arc::make_mut(&mut self.jets).grow_to(length, Jet::default());
        let engine = &mut self.engines[slot as usize];
        engine.setting = clamp_throttle(throttle);
        engine.drawn = engine.setting;
        self.set_plume(slot, plume);
    }

    pub fn set_plume(&mut self, slot: u32, plume: Plume) {
        let engine = &mut self.engines[slot as usize];
        engine.plume = plume;
        Arc::make_mut(&mut self.jets).set(slot, jet(&engine.plume, engine.drawn));
    }

    pub fn set_throttle(&mut self, slot: u32, throttle: f32) {
        self.engines[slot as usize].setting = clamp_throttle(throttle);
        self.easing.insert(slot);
        self.has_new_setting = true;
    }

    pub fn drawn_throttle(&self, slot: u32) -> f32 {
        self.engines[slot as usize].drawn
    }

    /// Moves the throttles on to `time`. Asking again for the same time changes nothing.
    pub fn jets_at(&mut self, time: f64) -> Arc<Column<Jet>> {
        let last_time = self.time.replace(time).unwrap_or(time);
        let has_new_setting = std::mem::take(&mut self.has_new_setting);
        if !self.easing.is_empty() && (time != last_time || has_new_setting) {
            self.ease((time - last_time).clamp(0.0, LONGEST_STEP_SECONDS) as f32);
        }
        self.jets.clone()
    }

    fn ease(&mut self, seconds: f32) {
        let jets = Arc::make_mut(&mut self.jets);
        self.easing.retain(|&slot| {
            let engine = &mut self.engines[slot as usize];
            let gap = (engine.drawn - engine.setting) * (-seconds / LAG_SECONDS).exp();
            engine.drawn = engine.setting + if gap.abs() < ARRIVED { 0.0 } else { gap };
            jets.set(slot, jet(&engine.plume, engine.drawn));
            engine.drawn != engine.setting
        });
    }
}
