//! The section on pass@1 for each kind of bug.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::mode::ByMode;
use crate::report::document::Document;
use crate::report::figures::{BarRow, bar_chart};
use crate::report::model_run::ModelRun;
use crate::report::percent::{Percent, cell_text};
use crate::report::table::Table;
use crate::score::Tally;

const INTRODUCTION: &str = "pass@1 in percent from buggy prefixes: the plain mean over the \
    instances of each change, whose number is in brackets.";

pub(super) fn write(document: &mut Document, runs: &[ModelRun]) {
    let runs: Vec<&ModelRun> = runs.iter().filter(|run| !run.buggy.is_empty()).collect();
    let kinds = kinds_by_frequency(&runs);
    if kinds.len() < 2 {
        return;
    }

    document.heading(3, "By operator");
    document.paragraph(INTRODUCTION);
    document.table(&table(&runs, &kinds));
    for of_one_model in runs.chunk_by(|a, b| a.model == b.model) {
        let first_method = of_one_model[0];
        let svg = figure(first_method, &kinds);
        document.figure("operators", &first_method.label(), svg);
    }
}

/// The kinds of bug that have buggy samples, with the most common first.
fn kinds_by_frequency<'a>(runs: &[&'a ModelRun]) -> Vec<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for tally in runs.iter().flat_map(|run| &run.buggy) {
        if let Some(bug) = &tally.bug {
            *counts.entry(&bug.kind).or_default() += 1;
        }
    }
    let mut kinds: Vec<&str> = counts.keys().copied().collect();
    kinds.sort_by_key(|kind| Reverse(counts[kind]));
    kinds
}

fn table(runs: &[&ModelRun], kinds: &[&str]) -> Table {
    let mut table = Table::with_text_columns(&["Change"]);
    for run in runs {
        table.add_number_column(&run.label());
    }
    for &kind in kinds {
        let mut row = vec![kind.to_owned()];
        for run in runs {
            let tallies = of_kind(&run.buggy, kind);
            let mean = cell_text(Percent::mean_pass_at_1(&tallies));
            row.push(format!("{mean} ({})", tallies.len()));
        }
        table.add_row(row);
    }
    table
}

fn figure(run: &ModelRun, kinds: &[&str]) -> String {
    let mut rows = Vec::new();
    for &kind in kinds {
        rows.push(BarRow {
            label: kind.to_owned(),
            bars: ByMode {
                clean: Percent::mean_pass_at_1(&of_kind(&run.clean, kind)),
                buggy: Percent::mean_pass_at_1(&of_kind(&run.buggy, kind)),
            },
        });
    }
    bar_chart(&rows)
}

fn of_kind<'a>(tallies: &'a [Tally], kind: &str) -> Vec<&'a Tally> {
    tallies
        .iter()
        .filter(|tally| tally.bug.as_ref().is_some_and(|bug| bug.kind == kind))
        .collect()
}
