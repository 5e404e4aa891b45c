//! An instance as the methods see it, and the choice of instances.

use std::collections::HashSet;

use bugsmith_records::{Error, Problem, content_key};

use super::Mode;
use super::layout::{self, Line};
use crate::Subject;

pub(super) struct Task {
    pub(super) instance_id: String,
    pub(super) task_id: String,
    /// Empty for a contest program.
    pub(super) entry_point: String,
    /// Whether the problem is one whose program ends with its function, as HumanEval's do.
    pub(super) ends_with_entry: bool,
    prompt: String,
    clean: String,
    buggy: String,
}

impl Task {
    pub(super) fn new(instance_id: String, problem: Problem, clean: String, buggy: String) -> Self {
        let Problem {
            task_id,
            prompt,
            entry_point,
            canonical_solution,
            ..
        } = problem;
        let ends_with_entry = ends_with(&format!("{prompt}{canonical_solution}"), &entry_point);
        Self {
            instance_id,
            task_id,
            entry_point,
            ends_with_entry,
            prompt,
            clean,
            buggy,
        }
    }

    pub(super) fn is_contest(&self) -> bool {
        self.entry_point.is_empty()
    }

    pub(super) fn prefix(&self, mode: Mode) -> &str {
        match mode {
            Mode::Clean => &self.clean,
            Mode::Buggy => &self.buggy,
        }
    }

    /// Splits a prefix into the statement and the partial code. A prefix may lack the prompt's blank lines.
    pub(super) fn split<'a>(&self, prefix: &'a str) -> (&'a str, &'a str) {
        let mut wanted = self
            .prompt
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty());
        let (mut start, mut end) = (0, 0);
        for line in prefix.split_inclusive('\n') {
            let text = line.trim_end();
            if !text.is_empty() {
                if wanted.next() != Some(text) {
                    break;
                }
                end = start + text.len();
            }
            start += line.len();
        }
        prefix.split_at(end)
    }

    /// The prefix without its partial code, but with what a solution cannot be written without.
    pub(super) fn without_code(&self, prefix: &str) -> String {
        let (statement, code) = self.split(prefix);
        let lines = layout::lines(code);
        if self.is_contest() {
            let reads = |line: &&Line| {
                line.tokens
                    .windows(2)
                    .any(|pair| pair[0].text == "input" && pair[1].text == "(")
            };
            return format!(
                "{statement}{}",
                &code[..lines.iter().rfind(reads).map_or(0, Line::end)]
            );
        }
        // The tests call the function by its name, which only its header may give.
        let mut kept = statement.to_owned();
        let top_level = || lines.iter().filter(|line| line.is_top_level());
        if let Some(header) = top_level().rfind(|line| line.defines() == Some(&self.entry_point)) {
            for import in top_level().filter(|line| line.is_import() && line.start < header.start) {
                kept.extend(["\n", &code[import.start..import.end()]]);
            }
            kept.extend(["\n", &code[header.start..header_end(header)]]);
        }
        kept
    }

    /// The same in every mode and method, so that they differ by their prompts and not by their luck.
    pub(super) fn seed(&self, seed: u64, index: u32) -> u32 {
        let key = content_key(&["sample", &seed.to_string(), &self.instance_id]);
        // Some servers take only 31 bits, and the index needs room.
        (u32::from_str_radix(&key[..8], 16).unwrap_or_default() >> 2) + index
    }
}

/// The end of the header's colon: a body may follow it on the same line.
fn header_end(header: &Line) -> usize {
    let mut depth = 0;
    let colon = header.tokens.iter().find(|token| {
        depth += i32::from(matches!(token.text, "(" | "[" | "{"))
            - i32::from(matches!(token.text, ")" | "]" | "}"));
        depth == 0 && token.text == ":"
    });
    colon.map_or(header.end(), |colon| colon.range.end)
}

pub(super) fn ends_with(program: &str, function: &str) -> bool {
    layout::blocks(program)
        .last()
        .is_some_and(|block| block.defines() == Some(function))
}

/// The instances to complete.
pub struct Tasks {
    pub(super) all: Vec<Task>,
    has_bugs: bool,
}

impl Tasks {
    pub fn read(subject: Subject) -> Result<Self, Error> {
        let dataset = match subject {
            Subject::Instances(dataset) => dataset,
            Subject::Problems(problems, _) => {
                let task = |problem: Problem| {
                    let (id, prompt) = (problem.task_id.clone(), problem.prompt.clone());
                    Task::new(id, problem, prompt, String::new())
                };
                return Ok(Self {
                    all: problems.into_iter().map(task).collect(),
                    has_bugs: false,
                });
            }
        };
        let (mut all, mut ids) = (Vec::new(), HashSet::new());
        for row in dataset.rows()? {
            let row = row?;
            let (problem, instance) = (row.instance.problem(), row.instance);
            if !ids.insert(instance.instance_id.clone()) {
                let cause = format!("the id {} is repeated", instance.instance_id);
                return Err(Error::at_line(&dataset.instances_path(), row.line, cause));
            }
            all.push(Task::new(
                instance.instance_id,
                problem,
                instance.clean_prompt,
                instance.buggy_prompt,
            ));
        }
        Ok(Self {
            all,
            has_bugs: true,
        })
    }

    /// Plain problems have no buggy prefixes.
    pub fn modes(&self) -> &'static [Mode] {
        if self.has_bugs {
            &[Mode::Clean, Mode::Buggy]
        } else {
            &[Mode::Clean]
        }
    }

    /// Keeps the `limit` instances whose ids hash lowest, so a larger subset holds every smaller one.
    pub fn limit(&mut self, limit: usize, seed: u64) {
        let rank = |task: &Task| content_key(&["subset", &seed.to_string(), &task.instance_id]);
        let mut ranks: Vec<_> = self.all.iter().map(rank).collect();
        ranks.sort_unstable();
        if let Some(first_out) = ranks.get(limit) {
            self.all.retain(|task| rank(task) < *first_out);
        }
    }
}

#[cfg(test)]
impl Task {
    pub(super) fn example(entry_point: &str, prompt: &str, solution: &str) -> Self {
        let [task_id, test] = [String::new(), String::new()];
        let (prompt, entry_point, canonical_solution) =
            (prompt.into(), entry_point.into(), solution.into());
        let problem = Problem {
            task_id,
            prompt,
            entry_point,
            canonical_solution,
            test,
        };
        Self::new(String::new(), problem, String::new(), String::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removal_leaves_the_statement_of_a_function() {
        let task = Task::example(
            "f",
            "import a\n\n\ndef f():\n    '''Do.\n\n    It.'''\n",
            "",
        );
        let statement = "import a\ndef f():\n    '''Do.\n    It.'''";
        assert_eq!(
            task.without_code(&format!("{statement}\n    x = 1")),
            statement
        );
    }

    #[test]
    fn removal_keeps_a_contest_program_up_to_its_last_input() {
        let task = Task::example("", "'''Use input().'''\n", "");
        let kept = "'''Use input().'''\nn = input()\nm = 1\na = [input(),\n 2]";
        assert_eq!(task.without_code(&format!("{kept}\nb = 'input()'")), kept);
        assert_eq!(
            task.without_code("'''Use input().'''\nx = 1"),
            "'''Use input().'''"
        );
    }

    #[test]
    fn removal_keeps_a_header_that_the_prompt_lacks() {
        let task = Task::example("f", "'''Do it.'''\n", "");
        let prefix = "'''Do it.'''\nimport re\ndef g():\n\treturn 1 - 1\ndef f(a: int): return a -";
        assert_eq!(
            task.without_code(prefix),
            "'''Do it.'''\nimport re\ndef f(a: int):"
        );
    }
}
