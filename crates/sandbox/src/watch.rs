//! Decides when a run has had its time, in ways that do not depend on the machine's load.
#![allow(unsafe_code)]

use std::fs;
use std::time::Duration;

use rustix::process::Pid;

/// How often a run is looked at.
pub(crate) const TICK: Duration = Duration::from_millis(20);
/// A run may sleep for as long as its CPU limit, and at least this long.
const MIN_IDLE: Duration = Duration::from_secs(2);

/// The clocks of one run. The wall clock counts only while the run sleeps: waiting for a processor is not its fault.
pub(crate) struct Watch {
    limit: Duration,
    idle: Duration,
    first_cpu: Option<Duration>,
    last_cpu: Duration,
}

impl Watch {
    pub(crate) fn new(limit: Duration) -> Self {
        Self {
            limit,
            idle: Duration::ZERO,
            first_cpu: None,
            last_cpu: Duration::ZERO,
        }
    }

    /// Call once a tick. CPU time counts from the first call.
    pub(crate) fn is_over(&mut self, pid: Pid) -> bool {
        let pid = pid.as_raw_pid();
        let Some(cpu) = cpu_time(pid) else {
            return false;
        };
        let used = cpu.saturating_sub(std::mem::replace(&mut self.last_cpu, cpu));
        if used < TICK / 2 {
            // Without /proc a starved run looks like a sleeping one, so it gets much longer.
            self.idle +=
                is_runnable(pid).map_or(
                    TICK / 30,
                    |runnable| if runnable { Duration::ZERO } else { TICK },
                );
        }
        cpu.saturating_sub(*self.first_cpu.get_or_insert(cpu)) > self.limit
            || self.idle > self.limit.max(MIN_IDLE)
    }
}

fn cpu_time(pid: i32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: each call writes only to the local variable that it is given.
    let read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Whether any thread is running, or waiting for a processor or the disk.
fn is_runnable(pid: i32) -> Option<bool> {
    let mut states = fs::read_dir(format!("/proc/{pid}/task"))
        .ok()?
        .flatten()
        .filter_map(|task| {
            let stat = fs::read(task.path().join("stat")).ok()?;
            stat.get(stat.iter().rposition(|&byte| byte == b')')? + 2)
                .copied()
        });
    Some(states.any(|state| matches!(state, b'R' | b'D')))
}
