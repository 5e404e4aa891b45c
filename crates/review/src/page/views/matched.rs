//! Says where a search has found its text.

use serde_json::{Value, json};

use crate::page::filter::{Filter, Scope};
use crate::page::index::{Content, Record};
use crate::page::matcher::Match;
use crate::page::search::Search;
use crate::page::selection::Selection;
use crate::page::state::ReviewState;

/// Of a longer line, so much is shown around the text.
const MAX_BYTES_BEFORE: usize = 30;
const MAX_BYTES_SHOWN: usize = 160;

/// How many records have it in each place. It is null without a search.
pub(super) fn counts(filter: &Filter, selection: &Selection<'_>) -> Value {
    if filter.q.as_deref().unwrap_or_default().trim().is_empty() {
        return Value::Null;
    }
    let count = |wanted| selection.matches.iter().filter(|&&it| it == wanted).count();
    let in_reasons = Filter {
        scope: Some(Scope::Reasons),
        ..filter.clone()
    };
    json!({
        "code": count(Match::Code),
        "name": count(Match::Name),
        "reason": count(Match::Reason),
        "only_reason": count(Match::OnlyReason),
        "reasons_href": in_reasons.list_address(),
    })
}

/// The `place` in which one record has it, and the `text` there.
pub(super) fn in_record(
    state: &ReviewState,
    filter: &Filter,
    record: &Record,
    content: &Content,
    found: Match,
) -> Value {
    let wanted = filter.q.as_deref().unwrap_or_default();
    let search = Search::new(wanted);
    let text = match found {
        Match::Code => line_with(content, &search),
        Match::Name => {
            let problem = state.index.problem_of(record);
            let mut names = problem.title.iter().chain([&problem.id]);
            let name = names.find(|name| search.is_in(name));
            Some(name.map_or(wanted, String::as_str).to_owned())
        }
        Match::Reason => reason_with(state, record, &search),
        Match::No | Match::Unsearched | Match::OnlyReason => return Value::Null,
    };
    json!({"place": found, "text": text})
}

fn line_with(content: &Content, search: &Search) -> Option<String> {
    let rest_of_buggy = content.pair.as_ref().map_or("", |it| &it.rejected_suffix);
    let programs = [
        &content.buggy,
        rest_of_buggy,
        "\n",
        &content.clean,
        &content.suffix,
    ]
    .concat();
    for line in programs.lines().map(str::trim) {
        if let Some(offset) = search.find_in(line) {
            let start = line.floor_char_boundary(offset.saturating_sub(MAX_BYTES_BEFORE));
            let end = line.floor_char_boundary(start + MAX_BYTES_SHOWN);
            let dots = if start > 0 { "… " } else { "" };
            return Some(format!("{dots}{}", &line[start..end]));
        }
    }
    None
}

fn reason_with(state: &ReviewState, record: &Record, search: &Search) -> Option<String> {
    if let Some(reason) = record.reason().filter(|&it| search.is_in_reason(it)) {
        return Some(format!("{reason}: {}", reason.explain()));
    }
    let decisions = state.decisions.all_for(&record.key).iter();
    let mut reasons = decisions.filter_map(|decision| decision.reason.clone());
    reasons.find(|reason| search.is_in(reason))
}
