//! The parts that the pages of a record, a problem and a test share.

use bugsmith_records::TestedProblem;
use serde_json::{Value, json};

use crate::page::blindness::{can_withdraw, shown_decisions};
use crate::page::state::ReviewState;

/// The page has headings of its own for these.
const STATEMENT_HEADING: &str = "Problem Statement:\n";
const CONSTRAINTS_HEADING: &str = "\n\nConstraints:\n";

/// A contest problem's `text` and its `constraints`, which some prompts have at their end.
pub(super) fn statement_of(contest: &TestedProblem) -> Value {
    let whole = &contest.statement;
    let mut text = whole.strip_prefix(STATEMENT_HEADING).unwrap_or(whole);
    let mut is_in_prompt = false;
    if let Some(constraints) = &contest.constraints
        && let Some(rest) = text.strip_suffix(&format!("{CONSTRAINTS_HEADING}{constraints}"))
    {
        text = rest;
        is_in_prompt = true;
    }
    json!({"text": text, "constraints": contest.constraints, "is_in_prompt": is_in_prompt})
}

/// What the form needs that decides on a problem or a test. It posts to `address`.
pub(super) fn decision_form(
    state: &ReviewState,
    key: &str,
    address: &str,
    is_blind: bool,
) -> Value {
    let mut form = decisions_on(state, key, is_blind);
    form["key"] = key.into();
    form["address"] = address.into();
    form
}

/// The decisions on a record, a problem or a test, as this reviewer may see them.
pub(super) fn decisions_on(state: &ReviewState, key: &str, is_blind: bool) -> Value {
    json!({
        "decisions": shown_decisions(state, key, is_blind),
        "own": state.own_decision(key),
        "can_withdraw": can_withdraw(state, key, is_blind),
        "is_disputed": !is_blind && state.decisions.is_disputed(key),
    })
}

/// The start of a `text`, and how many bytes are left out.
pub(super) fn excerpt(text: &str, most_bytes: usize) -> Value {
    let (start, rest) = text.split_at(text.floor_char_boundary(most_bytes));
    json!({"text": start, "more_bytes": rest.len()})
}
