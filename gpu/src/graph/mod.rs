//! The frame graph. Passes are recorded in the order in which they are added, and never moved.

mod barriers;
mod capacity;
mod commands;
mod compute;
mod counters;
mod description;
mod growing;
mod list;
mod parameters;
mod present;
mod recording;
mod render;
mod staging;
#[cfg(test)]
mod tests;
mod timers;
mod transfer;
mod transients;

pub use capacity::{Fit, ListSize};
pub use commands::{Commands, Finished, ListTicket};
pub use compute::{DISPATCH_WIDTH, GROUP_SIZE, Over, TILE_SIDE};
pub use counters::{Counters, Ticket};
pub use description::FrameDescription;
pub use growing::GrowingBuffer;
pub use list::{Append, Consumer, Entries, List, ListCounter, ListHead, OpenList};
pub use parameters::{Atomic, ComputePass, DrawPass, Encode, Encoder, In, Out, Recompiled, Sampled};
pub use recording::Graph;
pub use render::{IndexedDraw, Rendering, Target};
pub use timers::{Stretch, Timings};
pub use transfer::{Download, Mip, Span};
pub use transients::Transients;
