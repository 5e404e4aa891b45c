//! Which records each test of a problem catches.
//!
//! A run ends at its first failure, so a record is listed under that one test, though later ones
//! may fail too.

use std::collections::BTreeMap;

use bugsmith_files::Error;
use bugsmith_records::Reason;
use serde::Serialize;

use crate::page::filter::Filter;
use crate::page::index::{Content, Index, ProblemEntry};

/// A longer change is named by its family.
const MAX_CHANGE_BYTES: usize = 24;

#[derive(Serialize)]
pub(super) struct Catch {
    href: String,
    label: String,
    /// Why the record was dropped all the same.
    reason: Option<Reason>,
}

/// By the test's name. A blind reviewer is not told which records others have excluded.
pub(super) fn catches(
    index: &Index,
    problem: &ProblemEntry,
    is_blind: bool,
) -> Result<BTreeMap<String, Vec<Catch>>, Error> {
    let its_records = Filter::of_problem(&problem.id);
    let mut by_test: BTreeMap<String, Vec<Catch>> = BTreeMap::new();
    for record in index.records_of(problem) {
        if record.verdict.is_none() || (is_blind && record.overruled.is_some()) {
            continue;
        }
        let content = Content::as_stored(&index.files, record)?;
        let Some(test) = content.failure.as_ref().and_then(|it| it.test.clone()) else {
            continue;
        };
        let mut reason = record.reason();
        if is_blind && reason.is_some_and(Reason::is_by_a_reviewer) {
            reason = None;
        }
        by_test.entry(test).or_default().push(Catch {
            href: its_records.record_address(record),
            label: label(&content, reason),
            reason,
        });
    }
    Ok(by_test)
}

/// Names the program that fails.
fn label(content: &Content, reason: Option<Reason>) -> String {
    if let Some(pair) = &content.pair {
        return match reason {
            Some(Reason::Outvoted | Reason::AcceptedFails | Reason::Python2) => {
                format!("accepted {}", pair.accepted_id)
            }
            _ => pair.rejected_id.clone(),
        };
    }
    let (Some(change), Some(position)) = (&content.change, content.position) else {
        return "a mutant".to_owned();
    };
    if change.to.is_empty() || change.from.len() + change.to.len() > MAX_CHANGE_BYTES {
        format!("line {}: {}", position.line, change.family)
    } else {
        format!("line {}: {} → {}", position.line, change.from, change.to)
    }
}
