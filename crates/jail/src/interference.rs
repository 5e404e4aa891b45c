//! Keeps what the machine does to a run from becoming the program's verdict.
//!
//! A child that died by a signal may have crashed, or someone may have killed it. Its status does
//! not say which, so it is run again. A fault such as SIGSEGV is the program's own if it comes
//! again. Any other signal is its own only if a seccomp filter sees the program send it.

use std::os::unix::process::ExitStatusExt;

use libc::{
    SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGPROF, SIGSEGV, SIGSTOP, SIGSYS, SIGTRAP,
    SIGVTALRM, SIGXCPU, SIGXFSZ,
};

use crate::Error;
use crate::exit::Exit;

/// After so many runs that were all disturbed, the command ends.
const MAX_ATTEMPTS: usize = 4;

/// The signals that a program can bring on itself without sending them.
const FAULTS: [i32; 12] = [
    SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGPIPE, SIGALRM, SIGVTALRM,
    SIGPROF, SIGXCPU,
];

/// A run that a signal ended, for which nobody has been shown to be to blame.
struct Suspect {
    signal: i32,
    exit: Exit,
}

/// Calls `fork` until a run ends in a way that is the program's own. If `fork` is given a signal,
/// its child must take on [`ChildFilter::Witness`](crate::ChildFilter::Witness) for it.
///
/// Without seccomp there is no witness, and any signal that comes again is taken for the program's.
pub fn run_undisturbed(
    has_seccomp: bool,
    mut fork: impl FnMut(Option<i32>) -> Result<Exit, Error>,
) -> Result<Exit, Error> {
    let mut suspect: Option<Suspect> = None;
    let mut witnessed_signal = None;
    let mut attempts = 0;
    loop {
        attempts += 1;
        let exit = match fork(witnessed_signal) {
            Ok(exit) => exit,
            Err(error) if attempts == MAX_ATTEMPTS => return Err(error),
            Err(_) => continue,
        };
        let Some(signal) = unexplained_signal(&exit) else {
            return Ok(exit);
        };

        if let Some(suspect) = suspect {
            let proof = match witnessed_signal {
                Some(_) => SIGSYS,
                None => suspect.signal,
            };
            if signal == proof {
                return Ok(suspect.exit);
            }
        }
        if attempts == MAX_ATTEMPTS {
            return Err(Error::Disturbed { signal });
        }

        let needs_witness = has_seccomp && !FAULTS.contains(&signal) && signal != SIGXFSZ;
        witnessed_signal = needs_witness.then_some(signal);
        suspect = Some(Suspect { signal, exit });
    }
}

/// The signal that ended a run, unless that was the sandbox enforcing a limit.
fn unexplained_signal(exit: &Exit) -> Option<i32> {
    if exit.timed_out {
        // A stopped process uses up the time for which it may sleep.
        return exit.was_stopped.then_some(SIGSTOP);
    }
    if exit.output_is_full {
        return None;
    }
    exit.status.signal()
}
