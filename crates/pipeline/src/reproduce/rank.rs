//! Selects and ranks the failing tests of recorded runs, and measures the ranking.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bugsmith_files::{Error as FileError, RecordReader, digest_of};
use bugsmith_messages::Progress;
use bugsmith_rank::{BugReport, BugRun, DEFAULT_THRESHOLD, Ranking, RunSummary};
use bugsmith_records::{Manifest, OutputFolder};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::{Error, json};

const KIND: &str = "ranking";
pub(super) const RANKING_FILE: &str = "ranking.jsonl";

/// The options of [`rank`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RankOptions {
    /// A line for each run and bug, as [`reproduce`](crate::reproduce()) writes it.
    pub runs: PathBuf,
    /// The bugs' reports, each with its `bug_id`. For a single bug, any one report will do.
    pub reports: PathBuf,
    /// The folder to write.
    pub out: PathBuf,
    /// A bug is selected if more tests than this fail alike.
    pub threshold: usize,
}

impl RankOptions {
    pub fn new(
        runs: impl Into<PathBuf>,
        reports: impl Into<PathBuf>,
        out: impl Into<PathBuf>,
    ) -> Self {
        Self {
            runs: runs.into(),
            reports: reports.into(),
            out: out.into(),
            threshold: DEFAULT_THRESHOLD,
        }
    }
}

/// What a ranking came to.
#[derive(Debug)]
#[non_exhaustive]
pub struct RankedRuns {
    /// LIBRO's measures for each run, in the file's order.
    pub summaries: Vec<RunSummary>,
}

/// Ranks each bug's failing tests, and measures the ranking of each run.
pub fn rank(options: &RankOptions, progress: &dyn Progress) -> Result<RankedRuns, Error> {
    let mut reports = Reports::read(&options.reports)?;
    let mut reader = RecordReader::open(&options.runs)?;
    let mut folder = OutputFolder::begin(&options.out, KIND)?;

    let mut rows = folder.create(RANKING_FILE)?;
    let mut rankings_by_run: IndexMap<String, Vec<Ranking>> = IndexMap::new();
    let mut seen = HashSet::new();
    for record in &mut reader {
        let record = record?;
        let run: BugRun = record.parse()?;
        let bug_id = &run.bug_id;
        if !seen.insert((run.run.clone(), bug_id.clone())) {
            let cause = format!("repeats bug {bug_id:?} of run {:?}", run.run);
            return Err(record.error(cause).into());
        }
        if let Some(flaw) = run.flaw() {
            return Err(record.error(flaw).into());
        }
        let Some(report) = reports.find(bug_id, progress) else {
            let path = options.reports.display();
            let cause = format!("{path} has no report of bug {bug_id:?}");
            return Err(record.error(cause).into());
        };

        let ranking = bugsmith_rank::rank(&run, report, options.threshold);
        rows.write_row(&ranking_row(&run, &ranking))?;
        rankings_by_run.entry(run.run).or_default().push(ranking);
    }
    folder.finish(rows)?;

    let mut summaries = Vec::new();
    for (name, rankings) in rankings_by_run {
        summaries.push(RunSummary::new(name, &rankings));
    }
    json::write_pretty(&mut folder, "summary.json", &json!({"runs": summaries}))?;

    let mut manifest = Manifest::new(KIND);
    manifest
        .settings
        .insert("threshold".to_owned(), options.threshold.into());
    manifest.inputs = vec![reader.digest(), digest_of(&options.reports)?];
    folder.commit(manifest)?;
    Ok(RankedRuns { summaries })
}

/// A line of `ranking.jsonl`.
pub(super) fn ranking_row(run: &BugRun, ranking: &Ranking) -> Value {
    let order: Vec<u64> = ranking.tests.iter().map(|test| test.n).collect();
    json!({
        "run": run.run,
        "bug_id": run.bug_id,
        "selected": ranking.selected,
        "order": order,
        "first_brt_rank": ranking.first_brt_rank(),
        "tests": ranking.tests,
    })
}

/// The bugs' reports, by id.
struct Reports {
    by_id: HashMap<String, BugReport>,
    /// The ids of the bugs whose report has been asked for.
    asked: HashSet<String>,
}

impl Reports {
    fn read(path: &Path) -> Result<Self, Error> {
        let mut by_id = HashMap::new();
        for report in BugReport::read_all(path)? {
            let id = report.bug_id.clone();
            if by_id.get(&id).is_some_and(|earlier| *earlier != report) {
                let cause = format!("has two reports with the id {id:?}");
                return Err(FileError::input(path, cause).into());
            }
            by_id.insert(id, report);
        }
        Ok(Self {
            by_id,
            asked: HashSet::new(),
        })
    }

    fn find(&mut self, bug_id: &str, progress: &dyn Progress) -> Option<&BugReport> {
        self.asked.insert(bug_id.to_owned());
        if let Some(report) = self.by_id.get(bug_id) {
            return Some(report);
        }

        // A lone report of a lone bug need not know the id under which that bug was run.
        if self.by_id.len() > 1 || self.asked.len() > 1 {
            return None;
        }
        let lone = self.by_id.values().next()?;
        progress.warn(&format!(
            "taking the report {:?} ({}) for that of bug {bug_id:?}",
            lone.bug_id, lone.title
        ));
        Some(lone)
    }
}
