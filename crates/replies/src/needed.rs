//! Tells the parts of an answer that belong to a repair from those that only came along.

use std::collections::{BTreeMap, HashMap, HashSet};

use bugsmith_syntax::names_in;

use crate::layout::{self, Line, statement_at, text_of};

/// The `answer` without the functions that nothing of the `program` comes to use, such as a test
/// of the model's own, and without those that it goes on to define again.
pub(crate) fn without_idle_functions(program: &str, answer: &str) -> String {
    let old = layout::lines(program);
    let blocks = layout::blocks(answer);
    let mut kept = Vec::new();
    let mut new_functions = Vec::new();
    for (place, block) in blocks.iter().enumerate() {
        let name = block.defined_name();
        let in_program = old
            .iter()
            .filter(|line| line.defined_name() == name)
            .count();
        let comes_again = blocks[place + 1..]
            .iter()
            .any(|later| later.defined_name() == name);
        if name.is_some() && in_program == 0 {
            new_functions.push(place);
        } else if name.is_none() || in_program > 1 || !comes_again {
            kept.push(place);
        }
    }
    // A function under a wrong name is better judged than passed over.
    if kept.is_empty() {
        return answer.to_owned();
    }

    let mut next = 0;
    while let Some(&user) = kept.get(next) {
        let used = names_in(blocks[user].text_in(answer));
        let is_used = |place: &mut usize| {
            blocks[*place]
                .defined_name()
                .is_some_and(|it| used.contains(it))
        };
        kept.extend(new_functions.extract_if(.., is_used));
        next += 1;
    }
    kept.sort_unstable();

    let mut text = answer[..blocks[0].start].to_owned();
    for place in kept {
        let end = blocks
            .get(place + 1)
            .map_or(answer.len(), |next| next.start);
        text += &answer[blocks[place].start..end];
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

    let mut parts = helpers_of(function, &lines, answer, names_in(buggy));
    parts.push(text_of(function, answer));
    Some(parts.join("\n"))
}

/// The statements among the `lines` of an `answer` that set what its `function` uses, and what
/// those use in turn. Names that are `known` need none.
fn helpers_of<'a>(
    function: &[Line<'a>],
    lines: &[Line<'a>],
    answer: &'a str,
    mut known: HashSet<&'a str>,
) -> Vec<&'a str> {
    let own = function[0].start..=function[function.len() - 1].start;
    let mut setters: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, line) in lines.iter().enumerate() {
        if !own.contains(&line.start) && (line.is_top_level() || line.defined_name().is_some()) {
            for name in line.names_set() {
                setters.entry(name).or_default().push(place);
            }
        }
    }

    let mut helpers = BTreeMap::new();
    let mut wanted = Vec::from_iter(names_in(text_of(function, answer)));
    while let Some(name) = wanted.pop() {
        if known.insert(name) {
            for place in setters.remove(name).unwrap_or_default() {
                let text = text_of(statement_at(lines, place), answer);
                wanted.extend(names_in(text));
                helpers.insert(place, text);
            }
        }
    }
    helpers.into_values().collect()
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
