//! The canopy map: how much of the sun the proxies take from what lies under them.

use glam::{DVec2, Vec3Swizzles};
use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::{BLOCK_PROXIES, CANOPY_LEVELS, CANOPY_SIDE, CanopyTexel};
use gleaner_shaders::far_field::{Canopy, MapCanopy, Proxies};
use gleaner_world::{Revision, Sun, WorldId};

use super::copy;
use crate::error::Result;
use crate::request::Request;

const PASS: &str = "shadows";
/// The map's middle follows the eye in steps of this many metres.
const ANCHOR_STEP: f64 = 128.0;
/// One level of proxies casts much the same shadow as the next, so the map follows them only every so many frames.
const LONGEST_DELAY_FRAMES: u32 = 30;

/// What the map must follow at once.
#[derive(PartialEq)]
struct Basis {
    world: WorldId,
    anchor: DVec2,
    sun: Sun,
    shown_looks: Vec<bool>,
}

struct Drawn {
    texels: Buffer<CanopyTexel>,
    basis: Basis,
    blocks: Revision,
    age_frames: u32,
}

/// What lasts from one of a camera's frames to the next.
#[derive(Default)]
pub(crate) struct CanopyMap(Option<Drawn>);

impl CanopyMap {
    /// Draws the map again, if it is out of date.
    pub fn update(&mut self, graph: &mut Graph, request: &Request, proxies: &Proxies) -> Result<Canopy> {
        let Request { world, camera, .. } = *request;
        let anchor = (camera.eye.xz() / ANCHOR_STEP).round() * ANCHOR_STEP;
        let eye = (camera.eye.xz() - anchor).as_vec2().into();
        let shown_looks = copy::ranges(world).into_iter().map(|range| range >= 0.0).collect();
        let basis = Basis { world: world.id(), anchor, sun: world.key_light(), shown_looks };
        let blocks = world.far_field().blocks.revision();
        let is_current = |drawn: &Drawn| {
            let may_wait = !request.is_settling && drawn.age_frames < LONGEST_DELAY_FRAMES;
            drawn.basis == basis && (drawn.blocks == blocks || may_wait)
        };
        let drawn = match self.0.take() {
            Some(drawn) if is_current(&drawn) => Drawn { age_frames: drawn.age_frames.saturating_add(1), ..drawn },
            old => {
                let length = (CANOPY_LEVELS * CANOPY_SIDE * CANOPY_SIDE) as usize;
                let texels = old.map_or_else(|| Buffer::new(graph.device(), "canopy", length), |old| Ok(old.texels))?;
                graph.clear(PASS, &texels);
                let pass = MapCanopy {
                    view: request.view,
                    far: proxies.clone(),
                    sun: basis.sun.direction().into(),
                    eye,
                    texels: texels.as_words().atomic(),
                };
                graph.compute(PASS, Over::items(proxies.block_count * BLOCK_PROXIES), &pass)?;
                Drawn { texels, basis, blocks, age_frames: 0 }
            }
        };
        Ok(Canopy { enabled: true, texels: self.0.insert(drawn).texels.read(), eye })
    }
}
