//! Gathers the answer from the code blocks of a chat model's reply.

use bugsmith_syntax::Source;

use super::instance::InstanceToComplete;
use super::layout::{self, Line};
use super::{future_imports, markdown};
use crate::kind::{ProgramKind, top_level_name};
use crate::marks::before_end_mark;

/// The code block that is most likely the answer, with what it needs from the other blocks. A reply
/// without blocks is taken from its first line of code on.
pub(super) fn code_in(reply: &str, instance: &InstanceToComplete) -> String {
    let after_thinking = reply.rsplit("</think>").next().unwrap_or(reply);
    let mut blocks = markdown::python_blocks(after_thinking);
    match place_of_answer(&blocks, instance) {
        Some(place) => {
            let answer = blocks.remove(place);
            with_what_it_lacks(answer, &blocks, instance)
        }
        None => before_end_mark(markdown::without_leading_prose(after_thinking), 0).to_owned(),
    }
}

fn place_of_answer(blocks: &[String], instance: &InstanceToComplete) -> Option<usize> {
    // Blocks before the last one with the function quote the question or a first attempt. Those
    // after it show a call or the output.
    let with_function = blocks
        .iter()
        .rposition(|block| instance.function_in(block).is_some());
    if with_function.is_some() {
        return with_function;
    }

    // A helper's block may be the longest, but it is no function's body and no program's output.
    let is_main_part = |block: &str| match instance.kind {
        ProgramKind::Contest => block.contains("print") || block.contains("stdout"),
        ProgramKind::Function { .. } | ProgramKind::InFile { .. } => is_indented(block),
    };
    (0..blocks.len()).max_by_key(|&place| (is_main_part(&blocks[place]), blocks[place].len()))
}

/// Adds the helpers, imports and constants that a model has put into `others` of its blocks.
fn with_what_it_lacks(answer: String, others: &[String], instance: &InstanceToComplete) -> String {
    let parts: Vec<String> = others
        .iter()
        .map(|block| without_trials(block, instance))
        .collect();

    let mut is_taken: Vec<bool> = others
        .iter()
        .map(|block| has_unnamed_imports(block))
        .collect();
    // A part may need another, and the later of two attempts at a helper is the one to take.
    let mut so_far = answer.clone();
    while let Some(place) =
        (0..parts.len()).rfind(|&place| !is_taken[place] && supplies(&parts[place], &so_far))
    {
        is_taken[place] = true;
        so_far = format!("{so_far}\n{}", parts[place]);
    }

    let mut taken = String::new();
    for (part, is_taken) in parts.iter().zip(is_taken) {
        if is_taken {
            taken = future_imports::join(&taken, part);
        }
    }
    if taken.is_empty() {
        answer
    } else if is_indented(&answer) && instance.function_in(&answer).is_none() {
        // The answer goes on from the prefix, so nothing may come between them.
        format!("{answer}\n{taken}")
    } else {
        future_imports::join(&taken, &answer)
    }
}

/// Whether `part` defines a name that `program` lacks.
fn supplies(part: &str, program: &str) -> bool {
    let missing = Source::parse(program).missing_names();
    let both = format!("{program}\n{part}");
    !missing.is_subset(&Source::parse(&both).missing_names())
}

/// Whether a block has only imports, and among them one whose names do not show if it is needed.
fn has_unnamed_imports(block: &str) -> bool {
    let lines = layout::lines(block);
    let is_unnamed = |line: &Line| line.has_word("*") || line.has_word("__future__");
    lines.iter().all(Line::is_import) && lines.iter().any(is_unnamed)
}

/// A block's top-level statements, without the tested function and what tries it out.
fn without_trials(block: &str, instance: &InstanceToComplete) -> String {
    let mut kept = String::new();
    for statement in layout::blocks(block) {
        let tries_out = match &instance.kind {
            ProgramKind::Function { name } | ProgramKind::InFile { name } => {
                let names_it = statement.has_word(top_level_name(name));
                statement.is_trial() || (names_it && statement.defined_name().is_none())
            }
            ProgramKind::Contest => statement.is_trial() && !statement.has_word("input"),
        };
        let text = statement.text_in(block);
        if !tries_out && !instance.is_function(&statement) && !is_indented(text) {
            kept += text;
            kept.push('\n');
        }
    }
    kept
}

fn is_indented(code: &str) -> bool {
    let lines = layout::lines(code);
    lines.first().is_some_and(|line| !line.is_top_level())
}
