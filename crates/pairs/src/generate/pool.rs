//! Gathers the inputs from which tests are chosen, guided by the lead's answers.

use std::collections::{HashMap, HashSet};

use bugsmith_judge::{Reply, Runner};
use bugsmith_syntax::{TokenKind, tokens};
use bugsmith_testgen::Drawer;

use super::borders;
use super::witnesses::Witnesses;
use crate::Error;

/// So many inputs have values of any size, so many have powers, and so many more are small. Large
/// values cost many times as much, and a bug that needs them needs few tries.
const DRAWN: usize = 32;
const DRAWN_WITH_POWERS: usize = 10;
const DRAWN_SMALL: usize = 48;
/// So many numbers of the lowest and of the highest input are each moved to the other end.
const CORNERS: usize = 3;
/// If the lead cannot afford more than one input in so many, large values are not pursued.
const INPUTS_PER_COSTLY: usize = 8;
/// So many of the statement's numbers are tried, each with its two neighbours.
const NAMED_NUMBERS: usize = 16;
/// While one answer has most inputs, there are up to so many rounds of inputs near the others.
const BALANCING_ROUNDS: usize = 3;
const INPUTS_PER_BALANCING_ROUND: usize = 48;
/// So many numbers of the highest input are each taken through their range, in so many steps.
const SWEEPS: usize = 2;
const STEPS_PER_SWEEP: i128 = 100;
/// The witnesses hear no more than so many inputs with one answer, or twice as many near misses.
const HEARD_PER_ANSWER: usize = 50;

/// Inputs with the lead's replies.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) inputs: Vec<String>,
    pub(super) replies: Vec<Reply>,
    /// Those that lie at a border between two answers, or have a number that the statement names.
    pub(super) notable: HashSet<String>,
    /// Those that differ little from one with a rare answer.
    pub(super) near_rare: HashSet<String>,
}

impl Pool {
    pub(super) fn gather(
        runner: &mut Runner,
        witnesses: &Witnesses<'_>,
        drawer: &mut Drawer<'_>,
        named_numbers: &[i128],
    ) -> Result<Self, Error> {
        let mut pool = Self::default();
        let mut inputs: Vec<String> = drawer.take(2).collect();
        for &number in named_numbers.iter().take(NAMED_NUMBERS) {
            for neighbour in [number, number - 1, number + 1] {
                if let Some(input) = drawer.with_number(neighbour) {
                    if neighbour == number {
                        pool.notable.insert(input.clone());
                    }
                    inputs.push(input);
                }
            }
        }
        let has_slow_steps = witnesses.programs().any(|code| has_slow_steps(code));
        inputs.extend(drawer.take(if has_slow_steps { DRAWN / 4 } else { DRAWN }));
        pool.add(runner, witnesses, inputs)?;

        let costly = pool
            .replies
            .iter()
            .filter(|reply| **reply == Reply::TooCostly)
            .count();
        let affords_large = !has_slow_steps && costly * INPUTS_PER_COSTLY <= pool.replies.len();
        let mut inputs = Vec::new();
        if affords_large {
            for extreme in pool.inputs.iter().take(2) {
                inputs.extend(other_corners(drawer, extreme));
            }
            inputs.extend((0..DRAWN_WITH_POWERS).filter_map(|_| drawer.with_powers()));
        }
        drawer.keep_small();
        inputs.extend(drawer.take(DRAWN_SMALL));
        pool.add(runner, witnesses, inputs)?;
        pool.balance(runner, witnesses, drawer)?;

        if affords_large {
            let at_borders = borders::find(runner, witnesses, drawer, &pool.answered())?;
            pool.notable.extend(at_borders.iter().cloned());
            pool.add(runner, witnesses, at_borders)?;
        }
        Ok(pool)
    }

    fn add(
        &mut self,
        runner: &mut Runner,
        witnesses: &Witnesses<'_>,
        mut inputs: Vec<String>,
    ) -> Result<(), Error> {
        let mut known: HashSet<String> = self.inputs.iter().cloned().collect();
        inputs.retain(|input| known.insert(input.clone()));
        if inputs.is_empty() {
            return Ok(());
        }
        let replies = witnesses.ask_lead(runner, &inputs)?;
        for (input, reply) in inputs.into_iter().zip(replies) {
            let alike = self.replies.iter().filter(|other| **other == reply).count();
            let is_near_miss = self.near_rare.contains(&input) && alike < 2 * HEARD_PER_ANSWER;
            if alike < HEARD_PER_ANSWER || is_near_miss || self.notable.contains(&input) {
                self.inputs.push(input);
                self.replies.push(reply);
            }
        }
        Ok(())
    }

    /// Each input to which the lead has an answer, with that.
    fn answered(&self) -> Vec<(&str, &str)> {
        let mut answered = Vec::new();
        for (input, reply) in self.inputs.iter().zip(&self.replies) {
            if let Reply::Printed(answer) = reply {
                answered.push((input.as_str(), answer.as_str()));
            }
        }
        answered
    }

    /// The inputs that lack the commonest answer, if they are under a third of all.
    fn rare_inputs(&self) -> Option<Vec<String>> {
        let answered = self.answered();
        let mut counts = HashMap::<&str, usize>::new();
        for (_, answer) in &answered {
            *counts.entry(answer).or_default() += 1;
        }
        let (commonest, _) = counts
            .into_iter()
            .find(|&(_, count)| count * 3 > answered.len() * 2)?;
        let rare = answered.iter().filter(|(_, answer)| *answer != commonest);
        Some(rare.map(|(input, _)| (*input).to_owned()).collect())
    }

    /// Near an input with a rare answer lie others with one.
    fn balance(
        &mut self,
        runner: &mut Runner,
        witnesses: &Witnesses<'_>,
        drawer: &mut Drawer<'_>,
    ) -> Result<(), Error> {
        if self.rare_inputs().is_some()
            && let Some(highest) = self.inputs.get(1)
        {
            let swept = sweep(drawer, highest);
            self.add(runner, witnesses, swept)?;
        }
        for _ in 0..BALANCING_ROUNDS {
            let Some(rare) = self.rare_inputs() else {
                break;
            };
            let mut inputs = Vec::new();
            for input in rare.iter().rev().cycle().take(INPUTS_PER_BALANCING_ROUND) {
                inputs.extend(drawer.near(input));
            }
            self.near_rare.extend(inputs.iter().cloned());
            inputs.extend(drawer.take(INPUTS_PER_BALANCING_ROUND));
            self.add(runner, witnesses, inputs)?;
        }
        Ok(())
    }
}

/// A factorial, or a power with a variable for its exponent, is one step however long it takes.
fn has_slow_steps(code: &str) -> bool {
    let mut previous = "";
    for token in tokens(code) {
        if token.text == "factorial" || (previous == "**" && token.kind == TokenKind::Name) {
            return true;
        }
        previous = token.text;
    }
    false
}

/// The lowest or the highest input, with one of its numbers at the other end.
fn other_corners(drawer: &mut Drawer<'_>, extreme: &str) -> Vec<String> {
    let mut inputs = Vec::new();
    for slide in drawer.slides(extreme, CORNERS) {
        let (low, high) = slide.range.clone().into_inner();
        inputs.extend([low, high].into_iter().filter_map(|end| slide.at(end)));
    }
    inputs
}

/// The rare answers that need the highest values are the hardest to hit by chance.
fn sweep(drawer: &mut Drawer<'_>, highest: &str) -> Vec<String> {
    let mut inputs = Vec::new();
    for slide in drawer.slides(highest, SWEEPS) {
        let (low, high) = slide.range.clone().into_inner();
        if high - low <= STEPS_PER_SWEEP {
            inputs.extend((low..=high).filter_map(|number| slide.at(number)));
        }
    }
    inputs
}
