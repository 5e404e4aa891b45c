//! Cuts off what a model adds after its solution.

use std::collections::HashSet;

use bugsmith_model::Finish;
use bugsmith_syntax::{Source, TokenKind};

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
    let Some(function) = blocks.iter().position(|block| instance.is_function(block)) else {
        return program;
    };

    let mut solution = Solution::default();
    for (index, block) in blocks.iter().enumerate() {
        let is_unfinished = index + 1 == blocks.len() && finish != Finish::Stop;
        let role = if index <= function || block.start < given {
            Role::Needed
        } else if is_unfinished {
            Role::Foreign
        } else {
            solution.role_of(block, &blocks[..index])
        };
        match role {
            Role::Needed => solution.grow_to(&blocks[..=index], program),
            Role::Spare => {}
            Role::Foreign => break,
        }
    }

    let Some(first_cut) = blocks.get(solution.blocks.len()) else {
        return program;
    };
    let end = program[..first_cut.start].trim_end().len();
    &program[..end.max(given)]
}

/// What a block after the tested function is to the solution.
enum Role {
    Needed,
    /// It stays if a block after it is needed, as the import before a helper does.
    Spare,
    /// The solution has ended before it.
    Foreign,
}

/// The first blocks of a program, as far as they are known to belong to the solution.
#[derive(Default)]
struct Solution<'a> {
    blocks: &'a [Block<'a>],
    /// The names that one of them reads and does not itself define.
    wanted: HashSet<&'a str>,
}

impl<'a> Solution<'a> {
    fn grow_to(&mut self, blocks: &'a [Block<'a>], program: &'a str) {
        for block in &blocks[self.blocks.len()..] {
            let source = Source::parse(block.text_in(program));
            self.wanted.extend(source.missing_names());
        }
        self.blocks = blocks;
    }

    /// `earlier` are the solution's blocks, and the spare ones between them and `block`.
    fn role_of(&self, block: &Block, earlier: &[Block]) -> Role {
        let mut defined = earlier.iter().filter_map(Block::defined_name);
        if let Some(name) = block.defined_name() {
            if defined.any(|earlier_name| earlier_name == name) {
                return Role::Foreign;
            }
            let follows_solution = earlier.len() == self.blocks.len();
            if follows_solution || self.wanted.contains(name) {
                return Role::Needed;
            }
            return Role::Spare;
        }
        if block.is_trial() {
            return Role::Foreign;
        }

        // `x = f(3)` tries out the solution, even if that has an `x` of its own.
        let calls_solution = defined.any(|name| block.has_word(name));
        for line in &block.lines {
            let is_wanted = self.wanted.contains(line.word(0));
            if sets_up(line, self.blocks) && (is_wanted || !calls_solution) {
                return Role::Needed;
            }
        }
        let may_set_up = |line: &Line| line.is_import() || line.is_assignment();
        if block.lines.iter().any(may_set_up) {
            return Role::Spare;
        }
        Role::Foreign
    }
}

/// Whether a line imports or changes something that the `earlier` blocks name.
fn sets_up(line: &Line, earlier: &[Block]) -> bool {
    if line.is_import() {
        return imports_for(line, earlier);
    }
    let calls_method = line.word(1) == "." && line.word(3) == "(";
    (line.is_assignment() || calls_method) && is_named_in(earlier, line.word(0))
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
    blocks.iter().any(|block| block.has_word(name))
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
    fn what_a_later_helper_needs_is_kept_wherever_it_stands() {
        for rest in [
            "import math\nONE = 1\ndef g(n):\n\treturn math.floor(ONE)",
            "A = 1\ndef h():\n\treturn A\nB = h()\ndef g(n):\n\treturn B",
            "def h():\n\treturn []\nLIMIT = h()\nfor i in (1, 2):\n\tLIMIT.append(h())",
        ] {
            let completion = format!("\n\treturn x\n{rest}");
            let with_junk = format!("{completion}\nimport nothing\ndef test():\n\tf(1)\ntest()");
            assert_eq!(trimmed(&with_junk, Finish::Stop), completion);
        }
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
