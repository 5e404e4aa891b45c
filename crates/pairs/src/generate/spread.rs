//! Chooses the tests that are meant for programs that nobody has written yet, where all witnesses
//! must agree. That is the way of the first revision.

use std::collections::HashMap;

use bugsmith_judge::{Reply, Runner};
use bugsmith_testgen::Drawer;

use super::stop::Stop;
use super::witnesses::{Example, Testimony, Witnesses, answered};

/// So many inputs are drawn, and so many of them are kept.
const DRAWN: usize = 64;
const KEPT: usize = 30;
/// So many inputs with one answer are taken before other answers have their turn.
const TURN: usize = 3;
/// One accepted program may be wrong in a corner. Disputes on more than one input in so many are
/// taken to show that the inputs are invalid, or that several answers are right.
const INPUTS_PER_DISPUTE: usize = 8;

pub(super) struct Spread {
    pub(super) kept: Vec<Example>,
    /// The search takes its first inputs from these.
    pub(super) left_over: Vec<Example>,
}

pub(super) fn choose(
    runner: &mut Runner,
    witnesses: &Witnesses<'_>,
    drawer: &mut Drawer<'_>,
) -> Result<Spread, Stop> {
    let inputs: Vec<String> = drawer.take(DRAWN).collect();
    let replies = witnesses.ask_lead(runner, &inputs)?;
    let failures = replies
        .iter()
        .filter(|reply| **reply == Reply::Fails)
        .count();
    if failures * INPUTS_PER_DISPUTE > inputs.len() {
        let drawn = inputs.len();
        return Err(Stop::Obstacle(format!(
            "an accepted program fails on {failures} of {drawn} inputs"
        )));
    }

    let mut examples = rare_answers_first(answered(inputs, replies));
    let left_over = examples.split_off(KEPT.min(examples.len()));
    let testimonies = witnesses.check(runner, &examples)?;
    let disputes = testimonies
        .iter()
        .filter(|&&one| one == Testimony::Disputed)
        .count();
    if disputes * INPUTS_PER_DISPUTE > examples.len() {
        let checked = examples.len();
        return Err(Stop::Obstacle(format!(
            "accepted programs disagree on {disputes} of {checked} inputs"
        )));
    }

    let mut kept = Vec::new();
    for (example, testimony) in examples.into_iter().zip(testimonies) {
        if testimony == Testimony::Agreed {
            // Near an input with a rare answer lie others with it, and the border between them.
            drawer.add_example(&example.input);
            kept.push(example);
        }
    }
    Ok(Spread { kept, left_over })
}

/// Most inputs of a problem may have the answer "No", and would tell few programs apart.
pub(super) fn rare_answers_first(examples: Vec<Example>) -> Vec<Example> {
    let mut times_seen = HashMap::<String, usize>::new();
    let mut by_turn = Vec::new();
    for example in examples {
        let earlier = times_seen.entry(example.output.clone()).or_default();
        by_turn.push((*earlier / TURN, example));
        *earlier += 1;
    }
    by_turn.sort_by_key(|(turn, _)| *turn);
    by_turn.into_iter().map(|(_, example)| example).collect()
}
