//! Shadows: four cascades of maps from the sun, which are kept from frame to frame in pages.
//!
//! A page is drawn only if what it should hold has changed and a visible pixel may read it.
//! `shaders/glsl/shadows/sunlight.glsl` reads the maps when a point is shaded.

mod cascades;
mod casters;
mod pages;

use glam::DVec3;
use gleaner_gpu::{Graph, Ticket};
use gleaner_layout::Sky;
use gleaner_shaders::shadows::ShadowMaps;
use gleaner_shaders::transparency::Layers;

use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::visibility::{ListScale, Seen};
use cascades::{ANCHOR_RANGE, SunView};
use casters::{CasterLists, DirtyPages};
use pages::Pages;

/// All of it is timed under this name.
const PASS: &str = "shadows";

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Shadows {
    /// Claims how many triangles the last frame with shadows drew, until it is taken.
    pub triangles: Option<Ticket<u64>>,
    /// While there are shadows.
    kept: Option<Kept>,
    /// The texels' grids pass through this point. It is near the camera, so that they turn about that with the sun.
    anchor: Option<DVec3>,
    list_scale: ListScale,
}

struct Kept {
    pages: Pages,
    lists: CasterLists,
}

impl Shadows {
    pub fn new(list_scale: ListScale) -> Self {
        Self { triangles: None, kept: None, anchor: None, list_scale }
    }

    /// The next frame's texels do not depend on where the camera has been.
    pub fn forget_anchor(&mut self) {
        self.anchor = None;
    }

    /// After a frame whose lists were too short, which may have left casters out of its pages.
    pub fn forget_pages(&mut self) {
        if let Some(kept) = &mut self.kept {
            kept.pages.forget();
        }
    }

    /// Gives back the memory.
    pub fn free(&mut self) {
        self.kept = None;
    }
}

/// Brings the shadow maps up to date for what is `seen`, unless the settings have none or the sun has set.
pub(crate) fn update(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    seen: &Seen,
    layers: Layers,
    sky: &Sky,
    state: &mut Shadows,
) -> Result<ShadowMaps> {
    let settings = request.settings;
    if settings.shadow_size == 0 || sky.sun_color == [0.0; 3] {
        state.free();
        return Ok(ShadowMaps::default());
    }
    let eye = request.camera.front();
    state.anchor.take_if(|anchor| anchor.distance(eye) >= f64::from(ANCHOR_RANGE * settings.shadow_distance));
    let sun = SunView::new(request, *state.anchor.get_or_insert(eye));
    state.kept.take_if(|kept| kept.pages.size != settings.shadow_size);
    let Kept { pages, lists } = match &mut state.kept {
        Some(kept) => kept,
        empty => {
            let pages = Pages::new(graph, settings.shadow_size)?;
            empty.insert(Kept { pages, lists: CasterLists::new(state.list_scale) })
        }
    };

    pages.follow(scene.shadow_revision);
    let casters = lists.open(graph, request, scene, &sun)?;
    let signature_steps = Pages::signature_steps(graph)?;
    casters.survey(graph, &signature_steps)?;
    let dirty_rows = pages.clear_dirty(graph, request, &sun, &signature_steps, seen, layers)?;
    state.triangles = Some(casters.draw(graph, &DirtyPages { rows: &dirty_rows, texels: pages.texels.as_words() })?);
    Ok(ShadowMaps {
        enabled: true,
        grid: sun.grid,
        texels: pages.texels.read(),
        sun_from_view: sun.sun_from_view,
        surface_error: settings.lod_error_pixels / request.view.focal,
        one_sample: request.temporal.is_some(),
        ..ShadowMaps::default()
    })
}
