//! Where the texels of the sun's shadow maps lie.
//!
//! They are fixed in the world, on a grid through an *anchor* near the camera. A cascade is a window on that grid, which
//! follows the camera by whole pages. So shadows do not crawl, and a page that has been drawn stays good.

use glam::{DVec3, Mat3, Vec3, Vec3Swizzles};
use gleaner_layout::{Affine, CASCADES, SHADOW_REACH, SIDE_PAGES};
use gleaner_shaders::common::View;
use gleaner_shaders::shadows::{Cascade, ShadowGrid};
use gleaner_world::{Camera, split_position};

use crate::request::Request;
use crate::view::affine;

/// Half of each cascade's side, as a share of the shadow distance.
const REACH: [f32; CASCADES as usize] = [0.016, 0.055, 0.18, 0.625];
/// A cascade's middle is this share of its reach before the eye.
const AHEAD: f32 = 0.6;
/// The anchor follows the eye once that is this many shadow distances away.
pub(super) const ANCHOR_RANGE: f32 = 4.0;
/// Casters are looked for at least this many shadow distances from the eye, towards the sun.
const CASTER_RANGE: f32 = 6.0;

/// The sun's view in one frame. Its origin is the anchor.
pub(super) struct SunView {
    pub anchor: DVec3,
    pub view: View,
    pub grid: ShadowGrid,
    /// The camera's eye in it.
    pub eye: Vec3,
    /// From the camera's view space.
    pub sun_from_view: Affine,
}

impl SunView {
    pub fn new(request: &Request, anchor: DVec3) -> Self {
        let Request { camera, settings, .. } = *request;
        let sun_from_world =
            Camera::look_at(request.world.key_light().direction().as_dvec3(), DVec3::ZERO).view_from_world();
        let turn: Mat3 = sun_from_world * camera.view_from_world().transpose();
        let eye = (sun_from_world.as_dmat3() * (camera.eye - anchor)).as_vec3();
        let front = (sun_from_world.as_dmat3() * (camera.front() - anchor)).as_vec3();
        let side = map_side(settings.shadow_size);
        let page_side = side / SIDE_PAGES;
        let cascade = |share: f32| {
            let reach = share * settings.shadow_distance;
            let focal = settings.shadow_size as f32 / 2.0 / reach;
            let middle = front + turn.z_axis * AHEAD * reach;
            let middle_page = (middle.xy() * focal / page_side as f32).round().as_ivec2();
            Cascade {
                first_page: (middle_page - SIDE_PAGES as i32 / 2).into(),
                middle: (middle.xy() * focal).into(),
                focal,
                far: middle.z + reach,
            }
        };
        let grid = ShadowGrid {
            cascades: REACH.map(cascade),
            page_shift: page_side.ilog2(),
            // The window's middle is up to half a page from the cascade's.
            radius: (settings.shadow_size.min(side - page_side) / 2 - SHADOW_REACH) as f32,
            depth_range: (ANCHOR_RANGE + CASTER_RANGE) * settings.shadow_distance,
            error_texels: settings.lod_error_pixels,
        };
        let (cell, within_cell) = split_position(anchor);
        let view = View {
            view_from_world: affine(sun_from_world, Vec3::ZERO),
            cell: cell.into(),
            eye: within_cell.into(),
            ..View::default()
        };
        Self { anchor, view, grid, eye, sun_from_view: affine(turn, eye) }
    }
}

/// The texels along a side of each map, for this size in the settings.
pub(super) fn map_side(shadow_size: u32) -> u32 {
    shadow_size.next_power_of_two()
}
