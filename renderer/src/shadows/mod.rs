//! Shadows: four views from the sun, each culled and drawn as the camera's view is.
//!
//! `shaders/glsl/shadows/sunlight.glsl` reads the maps when a point is shaded.

mod cascades;

use glam::DVec3;
use gleaner_gpu::Graph;
use gleaner_layout::{CASCADES, Sky};
use gleaner_shaders::shadows::{Cascade, ShadowMaps};

use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::visibility::{self, ListScale, Lists};
use cascades::SunViews;

/// The anchor follows the eye once that is this many shadow distances away.
const ANCHOR_RANGE: f64 = 20.0;
/// A cascade sees less than the camera does.
const LIST_SCALE: ListScale = ListScale { shrink: 4, limit: None };

/// What lasts from one of a camera's frames to the next.
#[derive(Default)]
pub(crate) struct Shadows {
    /// For each cascade, while there are shadows.
    lists: Option<[Lists; CASCADES as usize]>,
    /// The texels' grids pass through this point. It is near the camera, so that they turn about that with the sun.
    anchor: Option<DVec3>,
}

impl Shadows {
    /// The next frame's texels do not depend on where the camera has been.
    pub fn forget_anchor(&mut self) {
        self.anchor = None;
    }
}

/// Draws the shadow maps, unless the settings have none or the sun has set. All of it is timed as one pass.
pub(crate) fn update(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    sky: &Sky,
    state: &mut Shadows,
) -> Result<ShadowMaps> {
    let settings = request.settings;
    if settings.shadow_size == 0 || sky.sun_color == [0.0; 3] {
        state.lists = None;
        return Ok(ShadowMaps::default());
    }
    let eye = request.camera.eye;
    state.anchor.take_if(|anchor| anchor.distance(eye) >= ANCHOR_RANGE * f64::from(settings.shadow_distance));
    let sun = SunViews::new(request, *state.anchor.get_or_insert(eye));
    let mut maps = ShadowMaps {
        enabled: true,
        cascades: Default::default(),
        sun_from_view: sun.sun_from_view,
        size: settings.shadow_size,
        near: sun.views[0].near,
        surface_error: settings.lod_error_pixels / request.view.focal,
        one_sample: request.temporal.is_some(),
    };
    let lists = state.lists.get_or_insert_with(|| std::array::from_fn(|_| Lists::new(LIST_SCALE)));
    for (index, view) in sun.views.into_iter().enumerate() {
        let seen = graph
            .group("shadows", |graph| visibility::draw_for_sun(graph, view, settings, scene, &mut lists[index]))?;
        maps.cascades[index] =
            Cascade { texels: seen.visibility.read(), principal: view.principal, focal: view.focal, far: view.far };
    }
    Ok(maps)
}
