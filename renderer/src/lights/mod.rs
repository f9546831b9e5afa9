//! Lights: culls the point and spot lights into the screen's clusters, and keeps the shadows of the most important.
//!
//! Lamps, fires and plumes are all *sources*. `shaders/glsl/lights/local_light.glsl` adds them up when a point is shaded.

mod atlas;
mod casters;
mod clusters;
mod sources;

use gleaner_gpu::{Finished, Graph, List, ListSize, Ticket};
use gleaner_layout::ShadowBid;
use gleaner_shaders::lights::LocalLights;
use gleaner_shaders::transparency::Layers;

use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::stats::LightCounts;
use crate::visibility::{ListScale, Seen};
use atlas::Atlas;
pub(crate) use sources::{Lamps, Sources};

/// Culling and clustering are timed under this name,
const PASS: &str = "lights";
/// and shadows under this.
const SHADOW_PASS: &str = "light shadows";

/// Room is made for every source before any is culled, so this list never overflows.
const BIDS: ListSize = ListSize { contents: "lights", initial: 0, limit: u32::MAX };
const LISTED: ListSize = ListSize { contents: "lights in tiles", initial: 1 << 18, limit: 128_000_000 };

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Lights {
    /// Those of the last frame that had any, until they are taken.
    pub tickets: LightTickets,
    bids: List<ShadowBid>,
    listed: List<u32>,
    /// While any light may cast shadows.
    atlas: Option<Atlas>,
    list_scale: ListScale,
}

/// Claims what a frame counted, once it has ended.
#[derive(Default)]
pub(crate) struct LightTickets {
    total: u32,
    drawn: Option<Ticket<u32>>,
    shadowed: Option<Ticket<u32>>,
    shadow_triangles: Option<Ticket<u64>>,
}

impl Lights {
    pub fn new(list_scale: ListScale) -> Self {
        Self {
            tickets: LightTickets::default(),
            bids: List::new("bids for shadows", BIDS),
            listed: List::new("lights in tiles", list_scale.apply(LISTED)),
            atlas: None,
            list_scale,
        }
    }

    /// The next frame draws every shadow again.
    pub fn forget_shadows(&mut self) {
        if let Some(atlas) = &mut self.atlas {
            atlas.forget();
        }
    }

    /// Gives back the shadows' memory.
    pub fn free(&mut self) {
        self.atlas = None;
    }
}

/// Finds the lights that reach what is `seen`, and brings their shadows up to date.
pub(crate) fn update(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    seen: &Seen,
    layers: Layers,
    sources: &Sources,
    state: &mut Lights,
) -> Result<LocalLights> {
    let has_shadows = request.settings.shadow_size > 0 && sources.may_cast_shadows();
    if !has_shadows {
        state.free();
    }
    if sources.count() == 0 {
        return Ok(LocalLights::default());
    }
    let culled = clusters::cull(graph, request, scene, sources, &mut state.bids)?;
    state.tickets = LightTickets { total: sources.in_use, drawn: Some(culled.drawn), ..LightTickets::default() };
    let mut lights = LocalLights { sources: culled.lights.read(), source_count: sources.count(), ..Default::default() };
    if has_shadows {
        let atlas = Atlas::fitting(graph, request, state.list_scale, &mut state.atlas)?;
        lights.atlas = atlas.update(graph, request, scene, &culled, &mut state.tickets)?;
    }
    if !request.settings.cull_lights {
        return Ok(lights);
    }
    clusters::list(graph, seen, layers, &culled, &mut state.listed, lights)
}

impl LightTickets {
    pub fn counts(&self, frame: &Finished) -> LightCounts {
        let read = |ticket: Option<Ticket<u32>>| ticket.map_or(0, |ticket| frame.read(ticket));
        LightCounts { total: self.total, drawn: read(self.drawn), shadowed: read(self.shadowed) }
    }

    pub fn shadow_triangles(&self, frame: &Finished) -> u64 {
        self.shadow_triangles.map_or(0, |ticket| frame.read(ticket))
    }
}
