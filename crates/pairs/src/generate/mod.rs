//! Generates tests for a problem: inputs from its constraints, and answers from accepted programs.
//!
//! A wrong test is worse than none. So a problem gets none unless its statement is understood, and
//! its real tests bear that reading out. `voted` takes it from there: `pool` and `borders` gather
//! inputs, a `hearing` has the `witnesses` `vote` on them, and `search` aims at rejected programs.

mod borders;
mod doubts;
mod hearing;
mod hints;
mod pool;
mod search;
mod spread;
mod stop;
mod vote;
mod voted;
mod witnesses;

use bugsmith_codenet::is_from_contest;
use bugsmith_files::content_key;
use bugsmith_judge::{Finding, Runner};
use bugsmith_messages::counted;
use bugsmith_records::{Choice, Failure, IoTest, Revision, test_key};
use bugsmith_statement::StatementParts;
use bugsmith_testgen::{Description, Drawer, Wording};
use tracing::debug_span;

use self::hearing::Hearing;
use self::stop::Stop;
use self::voted::Material;
use self::witnesses::{Example, Witnesses};
use crate::examined::ExaminedPair;
use crate::problem::{PreparedProblem, Wanted};
use crate::rules::Case;
use crate::test_sets::{GeneratedTests, TestSet};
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
    let description = describe(&problem.statement.parts, real_tests, recipe.revision)?;

    let witnesses = Witnesses::find(runner, problem, &description, recipe.revision)?;
    if witnesses.users() < settings.min_users.max(1) {
        return Err(Stop::Obstacle(format!(
            "{} an accepted program that can give answers, and {} must agree",
            counted(witnesses.users(), "user has", "users have"),
            settings.min_users
        )));
    }

    let suspects = suspects(problem, recipe, search::MAX_SUSPECTS)?;
    let of_witnesses = witnesses
        .all
        .iter()
        .map(|it| (it.language, it.code.as_str()));
    let of_suspects = suspects
        .iter()
        .map(|code| (problem.language, code.as_str()));
    let hints = hints::gather(of_witnesses.chain(of_suspects), real_tests);
    let mut drawer = Drawer::new(&description, &hints, seed(problem, settings));

    if recipe.revision.is_first() {
        let spread = spread::choose(runner, &witnesses, &mut drawer)?;
        let found = search::expose(runner, &witnesses, &suspects, &mut drawer, &spread)?;
        return as_tests([spread.kept, found.agreed].concat(), &witnesses);
    }

    let material = Material {
        witnesses: &witnesses,
        promises: description.promises(),
        suspects: &suspects,
        named_numbers: &hints::named_numbers(&problem.statement.parts.story),
    };
    let mut hearing = Hearing::new(&witnesses, material.promises);
    let examples = voted::examples(runner, &material, &mut drawer, &mut hearing)?;
    let trusted = hearing.trusted();
    if trusted.users() < settings.min_users && hearing.dispute.is_none() {
        let message = "too few accepted programs are never outvoted".to_owned();
        let defeat = hearing.defeats().into_iter().next();
        hearing.dispute = defeat.map(|example| vote::dispute(&example.input, message));
    }
    if hearing.dispute.is_some() {
        let cause = "accepted programs differ on an input, with no majority";
        return Ok(GeneratedTests {
            dispute: hearing.dispute,
            ..GeneratedTests::none(cause.to_owned())
        });
    }

    let mut generated = as_tests(examples, &trusted)?;
    generated.promises = material
        .promises
        .iter()
        .map(|one| one.sentence.clone())
        .collect();
    if recipe.revision.records_witnesses() {
        generated.votes = hearing.votes;
    }
    // A program may have been too slow to vote on an input on which another was outvoted.
    if trusted.all.len() < witnesses.all.len() {
        generated.known_right.clear();
    }
    generated.dispute = dispute_with_slow_program(runner, &trusted, &generated.tests)?;
    Ok(generated)
}

/// A program that was too slow to vote can be outvoted by two users, but not by one.
fn dispute_with_slow_program(
    runner: &mut Runner,
    witnesses: &Witnesses<'_>,
    tests: &TestSet,
) -> Result<Option<Failure>, Error> {
    let Some(suite) = tests.runnable.as_ref().filter(|_| witnesses.users() == 1) else {
        return Ok(None);
    };
    for (language, code) in &witnesses.slow {
        let finding = witnesses.problem.judge_on_generated_tests(
            runner,
            *language,
            code,
            Wanted::Right,
            suite,
        )?;
        if let Finding::Sure(outcome) = finding
            && !outcome.passed()
        {
            return Ok(Some(outcome.failure));
        }
    }
    Ok(None)
}

/// All the `witnesses` give the answers of the `examples`.
fn as_tests(mut examples: Vec<Example>, witnesses: &Witnesses<'_>) -> Result<GeneratedTests, Stop> {
    if examples.is_empty() {
        let cause = "the real tests hold every input that accepted programs answer quickly";
        return Err(Stop::Obstacle(cause.to_owned()));
    }

    // A reviewer is shown the first test that fails, which should be a small one. And a program
    // that is wrong on it need not be waited for on a large one.
    examples.sort_by_key(|example| example.input.len());
    let problem = witnesses.problem;
    let mut tests = Vec::new();
    let mut excluded = Vec::new();
    let mut keys = Vec::new();
    // An excluded test keeps its number, so that the others keep their names.
    for (index, example) in examples.into_iter().enumerate() {
        let test = IoTest::generated(index + 1, example.input, example.output);
        let key = test_key(&problem.row.task_id, &test.input);
        if problem.decisions.choice(&key) == Some(Choice::Exclude) {
            excluded.push(test);
        } else {
            tests.push(test);
        }
        keys.push(key);
    }
    Ok(GeneratedTests {
        tests: TestSet::new(tests, problem.row.comparison),
        excluded,
        keys,
        users: witnesses.users(),
        known_right: witnesses.programs().cloned().collect(),
        ..GeneratedTests::default()
    })
}

/// Reads the statement, and holds the reading against every real test.
fn describe(
    parts: &StatementParts,
    real_tests: &[IoTest],
    revision: Revision,
) -> Result<Description, Stop> {
    let wording = Wording {
        formats: parts.input_formats.clone(),
        constraints: [&parts.constraints[..], &parts.input_remarks].concat(),
        story: parts.story.clone(),
    };
    let read = if revision.is_first() {
        Description::read_plain(&wording)
    } else {
        Description::read(&wording)
    };
    let description = read.map_err(|obstacle| Stop::Obstacle(obstacle.to_string()))?;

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
