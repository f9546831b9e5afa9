//! Instances that move by themselves.

use std::f64::consts::TAU;

use glam::{Quat, Vec3};
use gleaner_world::Transform;
use serde::{Deserialize, Serialize};

use super::values::magnitude;

/// In metres a second squared.
const GRAVITY: f32 = 9.81;
/// In radians.
const STEEPEST_BANK: f32 = 1.0;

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
        let angle = |rate: f64| ((rate * seconds + f64::from(id) * 2.4) % TAU) as f32;
        let shift;
        let turn;
        match self {
            Self::Spin(axis) => {
                shift = Vec3::ZERO;
                turn = Quat::from_axis_angle(axis.normalize_or(Vec3::Y), angle(axis.length().into()));
            }
            Self::Circle { radius, speed } => {
                let radius = radius.max(1e-3);
                let heading = Quat::from_rotation_y((f64::from(speed / radius) * seconds % TAU) as f32);
                let bank = (speed * speed / (GRAVITY * radius)).atan().min(STEEPEST_BANK);
                shift = heading * Vec3::X * radius;
                turn = heading * Quat::from_rotation_z(bank);
            }
            Self::Weave(metres) => {
                shift = Vec3::new(angle(0.5).sin(), 0.5 * angle(0.37).sin(), 0.0) * metres;
                turn = Quat::from_rotation_z(-0.12 * angle(0.5).cos());
            }
        }
        let rotation = home.rotation.normalize();
        Transform { position: home.position + (rotation * shift).as_dvec3(), rotation: rotation * turn, ..home }
    }
}
