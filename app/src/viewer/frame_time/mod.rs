//! Holds the GPU's frame time to a target, by lowering and raising the render scale.
//!
//! Each change of scale reallocates the frame's buffers, so there are few steps and a change needs good evidence. A
//! frame's time at another step is foreseen as if all of it went with the number of pixels. Some of it does not, so a
//! step down gains less than foreseen and a step up costs less: neither overshoots.

/// Shares of the chosen scale. Each has about three quarters of the pixels of the one before.
const STEPS: [f32; 6] = [1.0, 0.87, 0.76, 0.66, 0.57, 0.5];
/// The least that the renderer takes.
const LEAST_SCALE: f32 = 0.1;
/// After a change, the times of two frames at the old scale are still to come, and the next two make new buffers.
const UNTRUSTED_FRAMES: u32 = 4;
/// A round's time is the median of this many frames, so seven of them may be hitches.
const ROUND_FRAMES: usize = 15;
/// The step above has room if it is foreseen to take no more than this share of the target.
const ROOMY_SHARE: f64 = 0.92;
/// The rounds in a row that must find room before the scale rises: a second, at 60 frames a second.
const LEAST_PATIENCE: u32 = 4;
/// A rise that is taken back doubles the patience, up to about a minute at 60 frames a second.
const MOST_PATIENCE: u32 = 256;

/// What the user asks for.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Goal {
    /// With none, the scale is the chosen one.
    pub frame_ms: Option<f32>,
    /// The chosen render scale, which is never passed.
    pub highest_scale: f32,
}

/// Chooses the render scale from the times of the frames that have ended.
pub struct ScaleController {
    goal: Goal,
    /// An index into `STEPS`.
    step: usize,
    untrusted_frames: u32,
    round_ms: Vec<f64>,
    /// Rounds in a row in which the step above had room.
    roomy_rounds: u32,
    /// How many of those it takes to rise.
    patience: u32,
    /// `None` if the last change was not a rise, or has proved itself.
    rounds_since_rise: Option<u32>,
}

impl ScaleController {
    pub fn new() -> Self {
        Self {
            goal: Goal::default(),
            step: 0,
            untrusted_frames: UNTRUSTED_FRAMES,
            round_ms: Vec::new(),
            roomy_rounds: 0,
            patience: LEAST_PATIENCE,
            rounds_since_rise: None,
        }
    }

    /// The scale to draw the next frame at. A new target starts from the present step, so that dragging its slider
    /// reallocates nothing.
    pub fn scale_for(&mut self, goal: Goal) -> f32 {
        if goal != self.goal {
            let step = if goal.frame_ms.is_some() { self.step } else { 0 };
            *self = Self { goal, step, ..Self::new() };
        }
        self.scale_at(self.step)
    }

    /// Takes the GPU's time for a frame that has ended.
    pub fn observe(&mut self, gpu_ms: f64) {
        let Some(target_ms) = self.goal.frame_ms else { return };
        if self.untrusted_frames > 0 {
            self.untrusted_frames -= 1;
            return;
        }
        self.round_ms.push(gpu_ms);
        if self.round_ms.len() == ROUND_FRAMES {
            self.round_ms.sort_by(f64::total_cmp);
            let median_ms = self.round_ms[ROUND_FRAMES / 2];
            self.round_ms.clear();
            self.end_round(median_ms, target_ms.into());
        }
    }

    fn end_round(&mut self, median_ms: f64, target_ms: f64) {
        let foreseen_ms = |step: usize| median_ms * f64::from(self.scale_at(step) / self.scale_at(self.step)).powi(2);
        let lowest = STEPS.len() - 1;
        let fitting = (self.step..lowest).find(|&step| foreseen_ms(step) <= target_ms).unwrap_or(lowest);
        let has_room = self.step > 0 && foreseen_ms(self.step - 1) <= ROOMY_SHARE * target_ms;
        if fitting > self.step {
            self.fall_to(fitting);
            return;
        }
        self.count_round_since_rise();
        self.roomy_rounds = if has_room { self.roomy_rounds + 1 } else { 0 };
        if self.roomy_rounds >= self.patience {
            self.rounds_since_rise = Some(0);
            self.move_to(self.step - 1);
        }
    }

    fn fall_to(&mut self, step: usize) {
        let takes_a_rise_back = self.rounds_since_rise.take().is_some();
        if takes_a_rise_back {
            self.patience = (2 * self.patience).min(MOST_PATIENCE);
        }
        self.move_to(step);
    }

    /// A rise has proved itself once it has lasted for as long as it was waited for.
    fn count_round_since_rise(&mut self) {
        let Some(rounds) = &mut self.rounds_since_rise else { return };
        *rounds += 1;
        if *rounds >= self.patience {
            self.rounds_since_rise = None;
            self.patience = LEAST_PATIENCE;
        }
    }

    fn move_to(&mut self, step: usize) {
        self.step = step;
        self.untrusted_frames = UNTRUSTED_FRAMES;
        self.roomy_rounds = 0;
    }

    fn scale_at(&self, step: usize) -> f32 {
        (self.goal.highest_scale * STEPS[step]).max(LEAST_SCALE)
    }
}

#[cfg(test)]
mod tests;
