//! The buffers of a user's culling shader.

use std::sync::Arc;

use gleaner_gpu::{Buffer, Graph, GrowingBuffer, Span};
use gleaner_layout::SHARED_STATE_WORDS;
use gleaner_shaders::lab::{CullShaderState, OwnBuffer};
use gleaner_shaders::{BufferDeclaration, Domain};
use gleaner_world::Revision;

use crate::error::{RenderError, Result};
use crate::plan::CullShader;
use crate::request::Request;
use crate::residency::UPLOAD;
use crate::visibility::{DomainSizes, UserCulling};

/// An array that starts at zero. What it holds for slots or models stays when they become more.
#[derive(Default)]
struct KeptWords {
    buffer: Option<Buffer<u32>>,
    /// What the CPU last put at its start.
    contents: Option<Arc<[u32]>>,
    /// The words that are in use.
    length: usize,
}

impl KeptWords {
    fn fit(&mut self, graph: &mut Graph, length: usize, domain: Domain) -> Result<Buffer<u32>> {
        let grows = matches!(domain, Domain::Instances | Domain::Models);
        let room = if grows { length.next_power_of_two() } else { length };
        self.length = length;
        if let Some(buffer) = self.buffer.as_ref().filter(|buffer| buffer.len() == room) {
            return Ok(buffer.clone());
        }
        let new = Buffer::new(graph.device(), "culling shader's state", room)?;
        graph.clear("clear", &new);
        match self.buffer.replace(new.clone()) {
            Some(old) if grows => graph.copy(UPLOAD, &old, &new),
            _ => self.contents = None,
        }
        Ok(new)
    }
}

/// What one shader keeps from frame to frame.
struct Memory {
    shader: CullShader,
    words: KeptWords,
    /// One for each that it declares.
    buffers: Vec<KeptWords>,
    lod_stops: KeptWords,
    /// Frames drawn since the words were zeroed.
    frame: u32,
}

pub(super) struct UserState {
    ids: GrowingBuffer<u32>,
    /// Of the slots' models when `ids` were uploaded. A slot cannot change hands while this stays the same.
    ids_revision: Option<Revision>,
    memory: Option<Memory>,
}

/// One of a shader's own buffers, as the last frame left it.
pub(crate) struct OwnWords {
    pub buffer: Buffer<u32>,
    pub length: usize,
}

impl Default for UserState {
    fn default() -> Self {
        Self { ids: GrowingBuffer::new("ids"), ids_revision: None, memory: None }
    }
}

impl UserState {
    /// Everything starts at zero for a new shader.
    pub fn prepare(&mut self, graph: &mut Graph, request: &Request, shader: &CullShader) -> Result<UserCulling> {
        let slots = request.world.slots();
        let revision = slots.models.revision();
        if self.ids_revision.replace(revision) != Some(revision) {
            self.ids.replace(graph, UPLOAD, &slots.ids)?;
        }
        let memory = match self.memory.take().filter(|old| old.shader.is(shader)) {
            Some(old) => Memory { frame: old.frame.wrapping_add(1), ..old },
            None => Memory::new(shader),
        };
        let memory = self.memory.insert(memory);
        let sizes = DomainSizes::of(request);
        let words = memory.words.fit(graph, SHARED_STATE_WORDS as usize + slots.ids.len() + 1, Domain::Instances)?;
        let mut state =
            CullShaderState { ids: self.ids.read(), words: words.write(), frame: memory.frame, ..Default::default() };
        for (index, kept) in memory.buffers.iter_mut().enumerate() {
            state.buffers[index] = own_buffer(graph, shader, index, sizes, kept)?;
        }
        if shader.chooses_detail() {
            memory.lod_stops.fit(graph, slots.ids.len(), Domain::Instances)?;
        }
        Ok(UserCulling { shader: shader.clone(), state, sizes })
    }

    /// Each slot's detail, if the last shader chooses that.
    pub fn lod_stops(&self) -> Option<Buffer<u32>> {
        self.memory.as_ref()?.lod_stops.buffer.clone()
    }

    pub fn own_words(&self, name: &str) -> Result<OwnWords> {
        let no_frame = || RenderError::InvalidInput("no frame has been drawn with a culling shader".into());
        let memory = self.memory.as_ref().ok_or_else(no_frame)?;
        let kept = &memory.buffers[memory.shader.buffer_index(name)?];
        Ok(OwnWords { buffer: kept.buffer.clone().ok_or_else(no_frame)?, length: kept.length })
    }
}

impl Memory {
    fn new(shader: &CullShader) -> Self {
        Self {
            shader: shader.clone(),
            words: KeptWords::default(),
            buffers: shader.buffers().iter().map(|_| KeptWords::default()).collect(),
            lod_stops: KeptWords::default(),
            frame: 0,
        }
    }
}

/// Sizes the buffer of this index, and uploads what the CPU has newly given for it.
fn own_buffer(
    graph: &mut Graph,
    shader: &CullShader,
    index: usize,
    sizes: DomainSizes,
    kept: &mut KeptWords,
) -> Result<OwnBuffer> {
    let BufferDeclaration { name, element_words, domain, .. } = &shader.buffers()[index];
    let refused = |cause: String| RenderError::Shader(format!("{}: the buffer `{name}` {cause}", shader.name()));
    let size = sizes.size_of(*domain).map(|side| side.max(1));
    let length = size[0] as usize * size[1] as usize * *element_words as usize;
    if 4 * length as u64 > graph.device().capabilities().largest_buffer_bytes {
        return Err(refused(format!("takes {} MiB, which is more than this device allows", length >> 18)));
    }
    let buffer = kept.fit(graph, length, *domain)?;
    let is_new = |given: &&Arc<[u32]>| kept.contents.as_ref().is_none_or(|old| !Arc::ptr_eq(old, given));
    if let Some(contents) = shader.contents(index).filter(is_new) {
        if contents.len() > length {
            return Err(refused(format!("holds {length} words, and is given {}", contents.len())));
        }
        graph.upload(UPLOAD, &buffer, &[Span { first: 0, values: contents }])?;
        kept.contents = Some(contents.clone());
    }
    Ok(OwnBuffer { words: buffer.write(), size })
}
