//! Takes one pair through every rule that does not depend on other pairs.

use bugsmith_records::{Choice, Decisions, Dropped, Reason};
use bugsmith_sandbox::{Outcome, Runner};
use tracing::debug_span;

use crate::examined::ExaminedPair;
use crate::pairing::Pair;
use crate::problem::PreparedProblem;
use crate::prove::{Proof, prove};
use crate::rules::Rule;
use crate::{Error, Recipe};

/// What became of a pair, taken by itself.
pub(crate) enum Settled {
    /// It may still repeat an earlier pair, or be excluded by a reviewer.
    Proved(Box<ProvedPair>),
    Dropped(Box<Dropped>),
}

pub(crate) struct ProvedPair {
    pub(crate) examined: ExaminedPair,
    /// How the splice fails.
    pub(crate) splice: Outcome,
}

impl Settled {
    /// Whether it got as far as being run.
    pub(crate) fn was_run(&self) -> bool {
        match self {
            Self::Proved(_) => true,
            Self::Dropped(dropped) => dropped.verdict.is_some() || dropped.failing_test.is_some(),
        }
    }
}

pub(crate) fn settle(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    pair: &Pair,
    recipe: &Recipe,
    decisions: &Decisions,
) -> Result<Settled, Error> {
    let mut examined = ExaminedPair::read(problem, pair, recipe)?;
    if let Some(reason) = apply_rules(&mut examined, problem, pair, recipe, decisions) {
        let dropped = examined.into_dropped(problem, reason, None);
        return Ok(Settled::Dropped(dropped));
    }

    let _span = debug_span!(
        "pair",
        task_id = ?problem.row.task_id,
        rejected = ?examined.facts.rejected_id,
        accepted = ?examined.facts.accepted_id,
    )
    .entered();

    let tests = &problem.tests()?.list;
    examined.facts.tests = tests.iter().map(|test| test.name.clone()).collect();

    match prove(runner, problem, &examined.cut, recipe)? {
        Proof::Holds(splice) => Ok(Settled::Proved(Box::new(ProvedPair { examined, splice }))),
        Proof::Fails { reason, outcome } => {
            let dropped = examined.into_dropped(problem, reason, Some(outcome));
            Ok(Settled::Dropped(dropped))
        }
        Proof::Undecided { reason, cause } => {
            let mut dropped = examined.into_dropped(problem, reason, None);
            dropped.failing_test = cause;
            Ok(Settled::Dropped(dropped))
        }
    }
}

/// Applies the rules that need no run, and returns the first reason to drop the pair.
///
/// A reviewer who keeps a pair overrules the rules that are a matter of judgement. The first of
/// those that it breaks is noted in its facts.
fn apply_rules(
    examined: &mut ExaminedPair,
    problem: &PreparedProblem<'_>,
    pair: &Pair,
    recipe: &Recipe,
    decisions: &Decisions,
) -> Option<Reason> {
    if let Some(reason) = examined.unreadable {
        return Some(reason);
    }

    let is_kept_by_reviewer = decisions.choice(&examined.key) == Some(Choice::Keep);
    for rule in Rule::ALL {
        let reason = rule.reason();
        if !recipe.applies(reason) || !rule.is_broken_by(problem, pair, &examined.cut, recipe) {
            continue;
        }

        let is_overruled = is_kept_by_reviewer && reason.is_heuristic();
        if !is_overruled {
            return Some(reason);
        }
        if examined.facts.overruled.is_none() {
            examined.facts.overruled = Some(reason);
        }
    }
    None
}
