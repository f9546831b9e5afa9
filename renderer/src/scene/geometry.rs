//! The cooked models on the GPU: each distinct one once, in one buffer, for as long as the world has it.
//!
//! A freed range may be overwritten at once, because each frame's uploads wait for the frame before.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_layout::{self as layout, MaterialRecord, Part, words_of};
use range_alloc::RangeAllocator;

use super::growing::Growing;
use super::textures::Textures;
use crate::gpu::Commands;
use crate::{RenderError, Result};

struct Resident {
    model: Arc<Model>,
    words: Range<usize>,
    /// Of all its materials together.
    flags: u32,
}

pub(super) struct Geometry {
    pub buffer: Growing,
    space: RangeAllocator<usize>,
    /// By digest.
    resident: HashMap<u128, Resident>,
}

impl Default for Geometry {
    fn default() -> Self {
        Self { buffer: Growing::default(), space: RangeAllocator::new(0..4), resident: HashMap::new() }
    }
}

impl Geometry {
    /// Uploads those of `wanted` that are new, and frees all others.
    pub fn hold(&mut self, commands: &mut Commands, textures: &mut Textures, wanted: &[&Arc<Model>]) -> Result<()> {
        // Parts come first, so that they have their places when their assemblies are uploaded.
        let wanted: Vec<&Arc<Model>> =
            wanted.iter().flat_map(|model| model.parts()).chain(wanted.iter().copied()).collect();
        let by_digest: HashMap<u128, usize> =
            wanted.iter().map(|model| (model.digest(), model.words().len())).collect();
        let needed: usize = by_digest.values().sum();
        if needed >= layout::NOT_DRAWN as usize / 2 {
            return Err(RenderError::Unsupported("the cooked models exceed 4 GiB".into()));
        }
        // A buffer that is mostly empty is made anew, which gives its memory back.
        let shrink = needed * 4 < self.space.initial_range().end;
        let gone: Vec<Resident> = self
            .resident
            .extract_if(|digest, _| shrink || !by_digest.contains_key(digest))
            .map(|(_, gone)| gone)
            .collect();
        gone.iter().for_each(|gone| self.space.free_range(gone.words.clone()));
        if shrink {
            commands.retire(std::mem::take(self).buffer);
        }
        let end = self.space.initial_range().end;
        self.space.grow_to(end.max(needed));
        let mut new = Vec::new();
        for model in wanted {
            if !self.resident.contains_key(&model.digest()) {
                let (words, (head, flags)) = (self.allocate(model.words().len()), self.linked_head(model, textures));
                new.push((words.start, head, model));
                self.resident.insert(model.digest(), Resident { model: model.clone(), words, flags });
            }
        }
        // After the new ones have taken theirs, so that a texture that both use stays.
        gone.iter().flat_map(|gone| gone.model.textures()).for_each(|texture| textures.release(texture));
        let buffer = self.buffer.reserve(commands, self.space.initial_range().end * 4)?;
        for (start, head, model) in new {
            commands.upload_all(buffer, start as u64 * 4, bytemuck::cast_slice(&head))?;
            commands.upload_all(
                buffer,
                (start + head.len()) as u64 * 4,
                bytemuck::cast_slice(&model.words()[head.len()..]),
            )?;
        }
        Ok(())
    }

    fn allocate(&mut self, words: usize) -> Range<usize> {
        loop {
            match self.space.allocate_range(words) {
                Ok(range) => return range,
                Err(_) => self.space.grow_to(self.space.initial_range().end + words),
            }
        }
    }

    /// Of a model that is held.
    pub fn offset(&self, model: &Model) -> u32 {
        self.resident[&model.digest()].words.start as u32
    }

    /// Of all materials together.
    pub fn flags(&self) -> u32 {
        self.resident.values().fold(0, |flags, resident| flags | resident.flags)
    }

    /// The model's words up to the end of its parts, which now name the renderer's textures and models; and its
    /// materials' flags together.
    fn linked_head(&self, model: &Model, textures: &mut Textures) -> (Vec<u32>, u32) {
        let header = model.header();
        let mut head =
            model.words()[..header.parts as usize + header.part_count as usize * words_of::<Part>()].to_vec();
        for part in bytemuck::cast_slice_mut::<u32, Part>(&mut head[header.parts as usize..]) {
            part.model = self.offset(&model.parts()[part.model as usize]);
        }
        let materials: &mut [MaterialRecord] =
            bytemuck::cast_slice_mut(&mut head[header.materials as usize..header.parts as usize]);
        let indices: Vec<u32> = model.textures().iter().map(|texture| textures.take(texture)).collect();
        for slot in materials.iter_mut().flat_map(|material| &mut material.textures) {
            slot.texture = indices.get(slot.texture as usize).copied().unwrap_or(layout::NO_TEXTURE);
        }
        let flags = materials.iter().fold(0, |flags, material| flags | material.flags);
        (head, flags)
    }
}
