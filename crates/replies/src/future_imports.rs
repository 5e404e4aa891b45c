//! Joins two pieces of code so that `from __future__ import` stays where Python wants it.

use crate::layout;

/// `code` below `above`, which is empty or ends in a line break. The future imports that open
/// `code` go to the top, after the docstring if `above` has one.
pub(crate) fn join(above: &str, code: &str) -> String {
    let mut imports = String::new();
    let mut rest = String::new();
    let mut copied = 0;
    for line in layout::lines(code) {
        if line.word(0) == "from" && line.word(1) == "__future__" {
            imports += line.text_in(code);
            imports.push('\n');
            rest += &code[copied..line.start];
            copied = line.end();
        } else if !line.is_docstring() {
            break;
        }
    }
    rest += &code[copied..];

    let lines = layout::lines(above);
    let has_docstring = lines.first().is_some_and(layout::Line::is_docstring);
    let Some(first_statement) = lines.get(usize::from(has_docstring)) else {
        return format!("{above}{code}");
    };
    let (top, statements) = above.split_at(first_statement.start);
    format!("{top}{imports}{statements}{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn future_imports_go_between_the_docstring_and_the_first_statement() {
        let future = "from __future__ import annotations\n";
        let code = format!("{future}x = 1");
        assert_eq!(
            join("'Do.'\nimport re\n", &code),
            format!("'Do.'\n{future}import re\n\nx = 1")
        );
        assert_eq!(join("'Do.'\n", &code), format!("'Do.'\n{code}"));
        assert_eq!(join("import re\n", "x = 1"), "import re\nx = 1");
    }
}
