//! Blends a frame with those before it, and upscales it. `temporal.rs` keeps track of where each of them looked.

use gleaner_gpu::{Buffer, Graph, Image, In, Over, WorkFormat};
use gleaner_shaders::post::Antialias;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::request::Request;
use crate::temporal::{Temporal, cycle_length};
use crate::view::area;

/// What this frame brings.
pub(super) struct Fresh<'a> {
    pub temporal: &'a Temporal,
    pub toned: Image,
    pub velocities: Image,
    pub visibility: In<u64>,
}

/// What lasts from one of a camera's frames to the next.
#[derive(Default)]
pub(crate) struct Antialiasing {
    /// The last frame's result.
    history: Option<Image>,
    /// The one before that, whose memory takes the next.
    spare: Option<Image>,
    /// While the camera stands still, the frame at which each pixel's lock ends.
    locks: Option<Buffer<u32>>,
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
        let last = fresh.temporal.last;
        let is_camera_still = last.camera == *request.camera;
        let mut locks =
            self.locks.take().filter(|locks| is_camera_still && last.frames > 0 && locks.len() == area(size));
        if is_camera_still && locks.is_none() {
            graph.clear("clear", locks.insert(Buffer::new(graph.device(), "locks", area(size))?));
        }
        let pass = Antialias {
            is_camera_still,
            visibility: fresh.visibility,
            locks: locks.as_ref().map(Buffer::write).unwrap_or_default(),
            frame: last.frames,
            cycle_length: cycle_length(request.settings),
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
        *self = Self { history: Some(resolved), spare: Some(history), locks };
        Ok(picture)
    }
}
