//! The error for a kind of problem that this crate has not been taught.

use bugsmith_records::{Dataset, Error, Row};

/// `ProblemKind` may gain variants, and no row may be judged by the rules of another kind.
pub(crate) fn unknown_kind(dataset: &Dataset, row: &Row) -> Error {
    let cause = "is a kind of problem that this version cannot audit";
    Error::at_line(&dataset.instances_path(), row.line, cause)
}
