//! One record, with all that a reviewer needs to judge it.

use bugsmith_files::Error;
use bugsmith_records::{Dropped, Evidence, Failure, Liveness, TestedProblem};
use serde_json::{Value, json};

use super::audit::audit;
use super::docstring::Docstring;
use super::list::RECORDS_PER_PAGE;
use super::programs::{mutant_rows, pair_rows};
use crate::page::filter::{Filter, awaits_a_build};
use crate::page::index::{Content, Index, ProblemEntry, Record};
use crate::page::selection::Selection;
use crate::page::state::ReviewState;

/// A short program may have been submitted by thousands.
const MAX_IDENTICAL_SHOWN: usize = 5;
/// The page has a heading of its own for the statement.
const STATEMENT_HEADING: &str = "Problem Statement:\n";

/// What `detail.html` shows of the record at `place`.
pub(crate) fn detail(state: &ReviewState, filter: &Filter, place: usize) -> Result<Value, Error> {
    let index = &state.index;
    let record = &index.records[place];
    let status = state.statuses[place];
    let problem = index.problem_of(record);

    let content = Content::read(&index.files, record)?;
    let cuts = read_cuts(index, record)?;
    let instance_ids: Vec<&String> = cuts.iter().map(|cut| &cut.instance_id).collect();
    let docstring = Docstring::of_mutant(&content);
    let rows = match &content.pair {
        Some(pair) => pair_rows(&content, pair),
        None => mutant_rows(&content, &cuts, docstring.as_ref()),
    };

    let contest = read_contest_problem(index, problem)?;
    let selection = Selection::new(state, filter);
    let sample = selection.sample.as_ref();

    Ok(json!({
        "key": record.key,
        "problem": problem_link(problem),
        "statement": statement(contest.as_ref(), docstring),
        "testing": contest.as_ref().and_then(|contest| contest.tests.as_ref()),
        "comparison": contest.as_ref().map(|contest| contest.comparison),
        "is_generated": content.failure.as_ref().is_some_and(Failure::is_of_generated_test),
        "rows": rows,
        "instances": instance_ids,
        "dead_cuts": record.count_cuts(Liveness::Dead),
        "unknown_cuts": record.count_cuts(Liveness::Unknown),
        "reason": record.reason(),
        "explanation": record.reason().map(|reason| reason.explain()),
        "later_reason": record.later_reason(),
        "later_explanation": record.later_reason().map(|reason| reason.explain()),
        "can_be_kept": record.can_be_kept(),
        "verdict": record.verdict,
        "failure": content.failure,
        "change": content.change,
        "position": content.position,
        "pair": content.pair,
        "identical": identical_candidates(index, record)?,
        "decisions": state.decisions.all_for(&record.key),
        "own": state.own_decision(&record.key),
        "can_withdraw": state.withdrawable_decision(&record.key).is_some(),
        "is_disputed": status.is_disputed,
        "is_pending": awaits_a_build(record, status),
        "filter": filter,
        "navigation": navigation(state, filter, &selection, place),
        "audit": sample.map(|sample| audit(state, &sample.drawn)),
    }))
}

fn read_cuts(index: &Index, record: &Record) -> Result<Vec<Evidence>, Error> {
    let lines = record.evidence.iter();
    lines.map(|&span| index.files.evidence.read(span)).collect()
}

fn problem_link(problem: &ProblemEntry) -> Value {
    let its_records = Filter {
        problem: Some(problem.id.clone()),
        ..Filter::default()
    };
    json!({
        "id": problem.id,
        "title": problem.title,
        "href": its_records.list_address(),
    })
}

fn read_contest_problem(
    index: &Index,
    problem: &ProblemEntry,
) -> Result<Option<TestedProblem>, Error> {
    match (&index.files.problems, problem.line) {
        (Some(file), Some(span)) => file.read(span).map(Some),
        _ => Ok(None),
    }
}

/// A contest problem's statement, or else the function's docstring.
fn statement(contest: Option<&TestedProblem>, docstring: Option<Docstring>) -> Option<String> {
    let text = match contest {
        Some(contest) => contest.statement.clone(),
        None => docstring?.text,
    };
    let without_heading = text.strip_prefix(STATEMENT_HEADING).unwrap_or(&text);
    Some(without_heading.to_owned())
}

/// The other candidates with the same two programs, which the same decision covers.
fn identical_candidates(index: &Index, record: &Record) -> Result<Value, Error> {
    let others = record.identical_candidates();
    let mut shown = Vec::new();
    for line in others.iter().take(MAX_IDENTICAL_SHOWN) {
        let dropped: Dropped = index.files.dropped.read(line.span)?;
        let submission_ids = dropped
            .pair
            .map(|pair| [pair.rejected_id, pair.accepted_id]);
        shown.push(json!({"reason": line.reason, "ids": submission_ids}));
    }
    Ok(json!({"count": others.len(), "shown": shown}))
}

/// Where the record stands among those that the filter admits, and the links that lead on from it.
fn navigation(
    state: &ReviewState,
    filter: &Filter,
    selection: &Selection<'_>,
    place: usize,
) -> Value {
    let records = &state.index.records;
    let neighbours = selection.neighbours_of(place);
    let page = neighbours.count_before / RECORDS_PER_PAGE + 1;
    json!({
        "number": selection.contains(place).then_some(neighbours.count_before + 1),
        "total": selection.count(),
        "previous": neighbours.previous.map(|other| filter.record_address(&records[other])),
        "next": neighbours.next.map(|other| filter.record_address(&records[other])),
        "list": format!("{}#{}", filter.page_address(page), records[place].key),
    })
}
