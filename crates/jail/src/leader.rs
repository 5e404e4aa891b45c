//! A confined process, which leads a group and a session of its own.

use std::fs;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, waitpid};

/// A child of ours that has been started in a [`Jail`](crate::Jail).
pub struct Leader {
    pid: Pid,
    has_namespaces: bool,
    /// It is known once the process has been stopped.
    status: Option<ExitStatus>,
}

impl Leader {
    pub(crate) fn new(pid: Pid, has_namespaces: bool) -> Self {
        Self {
            pid,
            has_namespaces,
            status: None,
        }
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    /// The same as a number.
    pub fn id(&self) -> u32 {
        self.pid.as_raw_pid().cast_unsigned()
    }

    pub fn has_namespaces(&self) -> bool {
        self.has_namespaces
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.status.is_some()
    }

    /// Kills the whole group, and waits for its leader. It does so only once, since afterwards the
    /// id may be another's.
    pub fn stop(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        let _ = kill_process_group(self.pid, Signal::KILL);
        let status = reap(self.pid)?;
        self.status = Some(status);
        Ok(status)
    }

    /// The processes below it, by the ids that they have for us.
    pub fn descendants(&self) -> Vec<Pid> {
        let mut found = children(self.pid);
        let mut visited = 0;
        while let Some(&pid) = found.get(visited) {
            found.extend(children(pid));
            visited += 1;
        }
        found
    }
}

/// Waits for a child of ours to end.
pub(crate) fn reap(pid: Pid) -> io::Result<ExitStatus> {
    let waited = retry_on_intr(|| waitpid(Some(pid), WaitOptions::empty()))?;
    let (_, status) = waited.ok_or(io::ErrorKind::NotFound)?;
    Ok(ExitStatus::from_raw(status.as_raw()))
}

fn children(pid: Pid) -> Vec<Pid> {
    let mut children = Vec::new();
    let threads = fs::read_dir(format!("/proc/{pid}/task"));
    for thread in threads.into_iter().flatten().flatten() {
        let ids = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for id in ids.split_whitespace() {
            children.extend(id.parse().ok().and_then(Pid::from_raw));
        }
    }
    children
}
