//! The accepted programs that give the answers to generated inputs.

use std::collections::HashSet;

use bugsmith_codenet::Id;
use bugsmith_judge::{Finding, Limits, Reply, Runner};
use bugsmith_records::{Language, Revision};
use bugsmith_testgen::{Description, Drawer, Hints};

use super::doubts;
use crate::cut::as_lines_after_docstring;
use crate::problem::{PreparedProblem, Wanted};
use crate::{Error, TestGeneration, pairing};

/// So many accepted programs are tried, since some do not run here.
const MAX_CANDIDATES: usize = 20;
/// So many have a vote. The others are held to the tests that come of it.
const MAX_WITNESSES: usize = 9;
/// What a program gets for one input. It is a few milliseconds' worth, which keeps the search short
/// and the tests quick for those who score with them.
const STEPS: u64 = 100_000;
/// If all programs take under so many on the lowest input, they get no more than twice that.
const STEPS_OF_QUICK_START: u64 = 12_500;

/// An input with its answer.
#[derive(Clone)]
pub(super) struct Example {
    pub(super) input: String,
    pub(super) output: String,
}

/// What the witnesses make of one input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Testimony {
    Agreed,
    /// One fails, or gives another answer.
    Disputed,
    TooCostly,
}

#[derive(Clone)]
pub(super) struct Witness {
    pub(super) language: Language,
    pub(super) code: String,
    pub(super) submission: Id,
    /// A file of pairs may not say who wrote it.
    pub(super) user: Option<Id>,
    /// Whether it may round or overflow.
    pub(super) is_inexact: bool,
    /// The most steps that it takes on a real test.
    pub(super) steps: u64,
}

#[derive(Clone)]
pub(super) struct Witnesses<'a> {
    pub(super) problem: &'a PreparedProblem<'a>,
    /// The first is the *lead*. It answers every input, and the others check it.
    pub(super) all: Vec<Witness>,
    /// The programs that pass the real tests, but are slow even on the lowest input.
    pub(super) slow: Vec<(Language, String)>,
    /// What a program gets for one small input.
    steps: u64,
}

impl<'a> Witnesses<'a> {
    /// Takes the programs that pass the real tests, and are quick on the lowest input.
    pub(super) fn find(
        runner: &mut Runner,
        problem: &'a PreparedProblem<'a>,
        description: &Description,
        revision: Revision,
    ) -> Result<Self, Error> {
        let lowest: Vec<String> = Drawer::new(description, &Hints::default(), 0)
            .take(1)
            .collect();
        let mut witnesses = Self {
            problem,
            all: Vec::new(),
            slow: Vec::new(),
            steps: if revision.is_first() {
                STEPS
            } else {
                2 * STEPS_OF_QUICK_START
            },
        };
        let most = if revision.is_first() {
            TestGeneration::MAX_USERS
        } else {
            MAX_WITNESSES
        };

        let mut tried = Vec::new();
        for submission in
            pairing::accepted_programs(problem.source, &problem.pairs, problem.language)
        {
            let (language, user) = (submission.language, submission.user);
            if witnesses.all.len() == most || tried.len() == MAX_CANDIDATES {
                break;
            }
            let own = witnesses.all.iter().filter(|other| other.user == user);
            if own.count() >= most_of_one(user, revision) {
                continue;
            }
            let Ok(text) = problem.corpus.text(submission.program)? else {
                continue;
            };
            let code = as_lines_after_docstring(language, &text);
            let is_repeat = |(other, text): &(Option<Id>, String)| {
                *text == code && (*other == user || other.is_none() || user.is_none())
            };
            if !revision.is_first() && tried.iter().any(is_repeat) {
                continue;
            }
            tried.push((user, code.clone()));

            let finding = problem.judge_on_real_tests(runner, language, &code, Wanted::Right)?;
            if let Finding::Sure(outcome) = finding
                && outcome.passed()
            {
                if !witnesses.make_room_for(runner, language, &code, &lowest)? {
                    witnesses.slow.push((language, code));
                } else {
                    witnesses.all.push(Witness {
                        language,
                        is_inexact: doubts::is_inexact(language, &code),
                        steps: outcome.steps,
                        submission: submission.id,
                        code,
                        user,
                    });
                }
            }
        }
        if !revision.is_first() {
            // The lead finds the borders between answers, and is asked far more than the others. In
            // C++, each question costs a process.
            witnesses.all.sort_by_key(|witness| {
                (
                    witness.is_inexact,
                    witness.language == Language::Cpp,
                    witness.steps,
                )
            });
        }
        Ok(witnesses)
    }

    /// Raises the limit on steps if `code` needs that. Returns whether it answers the `lowest`
    /// input.
    fn make_room_for(
        &mut self,
        runner: &mut Runner,
        language: Language,
        code: &str,
        lowest: &[String],
    ) -> Result<bool, Error> {
        let program = self.problem.program_in(language, code);
        let mut answers_within = |steps| {
            let limits = self.problem.time_limit().for_replies(steps);
            Ok::<_, Error>(
                runner.replies(language, &program, lowest, limits)? != [Reply::TooCostly],
            )
        };
        if self.steps < STEPS && answers_within(STEPS_OF_QUICK_START)? {
            return Ok(true);
        }
        let answers = answers_within(STEPS)?;
        if answers {
            self.steps = STEPS;
        }
        Ok(answers)
    }

    /// A program whose author is not known counts as a user, since FixEval has one for each.
    pub(super) fn users(&self) -> usize {
        let known = HashSet::<_>::from_iter(self.all.iter().filter_map(|witness| witness.user));
        let unknown = self.all.iter().filter(|witness| witness.user.is_none());
        known.len() + unknown.count()
    }

    pub(super) fn are_all_inexact(&self) -> bool {
        self.all.iter().all(|witness| witness.is_inexact)
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &String> {
        self.all.iter().map(|witness| &witness.code)
    }

    pub(super) fn small_limits(&self) -> Limits {
        self.problem.time_limit().for_replies(self.steps)
    }

    /// What any program in this problem's language does with small inputs.
    pub(super) fn replies(
        &self,
        runner: &mut Runner,
        code: &str,
        inputs: &[String],
    ) -> Result<Vec<Reply>, Error> {
        runner.replies(
            self.problem.language,
            &self.problem.with_docstring(code),
            inputs,
            self.small_limits(),
        )
    }

    pub(super) fn ask(
        &self,
        runner: &mut Runner,
        witness: &Witness,
        inputs: &[String],
        limits: Limits,
    ) -> Result<Vec<Reply>, Error> {
        let program = self.problem.program_in(witness.language, &witness.code);
        runner.replies(witness.language, &program, inputs, limits)
    }

    pub(super) fn ask_lead(
        &self,
        runner: &mut Runner,
        inputs: &[String],
    ) -> Result<Vec<Reply>, Error> {
        match self.all.first() {
            Some(lead) => self.ask(runner, lead, inputs, self.small_limits()),
            None => Ok(Vec::new()),
        }
    }

    /// Has the other witnesses check the lead's answers.
    pub(super) fn check(
        &self,
        runner: &mut Runner,
        examples: &[Example],
    ) -> Result<Vec<Testimony>, Error> {
        let inputs = inputs_of(examples);
        let mut testimonies = vec![Testimony::Agreed; examples.len()];
        for witness in self.all.iter().skip(1) {
            let replies = self.ask(runner, witness, &inputs, self.small_limits())?;
            for (index, reply) in replies.iter().enumerate() {
                if self.is_wrong(reply, &examples[index]) {
                    testimonies[index] = Testimony::Disputed;
                } else if *reply == Reply::TooCostly && testimonies[index] == Testimony::Agreed {
                    testimonies[index] = Testimony::TooCostly;
                }
            }
        }
        Ok(testimonies)
    }

    /// Whether a program with this `reply` is sure to fail the example as a test.
    pub(super) fn is_wrong(&self, reply: &Reply, example: &Example) -> bool {
        match reply {
            Reply::Printed(output) => !self.problem.row.comparison.accepts(&example.output, output),
            Reply::Fails => true,
            _ => false,
        }
    }
}

/// How many programs of this `user` may be witnesses.
fn most_of_one(user: Option<Id>, revision: Revision) -> usize {
    match user {
        _ if revision.is_first() => 1,
        // They have one vote, but show a mistake if they differ.
        Some(_) => 2,
        None => MAX_WITNESSES,
    }
}

/// The inputs to which there is an answer, each with it.
pub(super) fn answered(inputs: Vec<String>, replies: Vec<Reply>) -> Vec<Example> {
    let mut examples = Vec::new();
    for (input, reply) in inputs.into_iter().zip(replies) {
        if let Reply::Printed(output) = reply {
            examples.push(Example { input, output });
        }
    }
    examples
}

pub(super) fn inputs_of(examples: &[Example]) -> Vec<String> {
    examples
        .iter()
        .map(|example| example.input.clone())
        .collect()
}
