//! Cuts off what a model adds after its solution.

use std::collections::HashSet;

use bugsmith_model::Finish;
use bugsmith_syntax::TokenKind;

use super::in_file;
use super::instance::InstanceToComplete;
use super::layout::{self, Block, Line};
use crate::kind::ProgramKind;

/// `program` without the calls, tests, prose, second attempt or half a function that follow the
/// tested function. Its first `given` bytes are never cut.
pub(super) fn trim<'a>(
    instance: &InstanceToComplete,
    program: &'a str,
    given: usize,
    finish: Finish,
) -> &'a str {
    if let ProgramKind::InFile { .. } = instance.kind {
        return in_file::trim(instance.prompt(), program, given);
    }

    let blocks = layout::blocks(program);
    let mut defined = HashSet::new();
    let mut is_after_function = false;
    for (index, block) in blocks.iter().enumerate() {
        if is_after_function && block.start >= given {
            let is_unfinished = index + 1 == blocks.len() && finish != Finish::Stop;
            if is_unfinished || !belongs_to_solution(block, &blocks[..index], &defined) {
                let end = program[..block.start].trim_end().len();
                return &program[..end.max(given)];
            }
        }
        if let Some(name) = block.defined_name() {
            defined.insert(name);
        }
        if instance.is_function(block) {
            is_after_function = true;
        }
    }
    program
}

/// Whether a block defines something new, or gives the `earlier` blocks something that they name,
/// such as a module or a table. `defined` has the earlier functions and classes.
fn belongs_to_solution(block: &Block, earlier: &[Block], defined: &HashSet<&str>) -> bool {
    if let Some(name) = block.defined_name() {
        return !defined.contains(name);
    }
    if tries_out_solution(block, defined) {
        return false;
    }
    block.lines.iter().any(|line| sets_up(line, earlier))
}

fn tries_out_solution(block: &Block, defined: &HashSet<&str>) -> bool {
    let tokens = block.lines.iter().flat_map(|line| &line.tokens);
    let mut words = tokens.map(|token| token.text);
    words.any(|word| matches!(word, "input" | "print" | "assert") || defined.contains(word))
}

/// Whether a line imports or changes something that the `earlier` blocks name.
fn sets_up(line: &Line, earlier: &[Block]) -> bool {
    if line.is_import() {
        return imports_for(line, earlier);
    }
    let first = line.tokens.first();
    let starts_with_name = first.is_some_and(|token| token.kind == TokenKind::Name);
    let assigns = matches!(line.word(1), "=" | "," | "[" | ":") && line.has_word("=");
    let calls_method = line.word(1) == "." && line.word(3) == "(";
    starts_with_name && (assigns || calls_method) && is_named_in(earlier, line.word(0))
}

fn imports_for(import: &Line, earlier: &[Block]) -> bool {
    let tokens = import.tokens.iter();
    let from_keyword_on = tokens.skip_while(|token| token.text != "import");
    for token in from_keyword_on.skip(1) {
        let is_needed = token.kind == TokenKind::Name && is_named_in(earlier, token.text);
        if is_needed || token.text == "*" {
            return true;
        }
    }
    false
}

fn is_named_in(blocks: &[Block], name: &str) -> bool {
    let mut lines = blocks.iter().flat_map(|block| &block.lines);
    lines.any(|line| line.has_word(name))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::complete::{chat, removal};

    const PROMPT: &str = "def f(n):\n\tx = g(n) + LIMIT";
    /// Any characters, mixed with those that have a meaning in Python or in a reply.
    const ANY_REPLY: &str = r#"(\PC|['"\\#\n\r\t (:@]|'''|```|\ndef f|input\(|<think>|é){0,40}"#;

    fn trimmed(completion: &str, finish: Finish) -> String {
        let instance = InstanceToComplete::function_example("'''Do.'''\n");
        let program = format!("{PROMPT}{completion}");
        trim(&instance, &program, PROMPT.len(), finish)[PROMPT.len()..].to_owned()
    }

    #[test]
    fn what_the_function_needs_is_kept() {
        let rest = " + 1\n\n\treturn re.x\n\nLIMIT = 3\nimport re\n@cache\ndef g(n):\n\treturn n\n";
        assert_eq!(trimmed(rest, Finish::Stop), rest);
    }

    #[test]
    fn what_follows_the_solution_is_cut() {
        for junk in [
            "f(3)",
            "x = f(3)",
            "n = int(input())",
            "This works.",
            "```",
            "def f(n):\n\tpass",
            "import nothing",
        ] {
            let completion = format!("\n\treturn x\n\n{junk}\n");
            assert_eq!(trimmed(&completion, Finish::Stop), "\n\treturn x", "{junk}");
        }
        let unfinished = "\n\treturn x\ndef h(a,";
        assert_eq!(trimmed(unfinished, Finish::Length), "\n\treturn x");
    }

    #[test]
    fn nothing_is_cut_before_the_function_or_from_a_contest_program() {
        let function = InstanceToComplete::function_example("");
        let program = "def g():\n\treturn 1\nA = g()\ndef f():\n\treturn A";
        assert_eq!(trim(&function, program, 8, Finish::Length), program);

        let contest = InstanceToComplete::contest_example("");
        let program = "def main():\n    print(1)\n\nmain()";
        assert_eq!(trim(&contest, program, 11, Finish::Stop), program);
    }

    fn repeatable() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    proptest! {
        #![proptest_config(repeatable())]

        #[test]
        fn any_reply_is_taken(text in ANY_REPLY) {
            prop_assert!(text.starts_with(&trimmed(&text, Finish::Length)));

            let function = InstanceToComplete::function_example(&text);
            let contest = InstanceToComplete::contest_example("");
            for instance in [function, contest] {
                removal::without_code(&instance, &text);
                chat::program(&instance, PROMPT, &text, Finish::Stop);
                chat::program(&instance, &text, &text, Finish::Length);
            }
        }
    }
}
