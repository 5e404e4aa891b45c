//! Checks the counts in a job's options. The command refuses the same values as it parses them.

use crate::JobError;

/// The most programs or requests that may be under way at once.
const MAX_AT_ONCE: usize = 1024;

pub fn check_not_zero(what: &str, count: usize) -> Result<(), JobError> {
    if count == 0 {
        return Err(JobError::input(format!("{what} must be at least 1")));
    }
    Ok(())
}

/// Checks a number of things that run at once, each of which takes a thread.
pub fn check_at_once(what: &str, count: usize) -> Result<(), JobError> {
    if !(1..=MAX_AT_ONCE).contains(&count) {
        return Err(JobError::input(format!(
            "{what} must be from 1 to {MAX_AT_ONCE}"
        )));
    }
    Ok(())
}
