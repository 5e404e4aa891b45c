//! A harness's own account of a run.

use bugsmith_records::Verdict;
use serde::Deserialize;
use serde::de::value::{Error as NameError, StrDeserializer};

/// What a harness answers, as fields with NUL between them.
#[derive(Debug, Default)]
pub struct Report {
    /// There is none if the program ended the process.
    pub verdict: Option<Verdict>,
    pub steps: u64,
    /// The number of the check that failed or was running. They count from 1.
    pub check: usize,
    /// Whether the process waits for another request.
    pub stays: bool,
    pub message: String,
}

impl Report {
    pub(crate) fn parse(text: &str) -> Self {
        let mut fields = text.splitn(5, '\0');
        let mut next = || fields.next().unwrap_or_default();
        Self {
            verdict: Verdict::deserialize(StrDeserializer::<NameError>::new(next())).ok(),
            steps: next().parse().unwrap_or(0),
            check: next().parse().unwrap_or(0),
            stays: next() == "stays",
            message: next().replace('\0', "\u{fffd}"),
        }
    }

    /// As the report of an [`Exit`](bugsmith_jail::Exit) has it, with the text of its check.
    pub(crate) fn with_check_of(&self, checks: &[String]) -> String {
        let verdict = self
            .verdict
            .map(|verdict| verdict.to_string())
            .unwrap_or_default();
        let check = self
            .check
            .checked_sub(1)
            .and_then(|index| checks.get(index));
        let check = check.filter(|_| self.verdict != Some(Verdict::Pass));
        let (steps, message) = (self.steps, &self.message);
        format!(
            "{verdict}\0{steps}\0{message}\0{}",
            check.map_or("", String::as_str)
        )
    }
}
