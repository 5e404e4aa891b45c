//! Watching and ending the processes that run beside a test.

use std::fs;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_secs(120);
const POLLING_INTERVAL: Duration = Duration::from_millis(20);

/// A process that does not outlive its test, even one that fails.
pub(crate) struct KilledOnDrop(pub(crate) Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Polls `condition` until it holds. `what` is named if the test gives up.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < LONGEST_WAIT, "gave up waiting for {what}");
        std::thread::sleep(POLLING_INTERVAL);
    }
}

/// How many processes have their working folder under `folder`.
pub(crate) fn count_processes_in(folder: &Path) -> usize {
    let mut count = 0;
    for entry in fs::read_dir("/proc").unwrap().flatten() {
        let working_folder = fs::read_link(entry.path().join("cwd"));
        if working_folder.is_ok_and(|path| path.starts_with(folder)) {
            count += 1;
        }
    }
    count
}
