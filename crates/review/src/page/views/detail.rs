//! One record, with all that a reviewer needs to judge it.

use bugsmith_files::Error;
use bugsmith_records::{Choice, Dropped, Evidence, Failure, Liveness, Standing};
use serde_json::{Value, json};

use super::audit::audit;
use super::docstring::Docstring;
use super::folding::fold_above_change;
use super::paging::ROWS_PER_PAGE;
use super::parts::{decisions_on, statement_of};
use super::programs::{mutant_rows, pair_rows, whole_pair_rows};
use crate::page::filter::{Filter, awaits_a_build};
use crate::page::index::{Content, Index, ProblemEntry, Record};
use crate::page::problem_filter::{ProblemView, anchor_of_test};
use crate::page::query;
use crate::page::selection::Selection;
use crate::page::state::ReviewState;

/// A short program may have been submitted by thousands.
const MAX_IDENTICAL_SHOWN: usize = 5;

/// What `detail.html` shows of the record at `place`.
pub(crate) fn detail(state: &ReviewState, filter: &Filter, place: usize) -> Result<Value, Error> {
    let index = &state.index;
    let record = &index.records[place];
    let problem = index.problem_of(record);
    let selection = Selection::new(state, filter);
    let blindness = &selection.blindness;

    let mut content = Content::read(index, record)?;
    let mut cuts = read_cuts(index, record)?;
    let mut verdict = record.verdict;
    if blindness.hides_cuts() {
        cuts.clear();
        hide_what_only_kept_pairs_have(&mut content);
    }
    if blindness.hides_run(record) {
        content.failure = None;
        verdict = None;
    }
    let path = index.path_of(problem);
    if path.is_some()
        && let Some(failure) = &mut content.failure
    {
        name_the_file_of_the_test(failure);
    }

    let language = index.language();
    let docstring = Docstring::of_mutant(language, &content);
    let is_repair = index.manifest.is_for_repair();
    let shown_cuts = if is_repair { &[] } else { cuts.as_slice() };
    let rows = match &content.pair {
        Some(_) if is_repair => fold_above_change(whole_pair_rows(language, &content), None),
        Some(pair) => fold_above_change(pair_rows(language, &content, pair), None),
        None => fold_above_change(
            mutant_rows(language, &content, shown_cuts, docstring.as_ref()),
            content.position.map(|position| position.header_line),
        ),
    };
    let contest = index.contest_of(problem)?;
    let statement = match &contest {
        Some(contest) => statement_of(contest),
        None => json!({"text": docstring.map(|docstring| docstring.text)}),
    };
    let instance_ids: Vec<&String> = cuts.iter().map(|cut| &cut.instance_id).collect();
    let count_cuts = |liveness| {
        cuts.iter()
            .filter(|it| it.liveness == Some(liveness))
            .count()
    };
    let reason = blindness.reason(record);
    let way_back = blindness.is_on.then(|| query::address(&record.key, filter));

    Ok(json!({
        "key": record.key,
        "problem": problem_link(problem, content.failure.as_ref(), way_back),
        "path": path,
        "statement": statement,
        "testing": contest.as_ref().and_then(|contest| contest.tests.as_ref()),
        "comparison": contest.as_ref().map(|contest| contest.comparison),
        "is_generated": content.failure.as_ref().is_some_and(Failure::is_of_generated_test),
        "rows": rows,
        "statement_form": if language.is_python() { "docstring" } else { "comment" },
        "instances": instance_ids,
        "dead_cuts": count_cuts(Liveness::Dead),
        "unknown_cuts": count_cuts(Liveness::Unknown),
        "hides_cuts": blindness.hides_cuts(),
        "reason": reason,
        "explanation": reason.map(|reason| reason.explain()),
        "later_reason": record.later_reason(),
        "later_explanation": record.later_reason().map(|reason| reason.explain()),
        "can_be_kept": reason.is_none() || record.can_be_kept(),
        "verdict": verdict,
        "failure": content.failure,
        "change": content.change,
        "bugs": combined_bugs(state, &content, blindness.is_on),
        "position": content.position,
        "pair": content.pair,
        "identical": identical_candidates(index, record)?,
        "review": review(state, place, blindness.is_on),
        "filter": filter,
        "navigation": navigation(state, filter, &selection, place),
        "audit": selection.sample.as_ref().map(|sample| audit(state, &sample.drawn)),
    }))
}

/// The bugs of a combination. Each has a record of its own, which is outside a blind audit.
fn combined_bugs(state: &ReviewState, content: &Content, is_blind: bool) -> Vec<Value> {
    let mut bugs = Vec::new();
    for bug in content.bugs.iter().filter(|_| content.bugs.len() > 1) {
        let place = state.index.find(&bug.key).filter(|_| !is_blind);
        let href = place.map(|place| Filter::default().record_address(&state.index.records[place]));
        let is_excluded = !is_blind && state.decisions.choice(&bug.key) == Some(Choice::Exclude);
        bugs.push(json!({"change": bug.change, "line": bug.line, "href": href, "is_excluded": is_excluded}));
    }
    bugs
}

/// What reviewers have made of the record at `place`.
fn review(state: &ReviewState, place: usize, is_blind: bool) -> Value {
    let record = &state.index.records[place];
    let key = &record.key;
    let mut review = decisions_on(state, key, is_blind);
    review["is_blind"] = is_blind.into();
    if !is_blind {
        let status = state.statuses[place];
        let task_id = &state.index.problem_of(record).id;
        review["is_settled"] = Standing(state.decisions.all_for(key)).is_settled().into();
        review["choice"] = json!(state.decisions.choice(key));
        review["is_pending"] = awaits_a_build(record, status).into();
        review["fails_an_excluded_test"] = status.fails_an_excluded_test.into();
        review["of_problem"] = json!(state.decisions.exclusion_of_problem(task_id));
    }
    review
}

fn hide_what_only_kept_pairs_have(content: &mut Content) {
    if let Some(pair) = &mut content.pair {
        pair.tests.clear();
        pair.overruled = None;
        content.change = None;
    }
}

/// A project's failure gives a line of the test's file, beside a program that has such a line too.
fn name_the_file_of_the_test(failure: &mut Failure) {
    if let (Some(test), Some(message)) = (&failure.test, &mut failure.message)
        && let Some((file, _)) = test.split_once("::")
    {
        *message = message.replacen(", at line ", &format!(", at {file}, line "), 1);
    }
}

fn read_cuts(index: &Index, record: &Record) -> Result<Vec<Evidence>, Error> {
    let lines = record.evidence.iter();
    lines.map(|&span| index.files.evidence.read(span)).collect()
}

fn problem_link(problem: &ProblemEntry, failure: Option<&Failure>, from: Option<String>) -> Value {
    let view = ProblemView {
        from,
        ..ProblemView::default()
    };
    let test = failure.and_then(|failure| failure.test.as_deref());
    json!({
        "id": problem.id,
        "title": problem.title,
        "href": view.address(&problem.id),
        "anchor_of_test": test.map(anchor_of_test),
    })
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
    let page = neighbours.count_before / ROWS_PER_PAGE + 1;
    json!({
        "number": selection.contains(place).then_some(neighbours.count_before + 1),
        "total": selection.count(),
        "previous": neighbours.previous.map(|other| filter.record_address(&records[other])),
        "next": neighbours.next.map(|other| filter.record_address(&records[other])),
        "list": format!("{}#{}", filter.page_address(page), records[place].key),
    })
}
