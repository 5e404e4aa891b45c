//! Runs the clean and the buggy program of each row.
//!
//! The cuts of one mutant all make the same two programs. So each distinct program runs once, and
//! the rows that have it share the result.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bugsmith_records::{Dataset, Instance, ProblemKind, Row, Verdict, content_key};
use bugsmith_sandbox::{Job, Limits, Policy, Runner, StageError as Error, Suites, Tests};

use crate::unknown_kind::unknown_kind;

/// A row on its way to a worker.
pub(super) struct RowToProve {
    row: Row,
    /// A row without a suffix has none.
    programs: Option<Programs>,
}

/// A row on its way back.
pub(super) struct ProvedRow {
    pub(super) row: Row,
    /// A row without a suffix has none.
    pub(super) verdicts: Option<Verdicts>,
}

#[derive(Clone, Copy)]
pub(super) struct Verdicts {
    pub(super) clean: Verdict,
    pub(super) buggy: Verdict,
}

struct Programs {
    clean: Program,
    buggy: Program,
}

/// A prefix with its suffix.
struct Program {
    text: String,
    run: SharedRun,
}

/// The first worker that needs a program fills this in, and any others wait for it. It holds `None`
/// if the sandbox failed.
type SharedRun = Arc<OnceLock<Option<Run>>>;

#[derive(Clone, Copy)]
struct Run {
    verdict: Verdict,
    /// The limits of a buggy program whose clean one this is.
    buggy_limits: Limits,
}

/// The programs of all the rows so far, by the key of their text and tests.
#[derive(Default)]
pub(super) struct DistinctPrograms(HashMap<String, SharedRun>);

impl DistinctPrograms {
    /// Gives a row its two programs.
    pub(super) fn attach_to(&mut self, row: Row) -> RowToProve {
        let instance = &row.instance;
        let programs = row.suffix().map(|suffix| Programs {
            clean: self.program(instance, &instance.clean_prompt, &suffix),
            buggy: self.program(instance, &instance.buggy_prompt, &suffix),
        });
        RowToProve { row, programs }
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    fn program(&mut self, instance: &Instance, prefix: &str, suffix: &str) -> Program {
        let text = format!("{prefix}{suffix}");
        let key = content_key(&[&text, &instance.test, &instance.entry_point]);
        let run = Arc::clone(self.0.entry(key).or_default());
        Program { text, run }
    }
}

/// What the workers share to run the rows of one data set.
pub(super) struct Prover<'a> {
    dataset: &'a Dataset,
    suites: Suites,
    /// The least time that a buggy function gets.
    least_cpu: Duration,
}

impl<'a> Prover<'a> {
    pub(super) fn new(dataset: &'a Dataset, least_cpu: Duration) -> Result<Self, Error> {
        Ok(Self {
            dataset,
            suites: Suites::new(dataset.contest_tests()?),
            least_cpu,
        })
    }

    pub(super) fn prove(&self, runner: &mut Runner, item: RowToProve) -> Result<ProvedRow, Error> {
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
        let policy = self.policy(row, problem_limits)?;

        let Programs { clean, buggy } = programs;
        let clean = clean.run_once(|text| run_clean(runner, text, &tests, policy))?;
        let buggy = buggy.run_once(|text| run_buggy(runner, text, &tests, clean.buggy_limits))?;
        Ok(Verdicts {
            clean: clean.verdict,
            buggy: buggy.verdict,
        })
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn policy(&self, row: &Row, problem_limits: Limits) -> Result<Policy, Error> {
        match row.instance.kind() {
            ProblemKind::Function { .. } => Ok(Policy::VerifyFunction {
                least_cpu: self.least_cpu,
            }),
            ProblemKind::Contest => Ok(Policy::VerifyContest {
                problem: problem_limits,
            }),
            _ => Err(unknown_kind(self.dataset, row).into()),
        }
    }
}

impl Program {
    /// Calls `run` with the program's text, unless another row has already run it.
    fn run_once(&self, mut run: impl FnMut(&str) -> Result<Run, Error>) -> Result<Run, Error> {
        match self.run.get_or_init(|| run(&self.text).ok()) {
            Some(shared) => Ok(*shared),
            // An error cannot be shared, so each row tries again and gets its own.
            None => run(&self.text),
        }
    }
}

fn run_clean(
    runner: &mut Runner,
    program: &str,
    tests: &Tests,
    policy: Policy,
) -> Result<Run, Error> {
    let _span = tracing::debug_span!("clean").entered();
    let baseline = policy.measure(runner, program, tests)?;
    Ok(Run {
        verdict: baseline.reference.verdict,
        buggy_limits: baseline.limits,
    })
}

fn run_buggy(
    runner: &mut Runner,
    program: &str,
    tests: &Tests,
    limits: Limits,
) -> Result<Run, Error> {
    let _span = tracing::debug_span!("buggy").entered();
    let outcome = runner.run(Job {
        program,
        tests,
        limits,
    })?;
    Ok(Run {
        verdict: outcome.verdict,
        // Should a later row have this program as its clean one, that row has the same tests, so
        // these limits suit its buggy program too.
        buggy_limits: limits,
    })
}
