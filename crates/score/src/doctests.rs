//! Keeps a project's doctests as they are, although they stand in a sample's own text.

use bugsmith_edits::Program;
use bugsmith_judge::{Error, KeyedProblem, Ruling, Runner, Trial};
use bugsmith_records::Language::Python;
use bugsmith_records::{Problem, Verdict};

const EXAMPLE: &str = ">>>";

/// Runs a `sample` with the docstrings of its reference, if it has changed or lost an example.
/// Otherwise it could pass by changing what is expected, or fail for leaving out a docstring.
pub(crate) fn run_with_original_doctests(
    runner: &mut Runner,
    trial: &Trial<'_>,
    problem: KeyedProblem<'_>,
    sample: &str,
) -> Result<Ruling, Error> {
    let ruling = trial.run_sample(runner, problem, sample)?;
    // Writing a program out again could mend its indentation.
    if ruling.verdict == Verdict::SyntaxError || !may_differ_in_doctests(problem.problem, sample) {
        return Ok(ruling);
    }
    let rest = trial.rest_of_file(problem.problem)?;
    match with_doctests(&problem.problem.reference(), &rest, sample) {
        Some(program) => trial.run_sample(runner, problem, &program),
        None => Ok(ruling),
    }
}

fn may_differ_in_doctests(problem: &Problem, sample: &str) -> bool {
    let after_prompt = sample.strip_prefix(problem.prompt.trim_end());
    problem.tests.in_project().is_some()
        && problem.prompt.contains(EXAMPLE)
        && after_prompt.is_none_or(|code| code.contains(EXAMPLE))
}

/// It is `None` if the `sample` has just those of the `reference`, apart from the `rest` of the file.
fn with_doctests(reference: &str, rest: &str, sample: &str) -> Option<String> {
    let own = Program::read(Python, sample).before(&Program::read(Python, rest));
    let (reference, sample) = (
        Program::read(Python, reference),
        Program::read(Python, own.unwrap_or(sample)),
    );
    if doctests(&sample) == doctests(&reference) {
        return None;
    }
    let edits = reference.edits_to(&sample);
    Some(reference.with_edits(&Vec::from_iter(&edits)))
}

fn doctests<'a>(program: &Program<'a>) -> Vec<&'a str> {
    let mut docstrings = program.docstrings.clone();
    docstrings.retain(|text| text.contains(EXAMPLE));
    docstrings
}
