//! The section on how often the line with the highest likelihood gap is the bug's.

use bugsmith_records::Mode;
use bugsmith_tally::Tally;
use strum::{IntoStaticStr, VariantArray};

use crate::document::Document;
use crate::figures::{Curve, line_chart};
use crate::model_run::ModelRun;
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const INTRODUCTION: &str = "Percent of prefixes whose highest-scoring line is over the threshold.";
const THRESHOLDS: [f64; 9] = [0.0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

pub(super) fn write(document: &mut Document, runs: &[ModelRun]) {
    let runs: Vec<&ModelRun> = runs.iter().filter(|run| has_gaps(run)).collect();
    if runs.is_empty() {
        return;
    }

    document.heading(3, "How often the likelihood gap found the right line");
    document.paragraph(INTRODUCTION);
    for run in runs {
        document.figure("likelihood-gap", &run.label(), figure(run));
        document.table(&table(run));
    }
}

fn has_gaps(run: &ModelRun) -> bool {
    let mut tallies = run.buggy.iter().chain(&run.clean);
    tallies.any(|tally| tally.gap.is_some())
}

fn figure(run: &ModelRun) -> String {
    let mut curves = Vec::new();
    for &finding in Finding::VARIANTS {
        let mut points = Vec::new();
        for threshold in THRESHOLDS {
            if let Some(share) = finding.share(run, threshold) {
                points.push((threshold, share.value));
            }
        }
        let name = finding.into_str();
        curves.push(Curve { name, points });
    }
    line_chart(&curves)
}

fn table(run: &ModelRun) -> Table {
    let mut table = Table::with_text_columns(&[]);
    table.add_number_column("Threshold");
    for &finding in Finding::VARIANTS {
        table.add_number_column(finding.into_str());
    }
    for threshold in THRESHOLDS {
        let mut row = vec![format!("{threshold:.2}")];
        for &finding in Finding::VARIANTS {
            row.push(cell_text(finding.share(run, threshold)));
        }
        table.add_row(row);
    }
    table
}

/// What it means that a prefix's highest gap is over the threshold.
#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(const_into_str)]
enum Finding {
    #[strum(serialize = "buggy: right line")]
    RightLine,
    #[strum(serialize = "buggy: wrong line")]
    WrongLine,
    #[strum(serialize = "clean: false alarm")]
    FalseAlarm,
}

impl Finding {
    /// The mode of the prefixes in which it can be found.
    fn mode(self) -> Mode {
        match self {
            Self::RightLine | Self::WrongLine => Mode::Buggy,
            Self::FalseAlarm => Mode::Clean,
        }
    }

    /// In how many of the run's prefixes of that mode it is found. It is `None` if there are none,
    /// or if the lines of their bugs are not known.
    fn share(self, run: &ModelRun, threshold: f64) -> Option<Percent> {
        let tallies = run.tallies(self.mode());
        let mut bugs = tallies.iter().filter_map(|tally| tally.bug.as_ref());
        if tallies.is_empty() || bugs.any(|bug| !bug.is_located()) {
            return None;
        }
        let found = tallies.iter().filter(|tally| self.is_in(tally, threshold));
        let share = found.count() as f64 / tallies.len() as f64;
        Some(Percent::without_interval(100.0 * share))
    }

    fn is_in(self, tally: &Tally, threshold: f64) -> bool {
        let Some(gap) = tally.gap.filter(|gap| gap.score > threshold) else {
            return false;
        };
        let is_line_of_bug = tally.bug.as_ref().is_some_and(|bug| bug.line == gap.line);
        match self {
            Self::RightLine => is_line_of_bug,
            Self::WrongLine => !is_line_of_bug,
            Self::FalseAlarm => true,
        }
    }
}
