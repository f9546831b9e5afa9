//! The triangles that the compute rasteriser leaves to the hardware, in the form that the device draws best.

use gleaner_gpu::{Buffer, Consumer, Graph, List, ListSize, OpenList};
use gleaner_layout::LargeTriangles;

use super::sizes::{ListScale, ONE_WORKGROUP_EACH};
use crate::error::Result;
use crate::settings::Raster;

/// From frame to frame. Only the list that is used takes memory.
pub(super) struct Leftovers {
    masks: List<LargeTriangles>,
    indices: List<[u32; 3]>,
}

/// In one frame.
#[derive(Clone)]
pub(super) enum OpenLeftovers {
    /// For a mesh shader.
    Masks(OpenList<LargeTriangles>),
    /// For an indexed draw.
    Indexed { indices: OpenList<[u32; 3]>, payloads: Buffer<u32> },
}

impl Leftovers {
    /// `contents` names them in the message when there are too many.
    pub fn new(scale: ListScale, contents: &'static str) -> Self {
        const NAME: &str = "large triangles";
        Self {
            masks: List::new(NAME, scale.apply(ListSize { contents, initial: 1 << 17, limit: 31_000_000 })),
            indices: List::new(NAME, scale.apply(ListSize { contents, initial: 1 << 18, limit: 64_000_000 })),
        }
    }

    pub fn open(&mut self, graph: &mut Graph, raster: Raster) -> Result<OpenLeftovers> {
        let device = graph.device();
        if raster == Raster::Mesh || (device.info().mesh_shaders && device.profile().prefers_mesh_shaders) {
            return Ok(OpenLeftovers::Masks(self.masks.open(graph, ONE_WORKGROUP_EACH)?));
        }
        let indices = self.indices.open(graph, Consumer::Triangles)?;
        let payloads = graph.buffer("large triangles", indices.capacity() as usize)?;
        Ok(OpenLeftovers::Indexed { indices, payloads })
    }
}

impl OpenLeftovers {
    /// An empty list in the same memory.
    pub fn restarted(&self, graph: &mut Graph) -> Result<Self> {
        Ok(match self {
            Self::Masks(masks) => Self::Masks(masks.restarted(graph)?),
            Self::Indexed { indices, payloads } => {
                Self::Indexed { indices: indices.restarted(graph)?, payloads: payloads.clone() }
            }
        })
    }
}
