use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::ensure;
use bugsmith_records::{Error, Manifest, OutputFolder, RecordReader, digest_of};
use bugsmith_repro::{BugReport, BugRun, DEFAULT_THRESHOLD, Ranking, RunSummary, rank};
use serde_json::{Value, json};

use crate::console;
use crate::exit::Exit;

const KIND: &str = "ranking";

/// Select and rank the failing tests of recorded runs, and measure the ranking
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  bugsmith reproduce rank found/runs.jsonl --reports found/reports.jsonl --out ranking"
)]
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
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let mut reports = HashMap::new();
        for report in BugReport::read_all(&self.reports)? {
            let id = report.bug_id.clone();
            ensure!(
                reports
                    .insert(id.clone(), report.clone())
                    .is_none_or(|other| other == report),
                Error::input(&self.reports, format!("has two reports with the id {id:?}"))
            );
        }
        let mut reader = RecordReader::open(&self.runs)?;
        let mut folder = OutputFolder::begin(&self.out, KIND)?;
        let mut rows = folder.create("ranking.jsonl")?;
        let (mut runs, mut seen, mut bugs) = (
            Vec::<(String, Vec<Ranking>)>::new(),
            HashSet::new(),
            HashSet::new(),
        );
        for record in &mut reader {
            let record = record?;
            let run: BugRun = record.parse()?;
            ensure!(
                seen.insert((run.run.clone(), run.bug_id.clone())),
                record.error(format!("repeats bug {:?} of run {:?}", run.bug_id, run.run))
            );
            run.flaw().map_or(Ok(()), |flaw| Err(record.error(flaw)))?;
            bugs.insert(run.bug_id.clone());
            // A lone report need not know the id under which its bug was run.
            let lone = reports
                .values()
                .next()
                .filter(|_| reports.len() == 1 && bugs.len() == 1);
            if let Some(report) = lone.filter(|report| report.bug_id != run.bug_id) {
                console::warn(&format!(
                    "taking the report {:?} ({}) for that of bug {:?}",
                    report.bug_id, report.title, run.bug_id
                ));
            }
            let missing = || {
                record.error(format!(
                    "{} has no report of bug {:?}",
                    self.reports.display(),
                    run.bug_id
                ))
            };
            let ranking = rank(
                &run,
                reports.get(&run.bug_id).or(lone).ok_or_else(missing)?,
                self.threshold,
            );
            rows.write_row(&row(&run, &ranking))?;
            match runs.iter_mut().find(|(name, _)| *name == run.run) {
                Some((_, rankings)) => rankings.push(ranking),
                None => runs.push((run.run, vec![ranking])),
            }
        }
        folder.finish(rows)?;
        let summaries: Vec<RunSummary> = runs
            .into_iter()
            .map(|(name, rankings)| RunSummary::new(name, &rankings))
            .collect();
        folder.write(
            "summary.json",
            (serde_json::to_string_pretty(&json!({"runs": summaries}))? + "\n").as_bytes(),
        )?;

        let mut manifest = Manifest::new(KIND);
        manifest
            .settings
            .insert("threshold".to_owned(), self.threshold.into());
        manifest.inputs = vec![reader.digest(), digest_of(&self.reports)?];
        folder.commit(manifest)?;
        console::print(&format!(
            "{}\nWrote {}",
            table(&summaries)?,
            self.out.display()
        ))?;
        Ok(Exit::Done)
    }
}

/// A line of `ranking.jsonl`, which `reproduce run` writes too.
pub(super) fn row(run: &BugRun, ranking: &Ranking) -> Value {
    let order: Vec<u64> = ranking.tests.iter().map(|test| test.n).collect();
    json!({
        "run": run.run, "bug_id": run.bug_id, "selected": ranking.selected, "order": order,
        "first_brt_rank": ranking.first_brt_rank(), "tests": ranking.tests,
    })
}

fn table(summaries: &[RunSummary]) -> anyhow::Result<String> {
    let width = summaries
        .iter()
        .map(|summary| summary.run.chars().count())
        .max()
        .unwrap_or(0)
        .max(3);
    let mut text = format!(
        "{:width$}  bugs  failing  selected  reproduced  precision  recall  acc@1/3/5    wef@1/3/5\n",
        "run"
    );
    for RunSummary {
        run,
        bugs,
        has_fixed_runs,
        all_fib_bugs,
        selected,
        precision,
        recall,
        ..
    } in summaries
    {
        write!(
            text,
            "{run:width$}  {bugs:4}  {:7}  {:8}",
            all_fib_bugs.bugs, selected.bugs
        )?;
        if *has_fixed_runs {
            let [precision, recall] = [precision, recall]
                .map(|share| share.map_or("–".to_owned(), |share| format!("{share:.2}")));
            let [acc, wef] = [&selected.acc, &selected.wef].map(|by_n| {
                by_n.values()
                    .map(usize::to_string)
                    .collect::<Vec<_>>()
                    .join("/")
            });
            write!(
                text,
                "  {:10}  {precision:>9}  {recall:>6}  {acc:11}  {wef}",
                all_fib_bugs.with_brt
            )?;
        } else {
            text.push_str("  (no test was run on a fixed version)");
        }
        text.push('\n');
    }
    Ok(text)
}
