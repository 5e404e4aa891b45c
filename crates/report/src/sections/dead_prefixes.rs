//! The section on pass@k where the buggy prefix is alive, and where it is dead.

use bugsmith_records::Liveness;
use bugsmith_tally::Tally;
use strum::VariantArray;

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::model_run::{ModelRun, instance_counts};
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const INTRODUCTION: &str = "A dead prefix fails a test before any appended line could run, so only \
    a method that changes it can be expected to pass. The gap on alive prefixes shows how a model \
    copes with a bug that it could work around. Clean samples are grouped by the buggy prefix of \
    their instance.";

/// Writes the section and returns its table, if the data set's prefixes were probed.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark, seed: u64) -> Option<Table> {
    let mut table = Table::with_text_columns(&["Model", "Method", "Buggy prefix"]);
    for heading in ["k", "Instances", "Clean", "Buggy", "Buggy − clean"] {
        table.add_number_column(heading);
    }
    for &k in &benchmark.ks {
        for run in &benchmark.runs {
            for &liveness in Liveness::VARIANTS {
                if let Some(row) = row(run, liveness, k, seed) {
                    table.add_row(row);
                }
            }
        }
    }
    if table.is_empty() {
        return None;
    }

    document.heading(3, "Alive and dead prefixes");
    document.paragraph(INTRODUCTION);
    document.table(&table);
    Some(table)
}

/// It is `None` if the run has no such instances, or too few samples of them.
fn row(run: &ModelRun, liveness: Liveness, k: usize, seed: u64) -> Option<Vec<String>> {
    let clean_tallies: Vec<&Tally> = Tally::with_liveness(&run.clean, liveness).collect();
    let buggy_tallies: Vec<&Tally> = Tally::with_liveness(&run.buggy, liveness).collect();
    let counts = [clean_tallies.len(), buggy_tallies.len()];
    let clean = Percent::pass_at(k, clean_tallies, seed);
    let buggy = Percent::pass_at(k, buggy_tallies, seed);
    if clean.is_none() && buggy.is_none() {
        return None;
    }

    let mut paired = run.paired();
    paired.retain(|pair| pair.buggy.liveness == Some(liveness));
    Some(vec![
        run.model.clone(),
        run.method.clone(),
        liveness.to_string(),
        k.to_string(),
        instance_counts(&counts),
        cell_text(clean),
        cell_text(buggy),
        cell_text(Percent::difference_at(k, &paired, seed)),
    ])
}
