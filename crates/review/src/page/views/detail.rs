//! One record, with all that a reviewer needs to judge it.

use std::collections::HashMap;

use bugsmith_records::{Dropped, Error, Evidence, Failure, PairFacts, TestedProblem};
use serde_json::{Value, json};

use super::docstring::Docstring;
use super::highlight::Listing;
use super::list::RECORDS_PER_PAGE;
use super::side_by_side::{listings_side_by_side, side_by_side};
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

    Ok(json!({
        "key": record.key,
        "problem": problem_link(problem),
        "statement": statement(contest.as_ref(), docstring),
        "testing": contest.as_ref().and_then(|contest| contest.tests.as_ref()),
        "comparison": contest.as_ref().map(|contest| contest.comparison),
        "is_generated": content.failure.as_ref().is_some_and(Failure::is_of_generated_test),
        "rows": rows,
        "instances": instance_ids,
        "reason": record.reason(),
        "explanation": record.reason().map(|reason| reason.explain()),
        "can_be_kept": record.can_be_kept(),
        "verdict": record.verdict,
        "failure": content.failure,
        "change": content.change,
        "position": content.position,
        "pair": content.pair,
        "identical": identical_candidates(index, record)?,
        "decisions": state.decisions.all_for(&record.key),
        "own": state.own_decision(&record.key),
        "is_disputed": status.is_disputed,
        "is_pending": awaits_a_build(record, status),
        "filter": filter,
        "navigation": navigation(state, filter, place),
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
        Some(contest) => contest.row.statement.clone(),
        None => docstring?.text,
    };
    let without_heading = text.strip_prefix(STATEMENT_HEADING).unwrap_or(&text);
    Some(without_heading.to_owned())
}

/// The prefixes are compared apart from what follows them, so that both cuts lie on one row.
fn pair_rows(content: &Content, pair: &PairFacts) -> Vec<Value> {
    let mut rows = Vec::new();
    for row in side_by_side(&content.buggy, &content.clean) {
        rows.push(json!({"code": row}));
    }
    rows.push(json!({"is_cut": true}));

    let rejected = suffix_listing(&content.buggy, &pair.rejected_suffix);
    let accepted = suffix_listing(&content.clean, &content.suffix);
    for row in listings_side_by_side(rejected, accepted) {
        rows.push(json!({"code": row, "is_suffix": true}));
    }
    rows
}

/// The lines of `suffix`, numbered on from those of `prefix`.
fn suffix_listing<'a>(prefix: &str, suffix: &'a str) -> Listing<'a> {
    // A suffix starts with the line break that ends its prefix, unless the cut is inside a line.
    match suffix.strip_prefix('\n') {
        Some(text) => Listing::new(text, prefix.lines().count() + 1),
        None => Listing::new(suffix, prefix.lines().count().max(1)),
    }
}

/// The docstring is folded into one row, since it is shown as the statement.
fn mutant_rows(content: &Content, cuts: &[Evidence], docstring: Option<&Docstring>) -> Vec<Value> {
    let ids_by_cut_line: HashMap<usize, &String> = cuts
        .iter()
        .map(|cut| (cut.cut_line, &cut.instance_id))
        .collect();

    let mut rows = Vec::new();
    for row in side_by_side(&content.buggy, &content.clean) {
        // Lines count from 1, so 0 serves for a row that only the buggy program has.
        let line = row.clean.as_ref().map_or(0, |line| line.number);
        if let Some(docstring) = docstring
            && docstring.lines.contains(&line)
        {
            if line == *docstring.lines.start() {
                rows.push(json!({"is_folded": true}));
            }
            continue;
        }
        rows.push(json!({"code": row, "cut": ids_by_cut_line.get(&line)}));
    }
    rows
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
fn navigation(state: &ReviewState, filter: &Filter, place: usize) -> Value {
    let records = &state.index.records;
    let selection = Selection::new(state, filter);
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
