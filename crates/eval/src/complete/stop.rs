//! Where a completion ends. A blank line is no sign of that: many reference solutions have one.

use std::collections::HashSet;

use bugsmith_syntax::TokenKind;

use super::layout::{self, Block};
use super::task::{self, Task};

/// A model often goes on with more functions until its tokens run out. These save that time.
const AFTER_FUNCTION: [&str; 4] = ["\ndef ", "\nclass ", "\nif __name__", "\nprint("];
const AFTER_PROGRAM: [&str; 4] = ["\nif __name__", "\nprint(", "\nassert ", "\n```"];
/// Special tokens that some servers pass on as text.
pub(super) const END_MARKS: [&str; 5] = [
    "<|endoftext|>",
    "<|endofmask|>",
    "<|/ file",
    "<file_sep>",
    "<EOT>",
];

/// What may stand before a bracket without being defined.
const BUILT_IN: &str = "abs all and any ascii assert await bin bool bytearray bytes callable case chr complex del dict \
    dir divmod elif else enumerate eval except exec filter float for format frozenset getattr hasattr hash hex id if \
    import in input int is isinstance issubclass iter lambda len list map match max min next not object oct open or ord \
    pow print raise range repr return reversed round set setattr slice sorted str sum super tuple type while with yield \
    zip Exception";

/// Whether the stop strings for `prompt` end the completion with the function.
pub(super) fn ends_with_function(task: &Task, prompt: &str) -> bool {
    task.ends_with_entry && task::ends_with(prompt, &task.entry_point)
}

/// The stop strings, of which the server gets the first four.
pub(super) fn strings(task: &Task, prompt: &str, end_with_function: bool) -> Vec<String> {
    let mut strings = Vec::new();
    if task.is_contest() {
        // Any top-level code may belong to the program. Another statement does not.
        let opening: Vec<_> = task.split(prompt).0.lines().take(2).collect();
        strings.extend((opening.len() == 2).then(|| format!("\n{}", opening.join("\n"))));
        strings.push("\n```".into());
    } else {
        strings.extend(
            if end_with_function {
                AFTER_FUNCTION
            } else {
                AFTER_PROGRAM
            }
            .map(String::from),
        );
    }
    strings.extend(END_MARKS.map(String::from));
    strings
}

/// Whether `program` calls a name that it has nowhere else: a helper that the model had yet to write.
pub(super) fn lacks_helper(program: &str) -> bool {
    let (mut called, mut known) = (Vec::new(), BUILT_IN.split(' ').collect::<HashSet<_>>());
    for line in layout::lines(program) {
        for (index, token) in line
            .tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.kind == TokenKind::Name)
        {
            match (
                index.checked_sub(1).map(|before| line.word(before)),
                line.word(index + 1),
            ) {
                (Some("."), _) => {}
                (before, "(") if !matches!(before, Some("def" | "class")) => {
                    called.push(token.text)
                }
                _ => _ = known.insert(token.text),
            }
        }
    }
    called
        .iter()
        .any(|name| !known.contains(name) && !name.ends_with("Error"))
}

/// Cuts off what a model adds after the solution: calls, tests, prose, a second attempt or half a function.
///
/// Nothing before byte `given` is cut. `finished` says that the model ended by itself.
pub(super) fn trim<'a>(task: &Task, program: &'a str, given: usize, finished: bool) -> &'a str {
    let blocks = layout::blocks(program);
    let mut defined = HashSet::new();
    for (index, block) in blocks.iter().enumerate() {
        if block.start >= given && defined.contains(task.entry_point.as_str()) {
            let whole = finished || index + 1 < blocks.len();
            let belongs = match block.defines() {
                Some(name) => !defined.contains(name),
                None => is_set_up(block, &blocks[..index], &defined),
            };
            if !(whole && belongs) {
                return &program[..program[..block.start].trim_end().len().max(given)];
            }
        }
        defined.extend(block.defines());
    }
    program
}

/// Whether a top-level statement gives earlier code something that it names, such as a module or a table.
fn is_set_up(block: &Block, earlier: &[Block], functions: &HashSet<&str>) -> bool {
    let is_named = |name: &str| {
        earlier
            .iter()
            .flat_map(|block| &block.lines)
            .any(|line| line.has(name))
    };
    let mut tokens = block.lines.iter().flat_map(|line| &line.tokens);
    if tokens.any(|token| {
        matches!(token.text, "input" | "print" | "assert") || functions.contains(token.text)
    }) {
        return false;
    }
    block.lines.iter().any(|line| {
        let Some(first) = line
            .tokens
            .first()
            .filter(|token| token.kind == TokenKind::Name)
        else {
            return false;
        };
        if line.is_import() {
            let mut imported = line
                .tokens
                .iter()
                .skip_while(|token| token.text != "import")
                .skip(1);
            return imported.any(|token| {
                token.text == "*" || token.kind == TokenKind::Name && is_named(token.text)
            });
        }
        let changes = matches!(line.word(1), "=" | "," | "[" | ":") && line.has("=")
            || line.word(1) == "." && line.word(3) == "(";
        changes && is_named(first.text)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PROMPT: &str = "def f(n):\n\tx = g(n) + LIMIT";

    fn trimmed(completion: &str, finished: bool) -> String {
        let task = Task::example("f", "'''Do.'''\n", "");
        trim(
            &task,
            &format!("{PROMPT}{completion}"),
            PROMPT.len(),
            finished,
        )[PROMPT.len()..]
            .to_owned()
    }

    #[test]
    fn what_the_function_needs_is_kept() {
        let rest = " + 1\n\n\treturn re.x\n\nLIMIT = 3\nimport re\n@cache\ndef g(n):\n\treturn n\n";
        assert_eq!(trimmed(rest, true), rest);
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
            assert_eq!(
                trimmed(&format!("\n\treturn x\n\n{junk}\n"), true),
                "\n\treturn x",
                "{junk}"
            );
        }
        assert_eq!(trimmed("\n\treturn x\ndef h(a,", false), "\n\treturn x");
    }

    #[test]
    fn nothing_is_cut_before_the_function_or_from_a_contest_program() {
        let program = "def g():\n\treturn 1\nA = g()\ndef f():\n\treturn A";
        assert_eq!(
            trim(&Task::example("f", "", ""), program, 8, false),
            program
        );
        let program = "def main():\n    print(1)\n\nmain()";
        assert_eq!(trim(&Task::example("", "", ""), program, 11, true), program);
    }

    #[test]
    fn only_an_unknown_call_is_a_missing_helper() {
        assert!(lacks_helper("def f(n):\n    return is_prime(n)"));
        assert!(!lacks_helper(
            "from a import b\ndef f(n, key):\n    return (f(b(n.c())) or key(len(n)))"
        ));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_reply_is_taken(text in r#"(\PC|['"\\#\n\r\t (:@]|'''|```|\ndef f|input\(|<think>|é){0,40}"#) {
            prop_assert!(text.starts_with(&trimmed(&text, false)));
            for task in [Task::example("f", &text, ""), Task::example("", "", "")] {
                task.without_code(&text);
                crate::complete::chat::program(&task, PROMPT, &text, true);
                crate::complete::chat::program(&task, &text, &text, false);
            }
        }
    }
}
