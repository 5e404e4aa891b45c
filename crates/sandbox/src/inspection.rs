//! Has our own Python look at a program while its tests run, and say what it saw.

use crate::job::string_literal;
use crate::policy::reference_limits;
use crate::{Error, Job, Runner, Tests};

/// A function of one of our Python files. It takes `watch`, which wraps the candidate so that each
/// call gets its own time, and then a program, its test and its entry point. It returns bytes.
pub(crate) struct Inspector {
    pub(crate) file: &'static str,
    pub(crate) function: &'static str,
}

impl Inspector {
    /// What the function returns, which is empty if it does not return.
    pub(crate) fn run(
        &self,
        runner: &mut Runner,
        program: &str,
        test: &str,
        entry_point: &str,
    ) -> Result<Vec<u8>, Error> {
        let Self { file, function } = self;
        let code = format!(
            "{file}\ndef _record(watch, part):\n    return {function}(watch, {}, {}, {})\n",
            string_literal(program),
            string_literal(test),
            string_literal(entry_point),
        );
        let executed = runner.run_or_recall(Job {
            program: "",
            tests: &Tests::function(&code, "").to_record(0),
            limits: reference_limits(),
        })?;
        Ok(executed.recording)
    }
}
