//! What verifying a data set can find.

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
}

impl Check {
    /// What its findings are, in words that can follow a count.
    pub fn explain(self) -> &'static str {
        match self {
            Self::Hash => "files that do not match the manifest",
            Self::RepeatedId => "repeated ids",
            Self::RepeatedRow => "repeated rows",
            Self::NoSuffix => "clean prefixes that do not start their reference",
            Self::CleanFails => "clean prefixes that fail with their suffix",
            Self::BuggyPasses => "buggy prefixes that pass with their suffix",
            Self::BuggySyntaxError => "buggy prefixes that do not compile with their suffix",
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
