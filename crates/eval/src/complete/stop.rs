//! Where a model is told to stop writing. A blank line is no such place, since many reference
//! solutions have one.

use std::collections::HashSet;

use bugsmith_syntax::TokenKind;

use super::instance::InstanceToComplete;
use super::{in_file, layout};
use crate::kind::ProgramKind;

const CODE_FENCE: &str = "\n```";
const AFTER_FUNCTION: [&str; 4] = ["\ndef ", "\nclass ", "\nif __name__", "\nprint("];
const AFTER_PROGRAM: [&str; 4] = ["\nif __name__", "\nprint(", "\nassert ", CODE_FENCE];
/// Special tokens that some servers pass on as text.
pub(super) const END_MARKS: [&str; 5] = [
    "<|endoftext|>",
    "<|endofmask|>",
    "<|/ file",
    "<file_sep>",
    "<EOT>",
];

/// The words that may stand before a bracket without being defined.
const BUILT_IN: &str = "abs all and any ascii assert await bin bool bytearray bytes callable case \
    chr complex del dict dir divmod elif else enumerate eval except exec filter float for format \
    frozenset getattr hasattr hash hex id if import in input int is isinstance issubclass iter \
    lambda len list map match max min next not object oct open or ord pow print raise range repr \
    return reversed round set setattr slice sorted str sum super tuple type while with yield zip \
    Exception";

/// How far the model may write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StopAfter {
    /// A model often goes on with more functions until its tokens run out. This saves that time.
    Function,
    Program,
}

impl StopAfter {
    /// It is safe to stop after the function if both the prompt and the reference end with it.
    pub(super) fn for_prompt(instance: &InstanceToComplete, prompt: &str) -> Self {
        // In a project, a name that the prompt lacks may be further down in the file.
        let is_in_file = matches!(instance.kind, ProgramKind::InFile { .. });
        if !is_in_file
            && instance.reference_ends_with_function
            && instance.ends_with_function(prompt)
        {
            Self::Function
        } else {
            Self::Program
        }
    }
}

/// The stop strings, of which the server gets the first four.
pub(super) fn strings(
    instance: &InstanceToComplete,
    prompt: &str,
    stop_after: StopAfter,
) -> Vec<String> {
    let mut strings = match instance.kind {
        ProgramKind::Function { .. } => match stop_after {
            StopAfter::Function => AFTER_FUNCTION.map(String::from).to_vec(),
            StopAfter::Program => AFTER_PROGRAM.map(String::from).to_vec(),
        },
        ProgramKind::InFile { .. } => in_file::stop_strings(instance.prompt()),
        ProgramKind::Contest => after_contest_program(instance.split(prompt).statement),
    };
    strings.extend(END_MARKS.map(String::from));
    strings
}

/// Any top-level code may belong to a contest program. But the opening of another problem's
/// statement does not, and neither does Markdown.
fn after_contest_program(statement: &str) -> Vec<String> {
    let mut strings = Vec::new();
    let mut lines = statement.lines();
    if let Some(first) = lines.next()
        && let Some(second) = lines.next()
    {
        strings.push(format!("\n{first}\n{second}"));
    }
    strings.push(CODE_FENCE.to_owned());
    strings
}

/// Whether `program` calls a name that it has nowhere else. That is a helper which the model had
/// yet to write when it was stopped.
pub(super) fn lacks_helper(program: &str) -> bool {
    let mut called = Vec::new();
    let mut known: HashSet<&str> = BUILT_IN.split(' ').collect();
    for line in layout::lines(program) {
        for (index, token) in line.tokens.iter().enumerate() {
            let before = if index > 0 { line.word(index - 1) } else { "" };
            let is_attribute = before == ".";
            if token.kind != TokenKind::Name || is_attribute {
                continue;
            }
            let is_being_defined = matches!(before, "def" | "class");
            if line.word(index + 1) == "(" && !is_being_defined {
                called.push(token.text);
            } else {
                known.insert(token.text);
            }
        }
    }
    // A name such as `ValueError` is taken for a built-in exception.
    called
        .iter()
        .any(|name| !known.contains(name) && !name.ends_with("Error"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unknown_call_is_a_missing_helper() {
        assert!(lacks_helper("def f(n):\n    return is_prime(n)"));
        assert!(!lacks_helper(
            "from a import b\ndef f(n, key):\n    return (f(b(n.c())) or key(len(n)))"
        ));
    }
}
