//! Questions about a reference that only a look inside its run can answer.

use bugsmith_jail::Limits;
use bugsmith_python::{
    FunctionTests, Haste, Inspector, Manner, Observe, PytestReport, Stage, VariableTypes,
};
use bugsmith_records::Verdict;

use crate::suite::Kind;
use crate::{Error, Job, Outcome, Runner, Suite};

impl Runner {
    /// If a `reference` failed with this `outcome` after the sandbox had refused it something, this
    /// puts that before the outcome's message, so that nobody looks for a bug in it.
    pub fn name_refusal(
        &mut self,
        reference: &str,
        suite: &Suite,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let tests = match &suite.kind {
            Kind::Function(tests) | Kind::Oracle(tests) => tests,
            Kind::Checks(_)
            | Kind::Stdio(_)
            | Kind::Pytest(_)
            | Kind::Compile
            | Kind::Unanswered(_) => return Ok(()),
        };
        let has_raised = matches!(
            outcome.verdict,
            Verdict::Fail | Verdict::Error | Verdict::EarlyExit
        );
        if !has_raised || outcome.missing_module().is_some() {
            return Ok(());
        }

        let found = self.inspect(Inspector::REFUSALS.of(reference, tests))?;
        if !found.is_empty() {
            let protection = String::from_utf8_lossy(&found);
            let message = outcome.failure.message.take().unwrap_or_default();
            outcome.failure.message = Some(format!("stopped by {protection}: {message}"));
        }
        Ok(())
    }

    /// Traces a function under its tests. If it fails them, no type is known.
    pub fn variable_types(&mut self, program: &str, suite: &Suite) -> Result<VariableTypes, Error> {
        match &suite.kind {
            Kind::Function(tests) | Kind::Oracle(tests) => {
                let found = self.inspect(Inspector::TYPES.of(program, tests))?;
                Ok(serde_json::from_slice(&found).unwrap_or_default())
            }
            Kind::Pytest(function) => {
                let limits = Limits::of_reference();
                let manner = Manner {
                    tests: None,
                    haste: Haste::default(),
                    differs_after_import: false,
                    observe: Observe::Types,
                    reimports: false,
                    is_guarded: false,
                };
                let exit = function.run(&mut self.interpreters, program, limits, manner)?;
                Ok(PytestReport::of(&exit.output).types)
            }
            Kind::Checks(_) | Kind::Stdio(_) | Kind::Compile | Kind::Unanswered(_) => {
                Ok(VariableTypes::default())
            }
        }
    }

    /// What an inspector returns, which is empty if it does not return.
    fn inspect(&mut self, inspector: FunctionTests) -> Result<Vec<u8>, Error> {
        let suite = Suite::new(Kind::Oracle(inspector));
        let job = Job::new("", &suite).at_stage(Stage::Record { part: 0 });
        let executed = self.run_or_recall(job.with_limits(Limits::of_reference()))?;
        Ok(executed.recording)
    }
}
