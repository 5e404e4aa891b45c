//! Makes a program of what a model writes for a function in a project's file.
//!
//! The rest of the file follows that program, so it must end where the function ends.

use std::collections::HashSet;

use bugsmith_syntax::Source;

use crate::layout::{self, Line, depth, indented, statement_at, text_of};

/// The indentation of the function whose header is the last in `prompt`.
pub(crate) fn indentation(prompt: &str) -> &str {
    let lines = layout::lines(prompt);
    let header = lines.iter().rfind(|line| line.defined_name().is_some());
    header.map_or("", |header| layout::indentation(header.text_in(prompt)))
}

/// The strings that start what comes after the function.
pub(crate) fn stop_strings(prompt: &str) -> Vec<String> {
    let indent = indentation(prompt);
    let mut strings = vec![format!("\n{indent}def "), format!("\n{indent}@")];
    strings.push("\nclass ".to_owned());
    strings.push(if indent.is_empty() { "\n```" } else { "\ndef " }.to_owned());
    strings
}

/// `program` up to the end of the `prompt`'s function. Its first `given` bytes are never cut.
pub(crate) fn trim<'a>(prompt: &str, program: &'a str, given: usize) -> &'a str {
    let width = indentation(prompt).len();
    for line in layout::lines(program) {
        if line.start >= given && depth(&line) <= width {
            let end = program[..line.start].trim_end().len();
            return &program[..end.max(given)];
        }
    }
    program
}

/// The `prompt` with the body that `code` gives the function `name`, if `code` defines that.
///
/// The file above the function stays as it is. So the imports, constants and helpers that `code`
/// adds go into the body, and the methods that it adds go after it.
pub(crate) fn with_function_of(prompt: &str, name: &str, code: &str) -> Option<String> {
    let lines = layout::lines(code);
    let place = lines
        .iter()
        .rposition(|line| line.defined_name() == Some(name))?;
    let function = statement_at(&lines, place);
    let own_indent = indentation(prompt);
    let step = if own_indent.contains('\t') {
        "\t"
    } else {
        "    "
    };
    let body_indent = match layout::lines(prompt).last() {
        Some(last) if last.is_docstring() => layout::indentation(last.text_in(prompt)).to_owned(),
        _ => format!("{own_indent}{step}"),
    };

    let mut parts = vec![prompt.trim_end().to_owned()];
    let mut methods = Vec::new();
    let known = layout::lines(prompt);
    let needed = Source::parse(text_of(function, code)).missing_names();
    for (index, line) in lines.iter().enumerate() {
        if index == place || known.iter().any(|known| says_the_same(known, line)) {
            continue;
        }
        let text = text_of(statement_at(&lines, index), code);
        let is_function = line.defined_name().is_some() && line.word(0) != "class";
        let is_method = is_function && (line.has_word("self") || line.has_word("cls"));
        if is_method && depth(line) == depth(&function[0]) {
            methods.push(indented(text, own_indent));
        } else if line.is_top_level()
            && (is_function || can_be_local_import(line) || defines_any(line, &needed))
        {
            parts.push(indented(text, &body_indent));
        }
    }

    parts.push(indented(body_of(function, code), &body_indent));
    parts.extend(methods);
    Some(parts.join("\n"))
}

/// The text after a `function`'s header and docstring.
fn body_of<'a>(function: &[Line<'_>], code: &'a str) -> &'a str {
    match function {
        [header] => code[header.header_end()..header.end()].trim_start(),
        [_, docstring, body @ ..] if docstring.is_docstring() => text_of(body, code),
        _ => text_of(&function[1..], code),
    }
}

/// Whether two lines define one name, or have the same tokens.
fn says_the_same(one: &Line<'_>, other: &Line<'_>) -> bool {
    if one.defined_name().is_some() {
        return one.defined_name() == other.defined_name();
    }
    let words = one.tokens.iter().map(|token| token.text);
    words.eq(other.tokens.iter().map(|token| token.text))
}

/// Whether `line` opens a constant or a class of one of these `names`.
fn defines_any(line: &Line<'_>, names: &HashSet<&str>) -> bool {
    let name = line.defined_name().unwrap_or(line.word(0));
    (line.word(0) == "class" || line.is_assignment()) && names.contains(name)
}

fn can_be_local_import(line: &Line<'_>) -> bool {
    line.is_import() && !line.has_word("*") && !line.has_word("__future__")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PROMPT: &str = "import os\nclass A:\n  def f(self):\n    'Do.'\n";

    #[test]
    fn a_completion_ends_with_its_method() {
        let kept = format!("{PROMPT}    x = [\n1]\n\n    return x");
        for rest in ["\n  size = 1", "\n\nA().f()", "\n  def g(self): pass"] {
            assert_eq!(trim(PROMPT, &format!("{kept}{rest}"), PROMPT.len()), kept);
        }
    }

    #[test]
    fn a_reply_gives_the_body_whether_or_not_it_has_the_class() {
        for reply in [
            "def f(self):\n    return 1",
            "def f(self): return 1",
            "import os\nclass A:\n    def f(self):\n        'Do.'\n        return 1\nprint(A())",
        ] {
            let program = with_function_of(PROMPT, "f", reply);
            assert_eq!(program, Some(format!("{PROMPT}    return 1")), "{reply}");
        }
    }

    #[test]
    fn what_a_reply_adds_is_kept_without_a_change_above_the_function() {
        let reply = "import re\ndef g():\n return re\nclass A:\n def f(self):\n  return self.h()\n \
                     def h(self):\n  return g()";
        let added = "    import re\n    def g():\n     return re\n    return self.h()\n  \
                     def h(self):\n   return g()";
        let program = with_function_of(PROMPT, "f", reply);
        assert_eq!(program, Some(format!("{PROMPT}{added}")));
    }

    #[test]
    fn a_constant_is_kept_only_if_the_function_lacks_it() {
        let reply = "ONE = 1\ndef f(self):\n    x = ONE\n    return x\nx = f(None)";
        let program = with_function_of(PROMPT, "f", reply);
        let body = "    ONE = 1\n    x = ONE\n    return x";
        assert_eq!(program, Some(format!("{PROMPT}{body}")));
    }

    proptest! {
        #[test]
        fn any_reply_leaves_the_prompt(
            reply in r"(def f|self|import a|é|\u{a0}|[ :@()'\n\t#\\]){0,24}",
        ) {
            let program = with_function_of(PROMPT, "f", &reply).unwrap_or(PROMPT.to_owned());
            prop_assert!(program.starts_with(PROMPT.trim_end()));
            let continued = format!("{PROMPT}{reply}");
            prop_assert!(trim(PROMPT, &continued, PROMPT.len()).starts_with(PROMPT));
        }
    }
}
