//! An instance as the methods see it.

use std::sync::Arc;

use bugsmith_files::content_key;
use bugsmith_records::{ByMode, Mode, Problem, Tests};
use bugsmith_syntax::{Syntax, TokenKind, line_start, tokens};

use crate::layout::{self, Block, Line};
use crate::{excerpt, in_file};

/// An instance or a plain problem, with only what is needed to complete its prefixes.
pub struct InstanceToComplete {
    pub instance_id: String,
    pub problem: Arc<Problem>,
    /// The [hint](crate::repair::hint) that a model is given for a repair, if any.
    pub hint: Option<String>,
    /// Whether the reference has nothing after the tested function, as in HumanEval.
    pub(crate) reference_ends_with_function: bool,
    /// The problem's prompt, or what the model is shown in its place.
    prompt: String,
    /// For a project's function: how much of the prompt stands above it. Otherwise it is zero.
    head_bytes: usize,
    prefixes: ByMode<String>,
}

/// The two parts of a prefix or a program.
pub struct Parts<'a> {
    /// What the problem gives, without its last line break.
    pub statement: &'a str,
    /// All that follows it.
    pub code: &'a str,
}

impl InstanceToComplete {
    pub fn new(instance_id: String, problem: Arc<Problem>, prefixes: ByMode<String>) -> Self {
        let reference = problem.reference();
        let first_line = problem.tests.in_project().map_or(1, |tests| tests.line);
        let mut instance = Self {
            head_bytes: line_start(&problem.prompt, first_line),
            instance_id,
            hint: None,
            reference_ends_with_function: false,
            prompt: problem.prompt.clone(),
            problem,
            prefixes,
        };
        instance.reference_ends_with_function = instance.ends_with_function(&reference);
        instance
    }

    pub fn prefix(&self, mode: Mode) -> &str {
        self.prefixes.get(mode)
    }

    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// What a project's file has above the function.
    pub fn head(&self) -> &str {
        &self.prompt[..self.head_bytes]
    }

    /// The same function below about `room` bytes of its head. It has no prefixes of its own.
    pub fn excerpt(&self, room: usize) -> Self {
        let width = in_file::indentation(&self.prompt).len();
        let head = excerpt::shorten(self.head(), width, room);
        Self {
            instance_id: self.instance_id.clone(),
            problem: Arc::clone(&self.problem),
            hint: self.hint.clone(),
            reference_ends_with_function: false,
            prompt: format!("{head}{}", &self.prompt[self.head_bytes..]),
            head_bytes: head.len(),
            prefixes: ByMode::default(),
        }
    }

    /// The follow-up paper's prefixes were printed from a syntax tree, so they have other spaces
    /// and quotes than the prompt. This makes the prefix's own start the prompt.
    pub fn take_prompt_from_prefix(&mut self, mode: Mode) {
        let prefix = self.prefixes.get(mode);
        if let Tests::Function(tests) | Tests::Oracle(tests) = &self.problem.tests
            && let Some(end) = end_of_docstring(prefix, &tests.entry_point)
        {
            self.prompt = prefix[..end].to_owned();
        }
    }

    /// Splits `text` where it stops following the problem's prompt. A prefix may lack the prompt's
    /// blank lines, so those are passed over.
    pub fn split<'a>(&self, text: &'a str) -> Parts<'a> {
        let mut expected = layout::non_blank_lines(&self.prompt);
        let mut line_start = 0;
        let mut statement_end = 0;
        for line in text.split_inclusive('\n') {
            let content = line.trim_end();
            if !content.is_empty() {
                if expected.next() != Some(content) {
                    break;
                }
                statement_end = line_start + content.len();
            }
            line_start += line.len();
        }
        let (statement, code) = text.split_at(statement_end);
        Parts { statement, code }
    }

    /// Whether `program` still has the code of `prefix`.
    pub fn keeps_prefix(&self, prefix: &str, program: &str) -> bool {
        if program.starts_with(prefix.trim_end()) {
            return true;
        }
        let code = self.split(prefix).code;
        let Some(table) = self.problem.language.table() else {
            return layout::contains_code(program, code);
        };
        let bare = |text| -> String {
            table
                .code_tokens(text)
                .iter()
                .map(|token| token.text)
                .collect()
        };
        bare(program).contains(&bare(code))
    }

    /// Whether `block` defines the function that the tests call.
    pub(crate) fn is_function(&self, block: &Block<'_>) -> bool {
        match &self.problem.tests {
            Tests::Function(tests) | Tests::Oracle(tests) => {
                block.defined_name() == Some(top_level_name(&tests.entry_point))
            }
            Tests::Pytest(tests) => {
                let mut names = block.lines.iter().map(Line::defined_name);
                names.any(|defined| defined == Some(tests.function_name()))
            }
            Tests::Stdio => false,
        }
    }

    /// Whether `block` has the tested function's name in its code.
    pub(crate) fn is_named_in(&self, block: &Block<'_>) -> bool {
        let name = self.problem.tests.function_name();
        name.is_some_and(|name| block.has_word(top_level_name(name)))
    }

    /// The last definition of the tested function in `text`, which is the one that counts.
    pub(crate) fn function_in<'a>(&self, text: &'a str) -> Option<Block<'a>> {
        let blocks = layout::blocks(text);
        blocks.into_iter().rfind(|block| self.is_function(block))
    }

    /// Whether the tested function is the last thing in `text`. Only Python's stop strings ask.
    pub fn ends_with_function(&self, text: &str) -> bool {
        if !self.problem.language.is_python() {
            return false;
        }
        let blocks = layout::blocks(text);
        blocks.last().is_some_and(|block| self.is_function(block))
    }

    /// The seed of the sample at `index`. It is the same in every mode and method, so that they
    /// differ by their prompts and not by their luck.
    pub fn seed(&self, run_seed: u64, index: u32) -> u32 {
        let key = content_key(&["sample", &run_seed.to_string(), &self.instance_id]);
        let first_32_bits = u32::from_str_radix(&key[..8], 16).unwrap_or_default();
        // Some servers take only 31 bits, and the index needs room.
        (first_32_bits >> 2) + index
    }
}

/// The offset after the docstring of the top-level function `name`, or else after its header.
fn end_of_docstring(program: &str, name: &str) -> Option<usize> {
    let header = format!("def {name}(");
    let mut starts = program.match_indices(&header).map(|(start, _)| start);
    let start = starts.find(|&start| start == 0 || program[..start].ends_with('\n'))?;

    let mut code = tokens(&program[start..])
        .filter(|token| !matches!(token.kind, TokenKind::Newline | TokenKind::Comment));
    let mut open_brackets = 0_usize;
    while let Some(token) = code.next() {
        match token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            ":" if open_brackets == 0 => {
                let docstring = code.next().filter(|next| next.kind == TokenKind::String);
                return Some(start + docstring.unwrap_or(token).range.end);
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
impl InstanceToComplete {
    /// An instance whose tests call `f`.
    pub(crate) fn function_example(prompt: &str) -> Self {
        Self::example(prompt, Tests::function("f".to_owned(), String::new()))
    }

    pub(crate) fn contest_example(prompt: &str) -> Self {
        Self::example(prompt, Tests::Stdio)
    }

    fn example(prompt: &str, tests: Tests) -> Self {
        let problem = Problem {
            task_id: String::new(),
            language: bugsmith_records::Language::Python,
            prompt: prompt.to_owned(),
            canonical_solution: String::new(),
            buggy_solution: None,
            tests,
        };
        Self::new(String::new(), Arc::new(problem), ByMode::default())
    }
}

/// The top-level name in an entry point, which is `Solution` in `Solution().solve`.
pub fn top_level_name(entry_point: &str) -> &str {
    entry_point.split(['(', '.']).next().unwrap_or(entry_point)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contest_program_has_no_tested_function_even_if_it_is_cut_off_after_def() {
        let contest = InstanceToComplete::contest_example("");
        assert!(contest.function_in("n = int(input())\ndef ").is_none());
    }
}
