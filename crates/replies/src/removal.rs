//! Removal, then completion: takes the partial code out of a prefix.

use bugsmith_records::Tests;
use bugsmith_syntax::Syntax;

use crate::in_braces;

use crate::instance::top_level_name;
use crate::instance::{InstanceToComplete, Parts};
use crate::layout::{self, Line};

/// The prefix without its partial code, but with what a solution cannot be written without.
pub fn without_code(instance: &InstanceToComplete, prefix: &str) -> String {
    if let Some(table) = instance.problem.language.table() {
        return in_braces::without_code(table, instance, prefix).to_owned();
    }
    let Parts { statement, code } = instance.split(prefix);
    match &instance.problem.tests {
        Tests::Function(tests) | Tests::Oracle(tests) => format!(
            "{statement}{}",
            imports_and_header(code, top_level_name(&tests.entry_point))
        ),
        Tests::Pytest(_) => instance.prompt().trim_end().to_owned(),
        Tests::Stdio => format!("{statement}{}", up_to_last_input(code)),
    }
}

/// The function's header and the imports before it, each after a line break, if `code` has that
/// header. The tests call the function by its name, which only the header may give.
fn imports_and_header(code: &str, function: &str) -> String {
    let mut lines = layout::lines(code);
    lines.retain(Line::is_top_level);
    let Some(header) = lines
        .iter()
        .rfind(|line| line.defined_name() == Some(function))
    else {
        return String::new();
    };

    let mut kept = String::new();
    for line in &lines {
        if line.is_import() && line.start < header.start {
            kept.push('\n');
            kept.push_str(line.text_in(code));
        }
    }
    kept.push('\n');
    kept.push_str(&code[header.start..header.header_end()]);
    kept
}

fn up_to_last_input(code: &str) -> &str {
    match layout::lines(code).iter().rfind(|line| calls_input(line)) {
        Some(line) => &code[..line.end()],
        None => "",
    }
}

fn calls_input(line: &Line) -> bool {
    let mut neighbours = line.tokens.windows(2);
    neighbours.any(|pair| pair[0].text == "input" && pair[1].text == "(")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removal_leaves_the_statement_of_a_function() {
        let prompt = "import a\n\n\ndef f():\n    '''Do.\n\n    It.'''\n";
        let instance = InstanceToComplete::function_example(prompt);
        let statement = "import a\ndef f():\n    '''Do.\n    It.'''";
        let prefix = format!("{statement}\n    x = 1");
        assert_eq!(without_code(&instance, &prefix), statement);
    }

    #[test]
    fn removal_keeps_a_contest_program_up_to_its_last_input() {
        let instance = InstanceToComplete::contest_example("'''Use input().'''\n");
        let kept = "'''Use input().'''\nn = input()\nm = 1\na = [input(),\n 2]";
        let prefix = format!("{kept}\nb = 'input()'");
        assert_eq!(without_code(&instance, &prefix), kept);
        assert_eq!(
            without_code(&instance, "'''Use input().'''\nx = 1"),
            "'''Use input().'''"
        );
    }

    #[test]
    fn removal_keeps_a_header_that_the_prompt_lacks() {
        let instance = InstanceToComplete::function_example("'''Do it.'''\n");
        let prefix = "'''Do it.'''\nimport re\ndef g():\n\treturn 1 - 1\ndef f(a: int): return a -";
        assert_eq!(
            without_code(&instance, prefix),
            "'''Do it.'''\nimport re\ndef f(a: int):"
        );
    }
}
