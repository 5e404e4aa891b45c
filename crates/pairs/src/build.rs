//! Takes every pair of a corpus through the rules, in order and in bounded memory.

use std::sync::Arc;

use bugsmith_codenet::{ContestProblem, Corpus};
use bugsmith_records::{Decisions, Funnel, Progress, Reason};
use bugsmith_sandbox::{Runner, Sandbox};

use crate::collect::{Collector, Output};
use crate::pairing::{self, Pair};
use crate::problem::PreparedProblem;
use crate::rules::Rule;
use crate::settle::{Settled, settle};
use crate::{Error, Recipe, prove};

/// A funnel with the steps that `recipe` takes, in which nothing has been counted yet.
pub fn funnel(recipe: &Recipe) -> Funnel {
    let mut reasons = vec![Reason::MissingFile, Reason::Undecodable, Reason::TooLong];
    reasons.extend(Rule::ALL.map(Rule::reason));
    reasons.extend(prove::REASONS);
    reasons.extend([Reason::Duplicate, Reason::Excluded]);

    reasons.retain(|&reason| recipe.applies(reason));
    Funnel::new("pairs", &reasons)
}

/// Keeps or drops each pair of the `corpus`, and hands the results to `sink`.
///
/// Pairs are settled in parallel, but `sink` gets them in order, on the calling thread.
pub fn build(
    corpus: &Corpus,
    recipe: &Recipe,
    decisions: &Decisions,
    sandbox: &Sandbox,
    progress: &dyn Progress,
    sink: impl FnMut(Output<'_>) -> Result<(), bugsmith_records::Error>,
) -> Result<(), Error> {
    let build = Build {
        corpus,
        recipe,
        decisions,
    };
    progress.start("pairs", Some(build.count_pairs()));

    let mut collector = Collector::new(decisions, progress, sink);
    sandbox.stream(
        build.queue(),
        |runner, queued| build.settle(runner, queued?),
        |finished| {
            progress.advance(1);
            collector.add(&finished.problem, finished.settled)
        },
    )?;
    collector.finish();
    Ok(())
}

/// What the workers share.
struct Build<'a> {
    corpus: &'a Corpus,
    recipe: &'a Recipe,
    decisions: &'a Decisions,
}

/// A pair on its way to a worker.
struct QueuedPair<'a> {
    problem: Arc<PreparedProblem<'a>>,
    pair: Pair,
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

    /// Every pair, problem by problem. A problem is read only when its turn comes, and is freed
    /// with its last pair.
    fn queue(&self) -> impl Iterator<Item = Result<QueuedPair<'a>, Error>> + Send {
        self.corpus
            .problems()
            .flat_map(|(task_id, problem)| self.queue_problem(task_id, problem))
    }

    /// If the problem cannot be read, that error takes the place of its pairs.
    fn queue_problem(
        &self,
        task_id: &str,
        problem: &'a ContestProblem,
    ) -> Vec<Result<QueuedPair<'a>, Error>> {
        let pairs = self.pairs_of(problem);
        if pairs.is_empty() {
            return Vec::new();
        }
        let prepared = match PreparedProblem::new(self.corpus, task_id, problem) {
            Ok(prepared) => Arc::new(prepared),
            Err(error) => return vec![Err(error)],
        };

        let mut queued = Vec::with_capacity(pairs.len());
        for pair in pairs {
            let problem = Arc::clone(&prepared);
            queued.push(Ok(QueuedPair { problem, pair }));
        }
        queued
    }

    fn pairs_of(&self, problem: &ContestProblem) -> Vec<Pair> {
        pairing::pairs(problem, self.recipe.rejections())
    }

    /// The work of one worker on one pair.
    fn settle(
        &self,
        runner: &mut Runner,
        queued: QueuedPair<'a>,
    ) -> Result<FinishedPair<'a>, Error> {
        let QueuedPair { problem, pair } = queued;
        let settled = settle(runner, &problem, &pair, self.recipe, self.decisions)?;
        Ok(FinishedPair { problem, settled })
    }
}
