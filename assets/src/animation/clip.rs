//! Clips and their keys. `shaders/glsl/animation/keys.glsl` samples them in the same way.

use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

/// How a property gets from one key to the next, as in glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
}

impl Interpolation {
    /// A spline's key has a tangent before its value and one after it.
    pub fn values_a_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// One animation of a rig.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct RigClip {
    pub name: String,
    pub seconds: f32,
    pub channels: Vec<Channel>,
}

/// Where a clip's keys for one property are among those of its rig.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Channel {
    pub property: u32,
    pub interpolation: Interpolation,
    pub keys: u32,
    pub first_time: u32,
    pub first_value: u32,
}

/// At least one key.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub interpolation: Interpolation,
    /// In seconds, ascending.
    pub times: &'a [f32],
    pub values: &'a [Vec4],
}

impl Keys<'_> {
    /// Before the first key it is that one's value, and likewise after the last.
    pub fn sample(&self, seconds: f32, is_rotation: bool) -> Vec4 {
        let key = self.times.partition_point(|&time| time <= seconds).saturating_sub(1);
        let next = key + 1;
        if next == self.times.len() || seconds <= self.times[key] || self.interpolation == Interpolation::Step {
            return self.value(key);
        }
        let share = (seconds - self.times[key]) / (self.times[next] - self.times[key]);
        match self.interpolation {
            Interpolation::CubicSpline => {
                let [start, leaving, arriving, end] = self.control_points(key);
                let rest = 1.0 - share;
                (start * rest + leaving * 3.0 * share) * rest * rest
                    + (arriving * 3.0 * rest + end * share) * share * share
            }
            _ if is_rotation => Quat::from_vec4(self.value(key)).slerp(Quat::from_vec4(self.value(next)), share).into(),
            _ => self.value(key).lerp(self.value(next), share),
        }
    }

    /// Points whose box holds every value that is not a rotation.
    pub fn hull(&self) -> Vec<Vec4> {
        let mut points: Vec<Vec4> = (0..self.times.len()).map(|key| self.value(key)).collect();
        if self.interpolation == Interpolation::CubicSpline {
            points.extend((0..self.times.len() - 1).flat_map(|key| self.control_points(key)));
        }
        points
    }

    fn value(&self, key: usize) -> Vec4 {
        let each = self.interpolation.values_a_key();
        self.values[key * each + each / 2]
    }

    /// The spline from this key to the next, as a Bézier curve.
    fn control_points(&self, key: usize) -> [Vec4; 4] {
        let third = (self.times[key + 1] - self.times[key]) / 3.0;
        let start = self.value(key);
        let end = self.value(key + 1);
        [start, start + self.values[3 * key + 2] * third, end - self.values[3 * key + 3] * third, end]
    }
}
