//! What a job does: its work, what that can ask, and its value.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Cause, JobError};
use crate::trace;

/// A failure is shared by all the jobs that end with it.
pub(crate) type Outcome = Result<(), Arc<JobError>>;

/// No job runs under a lock, so a poisoned one still guards consistent data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a running job can ask.
pub struct Context {
    name: Cow<'static, str>,
    cancelled: AtomicBool,
}

impl Context {
    pub(crate) fn new(name: Cow<'static, str>) -> Self {
        Self { name, cancelled: AtomicBool::new(false) }
    }

    /// Whether the job was cancelled. A long job should ask now and then, and return early.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn cancellation(&self) -> JobError {
        JobError::Cancelled(self.name.to_string())
    }

    fn run<T>(&self, work: impl FnOnce(&Self) -> Result<T, Cause>) -> Result<T, JobError> {
        match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(_) if self.is_cancelled() => Err(self.cancellation()),
            Ok(result) => result.map_err(|cause| JobError::Failed(Arc::new(cause))),
            Err(panic) => {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let message = panic.downcast_ref::<&str>().copied().or(formatted);
                Err(JobError::Panicked(self.name.to_string(), message.unwrap_or("no message").into()))
            }
        }
    }
}

/// A job's work, whatever its value is.
pub(crate) trait Work: Send + Sync {
    /// Called exactly once: with `Ok` to do the work, or with the reason why it must not be done.
    fn run(&self, context: &Context, start: Outcome) -> Outcome;
}

/// Work whose value is a `T`.
pub(crate) trait WorkFor<T>: Work {
    /// There is one after the work has succeeded, and only once.
    fn take_value(&self) -> Option<T>;
}

/// A closure until it runs, and then its value.
pub(crate) struct Closure<F, T>(Mutex<Stage<F, T>>);

enum Stage<F, T> {
    Waiting(F),
    Empty,
    Done(T),
}

impl<F, T> Closure<F, T> {
    pub fn new(work: F) -> Self {
        Self(Mutex::new(Stage::Waiting(work)))
    }

    fn take(&self) -> Stage<F, T> {
        std::mem::replace(&mut lock(&self.0), Stage::Empty)
    }
}

impl<F: FnOnce(&Context) -> Result<T, Cause> + Send, T: Send> Work for Closure<F, T> {
    fn run(&self, context: &Context, start: Outcome) -> Outcome {
        let Stage::Waiting(work) = self.take() else { return start };
        if context.is_cancelled() {
            return Err(Arc::new(context.cancellation()));
        }
        start?;
        let value = trace::record(&context.name, || context.run(work))?;
        *lock(&self.0) = Stage::Done(value);
        Ok(())
    }
}

impl<F: FnOnce(&Context) -> Result<T, Cause> + Send, T: Send> WorkFor<T> for Closure<F, T> {
    fn take_value(&self) -> Option<T> {
        match self.take() {
            Stage::Done(value) => Some(value),
            Stage::Waiting(_) | Stage::Empty => None,
        }
    }
}
