//! The lines that the page appends to `decisions.jsonl`: a choice, a withdrawal or an undo.

use bugsmith_records::{Choice, Decision, Standing};
use chrono::{SecondsFormat, Utc};

use super::state::ReviewState;
use super::subject::Subject;

pub(super) fn choice(
    state: &ReviewState,
    subject: &Subject,
    choice: Choice,
    reason: Option<String>,
) -> Decision {
    let mut others = state.decisions.all_for(&subject.key).to_vec();
    others.retain(|decision| !state.is_own(decision));

    let mut line = new_line(subject, Some(state.reviewer.clone()));
    line.decision = choice;
    line.reason = reason;
    line.settles = Standing(&others).is_disputed();
    line
}

/// Withdraws this reviewer's decision, or else one that nobody signed, if there is either.
pub(super) fn withdrawal(state: &ReviewState, subject: &Subject) -> Option<Decision> {
    let withdrawn = state.withdrawable_decision(&subject.key)?;
    let mut line = new_line(subject, withdrawn.reviewer.clone());
    line.undone = true;
    if line.signature().is_none() {
        line.reason = Some(format!("withdrawn by {}", state.reviewer));
    }
    Some(with_what_holds_afterwards(line, state, subject))
}

/// Takes back the last line that has the name of `reviewer`.
pub(super) fn undo(state: &ReviewState, subject: &Subject, reviewer: Option<String>) -> Decision {
    let mut line = new_line(subject, reviewer);
    line.reverts = true;
    with_what_holds_afterwards(line, state, subject)
}

fn new_line(subject: &Subject, reviewer: Option<String>) -> Decision {
    let mut line = Decision::new(subject.key.clone(), subject.choice_of_the_rules);
    line.subject = subject.name.clone();
    line.reviewer = reviewer;
    line.time = Some(Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into());
    line
}

/// Fills in a line so that a script that takes the last line for each key gets the right rows.
fn with_what_holds_afterwards(
    mut line: Decision,
    state: &ReviewState,
    subject: &Subject,
) -> Decision {
    match Standing(&state.decisions.all_after(&line)).followed() {
        Some(winner) if winner.reviewer == line.reviewer => {
            line.decision = winner.decision;
            line.reason = winner.reason.clone();
        }
        Some(winner) => {
            line.decision = winner.decision;
            line.undone = true;
        }
        None => {
            line.decision = subject.choice_of_the_rules;
            line.undone = true;
        }
    }
    line
}
