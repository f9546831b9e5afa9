//! Culls the sources against the view, and then against the depths that each tile of the picture shows.

use gleaner_gpu::{Buffer, Consumer, Graph, List, OpenList, Over, Ticket};
use gleaner_layout::{LIGHT_BLOCK_SIDE, LIGHT_TILE_SIDE, LIGHT_ZONE_SIDE, ShadowBid, ViewLight};
use gleaner_shaders::lights::{CullLights, ListLights, LocalLights, SpanDepths, Zones};
use gleaner_shaders::plumes::EmitterRange;
use gleaner_shaders::transparency::Layers;

use super::{PASS, Sources};
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::view::{area, shrunk};
use crate::visibility::Seen;
use crate::visibility::sizes::ONE_INVOCATION_EACH;

/// A light fades out as its range shrinks from twice this many LOD errors on the screen to this many.
const FADED_ERRORS: f32 = 2.0;

/// The sources that reach the view.
pub(super) struct Culled {
    /// By source.
    pub lights: Buffer<ViewLight>,
    pub bids: OpenList<ShadowBid>,
    pub drawn: Ticket<u32>,
    zones: Zones,
    zone_bits: Buffer<u32>,
}

/// This needs no depth, so it and the shadows run beside visibility.
pub(super) fn cull(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    sources: &Sources,
    bids: &mut List<ShadowBid>,
) -> Result<Culled> {
    let settings = request.settings;
    // The buffers' sizes seldom change, so that they take over the last frame's memory while lamps stream.
    let room = sources.count().next_power_of_two();
    let zone_counts = shrunk(request.view.size, LIGHT_ZONE_SIDE);
    let source_words = room.div_ceil(u32::BITS);
    let summary_words = source_words.div_ceil(u32::BITS);
    let zones = Zones { across: zone_counts[0], summary_words, words_each: summary_words + source_words };
    let zone_bits = graph.buffer("zones of lights", area(zone_counts) * zones.words_each as usize)?;
    graph.clear(PASS, &zone_bits);
    let lights = graph.buffer("lights in view", room as usize)?;
    let drawn = graph.counters("drawn lights", 0)?;
    bids.require(room.into())?;
    let bids = bids.open(graph, ONE_INVOCATION_EACH)?;
    let pass = CullLights {
        view: request.view,
        range: EmitterRange {
            model_records: scene.buffers.model_records.clone(),
            view_distance: settings.view_distance.min(f32::MAX),
        },
        lamp_poses: sources.lamp_poses.clone(),
        lamps: sources.lamp_records.clone(),
        lamp_count: sources.lamp_count,
        fires: sources.fires.as_ref().map(|fires| fires.poses.clone()).unwrap_or_default(),
        fire_count: sources.fire_count(),
        nozzles: sources.nozzles.as_ref().map(|nozzles| nozzles.poses.clone()).unwrap_or_default(),
        jets: sources.nozzles.as_ref().map(|nozzles| nozzles.jets.clone()).unwrap_or_default(),
        source_count: sources.count(),
        least_pixels: FADED_ERRORS * settings.lod_error_pixels,
        culls: settings.cull_lights,
        shadow_distance: if settings.shadow_size > 0 { settings.shadow_distance } else { 0.0 },
        sources: lights.write(),
        zones,
        zone_bits: zone_bits.atomic(),
        drawn: drawn.buffer.atomic(),
        bids: bids.append(),
    };
    graph.compute(PASS, Over::items(sources.count()), &pass)?;
    Ok(Culled { lights, bids, drawn: drawn.ticket, zones, zone_bits })
}

/// Gives `lights` a list for each tile.
pub(super) fn list(
    graph: &mut Graph,
    seen: &Seen,
    layers: Layers,
    culled: &Culled,
    listed: &mut List<u32>,
    lights: LocalLights,
) -> Result<LocalLights> {
    let blocks = shrunk(seen.view.size, LIGHT_BLOCK_SIDE);
    let spans = graph.buffer("depths of blocks", area(blocks))?;
    let span_depths = SpanDepths {
        view: seen.view,
        visibility: seen.visibility.read(),
        has_layers: layers.enabled,
        layers,
        blocks,
        spans: spans.write(),
    };
    graph.compute(PASS, Over::grid(blocks), &span_depths)?;

    let tile_counts = shrunk(seen.view.size, LIGHT_TILE_SIDE);
    let tiles = graph.buffer("lights in tiles", area(tile_counts))?;
    let listed = listed.open(graph, Consumer::Lookup)?;
    let list_lights = ListLights {
        view: seen.view,
        sources: culled.lights.read(),
        zones: culled.zones,
        zone_bits: culled.zone_bits.read(),
        blocks,
        spans: spans.read(),
        tile_counts,
        tiles: tiles.write(),
        listed: listed.append(),
    };
    graph.compute(PASS, Over::grid(tile_counts), &list_lights)?;
    Ok(LocalLights {
        has_tiles: true,
        tiles: tiles.read(),
        tiles_across: tile_counts[0],
        listed: listed.buffer().read(),
        ..lights
    })
}
