//! The world's textures on the GPU. Each distinct image is there once, from the finest mip that is needed.

use std::sync::Arc;

use gleaner_assets::{self as assets, CookedImage, CookedTexture, Encoding, FileError, MipFormat, mip_count, mip_size};
use gleaner_gpu::{self as gpu, Capabilities, Graph, Pipelines, SamplerOptions};
use gleaner_layout::{CUTOUT_TEXTURE, NEAREST_TEXTURE, NO_MIP, NO_TEXTURE, SRGB_TEXTURE, TextureRecord};
use gleaner_world::Column;
use rustc_hash::FxHashMap;

use super::texel_store::{NewMips, TexelStore, Texels};
use crate::error::Result;

/// What a driver adds to an image, roughly: it aligns the whole, and each mip and row.
const IMAGE_OVERHEAD_BYTES: u64 = 4096;

/// An image as this device holds it. Its mips count from the finest that is ever used.
#[derive(Clone)]
pub(super) struct DeviceImage {
    pub digest: u128,
    pub size: [u32; 2],
    source: Arc<CookedImage>,
    /// The source's mips that are too large.
    skipped_mips: u32,
    format: MipFormat,
}

impl DeviceImage {
    fn new(source: &Arc<CookedImage>, capabilities: &Capabilities) -> Self {
        let skipped_mips = source.finest_mip(capabilities.longest_texture_side);
        let has_blocks = capabilities.bindless && capabilities.block_compression;
        Self {
            digest: source.digest(),
            size: mip_size(source.facts().size, skipped_mips),
            source: source.clone(),
            skipped_mips,
            format: if has_blocks { source.format() } else { MipFormat::Rgba },
        }
    }

    /// On the GPU, from mip `first` down. It is 0 beyond the last.
    pub fn bytes(&self, first: u32) -> u64 {
        if first < mip_count(self.size) { self.format.bytes_from(self.size, first) + IMAGE_OVERHEAD_BYTES } else { 0 }
    }

    pub fn reading_bytes(&self, first: u32) -> u64 {
        self.source.reading_bytes(self.skipped_mips + first)
    }

    /// It belongs in a job.
    pub fn read(&self, first: u32) -> std::result::Result<NewMips, FileError> {
        Ok(NewMips {
            size: mip_size(self.size, first),
            format: self.format,
            is_srgb: self.source.facts().encoding != Encoding::Linear,
            mips: self.source.read(self.skipped_mips + first, self.format)?,
        })
    }
}

/// Which of an image's mips are there, and which can be.
#[derive(Clone, Copy)]
pub(super) struct MipState {
    /// Or `NO_MIP`.
    pub resident: u8,
    /// Finer ones are damaged.
    pub finest_readable: u8,
}

const ABSENT: MipState = MipState { resident: NO_MIP as u8, finest_readable: 0 };

/// Which images there are, by their indices among the wants. It is cheap to copy for a job.
#[derive(Clone, Default)]
pub(super) struct ImageCensus {
    pub images: Arc<Vec<Option<DeviceImage>>>,
    pub mips: Vec<MipState>,
}

/// An image with one way of filtering it.
struct HeldTexture {
    id: u32,
    sampler: SamplerOptions,
    users: u32,
}

#[derive(Default)]
struct HeldImage {
    textures: Vec<HeldTexture>,
    texels: Option<Texels>,
}

/// Of all the images.
#[derive(Clone, Copy, Default)]
pub(super) struct TextureSizes {
    pub whole_bytes: u64,
    pub resident_bytes: u64,
    pub textures: u32,
}

pub(super) struct Textures {
    pub store: TexelStore,
    /// By a texture's id.
    pub records: Column<TextureRecord>,
    pub sizes: TextureSizes,
    /// Counts the arrivals of images whose alpha shapes shadows.
    pub alpha_arrivals: u32,
    pub census: ImageCensus,
    capabilities: Capabilities,
    held: Vec<HeldImage>,
    index_by_digest: FxHashMap<u128, usize>,
    free_indices: Vec<usize>,
    free_ids: Vec<u32>,
    /// Images that may have mips, and textures that have no place yet.
    unplaced: Vec<usize>,
}

impl Textures {
    pub fn new(pipelines: &Pipelines, capabilities: Capabilities) -> Result<Self> {
        Ok(Self {
            store: TexelStore::new(pipelines)?,
            records: Column::default(),
            sizes: TextureSizes::default(),
            alpha_arrivals: 0,
            census: ImageCensus::default(),
            capabilities,
            held: Vec::new(),
            index_by_digest: FxHashMap::default(),
            free_indices: Vec::new(),
            free_ids: Vec::new(),
            unplaced: Vec::new(),
        })
    }

    /// Adds a user. Returns the id that shaders know `texture` by.
    pub fn hold(&mut self, texture: &CookedTexture) -> u32 {
        let image = DeviceImage::new(&texture.image, &self.capabilities);
        let index = self.index_by_digest.get(&image.digest).copied().unwrap_or_else(|| self.add_image(&image));
        let sampler = sampler_options(texture);
        if let Some(held) = self.held[index].textures.iter_mut().find(|held| held.sampler == sampler) {
            held.users += 1;
            return held.id;
        }
        let id = self.free_ids.pop().unwrap_or(self.records.values().len() as u32);
        self.records.grow_to(id as usize + 1, TextureRecord::default());
        self.records.set(id, absent_record(&image, texture.nearest, index));
        self.unplaced.push(index);
        self.held[index].textures.push(HeldTexture { id, sampler, users: 1 });
        self.sizes.textures += 1;
        id
    }

    /// Takes a user away, and frees the texture with its last, and the image with its last texture.
    pub fn release(&mut self, id: u32) {
        let record = self.records.values()[id as usize];
        let index = record.image as usize;
        let held = &mut self.held[index];
        let Some(texture) = held.textures.iter_mut().find(|texture| texture.id == id) else { return };
        texture.users -= 1;
        if texture.users > 0 {
            return;
        }
        held.textures.retain(|texture| texture.id != id);
        if let Some(texels) = held.texels.as_ref().filter(|_| record.place != NO_TEXTURE) {
            self.store.give_up_place(texels, record.place);
        }
        self.free_ids.push(id);
        self.sizes.textures -= 1;
        if held.textures.is_empty()
            && let Some(image) = self.census.images[index].clone()
        {
            self.evict(image.digest);
            self.sizes.whole_bytes -= image.bytes(0);
            self.index_by_digest.remove(&image.digest);
            Arc::make_mut(&mut self.census.images)[index] = None;
            self.free_indices.push(index);
        }
    }

    /// Nothing if the image is not held.
    pub fn state(&self, digest: u128) -> Option<MipState> {
        self.index_by_digest.get(&digest).map(|&index| self.census.mips[index])
    }

    /// Puts mips from `first` down in place of those that an image has, if it is still held.
    pub fn arrive(
        &mut self,
        graph: &mut Graph,
        image: &DeviceImage,
        first: u32,
        new: &NewMips,
        may_grow: bool,
    ) -> Result<()> {
        let Some(&index) = self.index_by_digest.get(&image.digest) else { return Ok(()) };
        self.evict(image.digest);
        let Some(texels) = self.store.insert(graph, new, may_grow)? else { return Ok(()) };
        self.held[index].texels = Some(texels);
        self.census.mips[index].resident = first as u8;
        self.sizes.resident_bytes += image.bytes(first);
        self.alpha_arrivals = self.alpha_arrivals.wrapping_add(image.source.facts().has_alpha.into());
        self.unplaced.push(index);
        Ok(())
    }

    /// Gives shaders the way to the mips that have arrived. If the GPU `is_idle`, those that have gone are freed at once.
    pub fn upload(&mut self, graph: &mut Graph, is_idle: bool) -> Result<()> {
        self.store.upload(graph, is_idle)?;
        for index in std::mem::take(&mut self.unplaced) {
            let HeldImage { textures, texels: Some(texels) } = &self.held[index] else { continue };
            for texture in textures {
                let record = self.records.values()[texture.id as usize];
                if record.place == NO_TEXTURE
                    && let Some(place) = self.store.take_place(graph, texels, texture.sampler)?
                {
                    let state = record.state & !NO_MIP | u32::from(self.census.mips[index].resident);
                    self.records.set(texture.id, TextureRecord { place, state, ..record });
                }
            }
        }
        Ok(())
    }

    /// Frees all of an image's mips.
    pub fn evict(&mut self, digest: u128) {
        let Some(&index) = self.index_by_digest.get(&digest) else { return };
        let Some(texels) = self.held[index].texels.take() else { return };
        for texture in &self.held[index].textures {
            let record = self.records.values()[texture.id as usize];
            if record.place != NO_TEXTURE {
                self.store.give_up_place(&texels, record.place);
            }
            self.records.set(texture.id, TextureRecord { place: NO_TEXTURE, state: record.state | NO_MIP, ..record });
        }
        self.store.remove(texels);
        let first = std::mem::replace(&mut self.census.mips[index].resident, ABSENT.resident);
        self.sizes.resident_bytes -= self.census.images[index].as_ref().map_or(0, |image| image.bytes(first.into()));
    }

    pub fn evict_all(&mut self) {
        for image in self.census.images.clone().iter().flatten() {
            self.evict(image.digest);
        }
    }

    /// The mips from `first` down could not be read, so only coarser ones are asked for from now on.
    pub fn note_damage(&mut self, digest: u128, first: u32) {
        if let Some(&index) = self.index_by_digest.get(&digest) {
            let finest = &mut self.census.mips[index].finest_readable;
            *finest = (*finest).max(first as u8 + 1);
        }
    }

    fn add_image(&mut self, image: &DeviceImage) -> usize {
        let images = Arc::make_mut(&mut self.census.images);
        let index = self.free_indices.pop().unwrap_or_else(|| {
            images.push(None);
            self.census.mips.push(ABSENT);
            self.held.push(HeldImage::default());
            images.len() - 1
        });
        images[index] = Some(image.clone());
        self.census.mips[index] = ABSENT;
        self.index_by_digest.insert(image.digest, index);
        self.sizes.whole_bytes += image.bytes(0);
        index
    }
}

fn absent_record(image: &DeviceImage, is_nearest: bool, index: usize) -> TextureRecord {
    let facts = image.source.facts();
    let flag = |flag: u32, holds: bool| if holds { flag } else { 0 };
    TextureRecord {
        place: NO_TEXTURE,
        size: image.size[0] | image.size[1] << 16,
        state: NO_MIP
            | flag(SRGB_TEXTURE, facts.encoding != Encoding::Linear)
            | flag(NEAREST_TEXTURE, is_nearest)
            | flag(CUTOUT_TEXTURE, matches!(facts.encoding, Encoding::Cutout(_))),
        mean: u32::from_le_bytes(facts.mean),
        image: index as u32,
    }
}

fn sampler_options(texture: &CookedTexture) -> SamplerOptions {
    let wrap = texture.wrap.map(|wrap| match wrap {
        assets::Wrap::Repeat => gpu::Wrap::Repeat,
        assets::Wrap::Clamp => gpu::Wrap::Clamp,
        assets::Wrap::Mirror => gpu::Wrap::Mirror,
    });
    SamplerOptions { wrap, nearest: texture.nearest, anisotropic: !texture.nearest }
}
