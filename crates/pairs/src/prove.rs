//! The rules that need a run.

use bugsmith_records::{Reason, Verdict};
use bugsmith_sandbox::{Job, Limits, Outcome, Runner, Tests};
use bugsmith_syntax::tokens;
use tracing::debug_span;

use crate::cut::CutPair;
use crate::task::Task;
use crate::{Error, Recipe};

pub(crate) const RULES: [Reason; 6] = [
    Reason::SyntaxError,
    Reason::AcceptedFails,
    Reason::RejectedPasses,
    Reason::SpliceSyntaxError,
    Reason::SplicePasses,
    Reason::PrefixIsSolution,
];

/// The reason to drop the pair, if there is one, and the outcome that settled it: for a kept pair, the splice's.
pub(crate) fn prove(
    runner: &mut Runner,
    task: &Task<'_>,
    cut: &CutPair,
    recipe: &Recipe,
) -> Result<(Option<Reason>, Option<Outcome>), Error> {
    let dropped = |reason, outcome| Ok((Some(reason), Some(outcome)));
    for program in [&cut.accepted.code, &cut.rejected.code] {
        let _span = debug_span!("compile_check").entered();
        let outcome = runner.run(Job {
            program,
            tests: &Tests::compile_only(),
            limits: Limits::default(),
        })?;
        if !outcome.passed() {
            return dropped(
                if is_python2(&cut.accepted.code) {
                    Reason::Python2
                } else {
                    Reason::SyntaxError
                },
                outcome,
            );
        }
    }
    let mut judge =
        |role: tracing::Span, code: &str| role.in_scope(|| task.judge_timed(runner, code));
    match judge(debug_span!("accepted"), &cut.accepted.code)? {
        None => return Ok((Some(Reason::NoTests), None)),
        Some(outcome) if outcome.passed() => {}
        Some(outcome) if is_python2(&cut.accepted.code) => {
            return dropped(Reason::Python2, outcome);
        }
        Some(outcome) => return dropped(Reason::AcceptedFails, outcome),
    }
    if let Some(outcome) =
        judge(debug_span!("rejected"), &cut.rejected.code)?.filter(Outcome::passed)
    {
        return dropped(Reason::RejectedPasses, outcome);
    }
    let splice = match judge(debug_span!("splice"), &cut.splice())? {
        Some(outcome) if outcome.passed() => return dropped(Reason::SplicePasses, outcome),
        Some(outcome) if outcome.verdict == Verdict::SyntaxError => {
            return dropped(Reason::SpliceSyntaxError, outcome);
        }
        splice => splice,
    };
    let _span = debug_span!("clean_prefix").entered();
    // A prefix that uses up its time is most likely a loop cut off from its exit, so it earns no warning.
    if recipe.applies(Reason::PrefixIsSolution)
        && let Some(outcome) = task
            .judge(runner, cut.accepted.prefix())?
            .filter(Outcome::passed)
    {
        return dropped(Reason::PrefixIsSolution, outcome);
    }
    Ok((None, splice))
}

/// Files of pairs do not name the version. Asked only of an accepted program that Python 3 could not run.
fn is_python2(code: &str) -> bool {
    let mut previous = "";
    tokens(code).any(|token| {
        let follows_print = std::mem::replace(&mut previous, token.text) == "print";
        let starts_value = token
            .text
            .starts_with(|next: char| next.is_alphanumeric() || "\"'[-".contains(next));
        (follows_print && starts_value) || matches!(token.text, "raw_input" | "xrange")
    })
}
