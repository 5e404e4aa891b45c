//! Cuts off what a model adds after its solution.

use std::borrow::Cow;
use std::collections::HashSet;

use bugsmith_model::Finish;
use bugsmith_records::Tests;
use bugsmith_syntax::{Source, Syntax, is_built_in};

use crate::instance::InstanceToComplete;
use crate::layout::{self, Block, Line};
use crate::{in_braces, in_file};

/// `program` without the calls, tests, prose, second attempt or half a function that follow the
/// tested function. Its first `given` bytes are never cut. A class that it is in is closed.
pub fn trim<'a>(
    instance: &InstanceToComplete,
    program: &'a str,
    given: usize,
    finish: Finish,
) -> Cow<'a, str> {
    match instance.problem.language.table() {
        Some(table) => in_braces::trim(table, instance, program, given).into(),
        None => trim_python(instance, program, given, finish).into(),
    }
}

pub(crate) fn trim_python<'a>(
    instance: &InstanceToComplete,
    program: &'a str,
    given: usize,
    finish: Finish,
) -> &'a str {
    if let Tests::Pytest(_) = instance.problem.tests {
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
            solution.role_of(block, &blocks[..index], instance)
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
    /// The global names that they set or read. A function's own variables are not among them.
    globals: HashSet<&'a str>,
    imported: HashSet<&'a str>,
}

impl<'a> Solution<'a> {
    fn grow_to(&mut self, blocks: &'a [Block<'a>], program: &'a str) {
        for block in &blocks[self.blocks.len()..] {
            let source = Source::parse(block.text_in(program));
            self.globals.extend(source.missing_names());
            self.globals.extend(block.names_set());
            for line in &block.lines {
                if line.is_import() {
                    self.imported.extend(line.names_set());
                } else if line.word(0) == "global" {
                    self.globals
                        .extend(line.tokens.iter().map(|token| token.text));
                }
            }
        }
        self.blocks = blocks;
    }

    /// `earlier` are the solution's blocks, and the spare ones between them and `block`.
    fn role_of(&self, block: &Block, earlier: &[Block], instance: &InstanceToComplete) -> Role {
        let names = block.names_set();
        let is_wanted = names.iter().any(|name| self.globals.contains(name));
        let follows_solution = earlier.len() == self.blocks.len();

        if let Some(name) = block.defined_name() {
            let is_second_attempt = earlier.iter().any(|it| it.defined_name() == Some(name));
            return if is_second_attempt {
                Role::Foreign
            } else if is_wanted || follows_solution || self.uses_built_in(name) {
                Role::Needed
            } else {
                Role::Spare
            };
        }
        // `sys.exit(main())` tries out the solution, where `table.append(f(1))` fills its table.
        let mut defined = earlier.iter().filter_map(Block::defined_name);
        let passes_result_on = names.iter().all(|name| self.imported.contains(name))
            && defined.any(|name| block.has_word(name));
        if block.is_trial() || passes_result_on {
            return Role::Foreign;
        }
        if is_wanted || (follows_solution && self.may_need_import(block)) {
            return Role::Needed;
        }
        let is_import_or_text = |line: &Line| line.is_import() || line.is_docstring();
        let sets_up = !names.is_empty() || block.lines.iter().all(is_import_or_text);
        if sets_up && !instance.is_named_in(block) {
            return Role::Spare;
        }
        Role::Foreign
    }

    /// A helper that has the name of a built-in, such as `sum`, is not missed, but is meant.
    fn uses_built_in(&self, name: &str) -> bool {
        is_built_in(name) && self.blocks.iter().any(|kept| kept.has_word(name))
    }

    /// Whether `block` imports `*`, or a name such as `pow` that replaces a built-in one.
    fn may_need_import(&self, block: &Block) -> bool {
        let is_named = |name: &&str| self.blocks.iter().any(|kept| kept.has_word(name));
        let mut imports = block.lines.iter().filter(|line| line.is_import());
        imports.any(|line| line.has_word("*") || line.names_set().iter().any(is_named))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{chat, removal};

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
            "import sys\nsys.setrecursionlimit(9999)\ndef g(n):\n\treturn n",
            "'The limit.'\nA, LIMIT = 0, 1\nLIMIT += 1",
            "A = LIMIT = max(a=1)",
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
            "import sys\nn = int(sys.argv[1])",
            "r = f(3)\nLIMIT = r[0]",
        ] {
            let completion = format!("\n\treturn x\n\n{junk}\n");
            assert_eq!(trimmed(&completion, Finish::Stop), "\n\treturn x", "{junk}");
        }
        let unfinished = "\n\treturn x\ndef h(a,";
        assert_eq!(trimmed(unfinished, Finish::Length), "\n\treturn x");
    }

    #[test]
    fn a_call_through_a_module_of_the_solution_is_cut() {
        let kept = "\n\treturn sys.maxsize\nimport sys";
        assert_eq!(
            trimmed(&format!("{kept}\nsys.exit(f(1))"), Finish::Stop),
            kept
        );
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

    proptest! {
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
