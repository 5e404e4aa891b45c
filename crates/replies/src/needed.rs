//! Tells the parts of an answer that belong to a repair from those that only came along.

use std::collections::HashSet;

use bugsmith_syntax::{TokenKind, tokens};

use crate::in_file::{statement_at, text_of};
use crate::layout::{self, Block, Line};

/// The `answer` without the functions that nothing of the `program` comes to use, such as a test
/// of the model's own, and without those that it goes on to define again.
pub(crate) fn without_idle_functions(program: &str, answer: &str) -> String {
    let old = layout::lines(program);
    let times_defined = |name| {
        old.iter()
            .filter(|line| line.defined_name() == Some(name))
            .count()
    };
    let blocks = layout::blocks(answer);

    let mut is_kept = Vec::new();
    for (place, block) in blocks.iter().enumerate() {
        is_kept.push(block.defined_name().is_none_or(|name| {
            let is_namesake = |later: &Block<'_>| later.defined_name() == Some(name);
            let times = times_defined(name);
            times > 1 || (times == 1 && !blocks[place + 1..].iter().any(is_namesake))
        }));
    }
    let is_used = |name, is_kept: &[bool]| {
        let mut kept = blocks.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept);
        times_defined(name) == 0 && kept.any(|(block, _)| block.has_word(name))
    };
    while let Some(place) = (0..blocks.len()).find(|&place| {
        !is_kept[place]
            && blocks[place]
                .defined_name()
                .is_some_and(|it| is_used(it, &is_kept))
    }) {
        is_kept[place] = true;
    }
    // A function under a wrong name is better judged than passed over.
    if !is_kept.contains(&true) {
        return answer.to_owned();
    }

    let mut text = answer[..blocks[0].start].to_owned();
    for (place, block) in blocks
        .iter()
        .enumerate()
        .filter(|(place, _)| is_kept[*place])
    {
        let end = blocks
            .get(place + 1)
            .map_or(answer.len(), |next| next.start);
        text += &answer[block.start..end];
    }
    text
}

/// The `answer`'s version of the function `name` that ends a project's `buggy` program, after the
/// imports and helpers that only this version uses. An answer may have all of the file.
pub(crate) fn function_with_helpers(buggy: &str, name: &str, answer: &str) -> Option<String> {
    let old = layout::lines(buggy);
    let original = statement_at(
        &old,
        old.iter().rposition(|it| it.defined_name() == Some(name))?,
    );
    let old_lines: HashSet<&str> = original
        .iter()
        .map(|line| line.text_in(buggy).trim())
        .collect();

    // Other classes and a property's setter have the same name, but not the same lines.
    let lines = layout::lines(answer);
    let likeness = |place: usize| {
        let own = statement_at(&lines, place);
        let is_shared = |line: &&Line<'_>| old_lines.contains(line.text_in(answer).trim());
        2 * own.iter().filter(is_shared).count() as isize - own.len() as isize
    };
    let namesakes = (0..lines.len()).filter(|&place| lines[place].defined_name() == Some(name));
    let function = statement_at(&lines, namesakes.max_by_key(|&place| likeness(place))?);

    let known = names_in(buggy);
    let mut wanted = names_in(text_of(function, answer));
    let mut helpers = Vec::new();
    while let Some(place) = (0..lines.len()).find(|place| {
        let line = &lines[*place];
        let is_outside =
            line.start < function[0].start || line.start > function[function.len() - 1].start;
        let is_new = |name: &&str| wanted.contains(name) && !known.contains(name);
        let can_be_helper = line.is_top_level() || line.defined_name().is_some();
        is_outside
            && can_be_helper
            && !helpers.contains(place)
            && line.names_set().iter().any(is_new)
    }) {
        helpers.push(place);
        wanted.extend(names_in(text_of(statement_at(&lines, place), answer)));
    }
    helpers.sort_unstable();

    let mut parts = Vec::from_iter(
        helpers
            .iter()
            .map(|&it| text_of(statement_at(&lines, it), answer)),
    );
    parts.push(text_of(function, answer));
    Some(parts.join("\n"))
}

fn names_in(code: &str) -> HashSet<&str> {
    let names = tokens(code).filter(|token| token.kind == TokenKind::Name);
    names.map(|token| token.text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_stays_if_the_program_comes_to_use_it() {
        let used = "def h():\n    return 1\ndef g():\n    return h()\ndef f():\n    return g()\n";
        let answer = format!("{used}def test():\n    assert f()\n");
        assert_eq!(
            without_idle_functions("def f():\n    return 0", &answer),
            used
        );
    }

    #[test]
    fn a_whole_file_gives_the_right_method_and_its_new_imports() {
        let buggy = "import os\nclass A:\n  def f(self):\n    a = os.x\n    return self.g(-a)";
        let mended = "  def f(self):\n    a = os.x\n    return self.g(math.y)";
        let rest = "  def g(self, a):\n    pass\nclass B:\n  def f(self):\n    return 2";
        let answer = format!("import os\nimport math\nclass A:\n{mended}\n{rest}");
        assert_eq!(
            function_with_helpers(buggy, "f", &answer),
            Some(format!("import math\n{mended}"))
        );
    }
}
