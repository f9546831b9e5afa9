//! All that a plan is made from.

use super::super::budget::Room;
use super::super::geometry::PageCensus;
use super::super::textures::ImageCensus;
use crate::stats::Shortfall;

/// What one frame asked for, as `Wants` in `residency/bindings.glsl` has it.
#[derive(Default)]
pub(crate) struct Wanted {
    pub pages: Vec<u32>,
    pub images: Vec<u32>,
}

/// The pools that lose all that is not wanted, to make gaps that are large enough.
#[derive(Clone, Copy, Default)]
pub(super) struct Sweep {
    pub pages: bool,
    pub images: bool,
}

/// All that a plan is made from.
pub(super) struct Situation {
    pub pages: PageCensus,
    pub images: ImageCensus,
    /// Nothing for a world that is held whole, of which all is wanted.
    pub room: Option<Room>,
    pub wanted: Wanted,
    pub sweep: Sweep,
    /// While a frame settles, the shortfall so far. It then only rises, and what it leaves out is evicted, so that the
    /// picture does not depend on the frames before.
    pub settling: Option<Shortfall>,
    /// A plan's loads cost no more than this together. The next will know better what is needed.
    pub most_cost: u64,
}
