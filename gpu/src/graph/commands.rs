//! One frame's command buffers, with all that must live until the frame has ended.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Hazards, Masks, Stages};
use super::capacity::{Capacity, Fit};
use super::counters::{CounterPool, Ticket};
use super::parameters::Encoder;
use super::recorder::Transition;
use super::schedule::{Layout, Step};
use super::staging::{HostArrays, ParameterStaging, RingSegment};
use super::submissions::{Links, Submissions};
use super::timers::{Timers, Timings};
use super::upload_queue::UploadQueue;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::swapchain::semaphore;

/// Claims the count of a list's entries from [`Finished::count`].
#[derive(Clone, Copy)]
pub struct ListTicket(pub(crate) usize);

/// A list that the frame fills.
pub(crate) struct WatchedList {
    pub capacity: Arc<Capacity>,
    /// What it had room for in this frame.
    pub available: u32,
    /// One for each time that it was opened, continued or restarted.
    pub counts: Vec<Ticket<u32>>,
}

/// What the CPU learns from a frame that has ended.
pub struct Finished {
    /// How long its passes took.
    pub timings: Timings,
    /// How the worst of its lists fared. They have grown already.
    pub fit: Fit,
    /// The pipeline barriers that it recorded on the queue that draws.
    pub barriers: u32,
    /// How many submissions it took there.
    pub submissions: u32,
    counters: Vec<u8>,
    list_counts: Vec<u64>,
}

impl Finished {
    /// What the frame left in some counters.
    pub fn read<T: Pod>(&self, ticket: Ticket<T>) -> T {
        ticket.read(&self.counters)
    }

    /// How many entries the frame appended to a list, whether they fitted or not.
    pub fn count(&self, ticket: ListTicket) -> u64 {
        self.list_counts[ticket.0]
    }
}

/// What a [`Graph`](crate::Graph) records into. There is one for each frame in flight.
pub struct Commands {
    pub(crate) main: Submissions,
    pub(crate) uploads: Option<UploadQueue>,
    /// Signalled when a window's image can be drawn.
    pub(crate) window_ready: Owned<vk::Semaphore>,
    pub(crate) timers: Timers,
    pub(crate) ring: RingSegment,
    pub(crate) host_arrays: HostArrays,
    pub(crate) parameters: ParameterStaging,
    pub(crate) counters: CounterPool,
    pub(crate) lists: Vec<WatchedList>,
    hazards: Hazards,
    barriers: u32,
    submissions: u32,
    pub(crate) encoder: Encoder,
    /// What recorded frames use. It is dropped once a frame that was submitted from here has ended, or by `discard`.
    pub(crate) kept: Vec<Arc<dyn Any + Send + Sync>>,
    in_flight: bool,
}

impl Commands {
    /// Makes one, with nothing recorded.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self {
            main: Submissions::new(device, device.adapter.queue_family)?,
            uploads: UploadQueue::new(device)?,
            window_ready: semaphore(device)?,
            timers: Timers::new(device)?,
            ring: RingSegment::new(device)?,
            host_arrays: HostArrays::default(),
            parameters: ParameterStaging::default(),
            counters: CounterPool::new(device)?,
            lists: Vec::new(),
            hazards: Hazards::default(),
            barriers: 0,
            submissions: 0,
            encoder: Encoder::default(),
            kept: Vec::new(),
            in_flight: false,
        })
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        self.main.device()
    }

    /// Waits for the frame that was last submitted, unless it has been waited for. Its lists grow if they need to. It
    /// fails if the validation layers have said anything.
    pub fn wait(&mut self) -> Result<Option<Finished>> {
        let finished = if std::mem::take(&mut self.in_flight) { Some(self.finish()?) } else { None };
        self.device().instance.check_messages()?;
        Ok(finished)
    }

    /// Lets go of all that a graph had gathered before it was dropped unsubmitted. It waits for the device, since other
    /// frames may use those things too.
    pub fn discard(&mut self) -> Result<()> {
        self.device().wait_idle()?;
        self.free_queues()?;
        self.kept.clear();
        self.encoder = Encoder::default();
        Ok(())
    }

    /// Waits for both queues, and takes back the memory that their commands read.
    fn free_queues(&mut self) -> Result<()> {
        self.main.finish()?;
        if let Some(uploads) = &mut self.uploads {
            uploads.finish()?;
        }
        self.ring.reset();
        self.host_arrays.reset();
        Ok(())
    }

    fn finish(&mut self) -> Result<Finished> {
        self.free_queues()?;
        self.kept.clear();
        let counters = self.counters.results();
        let mut list_counts = Vec::new();
        let mut fit = Fit::default();
        for list in self.lists.drain(..) {
            let count: u64 = list.counts.iter().map(|ticket| u64::from(ticket.read(&counters))).sum();
            fit = fit.max(list.capacity.review(count, list.available));
            list_counts.push(count);
        }
        let timings = self.timers.results()?;
        Ok(Finished { timings, fit, barriers: self.barriers, submissions: self.submissions, counters, list_counts })
    }

    /// Starts recording afresh, once what was submitted has ended.
    pub(crate) fn begin(&mut self, first_name: &'static str) -> Result<()> {
        self.wait()?;
        // A recording that failed was never submitted whole, and so was not cleared away.
        self.free_queues()?;
        self.lists.clear();
        self.parameters.reset();
        self.hazards.clear();
        self.counters.reset();
        self.barriers = 0;
        self.submissions = 0;
        let recorder = self.main.recorder()?;
        self.timers.begin(recorder.commands);
        self.timers.enter(recorder.commands, first_name);
        Ok(())
    }

    /// Records a step's passes, after the barrier that they need.
    pub(crate) fn record_step(&mut self, step: Step) -> Result<()> {
        let change = |needed: &Layout| Transition::of(&needed.image, needed.layout);
        let transitions: Vec<Transition> = step.declared.layouts.iter().filter_map(change).collect();
        let mut barrier = self.hazards.add_step(&step.declared.uses).unwrap_or_default();
        if !transitions.is_empty() {
            // The change must follow the barrier that ended the image's last use, and come before any later shader.
            let stages: Stages = step.declared.uses.iter().map(|used| used.stage).collect();
            barrier.source |= stages;
            barrier.destination |= stages | Stages::COMPUTE | Stages::DRAW;
        }
        if !barrier.source.is_empty() {
            self.barrier(barrier.source.masks(), barrier.destination.masks(), &transitions)?;
        }
        for work in step.work {
            let recorder = self.main.recorder()?;
            self.timers.enter(recorder.commands, work.name);
            (work.record)(&recorder);
            if work.is_long {
                self.split()?;
            }
        }
        Ok(())
    }

    pub(crate) fn barrier(&mut self, source: Masks, destination: Masks, transitions: &[Transition]) -> Result<()> {
        self.main.recorder()?.barrier(source, destination, transitions);
        self.barriers += 1;
        Ok(())
    }

    /// Puts all that has been recorded before all that follows, on the GPU or the CPU. So nothing is tracked from frame
    /// to frame.
    fn settle_hazards(&mut self, transitions: &[Transition]) -> Result<()> {
        let used = Stages::all().masks();
        let stages = used.stages | vk::PipelineStageFlags2::HOST;
        let next = Masks { stages, reads: used.reads | vk::AccessFlags2::HOST_READ, ..used };
        self.hazards.clear();
        self.barrier(used, next, transitions)
    }

    /// Sends what has been recorded so far. The frame goes on in another submission.
    pub(crate) fn split(&mut self) -> Result<()> {
        self.timers.end_label(self.main.recorder()?.commands);
        self.send(Links::default())?;
        self.timers.begin_label(self.main.recorder()?.commands);
        Ok(())
    }

    /// Runs what has been recorded so far, and waits for it. The frame then goes on.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.settle_hazards(&[])?;
        self.timers.end_label(self.main.recorder()?.commands);
        self.send(Links::default())?;
        self.main.finish()?;
        self.timers.begin_label(self.main.recorder()?.commands);
        Ok(())
    }

    /// Ends the frame, with a last change of these layouts.
    pub(crate) fn end(&mut self, transitions: &[Transition], links: Links) -> Result<()> {
        self.settle_hazards(transitions)?;
        self.timers.end_stretch(self.main.recorder()?.commands);
        self.send(links)?;
        self.in_flight = true;
        Ok(())
    }

    fn send(&mut self, links: Links) -> Result<()> {
        let mut waits = links.waits.to_vec();
        if let Some(uploads) = &mut self.uploads {
            waits.extend(uploads.hand_over()?);
        }
        let device = self.device().clone();
        self.submissions += 1;
        self.main.submit(*device.queue(), Links { waits: &waits, ..links })
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // If the device is lost, nothing runs on it either.
        let _ = self.device().wait_idle();
    }
}
