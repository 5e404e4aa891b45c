//! Takes one pair through every rule that does not depend on other pairs.

use bugsmith_edits::kind_of;
use bugsmith_judge::{Outcome, Runner};
use bugsmith_records::{ChangeKind, Choice, Dropped, Liveness, PairFacts, Reason};
use tracing::debug_span;

use crate::examined::ExaminedPair;
use crate::pairing::Pair;
use crate::problem::PreparedProblem;
use crate::prove::{self, Proof, prove};
use crate::rules::{Case, RULES};
use crate::{Error, Recipe, generate};

const OF_THE_SPLICE: [Reason; 3] = [
    Reason::SpliceSyntaxError,
    Reason::SplicePasses,
    Reason::MisalignedNames,
];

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
    /// It is empty unless the recipe probes prefixes.
    pub(crate) liveness: Vec<Liveness>,
    pub(crate) kind: Option<ChangeKind>,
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
) -> Result<Settled, Error> {
    let examined = ExaminedPair::read(problem, pair, recipe)?;
    if let Some(reason) = examined.unreadable {
        return Ok(Settled::Dropped(
            examined.into_dropped(problem, reason, None),
        ));
    }

    // If no cut gives an instance, the one that came furthest says why.
    let mut furthest: Option<Box<Dropped>> = None;
    let mut can_be_restored = false;
    for cut in examined.cuts_to_try(recipe) {
        let is_early = cut.is_early;
        match settle_cut(
            runner,
            problem,
            pair,
            examined.with_cut(cut, recipe),
            recipe,
        )? {
            Settled::Proved(proved) => return Ok(Settled::Proved(proved)),
            // That the last resort does not fit says nothing about the pair.
            Settled::Dropped(dropped) if is_early && OF_THE_SPLICE.contains(&dropped.reason) => {}
            Settled::Dropped(dropped) => {
                if dropped.reason.is_heuristic() && dropped.later_reason.is_none() {
                    can_be_restored = true;
                }
                let stage = Some(stage_of(dropped.reason));
                if stage > furthest.as_ref().map(|earlier| stage_of(earlier.reason)) {
                    furthest = Some(dropped);
                }
            }
        }
    }
    let without_cut = || examined.into_dropped(problem, Reason::LastLine, None);
    let mut dropped = furthest.unwrap_or_else(without_cut);
    // A reviewer's `keep` needs only one cut that no later rule refuses.
    if can_be_restored {
        dropped.later_reason = None;
    }
    Ok(Settled::Dropped(dropped))
}

/// The reasons for which a pair can be dropped by itself, in the order in which they apply.
pub(crate) fn reasons() -> impl Iterator<Item = Reason> {
    let unreadable = [Reason::MissingFile, Reason::Undecodable, Reason::TooLong];
    let by_rule = RULES.map(|(reason, _)| reason);
    unreadable.into_iter().chain(by_rule).chain(prove::REASONS)
}

/// Python 2 may be found only by a run, and is then the last word on every cut.
fn stage_of(reason: Reason) -> usize {
    if reason == Reason::Python2 {
        return usize::MAX;
    }
    reasons().take_while(|&earlier| earlier != reason).count()
}

fn settle_cut(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    pair: &Pair,
    mut examined: ExaminedPair,
    recipe: &Recipe,
) -> Result<Settled, Error> {
    let case = Case {
        problem,
        pair,
        cut: &examined.cut,
        recipe,
    };
    let is_kept_by_reviewer = problem.decisions.choice(&examined.key) == Some(Choice::Keep);
    if let Some(reason) = apply_rules(&case, is_kept_by_reviewer, &mut examined.facts) {
        let mut later_reason = None;
        if reason.is_heuristic() {
            later_reason = case.first_broken_for_good();
        }
        let mut dropped = examined.into_dropped(problem, reason, None);
        dropped.later_reason = later_reason;
        return Ok(Settled::Dropped(dropped));
    }
    generate::ensure_tests(runner, problem, recipe)?;

    let _span = debug_span!(
        "pair",
        task_id = ?problem.row.task_id,
        rejected = ?examined.facts.rejected_id,
        accepted = ?examined.facts.accepted_id,
    )
    .entered();

    examined.facts.tests = problem.all_tests()?.map(|test| test.name.clone()).collect();

    match prove(runner, problem, &examined.cut, recipe)? {
        Proof::Holds(splice) => {
            let mut liveness = Vec::new();
            if recipe.probe_prefixes {
                liveness = prove::probe(runner, problem, &examined.cut)?;
            }
            let mut kind = None;
            if !recipe.revision.is_first() {
                kind = Some(kind_of(
                    recipe.language,
                    &examined.cut.accepted.code,
                    &examined.cut.splice(),
                ));
            }
            let proved = ProvedPair {
                kind,
                examined,
                splice,
                liveness,
            };
            Ok(Settled::Proved(Box::new(proved)))
        }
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
    case: &Case<'_>,
    is_kept_by_reviewer: bool,
    facts: &mut PairFacts,
) -> Option<Reason> {
    for reason in case.broken() {
        let is_overruled = is_kept_by_reviewer && reason.is_heuristic();
        if !is_overruled {
            return Some(reason);
        }
        facts.overruled.get_or_insert(reason);
    }
    None
}
