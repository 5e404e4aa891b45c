//! Takes a decision that the page's script posts, and tells it where to go next.

use axum::http::StatusCode;
use bugsmith_files::content_key;
use bugsmith_messages::thousands;
use bugsmith_records::{AuditSample, Choice, Decision};
use serde::{Deserialize, Serialize};

use super::app::{Fault, find_problem, find_record};
use super::decision_lines;
use super::filter::Filter;
use super::problem_filter::ProblemView;
use super::sample::Sample;
use super::selection::Selection;
use super::state::ReviewState;
use super::subject::Subject;

/// The text fields in the templates have the same limit.
const MAX_REASON_CHARS: usize = 2000;

const OTHER_REVIEW: &str = "bugsmith review now serves another folder or reviewer than this page \
    shows. Reload the page.";
const OVERTAKEN: &str = "That decision has been changed since, in another tab or in the file.";
const NOTHING_TO_WITHDRAW: &str = "You have no decision here to withdraw.";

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
#[derive(Default, Serialize)]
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
    /// The other reviewers' decisions that it goes against. An audit does not tell.
    opposed: Vec<Decision>,
    /// Whether that leaves a dispute open.
    is_disputed: bool,
    /// Whether a build would go against it, since most reviewers have settled on the other choice.
    is_outvoted: bool,
}

pub(super) fn decide_on_record(
    state: &mut ReviewState,
    filter: &Filter,
    key: &str,
    asked: &Asked,
) -> Result<Saved, Fault> {
    check_review(state, asked)?;
    let place = find_record(state, key)?;
    let record = &state.index.records[place];
    let subject = Subject::of_record(record);
    let is_blind = filter.sample.is_some() && !filter.asks_for_verdicts();
    // That a combination cannot be kept would tell that someone has excluded one of its bugs.
    let would_tell = is_blind && record.is_moved_by_a_decision();
    let is_in_vain = asked.decision == Some(Choice::Keep) && !record.can_be_kept() && !would_tell;
    let mut new_audit = None;
    // An undo or a withdrawal starts no audit, and need not wait for a draw.
    if asked.decision.is_some()
        && asked.receipt.is_none()
        && let Some(sample) = Sample::of(state, filter)
        && !sample.is_recorded
        && sample.places.contains(&place)
    {
        new_audit = Some(sample.drawn);
    }

    let saved = save(state, &subject, asked, new_audit, is_blind)?;
    Ok(Saved {
        next: next_address(state, filter, key),
        list: filter.list_address(),
        is_in_vain,
        ..saved
    })
}

/// Decides on a whole problem, or on the generated test that the `view` names.
pub(super) fn decide_on_problem(
    state: &mut ReviewState,
    view: &ProblemView,
    task_id: &str,
    asked: &Asked,
) -> Result<Saved, Fault> {
    check_review(state, asked)?;
    let problem = find_problem(state, task_id)?;
    let subject = match &view.key {
        Some(key) => Subject::of_test(&state.index, problem, key)?,
        None => Subject::of_problem(problem),
    };
    save(state, &subject, asked, None, view.is_blind())
}

fn check_review(state: &ReviewState, asked: &Asked) -> Result<(), Fault> {
    if asked.review_id.as_ref().is_some_and(|id| *id != state.id) {
        return Err(Fault::new(StatusCode::CONFLICT, OTHER_REVIEW));
    }
    // While the file has a bad line, no build could read a new one either.
    if let Some(fault) = &state.decisions_fault {
        let message = format!("Mend this first: {fault}");
        return Err(Fault::new(StatusCode::CONFLICT, message));
    }
    Ok(())
}

fn save(
    state: &mut ReviewState,
    subject: &Subject,
    asked: &Asked,
    new_audit: Option<AuditSample>,
    is_blind: bool,
) -> Result<Saved, Fault> {
    let key = &subject.key;
    let mut line = line_for(state, subject, asked)?;
    line.audit_sample = new_audit.map(Box::new);
    let before = state.decisions.all_for(key).to_vec();
    state.append(line.clone())?;

    let mut saved = Saved::default();
    // An undo is not undone in its turn, but by deciding again.
    if !line.reverts {
        saved.receipt = receipt_of_last_line(state, key, line.reviewer.as_deref());
    }
    saved.undo = way_back(state, &before, &line, saved.receipt.clone());
    if !is_blind {
        saved.opposed = opposed_by(&line, before);
        saved.is_disputed = state.decisions.is_disputed(key);
        saved.is_outvoted = state.decisions.choice(key) != Some(line.decision);
    }
    Ok(saved)
}

fn line_for(state: &ReviewState, subject: &Subject, asked: &Asked) -> Result<Decision, Fault> {
    if let Some(receipt) = &asked.receipt {
        let reviewer = reviewer_of_receipt(state, &subject.key, receipt)?;
        return Ok(decision_lines::undo(state, subject, reviewer));
    }
    let reason = tidy_reason(asked.reason.as_deref().unwrap_or_default())?;
    match asked.decision {
        Some(choice) => Ok(decision_lines::choice(state, subject, choice, reason)),
        None => decision_lines::withdrawal(state, subject)
            .ok_or_else(|| Fault::new(StatusCode::GONE, NOTHING_TO_WITHDRAW)),
    }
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
