//! The sun's views: four cascades, each a tile of one atlas, culled and drawn as the camera's view is.
//!
//! A cascade's size never depends on where the camera points, and it moves by whole texels, so shadows do not crawl.

use glam::{DVec3, Vec3Swizzles};
use gleaner_layout::{self as layout, CASCADES, Cascade, Frame};
use gleaner_world::{Camera, Sun};

use crate::constants::affine;
use crate::gpu::{Commands, Pipelines};
use crate::lists::Lists;
use crate::scene::Growing;
use crate::view::View;
use crate::{Result, Settings};

/// Half of each cascade's side, as a share of the shadow distance. Its middle is 0.6 of that before the eye.
const REACH: [f32; CASCADES as usize] = [0.016, 0.055, 0.18, 0.625];
/// Casters are looked for this many shadow distances towards the sun.
const CASTER_RANGE: f32 = 5.0;
/// What a view's flags keep in the sun's.
const KEPT_FLAGS: u32 = layout::CULL_SMALL
    | layout::RASTER_HARDWARE
    | layout::FINEST_MIP
    | layout::USE_IMPOSTORS
    | layout::WINDY
    | layout::LIGHT_BY_SQUARE;

#[derive(Default)]
pub(crate) struct Shadows {
    /// Empty while there are no shadows.
    pub views: Vec<View>,
    /// The texels' grids pass through this point. It is near the camera, so that they turn about that with the sun.
    pub anchor: Option<DVec3>,
    atlas: Growing,
}

impl Shadows {
    /// Readies the sun's views of the scene that `frame` describes, and tells `frame` of them.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        (camera, sun, settings): (&Camera, Sun, &Settings),
        frame: &mut Frame,
    ) -> Result<()> {
        let (count, size) =
            (if frame.look.flags & layout::LOOK_SHADOWS != 0 { CASCADES } else { 0 }, settings.shadow_size);
        let tile_bytes = u64::from(size).pow(2) * 8;
        let atlas: u64 = self.atlas.fit_cleared(commands, tile_bytes * u64::from(count))?;
        if count == 0 {
            commands.retire(std::mem::take(&mut self.views));
            return Ok(());
        }
        while self.views.len() < count as usize {
            self.views.push(View::new(commands.device(), pipelines, Lists::new(None, 4))?);
        }
        let distance = settings.shadow_distance;
        let anchor =
            self.anchor.filter(|anchor| anchor.distance(camera.eye) < 20.0 * f64::from(distance)).unwrap_or(camera.eye);
        self.anchor = Some(anchor);
        let turn = Camera::look_at(sun.direction().as_dvec3(), DVec3::ZERO).view_from_world();
        let (from_view, eye) =
            (turn * camera.view_from_world().transpose(), (turn.as_dmat3() * (camera.eye - anchor)).xy());
        (frame.look.sun_from_view, frame.look.shadow_size) = (affine(from_view, Default::default()), size);
        frame.look.shadow_near = -CASTER_RANGE * distance;
        for (index, view) in self.views.iter_mut().enumerate() {
            let (reach, texels) = (REACH[index] * distance, atlas + tile_bytes * index as u64);
            let (focal, middle) = (size as f32 / 2.0 / reach, from_view.z_axis * 0.6 * reach);
            let corner = ((eye + middle.xy().as_dvec2()) * f64::from(focal)).round() - f64::from(size / 2);
            let (principal, far) = ((eye * f64::from(focal) - corner).as_vec2().into(), middle.z + reach);
            frame.look.cascades[index] = Cascade { texels: texels.into(), principal, focal, far };
            let (view_from_world, near) = (affine(turn, Default::default()), frame.look.shadow_near);
            let sunward = Frame {
                view: layout::View { view_from_world, principal, focal, near, far, size: [size; 2], ..frame.view },
                visibility: texels.into(),
                flags: frame.flags & KEPT_FLAGS | layout::ORTHOGRAPHIC | layout::CULL_FRUSTUM,
                error_per_metre: settings.lod_error_pixels / focal,
                ..*frame
            };
            view.prepare(commands, sunward)?;
        }
        Ok(())
    }
}
