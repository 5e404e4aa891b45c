//! One page of the records that a filter admits.

use std::collections::BTreeSet;

use bugsmith_files::Error;
use bugsmith_records::{Fate, Liveness, Reason, Verdict};
use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray;

use super::audit::audit;
use super::matched;
use super::paging::Paging;
use super::preview::Preview;
use super::side_by_side::side_by_side;
use crate::page::blindness::shown_decisions;
use crate::page::filter::{Filter, PrefixFilter, ReviewFilter};
use crate::page::index::{Content, Index};
use crate::page::selection::Selection;
use crate::page::state::ReviewState;

/// The label of each tab, and the value that it gives its field of the filter.
const FATE_TABS: [(&str, Option<Fate>); 3] = [
    ("All", None),
    ("Kept", Some(Fate::Kept)),
    ("Dropped", Some(Fate::Dropped)),
];
const REVIEW_TABS: [(&str, Option<ReviewFilter>); 9] = [
    ("Any", None),
    ("Undecided", Some(ReviewFilter::Undecided)),
    ("Not by me", Some(ReviewFilter::NotMine)),
    ("Decided", Some(ReviewFilter::Decided)),
    ("Keep", Some(ReviewFilter::Keep)),
    ("Exclude", Some(ReviewFilter::Exclude)),
    ("Disputed", Some(ReviewFilter::Disputed)),
    ("Awaiting a build", Some(ReviewFilter::Pending)),
    ("Refused", Some(ReviewFilter::Refused)),
];

/// What `list.html` shows.
pub(crate) fn list(state: &ReviewState, filter: &Filter) -> Result<Value, Error> {
    let selection = Selection::new(state, filter);
    let total = selection.count();
    let paging = Paging::new(total, filter.page);

    let mut rows = Vec::new();
    for place in paging.rows(selection.places()) {
        rows.push(row(state, filter, &selection, place)?);
    }

    let is_blind = selection.blindness.is_on;
    let mut tabs = vec![review_tabs(filter, is_blind)];
    // In an audit, another fate would be another sample.
    if selection.sample.is_none() {
        tabs.insert(0, fate_tabs(filter));
    }
    let outside_audit = Filter {
        sample: None,
        seed: None,
        ..filter.of_draw()
    };
    Ok(json!({
        "filter": filter,
        "tabs": tabs,
        "menus": Menus::new(&state.index, filter),
        "audit": selection.sample.as_ref().map(|sample| audit(state, &sample.drawn)),
        "is_blind": is_blind,
        "outside_audit": outside_audit.list_address(),
        "stands_for": (!is_blind).then(|| stands_for(&state.index, filter, &selection)),
        "matched": matched::counts(filter, &selection),
        "is_all_decided": total == 0 && is_all_decided(state, filter),
        "rows": rows,
        "total": total,
        "pager": paging.links(|page| filter.page_address(page)),
    }))
}

/// What `list.html` shows for a filter with bad fields: only the form, with the good ones.
pub(crate) fn form_with_faults(state: &ReviewState, filter: &Filter, faults: &str) -> Value {
    json!({"filter": filter, "menus": Menus::new(&state.index, filter), "faults": faults})
}

/// The numbers that the overview's bars give for these records, which count other things.
fn stands_for(index: &Index, filter: &Filter, selection: &Selection<'_>) -> Value {
    let mut kept = 0;
    let mut instances = 0;
    let mut with_prefix = 0;
    let mut candidates = 0;
    for place in selection.places() {
        let record = &index.records[place];
        instances += record.evidence.len();
        if let Some(PrefixFilter(liveness)) = filter.prefix {
            with_prefix += record.count_cuts(liveness);
        }
        if record.is_kept() {
            kept += 1;
        }
        candidates += match (filter.reason, filter.show) {
            (Some(reason), _) => record.count_dropped_for(reason),
            (None, Some(Fate::Kept)) => 1,
            (None, _) => 1 + record.identical_candidates().len(),
        };
    }
    json!({
        "kept": kept,
        "instances": instances,
        "with_prefix": with_prefix,
        "candidates": candidates,
        "unit": index.funnel.unit,
    })
}

/// Whether a list is empty because its work is done, and not because nothing fits the filter.
fn is_all_decided(state: &ReviewState, filter: &Filter) -> bool {
    let is_work_list = matches!(
        filter.review,
        Some(ReviewFilter::Undecided | ReviewFilter::NotMine)
    );
    let whatever_the_review = Filter {
        review: None,
        ..filter.clone()
    };
    is_work_list && Selection::new(state, &whatever_the_review).count() > 0
}

fn row(
    state: &ReviewState,
    filter: &Filter,
    selection: &Selection<'_>,
    place: usize,
) -> Result<Value, Error> {
    let record = &state.index.records[place];
    let problem = state.index.problem_of(record);
    let blindness = &selection.blindness;
    let content = Content::read(&state.index, record)?;
    let language = state.index.language();
    let preview = Preview::new(language, &content.buggy, &content.clean);
    let mut row = json!({
        "key": record.key,
        "href": filter.record_address(record),
        "problem": problem.id,
        "title": problem.title,
        "preview": preview.as_ref().map(|lines| side_by_side(language, &lines.buggy, &lines.clean)),
        "has_programs": !content.clean.is_empty() || !content.suffix.is_empty(),
        "reason": blindness.reason(record),
        "verdict": record.verdict,
        "distance": record.distance,
        "decisions": shown_decisions(state, &record.key, blindness.is_on),
        "matched": matched::in_record(state, filter, record, &content, selection.matches[place]),
    });
    if state.index.manifest.is_for_repair() {
        row["bugs"] = content.bugs.len().max(1).into();
    } else if !blindness.hides_cuts() {
        row["cuts"] = record.evidence.len().into();
        row["dead_cuts"] = record.count_cuts(Liveness::Dead).into();
    }
    if !blindness.hides_cuts() || content.pair.is_none() {
        row["family"] = json!(record.family);
    }
    if !blindness.is_on {
        row["of_problem"] = json!(state.decisions.exclusion_of_problem(&problem.id));
    }
    Ok(row)
}

fn fate_tabs(filter: &Filter) -> Vec<Value> {
    let mut target = filter.clone();
    let mut tabs = Vec::new();
    for (label, show) in FATE_TABS {
        target.show = show;
        tabs.push(json!({
            "label": label,
            "href": target.list_address(),
            "field": "show",
            "value": show,
            "is_on": show == filter.show,
        }));
    }
    tabs
}

fn review_tabs(filter: &Filter, is_blind: bool) -> Vec<Value> {
    let mut target = filter.clone();
    let mut tabs = Vec::new();
    for (label, review) in REVIEW_TABS {
        target.review = review;
        if is_blind && target.asks_for_verdicts() {
            continue;
        }
        tabs.push(json!({
            "label": label,
            "href": target.list_address(),
            "field": "review",
            "value": review,
            "is_on": review == filter.review,
        }));
    }
    tabs
}

/// The values that the form's menus offer.
#[derive(Serialize)]
struct Menus<'a> {
    reasons: BTreeSet<Reason>,
    verdicts: BTreeSet<Verdict>,
    families: BTreeSet<&'a str>,
    operators: BTreeSet<&'a str>,
    prefixes: BTreeSet<&'a str>,
    has_generated_tests: bool,
}

impl<'a> Menus<'a> {
    fn new(index: &'a Index, filter: &'a Filter) -> Self {
        // What the address asks for is always on offer, or the form would lose it.
        let mut menus = Self {
            reasons: BTreeSet::from_iter(filter.reason),
            verdicts: BTreeSet::from_iter(filter.verdict),
            families: BTreeSet::from_iter(filter.family.as_deref()),
            operators: BTreeSet::from_iter(filter.change.as_deref()),
            prefixes: BTreeSet::from_iter(filter.prefix.map(<&str>::from)),
            has_generated_tests: filter.proof.is_some(),
        };
        let counts = index.funnel.prefixes.unwrap_or_default();
        for &liveness in Liveness::VARIANTS {
            if counts.of(liveness) > 0 {
                menus.prefixes.insert(liveness.into_str());
            }
        }
        for (step, _left) in index.funnel.losses() {
            menus.reasons.insert(step.reason);
        }
        for record in &index.records {
            menus.has_generated_tests |= record.generated_test.is_some();
            if let Some(verdict) = record.verdict {
                menus.verdicts.insert(verdict);
            }
            if let Some(family) = &record.family {
                menus.families.insert(family);
            }
            if let Some(operators) = &record.operators {
                menus.operators.insert(operators);
            }
        }
        menus
    }
}
