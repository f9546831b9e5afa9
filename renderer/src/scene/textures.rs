//! The scene's textures on the GPU: bindless where the device can, or else the layers of one array.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use gleaner_assets::{self as assets, Texture, Wrap};
use gleaner_layout::TEXTURE_LAYER_SIZE;

use crate::gpu::{Commands, DescriptorSet, Image, Pipelines, Sampler, Texels};
use crate::{RenderError, Result};

struct Held {
    index: u32,
    users: u32,
    uploaded: bool,
}

pub(crate) struct Textures {
    pub set: DescriptorSet,
    held: HashMap<Texture, Held>,
    /// Indices that have been handed out at some time.
    count: u32,
    /// Each is free once its token is gone, which the last frame that could read it holds.
    freed: Vec<(u32, Weak<()>)>,
    samplers: HashMap<([Wrap; 2], bool), Sampler>,
    images: HashMap<Arc<assets::Image>, Image>,
    /// The array and how many layers it has.
    array: Option<(Image, u32)>,
}

impl Textures {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        let (held, count, freed, samplers, images, array) = Default::default();
        Ok(Self { set: pipelines.texture_set()?, held, count, freed, samplers, images, array })
    }

    /// Adds a user. Returns the index that shaders know `texture` by, from the next [`upload`](Self::upload) on.
    pub fn take(&mut self, texture: &Texture) -> u32 {
        let held = self.held.entry(texture.clone()).or_insert_with(|| {
            let free = self.freed.iter().position(|(_, token)| token.strong_count() == 0);
            self.count += u32::from(free.is_none());
            Held {
                index: free.map_or(self.count - 1, |place| self.freed.swap_remove(place).0),
                users: 0,
                uploaded: false,
            }
        });
        held.users += 1;
        held.index
    }

    pub fn release(&mut self, texture: &Texture) {
        self.held.get_mut(texture).into_iter().for_each(|held| held.users -= 1);
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// Also frees what has no user.
    pub fn upload(&mut self, commands: &mut Commands, pipelines: &Pipelines) -> Result<()> {
        let token = Arc::new(());
        self.freed.extend(
            self.held.extract_if(|_, held| held.users == 0).map(|(_, held)| (held.index, Arc::downgrade(&token))),
        );
        let used: HashSet<&Arc<assets::Image>> = self.held.keys().map(|texture| &texture.image).collect();
        let unused: Vec<Image> =
            self.images.extract_if(|source, _| !used.contains(source)).map(|(_, image)| image).collect();
        commands.retire((token, unused));
        let (count, limit) = (self.count, pipelines.texture_limit);
        if count > limit {
            return Err(RenderError::Unsupported(format!(
                "the scene has {count} textures; this device has room for {limit}"
            )));
        }
        if commands.device().adapter.bindless {
            self.upload_bindless(commands)?
        } else {
            self.upload_layers(commands, pipelines)?
        }
        self.held.values_mut().for_each(|held| held.uploaded = true);
        Ok(())
    }

    fn upload_bindless(&mut self, commands: &mut Commands) -> Result<()> {
        let device = commands.device().clone();
        for (Texture { image: source, wrap, nearest }, held) in self.held.iter().filter(|(_, held)| !held.uploaded) {
            let image = match self.images.entry(source.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let fits = |&mip: &usize| {
                        source.size(mip).iter().all(|&side| side <= device.adapter.limits.max_image_dimension2_d)
                    };
                    let first_mip = (source.payload().first_mip..).find(fits).unwrap_or(0);
                    let texels = match source.blocks_of(first_mip).filter(|_| device.adapter.block_compression) {
                        None => Texels::Rgba,
                        Some(_) if source.has_alpha() => Texels::Bc3,
                        Some(_) => Texels::Bc7,
                    };
                    let image =
                        entry.insert(Image::new(&device, source.size(first_mip), None, texels, source.is_srgb())?);
                    commands.upload_image(image, true, [(0, &**source, first_mip)].into_iter())?;
                    image
                }
            };
            let sampler = match self.samplers.entry((*wrap, *nearest)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Sampler::new(&device, *wrap, *nearest)?),
            };
            self.set.set_texture([0, held.index], image, sampler);
        }
        Ok(())
    }

    fn upload_layers(&mut self, commands: &mut Commands, pipelines: &Pipelines) -> Result<()> {
        let needed = self.held.values().map(|held| held.index + 1).max().unwrap_or(0);
        let (array, fresh) = match &mut self.array {
            Some((array, layers)) if (needed..=needed * 4).contains(layers) => (&*array, false),
            unfit => {
                let grown = unfit.as_ref().map_or(0, |(_, layers)| layers * 3 / 2).min(needed * 3 / 2);
                let layers = grown.max(needed).min(pipelines.texture_limit);
                // With nothing to hold, it is there only to be bound.
                let side = if needed == 0 { 1 } else { TEXTURE_LAYER_SIZE };
                let array = Image::new(commands.device(), [side; 2], Some(layers.max(1)), Texels::Rgba, true)?;
                let (set, sampler) =
                    (pipelines.texture_set()?, Sampler::new(commands.device(), [Wrap::Repeat; 2], false)?);
                set.set_texture([0; 2], &array, &sampler);
                let old_sampler = self.samplers.insert(([Wrap::Repeat; 2], false), sampler);
                commands.retire((std::mem::replace(&mut self.set, set), unfit.take(), old_sampler));
                (&unfit.insert((array, layers)).0, true)
            }
        };
        let new = self.held.iter().filter(|(_, held)| fresh || !held.uploaded);
        let layers = new.map(|(Texture { image, wrap, nearest }, held)| {
            (held.index, image.resampled(TEXTURE_LAYER_SIZE, *wrap, *nearest), 0)
        });
        commands.upload_image(array, fresh, layers)
    }
}
