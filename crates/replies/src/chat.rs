//! What a chat model is asked, and how its reply is made into a whole program.

use bugsmith_model::{Finish, Message, Prompt};
use bugsmith_records::{Language, Tests};
use bugsmith_syntax::Syntax;

use crate::gather::{ReplyCode, is_indented, reads_input};
use crate::instance::{InstanceToComplete, Parts};
use crate::layout::{self, Block, Line};
use crate::trim::trim_python;
use crate::{future_imports, in_braces, in_file};

const COMPLETE_IN_FILE: &str = "Complete the last function in this part of a Python file.";
const REPAIR_IN_FILE: &str = "The last function in this part of a Python file may have a bug. If \
    it has, fix it with the smallest change.";
pub(crate) const REPLY_WITH_FUNCTION: &str = "Reply with that function alone, in one code block.";
pub(crate) const HOW_TO_REPLY: &str = "Reply with the whole program in one code block.";

pub fn completion_question(instance: &InstanceToComplete, prefix: &str) -> Prompt {
    let language = instance.problem.language;
    let request = format!("Complete this {} program.", language.title());
    match instance.problem.tests {
        Tests::Pytest(_) => question(COMPLETE_IN_FILE, REPLY_WITH_FUNCTION, language, prefix),
        _ => question(&request, HOW_TO_REPLY, language, prefix),
    }
}

pub fn repair_question(instance: &InstanceToComplete, program: &str) -> Prompt {
    let language = instance.problem.language;
    let title = language.title();
    let request =
        format!("This {title} program may have a bug. If it has, fix it with the smallest change.");
    match instance.problem.tests {
        Tests::Pytest(_) => question(REPAIR_IN_FILE, REPLY_WITH_FUNCTION, language, program),
        _ => question(&request, HOW_TO_REPLY, language, program),
    }
}

fn question(request: &str, how_to_reply: &str, language: Language, code: &str) -> Prompt {
    let text = format!("{request} {how_to_reply}\n\n```{language}\n{code}\n```");
    Prompt::Chat(vec![Message::User(text)])
}

/// The program that `reply` makes of `prefix`. A model may give all of the program, the function,
/// the function's body, or only what follows the prefix.
pub fn program(instance: &InstanceToComplete, prefix: &str, reply: &str, finish: Finish) -> String {
    if let Some(table) = instance.problem.language.table() {
        return in_braces::completed(table, instance, prefix, reply);
    }
    let reply = ReplyCode::read(reply, instance);
    let code = &reply.answer;
    let after_prefix = |code: &str| format!("{prefix}\n{code}");
    let program = match &instance.problem.tests {
        Tests::Pytest(tests) => {
            return program_in_file(instance, tests.function_name(), prefix, &reply);
        }
        Tests::Function(_) | Tests::Oracle(_) if has_whole_function(instance, code) => {
            let whole = reply.supply(trim_reply(instance, code, finish));
            return below_head(instance, prefix, &whole);
        }
        Tests::Function(_) | Tests::Oracle(_) => {
            with_whole_body(instance, prefix, code).unwrap_or_else(|| after_prefix(code))
        }
        Tests::Stdio => {
            let code = reply.contest_program(prefix);
            with_whole_contest_program(instance, prefix, &code)
                .unwrap_or_else(|| after_prefix(&code))
        }
    };
    reply.supply(trim_reply(instance, &program, finish))
}

/// A reply that quotes the prefix's function before its own has not made a second attempt. So
/// nothing is cut up to the start of the last definition.
pub(crate) fn trim_reply<'a>(
    instance: &InstanceToComplete,
    code: &'a str,
    finish: Finish,
) -> &'a str {
    let given = match instance.function_in(code) {
        Some(function) => function.start + 1,
        None => 0,
    };
    trim_python(instance, code, given, finish)
}

/// The program that `reply` makes of the function `name` of a project's file.
fn program_in_file(
    instance: &InstanceToComplete,
    name: &str,
    prefix: &str,
    reply: &ReplyCode,
) -> String {
    let code = &reply.answer;
    if let Some(program) = in_file::with_function_of(instance.prompt(), name, &reply.supply(code)) {
        return program;
    }
    let Parts {
        statement,
        code: partial_code,
    } = instance.split(prefix);
    let first_line = |text| layout::non_blank_lines(text).next();
    let is_whole_body = first_line(code) == first_line(partial_code);
    let start = if is_whole_body { statement } else { prefix };
    in_file::trim(instance.prompt(), &format!("{start}\n{code}"), start.len()).to_owned()
}

fn has_whole_function(instance: &InstanceToComplete, code: &str) -> bool {
    !is_indented(code) && instance.function_in(code).is_some()
}

/// `code` below the imports and helpers that the prefix has before the function, which a model
/// often leaves out.
fn below_head(instance: &InstanceToComplete, prefix: &str, code: &str) -> String {
    let replaced = instance
        .function_in(prefix)
        .or_else(|| layout::blocks(prefix).pop());
    let head = match replaced {
        Some(block) => &prefix[..block.start],
        None => "",
    };
    if layout::contains_code(code, head) {
        code.to_owned()
    } else {
        future_imports::join(head, code)
    }
}

/// The program, if `code` starts as the body of the prefix's function does.
fn with_whole_body(instance: &InstanceToComplete, prefix: &str, code: &str) -> Option<String> {
    let function = instance.function_in(prefix)?;
    let body = first_line_of_body(&function)?;
    if layout::lines(code).first()?.text_in(code) != body.text_in(prefix) {
        return None;
    }
    Some(format!("{}{code}", &prefix[..body.start]))
}

/// The first line after the function's header and docstring.
fn first_line_of_body<'b, 'a>(function: &'b Block<'a>) -> Option<&'b Line<'a>> {
    let lines = &function.lines;
    let header = lines
        .iter()
        .position(|line| line.defined_name().is_some())?;
    lines[header + 1..].iter().find(|line| !line.is_docstring())
}

/// The program, if `code` can stand without the prefix's partial code.
fn with_whole_contest_program(
    instance: &InstanceToComplete,
    prefix: &str,
    code: &str,
) -> Option<String> {
    let Parts {
        statement,
        code: partial_code,
    } = instance.split(prefix);
    let lines = layout::lines(code);
    let first_line = lines.first()?;

    let needs_input_of_prefix = reads_input(partial_code) && !reads_input(code);
    if !first_line.is_top_level() || needs_input_of_prefix {
        return None;
    }
    let has_own_statement = first_line.is_docstring();
    if has_own_statement {
        Some(code.to_owned())
    } else {
        Some(future_imports::join(&format!("{statement}\n"), code))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_reply_gives_the_whole_function() {
        let prompt = "import re\ndef f(n):\n    '''Do.'''\n";
        let instance = InstanceToComplete::function_example(prompt);
        let prefix = "import re\ndef f(n):\n    '''Do.'''\n    n -= 1";
        let function = "def f(n):\n    '''Do.'''\n    n -= 1\n\n    return n";
        let indented = function.replace('\n', "\n   ");
        for reply in [
            format!(
                "Sure!\n```python\nimport re\n{function}\n\nprint(f(1))\n```\n\
                 It prints:\n```\n0\n```"
            ),
            format!("<think>```python\ndef f(): 1\n```</think>\n```py\n{function}"),
            format!("```python\n{prefix}\n```\nbecomes\n```python\n{function}\n```"),
            format!("1. The code:\n   ```Python\n   {indented}\n   ```"),
            format!("Here's the code:\n\n{function}\n\nThis returns n."),
            "```\n    n -= 1\n\n    return n\n```".to_owned(),
            "```\n\n    return n\n```".to_owned(),
        ] {
            assert_eq!(
                program(&instance, prefix, &reply, Finish::Stop),
                format!("import re\n{function}"),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_contest_reply_takes_from_other_blocks_only_what_it_lacks() {
        let instance = InstanceToComplete::contest_example("'Do.'\n");
        let prefix = "'Do.'\na = input()\nif a:\n    pass";
        let rest = "else:\n    print(math.pi, a)";
        let main = "def main():\n    print(input())";
        for (blocks, expected) in [
            (
                vec![prefix, "import math", rest, "a = 70"],
                format!("'Do.'\nimport math\na = input()\nif a:\n    pass\n{rest}"),
            ),
            (
                vec!["b = input()", "print(b)"],
                "'Do.'\nb = input()\nprint(b)".to_owned(),
            ),
            (vec![main, "main()"], format!("'Do.'\n{main}\nmain()")),
        ] {
            let reply = format!("```\n{}\n```", blocks.join("\n```\n```\n"));
            assert_eq!(program(&instance, prefix, &reply, Finish::Stop), expected);
        }
    }

    #[test]
    fn a_contest_reply_is_the_program_if_it_reads_the_input() {
        let instance = InstanceToComplete::contest_example("'''Do.'''\n");
        for reply in [
            "```python\nN = input()\nprint(N)\n```",
            "Sure, here:\nN = input()\nprint(N)",
            "print(N)",
        ] {
            assert_eq!(
                program(&instance, "'''Do.'''\nN = input()", reply, Finish::Stop),
                "'''Do.'''\nN = input()\nprint(N)"
            );
        }
    }
}
