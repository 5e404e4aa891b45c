//! Takes a decision that `page.js` posts, and tells it where to go next.

use axum::http::StatusCode;
use bugsmith_records::{Choice, thousands};
use serde::{Deserialize, Serialize};

use super::app::{Fault, find_record};
use super::filter::Filter;
use super::selection::Selection;
use super::state::ReviewState;

/// The text field in `detail.html` has the same limit.
const MAX_REASON_CHARS: usize = 2000;

/// The decision that a reviewer asks for.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asked {
    /// Null withdraws the reviewer's decision. The field is required, so that leaving it out by
    /// mistake cannot mean that.
    #[serde(deserialize_with = "Option::deserialize")]
    decision: Option<Choice>,
    reason: Option<String>,
}

/// The answer once a decision is on the disk.
#[derive(Serialize)]
pub(super) struct Saved {
    /// The address of the next record in the filter, unless this was the last.
    next: Option<String>,
    /// The address of the filter's list.
    list: String,
    /// What to post to undo the decision.
    undo: Asked,
    /// Whether it keeps a record that no build can restore.
    is_in_vain: bool,
}

pub(super) fn decide(
    state: &mut ReviewState,
    filter: &Filter,
    key: &str,
    asked: Asked,
) -> Result<Saved, Fault> {
    let place = find_record(state, key)?;
    let reason = tidy_reason(asked.reason.as_deref().unwrap_or_default())?;
    // While the file has a bad line, no build could read a new one either.
    if let Some(fault) = &state.decisions_fault {
        let message = format!("Mend this first: {fault}");
        return Err(Fault::new(StatusCode::CONFLICT, message));
    }

    let can_be_kept = state.index.records[place].can_be_kept();
    let undo = standing_decision(state, key);
    state.decide(place, asked.decision, reason)?;

    Ok(Saved {
        next: next_address(state, filter, key),
        list: filter.list_address(),
        undo,
        is_in_vain: asked.decision == Some(Choice::Keep) && !can_be_kept,
    })
}

/// Trims a reason. A blank one counts as none.
fn tidy_reason(reason: &str) -> Result<Option<String>, Fault> {
    let reason = reason.trim();
    if reason.is_empty() {
        return Ok(None);
    }
    if reason.chars().count() > MAX_REASON_CHARS {
        let limit = thousands(MAX_REASON_CHARS);
        let message = format!("A reason may have {limit} characters at most.");
        return Err(Fault::new(StatusCode::BAD_REQUEST, message));
    }
    Ok(Some(reason.to_owned()))
}

/// What to ask for to come back to this reviewer's present decision, or to having none.
fn standing_decision(state: &ReviewState, key: &str) -> Asked {
    match state.own_decision(key) {
        Some(own) => Asked {
            decision: Some(own.decision),
            reason: own.reason.clone(),
        },
        None => Asked::default(),
    }
}

fn next_address(state: &ReviewState, filter: &Filter, key: &str) -> Option<String> {
    // The record is looked up again, since deciding may have read a new build.
    let place = state.index.find(key)?;
    let next = Selection::new(state, filter).neighbours_of(place).next?;
    Some(filter.record_address(&state.index.records[next]))
}
