//! What verifying a data set can find.

use bugsmith_records::Task;
use serde::Serialize;
use strum::VariantArray;

/// The result of [`verify`](crate::rows::verify). The data set is sound if there are no findings.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The number of rows that were checked.
    pub instances: usize,
    /// The number of distinct programs that were run.
    pub programs: usize,
    /// The rows whose buggy program passes the real tests, and fails a generated one.
    pub proved_by_generated_tests: usize,
    pub findings: Vec<Finding>,
}

/// One thing that is wrong with a file or a row.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: Check,
    /// A finding about a whole file has none.
    pub instance_id: Option<String>,
    /// What is wrong, in words that can follow the instance's id.
    pub detail: String,
}

/// A way in which a data set can be wrong. The checks are made in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Hash,
    RepeatedId,
    RepeatedRow,
    NoSuffix,
    CleanFails,
    BuggyPasses,
    BuggySyntaxError,
    PartlyMended,
}

impl Check {
    /// Those that a data set for this `task` can fail.
    pub fn all_for(task: Task) -> Vec<Self> {
        let mut checks = Self::VARIANTS.to_vec();
        checks.retain(|&check| check != Self::PartlyMended || task.is_repair());
        checks
    }

    /// What its findings are, in words that can follow a count.
    pub fn explain(self, task: Task) -> &'static str {
        match (self, task) {
            (Self::Hash, _) => "files that do not match the manifest",
            (Self::RepeatedId, _) => "repeated ids",
            (Self::RepeatedRow, _) => "repeated rows",
            (Self::NoSuffix, Task::Completion) => {
                "clean prefixes that do not start their reference"
            }
            (Self::NoSuffix, Task::Repair) => "clean programs that are not their reference",
            (Self::CleanFails, Task::Completion) => "clean prefixes that fail with their suffix",
            (Self::CleanFails, Task::Repair) => "clean programs that fail",
            (Self::BuggyPasses, Task::Completion) => "buggy prefixes that pass with their suffix",
            (Self::BuggyPasses, Task::Repair) => "buggy programs that pass",
            (Self::BuggySyntaxError, Task::Completion) => {
                "buggy prefixes that do not compile with their suffix"
            }
            (Self::BuggySyntaxError, Task::Repair) => "buggy programs that do not compile",
            (Self::PartlyMended, _) => "programs that are unproved with some of their bugs mended",
        }
    }
}

impl Verification {
    pub fn add_file_finding(&mut self, check: Check, detail: String) {
        self.findings.push(Finding {
            check,
            instance_id: None,
            detail,
        });
    }

    pub(crate) fn add_row_finding(&mut self, check: Check, instance_id: &str, detail: String) {
        self.findings.push(Finding {
            check,
            instance_id: Some(instance_id.to_owned()),
            detail,
        });
    }
}
