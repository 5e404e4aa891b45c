//! Shows inputs to all witnesses, and keeps account of where they differ.

use std::collections::HashMap;

use bugsmith_judge::{Limits, Reply, Runner};
use bugsmith_records::{Failure, Votes};
use bugsmith_testgen::Promise;

use super::vote::{Ruling, Vote};
use super::witnesses::{Example, Witnesses};
use crate::Error;

/// So many of the inputs on which one program is outvoted become tests.
const TESTS_PER_OUTVOTED: usize = 2;

pub(super) struct Hearing<'a> {
    witnesses: &'a Witnesses<'a>,
    promises: &'a [Promise],
    /// For each witness, the shortest inputs on which it is outvoted, with the majority's answers.
    defeats: Vec<Vec<Example>>,
    /// By input, for those that have got an answer.
    pub(super) votes: HashMap<String, Votes>,
    /// The shortest input that has no majority.
    pub(super) dispute: Option<Failure>,
    /// How many inputs have been heard, and how many of those seem to be invalid.
    pub(super) heard: usize,
    pub(super) refused: usize,
}

impl<'a> Hearing<'a> {
    pub(super) fn new(witnesses: &'a Witnesses<'a>, promises: &'a [Promise]) -> Self {
        Self {
            witnesses,
            promises,
            defeats: vec![Vec::new(); witnesses.all.len()],
            votes: HashMap::new(),
            dispute: None,
            heard: 0,
            refused: 0,
        }
    }

    /// Returns the inputs that have an answer, each with it. `lead_replies` are known already.
    pub(super) fn hear(
        &mut self,
        runner: &mut Runner,
        mut inputs: Vec<String>,
        lead_replies: Vec<Reply>,
        limits: Limits,
    ) -> Result<Vec<Example>, Error> {
        let mut replies: Vec<Vec<Reply>> = lead_replies.into_iter().map(|one| vec![one]).collect();
        for witness in self.witnesses.all.iter().skip(1) {
            leave_out_costly(&mut inputs, &mut replies);
            if inputs.is_empty() {
                break;
            }
            for (all, own) in replies
                .iter_mut()
                .zip(self.witnesses.ask(runner, witness, &inputs, limits)?)
            {
                all.push(own);
            }
        }

        let mut examples = Vec::new();
        for (input, replies) in inputs.into_iter().zip(replies) {
            self.heard += 1;
            let vote = Vote {
                witnesses: self.witnesses,
                input: &input,
                replies: &replies,
            };
            let ruling = vote.ruling(self.promises);
            if let Ruling::Unanimous(answer) | Ruling::Majority { answer, .. } = &ruling {
                self.votes.insert(input.clone(), vote.votes_on(answer));
            }
            match ruling {
                Ruling::Unanimous(output) => examples.push(Example { input, output }),
                Ruling::Majority { answer, outvoted } => {
                    let example = Example {
                        input,
                        output: answer,
                    };
                    self.note_defeat(&example, &outvoted);
                    examples.push(example);
                }
                Ruling::Split(dispute) => self.note_dispute(dispute),
                Ruling::Refused => self.refused += 1,
                Ruling::Open => {}
            }
        }
        Ok(examples)
    }

    /// The same for inputs that the lead has not seen.
    pub(super) fn hear_new(
        &mut self,
        runner: &mut Runner,
        inputs: Vec<String>,
        limits: Limits,
    ) -> Result<Vec<Example>, Error> {
        let Some(lead) = self.witnesses.all.first().filter(|_| !inputs.is_empty()) else {
            return Ok(Vec::new());
        };
        let replies = self.witnesses.ask(runner, lead, &inputs, limits)?;
        self.hear(runner, inputs, replies, limits)
    }

    fn note_defeat(&mut self, example: &Example, outvoted: &[usize]) {
        for &place in outvoted {
            let defeats = &mut self.defeats[place];
            defeats.push(example.clone());
            defeats.sort_by_key(|example| example.input.len());
            defeats.truncate(TESTS_PER_OUTVOTED);
        }
    }

    fn note_dispute(&mut self, dispute: Failure) {
        let length = |dispute: &Failure| dispute.input.as_ref().map(String::len);
        if self
            .dispute
            .as_ref()
            .is_none_or(|known| length(&dispute) < length(known))
        {
            self.dispute = Some(dispute);
        }
    }

    /// The witnesses that have never been outvoted.
    pub(super) fn trusted(&self) -> Witnesses<'a> {
        let mut trusted = self.witnesses.clone();
        let mut defeats = self.defeats.iter();
        trusted
            .all
            .retain(|_| defeats.next().is_some_and(Vec::is_empty));
        trusted
    }

    /// The tests that show each outvoted program to be wrong.
    pub(super) fn defeats(&self) -> Vec<Example> {
        self.defeats.concat()
    }
}

/// An input that one witness cannot afford is no test, unless it has shown a difference already.
fn leave_out_costly(inputs: &mut Vec<String>, replies: &mut Vec<Vec<Reply>>) {
    let is_wanted = |replies: &Vec<Reply>| {
        let ended = Vec::from_iter(replies.iter().filter(|reply| **reply != Reply::TooCostly));
        ended.len() == replies.len() || ended.windows(2).any(|pair| pair[0] != pair[1])
    };
    let mut wanted = replies.iter().map(is_wanted);
    inputs.retain(|_| wanted.next() == Some(true));
    replies.retain(is_wanted);
}
