//! Tries candidate tests on a Java project, and ranks those that fail.

use std::path::{Path, PathBuf};

use bugsmith_files::digest_of;
use bugsmith_jail::{Jail, Protection};
use bugsmith_messages::{Progress, WarningLog};
use bugsmith_rank::{BugReport, BugRun, DEFAULT_THRESHOLD, Ranked, Ranking, Style};
use bugsmith_records::{Manifest, OutputFolder};
use bugsmith_repro::{Fixed, Jdk, Project, Trial, Tried};
use serde_json::json;

use super::candidates::Supply;
use super::rank::{RANKING_FILE, ranking_row};
use super::{Candidates, JavaOptions};
use crate::{Error, json};

const KIND: &str = "reproduction";

/// The options of [`reproduce`].
#[derive(Clone)]
#[non_exhaustive]
pub struct ReproduceOptions {
    /// The bug report: Markdown, plain text, GitHub's issue JSON or LIBRO's.
    pub report: PathBuf,
    /// The project with the bug, or one module of it. It is never changed.
    pub project: PathBuf,
    pub candidates: Candidates,
    /// The folder to write.
    pub out: PathBuf,
    /// The project without the bug, as a tree or a jar, to mark the tests that reproduce it.
    pub fixed: Option<PathBuf>,
    /// Tests are offered if more than this many fail alike.
    pub threshold: usize,
    pub java: JavaOptions,
}

impl ReproduceOptions {
    pub fn new(
        report: impl Into<PathBuf>,
        project: impl Into<PathBuf>,
        candidates: Candidates,
        out: impl Into<PathBuf>,
    ) -> Self {
        Self {
            report: report.into(),
            project: project.into(),
            candidates,
            out: out.into(),
            fixed: None,
            threshold: DEFAULT_THRESHOLD,
            java: JavaOptions::default(),
        }
    }
}

/// What came of the candidates.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reproduced {
    /// Every candidate, in order.
    pub tried: Vec<Tried>,
    pub ranking: Ranking,
    /// The tests that are offered, the best first. There are none if too few fail alike.
    pub tests: Vec<RankedTest>,
}

/// A failing test that is offered to the user.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RankedTest {
    /// Why it has its place.
    pub ranked: Ranked,
    pub tried: Tried,
    /// The file that adds it to the project, with `git apply`.
    pub patch: PathBuf,
}

/// Injects each candidate into the project, runs it confined, and ranks those that fail.
pub fn reproduce(options: &ReproduceOptions, progress: &dyn Progress) -> Result<Reproduced, Error> {
    let report = BugReport::read(&options.report)?;
    let mut manifest = Manifest::new(KIND);
    manifest.inputs.push(digest_of(&options.report)?);
    let supply = Supply::open(&options.candidates, &report, &mut manifest)?;

    let java = &options.java;
    let project = Project::open(&options.project, &java.roots)?;
    let fixed = match &options.fixed {
        Some(path) => Some(Fixed::open(path, &java.roots)?),
        None => None,
    };
    let settings = java.settings()?;
    let mut folder = OutputFolder::begin(&options.out, KIND)?;
    let jdk = Jdk::find(java.java_home.as_deref())?;
    let jail = Jail::new(Protection::survey(), java.allow_weak_sandbox, progress)?;

    let log = WarningLog::new(progress);
    log.start("Compiling", None);
    let trial = Trial::prepare(
        &project,
        fixed.as_ref(),
        &settings,
        &jdk,
        &jail,
        &report.body,
    )?;
    let run_name = supply.run_name();
    let tried = trial.run(&supply.take(&report, &log)?, &log)?;

    let run = BugRun {
        run: run_name,
        style: Style::Ghrb,
        bug_id: report.bug_id.clone(),
        samples: tried.iter().map(|tried| tried.sample.clone()).collect(),
    };
    let ranking = bugsmith_rank::rank(&run, &report, options.threshold);
    let tests = write_patches(&mut folder, &options.out, &ranking, &tried)?;
    folder.write_rows("runs.jsonl", &[json!(run)])?;
    folder.write_rows("reports.jsonl", &[json!(report)])?;
    folder.write_rows(RANKING_FILE, &[ranking_row(&run, &ranking)])?;

    manifest.settings.extend(json::to_settings(&json!({
        "java_version": jdk.version(),
        "original": settings.original,
        "threshold": options.threshold,
        "timeout": settings.timeout.as_secs_f64(),
        "javac_options": settings.javac_options,
        "test_command": settings.test_command.is_some(),
        "fixed": fixed.is_some(),
    }))?);
    manifest.isolation = Some(jail.isolation().to_vec());
    manifest.warnings = log.into_warnings();
    folder.commit(manifest)?;
    Ok(Reproduced {
        tried,
        ranking,
        tests,
    })
}

/// Writes a patch for each test that is offered. `out` is where the folder will be.
fn write_patches(
    folder: &mut OutputFolder,
    out: &Path,
    ranking: &Ranking,
    all: &[Tried],
) -> Result<Vec<RankedTest>, Error> {
    let mut tests = Vec::new();
    if !ranking.selected {
        return Ok(tests);
    }
    for ranked in &ranking.tests {
        let Some(tried) = all.iter().find(|tried| tried.sample.n == ranked.n) else {
            continue;
        };
        let name = format!("test-{}.patch", tests.len() + 1);
        folder.write(&name, &tried.patch)?;
        tests.push(RankedTest {
            ranked: ranked.clone(),
            tried: tried.clone(),
            patch: out.join(name),
        });
    }
    Ok(tests)
}
