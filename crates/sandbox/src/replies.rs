//! Collects what a contest program prints for inputs whose answers are not known yet.

use bugsmith_records::Verdict;
use serde::{Deserialize, Serialize};

use crate::error::fault;
use crate::runner::Executed;
use crate::server::Exit;
use crate::{Error, Job, Limits, Outcome, Runner, Tests, judge};

/// What a contest program does with one input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// It ends well, having printed this.
    Printed(String),
    /// It raises an exception, or dies.
    Fails,
    /// It reaches a limit. With more room, it might have done either of the others.
    TooCostly,
}

impl Reply {
    pub(crate) fn of(exit: &Exit) -> Self {
        match judge::by_ending(exit).verdict {
            Verdict::Pass => Self::Printed(String::from_utf8_lossy(&exit.output).into_owned()),
            Verdict::Timeout | Verdict::MemoryLimit | Verdict::OutputLimit => Self::TooCostly,
            _ => Self::Fails,
        }
    }
}

/// The replies as the cache holds them.
pub(crate) fn record(replies: &[Reply]) -> Result<Executed, Error> {
    Ok(Executed {
        outcome: Outcome::without_run(Verdict::Pass, Default::default()),
        recording: serde_json::to_vec(replies).map_err(fault("record a program's output"))?,
    })
}

impl Runner {
    /// Runs a contest program on each of the `inputs`, each time under these `limits`.
    ///
    /// Once it has run out of CPU time, it is not run again, and all later replies are
    /// [`Reply::TooCostly`].
    pub fn replies(
        &mut self,
        program: &str,
        inputs: &[String],
        limits: Limits,
    ) -> Result<Vec<Reply>, Error> {
        let executed = self.run_or_recall(Job {
            program,
            tests: &Tests::unanswered(inputs),
            limits,
        })?;
        if !executed.outcome.passed() {
            return Ok(vec![Reply::Fails; inputs.len()]);
        }
        serde_json::from_slice(&executed.recording).map_err(fault("read a program's output"))
    }
}
