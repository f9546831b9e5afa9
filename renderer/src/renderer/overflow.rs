//! What is done when a list is full and can grow no more: detail is lowered until the frame fits.

use gleaner_gpu::Fit;

use crate::error::{RenderError, Result};
use crate::settings::{Settings, Strategy};

/// In pixels, the first error that is tried when full detail does not fit.
const LEAST_FORCED_ERROR: f32 = 0.25;
/// Beyond this there is nothing left to simplify.
const MOST_FORCED_ERROR: f32 = 256.0;

/// The detail that a frame was drawn with.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub error_pixels: f32,
    /// The error is more than was asked for.
    pub is_lowered: bool,
    may_be_lowered: bool,
}

impl Detail {
    pub fn new(asked: &Settings, error_pixels: f32) -> Self {
        Self { error_pixels, is_lowered: error_pixels > asked.lod_error_pixels, may_be_lowered: may_coarsen(asked) }
    }
}

#[derive(Default)]
pub(super) struct Coarsening {
    /// The least error in pixels at which frames fit the lists.
    forced_error: f32,
    /// Whether the last frame that ended did not fit, and the next may do better.
    pub is_adapting: bool,
}

impl Coarsening {
    /// The error in pixels that the next frame is drawn with.
    pub fn error_for(&self, asked: &Settings) -> f32 {
        if may_coarsen(asked) { asked.lod_error_pixels.max(self.forced_error) } else { asked.lod_error_pixels }
    }

    /// Learns from a frame that has ended.
    pub fn review(&mut self, fit: Fit, detail: Detail) -> Result<()> {
        self.is_adapting = fit == Fit::Growing;
        match fit {
            Fit::Exhausted(contents) if !detail.may_be_lowered => return Err(RenderError::Overflow(contents.into())),
            Fit::Exhausted(_) => {
                self.forced_error = (detail.error_pixels * 2.0).clamp(LEAST_FORCED_ERROR, MOST_FORCED_ERROR);
                self.is_adapting = self.forced_error > detail.error_pixels;
            }
            // Twice the detail takes up to four times the entries.
            Fit::Roomy if detail.is_lowered => {
                self.forced_error =
                    if detail.error_pixels > LEAST_FORCED_ERROR { detail.error_pixels / 2.0 } else { 0.0 };
            }
            Fit::Roomy | Fit::Whole | Fit::Growing => {}
        }
        Ok(())
    }
}

/// The reference strategy fails instead.
fn may_coarsen(settings: &Settings) -> bool {
    settings.strategy != Strategy::None
}
