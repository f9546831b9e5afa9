//! The textures that shaders choose among by an index.

use std::sync::Arc;

use crate::descriptors::{DescriptorSet, Place};
use crate::error::Result;
use crate::image::Image;
use crate::pipelines::Pipelines;
use crate::sampler::Sampler;

/// A handle to a bindless array, which stays empty where the device has none.
///
/// A pass declares the table as a whole, so the graph cannot know which entries it reads. Whoever takes an image or a
/// sampler out of use must hand it to [`Graph::keep`](crate::Graph::keep), and not fill its entry again before the
/// graph has let go of it.
#[derive(Clone)]
pub struct TextureTable(pub(crate) Arc<DescriptorSet>);

impl TextureTable {
    /// An empty one.
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        Ok(Self(Arc::new(DescriptorSet::new(&pipelines.texture_layout)?)))
    }

    /// Fills an entry that no frame in flight reads.
    pub fn set(&self, index: u32, image: &Image, sampler: &Sampler) {
        self.0.set_image(Place { binding: 0, index }, image, sampler);
    }
}
