//! Judges a program for one function of a project, by the tests that reach that function.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bugsmith_files::{Error as FileError, content_key};
use bugsmith_records::{Failure, Problem, ProjectTests, Verdict};
use bugsmith_syntax::line_start;

use super::order::{ChangedFunction, MAX_FILE_BYTES, Patch};
use super::{Observe, Project, PytestOrder, PytestReport, TestOutcome};
use crate::imports::Imports;
use crate::job::TestKind;
use crate::policy::round_up;
use crate::{Error, Limits, Outcome, Runner, Tests};

/// A mutant that runs past its limits is dropped, so tight ones can cost a row but not a truth.
const MUTANT_CPU_FACTOR: u32 = 10;
const MUTANT_MIN_TEST_CPU: Duration = Duration::from_millis(250);
const MUTANT_MEMORY_FACTOR: u64 = 2;

/// A function of a project, with the tests that reach it.
#[derive(Debug, Clone)]
pub(crate) struct FunctionInProject {
    pub(crate) project: Project,
    pub(crate) tests: Arc<ProjectTests>,
    /// The whole file, of which the reference is the start.
    text: Arc<str>,
    prompt_bytes: usize,
    reference_bytes: usize,
    class_name: Option<String>,
    is_always_patched: bool,
    observe: Observe,
}

impl Project {
    /// The tests of a problem that is one of this project's functions.
    pub fn tests_of(&self, problem: &Problem) -> Result<Tests, FileError> {
        let unfit = |cause| FileError::input(problem.task_id.as_ref(), cause);
        let tests = ProjectTests::parse(&problem.test);
        let tests =
            tests.ok_or_else(|| unfit("its `test` names no file and tests of a project"))?;
        let reference = problem.reference();
        let text = self.snapshot().text(&tests.path);
        let text = text.filter(|text| text.starts_with(&reference));
        let text = text.ok_or_else(|| unfit("the snapshot has no file that starts as it does"))?;

        let function = FunctionInProject {
            project: self.clone(),
            tests: Arc::new(tests),
            text: text.into(),
            prompt_bytes: problem.prompt.len(),
            reference_bytes: reference.len(),
            class_name: problem.entry_point.rsplit('.').nth(1).map(str::to_owned),
            is_always_patched: false,
            observe: Observe::Nothing,
        };
        Ok(Tests {
            key: content_key(&[&self.key, &problem.test, &reference]),
            kind: TestKind::Project(function),
            imports: Imports::None,
            heap_seed: 0,
        })
    }
}

impl Tests {
    /// Makes a project's tests import the changed file anew, where they would otherwise swap one
    /// function's code. That takes many times as long.
    pub fn really_patched(mut self) -> Self {
        if let TestKind::Project(function) = &mut self.kind {
            function.is_always_patched = true;
            self.key += "+patched";
        }
        self
    }

    /// Whether these are a project's tests, which pytest runs.
    pub fn are_of_project(&self) -> bool {
        self.in_project().is_some()
    }

    pub(crate) fn observing(&self, observe: Observe) -> Self {
        let mut tests = self.clone();
        if let TestKind::Project(function) = &mut tests.kind {
            function.observe = observe;
            tests.key += &format!("+{observe:?}");
        }
        tests
    }

    /// The function that these tests reach, if they are a project's.
    pub(crate) fn in_project(&self) -> Option<&FunctionInProject> {
        match &self.kind {
            TestKind::Project(function) => Some(function),
            _ => None,
        }
    }
}

impl FunctionInProject {
    pub(crate) fn judge(
        &self,
        runner: &mut Runner,
        program: &str,
        limits: Limits,
    ) -> Result<Outcome, Error> {
        Ok(self.rule_on(self.run(runner, program, limits)?))
    }

    pub(crate) fn run(
        &self,
        runner: &mut Runner,
        program: &str,
        limits: Limits,
    ) -> Result<PytestReport, Error> {
        let rest_of_file = &self.text[self.reference_bytes..];
        // A sample may be the whole file already.
        let program = match program.trim_end().strip_suffix(rest_of_file.trim_end()) {
            Some(start) if rest_of_file.contains("def ") => start,
            _ => program,
        };
        let text = format!("{program}{rest_of_file}");
        let function = self.changed_function(program);

        let mut order = PytestOrder::only(&self.tests.pytest);
        order.starts_afresh =
            self.is_always_patched || self.tests.runs_at_import || function.is_none();
        order.may_start_processes = self.tests.starts_processes;
        order.observe = self.observe;
        order.limits = limits;
        order.limits.output = limits.output.max(MAX_FILE_BYTES);
        order.patch = Some(Patch {
            path: &self.tests.path,
            text: &text,
            function,
        });
        runner.run_pytest(&self.project, &order)
    }

    /// The function alone, if the `program` has left all before its body as it was.
    fn changed_function<'a>(&'a self, program: &'a str) -> Option<ChangedFunction<'a>> {
        let prompt = self.text[..self.prompt_bytes].trim_end();
        let start = line_start(prompt, self.tests.line);
        program.starts_with(prompt).then(|| ChangedFunction {
            line: self.tests.line,
            class_name: self.class_name.as_deref(),
            text: &program[start..],
        })
    }

    fn rule_on(&self, report: PytestReport) -> Outcome {
        let failures = report
            .results
            .iter()
            .filter(|result| result.outcome == TestOutcome::Failed);
        let refusals: Vec<bool> = failures.map(|result| result.is_refused).collect();
        let only_refusals_failed = !refusals.is_empty() && !refusals.contains(&false);

        let mut outcome = report.ending.clone();
        if outcome.verdict == Verdict::Error {
            // pytest could not start, as when a `conftest.py` imports code that now raises.
            outcome.failure.tests = self.tests.pytest.clone();
            outcome.failure.test = self.tests.pytest.first().cloned();
        } else if !outcome.passed() {
            outcome.failure.test = report.unfinished_test;
        } else if let Some((verdict, failure)) = self.failure_in(&report) {
            outcome.verdict = verdict;
            outcome.failure = failure;
        }

        // Outside the sandbox, these tests might have passed or never ended. So none is listed.
        let message = outcome.failure.message.as_deref().unwrap_or_default();
        if message.starts_with("MemoryError") || only_refusals_failed {
            outcome.failure.tests.clear();
        }
        outcome
    }

    /// How a run that came to its end has failed, unless each test has passed.
    fn failure_in(&self, report: &PytestReport) -> Option<(Verdict, Failure)> {
        let mut results = HashMap::new();
        for result in &report.results {
            // Two tests can have one id, and then both must pass.
            let known = results.entry(&result.test).or_insert(result);
            if known.outcome == TestOutcome::Passed {
                *known = result;
            }
        }

        let mut failure = Failure::default();
        let mut not_run = None;
        for test in &self.tests.pytest {
            let result = results.get(test);
            let message = match result.map(|result| result.outcome) {
                Some(TestOutcome::Passed) => continue,
                Some(TestOutcome::Failed) => result.and_then(|result| result.summary.as_deref()),
                None if report.why_uncollected(test).is_some() => report.why_uncollected(test),
                Some(TestOutcome::Skipped) | None => {
                    not_run.get_or_insert(test);
                    continue;
                }
            };
            if failure.tests.is_empty() {
                failure.test = Some(test.clone());
                failure.message = message.map(crate::judge::as_evidence);
            }
            failure.tests.push(test.clone());
        }

        if !failure.tests.is_empty() {
            return Some((verdict_for(&failure), failure));
        }
        // A probe at import leaves every test open.
        let test = not_run.filter(|_| self.observe != Observe::Probes)?;
        let mut failure = Failure::from_message("the test was skipped, or is no longer there");
        failure.test = Some(test.clone());
        Some((Verdict::EarlyExit, failure))
    }
}

fn verdict_for(failure: &Failure) -> Verdict {
    let message = failure.message.as_deref().unwrap_or_default();
    let exception = message.split([':', ',']).next().unwrap_or_default();
    match exception {
        // `pytest.raises` and `pytest.fail` raise `Failed`, and doctests raise the other two.
        "AssertionError" | "Failed" | "DocTestFailure" | "MultipleDoctestFailures" => Verdict::Fail,
        _ => Verdict::Error,
    }
}

/// The limits of a function's mutants, beside a `reference` that passed with this much `memory`.
pub(crate) fn mutant_limits(reference: &Outcome, memory: u64) -> Limits {
    let mut test_cpu = reference.slowest_call * MUTANT_CPU_FACTOR;
    if test_cpu > MUTANT_MIN_TEST_CPU {
        test_cpu = round_up(test_cpu);
    }
    PytestOrder::only(&[])
        .limits
        .with_cpu_per_call(test_cpu.max(MUTANT_MIN_TEST_CPU))
        .with_memory(memory * MUTANT_MEMORY_FACTOR)
}
