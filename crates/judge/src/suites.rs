//! Gives a problem of any kind its suite.

use std::time::Duration;

use bugsmith_files::Error;
use bugsmith_python::{FunctionInProject, FunctionTests};
use bugsmith_records::{ContestTests, Problem, Project, Tests};
use bugsmith_workers::Memo;

use crate::suite::{Kind, Suite};

/// Once so many bytes of contest tests are in memory, they are all forgotten.
const MAX_LOADED_BYTES: usize = 96 << 20;

/// What problems need besides their own fields. Contest tests are read when they are first needed.
pub struct Suites {
    contest: ContestTests,
    project: Option<Project>,
    /// The suites of contest problems, by their task ids.
    loaded: Memo<String, Suite>,
}

impl Suites {
    pub fn new(contest: ContestTests, project: Option<Project>) -> Self {
        let loaded = Memo::with_budget(MAX_LOADED_BYTES, Suite::bytes);
        Self {
            contest,
            project,
            loaded,
        }
    }

    pub fn get(&self, problem: &Problem) -> Result<Suite, Error> {
        let task_id = &problem.task_id;
        let unfit = |cause| Error::input(task_id.as_ref(), cause);
        match &problem.tests {
            Tests::Function(tests) => Ok(Suite::function_in(
                problem.language,
                &tests.code,
                &tests.entry_point,
            )),
            Tests::Oracle(tests) => {
                // In its row, the code starts on the second line. Messages must count as the row
                // does.
                let tests = FunctionTests::new(&format!("\n{}", tests.code), &tests.entry_point);
                Ok(Suite::new(Kind::Oracle(tests)))
            }
            Tests::Stdio => self.loaded.get_or_make(task_id.clone(), || {
                let (tests, time_limit_ms) = self.contest.load(task_id)?;
                let suite = Suite::stdio(tests, self.contest.comparison(task_id));
                let mut suite = suite.ok_or_else(|| unfit("holds no tests"))?;
                suite.limits.cpu = Duration::from_millis(time_limit_ms);
                Ok(suite.in_language(problem.language))
            }),
            Tests::Pytest(tests) => {
                let Some(project) = &self.project else {
                    return Err(unfit(
                        "needs its project's snapshot; name the data set's folder, and not a file",
                    ));
                };
                match FunctionInProject::find(project, &problem.prompt, &problem.reference(), tests)
                {
                    Some(function) => Ok(Suite::new(Kind::Pytest(function))),
                    None => Err(unfit("the snapshot has no file that starts as it does")),
                }
            }
        }
    }

    /// Whether any contest problem has generated tests.
    pub(crate) fn has_generated_tests(&self) -> bool {
        self.contest.has_generated_tests()
    }
}
