//! The cooked models on the GPU: each distinct one once, in one buffer, for as long as the world has it.
//!
//! A freed range may be overwritten at once, because each frame's uploads wait for the frame before.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_gpu::{Graph, GrowingBuffer, In, Span};
use gleaner_layout::{self as layout, MaterialRecord, Part, words_of};
use range_alloc::RangeAllocator;

use super::UPLOAD;
use super::textures::Textures;
use crate::error::{RenderError, Result};

/// 4 GiB.
const MOST_WORDS: usize = 1 << 30;

struct Resident {
    model: Arc<Model>,
    words: Range<usize>,
    /// Of all its materials together.
    material_flags: u32,
}

/// A model that has been given a place, and is still to be uploaded.
struct Arrival<'a> {
    model: &'a Model,
    first_word: usize,
    head: LinkedHead,
}

/// A model's words up to the end of its parts, changed to name the renderer's textures and models.
struct LinkedHead {
    words: Vec<u32>,
    material_flags: u32,
}

pub(crate) struct Geometry {
    buffer: GrowingBuffer<u32>,
    space: RangeAllocator<usize>,
    /// By digest.
    resident: HashMap<u128, Resident>,
}

impl Default for Geometry {
    fn default() -> Self {
        Self { buffer: GrowingBuffer::new("geometry"), space: RangeAllocator::new(0..4), resident: HashMap::new() }
    }
}

impl Geometry {
    /// Uploads those of `wanted` that are new, and frees all others.
    pub(super) fn hold(&mut self, graph: &mut Graph, textures: &mut Textures, wanted: &[&Arc<Model>]) -> Result<()> {
        // Parts come first, so that they have their places when their assemblies are linked.
        let wanted: Vec<&Arc<Model>> =
            wanted.iter().flat_map(|model| model.parts()).chain(wanted.iter().copied()).collect();
        let gone = self.make_room(&wanted)?;
        let mut arrivals = Vec::new();
        for model in wanted {
            if !self.resident.contains_key(&model.digest()) {
                arrivals.push(self.admit(model, textures));
            }
        }
        // After the new ones have taken theirs, so that a texture that both use stays.
        for texture in gone.iter().flat_map(|gone| gone.model.textures()) {
            textures.release(texture);
        }
        let buffer = self.buffer.reserve(graph, UPLOAD, self.capacity())?;
        let spans: Vec<Span<u32>> = arrivals.iter().flat_map(Arrival::spans).collect();
        graph.upload(UPLOAD, &buffer, &spans)?;
        Ok(())
    }

    pub(super) fn read(&self) -> In<u32> {
        self.buffer.read()
    }

    /// In words, of a model that is held.
    pub fn offset(&self, model: &Model) -> u32 {
        self.resident[&model.digest()].words.start as u32
    }

    /// Of all materials together.
    pub(super) fn material_flags(&self) -> u32 {
        self.resident.values().fold(0, |flags, resident| flags | resident.material_flags)
    }

    fn capacity(&self) -> usize {
        self.space.initial_range().end
    }

    /// Returns the models that it has let go of.
    fn make_room(&mut self, wanted: &[&Arc<Model>]) -> Result<Vec<Resident>> {
        let words_by_digest: HashMap<u128, usize> =
            wanted.iter().map(|model| (model.digest(), model.words().len())).collect();
        let needed: usize = words_by_digest.values().sum();
        if needed >= MOST_WORDS {
            return Err(RenderError::Unsupported("the cooked models exceed 4 GiB".into()));
        }
        // A buffer that is mostly empty is made anew, which gives its memory back.
        let starts_anew = needed * 4 < self.capacity();
        let unwanted = self.resident.extract_if(|digest, _| starts_anew || !words_by_digest.contains_key(digest));
        let gone: Vec<Resident> = unwanted.map(|(_, resident)| resident).collect();
        for resident in &gone {
            self.space.free_range(resident.words.clone());
        }
        if starts_anew {
            *self = Self::default();
        }
        self.space.grow_to(self.capacity().max(needed));
        Ok(gone)
    }

    fn admit<'a>(&mut self, model: &'a Arc<Model>, textures: &mut Textures) -> Arrival<'a> {
        let words = self.allocate(model.words().len());
        let head = self.linked_head(model, textures);
        let first_word = words.start;
        let resident = Resident { model: model.clone(), words, material_flags: head.material_flags };
        self.resident.insert(model.digest(), resident);
        Arrival { model, first_word, head }
    }

    fn allocate(&mut self, words: usize) -> Range<usize> {
        loop {
            match self.space.allocate_range(words) {
                Ok(range) => return range,
                Err(_) => self.space.grow_to(self.capacity() + words),
            }
        }
    }

    fn linked_head(&self, model: &Model, textures: &mut Textures) -> LinkedHead {
        let header = model.header();
        let parts_start = header.parts as usize;
        let mut words = model.words()[..parts_start + header.part_count as usize * words_of::<Part>()].to_vec();
        for part in bytemuck::cast_slice_mut::<u32, Part>(&mut words[parts_start..]) {
            part.model = self.offset(&model.parts()[part.model as usize]);
        }
        let materials: &mut [MaterialRecord] =
            bytemuck::cast_slice_mut(&mut words[header.materials as usize..parts_start]);
        let indices: Vec<u32> = model.textures().iter().map(|texture| textures.take(texture)).collect();
        for used in materials.iter_mut().flat_map(|material| &mut material.textures) {
            used.texture = indices.get(used.texture as usize).copied().unwrap_or(layout::NO_TEXTURE);
        }
        let material_flags = materials.iter().fold(0, |flags, material| flags | material.flags);
        LinkedHead { words, material_flags }
    }
}

impl Arrival<'_> {
    fn spans(&self) -> [Span<'_, u32>; 2] {
        let head = self.head.words.as_slice();
        [
            Span { first: self.first_word, values: head },
            Span { first: self.first_word + head.len(), values: &self.model.words()[head.len()..] },
        ]
    }
}
