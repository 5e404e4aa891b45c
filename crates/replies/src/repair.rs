//! What a model is asked in the repair task, and how its answer is made into a whole program.

use bugsmith_model::{Finish, Message, Prompt};
use bugsmith_records::{Failure, Tests};

use crate::chat::{HOW_TO_REPLY, REPLY_WITH_FUNCTION, trim_reply};
use crate::gather::{ReplyCode, is_indented};
use crate::instance::InstanceToComplete;
use crate::layout::{self, Block, Line};
use crate::merge::merged;
use crate::{diff, in_file, markdown};

/// The number of bugs is not told, since it would say when to stop looking.
const REQUEST: &str = "This Python program has one or more bugs.";
const REQUEST_IN_FILE: &str =
    "The last function in this part of a Python file has one or more bugs.";
const SMALLEST_FIX: &str = "Fix them with the smallest change, and leave the rest as it is.";

/// The question for a chat model. `failing_test` is a [`hint`].
pub fn question(
    instance: &InstanceToComplete,
    program: &str,
    failing_test: Option<&str>,
) -> Prompt {
    let (request, how_to_reply) = match instance.problem.tests {
        Tests::Pytest(_) => (REQUEST_IN_FILE, REPLY_WITH_FUNCTION),
        Tests::Function(_) | Tests::Oracle(_) | Tests::Stdio => (REQUEST, HOW_TO_REPLY),
    };
    let mut text = format!("{request} {SMALLEST_FIX} {how_to_reply}\n\n```python\n{program}\n```");
    if let Some(hint) = failing_test {
        text += &format!("\n\n{hint}");
    }
    Prompt::Chat(vec![Message::User(text)])
}

/// The `failure` of a buggy program in words. `test_code` is the source of a project's test.
pub fn hint(tests: &Tests, failure: &Failure, test_code: Option<&str>) -> String {
    let mut text = match tests {
        Tests::Function(tests) | Tests::Oracle(tests)
            if failure
                .test
                .as_ref()
                .is_some_and(|test| test.contains("candidate")) =>
        {
            format!(
                "It fails this test, in which `candidate` is `{}`.",
                tests.entry_point
            )
        }
        _ => "It fails this test.".to_owned(),
    };
    // The name of a contest's test says nothing.
    let test = test_code.or(failure.test.as_deref().filter(|_| *tests != Tests::Stdio));
    for (label, part) in [
        ("Test", test),
        ("Input", failure.input.as_deref()),
        ("Expected", failure.expected.as_deref()),
        ("Actual", failure.actual.as_deref()),
        ("Failure", failure.message.as_deref()),
    ] {
        if let Some(part) = part.map(str::trim_end) {
            let separator = if part.contains('\n') { '\n' } else { ' ' };
            text += &format!("\n{label}:{separator}{part}");
        }
    }
    text
}

/// Whether `text` is a diff as it stands, without a fence.
pub fn is_diff(text: &str) -> bool {
    diff::is_diff(text)
}

/// The program that `reply` makes of the `buggy` one. A model may give all of the program, some
/// of its functions, the tested function's body, or a diff. A reply without code gives none.
pub fn program(instance: &InstanceToComplete, buggy: &str, reply: &str, finish: Finish) -> String {
    let is_quote = |block: &str| layout::contains_code(buggy, block) || diff::is_diff(block);
    let code = ReplyCode::read_without(reply, instance, is_quote);
    let has_new_function = !is_quote(&code.answer) && instance.function_in(&code.answer).is_some();
    if !has_new_function && let Some(diff) = diff_in(reply) {
        match diff::apply(&diff, buggy) {
            Some(mended) => return mended,
            // A diff that does not fit is judged as it stands, and does not compile.
            None if is_quote(&code.answer) => return diff,
            None => {}
        }
    }
    if layout::lines(&code.answer).is_empty() {
        return String::new();
    }

    let answer = &code.answer;
    let as_body = || format!("{}\n{answer}", instance.split(buggy).statement);
    match &instance.problem.tests {
        Tests::Pytest(tests) => {
            let (prompt, name) = (instance.prompt(), tests.function_name());
            in_file::with_function_of(prompt, name, &code.supply(answer)).unwrap_or_else(as_body)
        }
        Tests::Function(_) | Tests::Oracle(_) if is_body(buggy, answer) => {
            trim_reply(instance, &as_body(), finish).to_owned()
        }
        Tests::Function(_) | Tests::Oracle(_) => {
            merged(buggy, &code.supply(trim_reply(instance, answer, finish)))
        }
        Tests::Stdio if has_only_functions(answer) => merged(buggy, &code.supply(answer)),
        Tests::Stdio => code.supply(&code.contest_program(buggy)),
    }
}

/// All diffs in a reply's blocks as one, or else the reply itself if it is one.
fn diff_in(reply: &str) -> Option<String> {
    let reply = markdown::after_thinking(reply);
    let mut blocks = markdown::all_blocks(reply);
    if blocks.is_empty() {
        return diff::is_diff(reply).then(|| reply.to_owned());
    }
    blocks.retain(|block| diff::is_diff(block));
    // A hunk ends with its block, and may lack a header.
    let diffs = blocks.iter().map(|block| format!("@@\n{block}\n"));
    (!blocks.is_empty()).then(|| diffs.collect())
}

/// Indented code is the tested function's body, unless it is one of the program's methods alone.
fn is_body(buggy: &str, code: &str) -> bool {
    let lines = layout::lines(code);
    let name = lines.first().and_then(Line::defined_name);
    let is_one_function = name.is_some() && in_file::statement_at(&lines, 0).len() == lines.len();
    let is_known = layout::lines(buggy)
        .iter()
        .any(|line| line.defined_name() == name);
    is_indented(code) && !(is_one_function && is_known)
}

fn has_only_functions(code: &str) -> bool {
    let is_definition = |block: &Block<'_>| block.defined_name().is_some();
    let is_import = |block: &Block<'_>| block.lines.iter().all(Line::is_import);
    let blocks = layout::blocks(code);
    blocks.iter().any(is_definition) && blocks.iter().all(|it| is_definition(it) || is_import(it))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use bugsmith_records::{ByMode, Problem};

    use super::*;

    const PROMPT: &str = "import math\ndef g(a):\n    return a\ndef f(a):\n    'Adds 1.'\n";

    fn instance(prompt: &str, tests: Tests) -> InstanceToComplete {
        let problem = Problem {
            task_id: "T".to_owned(),
            prompt: prompt.to_owned(),
            canonical_solution: String::new(),
            buggy_solution: None,
            tests,
        };
        InstanceToComplete::new(String::new(), Arc::new(problem), ByMode::default())
    }

    fn mend_function(reply: &str) -> String {
        let instance = instance(PROMPT, Tests::function("f".to_owned(), String::new()));
        program(
            &instance,
            &format!("{PROMPT}    return g(a) - 1"),
            reply,
            Finish::Stop,
        )
    }

    #[test]
    fn each_form_of_answer_gives_the_same_program() {
        let mended = format!("{PROMPT}    return g(a) + 1");
        for reply in [
            &mended,
            &format!("Sure:\n```python\n{mended}\nprint(f(1))\n```"),
            "def f(a):\n    return g(a) + 1",
            "    return g(a) + 1\n",
            "```py\ndef f(a):\n    return g(a) + 1\n```\nIt was:\n```\ndef f(a):\n    return g(a) - 1\n```",
            "Changes:\n- the sign\n```diff\n-    return g(a) - 1\n+    return g(a) + 1\n```",
            "```python\n-    return g(a) - 1\n+    return g(a) + 1\n```\n```python\nf(1)\n```",
            "--- a\n+++ b\n@@ -4,3 +4,3 @@\n def f(a):\n     'Adds 1.'\n-    return g(a) - 1\n+    return g(a) + 1\n",
            "```diff\n-return x\n+return y\n```\nIn full:\n```python\ndef f(a):\n    return g(a) + 1\n```",
        ] {
            let program = mend_function(reply);
            assert_eq!(
                layout::bare_code(&program),
                layout::bare_code(&mended),
                "{reply}"
            );
        }
    }

    #[test]
    fn an_answer_without_a_fix_is_not_taken_for_one() {
        assert_eq!(mend_function(" \n"), "");
        let misfit = "-    return x\n+    return y";
        assert!(mend_function(&format!("```diff\n{misfit}\n```")).contains(misfit));
    }

    #[test]
    fn a_contest_program_is_whole_unless_it_has_only_functions() {
        let instance = instance("'Add 1.'\n", Tests::Stdio);
        let buggy = "'Add 1.'\ndef f(a):\n    return a - 1\nprint(f(int(input())))";
        let mend = |reply| program(&instance, buggy, reply, Finish::Stop);
        assert_eq!(mend("print(int(input()) + 1)"), "print(int(input()) + 1)");
        assert_eq!(
            mend("def f(a):\n    return a + 1").trim_end(),
            buggy.replace('-', "+")
        );
    }
}
