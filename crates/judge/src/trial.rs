//! Runs one program against its problem's tests, under the limits of a model's sample.

use std::sync::Arc;
use std::time::Duration;

use bugsmith_records::{Failure, Problem, Tests, Verdict};
use bugsmith_syntax::Syntax;
use bugsmith_toolchain::tampering;
use bugsmith_workers::Memo;

use crate::arrangement::{Arrangement, run_beside_reference, run_sample};
use crate::job::Purpose;
use crate::parts::{BASE_PART, LAST_PART};
use crate::shared_parts::SharedParts;
use crate::suite::Kind;
use crate::{Error, Job, Outcome, Runner, Suite, Suites, TestCount};

/// Once so many bytes of tests are in memory, all arrangements are forgotten.
const MAX_ARRANGED_BYTES: usize = 96 << 20;

/// What a program's tests say of it.
pub struct Ruling {
    pub verdict: Verdict,
    /// Whether the tests ran outside the program's process.
    pub is_isolated: bool,
    /// A program that passes has none.
    pub failure: Option<Failure>,
    /// It is there if it was asked for, and the problem has separate tests.
    pub test_count: Option<TestCount>,
    /// Whether it passes the base inputs, for a problem that has base and plus inputs. In a set
    /// with generated tests, the base is the real tests.
    pub passed_base: Option<bool>,
    /// The module that it could not import, if that is how it failed.
    pub missing_module: Option<Box<str>>,
    /// The reference's run, if that failed to give the expected values.
    pub failing_reference: Option<Box<Outcome>>,
}

impl Ruling {
    /// The ruling on a program that is refused without a run.
    pub fn without_run(verdict: Verdict, message: String) -> Self {
        Self::of(&Outcome::without_run(
            verdict,
            Failure::from_message(message),
        ))
    }

    fn of(outcome: &Outcome) -> Self {
        Self {
            verdict: outcome.verdict,
            is_isolated: false,
            failure: (!outcome.passed()).then(|| outcome.failure.clone()),
            test_count: None,
            passed_base: None,
            missing_module: outcome.missing_module().map(Box::from),
            failing_reference: None,
        }
    }
}

/// Whether the code of a problem's prompt or tests names a `library`. Its statement may name anything.
fn names_library(problem: &Problem, suite: &Suite, library: &str) -> bool {
    let prompt = problem.language.without_comments(&problem.prompt);
    let starts = ["import ", "<", "\"", "'"].map(|start| format!("{start}{library}"));
    starts
        .iter()
        .any(|start| prompt.contains(start) || suite.code().contains(start))
}

/// How a model's samples are judged. All workers share it.
pub struct Trial<'a> {
    suites: &'a Suites,
    timeout: Option<Duration>,
    counts_tests: bool,
    arrangements: Memo<Arc<str>, Arc<Arrangement>>,
    parts: SharedParts,
}

/// A problem, with a key that is the same wherever its reference and its tests are.
#[derive(Clone, Copy)]
pub struct KeyedProblem<'a> {
    pub problem: &'a Problem,
    pub key: &'a Arc<str>,
}

impl<'a> Trial<'a> {
    /// A `timeout` replaces each problem's usual time limit. With `counts_tests`, a sample goes on
    /// after its first failure, and the tests that it passes are counted.
    pub fn new(suites: &'a Suites, timeout: Option<Duration>, counts_tests: bool) -> Self {
        let bytes_of = |arrangement: &Arc<Arrangement>| arrangement.suite.bytes();
        Self {
            suites,
            timeout,
            counts_tests,
            arrangements: Memo::with_budget(MAX_ARRANGED_BYTES, bytes_of),
            parts: SharedParts::default(),
        }
    }

    /// Does ahead what the problem's first sample would wait for.
    pub fn prepare(&self, runner: &mut Runner, keyed: KeyedProblem<'_>) -> Result<(), Error> {
        // A contest's tests are large, and there is nothing to arrange.
        if keyed.problem.tests != Tests::Stdio {
            self.arrange(runner, keyed)?;
        }
        Ok(())
    }

    pub fn run_sample(
        &self,
        runner: &mut Runner,
        keyed: KeyedProblem<'_>,
        program: &str,
    ) -> Result<Ruling, Error> {
        self.rule_on(runner, keyed, program, self.counts_tests)
    }

    /// What is added to each program of a project's function. It is empty for any other problem.
    pub fn rest_of_file(&self, problem: &Problem) -> Result<String, Error> {
        if problem.tests.in_project().is_none() {
            return Ok(String::new());
        }
        let suite = self.suites.get(problem)?;
        Ok(suite
            .in_project()
            .map_or("", |it| it.rest_of_file())
            .to_owned())
    }

    /// Whether a program would pass as a sample. Its tests are never counted.
    pub fn passes(
        &self,
        runner: &mut Runner,
        keyed: KeyedProblem<'_>,
        program: &str,
    ) -> Result<bool, Error> {
        Ok(self.rule_on(runner, keyed, program, false)?.verdict == Verdict::Pass)
    }

    fn rule_on(
        &self,
        runner: &mut Runner,
        keyed: KeyedProblem<'_>,
        program: &str,
        counts_tests: bool,
    ) -> Result<Ruling, Error> {
        let arrangement = self.arrange(runner, keyed)?;
        let job = arrangement.job(program);
        let mut ruling = match job.suite.kind {
            Kind::Oracle(_) => self.run_in_parts(runner, &arrangement, program, counts_tests)?,
            Kind::Function(_)
            | Kind::Checks(_)
            | Kind::Stdio(_)
            | Kind::Pytest(_)
            | Kind::Compile
            | Kind::Unanswered(_) => self.run_whole(runner, keyed.problem, job, counts_tests)?,
        };
        ruling.is_isolated = arrangement.is_isolated();
        Ok(ruling)
    }

    fn run_whole(
        &self,
        runner: &mut Runner,
        problem: &Problem,
        job: Job<'_>,
        counts_tests: bool,
    ) -> Result<Ruling, Error> {
        if let (Some(tests), Some(table)) = (job.suite.checks(), problem.language.table())
            && let Some(message) = tampering(table, job.program, tests, &problem.reference())
        {
            return Ok(Ruling::without_run(Verdict::Error, message));
        }

        let outcome = run_sample(runner, problem, job)?;
        // What the problem itself asks for, no sample could do without.
        if let Some(library) = &outcome.missing_library
            && names_library(problem, job.suite, library)
        {
            return Err(Error::lacking(library, problem));
        }
        let mut ruling = Ruling::of(&outcome);
        if self.suites.has_generated_tests() {
            ruling.passed_base = Some(outcome.passed() || outcome.failure.is_of_generated_test());
        }
        if counts_tests {
            ruling.test_count = match &job.suite.kind {
                Kind::Stdio(tests) => Some(TestCount::of_contest(tests, &outcome, |alone| {
                    let suite = &alone.in_language(problem.language);
                    Ok(run_beside_reference(runner, problem, Job { suite, ..job })?.outcome)
                })?),
                Kind::Pytest(function) => Some(TestCount::in_project(&function.tests, &outcome)),
                Kind::Function(_)
                | Kind::Oracle(_)
                | Kind::Checks(_)
                | Kind::Compile
                | Kind::Unanswered(_) => None,
            };
        }
        Ok(ruling)
    }

    /// Helps other workers with the samples that they are judging. It is for one that has no more.
    pub fn help(&self, runner: &mut Runner) -> Result<(), Error> {
        self.parts.help(runner)
    }

    fn run_in_parts(
        &self,
        runner: &mut Runner,
        arrangement: &Arc<Arrangement>,
        program: &str,
        counts_tests: bool,
    ) -> Result<Ruling, Error> {
        let job = arrangement.job(program);
        let parts = self
            .parts
            .judge(runner, arrangement, program, self.timeout)?;
        let mut ruling = Ruling::of(&parts.outcome);
        ruling.passed_base = Some(parts.passed_base);
        ruling.failing_reference = parts.failing_reference.map(Box::new);
        if counts_tests && ruling.failing_reference.is_none() {
            ruling.test_count = runner.count_in_parts(job, self.timeout, &parts.outcome)?;
        }
        Ok(ruling)
    }

    /// Runs the problem's reference as if it were a sample.
    pub fn run_reference(
        &self,
        runner: &mut Runner,
        keyed: KeyedProblem<'_>,
    ) -> Result<Outcome, Error> {
        let problem = keyed.problem;
        let arrangement = self.arrange(runner, keyed)?;
        let _span = tracing::debug_span!("reference", task_id = ?problem.task_id).entered();
        let program = &problem.reference();
        let mut job = arrangement.job(program);
        job.mode.purpose = Purpose::Control;
        if let Kind::Oracle(_) = job.suite.kind {
            // Another model's samples may get further than these did.
            for part in BASE_PART..=LAST_PART {
                if let Some(failure) = arrangement.failing_reference(runner, part)? {
                    return Ok(failure);
                }
            }
            let base = runner.run_base(job, self.timeout)?;
            return Ok(base.failing_reference.unwrap_or(base.outcome));
        }

        // A contest's answers are given, and the build has proved its reference on all of them. One
        // test shows whether this machine can run it.
        let first_test = job.suite.with_first_test_only();
        let job = Job {
            suite: first_test.as_ref().unwrap_or(job.suite),
            ..job
        };
        let mut outcome = match &arrangement.reference {
            Some(outcome) => outcome.clone(),
            None => run_beside_reference(runner, problem, job)?.outcome,
        };
        runner.name_refusal(program, job.suite, &mut outcome)?;
        if let Some(function) = job.suite.in_project().filter(|_| !outcome.passed()) {
            runner.check_packages(&function.project)?;
        }
        Ok(outcome)
    }

    fn arrange(
        &self,
        runner: &mut Runner,
        keyed: KeyedProblem<'_>,
    ) -> Result<Arc<Arrangement>, Error> {
        let KeyedProblem { problem, key } = keyed;
        let mut find = || {
            let suite = self.suites.get(problem)?;
            Arrangement::find(runner, problem, suite, self.timeout).map(Arc::new)
        };
        // `Suites` keeps a contest's tests itself.
        if problem.tests == Tests::Stdio {
            return find();
        }
        self.arrangements.get_or_make(Arc::clone(key), find)
    }
}
