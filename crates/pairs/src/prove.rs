//! The rules that need a run.

use bugsmith_records::{Failure, Reason, Verdict};
use bugsmith_sandbox::{Finding, Job, Limits, Outcome, Runner, Tests};
use bugsmith_syntax::tokens;
use tracing::debug_span;

use crate::cut::CutPair;
use crate::problem::{PreparedProblem, Wanted};
use crate::{Error, Recipe};

/// The reasons that only a run can give, in the order in which they apply.
pub(crate) const REASONS: [Reason; 8] = [
    Reason::SyntaxError,
    Reason::Unrepeatable,
    Reason::TooCloseToCall,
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
    /// This run shows that it does not.
    Fails { reason: Reason, outcome: Outcome },
    /// No run can tell.
    Undecided {
        reason: Reason,
        cause: Option<Failure>,
    },
}

impl Proof {
    fn fails(reason: Reason, outcome: Outcome) -> Self {
        Self::Fails { reason, outcome }
    }

    /// Why `program`, such as "the splice", has no outcome that can be relied on.
    fn undecided(program: &str, finding: &Finding) -> Self {
        let (reason, message) = match finding {
            Finding::Unrepeatable(cause) => (Reason::Unrepeatable, format!("{program}: {cause}")),
            _ => {
                let message = format!("{program} is not well within its time");
                (Reason::TooCloseToCall, message)
            }
        };
        Self::Undecided {
            reason,
            cause: Some(Failure::from_message(message)),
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
        None => Ok(Proof::Undecided {
            reason: Reason::NoTests,
            cause: None,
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
    let finding = debug_span!("accepted")
        .in_scope(|| problem.judge(runner, tests, &cut.accepted.code, Wanted::Right))?;
    let Finding::Sure(accepted) = finding else {
        return Ok(Proof::undecided("the accepted program", &finding));
    };
    if !accepted.passed() {
        let reason = python2_or(Reason::AcceptedFails, cut);
        return Ok(Proof::fails(reason, accepted));
    }

    let finding = debug_span!("rejected")
        .in_scope(|| problem.judge(runner, tests, &cut.rejected.code, Wanted::Wrong))?;
    let Finding::Sure(rejected) = finding else {
        return Ok(Proof::undecided("the rejected program", &finding));
    };
    if rejected.passed() {
        return Ok(Proof::fails(Reason::RejectedPasses, rejected));
    }

    let finding = debug_span!("splice")
        .in_scope(|| problem.judge(runner, tests, &cut.splice(), Wanted::Wrong))?;
    let Finding::Sure(splice) = finding else {
        return Ok(Proof::undecided("the splice", &finding));
    };
    if splice.passed() {
        return Ok(Proof::fails(Reason::SplicePasses, splice));
    }
    if splice.verdict == Verdict::SyntaxError {
        return Ok(Proof::fails(Reason::SpliceSyntaxError, splice));
    }

    if recipe.applies(Reason::PrefixIsSolution) {
        // A prefix that needs more steps than the whole program may take is a loop that was cut off
        // from its exit. So only a sure pass counts.
        let finding = debug_span!("clean_prefix")
            .in_scope(|| problem.judge(runner, tests, cut.accepted.prefix(), Wanted::Right))?;
        if let Finding::Sure(prefix) = finding
            && prefix.passed()
        {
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
