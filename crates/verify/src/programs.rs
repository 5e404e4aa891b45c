//! Runs the clean and the buggy program of each row.
//!
//! The cuts of one mutant all make the same two programs. So each distinct program runs once, and
//! the rows that have it share the result.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bugsmith_files::content_key;
use bugsmith_records::{Dataset, Instance, ProblemKind, Row, Verdict};
use bugsmith_sandbox::{Job, Limits, Policy, Runner, StageError as Error, Suites, Tests};

/// A row on its way to a worker.
pub(crate) struct RowToProve {
    row: Row,
    /// A row without a suffix has none.
    programs: Option<Programs>,
}

/// A row on its way back.
pub(crate) struct ProvedRow {
    pub(crate) row: Row,
    /// A row without a suffix has none.
    pub(crate) verdicts: Option<Verdicts>,
}

#[derive(Clone, Copy)]
pub(crate) struct Verdicts {
    pub(crate) clean: Verdict,
    pub(crate) buggy: BuggyRun,
}

#[derive(Clone, Copy)]
pub(crate) struct BuggyRun {
    pub(crate) verdict: Verdict,
    pub(crate) fails_only_generated_tests: bool,
    /// Of the failing tests that the evidence of a project's function lists.
    pub(crate) listed_tests_that_do_not_fail: usize,
}

struct Programs {
    clean: Program,
    buggy: Program,
}

/// A prefix with its suffix.
struct Program {
    text: String,
    runs: Arc<SharedRuns>,
}

/// The runs of one program. A program that is clean in one row and buggy in another runs once as
/// each, since the limits differ.
#[derive(Default)]
struct SharedRuns {
    as_clean: RunOnce<CleanRun>,
    as_buggy: RunOnce<BuggyRun>,
}

/// The first worker that needs the result fills this in, and any others wait for it. It holds
/// `None` if the sandbox failed.
type RunOnce<T> = OnceLock<Option<T>>;

#[derive(Clone, Copy)]
struct CleanRun {
    verdict: Verdict,
    /// The limits of the buggy programs beside it.
    buggy_limits: Limits,
}

/// The programs of all the rows so far, by the key of their text and tests.
#[derive(Default)]
pub(crate) struct DistinctPrograms(HashMap<String, Arc<SharedRuns>>);

impl DistinctPrograms {
    /// Gives a row its two programs.
    pub(crate) fn attach_to(&mut self, row: Row) -> RowToProve {
        let instance = &row.instance;
        let programs = row.suffix().map(|suffix| Programs {
            clean: self.program(instance, &instance.clean_prompt, &suffix),
            buggy: self.program(instance, &instance.buggy_prompt, &suffix),
        });
        RowToProve { row, programs }
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    fn program(&mut self, instance: &Instance, prefix: &str, suffix: &str) -> Program {
        let text = format!("{prefix}{suffix}");
        let key = content_key(&[&text, &instance.test, &instance.entry_point]);
        let runs = Arc::clone(self.0.entry(key).or_default());
        Program { text, runs }
    }
}

/// What the workers share to run the rows of one data set.
pub(crate) struct Prover<'a> {
    dataset: &'a Dataset,
    suites: Suites,
    /// The least time that a buggy function gets.
    least_cpu: Duration,
}

impl<'a> Prover<'a> {
    pub(crate) fn new(dataset: &'a Dataset, least_cpu: Duration) -> Result<Self, Error> {
        Ok(Self {
            dataset,
            suites: Suites::of_dataset(dataset)?,
            least_cpu,
        })
    }

    pub(crate) fn prove(&self, runner: &mut Runner, item: RowToProve) -> Result<ProvedRow, Error> {
        let RowToProve { row, programs } = item;
        let verdicts = match programs {
            Some(programs) => Some(self.run_both(runner, &row, &programs)?),
            None => None,
        };
        Ok(ProvedRow { row, verdicts })
    }

    fn run_both(
        &self,
        runner: &mut Runner,
        row: &Row,
        programs: &Programs,
    ) -> Result<Verdicts, Error> {
        let _span = tracing::debug_span!("instance", id = ?row.instance.instance_id).entered();
        let (tests, problem_limits) = self.suites.get(&row.instance.problem())?;
        let tests = tests.really_patched();
        let policy = self.policy(row, problem_limits)?;

        let Programs { clean, buggy } = programs;
        let clean_run = once(&clean.runs.as_clean, || {
            run_clean(runner, &clean.text, &tests, policy)
        })?;
        let buggy_run = once(&buggy.runs.as_buggy, || {
            run_buggy(runner, row, &buggy.text, &tests, clean_run.buggy_limits)
        })?;
        Ok(Verdicts {
            clean: clean_run.verdict,
            buggy: buggy_run,
        })
    }

    fn policy(&self, row: &Row, problem_limits: Limits) -> Result<Policy, Error> {
        match row.instance.kind() {
            ProblemKind::Function { .. } | ProblemKind::Project => Ok(Policy::VerifyFunction {
                least_cpu: self.least_cpu,
            }),
            ProblemKind::Contest => Ok(Policy::VerifyContest {
                problem: problem_limits,
            }),
        }
    }
}

/// Calls `run`, unless another row already has.
fn once<T: Copy>(
    result: &RunOnce<T>,
    mut run: impl FnMut() -> Result<T, Error>,
) -> Result<T, Error> {
    match result.get_or_init(|| run().ok()) {
        Some(shared) => Ok(*shared),
        // An error cannot be shared, so each row tries again and gets its own.
        None => run(),
    }
}

fn run_clean(
    runner: &mut Runner,
    program: &str,
    tests: &Tests,
    policy: Policy,
) -> Result<CleanRun, Error> {
    let _span = tracing::debug_span!("clean").entered();
    let baseline = policy.measure(runner, program, tests)?;
    if baseline.reference.missing_module() == Some("pytest") && tests.are_of_project() {
        return Err(Error::Sandbox(bugsmith_sandbox::Error::MissingModule {
            module: "pytest".to_owned(),
            task_id: "the project".to_owned(),
        }));
    }
    Ok(CleanRun {
        verdict: baseline.reference.verdict,
        buggy_limits: baseline.limits,
    })
}

fn run_buggy(
    runner: &mut Runner,
    row: &Row,
    program: &str,
    tests: &Tests,
    limits: Limits,
) -> Result<BuggyRun, Error> {
    let _span = tracing::debug_span!("buggy").entered();
    let outcome = runner.run(Job {
        program,
        tests,
        limits,
    })?;
    let listed = row.evidence.iter().flat_map(|it| &it.failing_test.tests);
    let failed: HashSet<&String> = outcome.failure.tests.iter().collect();
    Ok(BuggyRun {
        listed_tests_that_do_not_fail: listed.filter(|test| !failed.contains(test)).count(),
        verdict: outcome.verdict,
        fails_only_generated_tests: outcome.failure.is_of_generated_test(),
    })
}
