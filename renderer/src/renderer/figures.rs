//! Puts a frame's statistics together, from what the CPU knew and what the GPU counted.

use std::time::{Duration, Instant};

use gleaner_gpu::{Finished, Fit, Ticket};

use super::overflow::Detail;
use crate::frame::Frame;
use crate::lab::BatchTotals;
use crate::lights::LightTickets;
use crate::plan::Draws;
use crate::plumes::PlumeTickets;
use crate::residency::FeedbackTickets;
use crate::settings::Settings;
use crate::state::CameraState;
use crate::stats::{FrameStats, Funnel, Timeline};
use crate::visibility::SeenTickets;

/// What is known of a frame before it has ended.
pub(super) struct PendingFigures {
    pub detail: Detail,
    pub feedback: Option<FeedbackTickets>,
    pub stacked_layers: Option<Ticket<u32>>,
    stats: FrameStats,
    counts_funnel: bool,
    seen: SeenTickets,
    plumes: PlumeTickets,
    lights: LightTickets,
    shadow_triangles: Option<Ticket<u64>>,
    layers_cut_short: Option<Ticket<u32>>,
}

impl PendingFigures {
    /// For a frame whose recording `began` then and has just ended, after a wait while pipelines were `compiling`.
    /// `drawn` is what became of the settings `asked` for.
    pub fn new(
        frame: &mut Frame,
        camera: &mut CameraState,
        asked: &Settings,
        drawn: &Settings,
        began: Instant,
        compiling: Duration,
    ) -> Self {
        let ended = Instant::now();
        let stats = FrameStats {
            timeline: Timeline { recorded: Some([began, ended]), ..Timeline::default() },
            cpu_ms: (ended - began).saturating_sub(frame.scene.stats.waited + compiling).as_secs_f64() * 1e3,
            residency: frame.scene.stats,
            draw_calls: frame.draw_calls,
            chose_detail: frame.chose_detail,
            instance_upload_bytes: frame.uploaded_bytes,
            lod_error_pixels: drawn.lod_error_pixels,
            ..FrameStats::default()
        };
        Self {
            detail: Detail::new(asked, drawn.lod_error_pixels),
            feedback: frame.feedback.take(),
            stacked_layers: frame.fragments.stacked_count(),
            stats,
            counts_funnel: drawn.count_funnel,
            seen: frame.seen.tickets.clone(),
            plumes: std::mem::take(&mut camera.plumes.tickets),
            lights: std::mem::take(&mut camera.lights.tickets),
            shadow_triangles: camera.shadows.triangles.take(),
            layers_cut_short: frame.fragments.cut_short(),
        }
    }

    /// Adds time that the calling thread spent before the frame began.
    pub fn charge(&mut self, ms: f64) {
        self.stats.cpu_ms += ms;
    }

    /// The GPU counts nothing of what the CPU draws itself, which is at full detail.
    pub fn count_direct_draws(&mut self, draws: Draws, totals: BatchTotals) {
        self.stats.draws = draws;
        self.stats.instances = totals.instances;
        self.stats.clusters = totals.clusters;
        self.stats.triangles = totals.triangles;
        self.stats.lod_error_pixels = 0.0;
        self.counts_funnel = false;
    }

    pub fn complete(self, finished: &Finished) -> FrameStats {
        let stats = self.stats;
        let seen = self.seen.read(finished);
        let timings = &finished.timings;
        let timeline = Timeline {
            gpu_start_ms: timings.start_ms,
            stretches: timings.stretches.iter().map(|stretch| (stretch.name, stretch.milliseconds)).collect(),
            ..stats.timeline
        };
        let counted = seen.culling.funnel;
        let funnel = Funnel {
            in_kept_chunks: counted.in_kept_chunks,
            in_range: counted.in_range,
            in_frustum: counted.in_frustum,
            large_enough: counted.large_enough,
            selected_triangles: counted.selected_triangles,
            framed_triangles: counted.framed_triangles,
        };
        let lost_layers = self.layers_cut_short.is_some_and(|ticket| finished.read(ticket) != 0);
        FrameStats {
            gpu_ms: timings.stretches.iter().map(|stretch| stretch.milliseconds).sum(),
            passes: timeline.passes(),
            timeline,
            instances: stats.instances + u64::from(seen.culling.instances) + seen.impostors,
            impostors: seen.impostors,
            clusters: stats.clusters + seen.clusters,
            triangles: stats.triangles + seen.culling.triangles,
            funnel: self.counts_funnel.then_some(funnel),
            lights: self.lights.counts(finished),
            plumes: self.plumes.plumes(finished),
            fires: self.plumes.fires(finished),
            overflow: self.detail.is_lowered || finished.fit > Fit::Whole || lost_layers,
            shadow_triangles: self.shadow_triangles.map_or(0, |ticket| finished.read(ticket))
                + self.lights.shadow_triangles(finished),
            missing: self.feedback.map_or(stats.residency.unread, |feedback| feedback.missing(finished)),
            barriers: finished.barriers,
            submissions: finished.submissions,
            ..stats
        }
    }
}
