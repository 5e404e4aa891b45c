//! The main section: pass@k for each model and method, from clean and from buggy prefixes.

use bugsmith_messages::thousands;
use bugsmith_records::{ByMode, Task};

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::figures::{Axes, BarCharts, BarRow, bar_charts};
use crate::model_run::{ModelRun, instance_counts};
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const INTRODUCTION: &str = "pass@k in percent, averaged within each problem and then over \
    problems, with a 95% bootstrap interval over problems.";
const OF_DIFFERENCE: &str =
    "The difference is paired: it is over the instances that have both modes.";
const CAPTION: &str = "pass@1 from clean and from buggy prefixes";

/// Writes the section, and returns its table.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark, seed: u64) -> Table {
    let overview = Overview::new(benchmark, seed);
    let table = overview.table();

    document.heading(3, "Models and methods");
    match benchmark.task {
        Task::Completion => document.paragraph(&format!("{INTRODUCTION} {OF_DIFFERENCE}")),
        Task::Repair => document.paragraph(INTRODUCTION),
    }
    document.table(&table);
    if let Some(strength) = benchmark.test_strength {
        let strength = strength.to_string().replace('\n', " ");
        document.paragraph(&format!("How strong the tests are. {strength}"));
    }
    for note in &benchmark.notes {
        document.paragraph(&format!("Note: {note}."));
    }
    if overview.has_samples_with_mode {
        document.bar_charts("methods", CAPTION, overview.figures());
    }
    table
}

struct Overview<'a> {
    benchmark: &'a Benchmark,
    seed: u64,
    has_samples_with_mode: bool,
    has_samples_without_mode: bool,
    /// Whether the differences need a count of their own.
    shows_paired: bool,
}

impl<'a> Overview<'a> {
    fn new(benchmark: &'a Benchmark, seed: u64) -> Self {
        let runs = &benchmark.runs;
        Self {
            benchmark,
            seed,
            has_samples_with_mode: runs
                .iter()
                .any(|run| !run.clean.is_empty() || !run.buggy.is_empty()),
            has_samples_without_mode: runs.iter().any(|run| !run.without_mode.is_empty()),
            shows_paired: runs.iter().any(ModelRun::is_partly_paired),
        }
    }

    fn table(&self) -> Table {
        let mut table = Table::with_text_columns(&["Model", "Method"]);
        table.add_number_column("k");
        table.add_number_column("Instances");
        if self.has_samples_with_mode {
            table.add_number_column("Clean");
            table.add_number_column("Buggy");
            table.add_number_column("Buggy − clean");
            if self.has_samples_without_mode {
                table.add_number_column("No mode");
            }
        } else if self.has_samples_without_mode {
            table.add_number_column("pass@k");
        }
        if self.shows_paired {
            table.add_number_column("Paired");
        }

        for &k in &self.benchmark.ks {
            for run in &self.benchmark.runs {
                if let Some(row) = self.row(run, k) {
                    table.add_row(row);
                }
            }
        }
        table
    }

    /// It is `None` if the run has too few samples for any estimate of pass@k.
    fn row(&self, run: &ModelRun, k: usize) -> Option<Vec<String>> {
        let clean = Percent::pass_at(k, &run.clean, self.seed);
        let buggy = Percent::pass_at(k, &run.buggy, self.seed);
        let difference = Percent::difference_at(k, &run.paired(), self.seed);
        let without_mode = Percent::pass_at(k, &run.without_mode, self.seed);
        if [clean, buggy, difference, without_mode]
            .iter()
            .all(Option::is_none)
        {
            return None;
        }

        let counts = [run.clean.len(), run.buggy.len(), run.without_mode.len()];
        let mut row = vec![
            run.model.clone(),
            run.method.clone(),
            k.to_string(),
            instance_counts(&counts),
        ];
        if self.has_samples_with_mode {
            row.push(cell_text(clean));
            row.push(cell_text(buggy));
            row.push(cell_text(difference));
        }
        if self.has_samples_without_mode {
            row.push(cell_text(without_mode));
        }
        if self.shows_paired {
            row.push(thousands(run.paired().len()));
        }
        Some(row)
    }

    fn figures(&self) -> BarCharts {
        let mut rows = Vec::new();
        for run in &self.benchmark.runs {
            let mut label = run.label();
            if run.is_partly_paired() {
                label += &format!(" ({} paired)", thousands(run.paired().len()));
            }
            rows.push(BarRow {
                label,
                bars: ByMode {
                    clean: Percent::pass_at(1, &run.clean, self.seed),
                    buggy: Percent::pass_at(1, &run.buggy, self.seed),
                },
                difference: Percent::difference_at(1, &run.paired(), self.seed),
            });
        }
        bar_charts(&rows, &Axes::fitting(&rows))
    }
}
