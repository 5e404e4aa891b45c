//! Searches for inputs on which the wrong programs that pass every test so far go wrong.

use bugsmith_judge::{Finding, Reply, Runner};
use bugsmith_testgen::Drawer;

use super::spread::Spread;
use super::witnesses::{Example, Testimony, Witnesses, answered, inputs_of};
use crate::Error;
use crate::problem::Wanted;

/// The search is aimed at so many programs. A problem with more has the same bugs many times.
pub(super) const MAX_SUSPECTS: usize = 64;
/// So many tests are added at most.
const MAX_FINDS: usize = 20;
const ROUNDS: usize = 6;
/// Large values cost many times as much as small ones, and a bug that needs them needs few tries.
const ROUNDS_OF_ANY_SIZE: usize = 1;
const INPUTS_PER_ROUND: usize = 64;
/// So many of the inputs that expose a program in one round are shown to all witnesses.
const CHECKED_PER_ROUND: usize = 4;

#[derive(Default)]
pub(super) struct Found {
    /// Each exposes a suspect, and all witnesses agree on it.
    pub(super) agreed: Vec<Example>,
    /// These seemed to expose one too, but the witnesses differ on them.
    disputed: Vec<String>,
}

impl Found {
    pub(super) fn inputs(mut self) -> Vec<String> {
        self.disputed.truncate(MAX_FINDS);
        [inputs_of(&self.agreed), self.disputed].concat()
    }
}

/// Finds an example for each suspect that the spread does not expose, where it can.
pub(super) fn expose(
    runner: &mut Runner,
    witnesses: &Witnesses<'_>,
    suspects: &[String],
    drawer: &mut Drawer<'_>,
    spread: &Spread,
) -> Result<Found, Error> {
    let mut search = Search {
        runner,
        witnesses,
        found: Found::default(),
    };
    let mut hidden = Vec::new();
    for suspect in suspects {
        if search.passes_real_tests(suspect)?
            && search
                .exposing(suspect, &spread.kept)?
                .is_some_and(|found| found.is_empty())
        {
            hidden.push(suspect.as_str());
        }
    }

    hidden = search.try_on(&spread.left_over, hidden)?;
    for round in 0..ROUNDS {
        if round == ROUNDS_OF_ANY_SIZE {
            drawer.keep_small();
        }
        if hidden.is_empty() || search.found.agreed.len() >= MAX_FINDS {
            break;
        }
        let inputs: Vec<String> = drawer.take(INPUTS_PER_ROUND).collect();
        let is_last_round = inputs.len() < INPUTS_PER_ROUND;
        let replies = witnesses.ask_lead(search.runner, &inputs)?;
        hidden = search.try_on(&answered(inputs, replies), hidden)?;
        if is_last_round {
            break;
        }
    }
    Ok(search.found)
}

struct Search<'a> {
    runner: &'a mut Runner,
    witnesses: &'a Witnesses<'a>,
    found: Found,
}

impl Search<'_> {
    fn passes_real_tests(&mut self, suspect: &str) -> Result<bool, Error> {
        let problem = self.witnesses.problem;
        let finding =
            problem.judge_on_real_tests(self.runner, problem.language, suspect, Wanted::Wrong)?;
        Ok(matches!(finding, Finding::Sure(outcome) if outcome.passed()))
    }

    /// Tries the examples on the suspects, and returns those that are still hidden.
    fn try_on<'s>(
        &mut self,
        examples: &[Example],
        suspects: Vec<&'s str>,
    ) -> Result<Vec<&'s str>, Error> {
        let mut hidden = Vec::new();
        for suspect in suspects {
            if let Some(exposing) = self.exposing(suspect, examples)?
                && !self.keep_one(exposing)?
            {
                hidden.push(suspect);
            }
        }
        Ok(hidden)
    }

    /// The examples that `suspect` gets wrong. It is `None` for a program that is too costly on
    /// every one, which is then left to the full limits of the tests that are kept.
    fn exposing(
        &mut self,
        suspect: &str,
        examples: &[Example],
    ) -> Result<Option<Vec<Example>>, Error> {
        let replies = self
            .witnesses
            .replies(self.runner, suspect, &inputs_of(examples))?;
        if !replies.is_empty() && replies.iter().all(|reply| *reply == Reply::TooCostly) {
            return Ok(None);
        }

        let mut exposing = Vec::new();
        for (example, reply) in examples.iter().zip(&replies) {
            if self.witnesses.is_wrong(reply, example) {
                exposing.push(example.clone());
            }
        }
        Ok(Some(exposing))
    }

    /// Keeps the shortest that all witnesses agree on, and returns whether one of them is kept.
    fn keep_one(&mut self, mut exposing: Vec<Example>) -> Result<bool, Error> {
        let is_kept = |example: &Example| {
            self.found
                .agreed
                .iter()
                .any(|find| find.input == example.input)
        };
        if exposing.iter().any(is_kept) {
            return Ok(true);
        }
        if exposing.is_empty() || self.found.agreed.len() >= MAX_FINDS {
            return Ok(false);
        }

        exposing.sort_by_key(|example| example.input.len());
        exposing.truncate(CHECKED_PER_ROUND);
        let testimonies = self.witnesses.check(self.runner, &exposing)?;
        for (example, &testimony) in exposing.iter().zip(&testimonies) {
            if testimony == Testimony::Disputed && !self.found.disputed.contains(&example.input) {
                self.found.disputed.push(example.input.clone());
            }
        }
        let Some(agreed) = testimonies.iter().position(|&one| one == Testimony::Agreed) else {
            return Ok(false);
        };
        self.found.agreed.push(exposing.swap_remove(agreed));
        Ok(true)
    }
}
