//! Where a model is told to stop writing. A blank line is no such place, since many reference
//! solutions have one.

use bugsmith_records::Tests;
use bugsmith_syntax::Syntax;

use crate::in_file;
use crate::instance::InstanceToComplete;

const CODE_FENCE: &str = "\n```";
const AFTER_FUNCTION: [&str; 4] = ["\ndef ", "\nclass ", "\nif __name__", "\nprint("];
const AFTER_PROGRAM: [&str; 4] = ["\nif __name__", "\nprint(", "\nassert ", CODE_FENCE];

/// How far the model may write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StopAfter {
    /// A model often goes on with more functions until its tokens run out. This saves that time.
    Function,
    Program,
}

impl StopAfter {
    /// It is safe to stop after the function if both the prompt and the reference end with it.
    pub fn for_prompt(instance: &InstanceToComplete, prompt: &str) -> Self {
        // In a project, a name that the prompt lacks may be further down in the file.
        let is_in_file = instance.problem.tests.in_project().is_some();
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
pub fn strings(instance: &InstanceToComplete, prompt: &str, stop_after: StopAfter) -> Vec<String> {
    match instance.problem.tests {
        // No string tells where a function's braces close, so `trim` finds that.
        Tests::Function(_) if let Some(table) = instance.problem.language.table() => {
            let strings = table.after_function.iter().chain(&[CODE_FENCE]);
            strings.map(|&string| string.to_owned()).collect()
        }
        Tests::Function(_) | Tests::Oracle(_) => match stop_after {
            StopAfter::Function => AFTER_FUNCTION.map(String::from).to_vec(),
            StopAfter::Program => AFTER_PROGRAM.map(String::from).to_vec(),
        },
        Tests::Pytest(_) => in_file::stop_strings(instance.prompt()),
        Tests::Stdio => after_contest_program(instance.split(prompt).statement),
    }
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
