//! What all the passes of one view have in common.

use gleaner_gpu::{Buffer, Counters, Graph, OpenList};
use gleaner_layout::{CullCounts, Draw, Motion};
use gleaner_shaders::common::View;
use gleaner_shaders::transparency::LayerTarget;
use gleaner_shaders::visibility::{Culling, Drawn, RasterTarget};

use super::choice::{Candidates, Choice, UserCulling};
use super::history::Past;
use super::lists::{Lists, Phase, PhaseLists};
use crate::error::Result;
use crate::plan::CullTests;
use crate::residency::GpuScene;
use crate::settings::{Diagram, Settings};
use crate::view::area;

/// How a view is culled and drawn.
pub(super) struct Rules<'a> {
    pub settings: &'a Settings,
    pub tests: CullTests,
    pub uses_impostors: bool,
    pub counts_funnel: bool,
    pub user: Option<&'a UserCulling>,
    pub layers: LayerTarget,
    diagram: Option<Diagram>,
    past: Option<&'a Past>,
}

impl<'a> Rules<'a> {
    /// With no past, no user's shader, no blending and nothing counted.
    pub fn plain(settings: &'a Settings, tests: CullTests) -> Self {
        Self {
            settings,
            tests,
            uses_impostors: settings.impostors,
            counts_funnel: false,
            user: None,
            layers: LayerTarget::default(),
            diagram: None,
            past: None,
        }
    }

    pub fn for_camera(settings: &'a Settings, choice: &'a Choice, past: &'a Past, layers: LayerTarget) -> Self {
        let gpu_draws = !matches!(choice.candidates, Candidates::Direct(_));
        Self {
            settings,
            tests: choice.tests,
            uses_impostors: settings.impostors && gpu_draws,
            counts_funnel: settings.count_funnel && gpu_draws,
            user: choice.user.as_ref(),
            layers,
            diagram: settings.diagram,
            past: Some(past),
        }
    }
}

/// One view in one frame.
pub(super) struct ViewJob<'a> {
    pub scene: &'a GpuScene,
    pub view: View,
    pub rules: Rules<'a>,
    pub visibility: Buffer<u64>,
    pub tally: Option<Buffer<u32>>,
    pub counts: Counters<CullCounts>,
    /// The meshes that are drawn as triangles, in view space.
    pub draws: OpenList<Draw>,
    /// One for each draw, if the wind blows.
    pub motions: Option<Buffer<Motion>>,
    pub early: PhaseLists,
}

impl<'a> ViewJob<'a> {
    /// Clears the view's buffers, and empties its lists.
    pub fn begin(
        graph: &mut Graph,
        scene: &'a GpuScene,
        view: View,
        rules: Rules<'a>,
        lists: &mut Lists,
    ) -> Result<Self> {
        let name = if view.orthographic { "shadow maps" } else { "visibility buffer" };
        let visibility = graph.buffer(name, area(view.size))?;
        graph.clear("clear", &visibility);
        let mut tally = None;
        if matches!(rules.diagram, Some(Diagram::Overdraw | Diagram::Rasteriser)) {
            let buffer = tally.insert(graph.buffer("tally", area(view.size))?);
            graph.clear("clear", buffer);
        }
        let draws = lists.open_draws(graph)?;
        let is_windy = scene.buffers.gusts.blow;
        Ok(Self {
            visibility,
            tally,
            counts: graph.counters("counts", CullCounts::default())?,
            motions: is_windy.then(|| graph.buffer("motions", draws.capacity() as usize)).transpose()?,
            draws,
            early: lists.open_early(graph, scene, rules.settings.raster)?,
            scene,
            view,
            rules,
        })
    }

    /// The tests of one pass. If it is not `enabled`, it keeps all that is within the view distance.
    pub fn culling(&self, enabled: bool, phase: Phase) -> Culling {
        let Rules { settings, tests, past, .. } = self.rules;
        let mut culling = Culling {
            enabled,
            frustum: tests.frustum,
            size: tests.size && settings.lod_error_pixels > 0.0,
            is_late: phase.is_late(),
            error_per_metre: settings.lod_error_pixels / self.view.focal,
            view_distance: settings.view_distance.min(f32::MAX),
            ..Culling::default()
        };
        if let Some(past) = past {
            culling.occlusion = tests.occlusion && past.has_pyramid;
            culling.has_pyramid = past.has_pyramid;
            culling.frozen = past.is_frozen;
            culling.previous_from_view = past.previous_from_view;
            culling.detail_eye = past.detail_eye.into();
            culling.pyramid = past.pyramid.levels();
        }
        culling
    }

    /// For the rasterisers.
    pub fn target(&self) -> RasterTarget {
        RasterTarget {
            visibility: self.visibility.atomic(),
            tally: self.tally.as_ref().map(Buffer::atomic).unwrap_or_default(),
            tallies_overdraw: self.rules.diagram == Some(Diagram::Overdraw),
            tallies_rasteriser: self.rules.diagram == Some(Diagram::Rasteriser),
        }
    }

    /// For passes that follow a payload. It has both phases' entries.
    pub fn drawn(&self) -> Drawn {
        Drawn {
            draws: self.draws.buffer().read(),
            motions: self.motions.as_ref().map(Buffer::read).unwrap_or_default(),
            clusters: self.early.opaque.clusters.buffer().read(),
            impostors: self.early.small_impostors.buffer().read(),
        }
    }
}
