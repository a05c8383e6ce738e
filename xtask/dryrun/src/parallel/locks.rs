//! Taking a lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A poisoned lock means that a panic is already on its way out; a second would only hide it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
