//! Transparency: the rasterisers link blended fragments into a list for each pixel, and one pass shades them in order.

use gleaner_gpu::{Buffer, Consumer, Graph, List, ListSize, OpenList, Over, Recompiled};
use gleaner_layout::Layer;
use gleaner_shaders::transparency::{BlendLayers, LayerTarget, Layers};

use crate::error::Result;
use crate::lighting::{Light, Shading};
use crate::request::Request;
use crate::residency::GpuScene;
use crate::view::area;
use crate::visibility::{ListScale, Seen};

const FRAGMENTS: ListSize = ListSize { contents: "blended fragments", initial: 1 << 12, limit: 32_000_000 };

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Transparency {
    fragments: List<Layer>,
}

/// One frame's blended fragments.
pub(crate) struct Fragments {
    /// `None` if the frame blends nothing.
    lists: Option<PixelLists>,
}

struct PixelLists {
    entries: OpenList<Layer>,
    /// For each pixel, one more than the index of its first entry, or 0.
    first: Buffer<u32>,
}

impl Transparency {
    pub fn new(scale: ListScale) -> Self {
        Self { fragments: List::new("blended fragments", scale.apply(FRAGMENTS)) }
    }
}

impl Fragments {
    /// Whether the frame can have any.
    pub fn are_kept(&self) -> bool {
        self.lists.is_some()
    }

    /// For the rasterisers.
    pub fn target(&self) -> LayerTarget {
        let Some(lists) = &self.lists else { return LayerTarget::default() };
        LayerTarget { enabled: true, list: lists.entries.append(), first: lists.first.atomic() }
    }

    /// For the passes after them.
    pub fn read(&self) -> Layers {
        let Some(lists) = &self.lists else { return Layers::default() };
        Layers { enabled: true, entries: lists.entries.buffer().read(), first: lists.first.read() }
    }
}

/// Empties each pixel's list, before anything is rasterised.
pub(crate) fn begin(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    state: &mut Transparency,
) -> Result<Fragments> {
    if !scene.has_blending || request.settings.diagram.is_some() {
        return Ok(Fragments { lists: None });
    }
    let first = graph.buffer("blended fragments", area(request.view.size))?;
    graph.clear("clear", &first);
    let entries = state.fragments.open(graph, Consumer::Lookup)?;
    Ok(Fragments { lists: Some(PixelLists { entries, first }) })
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
    if !fragments.are_kept() {
        return Ok(light);
    }
    let parameters = BlendLayers {
        view: seen.view,
        scene: shading.scene.buffers.clone(),
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        layers: fragments.read(),
        daylight: shading.daylight,
        shadows: shading.shadows.clone(),
        radiance: light.radiance.write(),
        has_effects: shading.has_effects(request),
        has_textures: shading.scene.has_textures,
        textures: shading.scene.textures.clone(),
    };
    let pass = Recompiled { parameters, code: request.hooks.blend_layers.code() };
    graph.compute("blend", Over::grid(seen.view.size), &pass)?;
    Ok(light)
}
