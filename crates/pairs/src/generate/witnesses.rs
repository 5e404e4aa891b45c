//! The accepted programs that give the answers to generated inputs, one for each user.

use std::collections::HashSet;

use bugsmith_judge::{Finding, Reply, Runner};
use bugsmith_testgen::{Description, Drawer, Hints};

use crate::cut::as_lines_after_docstring;
use crate::problem::{PreparedProblem, Wanted};
use crate::{Error, TestGeneration, pairing};

/// So many accepted programs are tried, since some do not run here.
const MAX_CANDIDATES: usize = 20;
/// What a program gets for one input. It is a few milliseconds' worth, which keeps the search short
/// and the tests quick for those who score with them.
const STEPS: u64 = 100_000;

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

pub(super) struct Witnesses<'a> {
    pub(super) problem: &'a PreparedProblem<'a>,
    /// The first is the *lead*. It answers every input, and the others check those that are kept.
    programs: Vec<String>,
}

impl<'a> Witnesses<'a> {
    /// Takes the programs that pass the real tests, and are quick on the lowest input.
    pub(super) fn find(
        runner: &mut Runner,
        problem: &'a PreparedProblem<'a>,
        description: &Description,
    ) -> Result<Self, Error> {
        let lowest: Vec<String> = Drawer::new(description, &Hints::default(), 0)
            .take(1)
            .collect();
        let mut witnesses = Self {
            problem,
            programs: Vec::new(),
        };

        let mut users = HashSet::new();
        let mut tried = 0;
        for (user, program) in pairing::accepted_programs(problem.source, &problem.pairs) {
            if witnesses.count() == TestGeneration::MAX_USERS || tried == MAX_CANDIDATES {
                break;
            }
            if users.contains(&user) {
                continue;
            }
            let Ok(text) = problem.corpus.text(program)? else {
                continue;
            };

            tried += 1;
            let code = as_lines_after_docstring(&text);
            let finding = problem.judge_on_real_tests(runner, &code, Wanted::Right)?;
            if matches!(finding, Finding::Sure(outcome) if outcome.passed())
                && witnesses.replies(runner, &code, &lowest)? != [Reply::TooCostly]
            {
                users.insert(user);
                witnesses.programs.push(code);
            }
        }
        Ok(witnesses)
    }

    pub(super) fn count(&self) -> usize {
        self.programs.len()
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &String> {
        self.programs.iter()
    }

    /// What any program of this problem does with the inputs.
    pub(super) fn replies(
        &self,
        runner: &mut Runner,
        code: &str,
        inputs: &[String],
    ) -> Result<Vec<Reply>, Error> {
        let limits = self.problem.time_limit().for_replies(STEPS);
        runner.replies(&self.problem.with_docstring(code), inputs, limits)
    }

    pub(super) fn ask_lead(
        &self,
        runner: &mut Runner,
        inputs: &[String],
    ) -> Result<Vec<Reply>, Error> {
        match self.programs.first() {
            Some(lead) => self.replies(runner, lead, inputs),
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
        for program in self.programs.iter().skip(1) {
            let replies = self.replies(runner, program, &inputs)?;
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
