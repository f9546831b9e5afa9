//! Transparency: the rasterisers link blended fragments into a list for each pixel, and one pass shades them in order.
//!
//! If the fragments are too many for that, each pixel gets a stack of its nearest ones instead.

use gleaner_gpu::{Buffer, Consumer, Counters, Graph, List, ListSize, OpenList, Over, Recompiled, Ticket};
use gleaner_layout::{BLENDED, DETAIL_MAPS, Layer, MOST_LAYERS, TEXTURED};
use gleaner_shaders::transparency::{BlendLayers, LayerTarget, Layers};

use crate::error::Result;
use crate::lighting::{Light, Shading};
use crate::request::Request;
use crate::residency::GpuScene;
use crate::view::banded_area;
use crate::visibility::{ListScale, Seen};

/// What an exhausted list of them is called.
pub(crate) const FRAGMENT_CONTENTS: &str = "blended fragments";
const FRAGMENTS: ListSize = ListSize { contents: FRAGMENT_CONTENTS, initial: 1 << 12, limit: 32_000_000 };

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Transparency {
    fragments: List<Layer>,
    size: ListSize,
    is_stacked: bool,
}

/// One frame's blended fragments.
pub(crate) struct Fragments {
    /// `None` if the frame blends nothing.
    lists: Option<PixelLists>,
}

/// Where the layers are.
enum Store {
    List(OpenList<Layer>),
    Stacks { keys: Buffer<u64>, size: u32, count: Counters<u32> },
}

struct PixelLists {
    store: Store,
    /// For each pixel, one more than the index of its first entry, or 0.
    first: Buffer<u32>,
    /// 1 if some pixel has more than are followed.
    is_cut_short: Counters<u32>,
}

impl Transparency {
    pub fn new(scale: ListScale) -> Self {
        let size = scale.apply(FRAGMENTS);
        Self { fragments: List::new("blended fragments", size), size, is_stacked: false }
    }

    /// After a frame whose list was exhausted.
    pub fn use_stacks(&mut self) {
        self.fragments = List::new("blended fragments", self.size);
        self.is_stacked = true;
    }

    /// The layers that each of so many pixels can keep. A very large picture has room for fewer than usual.
    fn stack_size(&self, graph: &Graph, pixels: usize) -> u32 {
        let keys_in_a_buffer = graph.device().capabilities().largest_buffer_bytes / size_of::<u64>() as u64;
        let most_keys = keys_in_a_buffer.min(u64::from(self.size.limit) * u64::from(MOST_LAYERS));
        (most_keys / pixels as u64).clamp(1, MOST_LAYERS.into()) as u32
    }

    /// Goes back to the list, if that has room to spare for the fragments that a frame with stacks has counted.
    pub fn review_stacks(&mut self, fragments: u32) {
        let needed = 2 * u64::from(fragments);
        if self.is_stacked && self.fragments.require(needed).is_ok() {
            self.is_stacked = false;
        }
    }
}

impl Fragments {
    /// Whether the frame can have any.
    pub fn are_kept(&self) -> bool {
        self.lists.is_some()
    }

    /// Claims a word that is 1 if some pixel had more than could be blended.
    pub fn cut_short(&self) -> Option<Ticket<u32>> {
        self.lists.as_ref().map(|lists| lists.is_cut_short.ticket)
    }

    /// Claims the number of fragments, if they are stacked.
    pub fn stacked_count(&self) -> Option<Ticket<u32>> {
        match &self.lists.as_ref()?.store {
            Store::Stacks { count, .. } => Some(count.ticket),
            Store::List(_) => None,
        }
    }

    /// For the rasterisers.
    pub fn target(&self) -> LayerTarget {
        let Some(lists) = &self.lists else { return LayerTarget::default() };
        let target = LayerTarget { enabled: true, first: lists.first.atomic(), ..LayerTarget::default() };
        match &lists.store {
            Store::List(entries) => LayerTarget { list: entries.append(), ..target },
            Store::Stacks { keys, size, count } => LayerTarget {
                is_stacked: true,
                stacks: keys.atomic(),
                stack_size: *size,
                count: count.buffer.atomic(),
                ..target
            },
        }
    }

    /// For the passes after them.
    pub fn read(&self) -> Layers {
        let Some(lists) = &self.lists else { return Layers::default() };
        let layers = Layers { enabled: true, first: lists.first.read(), ..Layers::default() };
        match &lists.store {
            Store::List(entries) => Layers { entries: entries.buffer().read(), ..layers },
            Store::Stacks { keys, size, .. } => {
                Layers { is_stacked: true, stacks: keys.read(), stack_size: *size, ..layers }
            }
        }
    }
}

/// Empties each pixel's list, before anything is rasterised.
pub(crate) fn begin(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    state: &mut Transparency,
) -> Result<Fragments> {
    if !scene.has_material(BLENDED) || request.settings.diagram.is_some() {
        return Ok(Fragments { lists: None });
    }
    let first = graph.buffer("blended fragments", banded_area(request.view.size))?;
    graph.clear("clear", &first);
    let store = if state.is_stacked {
        let size = state.stack_size(graph, first.len());
        let keys = graph.buffer("stacks of layers", first.len() * size as usize)?;
        graph.clear("clear", &keys);
        Store::Stacks { keys, size, count: graph.counters("stacked layers", 0)? }
    } else {
        Store::List(state.fragments.open(graph, Consumer::Lookup)?)
    };
    let is_cut_short = graph.counters("cut lists", 0)?;
    Ok(Fragments { lists: Some(PixelLists { store, first, is_cut_short }) })
}

/// Shades each pixel's blended surfaces, nearest first, and lays them over its `light`.
pub(crate) fn blend(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    shading: &Shading,
    fragments: &Fragments,
    light: Light,
) -> Result<Light> {
    let Some(lists) = &fragments.lists else { return Ok(light) };
    let parameters = BlendLayers {
        view: seen.view,
        scene: shading.scene.buffers.clone(),
        is_animated: shading.scene.is_animated(),
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        layers: fragments.read(),
        daylight: shading.daylight,
        environment: shading.environment.clone(),
        lights: shading.lights.clone(),
        has_lights: shading.has_lights(),
        shadows: shading.shadows.clone(),
        is_cut_short: lists.is_cut_short.buffer.write_part(),
        light: light.radiance.write(),
        has_land: shading.has_land(request),
        has_effects: shading.has_effects(request),
        has_textures: shading.scene.has_material(TEXTURED),
        has_detail_maps: shading.scene.has_material(DETAIL_MAPS),
        textures: shading.scene.textures.clone(),
    };
    let pass = Recompiled { parameters, code: request.hooks.blend_layers.code() };
    graph.compute("blend", Over::grid(seen.view.size), &pass)?;
    Ok(light)
}
