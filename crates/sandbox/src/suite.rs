//! The tests and limits of a data set's problems, of either kind.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use bugsmith_records::{ContestTests, Error, Problem};

use crate::runner::lock;
use crate::{Limits, Tests};

/// The most bytes of contest tests that are kept in memory.
const LOADED_BYTES: usize = 96 << 20;

pub struct Suites {
    contest: ContestTests,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    by_task: HashMap<String, (Tests, Limits)>,
    bytes: usize,
}

impl Suites {
    pub fn new(contest: ContestTests) -> Self {
        Self {
            contest,
            loaded: Mutex::default(),
        }
    }

    /// A function gets the default limits, and a contest program its problem's time limit.
    pub fn get(&self, problem: &Problem) -> Result<(Tests, Limits), Error> {
        if !problem.is_contest() {
            return Ok((
                Tests::function(&problem.test, &problem.entry_point),
                Limits::default(),
            ));
        }
        let Loaded {
            by_task: loaded,
            bytes,
        } = &mut *lock(&self.loaded);
        if let Some(suite) = loaded.get(&problem.task_id) {
            return Ok(suite.clone());
        }
        let (tests, milliseconds) = self.contest.load(&problem.task_id)?;
        if *bytes > LOADED_BYTES {
            (*loaded, *bytes) = Default::default();
        }
        *bytes += tests
            .iter()
            .map(|test| test.input.len() + test.output.len())
            .sum::<usize>();
        let tests = Tests::stdio(tests)
            .ok_or_else(|| Error::input(problem.test.as_ref(), "holds no tests"))?;
        let suite = (
            tests,
            Limits::default().with_cpu(Duration::from_millis(milliseconds)),
        );
        Ok(loaded
            .entry(problem.task_id.clone())
            .or_insert(suite)
            .clone())
    }
}
