//! The GPU's copy of the image that surrounds the world.

use std::sync::Arc;

use gleaner_assets::EnvironmentMap;
use gleaner_gpu::{Buffer, Graph, Span};
use gleaner_shaders::lighting::EnvironmentImage;
use gleaner_world::World;

use crate::error::Result;
use crate::residency::UPLOAD;

/// What lasts from frame to frame. It serves one world.
#[derive(Default)]
pub(crate) struct EnvironmentCopy {
    uploaded: Option<Uploaded>,
}

struct Uploaded {
    map: Arc<EnvironmentMap>,
    texels: Buffer<u32>,
}

impl EnvironmentCopy {
    /// Uploads the world's environment if that is new.
    pub fn update(&mut self, graph: &mut Graph, world: &World) -> Result<EnvironmentImage> {
        self.uploaded.take_if(|old| !world.environment().is_some_and(|map| Arc::ptr_eq(map, &old.map)));
        let Some(map) = world.environment() else { return Ok(EnvironmentImage::default()) };
        let uploaded = match &mut self.uploaded {
            Some(uploaded) => uploaded,
            empty => {
                let texels = Buffer::new(graph.device(), "environment", map.texels.len())?;
                graph.upload(UPLOAD, &texels, &[Span { first: 0, values: &map.texels }])?;
                empty.insert(Uploaded { map: map.clone(), texels })
            }
        };
        Ok(EnvironmentImage { enabled: true, texels: uploaded.texels.read(), levels: map.levels })
    }
}
