//! Takes a decision that the page's script posts, and tells it where to go next.

use axum::http::StatusCode;
use bugsmith_files::content_key;
use bugsmith_messages::thousands;
use bugsmith_records::{Choice, Decision};
use serde::{Deserialize, Serialize};

use super::app::{Fault, find_record};
use super::decision_lines;
use super::filter::Filter;
use super::sample::Sample;
use super::selection::Selection;
use super::state::ReviewState;

/// The text field in `detail.html` has the same limit.
const MAX_REASON_CHARS: usize = 2000;

const OTHER_REVIEW: &str = "bugsmith review now serves another folder or reviewer than this page \
    shows. Reload the page.";
const OVERTAKEN: &str = "That decision has been changed since, in another tab or in the file.";

/// The decision that a reviewer asks for.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asked {
    /// Null withdraws the reviewer's decision. The field is required, so that leaving it out by
    /// mistake cannot mean that.
    #[serde(deserialize_with = "Option::deserialize")]
    decision: Option<Choice>,
    reason: Option<String>,
    /// Asks to undo the line for which this was given, and for nothing else.
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<String>,
    /// The folder and the reviewer that the asking page shows.
    #[serde(skip_serializing)]
    review_id: Option<String>,
}

/// The answer once a decision is on the disk.
#[derive(Serialize)]
pub(super) struct Saved {
    /// The address of the next record in the filter, unless this was the last.
    next: Option<String>,
    /// The address of the filter's list.
    list: String,
    /// What to post to come back to the earlier decision.
    undo: Asked,
    /// Posted with `undo`, it makes sure that no newer decision is undone instead.
    receipt: Option<String>,
    /// Whether it keeps a record that no build can restore.
    is_in_vain: bool,
    /// The other reviewers' decisions that it goes against.
    opposed: Vec<Decision>,
}

pub(super) fn decide(
    state: &mut ReviewState,
    filter: &Filter,
    key: &str,
    asked: Asked,
) -> Result<Saved, Fault> {
    if asked.review_id.as_ref().is_some_and(|id| *id != state.id) {
        return Err(Fault::new(StatusCode::CONFLICT, OTHER_REVIEW));
    }
    let place = find_record(state, key)?;
    // While the file has a bad line, no build could read a new one either.
    if let Some(fault) = &state.decisions_fault {
        let message = format!("Mend this first: {fault}");
        return Err(Fault::new(StatusCode::CONFLICT, message));
    }

    let line = line_for(state, filter, place, &asked)?;
    let can_be_kept = state.index.records[place].can_be_kept();
    let before = state.decisions.all_for(key).to_vec();
    state.append(place, line.clone())?;

    // An undo is not undone in its turn, but by deciding again.
    let mut receipt = None;
    if !line.reverts {
        receipt = receipt_of_last_line(state, key, line.reviewer.as_deref());
    }
    Ok(Saved {
        next: next_address(state, filter, key),
        list: filter.list_address(),
        undo: way_back(state, &before, &line, receipt.clone()),
        receipt,
        is_in_vain: asked.decision == Some(Choice::Keep) && !can_be_kept,
        opposed: opposed_by(&line, before),
    })
}

fn line_for(
    state: &ReviewState,
    filter: &Filter,
    place: usize,
    asked: &Asked,
) -> Result<Decision, Fault> {
    let record = &state.index.records[place];
    if let Some(receipt) = &asked.receipt {
        let reviewer = reviewer_of_receipt(state, &record.key, receipt)?;
        return Ok(decision_lines::undo(state, record, reviewer));
    }
    let reason = tidy_reason(asked.reason.as_deref().unwrap_or_default())?;
    let Some(choice) = asked.decision else {
        return Ok(decision_lines::withdrawal(state, record));
    };

    let mut line = decision_lines::choice(state, record, choice, reason);
    if let Some(sample) = Sample::of(state, filter)
        && !sample.is_recorded
        && sample.places.contains(&place)
    {
        line.audit_sample = Some(Box::new(sample.drawn));
    }
    Ok(line)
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

/// It follows from the file, so it outlasts a restart of the same review, and fits no other.
fn receipt_of_last_line(state: &ReviewState, key: &str, reviewer: Option<&str>) -> Option<String> {
    let (number, line) = state.decisions.last_line(key, reviewer)?;
    let time = line.time.as_ref()?.as_str()?;
    Some(content_key(&[&state.id, key, &number.to_string(), time]))
}

/// The name on the line that `receipt` was given for, which must still be the last with that name.
fn reviewer_of_receipt(
    state: &ReviewState,
    key: &str,
    receipt: &str,
) -> Result<Option<String>, Fault> {
    // The withdrawal of an unsigned decision is unsigned too.
    for reviewer in [Some(state.reviewer.as_str()), None, Some("")] {
        if receipt_of_last_line(state, key, reviewer).as_deref() == Some(receipt) {
            return Ok(reviewer.map(str::to_owned));
        }
    }
    Err(Fault::new(StatusCode::GONE, OVERTAKEN))
}

/// What to ask for to come back from `line` to the decisions `before` it.
fn way_back(
    state: &ReviewState,
    before: &[Decision],
    line: &Decision,
    receipt: Option<String>,
) -> Asked {
    let Some(earlier) = before.iter().find(|it| it.reviewer == line.reviewer) else {
        return Asked::default();
    };
    // Made anew, the earlier decision would be this reviewer's, and would beat all others.
    let can_be_made_anew = state.is_own(earlier) && before.last() == Some(earlier);
    Asked {
        decision: Some(earlier.decision),
        reason: earlier.reason.clone(),
        receipt: if can_be_made_anew { None } else { receipt },
        review_id: None,
    }
}

fn opposed_by(line: &Decision, mut decisions: Vec<Decision>) -> Vec<Decision> {
    if line.undone || line.reverts {
        return Vec::new();
    }
    decisions.retain(|other| other.reviewer != line.reviewer && other.decision != line.decision);
    decisions
}

fn next_address(state: &ReviewState, filter: &Filter, key: &str) -> Option<String> {
    // The record is looked up again, since deciding may have read a new build.
    let place = state.index.find(key)?;
    let next = Selection::new(state, filter).neighbours_of(place).next?;
    Some(filter.record_address(&state.index.records[next]))
}
