//! Tells of a long job's progress where no bar can be drawn, as in a cluster job's log.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration};
use parking_lot::Mutex;

/// Prints a line now and then, until it is dropped.
pub(crate) struct Heartbeat {
    phase: Arc<Mutex<Phase>>,
    /// Dropping it ends the thread.
    _alive: Sender<()>,
}

struct Phase {
    name: String,
    done: usize,
    total: Option<usize>,
    started: Instant,
}

impl Heartbeat {
    /// It has a thread of its own, since one slow item can hold up all others for minutes.
    pub(crate) fn start(pause: Duration, print: impl Fn(&str) + Send + 'static) -> Self {
        let phase = Arc::new(Mutex::new(Phase::new("", None)));
        let (alive, dropped) = channel();
        let watched = Arc::clone(&phase);
        // Where the system refuses a thread, the job only stays silent.
        let _ = thread::Builder::new().spawn(move || {
            while dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let line = watched.lock().describe();
                print(&line);
            }
        });
        Self {
            phase,
            _alive: alive,
        }
    }

    pub(crate) fn enter(&self, name: &str, total: Option<usize>) {
        *self.phase.lock() = Phase::new(name, total);
    }

    pub(crate) fn advance(&self, items: usize) {
        self.phase.lock().done += items;
    }
}

impl Phase {
    fn new(name: &str, total: Option<usize>) -> Self {
        Self {
            name: name.to_owned(),
            done: 0,
            total,
            started: Instant::now(),
        }
    }

    fn describe(&self) -> String {
        let mut line = format!("{}: {}", self.name, HumanCount(self.done as u64));
        if let Some(total) = self.total {
            line += &format!(" of {}", HumanCount(total as u64));
        }
        format!("{line} after {}", HumanDuration(self.started.elapsed()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_tells_of_a_phase_that_stands_still_and_ends_when_dropped() {
        let (sender, lines) = channel();
        let heartbeat = Heartbeat::start(Duration::from_millis(1), move |line| {
            let _ = sender.send(line.to_owned());
        });
        heartbeat.enter("samples", Some(5000));
        heartbeat.advance(1234);

        let is_wanted = |line: &String| line.starts_with("samples: 1,234 of 5,000 after ");
        assert_eq!(lines.iter().filter(is_wanted).take(2).count(), 2);
        drop(heartbeat);
        // This ends only once the thread has dropped its sender.
        assert!(lines.iter().all(|line| is_wanted(&line)));
    }
}
