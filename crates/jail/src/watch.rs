//! Decides when a run has had its time, in ways that do not depend on the machine's load.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::process::Pid;

use crate::{Exit, Limits};

/// How often a run is looked at.
pub const TICK: Duration = Duration::from_millis(20);
/// A run may sleep for as long as its CPU limit, and at least this long.
const MIN_SLEEP_LIMIT: Duration = Duration::from_secs(2);
/// Without `/proc`, a run that waits for a processor looks like one that sleeps. It may then stay
/// quiet for so many times as long.
const UNKNOWN_STATE_FACTOR: u32 = 30;

/// The clocks of one run: one for its whole run, and one for the present call of the candidate.
pub struct RunWatch<'a> {
    run: Watch,
    has_seen_end: bool,
    call_limit: Option<Duration>,
    /// The calls that have a limit of their own, by their numbers.
    own_limits: &'a [Duration],
    /// The number of the call that was running at the latest look, and its clock.
    call: Option<(u64, Watch)>,
    slowest_call: Duration,
}

impl<'a> RunWatch<'a> {
    pub fn new(limits: Limits) -> Self {
        Self {
            run: Watch::new(limits.cpu),
            has_seen_end: false,
            call_limit: limits.cpu_per_call,
            own_limits: &[],
            call: None,
            slowest_call: Duration::ZERO,
        }
    }

    /// Gives each call the limit at the place of its number, if there is one. The time before the
    /// first call has the number 0.
    pub fn with_call_limits(self, own_limits: &'a [Duration]) -> Self {
        Self { own_limits, ..self }
    }

    /// Looks at the run's processes, which are in the call with this number. That must be done once
    /// a tick.
    pub fn is_over(&mut self, processes: &[Pid], call: u64) -> bool {
        self.has_seen_end |= self.run.is_over(processes);
        if let Some(call_limit) = self
            .own_limits
            .get(call as usize)
            .copied()
            .or(self.call_limit)
        {
            self.call.take_if(|(number, _)| *number != call);
            let (_, watch) = self.call.get_or_insert((call, Watch::new(call_limit)));
            self.has_seen_end |= watch.is_over(processes);
            self.slowest_call = self.slowest_call.max(watch.used + watch.slept);
        }
        self.has_seen_end
    }

    /// Adds what was seen of the run to its `exit`.
    pub fn complete(&self, exit: &mut Exit) {
        exit.slowest_call = self.slowest_call;
        exit.slept = self.run.slept;
        exit.was_stopped = self.run.saw_it_stopped;
        exit.timed_out |= self.has_seen_end || exit.cpu > self.run.limit;
    }
}

/// The clocks of processes that work together: their CPU time, and the time for which all have
/// slept.
///
/// The wall clock counts only while they sleep, since waiting for a processor is not their fault.
pub struct Watch {
    limit: Duration,
    slept: Duration,
    /// Each process's CPU time counts from the first look at it.
    used: Duration,
    /// What each one's CPU clock showed at the latest look.
    clocks: HashMap<Pid, Duration>,
    saw_it_stopped: bool,
}

impl Watch {
    pub fn new(limit: Duration) -> Self {
        Self {
            limit,
            slept: Duration::ZERO,
            used: Duration::ZERO,
            clocks: HashMap::new(),
            saw_it_stopped: false,
        }
    }

    /// Whether a signal had stopped a process at some look.
    pub fn saw_it_stopped(&self) -> bool {
        self.saw_it_stopped
    }

    /// Looks at the processes, which must be done once a tick.
    pub fn is_over(&mut self, processes: &[Pid]) -> bool {
        let mut used_in_tick = Duration::ZERO;
        let mut alive = Vec::new();
        for &pid in processes {
            if let Some(cpu) = cpu_time(pid) {
                let before = self.clocks.insert(pid, cpu).unwrap_or(cpu);
                used_in_tick += cpu.saturating_sub(before);
                alive.push(pid);
            }
        }
        self.used += used_in_tick;

        if used_in_tick < TICK / 2 {
            match alive.into_iter().map(activity).min() {
                Some(Activity::Runnable) | None => {}
                Some(Activity::Stopped) => {
                    self.saw_it_stopped = true;
                    self.slept += TICK;
                }
                Some(Activity::Unknown) => self.slept += TICK / UNKNOWN_STATE_FACTOR,
                Some(Activity::Asleep) => self.slept += TICK,
            }
        }
        self.used > self.limit || self.slept > self.limit.max(MIN_SLEEP_LIMIT)
    }
}

/// The CPU time of all threads of a process, or `None` if it is gone.
pub fn cpu_time(pid: Pid) -> Option<Duration> {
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

/// The bytes of memory that a process really holds. It is zero if that cannot be told.
pub fn resident_memory(pid: Pid) -> u64 {
    let sizes = fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
    let pages = sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok());
    pages.unwrap_or(0) * rustix::param::page_size() as u64
}

/// Several processes together have the first of these that any of them has.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    /// Some thread is running, or is waiting for a processor or the disk.
    Runnable,
    Stopped,
    Unknown,
    Asleep,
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
