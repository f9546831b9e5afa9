//! The lock around what a world brings up to date while it is only borrowed.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A mutex that is held only briefly, and never while a user's code or a rayon job runs, so it cannot deadlock.
/// A panic elsewhere does not poison it.
#[derive(Debug, Default)]
pub(crate) struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Needs no locking, and so costs an edit nothing.
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
