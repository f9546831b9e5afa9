//! The controller against a simulated GPU.

use std::collections::VecDeque;

use super::*;

const TARGET_MS: f32 = 16.0;
const FRAMES_IN_FLIGHT: usize = 2;
/// What the first frame at a new scale takes besides.
const REALLOCATION_MS: f64 = 80.0;
/// How far a frame's time strays, as a share of it.
const NOISE: f64 = 0.1;
/// In frames.
const SECOND: usize = 60;
const MINUTE: usize = 60 * SECOND;

/// A viewer whose frames take what a test says, and whose statistics come late.
struct Simulation {
    controller: ScaleController,
    goal: Goal,
    scale: f32,
    in_flight_ms: VecDeque<f64>,
    random: fastrand::Rng,
}

impl Simulation {
    fn new(highest_scale: f32) -> Self {
        Self {
            controller: ScaleController::new(),
            goal: Goal { frame_ms: Some(TARGET_MS), highest_scale },
            scale: highest_scale,
            in_flight_ms: VecDeque::new(),
            random: fastrand::Rng::with_seed(1),
        }
    }

    /// Returns each scale that was changed to. `cost_ms` is given the square of the scale.
    fn run(&mut self, frames: usize, cost_ms: impl Fn(f64) -> f64) -> Vec<f32> {
        let mut changes = Vec::new();
        for _ in 0..frames {
            let scale = self.controller.scale_for(self.goal);
            let stray = NOISE * (2.0 * self.random.f64() - 1.0);
            let mut gpu_ms = cost_ms(f64::from(scale).powi(2)) * (1.0 + stray);
            if scale != self.scale {
                self.scale = scale;
                changes.push(scale);
                gpu_ms += REALLOCATION_MS;
            }
            self.in_flight_ms.push_back(gpu_ms);
            if self.in_flight_ms.len() > FRAMES_IN_FLIGHT {
                self.controller.observe(self.in_flight_ms.pop_front().unwrap());
            }
        }
        changes
    }
}

#[test]
fn a_fast_gpu_keeps_the_chosen_scale() {
    assert_eq!(Simulation::new(0.8).run(MINUTE, |pixels| 2.0 * pixels), [0.0; 0]);
}

#[test]
fn a_slow_gpu_goes_straight_to_the_highest_scale_that_fits() {
    let mut simulation = Simulation::new(1.0);
    let cost_ms = |pixels| 32.0 * pixels;
    assert_eq!(simulation.run(SECOND / 2, cost_ms), [0.66]);
    assert_eq!(simulation.run(MINUTE, cost_ms), [0.0; 0]);
}

#[test]
fn every_steady_load_only_lowers_the_scale_and_meets_the_target_if_it_can() {
    for fixed_ms in [0.0, 4.0, 8.0, 14.0, 20.0] {
        for full_scale_ms in (1..80).map(f64::from) {
            let cost_ms = |pixels| fixed_ms + full_scale_ms * pixels;
            let mut simulation = Simulation::new(1.0);
            let changes = simulation.run(MINUTE, cost_ms);
            let case = format!("{fixed_ms} + {full_scale_ms} ms: {changes:?}");
            assert!(changes.is_sorted_by(|earlier, later| earlier > later), "{case}");
            let meets_target = cost_ms(f64::from(simulation.scale).powi(2)) <= f64::from(TARGET_MS);
            assert!(meets_target || simulation.scale == 0.5, "{case}");
        }
    }
}

#[test]
fn the_floor_is_half_the_chosen_scale_and_one_that_the_renderer_takes() {
    assert_eq!(Simulation::new(1.5).run(MINUTE, |_| 500.0), [0.75]);
    assert_eq!(Simulation::new(0.15).run(MINUTE, |_| 500.0), [0.1]);
}

#[test]
fn hitches_change_nothing() {
    let mut simulation = Simulation::new(1.0);
    for hitch_frames in [1, 3, 7].repeat(20) {
        assert_eq!(simulation.run(SECOND, |_| 14.0), [0.0; 0]);
        assert_eq!(simulation.run(hitch_frames, |_| 900.0), [0.0; 0]);
    }
}

#[test]
fn the_scale_climbs_back_within_seconds_once_the_load_has_gone() {
    let mut simulation = Simulation::new(1.0);
    assert_eq!(simulation.run(SECOND, |pixels| 100.0 * pixels), [0.5]);
    assert_eq!(simulation.run(7 * SECOND, |pixels| 10.0 * pixels), [0.57, 0.66, 0.76, 0.87, 1.0]);
}

#[test]
fn a_step_that_costs_more_than_foreseen_is_tried_ever_more_seldom() {
    let mut simulation = Simulation::new(1.0);
    let spills_at_full_scale = |pixels| if pixels < 1.0 { 8.0 } else { 18.0 };
    simulation.run(2 * MINUTE, spills_at_full_scale);
    let changes = simulation.run(10 * MINUTE, spills_at_full_scale);
    let tries = changes.iter().filter(|&&scale| scale == 1.0).count();
    assert!((1..=10).contains(&tries), "{changes:?}");
}

#[test]
fn a_load_that_comes_and_goes_is_not_followed() {
    let mut simulation = Simulation::new(1.0);
    let mut run_a_minute = || {
        let mut changes = Vec::new();
        for full_scale_ms in [30.0, 8.0].repeat(10) {
            changes.extend(simulation.run(3 * SECOND, |pixels| full_scale_ms * pixels));
        }
        changes
    };
    run_a_minute();
    assert_eq!(run_a_minute(), [0.0; 0]);
}

#[test]
fn a_new_target_starts_from_the_present_scale_and_none_restores_the_chosen_one() {
    let mut simulation = Simulation::new(1.0);
    let cost_ms = |pixels| 32.0 * pixels;
    assert_eq!(simulation.run(SECOND, cost_ms), [0.66]);
    simulation.goal.frame_ms = Some(12.0);
    assert_eq!(simulation.run(SECOND, cost_ms), [0.57]);
    simulation.goal.frame_ms = None;
    assert_eq!(simulation.run(MINUTE, cost_ms), [1.0]);
}
