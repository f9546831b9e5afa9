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
mod nesting;
mod queue;
#[cfg(test)]
mod tests;
pub mod trace;
mod work;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

pub use error::{Cause, JobError};
pub use graph::JobCounts;
use graph::{Graph, Node};
pub use work::Context;
use work::{Closure, WorkFor};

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
    pub fn job(&self, name: impl Into<Cow<'static, str>>) -> JobBuilder<'_> {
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
    name: Cow<'static, str>,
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
    pub fn after<T: 'static>(mut self, other: &Job<T>) -> Self {
        self.after.push(other.node.clone());
        self
    }

    /// Adds the job to the graph.
    pub fn spawn<T: Send + 'static>(self, work: impl FnOnce(&Context) -> Result<T, Cause> + Send + 'static) -> Job<T> {
        Job { node: self.graph.add(Context::new(self.name), self.priority, &self.after, Closure::new(work)) }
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

/// A spawned job. Dropping this lets it run on.
pub struct Job<T> {
    node: Arc<Node<dyn WorkFor<T>>>,
}

impl<T> Job<T> {
    /// Cancels the job, unless it has ended, and so all that come after it. If it has not started it never will.
    pub fn cancel(&self) {
        self.node.context.cancel();
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn has_ended(&self) -> bool {
        self.node.has_ended()
    }

    /// Blocks until the job has ended or `timeout` has passed, and says whether it has ended.
    pub fn ends_within(&self, timeout: Duration) -> bool {
        self.node.wait_at_most(timeout);
        self.has_ended()
    }

    /// Blocks until the job has ended. On one of rayon's threads it runs other work meanwhile.
    pub fn wait(self) -> Result<T, JobError> {
        if !self.has_ended() {
            nesting::at_any_depth(|| self.help_until_ended());
        }
        self.node.wait().map_err(Arc::unwrap_or_clone)?;
        self.node.work.take_value().ok_or_else(|| self.node.context.cancellation())
    }

    /// Returns at once on a thread that is not rayon's.
    fn help_until_ended(&self) {
        while !self.has_ended() && rayon::yield_now().is_some() {
            std::thread::yield_now();
        }
    }
}
