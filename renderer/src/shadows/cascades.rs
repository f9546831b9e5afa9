//! Where each of the sun's views looks.
//!
//! A cascade's size never depends on where the camera points, and it moves by whole texels, so shadows do not crawl.

use glam::{DVec3, Vec3, Vec3Swizzles};
use gleaner_layout::{Affine, CASCADES};
use gleaner_shaders::common::View;
use gleaner_world::Camera;

use crate::request::Request;
use crate::view::affine;

/// Half of each cascade's side, as a share of the shadow distance.
const REACH: [f32; CASCADES as usize] = [0.016, 0.055, 0.18, 0.625];
/// A cascade's middle is this share of its reach before the eye.
const AHEAD: f32 = 0.6;
/// Casters are looked for this many shadow distances towards the sun.
const CASTER_RANGE: f32 = 5.0;

pub(super) struct SunViews {
    /// From the camera's view space to that of all the sun's views. Both have the eye as their origin.
    pub sun_from_view: Affine,
    /// From the finest.
    pub views: [View; CASCADES as usize],
}

impl SunViews {
    /// The grids of their texels pass through `anchor`.
    pub fn new(request: &Request, anchor: DVec3) -> Self {
        let camera = request.camera;
        let distance = request.settings.shadow_distance;
        let size = request.settings.shadow_size;
        let sun_from_world = Camera::look_at(request.world.sun().direction().as_dvec3(), DVec3::ZERO).view_from_world();
        let sun_from_view = sun_from_world * camera.view_from_world().transpose();
        let eye = (sun_from_world.as_dmat3() * (camera.eye - anchor)).xy();
        let view = |share: f32| {
            let reach = share * distance;
            let texels_per_metre = size as f32 / 2.0 / reach;
            let middle = sun_from_view.z_axis * AHEAD * reach;
            let corner = ((eye + middle.xy().as_dvec2()) * f64::from(texels_per_metre)).round() - f64::from(size / 2);
            View {
                view_from_world: affine(sun_from_world, Vec3::ZERO),
                principal: (eye * f64::from(texels_per_metre) - corner).as_vec2().into(),
                focal: texels_per_metre,
                near: -CASTER_RANGE * distance,
                far: middle.z + reach,
                size: [size; 2],
                orthographic: true,
                ..request.view
            }
        };
        Self { sun_from_view: affine(sun_from_view, Vec3::ZERO), views: REACH.map(view) }
    }
}
