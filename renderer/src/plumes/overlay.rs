//! Draws the fires and the plumes into images of their own, and lays those over the scene.

use gleaner_gpu::{Buffer, Graph, Image, OpenList, Over, Recompiled, Rendering, Target, WorkFormat};
use gleaner_layout::PlumeVerdict;
use gleaner_shaders::plumes::{Composite, Fires, Plumes};

use super::emitters::{FirePoses, Nozzles};
use super::sort::Sorted;
use crate::error::Result;
use crate::lighting::{Light, Shading};
use crate::request::Request;
use crate::view::shrunk;
use crate::visibility::Seen;

pub(super) struct FireDraw {
    pub poses: FirePoses,
    pub drawn: OpenList<u32>,
}

pub(super) struct PlumeDraw {
    pub nozzles: Nozzles,
    pub verdicts: Buffer<PlumeVerdict>,
    pub sorted: Sorted,
}

/// What goes into one image. The fires are drawn first.
pub(super) struct Draws {
    pub fires: Option<FireDraw>,
    pub plumes: Option<PlumeDraw>,
}

/// What the fires and the plumes are drawn against.
struct Backdrop<'a> {
    request: &'a Request<'a>,
    seen: &'a Seen,
    shading: &'a Shading<'a>,
    light: &'a Light,
}

pub(super) fn draw(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    shading: &Shading,
    mut draws: Draws,
    light: &Light,
) -> Result<()> {
    let backdrop = Backdrop { request, seen, shading, light };
    let pass_name = if draws.plumes.is_some() { "plumes" } else { "fires" };
    let coarse = Draws { fires: None, plumes: draws.plumes.take_if(|_| request.settings.plumes.half_resolution) };
    let full_size = backdrop.render(graph, pass_name, seen.view.size, draws)?;
    let half_size = backdrop.render(graph, pass_name, shrunk(seen.view.size, 2), coarse)?;

    let composite = Composite {
        view: seen.view,
        visibility: seen.visibility.read(),
        light: light.radiance.write(),
        has_full_size: full_size.is_some(),
        has_half_size: half_size.is_some(),
        full_size: full_size.as_ref().map(Image::sampled).unwrap_or_default(),
        half_size: half_size.as_ref().map(Image::sampled).unwrap_or_default(),
    };
    Ok(graph.compute("composite", Over::grid(seen.view.size), &composite)?)
}

impl Backdrop<'_> {
    /// `None` if there is nothing to draw.
    fn render(&self, graph: &mut Graph, name: &'static str, size: [u32; 2], draws: Draws) -> Result<Option<Image>> {
        if draws.fires.is_none() && draws.plumes.is_none() {
            return Ok(None);
        }
        let image = graph.image("overlay", WorkFormat::Color, size)?;
        graph.render(name, Target::Blended(&image), |rendering| {
            if let Some(fires) = draws.fires {
                self.add_fires(rendering, fires)?;
            }
            if let Some(plumes) = draws.plumes {
                self.add_plumes(rendering, plumes)?;
            }
            Ok(())
        })?;
        Ok(Some(image))
    }

    fn add_fires(&self, rendering: &mut Rendering, fires: FireDraw) -> gleaner_gpu::Result<()> {
        let pass = Fires {
            view: self.seen.view,
            daylight: self.shading.daylight,
            visibility: self.seen.visibility.read(),
            fires: fires.poses.poses,
            drawn: fires.drawn.buffer().read(),
        };
        rendering.draw_indirect(fires.drawn.command(), &pass)
    }

    fn add_plumes(&self, rendering: &mut Rendering, plumes: PlumeDraw) -> gleaner_gpu::Result<()> {
        let settings = self.request.settings.plumes.held();
        let parameters = Plumes {
            view: self.seen.view,
            daylight: self.shading.daylight,
            visibility: self.seen.visibility.read(),
            scene_light: self.light.radiance.sampled(),
            nozzles: plumes.nozzles.poses,
            jets: plumes.nozzles.jets,
            verdicts: plumes.verdicts.read(),
            drawn: plumes.sorted.drawn.read(),
            shrink: settings.half_resolution.into(),
            near_steps: settings.near_steps,
            haze: settings.haze,
            skip_empty: settings.skip_empty,
            early_exit: settings.early_exit,
            clip_to_depth: settings.clip_to_depth,
            octaves: settings.octaves,
            baked_noise: settings.baked_noise,
            noise_volume: plumes.nozzles.noise.sampled(),
        };
        let pass = Recompiled { parameters, code: self.request.hooks.plumes.code() };
        rendering.draw_indirect(&plumes.sorted.command, &pass)
    }
}
