//! The scene's textures on the GPU: bindless where the device can, or else the layers of one array.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use gleaner_assets::{self as assets, Texture, Wrap};
use gleaner_layout::TEXTURE_LAYER_SIZE;

use crate::gpu::{Commands, DescriptorSet, Image, Pipelines, Sampler};
use crate::{RenderError, Result};

pub(crate) struct Textures {
    pub set: DescriptorSet,
    indices: HashMap<Texture, u32>,
    /// In the order of their indices. The first `uploaded` are on the GPU.
    textures: Vec<Texture>,
    uploaded: usize,
    samplers: HashMap<([Wrap; 2], bool), Sampler>,
    images: HashMap<Arc<assets::Image>, Image>,
    /// The array and how many layers it has.
    array: Option<(Image, u32)>,
}

impl Textures {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        let (indices, samplers, images) = Default::default();
        Ok(Self {
            set: pipelines.texture_set()?,
            indices,
            textures: Vec::new(),
            uploaded: 0,
            samplers,
            images,
            array: None,
        })
    }

    /// The index that shaders know `texture` by, from the next [`upload`](Self::upload) on.
    pub fn index(&mut self, texture: &Texture) -> u32 {
        *self.indices.entry(texture.clone()).or_insert_with(|| {
            self.textures.push(texture.clone());
            self.textures.len() as u32 - 1
        })
    }

    pub fn is_empty(&self) -> bool {
        self.textures.is_empty()
    }

    pub fn upload(&mut self, commands: &mut Commands, pipelines: &Pipelines) -> Result<()> {
        let (count, limit) = (self.textures.len(), pipelines.texture_limit);
        if count > limit as usize {
            return Err(RenderError::Unsupported(format!(
                "the scene has {count} textures; this device has room for {limit}"
            )));
        }
        if commands.device().adapter.bindless {
            self.upload_bindless(commands)?
        } else {
            self.upload_layers(commands, pipelines)?
        }
        self.uploaded = count;
        Ok(())
    }

    fn upload_bindless(&mut self, commands: &mut Commands) -> Result<()> {
        let device = commands.device().clone();
        for (index, Texture { image: source, wrap, nearest }) in self.textures.iter().enumerate().skip(self.uploaded) {
            let image = match self.images.entry(source.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let fits = |&mip: &usize| {
                        source.size(mip).iter().all(|&side| side <= device.adapter.limits.max_image_dimension2_d)
                    };
                    let first_mip = (0..).find(fits).unwrap_or(0);
                    let image = entry.insert(Image::new(&device, source.size(first_mip), None, source.is_srgb())?);
                    commands.upload_image(image, true, [(0, &**source, first_mip)].into_iter())?;
                    image
                }
            };
            let sampler = match self.samplers.entry((*wrap, *nearest)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Sampler::new(&device, *wrap, *nearest)?),
            };
            self.set.set_texture(index as u32, image, sampler);
        }
        Ok(())
    }

    fn upload_layers(&mut self, commands: &mut Commands, pipelines: &Pipelines) -> Result<()> {
        let needed = self.textures.len() as u32;
        let array = match &mut self.array {
            Some((array, layers)) if *layers >= needed => array,
            outgrown => {
                let layers =
                    outgrown.as_ref().map_or(1, |(_, layers)| layers * 3 / 2).max(needed).min(pipelines.texture_limit);
                // With nothing to hold, it is there only to be bound.
                let (side, layers) = if needed == 0 { (1, 0) } else { (TEXTURE_LAYER_SIZE, layers) };
                let array = Image::new(commands.device(), [side; 2], Some(layers.max(1)), true)?;
                let (set, sampler) =
                    (pipelines.texture_set()?, Sampler::new(commands.device(), [Wrap::Repeat; 2], false)?);
                set.set_texture(0, &array, &sampler);
                let old_sampler = self.samplers.insert(([Wrap::Repeat; 2], false), sampler);
                commands.retire((std::mem::replace(&mut self.set, set), outgrown.take(), old_sampler));
                self.uploaded = 0;
                &outgrown.insert((array, layers)).0
            }
        };
        let new = (0..).zip(&self.textures).skip(self.uploaded);
        let layers = new.map(|(layer, Texture { image, wrap, nearest })| {
            (layer, image.resampled(TEXTURE_LAYER_SIZE, *wrap, *nearest), 0)
        });
        commands.upload_image(array, self.uploaded == 0, layers)
    }
}
