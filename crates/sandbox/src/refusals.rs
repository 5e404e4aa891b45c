//! Names the protection that has stopped a reference, so that nobody looks for a bug in it.

use bugsmith_records::{Problem, ProblemKind, Verdict};

use crate::job::string_literal;
use crate::policy::reference_limits;
use crate::{Error, Job, Outcome, Runner, Tests};

const WITNESS: &str = include_str!("../python/bugsmith_refusals.py");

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

        let code = format!(
            "{WITNESS}\ndef _record(watch, part):\n    return find_refusal({}, {}, {})\n",
            string_literal(&problem.reference()),
            string_literal(check),
            string_literal(entry_point),
        );
        let executed = self.run_or_recall(Job {
            program: "",
            tests: &Tests::function(&code, "").to_record(0),
            limits: reference_limits(),
        })?;
        if !executed.recording.is_empty() {
            let protection = String::from_utf8_lossy(&executed.recording);
            let message = outcome.failure.message.take().unwrap_or_default();
            outcome.failure.message = Some(format!("stopped by {protection}: {message}"));
        }
        Ok(())
    }
}
