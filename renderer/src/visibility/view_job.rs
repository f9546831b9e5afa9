//! What all the passes of the camera's view have in common.

use std::cell::Cell;

use gleaner_gpu::{Buffer, Counters, Graph, Image, In, Target, WorkFormat};
use gleaner_layout::{CullCounts, GUARD_BAND, Impostor, VisibleCluster};
use gleaner_shaders::common::View;
use gleaner_shaders::lab::CullShaderState;
use gleaner_shaders::transparency::LayerTarget;
use gleaner_shaders::visibility::{Culling, Detail, Drawn, RasterTarget};

use super::choice::Choice;
use super::history::Past;
use super::lists::{Lists, Phase, PhaseLists};
use super::table::Table;
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::settings::{Diagram, Settings};
use crate::view::banded_area;

/// The view in one frame.
pub(super) struct ViewJob<'a> {
    pub scene: &'a GpuScene,
    pub settings: &'a Settings,
    pub choice: &'a Choice<'a>,
    pub past: Past,
    pub view: View,
    pub layers: LayerTarget,
    pub visibility: Buffer<u64>,
    pub tally: Option<Buffer<u32>>,
    pub counts: Counters<CullCounts>,
    pub clusters: Table<VisibleCluster>,
    pub impostors: Table<Impostor>,
    pub early: PhaseLists,
    /// What the hardware has drawn, if the device's profile has it test against that.
    early_depth: Option<Image>,
    has_drawn_in_hardware: Cell<bool>,
}

impl<'a> ViewJob<'a> {
    /// Clears the view's buffers, and empties its lists.
    pub fn begin(
        graph: &mut Graph,
        request: &Request<'a>,
        scene: &'a GpuScene,
        choice: &'a Choice<'a>,
        past: Past,
        layers: LayerTarget,
        lists: &mut Lists,
    ) -> Result<Self> {
        let Request { view, settings, .. } = *request;
        let visibility = graph.buffer("visibility buffer", banded_area(view.size))?;
        graph.clear("clear", &visibility);
        let mut tally = None;
        if matches!(settings.diagram, Some(Diagram::Overdraw | Diagram::Rasteriser)) {
            let buffer = tally.insert(graph.buffer("tally", banded_area(view.size))?);
            graph.clear("clear", buffer);
        }
        let early = lists.open_early(graph, scene, settings.raster)?;
        let most_clusters = early.opaque.clusters.capacity() + early.alpha_tested.clusters.capacity();
        let most_impostors = early.pieces.impostors().iter().map(|impostors| impostors.list.capacity()).sum();
        let has_depth = graph.device().profile().early_depth;
        Ok(Self {
            visibility,
            tally,
            counts: graph.counters("counts", CullCounts::default())?,
            clusters: Table::new(graph, "visible clusters", most_clusters)?,
            impostors: Table::new(graph, "impostors", most_impostors)?,
            early_depth: has_depth.then(|| graph.image("early depth", WorkFormat::Depth, view.size)).transpose()?,
            has_drawn_in_hardware: Cell::new(false),
            early,
            scene,
            settings,
            choice,
            past,
            view,
            layers,
        })
    }

    /// The tests of one pass. If it is not `enabled`, it keeps all that is within the view distance.
    pub fn culling(&self, enabled: bool, phase: Phase) -> Culling {
        let tests = self.choice.tests;
        Culling {
            enabled,
            frustum: tests.frustum,
            size: tests.size && self.settings.lod_error_pixels > 0.0,
            occlusion: tests.occlusion && self.past.has_pyramid,
            has_pyramid: self.past.has_pyramid,
            is_late: phase.is_late(),
            frozen: self.past.is_frozen,
            previous_from_view: self.past.previous_from_view,
            pyramid: self.past.pyramid.levels(),
        }
    }

    /// The tests of a pass that follows both phases. By then even a first frame has its pyramid.
    pub fn final_culling(&self) -> Culling {
        let early = self.culling(self.choice.tests.instances, Phase::Early(None));
        if self.past.is_frozen {
            return Culling { size: false, ..early };
        }
        Culling { size: false, occlusion: self.choice.tests.occlusion, is_late: true, ..early }
    }

    pub fn detail(&self) -> Detail {
        Detail {
            eye: self.past.detail_eye.into(),
            error_per_metre: self.settings.lod_error_pixels / self.view.focal,
            view_distance: self.settings.view_distance.min(f32::MAX),
        }
    }

    /// For the rasterisers' shaders.
    pub fn target(&self) -> RasterTarget {
        RasterTarget {
            visibility: self.visibility.atomic(),
            tally: self.tally.as_ref().map(Buffer::atomic).unwrap_or_default(),
            tallies_overdraw: self.settings.diagram == Some(Diagram::Overdraw),
            tallies_rasteriser: self.settings.diagram == Some(Diagram::Rasteriser),
        }
    }

    /// For the next pass that draws in hardware.
    pub fn next_hardware_target(&self) -> Target<'_> {
        Target::Buffers {
            size: self.view.size,
            guard_band: GUARD_BAND,
            depth: self.early_depth.as_ref(),
            keeps_depth: self.has_drawn_in_hardware.replace(true),
        }
    }

    /// For a user's culling shader. If it `has_depth`, it may read what has been drawn.
    pub fn user_state(&self, has_depth: bool) -> CullShaderState {
        let Some(user) = &self.choice.user else { return CullShaderState::default() };
        let visibility = if has_depth { self.visibility.read() } else { In::default() };
        CullShaderState { has_depth, visibility, ..user.state.clone() }
    }

    /// For passes that follow any payload.
    pub fn drawn(&self) -> Drawn {
        Drawn { impostors: self.impostors.entries.read(), ..self.drawn_triangles() }
    }

    /// For passes that follow a triangle's payload. It has both phases' entries.
    pub fn drawn_triangles(&self) -> Drawn {
        Drawn {
            draws: self.early.pieces.draws.buffer().read(),
            motions: self.early.pieces.read_motions(),
            clusters: self.clusters.entries.read(),
            impostors: In::default(),
        }
    }
}
