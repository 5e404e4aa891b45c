//! The rules that need a run.

use bugsmith_records::{Reason, Verdict};
use bugsmith_sandbox::{Job, Limits, Outcome, Runner, Tests};
use bugsmith_syntax::tokens;
use tracing::debug_span;

use crate::cut::CutPair;
use crate::problem::PreparedProblem;
use crate::{Error, Recipe};

/// The reasons that only a run can give, in the order in which they apply.
pub(crate) const REASONS: [Reason; 6] = [
    Reason::SyntaxError,
    Reason::AcceptedFails,
    Reason::RejectedPasses,
    Reason::SpliceSyntaxError,
    Reason::SplicePasses,
    Reason::PrefixIsSolution,
];

/// Whether running a pair's programs shows a bug in its rejected prefix.
pub(crate) enum Proof {
    /// It does, and this is how the splice fails.
    Holds(Outcome),
    Fails {
        reason: Reason,
        /// The run that settled it, if one did.
        outcome: Option<Outcome>,
    },
}

impl Proof {
    fn fails(reason: Reason, outcome: Outcome) -> Self {
        Self::Fails {
            reason,
            outcome: Some(outcome),
        }
    }
}

/// Runs the pair's programs one after another, until one of them gives a reason to drop it.
pub(crate) fn prove(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    cut: &CutPair,
    recipe: &Recipe,
) -> Result<Proof, Error> {
    let accepted = debug_span!("accepted").in_scope(|| compile(runner, &cut.accepted.code))?;
    if !accepted.passed() {
        return Ok(Proof::fails(python2_or(Reason::SyntaxError, cut), accepted));
    }
    let rejected = debug_span!("rejected").in_scope(|| compile(runner, &cut.rejected.code))?;
    if !rejected.passed() {
        return Ok(Proof::fails(python2_or(Reason::SyntaxError, cut), rejected));
    }

    match &problem.tests()?.runnable {
        Some(tests) => run_tests(runner, problem, tests, cut, recipe),
        None => Ok(Proof::Fails {
            reason: Reason::NoTests,
            outcome: None,
        }),
    }
}

fn compile(runner: &mut Runner, program: &str) -> Result<Outcome, Error> {
    let _span = debug_span!("compile_check").entered();
    let outcome = runner.run(Job {
        program,
        tests: &Tests::compile_only(),
        limits: Limits::default(),
    })?;
    Ok(outcome)
}

fn run_tests(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    tests: &Tests,
    cut: &CutPair,
    recipe: &Recipe,
) -> Result<Proof, Error> {
    let accepted = debug_span!("accepted")
        .in_scope(|| problem.judge_noting_limit(runner, tests, &cut.accepted.code))?;
    if !accepted.passed() {
        let reason = python2_or(Reason::AcceptedFails, cut);
        return Ok(Proof::fails(reason, accepted));
    }

    let rejected = debug_span!("rejected")
        .in_scope(|| problem.judge_noting_limit(runner, tests, &cut.rejected.code))?;
    if rejected.passed() {
        return Ok(Proof::fails(Reason::RejectedPasses, rejected));
    }

    let splice = debug_span!("splice")
        .in_scope(|| problem.judge_noting_limit(runner, tests, &cut.splice()))?;
    if splice.passed() {
        return Ok(Proof::fails(Reason::SplicePasses, splice));
    }
    if splice.verdict == Verdict::SyntaxError {
        return Ok(Proof::fails(Reason::SpliceSyntaxError, splice));
    }

    if recipe.applies(Reason::PrefixIsSolution) {
        // A prefix that uses up its time is most likely a loop that was cut off from its exit. So
        // this run earns no warning for being near its limit.
        let prefix = debug_span!("clean_prefix")
            .in_scope(|| problem.judge(runner, tests, cut.accepted.prefix()))?;
        if prefix.passed() {
            return Ok(Proof::fails(Reason::PrefixIsSolution, prefix));
        }
    }

    Ok(Proof::Holds(splice))
}

/// Files of pairs do not name the version of Python. So where Python 3 cannot run a pair, its
/// accepted program is searched for signs of Python 2, which is then the better reason.
fn python2_or(otherwise: Reason, cut: &CutPair) -> Reason {
    if looks_like_python2(&cut.accepted.code) {
        Reason::Python2
    } else {
        otherwise
    }
}

fn looks_like_python2(code: &str) -> bool {
    let mut previous = "";
    for token in tokens(code) {
        let is_print_statement = previous == "print" && token.text.starts_with(starts_value);
        if is_print_statement || matches!(token.text, "raw_input" | "xrange") {
            return true;
        }
        previous = token.text;
    }
    false
}

/// Whether a name, a number, a string or a list can start with this character.
fn starts_value(first: char) -> bool {
    first.is_alphanumeric() || matches!(first, '"' | '\'' | '[' | '-')
}
