//! Where a model gives way to the low-detail version that its author made.

use glam::{DVec2, Vec3Swizzles};
use gleaner_gpu::{Graph, In, Over};
use gleaner_shaders::residency::{LowDetailRule, MarkNear, Scene};
use gleaner_world::{Camera, la_fabrik};

use crate::error::Result;
use crate::request::Request;
use crate::settings::Settings;

/// Keeps the arithmetic on squares finite.
const LARGEST_SQUARE: f32 = 1e30;

/// What culling chooses each instance's version by.
pub(crate) struct LowDetail {
    pub rule: LowDetailRule,
    /// If the rule goes by squares: for each model, a bit for each square in which it is regular.
    pub near_squares: In<u32>,
}

pub(crate) fn low_detail_rule(camera: &Camera, settings: &Settings) -> LowDetailRule {
    let distance = settings.regular_distance.min(f32::MAX);
    // Two squares to each side of the eye's must reach as far as the distance.
    let square_size = (distance / 2.0).clamp(la_fabrik::CHUNK_METRES, LARGEST_SQUARE);
    LowDetailRule {
        by_square: settings.light_by_chunk && (0.0..f32::INFINITY).contains(&settings.regular_distance),
        eye: camera.eye.xz().rem_euclid(DVec2::splat(square_size.into())).as_vec2().into(),
        square_size,
        distance,
    }
}

pub(super) fn prepare(graph: &mut Graph, request: &Request, scene: &Scene) -> Result<LowDetail> {
    let rule = low_detail_rule(request.camera, request.settings);
    if !rule.by_square {
        return Ok(LowDetail { rule, near_squares: In::default() });
    }
    let near_squares = graph.buffer("near squares", request.world.model_table().entries().len())?;
    graph.clear("mark near", &near_squares);
    let pass =
        MarkNear { view: request.view, scene: scene.clone(), low_detail: rule, near_squares: near_squares.atomic() };
    graph.compute("mark near", Over::items(scene.chunk_count), &pass)?;
    Ok(LowDetail { rule, near_squares: near_squares.read() })
}
