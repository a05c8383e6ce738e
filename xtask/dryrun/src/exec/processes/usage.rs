//! What a program is using at one moment.

use std::time::Duration;

#[derive(Default)]
pub struct Usage {
    /// Processes and threads.
    pub tasks: u64,
    pub memory: u64,
    pub cpu: Duration,
    /// Bytes in files that are deleted but still open.
    pub unlinked: u64,
    /// Some task is running, or would be if a processor or the disk were free.
    pub is_runnable: bool,
}
