//! The whole `gleaner` program, with one more strategy: masked software occlusion culling, on the CPU.
//!
//! The method is that of Hasselgren, Andersson and Akenine-Möller, "Masked Software Occlusion Culling" (High
//! Performance Graphics 2016). The largest occluders are rasterised into a hierarchical depth buffer that has a bit,
//! and no depth, for each pixel. Each chunk's and each instance's box is then tested against that. It is conservative.
//!
//!     cargo run --release --example masked_occlusion -- verify demo:city --strategy masked-occlusion --path walk

mod depth_buffer;
mod occluders;
mod shape;
mod triangle;

use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use depth_buffer::{Band, DepthBuffer, Rectangle};
use gleaner::glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use gleaner::{CullTests, Culler, Extent, Plan, Strategy, Survey};
use occluders::{Occluders, focal_pixels};

/// Occluders are set up in this many jobs.
const SETUP_JOBS: usize = 8;

#[derive(Default)]
struct MaskedOcclusion {
    occluders: Mutex<Occluders>,
}

impl Culler for MaskedOcclusion {
    fn name(&self) -> &str {
        "masked-occlusion"
    }

    fn plan(&self, survey: &Survey) -> Plan {
        let depth = self.draw_occluders(survey);
        let lens = Lens::of(survey);
        let may_show = |center: DVec3, axes: DMat3| lens.rectangle(center, axes).is_none_or(|it| depth.may_show(it));
        let keep_chunk = |chunk: &Extent| {
            survey.in_range(chunk)
                && survey.in_frustum(chunk)
                && may_show(chunk.center, DMat3::from_diagonal(chunk.half_size))
        };
        let mut plan = Plan::default();
        plan.selection = Some(survey.select(keep_chunk, |instance| {
            let own = instance.oriented_box();
            survey.in_frustum(&instance.extent()) && may_show(own.center, own.axes)
        }));
        // The GPU still chooses the detail, and culls clusters by the frustum.
        plan.tests = CullTests::ALL;
        plan.tests.occlusion = false;
        plan
    }
}

impl MaskedOcclusion {
    /// Some jobs set up the triangles, and then one for each band of the picture rasterises them.
    fn draw_occluders(&self, survey: &Survey) -> DepthBuffer {
        let size = survey.size();
        let near = survey.camera().near;
        let chosen = self.occluders.lock().expect("no frame has panicked").choose(survey);
        let setups = chosen.chunks(chosen.len().div_ceil(SETUP_JOBS).max(1)).map(|group| {
            let group = group.to_vec();
            move || group.iter().flat_map(|occluder| occluder.set_up(size, near)).collect::<Vec<_>>()
        });
        let triangles = Arc::new(survey.run_jobs("setting up occluders", setups));
        let bands = Band::all(size).map(|mut band| {
            let triangles = triangles.clone();
            move || {
                triangles.iter().flatten().for_each(|triangle| band.draw(triangle));
                band
            }
        });
        DepthBuffer::of(size, survey.run_jobs("rasterising occluders", bands))
    }
}

/// Projects boxes.
struct Lens {
    projection: DAffine3,
    near: f32,
    /// How far the drawn occluders may be from their triangles: by the LOD error, and by anti-aliasing's jitter.
    margin_pixels: f32,
    /// The same, as a share of the distance.
    margin_share: f32,
}

impl Lens {
    fn of(survey: &Survey) -> Self {
        let margin_pixels = survey.settings().lod_error_pixels + 0.5;
        let focal = focal_pixels(survey);
        let margin_share = 2.0 * margin_pixels / focal;
        Self { projection: survey.projection(), near: survey.camera().near, margin_pixels, margin_share }
    }

    /// Nothing if the box crosses the near plane.
    fn rectangle(&self, center: DVec3, axes: DMat3) -> Option<Rectangle> {
        let center = self.projection.transform_point3(center).as_vec3();
        let axes = (self.projection.matrix3 * axes).as_mat3();
        let nearest = center.z - axes.row(2).abs().element_sum();
        if nearest <= self.near {
            return None;
        }
        let mut min = Vec2::INFINITY;
        let mut max = Vec2::NEG_INFINITY;
        for index in 0..8 {
            let signs = Vec3::new((index & 1) as f32, (index >> 1 & 1) as f32, (index >> 2) as f32) * 2.0 - 1.0;
            let corner = center + axes * signs;
            let pixel = corner.truncate() / corner.z;
            min = min.min(pixel);
            max = max.max(pixel);
        }
        let nearness = (1.0 + self.margin_share) / nearest;
        Some(Rectangle { min: min - self.margin_pixels, max: max + self.margin_pixels, nearness })
    }
}

fn main() -> ExitCode {
    gleaner::run(vec![Strategy::Custom(Arc::new(MaskedOcclusion::default()))])
}
