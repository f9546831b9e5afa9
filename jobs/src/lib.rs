//! A job graph on rayon: dependencies, priorities, cancellation, and failures that reach the caller.
//!
//! A job waits until every job it comes after has succeeded, then queues by priority for rayon's pool. It ends in
//! exactly one way: with its value, or with a [`JobError`] that all the jobs after it end with too.
//!
//! ```
//! let jobs = gleaner_jobs::Jobs::new();
//! let read = jobs.job("read").spawn(|_| Ok(6));
//! let cook = jobs.job("cook").priority(10).then(read, |_, value| Ok(value * 7));
//! assert_eq!(cook.wait().unwrap(), 42);
//! ```

#![forbid(unsafe_code)]

mod background;
mod error;
mod graph;
#[cfg(test)]
mod tests;
pub mod trace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use crossbeam::channel::{Receiver, bounded};

pub use error::{Cause, JobError};
pub use graph::JobCounts;
use graph::{Graph, Node};

/// A graph of jobs. Clones share it. Jobs run on rayon's pool, and may use rayon themselves.
#[derive(Clone, Default)]
pub struct Jobs(Arc<Graph>);

impl Jobs {
    /// As a count of threads, one for each core.
    pub const ALL_CORES: usize = 0;

    /// A graph on rayon's global pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// A graph on a pool of its own.
    pub fn on(pool: rayon::ThreadPool) -> Self {
        Self(Arc::new(Graph::on(pool)))
    }

    /// A graph on threads of its own, which give way to the thread that spawns jobs.
    pub fn in_background(name: &'static str, threads: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        background::pool(name, threads).map(Self::on)
    }

    /// Starts to describe a job.
    pub fn job(&self, name: impl Into<String>) -> JobBuilder<'_> {
        JobBuilder { graph: &self.0, name: name.into(), priority: 0, after: Vec::new() }
    }

    /// How many jobs have ended, and how many were spawned.
    pub fn progress(&self) -> JobCounts {
        self.0.progress()
    }
}

/// A job that is not spawned yet.
#[must_use]
pub struct JobBuilder<'a> {
    graph: &'a Arc<Graph>,
    name: String,
    priority: i64,
    after: Vec<Arc<Node>>,
}

impl JobBuilder<'_> {
    /// Of the jobs that are ready, the highest priority starts first, and equal ones in the order of spawning.
    pub fn priority(mut self, priority: i64) -> Self {
        self.priority = priority;
        self
    }

    /// Starts only once `other` has succeeded.
    pub fn after<T>(mut self, other: &Job<T>) -> Self {
        self.after.push(other.node.clone());
        self
    }

    /// Adds the job to the graph.
    pub fn spawn<T: Send + 'static>(self, work: impl FnOnce(&Context) -> Result<T, Cause> + Send + 'static) -> Job<T> {
        let (sender, receiver) = bounded(1);
        let body = move |node: &Node, start: Result<(), JobError>| {
            let result = start.and_then(|()| trace::record(&node.name, || run(node, work)));
            let outcome = result.as_ref().map(|_| ()).map_err(JobError::clone);
            // The caller may have dropped its handle; then nobody wants the value.
            let _ = sender.send(result);
            outcome
        };
        Job { node: self.graph.add(self.name, self.priority, &self.after, Box::new(body)), receiver }
    }

    /// Adds a job that comes after `input` and takes its value.
    pub fn then<I: Send + 'static, T: Send + 'static>(
        self,
        input: Job<I>,
        work: impl FnOnce(&Context, I) -> Result<T, Cause> + Send + 'static,
    ) -> Job<T> {
        self.after(&input).spawn(move |context| work(context, input.wait()?))
    }
}

fn run<T>(node: &Node, work: impl FnOnce(&Context) -> Result<T, Cause>) -> Result<T, JobError> {
    match catch_unwind(AssertUnwindSafe(|| work(&Context(node)))) {
        Ok(_) if node.is_cancelled() => Err(JobError::Cancelled(node.name.clone())),
        Ok(result) => result.map_err(|cause| JobError::Failed(Arc::new(cause))),
        Err(panic) => {
            let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            Err(JobError::Panicked(node.name.clone(), message.unwrap_or("no message").into()))
        }
    }
}

/// What a running job can ask.
pub struct Context<'a>(&'a Node);

impl Context<'_> {
    /// Whether the job was cancelled. A long job should ask now and then, and return early.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// A spawned job. Dropping this lets it run on.
pub struct Job<T> {
    node: Arc<Node>,
    receiver: Receiver<Result<T, JobError>>,
}

impl<T> Job<T> {
    /// Cancels the job, unless it has ended, and so all that come after it. If it has not started it never will.
    pub fn cancel(&self) {
        self.node.cancel();
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn has_ended(&self) -> bool {
        !self.receiver.is_empty()
    }

    /// Blocks until the job has ended or `timeout` has passed, and says whether it has ended.
    pub fn ends_within(&self, timeout: Duration) -> bool {
        let mut select = crossbeam::channel::Select::new();
        select.recv(&self.receiver);
        select.ready_timeout(timeout).is_ok() && self.has_ended()
    }

    /// Blocks until the job has ended. On one of rayon's threads it runs other work meanwhile.
    pub fn wait(self) -> Result<T, JobError> {
        while !self.has_ended() && rayon::yield_now().is_some() {
            std::thread::yield_now();
        }
        self.receiver.recv().unwrap_or_else(|_| Err(JobError::Cancelled(self.node.name.clone())))
    }
}
