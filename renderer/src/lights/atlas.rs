//! The atlas of the lights' shadow maps: who has a cube in it, and which faces must be drawn in this frame.

use gleaner_gpu::{Buffer, Graph, Over, Ticket};
use gleaner_layout::{CUBE_FACES, NO_SOURCE, SHADOWED_LIGHTS, ShadowCube};
use gleaner_shaders::lights::{AssignCubes, ClearFaces, LampCasting, RankBids, ShadowAtlas};

use super::casters::{CasterLists, DirtyFaces};
use super::clusters::Culled;
use super::{LightTickets, SHADOW_PASS};
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::visibility::ListScale;

const FACES: usize = (SHADOWED_LIGHTS * CUBE_FACES) as usize;
/// A face's side is a quarter of that of one of the sun's maps, within these. The largest atlas takes 96 MiB.
const SHORTEST_SIDE: u32 = 64;
const LONGEST_SIDE: u32 = 512;

/// What every face depends on.
#[derive(Clone, Copy, PartialEq)]
struct Basis {
    residency_revision: u32,
    error_texels: f32,
    mipmaps: bool,
}

/// From frame to frame.
pub(super) struct Atlas {
    side: u32,
    texels: Buffer<f32>,
    cubes: Buffer<ShadowCube>,
    /// The signature of what each face holds.
    held: Buffer<u32>,
    basis: Option<Basis>,
    /// It is a part of every signature.
    epoch: u32,
    lists: CasterLists,
}

impl Atlas {
    /// The one that is `kept`, or a new one if the settings ask for another size.
    pub fn fitting<'a>(
        graph: &mut Graph,
        request: &Request,
        list_scale: ListScale,
        kept: &'a mut Option<Self>,
    ) -> Result<&'a mut Self> {
        let side = (request.settings.shadow_size / 4).clamp(SHORTEST_SIDE, LONGEST_SIDE);
        kept.take_if(|atlas| atlas.side != side);
        match kept {
            Some(atlas) => Ok(atlas),
            empty => Ok(empty.insert(Self::new(graph, side, list_scale)?)),
        }
    }

    fn new(graph: &mut Graph, side: u32, list_scale: ListScale) -> Result<Self> {
        let texels = Buffer::new(graph.device(), "shadow atlas", FACES * (side * side) as usize)?;
        let cubes = Buffer::new(graph.device(), "shadow cubes", SHADOWED_LIGHTS as usize)?;
        let held = Buffer::new(graph.device(), "held faces", FACES)?;
        graph.fill(SHADOW_PASS, &cubes, NO_SOURCE);
        graph.clear(SHADOW_PASS, &held);
        Ok(Self { side, texels, cubes, held, basis: None, epoch: 0, lists: CasterLists::new(list_scale) })
    }

    /// Makes every face stale.
    pub fn forget(&mut self) {
        self.basis = None;
    }

    /// Gives the most important of the `culled` lights their shadows.
    pub fn update(
        &mut self,
        graph: &mut Graph,
        request: &Request,
        scene: &GpuScene,
        culled: &Culled,
        tickets: &mut LightTickets,
    ) -> Result<ShadowAtlas> {
        let error_texels = request.settings.lod_error_pixels;
        tickets.shadowed = Some(self.assign_cubes(graph, request, culled)?);
        let casting = LampCasting { cubes: self.cubes.read(), side: self.side, error_texels };
        let casters = self.lists.open(graph, request, scene, casting.clone())?;
        let signatures = graph.buffer("faces' signatures", FACES)?;
        graph.clear(SHADOW_PASS, &signatures);
        casters.survey(graph, &signatures)?;

        let dirty = graph.buffer("dirty faces", SHADOWED_LIGHTS as usize)?;
        graph.clear(SHADOW_PASS, &dirty);
        let clear = ClearFaces {
            casting,
            signatures: signatures.read(),
            epoch: self.epoch_for(request, scene),
            held: self.held.write(),
            dirty: dirty.atomic(),
            texels: self.texels.as_words().write(),
        };
        graph.compute(SHADOW_PASS, Over::workgroups([CUBE_FACES, SHADOWED_LIGHTS]), &clear)?;
        tickets.shadow_triangles =
            Some(casters.draw(graph, &DirtyFaces { bits: dirty, texels: self.texels.as_words() })?);
        Ok(ShadowAtlas {
            texels: self.texels.read(),
            side: self.side,
            surface_error: error_texels / request.view.focal,
            is_jittered: request.temporal.is_some(),
        })
    }

    /// Returns the claim to how many are in use.
    fn assign_cubes(&self, graph: &mut Graph, request: &Request, culled: &Culled) -> Result<Ticket<u32>> {
        let ranked = graph.buffer("ranked bids", SHADOWED_LIGHTS as usize + 1)?;
        graph.clear(SHADOW_PASS, &ranked);
        let rank = RankBids { bids: culled.bids.entries(), ranked: ranked.write() };
        graph.compute(SHADOW_PASS, culled.bids.workgroups(), &rank)?;
        let shadowed = graph.counters("shadowed lights", 0)?;
        let assign = AssignCubes {
            view: request.view,
            ranked: ranked.read(),
            sources: culled.lights.write(),
            cubes: self.cubes.write(),
            shadowed: shadowed.buffer.write(),
        };
        graph.compute(SHADOW_PASS, Over::workgroups([1, 1]), &assign)?;
        Ok(shadowed.ticket)
    }

    fn epoch_for(&mut self, request: &Request, scene: &GpuScene) -> u32 {
        let settings = request.settings;
        let basis = Basis {
            residency_revision: scene.shadow_revision,
            error_texels: settings.lod_error_pixels,
            mipmaps: settings.mipmaps,
        };
        if self.basis.replace(basis) != Some(basis) || !settings.keep_shadows {
            self.epoch = self.epoch.wrapping_add(1);
        }
        self.epoch
    }
}
