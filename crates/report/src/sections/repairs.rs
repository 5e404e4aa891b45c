//! The sections on repairs: how precise they are and how many bugs they mend, for each model, each
//! kind of bug and each number of bugs.

use std::collections::{BTreeMap, HashSet};

use bugsmith_messages::thousands;
use bugsmith_tally::{RepairSums, Tally};

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::model_run::ModelRun;
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const MEASURES: &str = "In percent, as plain means over samples, with 95% bootstrap intervals over \
    problems. Precision is the share of a sample's edits that were needed, counted in tokens. \
    Recall is the share of the bugs that it mends. The last column says how often its first edit \
    is on a faulty line.";
const BY_KIND: &str = "A program with several bugs counts under the kind of each. Recall is then \
    that of its bugs of this kind, and the other figures are those of the whole program.";

/// Some tallies of one run, which make a row of a table.
struct Part<'a> {
    run: &'a ModelRun,
    /// The cell that tells it from the run's other parts, if there are any.
    name: Option<String>,
    /// The only kind of bug whose recall counts, if any.
    kind: Option<&'a str>,
    tallies: Vec<&'a Tally>,
}

/// Writes the sections, and returns the table of the models.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark, seed: u64) -> Table {
    let mut wholes = Vec::new();
    let mut by_kind = Vec::new();
    let mut by_number = Vec::new();
    for run in benchmark
        .runs
        .iter()
        .filter(|run| !run.without_mode.is_empty())
    {
        wholes.push(Part::new(run, None, Vec::from_iter(&run.without_mode)));
        by_kind.extend(parts_by_kind(run));
        by_number.extend(parts_by_number(run));
    }

    let of_models = table(&["Model", "Method"], &wholes, &[], seed);
    document.heading(3, "Precision and recall");
    document.paragraph(MEASURES);
    document.table(&of_models);

    document.heading(3, "By kind of bug");
    document.paragraph(BY_KIND);
    document.table(&table(
        &["Model", "Method", "Kind"],
        &by_kind,
        &benchmark.ks,
        seed,
    ));

    document.heading(3, "By number of bugs");
    document.table(&table(
        &["Model", "Method", "Bugs"],
        &by_number,
        &benchmark.ks,
        seed,
    ));
    of_models
}

fn parts_by_kind(run: &ModelRun) -> Vec<Part<'_>> {
    let mut by_kind: BTreeMap<&str, Vec<&Tally>> = BTreeMap::new();
    for tally in &run.without_mode {
        let bugs = tally.repairs.iter().flat_map(|sums| &sums.bugs);
        for kind in HashSet::<&str>::from_iter(bugs.map(|bug| bug.kind.as_str())) {
            by_kind.entry(kind).or_default().push(tally);
        }
    }

    let mut parts = Vec::new();
    for (kind, tallies) in by_kind {
        parts.push(Part {
            kind: Some(kind),
            ..Part::new(run, Some(kind.to_owned()), tallies)
        });
    }
    parts
}

fn parts_by_number(run: &ModelRun) -> Vec<Part<'_>> {
    let mut by_number: BTreeMap<usize, Vec<&Tally>> = BTreeMap::new();
    for tally in &run.without_mode {
        let bugs = tally.repairs.as_ref().map_or(0, |sums| sums.bugs.len());
        by_number.entry(bugs).or_default().push(tally);
    }
    let parts = by_number.into_iter();
    parts
        .map(|(bugs, tallies)| Part::new(run, Some(bugs.to_string()), tallies))
        .collect()
}

/// It has a column for each of the `ks` for which any part has enough samples.
fn table(headings: &[&str], parts: &[Part<'_>], ks: &[usize], seed: u64) -> Table {
    let mut scores = Vec::new();
    let mut table = Table::with_text_columns(headings);
    table.add_number_column("Problems");
    table.add_number_column("Instances");
    for &k in ks {
        let column = Vec::from_iter(
            parts
                .iter()
                .map(|part| Percent::of_group_at(k, &part.tallies, seed)),
        );
        if column.iter().any(Option::is_some) {
            table.add_number_column(&format!("pass@{k}"));
            scores.push(column);
        }
    }
    for heading in ["Precision", "Recall", "First edit on a faulty line"] {
        table.add_number_column(heading);
    }

    for (place, part) in parts.iter().enumerate() {
        let problems: HashSet<&String> = part.tallies.iter().map(|tally| &tally.task_id).collect();
        let mut row = vec![part.run.model.clone(), part.run.method.clone()];
        row.extend(part.name.clone());
        row.push(thousands(problems.len()));
        row.push(thousands(part.tallies.len()));
        row.extend(scores.iter().map(|column| cell_text(column[place])));
        row.push(part.mean(|sums| sums.edit_precision, seed));
        row.push(part.mean(|sums| sums.bug_recall(part.kind), seed));
        row.push(part.mean(|sums| sums.first_edit_on_faulty_line as f64, seed));
        table.add_row(row);
    }
    table
}

impl<'a> Part<'a> {
    fn new(run: &'a ModelRun, name: Option<String>, tallies: Vec<&'a Tally>) -> Self {
        Self {
            run,
            name,
            kind: None,
            tallies,
        }
    }

    /// The cell of a measure, given its sum over a tally's samples.
    fn mean(&self, sum_of: impl Fn(&RepairSums) -> f64, seed: u64) -> String {
        let sum_of = |tally: &Tally| tally.repairs.as_ref().map_or(0.0, &sum_of);
        cell_text(Some(Percent::over_samples(&self.tallies, sum_of, seed)))
    }
}
