//! Generates the tests of a problem whose accepted programs vote on each answer.

use std::collections::{HashMap, HashSet};

use bugsmith_judge::Runner;
use bugsmith_testgen::{Drawer, Promise, Size};

use super::hearing::Hearing;
use super::pool::Pool;
use super::search;
use super::spread::{Spread, rare_answers_first};
use super::stop::Stop;
use super::vote::promises_an_answer;
use super::witnesses::{Example, Witnesses};
use crate::Error;

/// So many tests are kept for their borders and named numbers, and so many for their answers.
const NOTABLE: usize = 24;
const SPREAD: usize = 30;
/// The commonest answer has no more tests than all others together, or else so many.
const COMMONEST: usize = 16;
/// A program that is slow on every input must pass them all too, and so must its prefixes.
const TESTS_BESIDE_SLOW_PROGRAM: usize = 12;
/// It gets more if it is the only check on a single user's answers.
const TESTS_CHECKED_BY_SLOW_PROGRAM: usize = 24;
/// Failures on more than one input in so many are no accident. Without a promise, they show that
/// the statement has been misread.
const INPUTS_PER_REFUSAL: usize = 8;
/// 100,000 values of one digit fit in the first.
const LARGE_INPUTS: [(Size, usize); 2] = [(Size::LongLists, 250_000), (Size::WideValues, 30_000)];
/// An input on which a witness needs more is made smaller by this factor, once.
const LARGE_STEPS: u64 = 2_000_000;
const SHRINKING: usize = 10;
/// A problem with a real test of more steps has a large one already.
const STEPS_OF_LARGE_TEST: u64 = 500_000;

/// What a problem's tests are made from.
pub(super) struct Material<'a> {
    pub(super) witnesses: &'a Witnesses<'a>,
    pub(super) promises: &'a [Promise],
    pub(super) suspects: &'a [String],
    pub(super) named_numbers: &'a [i128],
}

/// Returns the examples that become tests. What the witnesses differ on is left in the `hearing`.
pub(super) fn examples(
    runner: &mut Runner,
    material: &Material<'_>,
    drawer: &mut Drawer<'_>,
    hearing: &mut Hearing<'_>,
) -> Result<Vec<Example>, Stop> {
    let witnesses = material.witnesses;
    let limits = witnesses.small_limits();
    let pool = Pool::gather(runner, witnesses, drawer, material.named_numbers)?;
    let mut settled = hearing.hear(runner, pool.inputs, pool.replies, limits)?;
    check_refusals(material, hearing)?;
    // Of the inputs with a common answer, the near misses tell most, and so get every other turn.
    let mut turns = [0, 0];
    settled.sort_by_cached_key(|example| {
        let turn = &mut turns[usize::from(pool.near_rare.contains(&example.input))];
        *turn += 1;
        *turn
    });
    let mut spread = choose(settled, &pool.notable);
    let most = match witnesses.users() {
        _ if witnesses.slow.is_empty() => usize::MAX,
        1 => TESTS_CHECKED_BY_SLOW_PROGRAM,
        _ => TESTS_BESIDE_SLOW_PROGRAM,
    };
    if spread.kept.len() > most {
        spread.kept = rare_answers_first(spread.kept);
        spread.left_over.extend(spread.kept.drain(most..));
    }
    for example in &spread.kept {
        drawer.add_example(&example.input);
    }

    let found = search::expose(
        runner,
        &hearing.trusted(),
        material.suspects,
        drawer,
        &spread,
    )?;
    let mut examples = spread.kept;
    examples.extend(hearing.hear_new(runner, found.inputs(), limits)?);
    // A slow program that passes so far could not be called right on these.
    let is_speed_tested = witnesses
        .all
        .iter()
        .any(|witness| witness.steps > STEPS_OF_LARGE_TEST);
    if witnesses.slow.is_empty() && !is_speed_tested {
        add_large(runner, witnesses, drawer, hearing, &mut examples)?;
    }
    examples.extend(hearing.defeats());

    let mut inputs = HashSet::new();
    examples.retain(|example| inputs.insert(example.input.clone()));
    Ok(examples)
}

fn check_refusals(material: &Material<'_>, hearing: &Hearing<'_>) -> Result<(), Stop> {
    let Hearing { heard, refused, .. } = *hearing;
    if material.promises.is_empty() && refused * INPUTS_PER_REFUSAL > heard {
        let cause = format!("accepted programs fail on {refused} of {heard} inputs");
        return Err(Stop::Obstacle(cause));
    }
    // A program that answers nearly everything says nothing of where an answer exists.
    if promises_an_answer(material.promises)
        && (refused * INPUTS_PER_REFUSAL < heard || material.witnesses.users() < 2)
    {
        let sentence = material.promises.iter().map(|one| one.sentence.as_str());
        let sentences = Vec::from_iter(sentence).join(" ");
        return Err(Stop::Obstacle(format!(
            "the accepted programs cannot check this promise: {sentences}"
        )));
    }
    Ok(())
}

/// Parts the examples into tests and the rest.
fn choose(examples: Vec<Example>, notable: &HashSet<String>) -> Spread {
    let (notable, others): (Vec<Example>, Vec<Example>) = examples
        .into_iter()
        .partition(|example| notable.contains(&example.input));
    let mut kept = rare_answers_first(notable);
    let mut left_over = kept.split_off(NOTABLE.min(kept.len()));
    let mut others = rare_answers_first(others);
    left_over.extend(others.split_off(SPREAD.min(others.len())));
    kept.extend(others);

    let mut counts = HashMap::<String, usize>::new();
    for example in &kept {
        *counts.entry(example.output.clone()).or_default() += 1;
    }
    let commonest = counts.values().copied().max().unwrap_or(0);
    let most = COMMONEST.max(kept.len() - commonest);
    counts.clear();
    left_over.extend(kept.extract_if(.., |example| {
        let count = counts.entry(example.output.clone()).or_default();
        *count += 1;
        *count > most
    }));
    Spread { kept, left_over }
}

fn add_large(
    runner: &mut Runner,
    witnesses: &Witnesses<'_>,
    drawer: &mut Drawer<'_>,
    hearing: &mut Hearing<'_>,
    examples: &mut Vec<Example>,
) -> Result<(), Error> {
    let real_tests = &witnesses.problem.real_tests()?.list;
    let limits = witnesses
        .problem
        .time_limit()
        .for_large_replies(LARGE_STEPS);
    for (size, bytes) in LARGE_INPUTS {
        for bytes in [bytes, bytes / SHRINKING] {
            let Some(input) = drawer.largest(size, bytes) else {
                break;
            };
            if examples.iter().any(|it| it.input == input)
                || real_tests.iter().any(|it| it.input == input)
            {
                break;
            }
            let can_shrink = input.len() > bytes / SHRINKING;
            let heard = hearing.hear_new(runner, vec![input], limits)?;
            let is_done = !heard.is_empty() || !can_shrink;
            examples.extend(heard);
            if is_done {
                break;
            }
        }
    }
    Ok(())
}
