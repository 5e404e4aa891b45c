//! Puts the functions of an answer into the program that they are to mend.
//!
//! A model that mends one function seldom repeats the imports and helpers around it. Those must
//! stay where they are, or they would count as its edits.

use crate::future_imports;
use crate::layout::{self, Block, Line, indented, statement_at, text_of};
use crate::needed::without_idle_functions;

/// The `answer`, with each top-level statement of `program` that it has no version of.
pub(crate) fn merged(program: &str, answer: &str) -> String {
    let answer = &without_idle_functions(program, answer);
    if let Some(mended) = with_inner_function(program, answer) {
        return mended;
    }
    let answers = layout::blocks(answer);
    let mut text = String::new();
    let mut copied = 0;
    let mut next = 0;
    for block in layout::blocks(program) {
        let is_version = |other: &Block<'_>| is_version_of(other, answer, &block, program);
        if let Some(offset) = answers[next..].iter().position(is_version) {
            next += offset + 1;
            let end = answers.get(next).map_or(answer.len(), |later| later.start);
            let version = &answers[next - 1];
            let own = with_all_methods(block.text_in(program), &answer[version.start..end]);
            text = future_imports::join(&text, &(answer[copied..version.start].to_owned() + &own));
            copied = end;
        } else if !answers.iter().any(is_version) {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += block.text_in(program);
            text.push('\n');
        }
    }
    future_imports::join(&text, &answer[copied..])
}

/// Whether the two define or assign the same names, or else have the same code.
fn is_version_of(new: &Block<'_>, answer: &str, old: &Block<'_>, program: &str) -> bool {
    if old.defined_name().is_some() {
        return new.defined_name() == old.defined_name();
    }
    let is_assignment = |block: &Block<'_>| block.lines.first().is_some_and(Line::is_assignment);
    if is_assignment(old) && is_assignment(new) {
        return new.names_set() == old.names_set();
    }
    layout::bare_code(new.text_in(answer)) == layout::bare_code(old.text_in(program))
}

/// The `new` version of a statement. If that is a class which has only some of its methods, they
/// go into the `old` one.
fn with_all_methods(old: &str, new: &str) -> String {
    let (old_lines, lines) = (layout::lines(old), layout::lines(new));
    let lacks = |old: &Line<'_>| {
        old.defined_name().is_some()
            && lines
                .iter()
                .all(|it| it.defined_name() != old.defined_name())
    };
    let is_placeholder = |line: &Line<'_>| line.text_in(new).trim() == "...";
    let is_class = lines.first().is_some_and(|line| line.word(0) == "class");
    if !is_class || !(old_lines.iter().any(lacks) || lines.iter().any(is_placeholder)) {
        return new.to_owned();
    }

    let mut class = old.to_owned();
    let mut place = 1;
    while place < lines.len() {
        let member = statement_at(&lines, place);
        place += member.len();
        if member[0].defined_name().is_none() {
            continue;
        }
        let method = text_of(member, new);
        class = with_inner_function(&class, method).unwrap_or_else(|| {
            let indent = old_lines
                .get(1)
                .map_or("", |it| layout::indentation(it.text_in(old)));
            format!("{class}\n{}", indented(method, indent))
        });
    }
    class + "\n"
}

/// The program, if the `answer` is a method or an inner function of it, without what encloses that.
fn with_inner_function(program: &str, answer: &str) -> Option<String> {
    let old = layout::lines(program);
    let new = layout::lines(answer);
    let header = new.iter().position(|line| line.defined_name().is_some())?;
    let is_namesake = |line: &Line<'_>| line.defined_name() == new[header].defined_name();
    let place = old.iter().rposition(is_namesake)?;

    let function = statement_at(&new, header);
    let is_alone = new[..header]
        .iter()
        .all(|line| line.is_import() || line.word(0) == "@")
        && header + function.len() == new.len();
    if !is_alone
        || old
            .iter()
            .any(|line| is_namesake(line) && line.is_top_level())
    {
        return None;
    }

    let replaced = statement_at(&old, place);
    let indent = layout::indentation(old[place].text_in(program));
    let mut text = program[..old[place].start].to_owned();
    for import in new[..header].iter().filter(|line| line.is_import()) {
        if !layout::contains_code(program, import.text_in(answer)) {
            text =
                future_imports::join(&format!("{}\n", import.text_in(answer).trim_start()), &text);
        }
    }
    text += &indented(text_of(function, answer), indent);
    Some(text + &program[replaced.last()?.end()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str =
        "import a\nN = 1\ndef g():\n    return 1\ndef f():\n    return g()\nM = 2";

    #[test]
    fn a_function_takes_its_namesakes_place() {
        for (answer, old, new) in [
            ("def f():\n    return -g()", "return g()", "return -g()"),
            ("def g():\n    return 2\n", "return 1", "return 2"),
            (
                "import a\ndef f():\n    return -g()",
                "return g()",
                "return -g()",
            ),
            ("N = 3\n", "N = 1", "N = 3"),
        ] {
            assert_eq!(
                merged(PROGRAM, answer).trim_end(),
                PROGRAM.replace(old, new)
            );
        }
    }

    #[test]
    fn a_whole_program_stays_as_it_is() {
        let answer = format!(
            "# Mended.\nimport b\n\n{}\n",
            PROGRAM.replace("g()", "g(b)")
        );
        assert_eq!(merged(PROGRAM, &answer), answer);
    }

    #[test]
    fn a_class_keeps_the_methods_that_its_new_version_leaves_out() {
        let program = "class A:\n  def f(self):\n    return 1\n  def g(self):\n    pass";
        let answer = "class A:\n  ...\n  def f(self):\n    return 2";
        assert_eq!(
            merged(program, answer).trim_end(),
            program.replace('1', "2")
        );
    }

    #[test]
    fn a_method_goes_into_its_class() {
        let program = "class A:\n  def f(self):\n    return 1\n  def g(self):\n    pass";
        assert_eq!(
            merged(program, "import b\ndef f(self):\n    return b.c"),
            "import b\nclass A:\n  def f(self):\n      return b.c\n  def g(self):\n    pass"
        );
    }
}
