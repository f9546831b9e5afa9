//! Where the mips that are resident lie: in images of a bindless array, or in a buffer on a device that has none.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Weak};

use gleaner_assets::MipFormat;
use gleaner_gpu::{Graph, Image, Mip, Pipelines, Sampler, SamplerOptions, TexelFormat, TextureShape, TextureTable};

use super::UPLOAD;
use super::pool::Pool;
use crate::error::Result;

/// One image's mips, from some level down.
pub(super) enum Texels {
    Image(Image),
    Buffered(Range<usize>),
}

/// What is uploaded of an image.
pub(super) struct NewMips {
    /// Of the first.
    pub size: [u32; 2],
    pub format: MipFormat,
    pub is_srgb: bool,
    pub mips: Vec<Vec<u8>>,
}

/// An index of the bindless array that is out of use.
struct Freed {
    index: u32,
    /// The last frame that could read it keeps this alive.
    in_flight: Weak<()>,
}

pub(super) struct TexelStore {
    pub table: TextureTable,
    /// Empty on a bindless device.
    pub pool: Pool,
    samplers: HashMap<SamplerOptions, Sampler>,
    /// Indices that have been handed out at some time.
    index_count: u32,
    /// The oldest is first.
    freed: VecDeque<Freed>,
    /// What has gone out of use since the last upload, and lives until the frames in flight have ended.
    retired: Vec<Image>,
    in_flight: Arc<()>,
}

impl TexelStore {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        Ok(Self {
            table: TextureTable::new(pipelines)?,
            pool: Pool::new("texels"),
            samplers: HashMap::new(),
            index_count: 0,
            freed: VecDeque::new(),
            retired: Vec::new(),
            in_flight: Arc::default(),
        })
    }

    /// Nothing if they belong in the pool, which has no room and may not grow.
    pub fn insert(&mut self, graph: &mut Graph, new: &NewMips, may_grow: bool) -> Result<Option<Texels>> {
        if !graph.device().capabilities().bindless {
            return Ok(self.pool.insert(buffered_words(&new.mips), may_grow).map(Texels::Buffered));
        }
        let format = match new.format {
            MipFormat::Rgba => TexelFormat::Rgba,
            MipFormat::Bc3 => TexelFormat::Bc3,
            MipFormat::Bc7 => TexelFormat::Bc7,
        };
        let image = Image::texture(graph.device(), TextureShape { size: new.size, format, srgb: new.is_srgb })?;
        graph.fill_image(UPLOAD, &image, |add_mip| {
            (0..).zip(&new.mips).try_for_each(|(level, bytes)| add_mip(Mip { level, bytes }))
        })?;
        Ok(Some(Texels::Image(image)))
    }

    /// Each of its places must have been given up.
    pub fn remove(&mut self, texels: Texels) {
        match texels {
            Texels::Image(image) => self.retired.push(image),
            Texels::Buffered(range) => self.pool.free(range),
        }
    }

    /// What shaders find `texels` by, to filter them so. Nothing if the bindless array is full.
    pub fn take_place(&mut self, graph: &Graph, texels: &Texels, options: SamplerOptions) -> Result<Option<u32>> {
        let image = match texels {
            Texels::Buffered(range) => return Ok(Some(range.start as u32)),
            Texels::Image(image) => image,
        };
        let index = match self.freed.pop_front_if(|freed| freed.in_flight.strong_count() == 0) {
            Some(freed) => freed.index,
            None if self.index_count == graph.device().capabilities().most_textures => return Ok(None),
            None => {
                self.index_count += 1;
                self.index_count - 1
            }
        };
        let sampler = match self.samplers.entry(options) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Sampler::new(graph.device(), options)?),
        };
        self.table.set(index, image, sampler);
        Ok(Some(index))
    }

    pub fn give_up_place(&mut self, texels: &Texels, place: u32) {
        if let Texels::Image(_) = texels {
            self.freed.push_back(Freed { index: place, in_flight: Arc::downgrade(&self.in_flight) });
        }
    }

    /// If the GPU `is_idle`, what has gone out of use is freed at once.
    pub fn upload(&mut self, graph: &mut Graph, is_idle: bool) -> Result<()> {
        if !self.retired.is_empty() || Arc::weak_count(&self.in_flight) > 0 {
            let gone = (std::mem::take(&mut self.retired), std::mem::take(&mut self.in_flight));
            if !is_idle {
                graph.keep(gone);
            }
        }
        self.pool.upload(graph)
    }
}

/// As `texel_buffer.glsl` reads them.
fn buffered_words(mips: &[Vec<u8>]) -> Vec<u32> {
    let mut words = Vec::with_capacity(mips.iter().map(|mip| 1 + mip.len() / 4).sum());
    words.resize(mips.len(), 0);
    for (level, mip) in mips.iter().enumerate() {
        words[level] = words.len() as u32;
        words.extend(mip.as_chunks().0.iter().map(|&texel| u32::from_le_bytes(texel)));
    }
    words
}
