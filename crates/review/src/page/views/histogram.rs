//! The overview's histogram of the edit distances between pairs' prefixes.

use bugsmith_records::Reason;
use serde::Serialize;
use serde_json::{Value, json};

use super::chart::bar_percent;
use crate::page::filter::Filter;
use crate::page::index::Record;

const MAX_BARS_UNDER_THE_LIMIT: usize = 25;
const MIN_BARS_OVER_THE_LIMIT: usize = 10;

/// The pairs in one bar, by what became of them.
#[derive(Clone, Copy, Default, Serialize)]
struct Counts {
    kept: usize,
    /// These were dropped for their distance.
    too_distant: usize,
    /// These were dropped for any other reason.
    other: usize,
}

impl Counts {
    fn add(&mut self, record: &Record) {
        match record.reason() {
            None => self.kept += 1,
            Some(Reason::Distance) => self.too_distant += 1,
            Some(_) => self.other += 1,
        }
    }

    fn total(self) -> usize {
        self.kept + self.too_distant + self.other
    }
}

/// `limit` is the distance that pairs must stay under.
pub(super) fn histogram(records: &[Record], limit: usize) -> Value {
    let starts = bar_starts(limit);
    let counts = count_by_bar(records, &starts);

    // Equal prefixes and the long tail would flatten all that lies between them. So the first and
    // the last bar do not set the scale, and are cut off at the top.
    let inner_bars = &counts[1..counts.len() - 1];
    let highest = inner_bars.iter().map(|counts| counts.total()).max();
    let top = highest.unwrap_or(0).max(1);

    let mut bars = Vec::new();
    for (bar, counts) in counts.into_iter().enumerate() {
        let filter = Filter {
            min: Some(starts[bar]),
            max: starts.get(bar + 1).map(|next_start| next_start - 1),
            ..Filter::default()
        };
        let full_height = top.max(counts.total());
        bars.push(json!({
            "href": filter.list_address(),
            "min": filter.min,
            "max": filter.max,
            "counts": counts,
            "total": counts.total(),
            "heights": {
                "kept": bar_percent(counts.kept, full_height),
                "too_distant": bar_percent(counts.too_distant, full_height),
                "other": bar_percent(counts.other, full_height),
            },
            "is_cut_off": counts.total() > top,
            "is_limit": starts[bar] == limit,
        }));
    }
    json!({"bars": bars, "top": top})
}

/// The smallest distance of each bar, in rising order.
///
/// Distance 0 has a bar of its own. The others are counted off from the limit in both directions,
/// so that it falls between two bars. They reach to twice the limit, and the last takes the rest.
fn bar_starts(limit: usize) -> Vec<usize> {
    let width = limit.div_ceil(MAX_BARS_UNDER_THE_LIMIT).max(1);
    let mut starts = vec![0, 1];

    for bars_under in 1..=MAX_BARS_UNDER_THE_LIMIT {
        starts.push(limit.saturating_sub(bars_under * width));
    }
    for bars_over in 0..=limit.div_ceil(width).max(MIN_BARS_OVER_THE_LIMIT) {
        starts.push(limit + bars_over * width);
    }

    starts.sort_unstable();
    starts.dedup();
    starts
}

fn count_by_bar(records: &[Record], starts: &[usize]) -> Vec<Counts> {
    let mut counts = vec![Counts::default(); starts.len()];
    for record in records {
        if let Some(distance) = record.distance {
            // The first bar starts at 0, so every distance has one.
            let bar = starts.partition_point(|&start| start <= distance) - 1;
            counts[bar].add(record);
        }
    }
    counts
}
