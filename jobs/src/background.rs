//! Threads that work beside a frame, and leave its thread its core.

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

pub(crate) fn pool(name: &'static str, threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| name.into());
    #[cfg(target_os = "linux")]
    let builder = builder.start_handler(|_| stop_preempting());
    builder.build()
}

/// When every core is busy, Linux lets an ordinary thread take the core of the one that wakes it, for milliseconds.
/// A batch thread waits for its turn.
#[cfg(target_os = "linux")]
fn stop_preempting() {
    use thread_priority::{NormalThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy};

    /// On a scale from 0 to 99. It is one step nicer than the default.
    const PRIORITY: u8 = 45;

    let priority = ThreadPriority::Crossplatform(PRIORITY.try_into().expect("it is on the scale"));
    let policy = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Batch);
    // A thread that may not change its policy does the same work.
    let _ = thread_priority::set_thread_priority_and_policy(thread_priority::thread_native_id(), priority, policy);
}
