//! Takes every pair of a corpus through the rules, in order and in bounded memory.

use std::sync::Arc;

use bugsmith_codenet::{ContestProblem, Corpus};
use bugsmith_judge::{Runner, Sandbox};
use bugsmith_messages::Progress;
use bugsmith_records::{DatasetWriter, Decisions, Funnel, OutputFolder, Reason};

use crate::collect::Collector;
use crate::pairing::{self, Pair};
use crate::problem::PreparedProblem;
use crate::settle::{self, Settled, settle};
use crate::{Error, Recipe, generate};

/// Problems are queued in groups that have at least so many pairs. The tests of a whole group are
/// generated ahead of its pairs, so that a worker seldom waits for another.
const PAIRS_PER_GROUP: usize = 256;

/// A funnel with the steps that `recipe` takes, in which nothing has been counted yet.
pub fn funnel(recipe: &Recipe) -> Funnel {
    let mut reasons: Vec<Reason> = settle::reasons().collect();
    reasons.extend([Reason::Duplicate, Reason::Excluded]);

    reasons.retain(|&reason| recipe.applies(reason));
    Funnel::new("pairs", &reasons)
}

/// Keeps or drops each pair of the `corpus`. Pairs are settled in parallel, and reach the `writer`
/// in order. Their problems and tests go into the same `folder`.
pub fn build(
    corpus: &Corpus,
    recipe: &Recipe,
    decisions: &Decisions,
    sandbox: &Sandbox<'_>,
    progress: &dyn Progress,
    writer: &mut DatasetWriter<'_>,
    folder: &mut OutputFolder,
) -> Result<(), Error> {
    let build = Build {
        corpus,
        recipe,
        decisions,
    };
    progress.start("pairs", Some(build.count_pairs()));

    let mut collector = Collector::new(recipe.task, decisions, progress, writer, folder)?;
    sandbox.stream(
        build.queue(),
        |runner, task| build.work(runner, task?),
        |finished| {
            let Some(FinishedPair { problem, settled }) = finished else {
                return Ok(());
            };
            progress.advance(1);
            collector.add(&problem, settled)
        },
    )?;
    collector.finish(folder)
}

/// What the workers share.
struct Build<'a> {
    corpus: &'a Corpus,
    recipe: &'a Recipe,
    decisions: &'a Decisions,
}

/// Work on its way to a worker.
enum Task<'a> {
    GenerateTests(Arc<PreparedProblem<'a>>),
    Settle(Arc<PreparedProblem<'a>>, Pair),
}

/// A pair on its way back from a worker.
struct FinishedPair<'a> {
    problem: Arc<PreparedProblem<'a>>,
    settled: Settled,
}

impl<'a> Build<'a> {
    fn count_pairs(&self) -> usize {
        self.corpus
            .problems()
            .map(|(_, problem)| self.pairs_of(problem).len())
            .sum()
    }

    /// Every task, group by group. A problem is read only when its group's turn comes, and is freed
    /// after its last pair. If one cannot be read, that error takes the place of its group.
    fn queue(&self) -> impl Iterator<Item = Result<Task<'a>, Error>> + Send {
        let mut problems = self.corpus.problems();
        let groups = std::iter::from_fn(move || match self.next_group(&mut problems) {
            Ok(tasks) if tasks.is_empty() => None,
            Ok(tasks) => Some(tasks.into_iter().map(Ok).collect()),
            Err(error) => Some(vec![Err(error)]),
        });
        groups.flatten()
    }

    fn next_group(
        &self,
        problems: &mut impl Iterator<Item = (&'a str, &'a ContestProblem)>,
    ) -> Result<Vec<Task<'a>>, Error> {
        let mut generating = Vec::new();
        let mut settling = Vec::new();
        while settling.len() < PAIRS_PER_GROUP
            && let Some((task_id, source)) = problems.next()
        {
            let pairs = self.pairs_of(source);
            if pairs.is_empty() {
                continue;
            }
            let problem = PreparedProblem::new(
                self.corpus,
                task_id,
                source,
                pairs,
                self.recipe,
                self.decisions,
            )?;
            let problem = Arc::new(problem);
            for &pair in &problem.pairs {
                settling.push(Task::Settle(Arc::clone(&problem), pair));
            }
            if self.recipe.generate_tests.is_some() {
                generating.push(Task::GenerateTests(problem));
            }
        }
        generating.extend(settling);
        Ok(generating)
    }

    fn pairs_of(&self, problem: &ContestProblem) -> Vec<Pair> {
        pairing::pairs(problem, self.recipe.rejections())
    }

    fn work(&self, runner: &mut Runner, task: Task<'a>) -> Result<Option<FinishedPair<'a>>, Error> {
        match task {
            Task::GenerateTests(problem) => {
                generate::prepare_tests(runner, &problem, self.recipe)?;
                Ok(None)
            }
            Task::Settle(problem, pair) => {
                let settled = settle(runner, &problem, &pair, self.recipe)?;
                Ok(Some(FinishedPair { problem, settled }))
            }
        }
    }
}
