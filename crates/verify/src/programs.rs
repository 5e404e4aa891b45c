//! Runs the clean and the buggy program of each row.
//!
//! The cuts of one mutant all make the same two programs. So each distinct program runs once, and
//! the rows that have it share the result.

use std::collections::HashSet;
use std::time::Duration;

use bugsmith_edits::{bugs_fit, proper_subsets, with_bugs};
use bugsmith_files::content_key;
use bugsmith_judge::{Doubt, Error, Job, Limits, Looks, Outcome, Policy, Runner, Suites};
use bugsmith_records::{Dataset, Row, Verdict};
use bugsmith_workers::Memo;

pub(crate) struct Verdicts {
    /// The keys of the row's programs with their tests.
    pub(crate) keys: Vec<String>,
    pub(crate) clean: Verdict,
    pub(crate) buggy: BuggyRun,
    /// What is wrong with a program that has only some of the row's bugs, if anything is.
    pub(crate) partly_mended: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct BuggyRun {
    pub(crate) verdict: Verdict,
    pub(crate) fails_only_generated_tests: bool,
    /// Whether it passes in another build.
    pub(crate) is_undefined: bool,
    /// Of the failing tests that the evidence of a project's function lists.
    pub(crate) listed_tests_that_do_not_fail: usize,
}

#[derive(Clone, Copy)]
struct CleanRun {
    verdict: Verdict,
    /// The limits of the buggy programs beside it.
    buggy_limits: Limits,
}

/// What the workers share to run the rows of one data set.
pub(crate) struct Prover {
    suites: Suites,
    /// The least time that a buggy function gets.
    least_cpu: Duration,
    /// A program that is clean in one row and buggy in another runs once as each, since the limits
    /// differ.
    clean_runs: Memo<String, CleanRun>,
    buggy_runs: Memo<String, BuggyRun>,
    /// A partly mended program is often another row's buggy one.
    first_runs: Memo<String, Outcome>,
}

impl Prover {
    pub(crate) fn new(dataset: &Dataset, least_cpu: Duration) -> Result<Self, Error> {
        Ok(Self {
            suites: Suites::new(dataset.contest_tests()?, dataset.project()?),
            least_cpu,
            clean_runs: Memo::default(),
            buggy_runs: Memo::default(),
            first_runs: Memo::default(),
        })
    }

    /// A row without a suffix has no verdicts.
    pub(crate) fn prove(&self, runner: &mut Runner, row: &Row) -> Result<Option<Verdicts>, Error> {
        let Some(suffix) = row.suffix() else {
            return Ok(None);
        };
        let instance = &row.instance;
        let _span = tracing::debug_span!("instance", id = ?instance.instance_id).entered();
        let clean_program = format!("{}{suffix}", instance.clean_prompt);
        let buggy_program = format!("{}{suffix}", instance.buggy_prompt);
        let mut keys = vec![key_of(&clean_program, row), key_of(&buggy_program, row)];

        let suite = self.suites.get(&row.problem)?;
        let mut job = Job::new(&clean_program, &suite);
        job.mode.reimports = true;
        // The check must not rest on the same proofs as the build.
        job.mode.looks = Looks::Never;
        let clean = self
            .clean_runs
            .get_or_make(keys[0].clone(), || self.run_clean(runner, job))?;

        job.program = &buggy_program;
        job.limits = clean.buggy_limits;
        job.mode.haste.stops_at_failure = true;
        let buggy = self.buggy_runs.get_or_make(keys[1].clone(), || {
            let _span = tracing::debug_span!("buggy").entered();
            let outcome = self
                .first_runs
                .get_or_make(keys[1].clone(), || runner.run(job))?;
            confirm_listed_tests(runner, row, job, &outcome)
        })?;
        let partly_mended = self.run_partly_mended(runner, row, job, &mut keys)?;
        Ok(Some(Verdicts {
            keys,
            clean: clean.verdict,
            buggy,
            partly_mended,
        }))
    }

    /// Runs each program with only some of the `row`'s bugs, until one does not fail. It adds their
    /// keys to `keys`.
    fn run_partly_mended(
        &self,
        runner: &mut Runner,
        row: &Row,
        buggy: Job<'_>,
        keys: &mut Vec<String>,
    ) -> Result<Option<String>, Error> {
        let _span = tracing::debug_span!("partly_mended").entered();
        let clean = &row.instance.clean_prompt;
        if !bugs_fit(&row.bugs, clean, &row.instance.buggy_prompt) {
            return Ok(Some(
                "has `bugs` that do not make its buggy program".to_owned(),
            ));
        }

        for bugs in proper_subsets(&Vec::from_iter(&row.bugs)) {
            let program = &with_bugs(clean, &bugs).unwrap_or_default();
            let key = key_of(program, row);
            keys.push(key.clone());
            let outcome = self
                .first_runs
                .get_or_make(key, || runner.run(Job { program, ..buggy }))?;
            if matches!(outcome.verdict, Verdict::Pass | Verdict::SyntaxError) {
                let lines = Vec::from_iter(bugs.iter().map(|bug| bug.line.to_string())).join(", ");
                let verdict = outcome.verdict;
                return Ok(Some(format!(
                    "gets the verdict {verdict} with only the bugs on lines {lines}"
                )));
            }
        }
        Ok(None)
    }

    fn run_clean(&self, runner: &mut Runner, job: Job<'_>) -> Result<CleanRun, Error> {
        let _span = tracing::debug_span!("clean").entered();
        let baseline = Policy::for_verifying(job.suite, self.least_cpu).measure(runner, job)?;
        if let Some(function) = job.suite.in_project()
            && !baseline.reference.passed()
        {
            runner.check_packages(&function.project)?;
        }
        Ok(CleanRun {
            verdict: baseline.reference.verdict,
            buggy_limits: baseline.limits,
        })
    }
}

fn key_of(program: &str, row: &Row) -> String {
    content_key(&[program, &row.instance.test, &row.instance.entry_point])
}

/// The `outcome` is that of the buggy program's `job`.
fn confirm_listed_tests(
    runner: &mut Runner,
    row: &Row,
    mut job: Job<'_>,
    outcome: &Outcome,
) -> Result<BuggyRun, Error> {
    let listed = row.evidence.as_ref().map(|it| &it.failing_test.tests);
    let mut unconfirmed = listed.cloned().unwrap_or_default();
    unconfirmed.retain(|test| !outcome.failure.tests.contains(test));

    // A build runs a killer alone. The first release ran it among all tests of the function.
    job.mode.haste.stops_at_failure = false;
    let alone = listed.map(Vec::as_slice);
    for (tests, imports_hastily) in [(alone, true), (alone, false), (None, false)] {
        if !unconfirmed.is_empty() {
            let mut job = job;
            job.mode.tests = tests;
            job.mode.haste.imports_hastily = imports_hastily;
            let failed = HashSet::<String>::from_iter(runner.run(job)?.failure.tests);
            unconfirmed.retain(|test| !failed.contains(test));
        }
    }
    Ok(BuggyRun {
        listed_tests_that_do_not_fail: unconfirmed.len(),
        verdict: outcome.verdict,
        is_undefined: outcome.doubt == Some(Doubt::UndefinedBehaviour),
        fails_only_generated_tests: outcome.failure.is_of_generated_test(),
    })
}
