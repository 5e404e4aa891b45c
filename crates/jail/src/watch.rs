//! Decides when a run has had its time, in ways that do not depend on the machine's load.
#![allow(unsafe_code)]

use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::process::Pid;

use crate::Limits;

/// How often a run is looked at.
pub const TICK: Duration = Duration::from_millis(20);
/// A run may sleep for as long as its CPU limit, and at least this long.
const MIN_SLEEP_LIMIT: Duration = Duration::from_secs(2);
/// Without `/proc`, a run that waits for a processor looks like one that sleeps. It may then stay
/// quiet for so many times as long.
const UNKNOWN_STATE_FACTOR: u32 = 30;

/// The clocks of one child: one for its whole run, and one for the present call of the candidate.
pub struct RunWatch {
    run: Watch,
    call_limit: Option<Duration>,
    /// The number of the call that was running at the latest look, and its clock.
    call: Option<(u64, Watch)>,
    slowest_call: Duration,
}

impl RunWatch {
    pub fn new(limits: Limits) -> Self {
        Self {
            run: Watch::new(limits.cpu),
            call_limit: limits.cpu_per_call,
            call: None,
            slowest_call: Duration::ZERO,
        }
    }

    /// Looks at the child, which is in the call with this number. That must be done once a tick.
    pub fn is_over(&mut self, pid: Pid, call: u64) -> bool {
        let run_is_over = self.run.is_over(pid);
        let Some(call_limit) = self.call_limit else {
            return run_is_over;
        };

        self.call.take_if(|(number, _)| *number != call);
        let (_, watch) = self.call.get_or_insert((call, Watch::new(call_limit)));
        let call_is_over = watch.is_over(pid);
        self.slowest_call = self.slowest_call.max(watch.used());
        run_is_over || call_is_over
    }

    pub fn slowest_call(&self) -> Duration {
        self.slowest_call
    }

    pub fn slept(&self) -> Duration {
        self.run.slept
    }

    pub fn saw_it_stopped(&self) -> bool {
        self.run.saw_it_stopped()
    }
}

/// The clocks of one process: its CPU time, and the time for which it has slept.
///
/// The wall clock counts only while the run sleeps, since waiting for a processor is not its fault.
pub struct Watch {
    limit: Duration,
    slept: Duration,
    /// What the process's CPU clock showed at the first look.
    first_cpu: Option<Duration>,
    /// What it showed at the latest look.
    last_cpu: Duration,
    saw_it_stopped: bool,
}

impl Watch {
    pub fn new(limit: Duration) -> Self {
        Self {
            limit,
            slept: Duration::ZERO,
            first_cpu: None,
            last_cpu: Duration::ZERO,
            saw_it_stopped: false,
        }
    }

    /// Whether a signal had stopped the process at some look.
    pub fn saw_it_stopped(&self) -> bool {
        self.saw_it_stopped
    }

    /// The CPU time between the first look and the latest.
    fn used(&self) -> Duration {
        self.last_cpu
            .saturating_sub(self.first_cpu.unwrap_or_default())
    }

    /// Looks at the process, which must be done once a tick. CPU time counts from the first look.
    pub fn is_over(&mut self, pid: Pid) -> bool {
        let Some(cpu) = cpu_time(pid) else {
            return false;
        };
        self.first_cpu.get_or_insert(cpu);
        let used_in_tick = cpu.saturating_sub(self.last_cpu);
        self.last_cpu = cpu;

        if used_in_tick < TICK / 2 {
            match activity(pid) {
                Activity::Runnable => {}
                Activity::Asleep => self.slept += TICK,
                Activity::Stopped => {
                    self.saw_it_stopped = true;
                    self.slept += TICK;
                }
                Activity::Unknown => self.slept += TICK / UNKNOWN_STATE_FACTOR,
            }
        }
        self.used() > self.limit || self.slept > self.limit.max(MIN_SLEEP_LIMIT)
    }
}

/// The CPU time of all threads of a process, or `None` if it is gone.
fn cpu_time(pid: Pid) -> Option<Duration> {
    let mut clock = 0;
    // SAFETY: the call writes only to the local variable that it is given.
    if unsafe { libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) } != 0 {
        return None;
    }

    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call writes only to the local variable that it is given.
    if unsafe { libc::clock_gettime(clock, &mut time) } != 0 {
        return None;
    }
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

enum Activity {
    /// Some thread is running, or is waiting for a processor or the disk.
    Runnable,
    Asleep,
    Stopped,
    Unknown,
}

fn activity(pid: Pid) -> Activity {
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else {
        return Activity::Unknown;
    };
    for thread in threads.flatten() {
        match state_letter(&thread.path()) {
            Some(b'R' | b'D') => return Activity::Runnable,
            Some(b'T' | b't') => return Activity::Stopped,
            Some(_) | None => {}
        }
    }
    Activity::Asleep
}

/// A thread's `stat` file starts like `42 (python3) R`. The name may hold brackets itself.
fn state_letter(thread: &Path) -> Option<u8> {
    let stat = fs::read(thread.join("stat")).ok()?;
    let name_end = stat.iter().rposition(|&byte| byte == b')')?;
    stat.get(name_end + 2).copied()
}
