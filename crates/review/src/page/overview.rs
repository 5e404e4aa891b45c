//! The first page: the funnel, what was kept, the distances, and how far the review has come.

use std::collections::BTreeMap;

use bugsmith_records::Reason;
use serde_json::{Value, json};

use super::desk::{Desk, Mark};
use super::filter::{Fate, Filter, Review};
use super::index::Index;
use super::record::Record;

/// The most bars of the histogram that lie under the limit.
const BARS: usize = 25;
const SHOWN: usize = 10;

pub(super) fn overview(desk: &Desk) -> Value {
    let index = &desk.index;
    let kept = Filter {
        show: Some(Fate::Kept),
        ..Filter::default()
    };
    let records = || index.records.iter().zip(&desk.marks);
    let count = |review: Review| {
        records()
            .filter(|&(record, &mark)| review.admits(record, mark))
            .count()
    };
    let disputes = records().filter(|(_, mark)| mark.is_disputed).take(SHOWN).map(|(record, _)| {
        json!({
            "href": Filter { review: Some(Review::Disputed), ..Filter::default() }.record(record),
            "problem": index.problems[record.problem].id,
            "decisions": desk.decisions.all_for(&record.key),
        })
    });
    json!({
        "manifest": index.manifest,
        "steps": steps(index),
        "changes": bars(index, |record| record.change.as_deref(), |change| {
            (change.replacen(' ', " → ", 1), Filter { change: Some(change.to_owned()), ..kept.clone() })
        }),
        "verdicts": bars(index, |record| record.verdict, |verdict| {
            (verdict.to_string(), Filter { verdict: Some(verdict), ..kept.clone() })
        }),
        "histogram": index.limit().map(|limit| histogram(index, limit)),
        "progress": [progress(desk, Fate::Kept), progress(desk, Fate::Dropped)],
        "counts": {
            "keep": count(Review::Keep),
            "exclude": count(Review::Exclude),
            "disputed": count(Review::Disputed),
            "pending": count(Review::Pending),
            "unmatched": desk.unmatched.len(),
        },
        "disputes": disputes.collect::<Vec<_>>(),
        "unmatched": desk.unmatched.iter().take(SHOWN).collect::<Vec<_>>(),
        "torn_lines": desk.decisions.torn_lines(),
    })
}

/// As a percentage for a chart. What is not nothing stays wide enough to see.
fn share(part: usize, whole: usize) -> f64 {
    if part == 0 {
        0.0
    } else {
        (1e4 * part as f64 / whole.max(part) as f64)
            .round()
            .max(60.0)
            / 100.0
    }
}

fn steps(index: &Index) -> Vec<Value> {
    let all = index.funnel.candidates;
    let steps = index.funnel.losses().map(|(step, left)| {
        json!({
            "reason": step.reason,
            "explanation": step.reason.explain(),
            "is_heuristic": step.reason.is_heuristic(),
            "dropped": step.dropped,
            "left": left,
            "widths": [share(left, all), share(step.dropped, all)],
        })
    });
    steps.collect()
}

/// The instances in each `group`, the most first.
fn bars<'a, T: Ord + Copy>(
    index: &'a Index,
    group: impl Fn(&'a Record) -> Option<T>,
    describe: impl Fn(T) -> (String, Filter),
) -> Vec<Value> {
    let mut counts = BTreeMap::new();
    for record in index.records.iter().filter(|record| record.is_kept()) {
        if let Some(group) = group(record) {
            *counts.entry(group).or_insert(0) += record.evidence.len();
        }
    }
    let mut counts: Vec<(T, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let bar = |&(group, count): &(T, usize)| {
        let (label, filter) = describe(group);
        json!({"label": label, "href": filter.list(), "count": count, "width": share(count, counts[0].1)})
    };
    counts.iter().map(bar).collect()
}

/// Bars reach to twice the limit, which always falls between two. The last takes all the rest.
fn histogram(index: &Index, limit: usize) -> Value {
    let step = limit.div_ceil(BARS).max(1);
    let under = (1..=BARS)
        .filter_map(|bars| limit.checked_sub(bars * step))
        .filter(|&start| start > 1);
    let mut starts: Vec<usize> = [0, 1].into_iter().chain(under).collect();
    starts.extend((0..=limit.div_ceil(step).max(10)).map(|bars| limit + bars * step));
    starts.sort_unstable();
    starts.dedup();

    let mut counts = vec![[0; 3]; starts.len()];
    for (record, distance) in index
        .records
        .iter()
        .filter_map(|record| Some((record, record.distance?)))
    {
        let layer = record
            .reason()
            .map_or(0, |reason| if reason == Reason::Distance { 1 } else { 2 });
        counts[starts.partition_point(|&start| start <= distance) - 1][layer] += 1;
    }
    // Equal prefixes and the long tail would flatten all that lies between them, so those two bars are cut off.
    let totals: Vec<usize> = counts.iter().map(|layers| layers.iter().sum()).collect();
    let top = totals[1..totals.len() - 1]
        .iter()
        .copied()
        .max()
        .unwrap_or(0)
        .max(1);
    let bars = starts.iter().enumerate().map(|(at, &start)| {
        let max = starts.get(at + 1).map(|next| next - 1);
        json!({
            "href": Filter { min: Some(start), max, ..Filter::default() }.list(),
            "min": start,
            "max": max,
            "counts": counts[at],
            "total": totals[at],
            "heights": counts[at].map(|count| share(count, top.max(totals[at]))),
            "is_cut_off": totals[at] > top,
            "is_limit": start == limit,
        })
    });
    json!({"bars": bars.collect::<Vec<_>>(), "top": top})
}

fn progress(desk: &Desk, fate: Fate) -> Value {
    let records = desk.index.records.iter().zip(&desk.marks);
    let marks: Vec<&Mark> = records
        .filter(|(record, _)| record.is_kept() == (fate == Fate::Kept))
        .map(|(_, mark)| mark)
        .collect();
    let decided = marks.iter().filter(|mark| mark.choice.is_some()).count();
    json!({"fate": fate, "total": marks.len(), "decided": decided, "width": share(decided, marks.len())})
}
