//! `bugsmith reproduce rank`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bugsmith_pipeline::{Error, RankOptions};
use bugsmith_rank::{DEFAULT_THRESHOLD, RunSummary};

use crate::console::{self, Console};
use crate::exit::Exit;

const NAME_HEADING: &str = "run";
const OTHER_HEADINGS: &str =
    "bugs  failing  selected  reproduced  precision  recall  acc@1/3/5    wef@1/3/5";

/// Select and rank the failing tests of recorded runs, and measure the ranking
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  bugsmith reproduce rank found/runs.jsonl --reports found/reports.jsonl --out ranking")]
pub(crate) struct Rank {
    /// A line for each run and bug, as `reproduce run` writes it
    runs: PathBuf,
    /// The bugs' reports, each with its `bug_id`; for a single bug, any one report
    #[arg(long, value_name = "FILE")]
    reports: PathBuf,
    /// Select a bug if more tests than this fail alike
    #[arg(long, value_name = "N", default_value_t = DEFAULT_THRESHOLD)]
    threshold: usize,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Rank {
    pub(super) fn run(self) -> Result<Exit, Error> {
        let mut options = RankOptions::new(self.runs, self.reports, &self.out);
        options.threshold = self.threshold;
        let summaries = bugsmith_pipeline::rank(&options, &Console)?.summaries;
        console::print(&format!(
            "{}\nWrote {}",
            table(&summaries),
            self.out.display()
        ))?;
        Ok(Exit::Done)
    }
}

fn table(summaries: &[RunSummary]) -> String {
    let mut width = NAME_HEADING.len();
    for summary in summaries {
        width = width.max(summary.run.chars().count());
    }

    let mut text = format!("{NAME_HEADING:width$}  {OTHER_HEADINGS}\n");
    for summary in summaries {
        text += &format!(
            "{:width$}  {:4}  {:7}  {:8}  {}\n",
            summary.run,
            summary.bugs,
            summary.all_fib_bugs.bugs,
            summary.selected.bugs,
            measures(summary)
        );
    }
    text
}

/// The columns that only runs on the fixed version can fill.
fn measures(summary: &RunSummary) -> String {
    if !summary.has_fixed_runs {
        return "(no test was run on a fixed version)".to_owned();
    }
    format!(
        "{:10}  {:>9}  {:>6}  {:11}  {}",
        summary.all_fib_bugs.with_brt,
        share(summary.precision),
        share(summary.recall),
        with_slashes(&summary.selected.acc),
        with_slashes(&summary.selected.wef)
    )
}

fn share(share: Option<f64>) -> String {
    match share {
        Some(share) => format!("{share:.2}"),
        None => "–".to_owned(),
    }
}

fn with_slashes(counts: &BTreeMap<usize, usize>) -> String {
    let counts: Vec<String> = counts.values().map(usize::to_string).collect();
    counts.join("/")
}
