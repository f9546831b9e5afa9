//! The buffers of a user's culling shader.

use gleaner_gpu::{Buffer, Graph, GrowingBuffer};
use gleaner_layout::SHARED_STATE_WORDS;
use gleaner_shaders::lab::CullShaderState;
use gleaner_world::{Revision, World};

use crate::error::Result;
use crate::plan::CullShader;
use crate::residency::UPLOAD;
use crate::visibility::UserCulling;

/// What one shader keeps from frame to frame.
struct Memory {
    shader: CullShader,
    words: Buffer<u32>,
    /// Frames drawn since the words were zeroed.
    frame: u32,
}

pub(super) struct UserState {
    ids: GrowingBuffer<u32>,
    /// Of the slots' models when `ids` were uploaded. A slot cannot change hands while this stays the same.
    ids_revision: Option<Revision>,
    memory: Option<Memory>,
}

impl Default for UserState {
    fn default() -> Self {
        Self { ids: GrowingBuffer::new("ids"), ids_revision: None, memory: None }
    }
}

impl UserState {
    /// The words start at zero for a new shader, and when the slots outgrow them.
    pub fn prepare(&mut self, graph: &mut Graph, world: &World, shader: &CullShader) -> Result<UserCulling> {
        let slots = world.slots();
        let revision = slots.models.revision();
        if self.ids_revision.replace(revision) != Some(revision) {
            self.ids.replace(graph, UPLOAD, &slots.ids)?;
        }
        let length = SHARED_STATE_WORDS as usize + (slots.ids.len() + 1).next_power_of_two();
        let memory = match self.memory.take().filter(|old| old.shader.is(shader) && old.words.len() == length) {
            Some(old) => Memory { frame: old.frame.wrapping_add(1), ..old },
            None => {
                let words = Buffer::new(graph.device(), "culling shader's state", length)?;
                graph.clear("clear", &words);
                Memory { shader: shader.clone(), words, frame: 0 }
            }
        };
        let state = CullShaderState { ids: self.ids.read(), words: memory.words.write(), frame: memory.frame };
        self.memory = Some(memory);
        Ok(UserCulling { shader: shader.clone(), state })
    }
}
