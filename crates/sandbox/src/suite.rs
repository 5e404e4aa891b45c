//! The tests and limits of a data set's problems, of any kind.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use bugsmith_files::Error;
use bugsmith_records::{ContestTests, Dataset, Problem, ProblemKind};

use crate::lock::lock;
use crate::{Limits, Project, Tests};

/// Once so many bytes of contest tests are in memory, they are all forgotten.
const MAX_LOADED_BYTES: usize = 96 << 20;

/// Gives each problem its tests and limits. Contest tests are read when they are first needed.
pub struct Suites {
    contest: ContestTests,
    project: Option<Project>,
    loaded: Mutex<LoadedSuites>,
}

#[derive(Clone)]
struct Suite {
    tests: Tests,
    limits: Limits,
}

#[derive(Default)]
struct LoadedSuites {
    by_task_id: HashMap<String, Suite>,
    bytes: usize,
}

impl Suites {
    /// `contest` holds the tests of the data set's contest problems, if it has any.
    pub fn new(contest: ContestTests) -> Self {
        Self {
            contest,
            project: None,
            loaded: Mutex::default(),
        }
    }

    /// The suites of a data set, with the tests that lie beside its instances.
    pub fn of_dataset(dataset: &Dataset) -> Result<Self, Error> {
        let mut suites = Self::new(dataset.contest_tests()?);
        suites.project = Project::of_dataset(dataset)?;
        Ok(suites)
    }

    /// A function gets the default limits, and a contest program gets its problem's time limit.
    pub fn get(&self, problem: &Problem) -> Result<(Tests, Limits), Error> {
        match problem.kind() {
            ProblemKind::Function { entry_point, check } => {
                Ok((Tests::function(check, entry_point), Limits::default()))
            }
            ProblemKind::Contest => {
                let suite = self.contest_suite(problem)?;
                Ok((suite.tests, suite.limits))
            }
            ProblemKind::Project => match &self.project {
                Some(project) => Ok((project.tests_of(problem)?, Limits::default())),
                None => Err(Error::input(
                    problem.task_id.as_ref(),
                    "needs its project's snapshot; name the data set's folder, and not a file",
                )),
            },
            _ => Err(Error::input(
                problem.task_id.as_ref(),
                "is a kind of problem that the sandbox cannot test",
            )),
        }
    }

    /// Whether any contest problem has generated tests.
    pub fn has_generated_tests(&self) -> bool {
        self.contest.has_generated_tests()
    }

    fn contest_suite(&self, problem: &Problem) -> Result<Suite, Error> {
        // The lock is held while reading, so that workers do not read the same tests at once.
        let mut loaded = lock(&self.loaded);
        if let Some(suite) = loaded.by_task_id.get(&problem.task_id) {
            return Ok(suite.clone());
        }

        let (tests, time_limit_ms) = self.contest.load(&problem.task_id)?;
        if loaded.bytes > MAX_LOADED_BYTES {
            *loaded = LoadedSuites::default();
        }
        for test in &tests {
            loaded.bytes += test.input.len() + test.output.len();
        }

        let Some(tests) = Tests::stdio(tests) else {
            return Err(Error::input(problem.task_id.as_ref(), "holds no tests"));
        };
        let suite = Suite {
            tests: tests.compared_by(self.contest.comparison(&problem.task_id)),
            limits: Limits::default().with_cpu(Duration::from_millis(time_limit_ms)),
        };
        let task_id = problem.task_id.clone();
        loaded.by_task_id.insert(task_id, suite.clone());
        Ok(suite)
    }
}
