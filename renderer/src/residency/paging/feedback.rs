//! The buffers in which a frame says what it wants, and their way back to the CPU.

use gleaner_gpu::{Buffer, Counters, Download, Finished, Graph, Ticket};
use gleaner_shaders::residency::Wants;

use super::super::UPLOAD;
use super::super::models::Models;
use super::situation::Wanted;
use crate::error::Result;

/// In one frame.
pub(crate) struct Feedback {
    pages: Buffer<u32>,
    images: Buffer<u32>,
    missing: Counters<u32>,
}

/// For when the frame has ended.
pub(crate) struct FeedbackTickets {
    pages: Download<u32>,
    images: Download<u32>,
    missing: Ticket<u32>,
}

impl Feedback {
    /// With nothing wanted yet.
    pub(in super::super) fn new(graph: &mut Graph, models: &Models) -> Result<Self> {
        let pages = graph.buffer("wanted pages", models.geometry.places.values().len())?;
        let images = graph.buffer("wanted mips", models.textures.census.mips.len())?;
        graph.clear(UPLOAD, &pages);
        graph.clear(UPLOAD, &images);
        Ok(Self { pages, images, missing: graph.counters("missing", 0)? })
    }

    pub fn wants(&self, graph: &Graph) -> Wants {
        Wants {
            enabled: true,
            pages: self.pages.atomic(),
            images: self.images.atomic(),
            missing: self.missing.buffer.atomic(),
            anisotropy: graph.device().capabilities().anisotropy,
        }
    }

    /// After the last pass that may want anything.
    pub fn bring_back(&self, graph: &mut Graph) -> Result<FeedbackTickets> {
        Ok(FeedbackTickets {
            pages: graph.download(UPLOAD, &self.pages)?,
            images: graph.download(UPLOAD, &self.images)?,
            missing: self.missing.ticket,
        })
    }
}

impl FeedbackTickets {
    /// How many pages and images the frame wanted and did not have.
    pub fn missing(&self, frame: &Finished) -> u64 {
        frame.read(self.missing).into()
    }

    pub(super) fn wanted(&self, frame: &Finished) -> Wanted {
        Wanted { pages: self.pages.values(frame).to_vec(), images: self.images.values(frame).to_vec() }
    }
}
