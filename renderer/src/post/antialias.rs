//! Blends a frame with those before it. `temporal.rs` keeps track of where each of them looked.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_shaders::common::View;
use gleaner_shaders::post::Antialias;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;

/// What this frame brings.
pub(super) struct Fresh {
    pub view: View,
    pub toned: Buffer<u32>,
    pub velocities: Buffer<u32>,
    /// The least that it has in the result. At 1, the history is not read.
    pub share: f32,
}

/// What lasts from one of a camera's frames to the next.
#[derive(Default)]
pub(crate) struct Antialiasing {
    /// The last frame's result.
    history: Option<Buffer<u32>>,
    /// The one before that, whose memory takes the next.
    spare: Option<Buffer<u32>>,
}

impl Antialiasing {
    pub(super) fn blend(&mut self, graph: &mut Graph, fresh: Fresh, picture: &ColorBuffer) -> Result<()> {
        let pixels = picture.pixels.len();
        let reuse = |old: Option<Buffer<u32>>| match old {
            Some(buffer) if buffer.len() == pixels => Ok(buffer),
            _ => Buffer::new(graph.device(), "history", pixels),
        };
        let history = reuse(self.history.take())?;
        let resolved = reuse(self.spare.take())?;
        let pass = Antialias {
            view: fresh.view,
            toned: fresh.toned.read(),
            velocities: fresh.velocities.read(),
            history: history.read(),
            resolved: resolved.write(),
            picture: picture.write(),
            fresh_share: fresh.share,
        };
        graph.compute("anti-aliasing", Over::grid(picture.size), &pass)?;
        *self = Self { history: Some(resolved), spare: Some(history) };
        Ok(())
    }
}
