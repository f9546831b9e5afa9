//! Automatic exposure, which follows the picture's brightness without the CPU ever learning it.

use gleaner_gpu::{Buffer, Graph, Image, Over};
use gleaner_shaders::post::Meter;

use crate::error::Result;
use crate::request::Request;

/// It goes 63% of the way in this time.
const ADAPTATION_SECONDS: f64 = 0.6;
/// A frame counts for at least this long, so that it adapts while the clock stands still too.
const SHORTEST_FRAME_SECONDS: f64 = 1.0 / 240.0;

/// What lasts from one of a camera's frames to the next.
#[derive(Default)]
pub(crate) struct AutoExposure {
    last: Option<Reading>,
}

struct Reading {
    /// One value.
    stops: Buffer<f32>,
    time: f64,
}

impl AutoExposure {
    /// The next frame takes its own brightness at once.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// The stops to add to `exposure`. `None` if the exposure is set by hand.
    pub(super) fn meter(
        &mut self,
        graph: &mut Graph,
        request: &Request,
        radiance: &Image,
        exposure: f32,
    ) -> Result<Option<Buffer<f32>>> {
        let last = self.last.take();
        let look = request.world.look();
        if !look.auto_exposure {
            return Ok(None);
        }
        let time = request.settings.time;
        let elapsed = last.as_ref().map_or(f64::INFINITY, |last| (time - last.time).abs().max(SHORTEST_FRAME_SECONDS));
        let stops = match last {
            Some(last) => last.stops,
            None => Buffer::new(graph.device(), "exposure", 1)?,
        };
        let pass = Meter {
            // The look's own stops come on top of the automatic ones.
            exposure: exposure / look.exposure.exp2(),
            share: 1.0 - (-elapsed / ADAPTATION_SECONDS).exp() as f32,
            stops: stops.write(),
            light: radiance.read(),
        };
        graph.compute("exposure", Over::workgroups([1, 1]), &pass)?;
        self.last = Some(Reading { stops: stops.clone(), time });
        Ok(Some(stops))
    }
}
