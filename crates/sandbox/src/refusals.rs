//! Names the protection that has stopped a reference, so that nobody looks for a bug in it.

use bugsmith_records::{Problem, ProblemKind, Verdict};

use crate::inspection::Inspector;
use crate::{Error, Outcome, Runner};

const WITNESS: Inspector = Inspector {
    file: include_str!("../python/bugsmith_refusals.py"),
    function: "find_refusal",
};

impl Runner {
    /// If the reference of a `problem` failed with this `outcome` after the sandbox had refused it
    /// something, this puts that before the outcome's message.
    pub fn name_refusal(&mut self, problem: &Problem, outcome: &mut Outcome) -> Result<(), Error> {
        let ProblemKind::Function { entry_point, check } = problem.kind() else {
            return Ok(());
        };
        let has_raised = matches!(
            outcome.verdict,
            Verdict::Fail | Verdict::Error | Verdict::EarlyExit
        );
        if !has_raised || outcome.missing_module().is_some() {
            return Ok(());
        }

        let found = WITNESS.run(self, &problem.reference(), check, entry_point)?;
        if !found.is_empty() {
            let protection = String::from_utf8_lossy(&found);
            let message = outcome.failure.message.take().unwrap_or_default();
            outcome.failure.message = Some(format!("stopped by {protection}: {message}"));
        }
        Ok(())
    }
}
