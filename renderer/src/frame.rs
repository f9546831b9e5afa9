//! One frame, from top to bottom. Each call is into a feature, which takes handles to buffers and returns handles.

use gleaner_gpu::{Buffer, Graph};
use gleaner_layout::Identity;
use gleaner_shaders::far_field::{Looks, Proxies};

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::lab::{CostCounters, Identify};
use crate::lighting::Shading;
use crate::plan::{CullShader, Draws, Plan};
use crate::request::Request;
use crate::residency::{FeedbackTickets, GpuScene};
use crate::state::{CameraState, WorldState};
use crate::transparency::Fragments;
use crate::visibility::Seen;
use crate::{animation, far_field, lab, lighting, lights, plumes, post, residency, shadows, transparency, visibility};

/// What is left of a frame once its passes have been recorded.
pub(crate) struct Frame {
    /// At the size that was asked for.
    pub picture: ColorBuffer,
    pub scene: GpuScene,
    pub seen: Seen,
    pub fragments: Fragments,
    /// If it counted for its models.
    pub costs: Option<CostCounters>,
    /// What the payloads of its darts lead into.
    pub looks: Looks,
    /// Of instances, the tree, lamps, nozzles and fires.
    pub uploaded_bytes: u64,
    /// Whether a culling shader did.
    pub chose_detail: bool,
    /// For the scene. The canvas's is not counted.
    pub draw_calls: u32,
    /// What it wants of a world that is paged, until that is taken.
    pub feedback: Option<FeedbackTickets>,
}

impl Frame {
    /// Adds a pass that says what each pixel shows.
    pub fn identify(&self, graph: &mut Graph, what: Identify) -> Result<Buffer<Identity>> {
        lab::identify(graph, &self.seen, &self.looks, self.fragments.read(), what)
    }
}

/// What has been rasterised, and from what.
struct Drawn<'a> {
    scene: &'a GpuScene,
    seen: &'a Seen,
    fragments: &'a Fragments,
    proxies: Option<&'a Proxies>,
}

/// Adds a frame's passes to `graph`. `plan` is what the culling strategy has decided.
pub(crate) fn record(
    graph: &mut Graph,
    request: &Request,
    plan: &Plan,
    world: &mut WorldState,
    camera: &mut CameraState,
) -> Result<Frame> {
    let emitter_bytes = world.emitters.upload(graph, request)? + world.lamps.upload(graph, request)?;
    // The CPU's own draws are of whole meshes at full detail.
    let scene = residency::upload(graph, request, plan.draws != Draws::Indirect, &mut world.residency)?;
    let mut scene = animation::pose(graph, request, scene, &mut world.players, &mut camera.poses)?;
    let costs = lab::count_models(graph, request, &mut scene)?;
    let geometry = world.residency.geometry();
    let choice =
        lab::upload_plan(graph, request, plan, geometry, &camera.visibility.lists, costs.as_ref(), &mut world.lab)?;
    let fragments = transparency::begin(graph, request, &scene, &mut camera.transparency)?;
    let seen = visibility::draw(graph, request, &scene, &choice, fragments.target(), &mut camera.visibility)?;
    let proxies = world.far_field.update(graph, request.world)?.filter(|_| !camera.is_for_picking);
    if let Some(proxies) = &proxies {
        far_field::draw(graph, proxies, &seen, &mut camera.darts)?;
    }
    let drawn = Drawn { scene: &scene, seen: &seen, fragments: &fragments, proxies: proxies.as_ref() };
    let picture = match request.settings.diagram {
        Some(diagram) => lab::draw_diagram(graph, request, &scene, &seen, costs.as_ref(), diagram)?,
        None => light_and_finish(graph, request, drawn, world, camera)?,
    };
    #[cfg(test)]
    post::outline::draw(graph, &seen, &picture)?;
    let draw_calls = graph.draw_calls();
    let picture = post::output(graph, picture, request.settings.size, &camera.canvas, &mut camera.canvas_image)?;
    let feedback = scene.feedback.take().map(|feedback| feedback.bring_back(graph)).transpose()?;
    let uploaded_bytes = scene.uploaded_bytes + emitter_bytes;
    let looks = proxies.map(|proxies| proxies.looks).unwrap_or_default();
    let chose_detail = plan.shader.as_ref().is_some_and(CullShader::chooses_detail);
    Ok(Frame { picture, chose_detail, scene, seen, fragments, costs, looks, uploaded_bytes, draw_calls, feedback })
}

/// From what is seen to its colours: shadows, lights, lighting, transparency, plumes and post-processing.
fn light_and_finish(
    graph: &mut Graph,
    request: &Request,
    Drawn { scene, seen, fragments, proxies }: Drawn,
    world: &mut WorldState,
    camera: &mut CameraState,
) -> Result<ColorBuffer> {
    let daylight = lighting::daylight(request, scene);
    let mut shadows =
        shadows::update(graph, request, scene, seen, fragments.read(), &daylight.sky, &mut camera.shadows)?;
    if shadows.enabled {
        shadows.mountains = world.mountains.shadows(graph, request)?;
        let canopy = proxies.map(|proxies| camera.canopy.update(graph, request, proxies));
        shadows.canopy = canopy.transpose()?.unwrap_or_default();
    }
    let sources = world.lamps.sources(request, &world.emitters);
    let lights = lights::update(graph, request, scene, seen, fragments.read(), &sources, &mut camera.lights)?;
    let environment = world.environment.update(graph, request.world)?;
    let openness = lighting::ambient_occlusion(graph, request, seen)?;
    let looks = proxies.map(|proxies| proxies.looks.clone());
    let shading = Shading { scene, looks, daylight, environment, lights, shadows, openness };
    let draws_emitters = !camera.is_for_picking && !world.emitters.is_empty();
    if !(fragments.are_kept() || draws_emitters || post::has_effects(request)) {
        return lighting::shade_to_picture(graph, request, seen, &shading, &mut camera.lighting);
    }
    let mut light = lighting::shade(graph, request, seen, &shading, &mut camera.lighting)?;
    light = transparency::blend(graph, request, seen, &shading, fragments, light)?;
    if draws_emitters {
        light = plumes::draw(graph, request, seen, &shading, &world.emitters, light, &mut camera.plumes)?;
    }
    post::resolve(graph, request, seen, light, &daylight.sky, &mut camera.auto_exposure, &mut camera.antialiasing)
}
