//! The lines that the page appends to `decisions.jsonl`: a choice, a withdrawal or an undo.

use bugsmith_records::{Choice, Decision};
use chrono::{SecondsFormat, Utc};

use super::index::Record;
use super::state::ReviewState;

pub(super) fn choice(
    state: &ReviewState,
    record: &Record,
    choice: Choice,
    reason: Option<String>,
) -> Decision {
    let mut line = new_line(record, Some(state.reviewer.clone()));
    line.decision = choice;
    line.reason = reason;
    line
}

/// Withdraws this reviewer's decision, or else one that nobody signed.
pub(super) fn withdrawal(state: &ReviewState, record: &Record) -> Decision {
    let reviewer = match state.withdrawable_decision(&record.key) {
        Some(decision) => decision.reviewer.clone(),
        None => Some(state.reviewer.clone()),
    };
    let mut line = new_line(record, reviewer);
    line.undone = true;
    if line.signature().is_none() {
        line.reason = Some(format!("withdrawn by {}", state.reviewer));
    }
    with_what_holds_afterwards(line, state, record)
}

/// Takes back the last line that has the name of `reviewer`.
pub(super) fn undo(state: &ReviewState, record: &Record, reviewer: Option<String>) -> Decision {
    let mut line = new_line(record, reviewer);
    line.reverts = true;
    with_what_holds_afterwards(line, state, record)
}

fn new_line(record: &Record, reviewer: Option<String>) -> Decision {
    let mut line = Decision::new(record.key.to_string(), record.choice_of_the_rules());
    line.reviewer = reviewer;
    line.time = Some(Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into());
    line
}

/// Fills in a line so that a script that takes the last line for each key gets the right rows.
fn with_what_holds_afterwards(
    mut line: Decision,
    state: &ReviewState,
    record: &Record,
) -> Decision {
    match state.decisions.all_after(&line).pop() {
        Some(winner) if winner.reviewer == line.reviewer => {
            line.decision = winner.decision;
            line.reason = winner.reason;
        }
        Some(winner) => {
            line.decision = winner.decision;
            line.undone = true;
        }
        None => {
            line.decision = record.choice_of_the_rules();
            line.undone = true;
        }
    }
    line
}
