//! The section that compares each two models on the instances that both have.

use std::collections::HashMap;

use bugsmith_tally::Tally;

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::model_run::{ModelRun, instance_counts};
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const INTRODUCTION: &str = "pass@k of the first model minus that of the second, in points, with \
    the same method. Each difference is paired: it is over the instances that both models have. \
    Where its 95% interval holds 0, these samples do not show which model is better.";
const NO_MODE: &str = "No mode";

/// A column of differences.
struct Column {
    heading: &'static str,
    tallies_of: fn(&ModelRun) -> &[Tally],
}

const COLUMNS: [Column; 3] = [
    Column {
        heading: "Clean",
        tallies_of: |run| &run.clean,
    },
    Column {
        heading: "Buggy",
        tallies_of: |run| &run.buggy,
    },
    Column {
        heading: NO_MODE,
        tallies_of: |run| &run.without_mode,
    },
];

/// Writes the section and returns its table, if two models have an instance in common.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark, seed: u64) -> Option<Table> {
    let runs = &benchmark.runs;
    let is_sampled = |column: &&Column| runs.iter().any(|run| !(column.tallies_of)(run).is_empty());
    let columns: Vec<&Column> = COLUMNS.iter().filter(is_sampled).collect();

    let mut table = Table::with_text_columns(&["Models", "Method"]);
    table.add_number_column("k");
    table.add_number_column("Shared instances");
    for column in &columns {
        let is_only_column = columns.len() == 1 && column.heading == NO_MODE;
        table.add_number_column(if is_only_column {
            "pass@k"
        } else {
            column.heading
        });
    }
    for &k in &benchmark.ks {
        for (index, first) in runs.iter().enumerate() {
            for second in &runs[index + 1..] {
                if first.model != second.model
                    && first.has_method_of(second)
                    && let Some(row) = row(first, second, &columns, k, seed)
                {
                    table.add_row(row);
                }
            }
        }
    }
    if table.is_empty() {
        return None;
    }

    document.heading(3, "Models against each other");
    document.paragraph(INTRODUCTION);
    document.table(&table);
    Some(table)
}

/// It is `None` if the two have no instance in common, or too few samples.
fn row(
    first: &ModelRun,
    second: &ModelRun,
    columns: &[&Column],
    k: usize,
    seed: u64,
) -> Option<Vec<String>> {
    let mut counts = Vec::new();
    let mut leads = Vec::new();
    for Column { tallies_of, .. } in columns {
        let pairs = shared(tallies_of(first), tallies_of(second));
        counts.push(pairs.len());
        leads.push(Percent::lead_at(k, &pairs, seed));
    }
    if leads.iter().all(Option::is_none) {
        return None;
    }

    let mut row = vec![
        format!("{} − {}", first.model, second.model),
        first.method.clone(),
        k.to_string(),
        instance_counts(&counts),
    ];
    row.extend(leads.into_iter().map(cell_text));
    Some(row)
}

/// The two tallies of each instance that both have. A plain problem counts as an instance.
fn shared<'a>(first: &'a [Tally], second: &'a [Tally]) -> Vec<(&'a Tally, &'a Tally)> {
    let mut by_id = HashMap::new();
    for tally in second {
        by_id.insert((&tally.task_id, &tally.instance_id), tally);
    }

    let mut pairs = Vec::new();
    for tally in first {
        if let Some(&other) = by_id.get(&(&tally.task_id, &tally.instance_id)) {
            pairs.push((tally, other));
        }
    }
    pairs
}
