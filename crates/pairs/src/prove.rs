//! The rules that need a run.

use bugsmith_judge::{Finding, Job, Outcome, PrefixProbe, Runner, Suite};
use bugsmith_records::{Cut, Failure, Liveness, Reason, Verdict};
use bugsmith_syntax::{Syntax, tokens};
use tracing::debug_span;

use crate::align::{self, Alignment};
use crate::cut::{CutPair, as_lines_after_docstring};
use crate::problem::{PreparedProblem, Wanted};
use crate::{Error, Recipe};

const MAX_COMPARED_PROGRAMS: usize = 20;

/// The reasons that only a run can give, in the order in which they apply.
pub(crate) const REASONS: [Reason; 14] = [
    Reason::SyntaxError,
    Reason::Unrepeatable,
    Reason::TooCloseToCall,
    Reason::UndefinedBehaviour,
    Reason::AcceptedFails,
    Reason::Outvoted,
    Reason::Disputed,
    Reason::RejectedPasses,
    Reason::SpliceSyntaxError,
    Reason::SplicePasses,
    Reason::MisalignedCut,
    Reason::MisalignedNames,
    Reason::PrefixIsSolution,
    Reason::OneAnswer,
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
            Finding::Undefined(failure) => {
                let cause = failure.message.as_deref().unwrap_or_default();
                (Reason::UndefinedBehaviour, format!("{program} {cause}"))
            }
            Finding::Sure(_) | Finding::TooClose => {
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
    let accepted =
        debug_span!("accepted").in_scope(|| compile(runner, problem, &cut.accepted.code))?;
    if !accepted.passed() {
        return Ok(Proof::fails(python2_or(Reason::SyntaxError, cut), accepted));
    }
    let rejected =
        debug_span!("rejected").in_scope(|| compile(runner, problem, &cut.rejected.code))?;
    if !rejected.passed() {
        return Ok(Proof::fails(python2_or(Reason::SyntaxError, cut), rejected));
    }

    run_tests(runner, problem, cut, recipe)
}

/// Finds out whether a proved pair's buggy prefix is dead.
pub(crate) fn probe(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    cut: &CutPair,
) -> Result<Vec<Liveness>, Error> {
    let probe = PrefixProbe::of_pair(problem.runnable_tests()?, problem.time_limit());
    let clean = problem.with_docstring(&cut.accepted.code);
    let buggy = problem.with_docstring(&cut.splice());
    let suffix_bytes = cut.accepted.suffix().len();
    probe.probe(runner, &clean, &buggy, &[Cut { suffix_bytes }])
}

fn compile(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    code: &str,
) -> Result<Outcome, Error> {
    let _span = debug_span!("compile_check").entered();
    let language = problem.language;
    // Another language's compiler is slow, so it gets the very program that is run next.
    let program = if language.is_python() {
        code
    } else {
        &problem.with_docstring(code)
    };
    runner.run(Job::new(
        program,
        &Suite::compile_only().in_language(language),
    ))
}

fn run_tests(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    cut: &CutPair,
    recipe: &Recipe,
) -> Result<Proof, Error> {
    let finding = debug_span!("accepted")
        .in_scope(|| problem.judge(runner, &cut.accepted.code, Wanted::Right))?;
    let Finding::Sure(accepted) = finding else {
        return Ok(Proof::undecided("the accepted program", &finding));
    };
    let dispute = problem.dispute();
    let fails_generated_test = accepted.failure.is_of_generated_test();
    if fails_generated_test && dispute.is_none() && recipe.applies(Reason::Outvoted) {
        return Ok(Proof::fails(Reason::Outvoted, accepted));
    }
    if let Some(dispute) = dispute
        && (accepted.passed() || fails_generated_test)
    {
        return Ok(Proof::Undecided {
            reason: Reason::Disputed,
            cause: Some(dispute.clone()),
        });
    }
    if !accepted.passed() {
        let reason = python2_or(Reason::AcceptedFails, cut);
        return Ok(Proof::fails(reason, accepted));
    }

    if recipe.without_statements
        && let Some(other) = other_accepted_answer(runner, problem)?
    {
        return Ok(Proof::Undecided {
            reason: Reason::SeveralAnswers,
            cause: Some(other),
        });
    }

    let finding = debug_span!("rejected")
        .in_scope(|| problem.judge(runner, &cut.rejected.code, Wanted::Wrong))?;
    let Finding::Sure(rejected) = finding else {
        return Ok(Proof::undecided("the rejected program", &finding));
    };
    problem.count_known_wrong(&cut.rejected.code, &rejected);
    if rejected.passed() {
        return Ok(Proof::fails(Reason::RejectedPasses, rejected));
    }

    let mut proof = Proof::Holds(rejected.clone());
    if recipe.task.is_completion() {
        proof = prove_cut(runner, problem, cut, recipe, &rejected)?;
    }
    match proof {
        Proof::Holds(outcome)
            if recipe.applies(Reason::OneAnswer) && problem.is_solved_by_a_constant()? =>
        {
            Ok(Proof::fails(Reason::OneAnswer, outcome))
        }
        proof => Ok(proof),
    }
}

/// A test to which an accepted program gives another answer. Without a statement, only that shows a
/// problem with several right ones.
fn other_accepted_answer(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
) -> Result<Option<Failure>, Error> {
    let _span = debug_span!("other_accepted").entered();
    for pair in problem.pairs.iter().take(MAX_COMPARED_PROGRAMS) {
        let Ok(text) = problem.corpus.text(pair.accepted.program)? else {
            continue;
        };
        let code = as_lines_after_docstring(problem.language, &text);
        if let Finding::Sure(outcome) = problem.judge(runner, &code, Wanted::Right)?
            && outcome.verdict == Verdict::Fail
        {
            return Ok(Some(outcome.failure));
        }
    }
    Ok(None)
}

/// Whether the bug for which the `rejected` program fails is in its prefix, and leaves work to do.
fn prove_cut(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    cut: &CutPair,
    recipe: &Recipe,
    rejected: &Outcome,
) -> Result<Proof, Error> {
    let finding =
        debug_span!("splice").in_scope(|| problem.judge(runner, &cut.splice(), Wanted::Wrong))?;
    let Finding::Sure(splice) = finding else {
        return Ok(Proof::undecided("the splice", &finding));
    };
    if splice.passed() {
        return Ok(Proof::fails(Reason::SplicePasses, splice));
    }
    if splice.verdict == Verdict::SyntaxError {
        return Ok(Proof::fails(Reason::SpliceSyntaxError, splice));
    }

    if let Some(flaw) = flaw_behind(runner, problem, cut, &splice, rejected)? {
        return Ok(Proof::fails(flaw, splice));
    }

    // A prefix that needs more steps than the whole program may take is a loop that was cut off
    // from its exit. So only a sure pass counts.
    let closing = cut.language.closing_brackets(cut.accepted.prefix());
    let reason = if closing.is_empty() || !cut.language.is_python() {
        Reason::PrefixIsSolution
    } else {
        Reason::OnlyClosing
    };
    if recipe.applies(reason) {
        let closed = format!("{}{closing}", cut.accepted.prefix());
        let finding = debug_span!("clean_prefix")
            .in_scope(|| problem.judge(runner, &closed, Wanted::Right))?;
        if let Finding::Sure(prefix) = finding
            && prefix.passed()
        {
            return Ok(Proof::fails(reason, prefix));
        }
    }
    Ok(Proof::Holds(splice))
}

/// Why the splice fails as it does, if that is not for the bug in its prefix.
///
/// The failure comes from the bug if it stays the same once the halves are made to fit.
fn flaw_behind(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    cut: &CutPair,
    splice: &Outcome,
    rejected: &Outcome,
) -> Result<Option<Reason>, Error> {
    let message = splice.failure.message.as_deref().unwrap_or_default();
    if align::lacks_foreign_name(cut.language, message, &cut.rejected.code) {
        return Ok(Some(Reason::MisalignedNames));
    }
    if cut.is_aligned {
        return Ok(None);
    }
    let Some(mended) = Alignment::of(cut).and_then(|alignment| alignment.mend()) else {
        return Ok(None);
    };

    let finding = debug_span!("aligned_splice")
        .in_scope(|| problem.judge(runner, &mended.cut.splice(), Wanted::Wrong))?;
    let for_the_bug = match &finding {
        Finding::Sure(outcome) if outcome.verdict != Verdict::SyntaxError => outcome,
        _ => rejected,
    };
    let is_same = splice.verdict == for_the_bug.verdict && splice.failure == for_the_bug.failure;
    Ok((!is_same).then_some(mended.flaw))
}

/// Files of pairs do not name the version of Python. So where Python 3 cannot run a pair, its
/// accepted program is searched for signs of Python 2, which is then the better reason.
fn python2_or(otherwise: Reason, cut: &CutPair) -> Reason {
    if cut.language.is_python() && looks_like_python2(&cut.accepted.code) {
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
