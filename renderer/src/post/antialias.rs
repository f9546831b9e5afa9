//! Blends a frame with those before it, and upscales it. `temporal.rs` keeps track of where each of them looked.

use gleaner_gpu::{Graph, Image, Over, WorkFormat};
use gleaner_shaders::post::Antialias;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::request::Request;
use crate::temporal::Temporal;

/// What this frame brings.
pub(super) struct Fresh<'a> {
    pub temporal: &'a Temporal,
    pub toned: Image,
    pub velocities: Image,
}

/// What lasts from one of a camera's frames to the next.
#[derive(Default)]
pub(crate) struct Antialiasing {
    /// The last frame's result.
    history: Option<Image>,
    /// The one before that, whose memory takes the next.
    spare: Option<Image>,
}

impl Antialiasing {
    pub(super) fn blend(&mut self, graph: &mut Graph, request: &Request, fresh: Fresh) -> Result<ColorBuffer> {
        let size = request.settings.resolved_size();
        let picture = ColorBuffer::of_size(graph, size, request.bgra)?;
        let reuse = |old: Option<Image>| match old {
            Some(image) if image.size() == size => Ok(image),
            _ => Image::for_work(graph.device(), "history", WorkFormat::TenBits, size),
        };
        let history = reuse(self.history.take())?;
        let resolved = reuse(self.spare.take())?;
        let pass = Antialias {
            view: request.view,
            size,
            jitter: fresh.temporal.jitter_pixels.into(),
            picture: picture.write(),
            fresh_share: fresh.temporal.fresh_share(),
            upscales: size != request.view.size,
            toned: fresh.toned.read(),
            filtered_toned: fresh.toned.sampled(),
            velocities: fresh.velocities.read(),
            history: history.sampled(),
            resolved: resolved.write(),
        };
        graph.compute("anti-aliasing", Over::grid(size), &pass)?;
        *self = Self { history: Some(resolved), spare: Some(history) };
        Ok(picture)
    }
}
