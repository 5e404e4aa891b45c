//! Takes every pair of a corpus through the rules, in order and in bounded memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use bugsmith_codenet::Corpus;
use bugsmith_records::{
    Choice, ContestRow, Decisions, Dropped, Funnel, IoTest, Kept, Problem, Progress, Reason,
};
use bugsmith_sandbox::{Runner, Sandbox};

use crate::notes::{self, Wants};
use crate::pairing::{self, Pair};
use crate::settle::{Settled, settle};
use crate::task::Task;
use crate::twins::Twins;
use crate::{Error, Recipe, prove, rules};

/// What a build hands on, problem by problem.
#[derive(Debug)]
pub enum Output<'a> {
    /// Before a problem's first pair.
    Problem(&'a ContestRow),
    /// Before the first pair of a problem that was run.
    Tests(&'a str, &'a [IoTest]),
    Kept(&'a Problem, Box<Kept>),
    Dropped(Box<Dropped>),
}

/// A funnel with the steps that `recipe` takes, and nothing counted yet.
pub fn funnel(recipe: &Recipe) -> Funnel {
    let reasons = [Reason::MissingFile, Reason::Undecodable, Reason::TooLong].into_iter();
    let reasons = reasons
        .chain(rules::RULES)
        .chain(prove::RULES)
        .chain([Reason::Duplicate, Reason::Excluded]);
    Funnel::new(
        "pairs",
        &reasons
            .filter(|&rule| recipe.applies(rule))
            .collect::<Vec<_>>(),
    )
}

pub fn build<'a>(
    corpus: &'a Corpus,
    recipe: &Recipe,
    decisions: &Decisions,
    sandbox: &Sandbox,
    progress: &dyn Progress,
    mut sink: impl FnMut(Output<'_>) -> Result<(), bugsmith_records::Error>,
) -> Result<(), Error> {
    let pairs_of = |problem| pairing::pairs(problem, !recipe.applies(Reason::RuntimeError));
    let (mut wants, mut near_limit) = (Wants::default(), BTreeSet::new());
    progress.start(
        "pairs",
        Some(
            corpus
                .problems()
                .map(|(_, problem)| pairs_of(problem).len())
                .sum(),
        ),
    );

    let items = corpus.problems().flat_map(|(id, problem)| {
        let pairs = pairs_of(problem);
        match (!pairs.is_empty()).then(|| Task::new(corpus, id, problem).map(Arc::new)) {
            Some(Ok(task)) => pairs
                .into_iter()
                .map(|pair| Ok((Arc::clone(&task), pair)))
                .collect(),
            Some(Err(error)) => vec![Err(error)],
            None => Vec::new(),
        }
    });
    let work = |runner: &mut Runner, item: Result<(Arc<Task<'a>>, Pair), Error>| {
        Ok(item.and_then(|(task, pair)| {
            Ok((
                settle(runner, corpus, &task, &pair, recipe, decisions)?,
                task,
            ))
        }))
    };
    let (mut current, mut twins, mut has_tests) = (String::new(), Twins::default(), false);
    let warn = |warning: String| progress.warn(&warning);
    sandbox.for_each(items, work, |settled| {
        let (settled, task) = settled?;
        progress.advance(1);
        if current != task.row.task_id {
            twins.finish().into_iter().for_each(warn);
            (current, has_tests) = (task.row.task_id.clone(), false);
            sink(Output::Problem(&task.row))?;
        }
        near_limit.extend(task.is_near_limit().then(|| current.clone()));
        let was_run = match &settled {
            Settled::Proved(_) => true,
            Settled::Dropped(dropped) => dropped.verdict.is_some(),
        };
        if was_run && !std::mem::replace(&mut has_tests, true) {
            sink(Output::Tests(&current, &task.tests()?.0))?;
        }
        let (proved, outcome) = match settled {
            Settled::Dropped(dropped) => {
                wants.count(&dropped);
                if decisions.choice(&dropped.key) == Some(Choice::Exclude) {
                    twins
                        .family(&dropped.clean_prompt, &dropped.buggy_prompt)
                        .excluded = Some(dropped.key.clone());
                }
                return Ok(sink(Output::Dropped(dropped))?);
            }
            Settled::Proved(proved) => *proved,
        };
        let choice = decisions.choice(&proved.key);
        let family = twins.family(proved.cut.accepted.prefix(), proved.cut.rejected.prefix());
        if choice == Some(Choice::Exclude) {
            family.excluded = Some(proved.key.clone());
        }
        if std::mem::replace(&mut family.is_taken, true) {
            return Ok(sink(Output::Dropped(proved.drop(
                &task,
                Reason::Duplicate,
                Some(outcome),
            )))?);
        }
        // After the check above, so that a repeat cannot take an excluded instance's place.
        if choice == Some(Choice::Exclude) {
            return Ok(sink(Output::Dropped(proved.drop(
                &task,
                Reason::Excluded,
                Some(outcome),
            )))?);
        }
        family.kept = choice.is_none().then(|| proved.key.clone());
        let (problem, kept) = proved.keep(&task, outcome);
        Ok::<_, Error>(sink(Output::Kept(&problem, kept))?)
    })?;
    twins
        .finish()
        .into_iter()
        .chain(wants.warning())
        .chain(notes::near_limit(&near_limit))
        .for_each(warn);
    Ok(())
}
