//! Generates tests for a problem: inputs from its constraints, and answers from accepted programs.
//!
//! A wrong test is worse than none. So a problem gets none unless its statement is understood, its
//! real tests bear that reading out, and the accepted programs of several users agree.

mod hints;
mod search;
mod spread;
mod stop;
mod witnesses;

use bugsmith_codenet::is_from_contest;
use bugsmith_files::content_key;
use bugsmith_judge::Runner;
use bugsmith_messages::counted;
use bugsmith_records::IoTest;
use bugsmith_statement::StatementParts;
use bugsmith_testgen::{Description, Drawer, Wording};
use tracing::debug_span;

use self::stop::Stop;
use self::witnesses::Witnesses;
use crate::examined::ExaminedPair;
use crate::problem::PreparedProblem;
use crate::rules::Case;
use crate::test_sets::GeneratedTests;
use crate::{Error, Recipe, TestGeneration};

/// Generates the problem's tests, unless that is done already or the recipe has none.
pub(crate) fn ensure_tests(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    recipe: &Recipe,
) -> Result<(), Error> {
    let Some(settings) = &recipe.generate_tests else {
        return Ok(());
    };
    problem.generate_once(|| {
        let _span = debug_span!("generate", task_id = ?problem.row.task_id).entered();
        match generate(runner, problem, recipe, settings) {
            Ok(tests) => Ok(tests),
            Err(Stop::Obstacle(cause)) => Ok(GeneratedTests::none(cause)),
            Err(Stop::Error(error)) => Err(error),
        }
    })
}

/// Does the same ahead of the problem's pairs, if any of them will be run.
pub(crate) fn prepare_tests(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    recipe: &Recipe,
) -> Result<(), Error> {
    if suspects(problem, recipe, 1)?.is_empty() {
        return Ok(());
    }
    ensure_tests(runner, problem, recipe)
}

fn generate(
    runner: &mut Runner,
    problem: &PreparedProblem<'_>,
    recipe: &Recipe,
    settings: &TestGeneration,
) -> Result<GeneratedTests, Stop> {
    let real_tests = &problem.real_tests()?.list;
    let description = describe(&problem.statement.parts, real_tests)?;

    let witnesses = Witnesses::find(runner, problem, &description)?;
    if witnesses.count() < settings.min_users.max(1) {
        return Err(Stop::Obstacle(format!(
            "{} an accepted program that can give answers, and {} must agree",
            counted(witnesses.count(), "user has", "users have"),
            settings.min_users
        )));
    }

    let suspects = suspects(problem, recipe, search::MAX_SUSPECTS)?;
    let hints = hints::gather(witnesses.programs().chain(&suspects), real_tests);
    let mut drawer = Drawer::new(&description, &hints, seed(problem, settings));

    let spread = spread::choose(runner, &witnesses, &mut drawer)?;
    let finds = search::expose(runner, &witnesses, &suspects, &mut drawer, &spread)?;
    let mut examples = [spread.kept, finds].concat();
    if examples.is_empty() {
        let cause = "the real tests hold every input that accepted programs answer quickly";
        return Err(Stop::Obstacle(cause.to_owned()));
    }

    // A reviewer is shown the first test that fails, which should be a small one. And a program
    // that is wrong on it need not be waited for on a large one.
    examples.sort_by_key(|example| example.input.len());
    let mut tests = Vec::new();
    for (index, example) in examples.into_iter().enumerate() {
        tests.push(IoTest::generated(index + 1, example.input, example.output));
    }
    Ok(GeneratedTests::new(
        tests,
        witnesses.programs().cloned().collect(),
        problem.row.comparison,
    ))
}

/// Reads the statement, and holds the reading against every real test.
fn describe(parts: &StatementParts, real_tests: &[IoTest]) -> Result<Description, Stop> {
    let wording = Wording {
        formats: parts.input_formats.clone(),
        constraints: [&parts.constraints[..], &parts.input_remarks].concat(),
        story: parts.story.clone(),
    };
    let description =
        Description::read(&wording).map_err(|obstacle| Stop::Obstacle(obstacle.to_string()))?;

    for test in real_tests.iter().filter(|test| is_from_contest(&test.name)) {
        if let Err(violation) = description.check(&test.input) {
            let name = &test.name;
            return Err(Stop::Obstacle(format!(
                "as the statement is read here, {name} {violation}"
            )));
        }
    }
    Ok(description)
}

/// The programs that the tests should expose: the rejected ones of the first pairs that will be
/// run. Reviewers' decisions are left aside, so that they do not change the tests.
fn suspects(
    problem: &PreparedProblem<'_>,
    recipe: &Recipe,
    most: usize,
) -> Result<Vec<String>, Error> {
    let mut suspects = Vec::new();
    for pair in &problem.pairs {
        let examined = ExaminedPair::read(problem, pair, recipe)?;
        if examined.unreadable.is_some() {
            continue;
        }
        let cuts = examined.cuts_to_try(recipe);
        let will_run = |cut| {
            let case = Case {
                problem,
                pair,
                cut,
                recipe,
            };
            case.broken().next().is_none()
        };
        if cuts.iter().any(will_run) && !suspects.contains(&examined.cut.rejected.code) {
            suspects.push(examined.cut.rejected.code);
        }
        if suspects.len() >= most {
            break;
        }
    }
    Ok(suspects)
}

/// Each problem has a seed of its own, so that its tests do not depend on any other problem.
fn seed(problem: &PreparedProblem<'_>, settings: &TestGeneration) -> u64 {
    let key = content_key(&[&problem.row.task_id, &settings.seed.to_string()]);
    u64::from_str_radix(&key[..16], 16).unwrap_or_default()
}
