//! The scene's textures on the GPU: bindless where the device can, or else the layers of one array.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use gleaner_assets::{self as assets, Texture};
use gleaner_gpu::{
    self as gpu, Graph, Image, Mip, Pipelines, Sampler, SamplerOptions, TexelFormat, TextureShape, TextureTable,
};
use gleaner_layout::TEXTURE_LAYER_SIZE;

use super::UPLOAD;
use crate::error::{RenderError, Result};

struct Held {
    /// What shaders know it by.
    index: u32,
    users: u32,
    is_uploaded: bool,
}

/// An index whose texture has no more users.
struct Freed {
    index: u32,
    /// The last frame that could read the texture keeps this alive.
    in_flight: Weak<()>,
}

/// Stands in for bindless textures.
struct Array {
    image: Image,
    layers: u32,
    _sampler: Sampler,
}

pub(super) struct Textures {
    pub table: TextureTable,
    held: HashMap<Texture, Held>,
    /// Indices that have been handed out at some time.
    index_count: u32,
    freed: Vec<Freed>,
    samplers: HashMap<SamplerOptions, Sampler>,
    images: HashMap<Arc<assets::Image>, Image>,
    array: Option<Array>,
}

impl Textures {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        Ok(Self {
            table: TextureTable::new(pipelines)?,
            held: HashMap::new(),
            index_count: 0,
            freed: Vec::new(),
            samplers: HashMap::new(),
            images: HashMap::new(),
            array: None,
        })
    }

    /// Adds a user. Returns the index that shaders know `texture` by, from the next [`upload`](Self::upload) on.
    pub fn take(&mut self, texture: &Texture) -> u32 {
        if let Some(held) = self.held.get_mut(texture) {
            held.users += 1;
            return held.index;
        }
        let index = self.unused_index();
        self.held.insert(texture.clone(), Held { index, users: 1, is_uploaded: false });
        index
    }

    pub fn release(&mut self, texture: &Texture) {
        if let Some(held) = self.held.get_mut(texture) {
            held.users -= 1;
        }
    }

    /// Uploads what is new, and frees what has no user.
    pub fn upload(&mut self, graph: &mut Graph) -> Result<()> {
        self.free_unused(graph);
        let capabilities = *graph.device().capabilities();
        if self.index_count > capabilities.most_textures {
            return Err(RenderError::Unsupported(format!(
                "the scene has {} textures; this device has room for {}",
                self.index_count, capabilities.most_textures
            )));
        }
        if capabilities.bindless {
            self.upload_bindless(graph)?;
        } else {
            self.upload_layers(graph)?;
        }
        for held in self.held.values_mut() {
            held.is_uploaded = true;
        }
        Ok(())
    }

    fn unused_index(&mut self) -> u32 {
        if let Some(place) = self.freed.iter().position(|freed| freed.in_flight.strong_count() == 0) {
            return self.freed.swap_remove(place).index;
        }
        self.index_count += 1;
        self.index_count - 1
    }

    fn free_unused(&mut self, graph: &mut Graph) {
        let in_flight = Arc::new(());
        for (_, held) in self.held.extract_if(|_, held| held.users == 0) {
            self.freed.push(Freed { index: held.index, in_flight: Arc::downgrade(&in_flight) });
        }
        graph.keep(in_flight);
        let used: HashSet<&Arc<assets::Image>> = self.held.keys().map(|texture| &texture.image).collect();
        for (_, image) in self.images.extract_if(|source, _| !used.contains(source)) {
            graph.keep(image);
        }
    }

    fn upload_bindless(&mut self, graph: &mut Graph) -> Result<()> {
        for (texture, held) in self.held.iter().filter(|(_, held)| !held.is_uploaded) {
            let image = match self.images.entry(texture.image.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(upload_image(graph, &texture.image)?),
            };
            let options = sampler_options(texture);
            let sampler = match self.samplers.entry(options) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Sampler::new(graph.device(), options)?),
            };
            self.table.set(held.index, image, sampler);
        }
        Ok(())
    }

    fn upload_layers(&mut self, graph: &mut Graph) -> Result<()> {
        let needed = self.held.values().map(|held| held.index + 1).max().unwrap_or(0);
        let suitable = self.array.as_ref().filter(|array| (needed..=needed * 4).contains(&array.layers));
        let is_new = suitable.is_none();
        let image = match suitable {
            Some(array) => array.image.clone(),
            None => self.replace_array(graph, needed)?,
        };
        graph.fill_image(UPLOAD, &image, |add_mip| {
            for (texture, held) in self.held.iter().filter(|(_, held)| is_new || !held.is_uploaded) {
                let resampled = texture.image.resampled(TEXTURE_LAYER_SIZE, texture.wrap, texture.nearest);
                for (level, texels) in (0..).zip(resampled.mips()) {
                    add_mip(Mip { layer: held.index, level, bytes: texels.as_flattened() })?;
                }
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Makes an empty array of at least `needed` layers.
    fn replace_array(&mut self, graph: &mut Graph, needed: u32) -> Result<Image> {
        let grown = self.array.as_ref().map_or(0, |array| array.layers * 3 / 2).min(needed * 3 / 2);
        let layers = grown.max(needed).min(graph.device().capabilities().most_textures);
        // With nothing to hold, it is there only to be bound.
        let side = if needed == 0 { 1 } else { TEXTURE_LAYER_SIZE };
        let shape =
            TextureShape { size: [side; 2], layers: Some(layers.max(1)), format: TexelFormat::Rgba, srgb: true };
        let image = Image::texture(graph.device(), shape)?;
        let sampler = Sampler::new(graph.device(), SamplerOptions { anisotropic: true, ..SamplerOptions::default() })?;
        self.table = TextureTable::new(graph.pipelines())?;
        self.table.set(0, &image, &sampler);
        graph.keep(self.array.replace(Array { image: image.clone(), layers, _sampler: sampler }));
        Ok(image)
    }
}

/// From the finest mip that the device can hold, and compressed if both the source and the device allow.
fn upload_image(graph: &mut Graph, source: &assets::Image) -> Result<Image> {
    let capabilities = *graph.device().capabilities();
    let fits = |&mip: &usize| source.size(mip).iter().all(|&side| side <= capabilities.longest_texture_side);
    let first_mip = (source.payload().first_mip..).find(fits).unwrap_or(0);
    let blocks_of = |mip: usize| source.blocks_of(mip).filter(|_| capabilities.block_compression);
    let format = match blocks_of(first_mip) {
        None => TexelFormat::Rgba,
        Some(_) if source.has_alpha() => TexelFormat::Bc3,
        Some(_) => TexelFormat::Bc7,
    };
    let shape = TextureShape { size: source.size(first_mip), layers: None, format, srgb: source.is_srgb() };
    let image = Image::texture(graph.device(), shape)?;
    graph.fill_image(UPLOAD, &image, |add_mip| {
        for (level, texels) in (0..).zip(&source.mips()[first_mip..]) {
            let blocks = blocks_of(first_mip + level as usize).filter(|_| format != TexelFormat::Rgba);
            add_mip(Mip { layer: 0, level, bytes: blocks.unwrap_or(texels.as_flattened()) })?;
        }
        Ok(())
    })?;
    Ok(image)
}

fn sampler_options(texture: &Texture) -> SamplerOptions {
    let wrap = texture.wrap.map(|wrap| match wrap {
        assets::Wrap::Repeat => gpu::Wrap::Repeat,
        assets::Wrap::Clamp => gpu::Wrap::Clamp,
        assets::Wrap::Mirror => gpu::Wrap::Mirror,
    });
    SamplerOptions { wrap, nearest: texture.nearest, anisotropic: !texture.nearest }
}
