//! A player who stands on the ground and is stopped by walls. The figures are La-Fabrik's.

use std::ops::RangeInclusive;

use glam::DVec3;
use gleaner::LoadError;

const EYE_HEIGHT: f64 = 1.75;
const WAIST_HEIGHT: f64 = 1.1;
const RADIUS: f64 = 0.35;
/// What is lower than this is stepped onto.
const STEP_HEIGHT: f64 = 0.5;
const ACCELERATION: f64 = 45.0;
const DAMPING: f64 = 8.0;
const JUMP_SPEED: f64 = 9.0;
const GRAVITY: f64 = 30.0;
const LONGEST_TICK: f64 = 1.0 / 60.0;

/// Given an origin, a direction and a limit: how far the first solid is.
type Cast<'a> = &'a mut dyn FnMut(DVec3, DVec3, f64) -> Result<Option<f64>, LoadError>;

pub struct Walker {
    feet: DVec3,
    velocity: DVec3,
    grounded: bool,
    /// Where nothing is underfoot, this height is, so that nobody falls for ever.
    floor: f64,
}

impl Walker {
    /// On what is below `eye`, or else on what is above it, in a scene that spans these heights.
    pub fn land(eye: DVec3, heights: RangeInclusive<f64>, cast: Cast) -> Result<Self, LoadError> {
        let (floor, top) = heights.into_inner();
        let mut feet = eye.with_y(floor);
        for start in [top + 1.0, eye.y] {
            if let Some(depth) = cast(eye.with_y(start), DVec3::NEG_Y, start - floor + 1.0)? {
                feet.y = start - depth;
            }
        }
        Ok(Self { feet, velocity: DVec3::ZERO, grounded: true, floor })
    }

    pub fn eye(&self) -> DVec3 {
        self.feet + DVec3::Y * EYE_HEIGHT
    }

    /// `push` is level, and 1 long for walking.
    pub fn advance(&mut self, push: DVec3, jump: bool, seconds: f64, cast: Cast) -> Result<(), LoadError> {
        let ticks = (seconds / LONGEST_TICK).ceil();
        for _ in 0..ticks as u32 {
            let tick = seconds / ticks;
            let rise = if jump && self.grounded { JUMP_SPEED } else { self.velocity.y };
            let level = (self.velocity + push * ACCELERATION * tick) * (-DAMPING * tick).exp();
            self.velocity = level.with_y(rise - GRAVITY * tick);
            // One axis at a time, so that the player slides along a wall.
            for axis in [DVec3::X, DVec3::Z] {
                let direction = axis * axis.dot(self.velocity).signum();
                let mut length = axis.dot(self.velocity).abs() * tick;
                for height in [STEP_HEIGHT, WAIST_HEIGHT, EYE_HEIGHT] {
                    let wall = cast(self.feet + DVec3::Y * height, direction, length + RADIUS)?;
                    length = wall.map_or(length, |distance| (distance - RADIUS).max(0.0));
                }
                self.feet += direction * length;
            }
            self.fall(tick, cast)?;
        }
        Ok(())
    }

    fn fall(&mut self, tick: f64, cast: Cast) -> Result<(), LoadError> {
        if self.velocity.y > 0.0 && cast(self.eye(), DVec3::Y, self.velocity.y * tick + 0.1)?.is_some() {
            self.velocity.y = 0.0;
        }
        // Who stood before follows the ground downhill.
        let clings = if self.grounded && self.velocity.y <= 0.0 { STEP_HEIGHT } else { 0.0 };
        let knee = self.feet + DVec3::Y * STEP_HEIGHT;
        let next = self.feet.y + self.velocity.y * tick;
        let ground = cast(knee, DVec3::NEG_Y, knee.y - next + clings)?.map_or(self.floor, |depth| knee.y - depth);
        self.grounded = ground >= next - clings;
        if self.grounded {
            self.feet.y = ground;
            self.velocity.y = self.velocity.y.max(0.0);
        } else {
            self.feet.y = next;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ground that rises by a fifth along x, and a wall at z = -5.
    fn hill(origin: DVec3, direction: DVec3, limit: f64) -> Result<Option<f64>, LoadError> {
        let planes = [(DVec3::new(-0.2, 1.0, 0.0), 0.0), (DVec3::Z, -5.0)];
        let hits = planes.map(|(normal, offset)| (offset - normal.dot(origin)) / normal.dot(direction));
        Ok(hits.into_iter().filter(|distance| (0.0..limit).contains(distance)).min_by(f64::total_cmp))
    }

    #[test]
    fn the_player_lands_climbs_slides_along_a_wall_and_jumps() {
        let mut walker = Walker::land(DVec3::new(10.0, 40.0, 0.0), -50.0..=50.0, &mut hill).unwrap();
        assert!(walker.eye().abs_diff_eq(DVec3::new(10.0, 3.75, 0.0), 1e-9));
        walker.advance(DVec3::new(0.6, 0.0, -0.8), false, 4.0, &mut hill).unwrap();
        let feet = walker.feet;
        assert!(feet.x > 20.0 && (feet.y - 0.2 * feet.x).abs() < 1e-9 && (feet.z + 4.65).abs() < 1e-9, "{feet}");
        walker.advance(DVec3::ZERO, false, 2.0, &mut hill).unwrap();
        let standing = walker.feet.y;
        walker.advance(DVec3::ZERO, true, 0.3, &mut hill).unwrap();
        assert!((walker.feet.y - standing - 1.3).abs() < 0.1);
        walker.advance(DVec3::ZERO, false, 0.5, &mut hill).unwrap();
        assert!((walker.feet.y - standing).abs() < 1e-3);
    }
}
