//! What a model is asked in the repair task, and how its answer is made into a whole program.

use bugsmith_edits::Program;
use bugsmith_model::{Finish, Message, Prompt};
use bugsmith_records::Language::Python;
use bugsmith_records::{Failure, Tests};

use crate::chat::{HOW_TO_REPLY, REPLY_WITH_FUNCTION, trim_reply};
use crate::gather::{ReplyCode, is_indented};
use crate::instance::InstanceToComplete;
use crate::layout::{self, Block, Line};
use crate::merge::merged;
use crate::needed::function_with_helpers;
use crate::{diff, in_braces, in_file, markdown};
use bugsmith_syntax::Syntax;

pub use crate::diff::is_diff;

/// The number of bugs is not told, since it would say when to stop looking.
const REQUEST_IN_FILE: &str =
    "The last function in this part of a Python file has one or more bugs.";
const SMALLEST_FIX: &str = "Fix them with the smallest change, and leave the rest as it is.";

/// Trimming takes time with the square of an answer's statements. One that exceeds the limit of a
/// repair by more than this is left as it is, and a scoring then refuses it.
const MAX_TOKENS_TO_TRIM: usize = 50_000;

/// The question for a chat model. `failing_test` is a [`hint`].
pub fn question(
    instance: &InstanceToComplete,
    program: &str,
    failing_test: Option<&str>,
) -> Prompt {
    let language = instance.problem.language;
    let of_program = format!("This {} program has one or more bugs.", language.title());
    let (request, how_to_reply) = match instance.problem.tests {
        Tests::Pytest(_) => (REQUEST_IN_FILE, REPLY_WITH_FUNCTION),
        Tests::Function(_) | Tests::Oracle(_) | Tests::Stdio => (of_program.as_str(), HOW_TO_REPLY),
    };
    let mut text =
        format!("{request} {SMALLEST_FIX} {how_to_reply}\n\n```{language}\n{program}\n```");
    if let Some(hint) = failing_test {
        text += &format!("\n\n{hint}");
    }
    Prompt::Chat(vec![Message::User(text)])
}

/// The `failure` of a buggy program in words. `test_code` is the source of a project's test.
pub fn hint(tests: &Tests, failure: &Failure, test_code: Option<&str>) -> String {
    let mut text = "It fails this test.".to_owned();
    let mut test = test_code.or(failure.test.as_deref());
    let mut message = failure.message.as_deref();
    match tests {
        Tests::Function(tests) if test.is_some_and(|test| test.contains("candidate")) => {
            let function = &tests.entry_point;
            text = format!("It fails this test, in which `candidate` is `{function}`.");
        }
        Tests::Function(_) => {}
        // Our own comparison with the reference says nothing, and nor does a contest test's name.
        Tests::Oracle(_) => {
            text = "It does not give the right result for these arguments.".to_owned();
            test = None;
            message = message.filter(|&message| message != "AssertionError");
        }
        Tests::Stdio => test = None,
        // The line is one of the test's file, which is not shown.
        Tests::Pytest(_) => message = message.and_then(|it| it.split(", at line ").next()),
    }
    for (label, part) in [
        ("Test", test),
        ("Input", failure.input.as_deref()),
        ("Expected", failure.expected.as_deref()),
        ("Actual", failure.actual.as_deref()),
        ("Failure", message),
    ] {
        if let Some(part) = part.map(str::trim_end) {
            let separator = if part.contains('\n') { '\n' } else { ' ' };
            text += &format!("\n{label}:{separator}{part}");
        }
    }
    text
}

/// The program that `reply` makes of the `buggy` one. A model may give all of the program, some
/// of its functions, the tested function's body, or a diff. A reply without code gives none.
pub fn program(instance: &InstanceToComplete, buggy: &str, reply: &str, finish: Finish) -> String {
    if let Some(table) = instance.problem.language.table() {
        return in_braces::repaired(table, instance, buggy, reply);
    }
    let original = Program::read(Python, buggy);
    let is_no_answer = |block: &str| is_diff(block) || is_quote(block, buggy, &original);
    let code = ReplyCode::read_without(reply, instance, is_no_answer);
    let answer = &code.answer;
    if let Some(diff) = diff_in(reply) {
        // Without a block of Python, the answer is all of the reply.
        let has_code = !is_no_answer(answer) && !markdown::python_blocks(reply).is_empty();
        match diff::apply(&diff, buggy) {
            // It is judged as it stands, and does not compile.
            None if !has_code => return diff,
            Some(mended) if !has_code || instance.function_in(answer).is_none() => return mended,
            _ => {}
        }
    }
    let most_tokens = original.most_tokens_of_a_repair();
    if Program::has_more_tokens(Python, answer, most_tokens + MAX_TOKENS_TO_TRIM) {
        return answer.clone();
    }
    if layout::lines(answer).is_empty() {
        return String::new();
    }

    let merged_unless_too_large = |code: &str| {
        if Program::has_more_tokens(Python, code, most_tokens) {
            return code.to_owned();
        }
        merged(buggy, code)
    };
    let Some(entry_point) = instance.problem.tests.function_name() else {
        if has_only_functions(answer) {
            return merged_unless_too_large(&code.supply(answer));
        }
        return code.supply(&code.contest_program(buggy));
    };
    let name = entry_point.rsplit('.').next().unwrap_or(entry_point);
    let answer = with_header(buggy, name, answer).unwrap_or_else(|| answer.clone());
    if instance.problem.tests.in_project().is_none() {
        return merged_unless_too_large(&code.supply(trim_reply(instance, &answer, finish)));
    }
    let needed = function_with_helpers(buggy, name, &code.supply(&answer));
    let mended = in_file::with_function_of(instance.prompt(), name, &needed.unwrap_or_default());
    mended.unwrap_or(answer)
}

/// Whether `block` is the `buggy` program or one of its definitions, unchanged. `original` is
/// that program as it was read.
fn is_quote(block: &str, buggy: &str, original: &Program<'_>) -> bool {
    let block = layout::indented(block.trim_start_matches('\n'), "");
    let quoted = Program::read(Python, &block);
    let first = layout::lines(&block).first().and_then(Line::defined_name);
    let lines = layout::lines(buggy);
    for (place, line) in lines.iter().enumerate() {
        if first.is_some() && line.defined_name() == first {
            let text = layout::text_of(layout::statement_at(&lines, place), buggy);
            if Program::read(Python, &layout::indented(text, "")).has_code_of(&quoted) {
                return true;
            }
        }
    }
    original.has_code_of(&quoted)
}

/// All diffs in a reply's blocks as one, or else the reply itself if it is one.
pub(crate) fn diff_in(reply: &str) -> Option<String> {
    let reply = markdown::after_thinking(reply);
    let mut blocks = markdown::all_blocks(reply);
    if blocks.is_empty() {
        return is_diff(reply).then(|| reply.to_owned());
    }
    blocks.retain(|block| is_diff(block));
    // A hunk ends with its block, and may lack a header.
    let diffs = blocks.iter().map(|block| format!("@@\n{block}\n"));
    (!blocks.is_empty()).then(|| diffs.collect())
}

/// The function `name` of the `buggy` program with this `code` for its body, if it is a body: it
/// is indented, and is not just methods of that program.
fn with_header(buggy: &str, name: &str, code: &str) -> Option<String> {
    let (old, new) = (layout::lines(buggy), layout::lines(code));
    let first = new.iter().position(|line| line.word(0) != "@")?;
    let is_known = |name| old.iter().any(|line| line.defined_name() == Some(name));
    let is_alone = first + layout::statement_at(&new, first).len() == new.len();
    let is_other_method = is_alone && new[first].defined_name().is_some_and(is_known);
    let has_header = new.iter().any(|line| line.defined_name() == Some(name));
    if !is_indented(code) || is_other_method || has_header {
        return None;
    }

    let place = old
        .iter()
        .rposition(|line| line.defined_name() == Some(name))?;
    let decorators = old[..place]
        .iter()
        .rev()
        .take_while(|line| line.word(0) == "@")
        .count();
    let header = &buggy[old[place - decorators].start..old[place].header_end()];
    Some(format!("{}\n{code}", layout::indented(header, "")))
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
            language: bugsmith_records::Language::Python,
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
            "def f(a):\n    return g(a) + 1\ndef main():\n    print(f(1))\ndef check(c):\n    assert c(1)\nmain()",
            "# Buggy\ndef f(a):\n    return g(a) - 1\n# Fixed\ndef f(a):\n    return g(a) + 1",
            "```diff\n def f(a):\n     'Adds 1.'\n-    return g(a) - 1\n+    return g(a) + 1\n```",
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
    fn a_body_goes_below_a_header_that_the_statement_lacks() {
        let instance = instance(
            "'Add 1.'\n",
            Tests::function("A().f".to_owned(), String::new()),
        );
        let buggy = "'Add 1.'\nclass A:\n    def f(self, a):\n        return a - 1\n    b = 2";
        let mended = program(&instance, buggy, "        return a + 1", Finish::Stop);
        assert!(
            Program::read(Python, &mended)
                .has_code_of(&Program::read(Python, &buggy.replace('-', "+"))),
            "{mended}"
        );
    }

    #[test]
    fn a_fix_that_only_indents_or_shortens_is_no_quote() {
        let instance = instance("'Add.'\n", Tests::Stdio);
        let buggy = "'Add.'\nif input():\n    print(1)\nprint(2)";
        for fix in [
            "if input():\n    print(1)",
            "if input():\n    print(1)\n    print(2)",
        ] {
            let reply = format!("```python\n{buggy}\n```\nFixed:\n```python\n{fix}\n```");
            assert_eq!(program(&instance, buggy, &reply, Finish::Stop), fix);
        }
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
