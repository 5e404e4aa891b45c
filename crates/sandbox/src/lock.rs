//! Takes a lock without a way to fail.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores a panic of the lock's last holder, since nothing that this crate's locks guard can be
/// left half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
