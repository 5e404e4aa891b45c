//! Gathers the answer from the code blocks of a chat model's reply.

use bugsmith_records::Language::Python;
use std::collections::{HashMap, HashSet};

use bugsmith_records::Tests;
use bugsmith_syntax::{Source, is_built_in, tokens};

use crate::instance::InstanceToComplete;
use crate::layout::{self, Block, Line};
use crate::marks::before_end_mark;
use crate::{future_imports, markdown};

/// The code in a reply.
pub(crate) struct ReplyCode<'a> {
    instance: &'a InstanceToComplete,
    /// The code block that is most likely the answer. A reply without blocks is taken from its
    /// first line of code on.
    pub(crate) answer: String,
    blocks_before: Vec<String>,
    blocks_after: Vec<String>,
}

/// A top-level statement in another code block than the answer's.
struct Statement<'a> {
    text: &'a str,
    /// The place of its code block among the others.
    block: usize,
    names_set: Vec<&'a str>,
    names_lacked: HashSet<&'a str>,
    is_import: bool,
}

impl<'a> ReplyCode<'a> {
    pub(crate) fn read(reply: &str, instance: &'a InstanceToComplete) -> Self {
        Self::read_without(reply, instance, |_| false)
    }

    /// Passes over the blocks for which `is_quote` holds, unless the reply has no others.
    pub(crate) fn read_without(
        reply: &str,
        instance: &'a InstanceToComplete,
        is_quote: impl Fn(&str) -> bool,
    ) -> Self {
        let after_thinking = markdown::after_thinking(reply);
        let mut blocks = markdown::python_blocks(after_thinking);
        if !blocks.iter().all(|block| is_quote(block)) {
            blocks.retain(|block| !is_quote(block));
        }
        if blocks.is_empty() {
            let code = markdown::without_leading_prose(after_thinking);
            blocks.push(before_end_mark(Python, code, 0).to_owned());
        }

        let place = place_of_answer(&blocks, instance);
        let blocks_after = blocks.split_off(place + 1);
        Self {
            instance,
            answer: blocks.remove(place),
            blocks_before: blocks,
            blocks_after,
        }
    }

    /// The answer, joined with the steps of the same contest program that stand in other blocks:
    /// one that reads the input, and one that calls `main`. A quote of the `prefix` is no step.
    pub(crate) fn contest_program(&self, prefix: &str) -> String {
        let mut steps = Vec::new();
        let reads = |block: &String| reads_input(block) && !layout::contains_code(prefix, block);
        if !reads_input(&self.answer)
            && let Some(first) = self.blocks_before.iter().rposition(reads)
        {
            steps.extend(&self.blocks_before[first..]);
        }
        steps.push(&self.answer);
        let mut later = self.blocks_after.iter();
        steps.extend(later.find(|block| calls_main(block, &self.answer)));

        let steps: Vec<&str> = steps.into_iter().map(String::as_str).collect();
        steps.join("\n")
    }

    /// `code` with the helpers, imports and constants that it lacks and that other blocks have.
    /// They go below its own first imports.
    pub(crate) fn supply(&self, code: &str) -> String {
        let statements = self.other_statements();
        // Most replies have one block, and need not be parsed.
        if statements.is_empty() {
            return code.to_owned();
        }
        let needed = self.needed_by(code, &statements);

        let lines = layout::lines(code);
        let is_opening = |line: &Line| line.is_import() || line.is_docstring();
        let first_own = lines.iter().find(|line| !is_opening(line));
        let (opening, rest) = code.split_at(first_own.map_or(0, |line| line.start));

        let mut supplied = opening.to_owned();
        for statement in needed {
            supplied = future_imports::join(&supplied, statement.text) + "\n";
        }
        supplied + rest
    }

    /// All but the tested function, what tries it out, and prose that has strayed into a block.
    fn other_statements(&self) -> Vec<Statement<'_>> {
        let others = self.blocks_before.iter().chain(&self.blocks_after);
        let mut statements = Vec::new();
        for (place, code) in others.enumerate() {
            for block in layout::blocks(code) {
                let text = block.text_in(code);
                let source = Source::parse(text);
                let is_code = !is_indented(text) && !source.has_error();
                if is_code && !self.tries_out(&block) && !self.instance.is_function(&block) {
                    statements.push(Statement {
                        text,
                        block: place,
                        names_set: block.names_set(),
                        names_lacked: source.missing_names(),
                        is_import: block.lines.iter().all(Line::is_import),
                    });
                }
            }
        }
        statements
    }

    fn tries_out(&self, block: &Block) -> bool {
        match self.instance.problem.tests {
            // A contest program reads its input at the top level.
            Tests::Stdio => block.is_trial() && !block.has_word("input"),
            Tests::Function(_) | Tests::Oracle(_) | Tests::Pytest(_) => {
                let calls_it = block.defined_name().is_none() && self.instance.is_named_in(block);
                block.is_trial() || calls_it
            }
        }
    }

    /// The statements that `code` needs, and those that they need in turn. Imports come first.
    fn needed_by<'s>(&self, code: &str, statements: &'s [Statement<'s>]) -> Vec<&'s Statement<'s>> {
        let setters = setters_by_name(statements);
        let source = Source::parse(code);
        let mut lacking = Vec::from_iter(source.missing_names());
        // A helper that has the name of a built-in, such as `sum`, is not missed, but is meant.
        for statement in statements.iter().filter(|it| it.text.starts_with("def ")) {
            let is_called = |name: &&str| tokens(code).any(|token| token.text == *name);
            lacking.extend(
                statement
                    .names_set
                    .iter()
                    .copied()
                    .filter(|name| is_built_in(name))
                    .filter(is_called),
            );
        }
        // What `code` defines itself is not taken from elsewhere, even for a helper.
        let mut settled: HashSet<&str> = source.function_names().into_iter().collect();
        settled.extend(source.class_names());

        let mut taken = HashSet::new();
        let mut lacks_more = false;
        while let Some(name) = lacking.pop() {
            if !settled.insert(name) {
                continue;
            }
            let Some(places) = setters.get(name) else {
                lacks_more = true;
                continue;
            };
            for &place in places {
                taken.insert(place);
                lacking.extend(&statements[place].names_lacked);
            }
        }

        let mut needed = Vec::new();
        for (place, statement) in statements.iter().enumerate() {
            // After the answer, `import *` belongs to an example of how to use it.
            let may_bring_more =
                statement.text.ends_with('*') && statement.block < self.blocks_before.len();
            let is_future = statement.text.starts_with("from __future__");
            if taken.contains(&place) || is_future || (lacks_more && may_bring_more) {
                needed.push(statement);
            }
        }
        needed.sort_by_key(|statement| !statement.is_import);
        needed
    }
}

/// The places of the statements that set each name. Of two attempts at a helper the later counts,
/// so they are all of the last code block that has any.
fn setters_by_name<'a>(statements: &[Statement<'a>]) -> HashMap<&'a str, Vec<usize>> {
    let mut setters: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, statement) in statements.iter().enumerate() {
        for name in &statement.names_set {
            let places = setters.entry(name).or_default();
            // `memo[0] = 1` in a later block only adds to what is there.
            if !statement.names_lacked.contains(name) {
                places.retain(|&earlier| statements[earlier].block == statement.block);
            }
            places.push(place);
        }
    }
    setters
}

fn place_of_answer(blocks: &[String], instance: &InstanceToComplete) -> usize {
    // Blocks before the last one with the function quote the question or a first attempt. Those
    // after it show a call or the output.
    let with_function = blocks
        .iter()
        .rposition(|block| instance.function_in(block).is_some());

    // A helper's block may be the longest, but it is no function's body and writes no output.
    let is_main_part = |block: &str| match instance.problem.tests {
        Tests::Stdio => block.contains("print") || block.contains("write"),
        Tests::Function(_) | Tests::Oracle(_) | Tests::Pytest(_) => is_indented(block),
    };
    let longest =
        (0..blocks.len()).max_by_key(|&place| (is_main_part(&blocks[place]), blocks[place].len()));
    with_function.or(longest).unwrap_or(0)
}

/// Whether `program` ends with a function that only `block` can call.
fn calls_main(block: &str, program: &str) -> bool {
    let main = layout::blocks(program)
        .pop()
        .and_then(|last| last.defined_name());
    let statements = layout::blocks(block);
    main.is_some_and(|name| {
        let mut calls = statements.iter().filter(|it| it.defined_name().is_none());
        calls.any(|statement| statement.has_word(name))
    })
}

/// Whether a part of a contest program reads the input.
pub(crate) fn reads_input(code: &str) -> bool {
    tokens(code).any(|token| matches!(token.text, "input" | "stdin" | "open"))
}

pub(crate) fn is_indented(code: &str) -> bool {
    let lines = layout::lines(code);
    lines.first().is_some_and(|line| !line.is_top_level())
}
