//! The world's mirror on the GPU. A frame uploads what changed and nothing else.

use std::ops::Range;

use bytemuck::Pod;
use gleaner_assets::Model;
use gleaner_layout::{self as layout, MaterialRecord, SceneBuffers, TreeLevel, words_of};
use gleaner_world::{Column, World};

use crate::gpu::{Buffer, Commands, Memory, Pipelines};
use crate::textures::Textures;
use crate::{RenderError, Result};

/// A buffer that keeps its contents as it grows.
#[derive(Default)]
struct Growing(Option<Buffer>);

impl Growing {
    fn reserve(&mut self, commands: &mut Commands, bytes: usize) -> Result<&Buffer> {
        let buffer = match self.0.take() {
            Some(buffer) if buffer.size >= bytes as u64 => buffer,
            None => Buffer::new(commands.device(), bytes as u64, Memory::GpuOnly)?,
            Some(old) => {
                let new = Buffer::new(commands.device(), (old.size * 5 / 4).max(bytes as u64), Memory::GpuOnly);
                if let Ok(new) = &new {
                    commands.copy(&old, new);
                    commands.barrier();
                }
                commands.retire(old);
                new?
            }
        };
        Ok(self.0.insert(buffer))
    }

    /// Uploads the column's changes, or all of it the first time. Returns how many bytes.
    fn mirror<T: Pod + PartialEq>(&mut self, commands: &mut Commands, column: &Column<T>) -> Result<u64> {
        let bytes: &[u8] = bytemuck::cast_slice(column.values());
        let fresh = self.0.is_none();
        let buffer = self.reserve(commands, bytes.len())?;
        if fresh {
            return commands.upload_all(buffer, 0, bytes);
        }
        let in_bytes = |range: Range<u32>| range.start as usize * size_of::<T>()..range.end as usize * size_of::<T>();
        commands.upload(buffer, 0, bytes, &column.changed().into_iter().map(in_bytes).collect::<Vec<_>>())
    }

    fn address<T: From<u64>>(&self) -> T {
        self.0.as_ref().map_or(0, |buffer| buffer.address).into()
    }
}

pub(crate) struct GpuScene {
    /// The world's baseline when the last upload was submitted.
    pub baseline: Option<u64>,
    pub textures: Textures,
    /// Whether any material is alpha-tested.
    pub has_masked: bool,
    geometry: Growing,
    geometry_words: usize,
    /// Where each model that has been uploaded is.
    offsets: Vec<u32>,
    model_revision: Option<u64>,
    model_offsets: Growing,
    positions: Growing,
    rotations: Growing,
    scales: Growing,
    models: Growing,
    tree: [(Growing, u32); layout::TREE_LEVELS as usize],
}

impl GpuScene {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        let (geometry, model_offsets, positions, rotations, scales, models, tree) = Default::default();
        Ok(Self {
            baseline: None,
            textures: Textures::new(pipelines)?,
            has_masked: false,
            geometry,
            geometry_words: 0,
            offsets: Vec::new(),
            model_revision: None,
            model_offsets,
            positions,
            rotations,
            scales,
            models,
            tree,
        })
    }

    /// Returns how many bytes of instances and of the tree it uploads.
    pub fn upload(&mut self, commands: &mut Commands, pipelines: &Pipelines, world: &World) -> Result<u64> {
        // Another world, or one that another renderer has drawn since, or an upload that never ran.
        if self.baseline.take() != Some(world.baseline()) {
            commands.retire(std::mem::replace(self, Self::new(pipelines)?));
        }
        if self.model_revision.replace(world.model_revision()) != Some(world.model_revision()) {
            self.upload_models(commands, world)?;
            self.textures.upload(commands, pipelines)?;
        }
        let slots = world.slots();
        let mut bytes = self.positions.mirror(commands, &slots.positions)?
            + self.rotations.mirror(commands, &slots.rotations)?
            + self.scales.mirror(commands, &slots.scales)?
            + self.models.mirror(commands, &slots.models)?;
        for ((buffer, count), nodes) in self.tree.iter_mut().zip(world.tree()) {
            bytes += buffer.mirror(commands, nodes)?;
            *count = nodes.values().len() as u32;
        }
        Ok(bytes)
    }

    fn upload_models(&mut self, commands: &mut Commands, world: &World) -> Result<()> {
        let entries = world.model_entries();
        let new = &entries[self.offsets.len()..];
        let words = self.geometry_words + new.iter().map(|entry| entry.model.words().len()).sum::<usize>();
        if words >= layout::NOT_DRAWN as usize {
            return Err(RenderError::Unsupported("the cooked models exceed 8 GiB".into()));
        }
        let geometry = self.geometry.reserve(commands, words * 4)?;
        for entry in new {
            let (start, words) = (self.geometry_words, entry.model.words());
            let (head, masked) = head_with_textures(&entry.model, &mut self.textures);
            commands.upload_all(geometry, start as u64 * 4, bytemuck::cast_slice(&head))?;
            commands.upload_all(
                geometry,
                (start + head.len()) as u64 * 4,
                bytemuck::cast_slice(&words[head.len()..]),
            )?;
            self.has_masked |= masked;
            self.offsets.push(start as u32);
            self.geometry_words += words.len();
        }
        let shown = entries
            .iter()
            .zip(&self.offsets)
            .map(|(entry, &offset)| if entry.hidden { layout::NOT_DRAWN } else { offset });
        let table = self.model_offsets.reserve(commands, entries.len() * 4)?;
        commands.upload_all(table, 0, bytemuck::cast_slice(&shown.collect::<Vec<u32>>()))?;
        Ok(())
    }

    pub fn buffers(&self) -> SceneBuffers {
        SceneBuffers {
            geometry: self.geometry.address(),
            model_offsets: self.model_offsets.address(),
            positions: self.positions.address(),
            rotations: self.rotations.address(),
            scales: self.scales.address(),
            models: self.models.address(),
            tree: self.tree.each_ref().map(|(nodes, count)| TreeLevel {
                nodes: nodes.address(),
                count: *count,
                unused: 0,
            }),
        }
    }
}

/// The model's words up to the end of its materials, which now name the renderer's textures, and whether any is masked.
fn head_with_textures(model: &Model, textures: &mut Textures) -> (Vec<u32>, bool) {
    let (first, count) = (model.header().materials as usize, model.header().material_count as usize);
    let mut head = model.words()[..first + count * words_of::<MaterialRecord>()].to_vec();
    let materials: &mut [MaterialRecord] = bytemuck::cast_slice_mut(&mut head[first..]);
    for slot in materials.iter_mut().flat_map(|material| &mut material.textures) {
        slot.texture =
            model.textures().get(slot.texture as usize).map_or(layout::NO_TEXTURE, |texture| textures.index(texture));
    }
    let masked = materials.iter().any(|material| material.flags & layout::MASKED != 0);
    (head, masked)
}
