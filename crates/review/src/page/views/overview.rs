//! The first page: the funnel, what was kept, the distances, and how far the review has come.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bugsmith_records::{Fate, Funnel, Kills, Liveness};
use serde_json::{Value, json};
use strum::VariantArray;

use super::audit::audit;
use super::chart::bar_percent;
use super::histogram::histogram;
use super::set_aside::summary_of_set_aside;
use crate::page::filter::{Filter, PrefixFilter, ReviewFilter};
use crate::page::index::{Index, Record};
use crate::page::sample::unused_seed;
use crate::page::state::ReviewState;

/// How many disputes and how many unmatched keys are shown.
const MAX_EXAMPLES: usize = 10;

/// What `overview.html` shows.
pub(crate) fn overview(state: &ReviewState) -> Value {
    let index = &state.index;
    let unmatched: Vec<&String> = state.unmatched_keys.iter().take(MAX_EXAMPLES).collect();
    json!({
        "manifest": index.manifest,
        "language": index.language().title(),
        "toolchain": index.manifest.toolchains.get(&index.language()),
        "steps": funnel_steps(&index.funnel),
        "families": instances_by_family(index),
        "operators": instances_by_operator(index),
        "audits": audits(state),
        "unused_seed": unused_seed(state),
        "tests": tests(state),
        "verdicts": instances_by_verdict(index),
        "prefixes": instances_by_prefix(index),
        "histogram": index.distance_limit().map(|limit| histogram(&index.records, limit)),
        "progress": [progress(state, Fate::Kept), progress(state, Fate::Dropped)],
        "counts": {
            "keep": count(state, ReviewFilter::Keep),
            "exclude": count(state, ReviewFilter::Exclude),
            "disputed": count(state, ReviewFilter::Disputed),
            "pending": count(state, ReviewFilter::Pending),
            "refused": count(state, ReviewFilter::Refused),
            "unmatched": state.unmatched_keys.len(),
        },
        "disputes": first_disputes(state),
        "unmatched": unmatched,
        "torn_lines": state.decisions.torn_lines(),
    })
}

fn audits(state: &ReviewState) -> Vec<Value> {
    let samples = state.decisions.judged_samples();
    samples.map(|sample| audit(state, sample)).collect()
}

fn tests(state: &ReviewState) -> Value {
    let index = &state.index;
    let records = index.records.iter();
    let mut mutants = Kills::default();
    for of_family in index.funnel.families.values() {
        mutants.killed += of_family.killed;
        mutants.survived += of_family.survived;
    }
    json!({
        "mutants": mutants,
        "strength": index.funnel.test_strength.map(|it| it.to_string()),
        "only_generated": records.filter(|it| it.rests_on_a_generated_test()).count(),
        "decided_problems": state.decided_problems.len(),
        "set_aside": summary_of_set_aside(index),
    })
}

fn funnel_steps(funnel: &Funnel) -> Vec<Value> {
    let mut steps = Vec::new();
    for (step, left) in funnel.losses() {
        steps.push(json!({
            "reason": step.reason,
            "explanation": step.reason.explain(),
            "is_heuristic": step.reason.is_heuristic(),
            "dropped": step.dropped,
            "dropped_width": bar_percent(step.dropped, funnel.candidates),
            "left": left,
            "left_width": bar_percent(left, funnel.candidates),
        }));
    }
    steps
}

/// One bar in a chart of the kept instances.
struct Bar {
    label: String,
    instances: usize,
    /// It admits the bar's records, and any dropped ones of the same group.
    filter: Filter,
}

fn instances_by_family(index: &Index) -> Vec<Value> {
    let mut bars = Vec::new();
    for (family, instances) in count_instances(index, |record| record.family.as_deref()) {
        bars.push(Bar {
            label: family.to_owned(),
            instances,
            filter: Filter {
                family: Some(family.to_owned()),
                ..Filter::default()
            },
        });
    }
    bar_chart(bars)
}

fn instances_by_operator(index: &Index) -> Vec<Value> {
    let mut bars = Vec::new();
    for (change, instances) in count_instances(index, |record| record.operators.as_deref()) {
        bars.push(Bar {
            label: change.replacen(' ', " → ", 1),
            instances,
            filter: Filter {
                change: Some(change.to_owned()),
                ..Filter::default()
            },
        });
    }
    bar_chart(bars)
}

fn instances_by_verdict(index: &Index) -> Vec<Value> {
    let mut bars = Vec::new();
    for (verdict, instances) in count_instances(index, |record| record.verdict) {
        bars.push(Bar {
            label: verdict.to_string(),
            instances,
            filter: Filter {
                verdict: Some(verdict),
                ..Filter::default()
            },
        });
    }
    bar_chart(bars)
}

fn instances_by_prefix(index: &Index) -> Vec<Value> {
    let mut bars = Vec::new();
    for &liveness in Liveness::VARIANTS {
        let records = index.records.iter();
        let instances = records.map(|record| record.count_cuts(liveness)).sum();
        if instances > 0 {
            bars.push(Bar {
                label: liveness.to_string(),
                instances,
                filter: Filter {
                    prefix: Some(PrefixFilter(liveness)),
                    ..Filter::default()
                },
            });
        }
    }
    bar_chart(bars)
}

/// The number of instances in each group. A record that has no group is left out.
fn count_instances<'a, Group: Ord>(
    index: &'a Index,
    group_of: impl Fn(&'a Record) -> Option<Group>,
) -> BTreeMap<Group, usize> {
    let mut counts = BTreeMap::new();
    for record in &index.records {
        if record.is_kept()
            && let Some(group) = group_of(record)
        {
            *counts.entry(group).or_insert(0) += record.evidence.len();
        }
    }
    counts
}

/// The longest bar comes first, and takes the whole width.
fn bar_chart(mut bars: Vec<Bar>) -> Vec<Value> {
    bars.sort_by_key(|bar| Reverse(bar.instances));
    let most = bars.first().map_or(0, |bar| bar.instances);

    let mut chart = Vec::new();
    for mut bar in bars {
        bar.filter.show = Some(Fate::Kept);
        chart.push(json!({
            "label": bar.label,
            "href": bar.filter.list_address(),
            "count": bar.instances,
            "width": bar_percent(bar.instances, most),
        }));
    }
    chart
}

/// How many of the records with this fate have a decision.
fn progress(state: &ReviewState, fate: Fate) -> Value {
    let mut total = 0;
    let mut decided = 0;
    for (record, status) in state.records() {
        if record.fate() == fate {
            total += 1;
            if status.is_decided() {
                decided += 1;
            }
        }
    }
    json!({
        "fate": fate,
        "total": total,
        "decided": decided,
        "width": bar_percent(decided, total),
    })
}

fn count(state: &ReviewState, review: ReviewFilter) -> usize {
    state
        .records()
        .filter(|&(record, status)| review.admits(record, status))
        .count()
}

fn first_disputes(state: &ReviewState) -> Vec<Value> {
    let filter = Filter {
        review: Some(ReviewFilter::Disputed),
        ..Filter::default()
    };
    let disputed = state.records().filter(|(_, status)| status.is_disputed);

    let mut disputes = Vec::new();
    for (record, _) in disputed.take(MAX_EXAMPLES) {
        disputes.push(json!({
            "href": filter.record_address(record),
            "problem": state.index.problem_of(record).id,
            "decisions": state.decisions.all_for(&record.key),
        }));
    }
    disputes
}
