//! A camera as shaders see it.

use glam::{Mat3, Vec2, Vec3};
use gleaner_layout::Affine;
use gleaner_shaders::common::View;
use gleaner_world::{Camera, split_position};

use crate::settings::Settings;
use crate::temporal::Temporal;

/// A float holds the time to a quarter of a millisecond up to here.
const TIME_WRAP_SECONDS: f64 = 3600.0;

pub(crate) fn of_camera(camera: &Camera, settings: &Settings, temporal: Option<&Temporal>) -> View {
    let size = settings.drawn_size();
    let (cell, eye) = split_position(camera.eye);
    let middle = Vec2::from(size.map(|side| side as f32)) / 2.0;
    let jitter = temporal.map_or(Vec2::ZERO, |temporal| temporal.jitter_pixels);
    View {
        view_from_world: affine(camera.view_from_world(), Vec3::ZERO),
        cell: cell.into(),
        eye: eye.into(),
        principal: (middle + camera.shift_pixels * settings.render_scale + jitter).into(),
        focal: camera.focal(size[1]),
        near: camera.near,
        size,
        time: settings.time.rem_euclid(TIME_WRAP_SECONDS) as f32,
        dither_phase: temporal.map_or(0.0, Temporal::dither_phase),
    }
}

/// From one camera's view space to another's.
pub(crate) fn between(from: &Camera, to: &Camera) -> Affine {
    let turn = to.view_from_world() * from.view_from_world().transpose();
    affine(turn, to.view_from_world() * (from.eye - to.eye).as_vec3())
}

pub(crate) fn affine(linear: Mat3, translation: Vec3) -> Affine {
    Affine::from_columns([linear.x_axis, linear.y_axis, linear.z_axis, translation].map(Vec3::into))
}

/// How many cells a grid of this width and height has.
pub(crate) fn area([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize
}

/// The size of a grid each of whose cells covers `factor` × `factor` of those of `size`.
pub(crate) fn shrunk(size: [u32; 2], factor: u32) -> [u32; 2] {
    size.map(|side| side.div_ceil(factor))
}

/// The length of a buffer that is laid out as the visibility buffer is.
pub(crate) fn banded_area([width, height]: [u32; 2]) -> usize {
    area([width, height.next_multiple_of(gleaner_layout::BAND_ROWS)])
}
