//! Instances that move by themselves.

use glam::{Quat, Vec3};
use gleaner_world::Transform;
use serde::{Deserialize, Serialize};

use super::values::magnitude;

/// How an instance moves about its place as time passes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Motion {
    /// About this axis of its own, whose length is the radians a second.
    Spin(Vec3),
    /// Around its place, nose (-Z) first and banked. It starts with its own heading.
    Circle {
        #[serde(deserialize_with = "magnitude")]
        radius: f32,
        #[serde(deserialize_with = "magnitude")]
        speed: f32,
    },
    /// Up to this many metres up, down and sideways, as a pilot in formation does.
    Weave(#[serde(deserialize_with = "magnitude")] f32),
}

impl Motion {
    /// How far from its place the model's origin gets.
    pub fn reach(self) -> f32 {
        match self {
            Self::Spin(_) => 0.0,
            Self::Circle { radius, .. } => radius,
            Self::Weave(metres) => metres,
        }
    }

    /// `id` sets instances out of step.
    pub fn at(self, home: Transform, id: u32, seconds: f64) -> Transform {
        let angle = |rate: f64| ((rate * seconds + f64::from(id) * 2.4) % std::f64::consts::TAU) as f32;
        let (shift, turn) = match self {
            Self::Spin(axis) => {
                (Vec3::ZERO, Quat::from_axis_angle(axis.normalize_or(Vec3::Y), angle(axis.length().into())))
            }
            Self::Circle { radius, speed } => {
                let radius = radius.max(1e-3);
                let heading =
                    Quat::from_rotation_y((f64::from(speed / radius) * seconds % std::f64::consts::TAU) as f32);
                (
                    heading * Vec3::X * radius,
                    heading * Quat::from_rotation_z((speed * speed / (9.81 * radius)).atan().min(1.0)),
                )
            }
            Self::Weave(metres) => (
                Vec3::new(angle(0.5).sin(), 0.5 * angle(0.37).sin(), 0.0) * metres,
                Quat::from_rotation_z(-0.12 * angle(0.5).cos()),
            ),
        };
        let rotation = home.rotation.normalize();
        Transform { position: home.position + (rotation * shift).as_dvec3(), rotation: rotation * turn, ..home }
    }
}
