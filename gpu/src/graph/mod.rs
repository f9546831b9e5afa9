//! The frame graph. Passes are gathered first, and then recorded in steps with one barrier between each two.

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
mod recorder;
mod recording;
mod render;
mod schedule;
mod staging;
mod submissions;
#[cfg(test)]
mod tests;
mod timers;
mod transfer;
mod transients;
mod upload;
mod upload_queue;

pub use capacity::{Fit, ListSize};
pub use commands::{Commands, Finished, ListTicket};
pub use compute::{DISPATCH_WIDTH, GROUP_SIZE, Over};
pub use counters::{Counters, Ticket};
pub use description::FrameDescription;
pub use growing::GrowingBuffer;
pub use list::{Append, Consumer, Entries, List, ListCounter, ListHead, OpenList};
pub use parameters::{Atomic, ComputePass, DrawPass, Encode, Encoder, In, Out, Recompiled, Sampled, Stored};
pub use recording::Graph;
pub use render::{DepthTest, IndexedDraw, Rendering, Target};
pub use timers::{Stretch, Timings};
pub use transfer::Download;
pub use transients::Transients;
pub use upload::{Mip, Span};
