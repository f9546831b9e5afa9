//! Terrain: what shading needs of it besides its triangles, which are drawn like any others.

use glam::{DVec2, Vec3Swizzles};
use gleaner_gpu::{Buffer, Graph, Over, Span};
use gleaner_shaders::terrain::{GroundLook, MountainShadows, ShadeMountains};
use gleaner_world::{Ground, Sun, World};

use crate::error::Result;
use crate::request::Request;
use crate::residency::UPLOAD;

/// The edges of the layers stray up and down by this share of the terrain's height.
const RAGGED_SHARE: f32 = 0.07;
/// A far shadow fades over this share of a cell's side, in height.
const SOFTNESS_SHARE: f64 = 0.3;

/// The colours of the world's terrain.
pub(crate) fn look(world: &World) -> GroundLook {
    let mut look = GroundLook::default();
    if let Some(ground) = world.ground() {
        for (place, &layer) in look.layers.iter_mut().zip(&ground.layers) {
            *place = layer;
            look.layer_count += 1;
        }
        look.ragged_metres = (RAGGED_SHARE * (ground.range[1] - ground.range[0])).max(0.1);
    }
    look
}

struct Uploaded {
    heights: Buffer<f32>,
    shadow_heights: Buffer<f32>,
    /// Which they were found for.
    sun: Option<Sun>,
}

/// The shadows of one world's mountains, which change only with the sun.
#[derive(Default)]
pub(crate) struct Mountains(Option<Uploaded>);

impl Uploaded {
    fn new(graph: &mut Graph, ground: &Ground) -> Result<Self> {
        let heights = Buffer::new(graph.device(), "heights of the terrain", ground.heights.len())?;
        graph.upload(UPLOAD, &heights, &[Span { first: 0, values: &ground.heights }])?;
        let shadow_heights = Buffer::new(graph.device(), "mountains' shadows", ground.heights.len())?;
        Ok(Self { heights, shadow_heights, sun: None })
    }
}

impl Mountains {
    /// Finds them again if the sun has moved.
    pub fn shadows(&mut self, graph: &mut Graph, request: &Request) -> Result<MountainShadows> {
        let Some(ground) = request.world.ground() else { return Ok(MountainShadows::default()) };
        let uploaded = match &mut self.0 {
            Some(uploaded) => uploaded,
            empty => empty.insert(Uploaded::new(graph, ground)?),
        };
        let cell_size = 2.0 * ground.half_extent / (ground.size - 1).as_dvec2();
        let sun = request.world.key_light();
        if uploaded.sun.replace(sun) != Some(sun) {
            let stride = cell_size.min_element();
            let heading = DVec2::from_angle(sun.azimuth_degrees.to_radians().into());
            let pass = ShadeMountains {
                heights: uploaded.heights.read(),
                size: ground.size.into(),
                step: (heading * stride / cell_size).as_vec2().into(),
                rise: stride as f32 * sun.elevation_degrees.clamp(0.1, 89.0).to_radians().tan(),
                highest: ground.range[1],
                shadow_heights: uploaded.shadow_heights.write(),
            };
            graph.compute("shadows", Over::grid(pass.size), &pass)?;
        }
        Ok(MountainShadows {
            enabled: true,
            heights: uploaded.shadow_heights.read(),
            size: ground.size.into(),
            eye: ((request.camera.eye.xz() + ground.half_extent) / cell_size).as_vec2().into(),
            cells_per_metre: cell_size.recip().as_vec2().into(),
            softness: (SOFTNESS_SHARE * cell_size.max_element()) as f32,
        })
    }
}
